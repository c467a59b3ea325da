"""Fills the templates, and writes the file."""

import hashlib
import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from importlib.resources import files
from pathlib import Path, PurePath
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from gazevote.analysis import Options, find_files, read_trials
from gazevote.analysis.printed import rules_in_words
from gazevote.record import TrialRecord
from gazevote.report import charts, contents
from gazevote.report.contents import Contents
from gazevote.report.dataset import Dataset
from gazevote.report.pictures import Pictures
from gazevote.tables.write import new_file
from gazevote.wording import count

_SCRIPTS = "data dom placing heat sheet unseen pages sequence replay statistics numbers filters save main"
"""The modules of `script/`, each after those that it needs."""


def write_report(
    inputs: Sequence[Path],
    options: Options,
    out: Path,
    *,
    per_trial: bool = False,
    stimuli: Path | None = None,
    track: Callable[[list[Any]], Iterable[Any]] = iter,
) -> None:
    """`stimuli` is a folder with the pictures that imported gaze fell on."""
    pictures = Pictures(stimuli)
    dataset, used = Dataset(options, pictures), dict[str, None]()

    def records() -> Iterator[TrialRecord]:
        for record in read_trials(inputs, replace(options, with_pages=True), track):
            if not record.is_left_out:
                dataset.add(record)
                used[record.source] = None
            yield record

    report, script = Contents(records(), options, per_trial), _script()
    pictures.tell()
    html = (
        _templates()
        .get_template("report.html.j2")
        .render(
            report=report,
            data=dataset.packed(),
            pictures=pictures,
            sources=[PurePath(source).name for source in used],
            corrects_offset=options.correct_offset,
            flags=_flags(options),
            today=date.today().isoformat(),
            style=_text("report.css") + _text("explorer.css"),
            figure_style=_text("figures.css"),
            script=script,
            script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )
    with new_file(out, [*find_files(inputs), *options.files, *pictures.stimulus_files]) as draft:
        draft.write_bytes(html.encode(errors="replace"))


def _text(name: str) -> str:
    return (files(__package__) / name).read_text("utf-8")


def _script() -> str:
    """The modules as one, since the report loads nothing."""
    joined = "\n".join(_text(f"script/{name}.js") for name in _SCRIPTS.split())
    return re.sub(r"^import [^;]*;\n|^export ", "", joined, flags=re.MULTILINE)


def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: f"{value:.6g}" if isinstance(value, float) else value,
    )
    templates.globals.update(charts=charts, limits=contents)
    templates.filters.update(
        short=_short, count=count, rules=rules_in_words, duration=_duration, fixed=_fixed
    )
    return templates


def _flags(options: Options) -> list[str]:
    """The options that were given, less the rules, which each verdict states."""
    given = {name: value for name, value in vars(options).items() if value is not None and value is not False}
    return [
        f"{name.replace('_', ' ')}: {_plain(value)}"
        for name, value in given.items()
        if name not in ("keep", "highlight")
    ]


def _plain(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{key} = {_plain(each)}" for key, each in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_plain, value))
    return "yes" if value is True else str(getattr(value, "name", value))


def _short(name: str, letters: int = 100) -> str:
    """Control codes would make a saved figure invalid XML."""
    name = name if len(name) <= letters else f"{name[: letters - 1]}…"
    return "".join(letter if letter.isprintable() else " " for letter in name)


def _duration(ms: float) -> str:
    seconds = ms / 1000
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"


def _fixed(value: float | None, spec: str, unit: str = "") -> str:
    return "–" if value is None else format(value, spec).replace("-", "−") + unit
