"""One bridge to a data folder."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from gazevote.errors import UserError


@contextmanager
def sole_use(folder: Path) -> Iterator[None]:
    """Two bridges would each write their own idea of the profiles over the other's.

    SQLite's lock works alike on every system, and ends with its process, even a killed one.
    """
    try:
        db = sqlite3.connect(folder / "bridge.lock", timeout=0, check_same_thread=False)
    except sqlite3.Error:
        raise UserError(f"Can't write to {folder}. Set GAZEVOTE_HOME to a folder of yours.") from None
    with closing(db):
        try:
            db.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            raise UserError(
                f"Another gazevote is using {folder}. Stop it, or give this one its own GAZEVOTE_HOME."
            ) from None
        yield
