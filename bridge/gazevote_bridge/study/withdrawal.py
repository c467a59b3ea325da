"""Removes what a study has kept of a participant."""

import os
import re
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from gazevote.analysis.own_tables import is_own_table
from gazevote.errors import UserError
from gazevote.tables.write import despite_locks
from gazevote_bridge.study.folder import TABLES, StudyFolder

_VISITS = ("History*", "Sessions*", "Cache", "Favicons*", "Top Sites*", "Visited Links", "Session Storage")
"""The parts of a browser's profile by which a participant could tell what the one before has seen."""
_REPORT_NAMES_ONLY_SOME = "This section has the first"
_EVALUATION = re.compile(r"(rules|participants|curve|groups|thresholds|baseline|transfer)\.(csv|png)")


def withdraw(folder: StudyFolder, home: Path, participant: str) -> str:
    """Leaves the folder without tables. Returns the code as the study spells it.

    `home` is the data folder of the study's bridge and browser. After an interruption, it can be run again.
    """
    present = {path.name for path in folder.participants.glob("*") if path.is_dir()}
    codes = {code.casefold(): code for code in present | folder.only_in_tables() | folder.retired()}
    if not (code := codes.get(participant.casefold())):
        raise UserError(f"{folder.path} has no participant {participant}. Check the code, and --out.")
    folder.retire({code} | folder.only_in_tables())
    if code in present:
        _remove(folder.participants / code)
    remove_results(folder)
    # A browser and its sites note visits in more places than can be listed, and an address holds the budget.
    _remove(home / "browser")
    forget_last_session(home)
    return code


def remove_results(folder: StudyFolder) -> None:
    """The study's tables, and the other results in its folder that name somebody who has withdrawn."""
    tables = [folder.path / f"{name}.csv" for name in TABLES]
    for path in [folder.path / "evaluation", *folder.path.glob(".gazevote-*"), *tables]:
        _remove(path)
    retired = re.compile(rf"\b({'|'.join(map(re.escape, folder.retired()))})\b")
    for files, listing in list(_results(folder.path)):
        text = _text(listing)
        if retired.search(text) or _REPORT_NAMES_ONLY_SOME in text:
            for path in files:
                _remove(path)


def forget_last_session(home: Path) -> None:
    """The browser keeps its cookies, and the extension its settings."""
    for pattern in ("profiles.db*", *(f"browser/Default/{name}" for name in _VISITS)):
        for path in home.glob(pattern):
            _remove(path)


def other_files(folder: StudyFolder) -> list[str]:
    """What else lies in the folder. It is the researcher's, and may hold anybody's data."""
    ours = {"participants", "retired.txt", *(f"{name}.csv" for name in TABLES)}
    others = [path for path in folder.path.iterdir() if path.name not in ours]
    return sorted(
        path.name for path in others if not path.is_dir() or any(map(Path.is_file, path.rglob("*")))
    )


def _results(top: Path) -> Iterator[tuple[list[Path], Path]]:
    """The files of each report, analysis and evaluation, with the one that lists the participants."""
    for place, folders, names in os.walk(top):
        # Another study has codes of its own.
        folders[:] = [name for name in folders if not Path(place, name, "participants").is_dir()]
        paths = [Path(place, name) for name in names]
        for path in paths:
            if path.suffix == ".html" and "<title>Gaze report: " in _text(path):
                yield [path], path
            elif path.stem == "trials" and is_own_table(path):
                yield list(filter(is_own_table, paths)), path
            elif path.name == "participants.csv" and _text(path).startswith("kind,rule,participant,"):
                yield [each for each in paths if _EVALUATION.fullmatch(each.name)], path


def _text(path: Path) -> str:
    if path.suffix == ".parquet":
        return pl.read_parquet(path.read_bytes()).write_csv()
    return path.read_text(encoding="utf-8", errors="replace")


def _remove(path: Path) -> None:
    is_folder = path.is_dir() and not path.is_symlink()
    try:
        despite_locks(partial(shutil.rmtree, path) if is_folder else partial(path.unlink, missing_ok=True))
    except OSError as error:
        raise UserError(
            f"Can't delete {path}: {error.strerror}. Close what has it open, and try again."
        ) from None
