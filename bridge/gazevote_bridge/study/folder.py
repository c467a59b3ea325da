"""A study's folder: who is in it, who may join, and where their files are."""

import csv
import json
import os
import re
import shutil
from itertools import count
from pathlib import Path

from gazevote.analysis.tables import COLUMNS
from gazevote.errors import UserError
from gazevote.tables.write import new_file
from gazevote_bridge.engine.settings import Settings
from gazevote_bridge.recordings.format import SUFFIX
from gazevote_bridge.study.design import Study
from gazevote_bridge.study.plan import block_order
from gazevote_bridge.study.progress import FORMAT_VERSION, Progress

TABLES = ("decisions", "answers", "summary", "truth", "incidents", *COLUMNS)


class StudyFolder:
    """Nothing is written until a participant has consented."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.participants = path / "participants"
        self._retired = path / "retired.txt"

    def everyone(self) -> list[Progress]:
        return [_load(path) for path in sorted(self.participants.glob("*/progress.json"))]

    def admit(self, participant: str | None, study: Study, gaze: str, settings: Settings) -> Progress:
        """The participant's progress so far. Without a name, a new participant with the next free one."""
        self._check_place()
        everyone = self.everyone()
        for each in everyone:
            if changed := _difference(each, study, gaze, settings):
                raise UserError(
                    f"{self.path} was begun with a different {changed}. "
                    "Change it back to go on there, or choose another --out."
                )
        known = {each.participant.casefold(): each for each in everyone}
        latest = max(reversed(everyone), key=lambda each: each.consented or "", default=None)
        participant = self._code(participant, set(known), latest)
        order = block_order(study, participant, [each.order for each in everyone])
        so_far = latest.study if latest else study
        new = Progress(participant=participant, study=so_far, gaze=gaze, settings=settings, order=order)
        progress = known.get(participant.casefold(), new)
        if not progress.finished:
            _take_up_replacements(progress, study)
        return progress

    def enrol(self, progress: Progress) -> None:
        """The first `save`. On a shared drive, another PC may have given the code out since `admit`."""
        if (self.participants / progress.participant / "progress.json").exists():
            raise UserError(
                f"Somebody else has begun as {progress.participant}. Start again with another --participant."
            )
        self.save(progress)

    def save(self, progress: Progress) -> None:
        path = self.participants / progress.participant / "progress.json"
        try:
            for folder in (self.path, self.participants, path.parent):
                if not folder.is_dir():
                    folder.mkdir(parents=True)
                    # Given to mkdir, this mode would shut colleagues out of a shared drive on Windows too.
                    folder.chmod(0o700)
        except OSError as error:
            raise UserError(f"Can't make {error.filename}: {error.strerror}. Choose another --out.") from None
        progress.version = FORMAT_VERSION
        with new_file(path) as draft, draft.open("w", encoding="utf-8") as file:
            draft.chmod(0o600)
            file.write(progress.model_dump_json())
            file.flush()
            os.fsync(file.fileno())

    def recording(self, participant: str, trial: str) -> Path:
        return self.participants / participant / f"{trial}{SUFFIX}"

    def drop_drafts(self, participant: str) -> None:
        """A session that was killed leaves the recording of its last trial behind."""
        for draft in (self.participants / participant).glob(".gazevote-*"):
            shutil.rmtree(draft, ignore_errors=True)

    def retired(self) -> set[str]:
        """The codes of those who have withdrawn."""
        return set(self._retired.read_text(encoding="utf-8").split()) if self._retired.exists() else set()

    def retire(self, codes: set[str]) -> None:
        listed = "".join(f"{code}\n" for code in sorted(self.retired() | codes))
        with new_file(self._retired) as draft:
            draft.write_text(listed, encoding="utf-8")
            draft.chmod(0o600)

    def only_in_tables(self) -> set[str]:
        """Those whose folder has been deleted since the tables were written."""
        codes: set[str] = set()
        for path in (self.path / "answers.csv", self.path / "decisions.csv"):
            if self.participants.is_dir() and path.exists():
                with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
                    codes.update(row.get("participant") or "" for row in csv.DictReader(file))
        return {code for code in codes if code and not (self.participants / code).is_dir()}

    def _code(self, given: str | None, known: set[str], latest: Progress | None) -> str:
        retired = {code.casefold() for code in self.retired() | self.only_in_tables()} - known
        free = next(name for n in count(1) if (name := f"p{n:02}") not in known | retired)
        if not given and latest and latest.consented and not latest.finished:
            raise UserError(
                f"{latest.participant} has not finished. "
                f"Resume with --participant {latest.participant}, or go on with --participant {free}"
            )
        if given and not re.fullmatch(r"\w[\w-]{0,39}", given):
            raise UserError("--participant takes a code of up to 40 letters, digits, _ and -, such as p07.")
        if given and given.casefold() in retired:
            raise UserError(
                f"The code {given} is retired, since its owner withdrew. Take another, such as {free}."
            )
        return given or free

    def _check_place(self) -> None:
        nearest = next(path for path in (self.path, *self.path.absolute().parents) if os.path.lexists(path))
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise UserError(f"{nearest} is no folder that you can write to. Choose another --out.")
        if not self.participants.is_dir() and any((self.path / f"{name}.csv").exists() for name in TABLES):
            raise UserError(f"{self.path} holds tables that the study would replace. Choose another --out.")


def _difference(earlier: Progress, study: Study, gaze: str, settings: Settings) -> str | None:
    """What has changed that must not, in the user's words."""
    before, now = earlier.study.pages.urls, study.pages.urls
    if len(before) == len(now):
        replacements = [new for old, new in zip(before, now, strict=True) if old != new]
        # Anything else is another order, or another study.
        if 2 * len(replacements) <= len(before) and not set(replacements) & set(before):
            study = study.model_copy(update={"pages": study.pages.model_copy(update={"urls": before})})
    changed = [f"{key} in the study file" for key, value in study if value != getattr(earlier.study, key)]
    changed += ["--source"] * (gaze != earlier.gaze) + ["--set or --filter"] * (settings != earlier.settings)
    return next(iter(changed), None)


def _take_up_replacements(progress: Progress, study: Study) -> None:
    """A replacement takes the old listing's place in every order. Trials that are done keep the old name."""
    for old, new in zip(progress.study.pages.urls, study.pages.urls, strict=True):
        if old != new:
            progress.log(None, "replaced", f"{old} is replaced by {new}")
            for slot in progress.slots:
                if slot.listing == old and (done := progress.trials.get(slot.name)):
                    done.listing = done.listing or old
    progress.study = study


def _load(path: Path) -> Progress:
    try:
        stored = json.loads(path.read_bytes())
        progress = None if stored["version"] > FORMAT_VERSION else Progress.model_validate(stored)
    except (OSError, ValueError, LookupError, TypeError):
        raise UserError(f"{path} can't be read. Restore it, or move its folder out of the study.") from None
    if not progress:
        raise UserError(f"{path} was written by a newer gazevote. Upgrade this one.")
    if progress.participant != path.parent.name:
        raise UserError(f"{path.parent} is the folder of {progress.participant}. Give it that name again.")
    return progress
