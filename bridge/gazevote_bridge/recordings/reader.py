"""Opens a recording, and replays it through the engine with no browser."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from typing import Any, TypeVar

import numpy as np

from gazevote import TrialRecord
from gazevote.errors import UserError, notes
from gazevote.page_history import Box
from gazevote.record import Screenshot
from gazevote.votes import Plan
from gazevote_bridge.engine.commands import Choose
from gazevote_bridge.engine.engine import Engine
from gazevote_bridge.engine.events import Closed, Commanded, Event, PastTrial, Reported, TrialEnded
from gazevote_bridge.engine.setup import Setup
from gazevote_bridge.gaze.samples import Samples
from gazevote_bridge.protocol.messages import Model, Timed
from gazevote_bridge.recordings import version_1
from gazevote_bridge.recordings.format import (
    APPLICATION_ID,
    FORMAT_VERSION,
    SAMPLE_TYPE,
    EarlierProfile,
    Header,
    NoteType,
    OffsetNote,
    PlanNote,
    VerdictNote,
    from_stored,
)

T = TypeVar("T")
Note = TypeVar("Note", bound=Model)

_FARTHEST_MS = 366 * 24 * 3_600_000
"""From the start. The first release recorded any time that a browser gave."""


class Recording:
    """A row that makes no sense is left out, with a note. The rest is read as usual."""

    def __init__(self, db: sqlite3.Connection, path: Path) -> None:
        self.path = path
        self._db = db
        self._told: set[str] = set()
        with _reading(path):
            (header,) = db.execute("SELECT json FROM header").fetchone() or ("",)
            self.header = Header.model_validate_json(header)
            latest = "SELECT t_ms FROM events WHERE typeof(t_ms) = 'real' ORDER BY seq DESC LIMIT 50"
            times_ms = [t_ms for (t_ms,) in db.execute(latest) if self._is_near(t_ms)]
            self.end_ms: float = max([self.header.start_ms, *times_ms])

    def samples(self) -> Iterator[Samples]:
        """The raw gaze, in fractions of the display, batch by batch."""
        return self._rows("events", _samples, "SELECT body FROM events WHERE type = 'samples' ORDER BY seq")

    def events(self) -> Iterator[Event]:
        """All that the engine was given, in order."""
        yield from self._rows(
            "events", self._event, "SELECT t_ms, type, browser, body FROM events ORDER BY seq"
        )
        yield Closed(self.end_ms)

    def participants(self) -> list[str]:
        """Everybody who was the active participant while it ran, in order."""
        query = "SELECT body FROM events WHERE type = 'choose' ORDER BY seq"
        chosen = (choose.participant for choose in self._rows("events", Choose.model_validate_json, query))
        return list(dict.fromkeys([self.header.choices.participant, *filter(None, chosen)]))

    def notes(self, kind: NoteType, model: type[Note]) -> list[Note]:
        """What the bridge noted live, in order."""
        query = "SELECT json FROM notes WHERE type = ? ORDER BY rowid"
        return list(self._rows(f"{kind} notes", model.model_validate_json, query, kind))

    def screenshots(self, trial: str) -> list[Screenshot]:
        query = "SELECT x, y, width, height, jpeg FROM screenshots WHERE trial = ?"
        return list(self._rows("screenshots", _screenshot, query, trial))

    def screenshot_moments(self, trial: str) -> list[tuple[float | None, Box]]:
        """When each of `screenshots` was taken, and its box. Version 1 kept no time."""
        query = "SELECT x, y, width, height, t_ms FROM screenshots WHERE trial = ?"
        return list(self._rows("screenshots", _moment, query, trial))

    def paints(self) -> list[tuple[float, PlanNote]]:
        query = "SELECT t_ms, json FROM notes WHERE type = 'adaptation' ORDER BY rowid"
        return list(self._rows("adaptation notes", _paint, query))

    def engine(
        self, setup: Setup | None = None, places_samples: bool = False, correct_offset: bool = False
    ) -> Engine:
        """An engine for `events`, which knows what was painted live.

        Without a `setup` of other settings, it also keeps to how each trial was judged then. The tracker's
        offset is corrected as it was live, or with `correct_offset` throughout.
        """
        profiles = {note.key: note.profile for note in self.notes("profile", EarlierProfile)}
        past = self._past(keeps_judgements=not setup)
        offsets = [note.estimate(correct_offset) for note in self.notes("offset", OffsetNote)]
        # Version 1 kept no estimates, so they are made now if they are wanted.
        is_missing = correct_offset and not offsets
        return Engine(setup or self.header, profiles, past, places_samples, None if is_missing else offsets)

    def replay(self) -> Iterator[TrialRecord]:
        """Yields each trial as it ends."""
        engine = self.engine()
        for event in self.events():
            yield from (output.record for output in engine.handle(event) if isinstance(output, TrialEnded))

    def _is_near(self, t_ms: float) -> bool:
        return abs(t_ms - self.header.start_ms) <= _FARTHEST_MS

    def _event(self, t_ms: float, name: str, browser: str | None, body: Any) -> Event:
        if name == "samples":
            return _samples(body)
        stored = from_stored(name, body)
        if not self._is_near(stored.t_ms if isinstance(stored, Timed) else t_ms):
            raise ValueError("far off in time")
        return Reported(str(browser), stored) if isinstance(stored, Timed) else Commanded(float(t_ms), stored)

    def _past(self, keeps_judgements: bool) -> dict[str, list[PastTrial]]:
        painted: dict[str, Plan] = defaultdict(Plan)
        for _, adaptation in self.paints():
            painted[adaptation.trial] = painted[adaptation.trial].joined(adaptation.plan)
        past: dict[str, list[PastTrial]] = defaultdict(list)
        for note in self.notes("verdict", VerdictNote):
            if judgement := note.judgement:
                plan = Plan(*map(frozenset, judgement.painted))
                past[note.trial].append(
                    PastTrial(plan, judgement.kind, keeps_judgements, judgement.exclusion)
                )
        # A trial that was in view when the recording ended has been painted, but not judged.
        for trial, plan in painted.items():
            past[trial].append(PastTrial(plan))
        return past

    def _rows(self, what: str, parse: Callable[..., T], query: str, *values: str) -> Iterator[T]:
        refused = 0
        with _reading(self.path):
            for row in self._db.execute(query, values):
                try:
                    parsed = parse(*row)
                except (ValueError, TypeError, LookupError):
                    refused += 1
                else:
                    yield parsed
        if refused and what not in self._told:
            self._told.add(what)
            notes.warning(f"{self.path}: left out {refused:,} of its {what}, which make no sense.")


@contextmanager
def open_recording(path: Path) -> Iterator[Recording]:
    path = Path(path)
    # A log lies beside a recording that is under way, or was cut off. Without one, SQLite must make none.
    access = "mode=ro" if Path(f"{path.resolve()}-wal").exists() else "mode=ro&immutable=1"
    try:
        db = sqlite3.connect(f"{sqlite_uri(path.resolve())}?{access}", uri=True)
    except sqlite3.Error:
        raise UserError(f"Can't open {path}. Check its name, and that it is yours to read.") from None
    with closing(db):
        with _reading(path):
            (application,) = db.execute("PRAGMA application_id").fetchone()
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if application == APPLICATION_ID and version == 1:
                version_1.upgrade(db, path)
            # One snapshot, even of a recording that is still being written.
            db.execute("BEGIN")
        if application != APPLICATION_ID:
            raise _foreign(path)
        if version > FORMAT_VERSION:
            raise UserError(f"{path} was recorded by a newer gazevote. Upgrade this one.")
        yield Recording(db, path)


def sqlite_uri(path: PurePath) -> str:
    """SQLite refuses a host in a URI, so a network drive's server goes into the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """Only around our own reading, so that a caller's mistake is never blamed on the file."""
    try:
        yield
    except (sqlite3.Error, ValueError) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
            raise _foreign(path) from None
        cause = str(error).partition("\n")[0][:80]
        raise UserError(f"{path} is damaged ({cause}). Use a backup of it.") from None


def _foreign(path: Path) -> UserError:
    return UserError(f"{path} is not a gazevote recording. See: gazevote record list")


def _samples(body: bytes) -> Samples:
    t_ms, x, y = np.frombuffer(body, SAMPLE_TYPE).reshape(-1, 3).T
    if not len(t_ms) or not np.isfinite(t_ms).all():
        raise ValueError("samples without times")
    return Samples(t_ms, x, y)


def _screenshot(x: float, y: float, width: float, height: float, jpeg: bytes) -> Screenshot:
    return (float(x), float(y), float(width), float(height)), jpeg


def _moment(x: float, y: float, width: float, height: float, t_ms: object) -> tuple[float | None, Box]:
    return t_ms if isinstance(t_ms, float) else None, (float(x), float(y), float(width), float(height))


def _paint(t_ms: float, note: str) -> tuple[float, PlanNote]:
    return float(t_ms), PlanNote.model_validate_json(note)
