"""The folder of recordings."""

import re
from datetime import datetime
from pathlib import Path

from gazevote_bridge.errors import UserError
from gazevote_bridge.protocol import Model
from gazevote_bridge.recordings.format import SUFFIX
from gazevote_bridge.recordings.reader import open_recording


class Entry(Model):
    name: str
    path: str
    bytes: int
    started: str = ""
    seconds: float = 0
    participant: str = ""
    problem: str = ""


class RecordingsFolder:
    def __init__(self, home: Path) -> None:
        self.folder = home / "recordings"

    def path(self, name: str) -> Path:
        if not re.fullmatch(r"\w[\w .-]{0,99}", name):
            raise UserError("A recording's name takes up to 100 letters, digits, spaces, dots and dashes.")
        return self.folder / f"{name.removesuffix(SUFFIX)}{SUFFIX}"

    def new_path(self, name: str | None) -> Path:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        if name:
            return self.path(name)
        stamp = datetime.now().strftime("%Y-%m-%d_%H-%M-%S")
        return self.path(
            f"{stamp}_{taken + 1}" if (taken := len(list(self.folder.glob(f"{stamp}*{SUFFIX}")))) else stamp
        )

    def entries(self) -> list[Entry]:
        return [_describe(path) for path in sorted(self.folder.glob(f"*{SUFFIX}"))]

    def delete(self, name: str) -> None:
        path = self.path(name)
        if not path.exists():
            raise UserError(f"There is no recording {name!r}. See: gazevote record list")
        for sidecar in ("", "-wal", "-shm"):
            Path(f"{path}{sidecar}").unlink(missing_ok=True)


def _describe(path: Path) -> Entry:
    entry = Entry(name=path.stem, path=str(path), bytes=path.stat().st_size)
    try:
        with open_recording(path) as recording:
            header = recording.header
            entry.started, entry.participant = header.started, header.choices.participant
            entry.seconds = (recording.end_ms - header.start_ms) / 1000
    except UserError as error:
        entry.problem = str(error)
    return entry
