import asyncio
import json
import os
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from gazevote_bridge.sources.stdin import StdinSource
from gazevote_bridge.sources.streams import LineSplitter

pytestmark = pytest.mark.anyio


def lines(times_ms):
    return b"".join(json.dumps({"t_ms": t_ms, "x": 0.41, "y": 0.63}).encode() + b"\n" for t_ms in times_ms)


@pytest.fixture
def pipe():
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb", buffering=0) as writer:
        yield StdinSource(reading), writer


@pytest.mark.parametrize("closed", [True, False], ids=["closed", "left_open"])
async def test_a_file_that_is_piped_in_at_once_is_paced_by_its_times(watch, pipe, closed):
    source, writer = pipe
    writer.write(lines(range(0, 600, 10)))
    if closed:
        writer.close()
    async with watch(source) as watched:
        t_ms = (await watched.fresh(60)).t_ms
        assert t_ms[0] > 0 and t_ms[-1] <= watched.feed.clock.now_ms()
        assert np.diff(t_ms) == approx(10, rel=0.11)


async def test_a_live_writer_that_started_first_is_caught_up_with(watch, pipe):
    source, writer = pipe
    started_ms = time.perf_counter() * 1000
    writer.write(lines(range(-50_000, 0, 1000)))
    async with watch(source) as watched, asyncio.timeout(20):
        while len(watched.samples.t_ms) <= 50:
            writer.write(lines([time.perf_counter() * 1000 - started_ms]))
            await asyncio.sleep(0.01)


async def test_unix_times_say_how_late_the_gaze_is(watch, pipe):
    source, writer = pipe
    async with watch(source) as watched:
        seen_ms = watched.feed.clock.now_ms() - 100
        writer.write(lines([time.time() * 1000 - 100]))
        assert (await watched.fresh(1)).t_ms == approx([seen_ms], abs=30)


async def test_bad_lines_are_reported_and_skipped_and_the_end_is_said(watch, pipe, caplog):
    source, writer = pipe
    writer.write(b'hello\n\n{"t_ms": 1, "x": "left", "y": 0}\n\xff\n{"t_ms": 2, "x": null, "y": null}\r\n')
    writer.write(b'{"t_ms": 3, "x": 960, "y": 540}\n{"t_ms": 4, "x": 1, "y": 0.5, "pupil": 3}')
    writer.close()
    async with watch(source) as watched:
        assert "Standard input has ended" in await watched.fault()
        assert watched.samples.x == approx([np.nan, np.nan, 1], nan_ok=True)
    assert [message.split()[1] for message in caplog.messages] == ["1", "3", "4", "6"]
    assert "x: input should be a valid number" in caplog.messages[1] and "pixels" in caplog.messages[3]


async def test_a_flood_of_bad_lines_is_reported_only_a_few_times(watch, pipe, caplog):
    source, writer = pipe
    writer.write(b"0,0.5,0.5\n" * 300)
    writer.close()
    async with watch(source) as watched:
        await watched.fault("ended")
    assert len(caplog.messages) == 6


@given(st.lists(st.binary() | st.just(b"\n")))
def test_lines_are_the_same_however_they_were_cut(pieces):
    splitter = LineSplitter()
    assert [line for piece in pieces for line in splitter.split(piece)] == b"".join(pieces).split(b"\n")[:-1]
