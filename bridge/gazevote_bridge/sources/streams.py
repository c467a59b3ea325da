"""Reading from sockets, pipes and blocking libraries without holding up the event loop."""

import asyncio
import threading
from collections.abc import AsyncIterator, Generator
from contextlib import closing, suppress
from typing import TypeVar

T = TypeVar("T")

READ_BYTES = 65_536
BATCH_S = 0.004
"""Gaze is handed on at most this often: each sample by itself up to 250 Hz, a few together above that."""


class LineSplitter:
    """Whole lines out of pieces that were cut anywhere."""

    def __init__(self) -> None:
        self._rest = b""

    def split(self, piece: bytes) -> list[bytes]:
        *lines, rest = (self._rest + piece).split(b"\n")
        # No protocol here has lines this long, so a cut one is as bad as the whole.
        self._rest = rest[:READ_BYTES]
        return lines


async def read_lines(reader: asyncio.StreamReader) -> AsyncIterator[list[bytes]]:
    """Yields all the lines that have come, until the other side closes or breaks off."""
    splitter = LineSplitter()
    with suppress(OSError):
        while piece := await reader.read(READ_BYTES):
            yield splitter.split(piece)


async def in_thread(blocking: Generator[T, None, None], ahead: int) -> AsyncIterator[T]:
    """Runs a generator in a thread of its own, at most `ahead` items in front of the reader."""
    loop = asyncio.get_running_loop()
    queue: asyncio.Queue[tuple[T] | Exception | None] = asyncio.Queue()
    room, stopped = threading.Semaphore(ahead), threading.Event()

    def produce() -> None:
        end: Exception | None = None
        try:
            with closing(blocking):
                for item in blocking:
                    room.acquire()
                    if stopped.is_set():
                        return
                    loop.call_soon_threadsafe(queue.put_nowait, (item,))
        except Exception as error:
            end = error
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(queue.put_nowait, end)

    # Unlike the loop's own threads, a daemon that waits for input doesn't keep the program from ending.
    threading.Thread(target=produce, daemon=True).start()
    try:
        while entry := await queue.get():
            if isinstance(entry, Exception):
                raise entry
            room.release()
            yield entry[0]
    finally:
        stopped.set()
        room.release()
