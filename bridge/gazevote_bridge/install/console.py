"""Lines for the person at the terminal, written so that nobody has to wait for it.

After a click in Windows' console, every write to it blocks until a key is pressed.
"""

import logging
from concurrent.futures import ThreadPoolExecutor

import typer

_writer = ThreadPoolExecutor(max_workers=1, thread_name_prefix="gazevote console")


def tell(line: str) -> None:
    """Returns at once. Lines keep their order."""
    _writer.submit(typer.echo, line)


class Warnings(logging.Handler):
    """Python's own handler would write them at once, in the thread that has the gaze."""

    def emit(self, record: logging.LogRecord) -> None:
        _writer.submit(typer.echo, self.format(record), err=True)


def wait_until_told() -> None:
    _writer.submit(lambda: None).result()
