"""Converters for the sets of a choice among items. Each takes the half that the figures come from."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from benchmarks.public_data.decisions import Tables
from gazevote.arrays import Floats

THOMAS_PEOPLE = [0, 2, 4, 5, 7, 9, 10, 12, 14, 16, 18, 21, 23, 25, 27, 29, 30, 32, 34, 36, 38, 41, 43, 45, 47]
THOMAS_CHOICES = 40
ADSERP_CUT_MS = 1300
"""This much before each click is left out."""
ADSERP_MARGIN_PX = 15

_ADSERP_KINDS = ("dd_top", "native_ad", "organic_result", "dd_right")
_TRIAL = ("participant", "trial")


def thomas(files: Iterable[Path]) -> Tables:
    """Choices among snacks. A file has one person's looks at sets of one size. The smaller sets go first."""
    looks = pl.concat([pl.read_csv(path, infer_schema_length=None) for path in files], how="vertical_relaxed")
    order = pl.struct("setsize", "trial").rank("dense").over("subject")
    looks = looks.filter(order <= THOMAS_CHOICES).with_columns(
        participant=pl.format("s{}", "subject"), trial=pl.format("n{}-{}", "setsize", "trial")
    )
    item = pl.format("item{}", pl.col("item").cast(int))
    trials = looks.unique(_TRIAL, maintain_order=True)
    items = trials.with_columns(item=pl.int_ranges("setsize")).explode("item")
    return _tables(
        looks.select(*_TRIAL, start_ms="onset", end_ms=pl.col("onset") + pl.col("dur"), item=item),
        items.select(*_TRIAL, item=item, chosen=(pl.col("item") == pl.col("choice")).cast(int)),
    )


def adserp(folder: Path) -> Tables:
    """Searches that end with a click on a result or an advert. The source times a fixation by its end."""
    fixations, truth = [], []
    for path in sorted(folder.glob("p??[02468]-*.json")):
        search, (person, trial) = json.loads(path.read_bytes()), path.stem.split("-", 1)
        items, boxes = _adserp_items(search["bboxes"])
        clicks = [event for event in search["cursor"] if event["event"] == "click"]
        if not clicks or (chosen := _nearest(clicks[-1], boxes)) is None:
            continue
        truth += [(person, trial, item, int(nth == chosen)) for nth, item in enumerate(items)]
        for look in search["fixations"]:
            start_ms, end_ms = look["t"] - look["duration"], min(look["t"], clicks[-1]["t"] - ADSERP_CUT_MS)
            if start_ms < end_ms and (nth := _nearest(look, boxes)) is not None:
                fixations.append((person, trial, start_ms, end_ms, items[nth]))
    return _tables(
        pl.DataFrame(fixations, [*_TRIAL, "start_ms", "end_ms", "item"], orient="row"),
        pl.DataFrame(truth, [*_TRIAL, "item", "chosen"], orient="row"),
    )


def _adserp_items(by_kind: dict[str, list[Any]]) -> tuple[list[str], Floats]:
    """Their names and edges (left, top, right, bottom), from the top down, with the side column last."""
    found = [(kind, box["location"], box["size"]) for kind in _ADSERP_KINDS for box in by_kind.get(kind, [])]
    found.sort(key=lambda each: (each[0] == "dd_right", each[1]["y"]))
    edges = [(at["x"], at["y"], at["x"] + size["width"], at["y"] + size["height"]) for _, at, size in found]
    return [f"{nth:02}_{kind}" for nth, (kind, _, _) in enumerate(found, 1)], np.array(edges, dtype=float)


def _nearest(event: dict[str, float], boxes: Floats) -> int | None:
    point = np.array([event["x"], event["y"]])
    distance = np.linalg.norm(point - point.clip(boxes[:, :2], boxes[:, 2:]), axis=1)
    return int(distance.argmin()) if distance.min() <= ADSERP_MARGIN_PX else None


def _tables(fixations: pl.DataFrame, truth: pl.DataFrame) -> Tables:
    card = pl.lit("card")
    return {
        "fixations.csv": fixations.with_columns(aoi=card),
        "aois.csv": truth.select(*_TRIAL, "item", aoi=card),
        "truth.csv": truth,
    }
