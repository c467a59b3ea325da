"""A recording's samples as the plain table, in page pixels."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import median

import polars as pl

from gazevote import TrialRecord
from gazevote.analysis import Options
from gazevote.errors import UserError
from gazevote.tables.write import table_writer
from gazevote.wording import count
from gazevote_bridge.engine.events import SamplesPlaced
from gazevote_bridge.recordings.reader import Recording, open_recording
from gazevote_bridge.recordings.trials import recorded_trials

_PARTS_AT_ONCE = 100


def export_samples(path: Path, out: Path) -> str:
    """Returns what to tell the user."""
    if not out.name.lower().endswith((".csv", ".parquet")):
        raise UserError(f"Can't write {out.name} as a table. End the name of --out in .csv or .parquet.")
    with open_recording(path) as recording, table_writer(out, [path]) as append:
        # A first replay names the trials as `analyze` does.
        trials = {each.begin.id: each for each in recorded_trials(recording, Options()) if each.begin}
        if not (scales := [each.px_per_degree for each in trials.values() if each.px_per_degree]):
            raise UserError(
                f"{path} holds no gaze on a page. Switch gazevote on for a site, and record again."
            )
        parts, rows = _parts(recording, trials), 0
        while some := list(islice(parts, _PARTS_AT_ONCE)):
            append(frame := pl.concat(some))
            rows += len(frame)
    return (
        f"Wrote {rows:,} samples of {count(len(trials), 'trial')} to {out}. "
        f"To analyse them, give --px-per-degree {median(scales):.1f}"
    )


def _parts(recording: Recording, trials: dict[str, TrialRecord]) -> Iterator[pl.DataFrame]:
    engine = recording.engine(places_samples=True)
    for event in recording.events():
        for placed in engine.handle(event):
            if isinstance(placed, SamplesPlaced) and (record := trials.get(placed.trial_id)):
                samples, (x, y) = placed.samples, placed.page_xy.round(2).T
                columns: dict[str, object] = {
                    "participant": record.participant,
                    "trial": record.name,
                    "t_ms": samples.t_ms.round(3),
                }
                columns |= {"x": x, "y": y, "display_x": samples.x, "display_y": samples.y}
                # Without it, a resting pointer would be read as a tracker that has frozen.
                columns |= {"pointer": 1} if recording.header.gaze_kind == "pointer" else {}
                yield pl.DataFrame(columns).filter(pl.col("t_ms") >= round(record.trial.start_ms, 3))
