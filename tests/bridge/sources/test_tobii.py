"""The reader on a real Python 3.10, through Tobii's own Python layer."""

import asyncio
import functools
import json
import subprocess
import sys

import numpy as np
import psutil
import pytest
from pytest import approx

from gazevote.errors import UserError
from gazevote_bridge.sources import SourceOptions, open_source, tobii_python
from gazevote_bridge.sources import tobii as tobii_module

pytestmark = pytest.mark.anyio

find_once = functools.cache(tobii_python.python_with_sdk)


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    monkeypatch.setattr(tobii_module, "python_with_sdk", find_once)
    monkeypatch.setattr(tobii_module, "SETTLE_S", 0)


async def test_two_eyes_are_averaged_one_is_used_alone_and_none_is_lost(tobii, watch):
    tobii.set(disparity=0.02)
    async with watch(tobii.source()) as watched:
        assert (await watched.fresh()).x == approx(0.6)
        tobii.set(eyes=["right"])
        await watched.until(lambda: watched.samples.x[-1] == approx(0.62))
        tobii.set(eyes=[])
        await watched.until(lambda: np.isnan(watched.samples.x[-1]))
        assert psutil.Process(tobii.process_ids()[0]).cmdline()[0] != sys.executable


async def test_degrees_and_head_come_from_the_tracker(tobii, watch):
    tobii.set(distance_mm=800, head_right=0.2)
    async with watch(tobii.source()) as watched:
        await watched.until(lambda: watched.feed.viewing().distance_mm == 800)
        assert watched.feed.px_per_degree(2400, 1350) == approx(4 * 800 * np.radians(1), rel=0.001)
        assert watched.feed.source.head.left_eye == approx([0.62, 0.5])
        assert watched.feed.source.device == "Fake Spectrum FS-1"


async def test_gaze_that_arrives_late_keeps_the_time_when_the_eye_was_there(tobii, watch):
    tobii.set(latency_ms=200)
    async with watch(tobii.source()) as watched:
        await watched.fresh(50)
        ages_ms = []
        for _ in range(30):
            newest_ms = (await watched.fresh(1)).t_ms[-1]
            ages_ms.append(watched.feed.clock.now_ms() - newest_ms)
    assert min(ages_ms) == approx(200, abs=30)


async def test_the_chosen_tracker_runs_at_the_chosen_rate(tobii, watch):
    tobii.set(plugged_in=["FS-1", "FS-2"])
    async with watch(tobii.source(tracker="FS-2", rate_hz=1200)) as watched:
        assert np.median(np.diff((await watched.fresh(300)).t_ms)) == approx(1000 / 1200, rel=0.11)
        assert watched.feed.source.device.endswith("FS-2")


async def test_an_address_needs_no_search(tobii, watch):
    async with watch(tobii.source(tracker="tobii-prp://FS-1")) as watched:
        await watched.fresh()
    assert tobii.calls("find_all_eyetrackers") == []


@pytest.mark.parametrize(
    ("device", "options", "words"),
    [
        ({"plugged_in": ["FS-1", "FS-2"]}, {}, "--tracker: FS-1 (Fake Spectrum), FS-2 (Fake Spectrum)."),
        ({}, {"tracker": "FS-9"}, "No Tobii tracker is called FS-9"),
        ({}, {"tracker": "tobii-prp://FS-9"}, "connection to the eye tracker failed"),
        ({}, {"rate_hz": 500}, "--rate: 60, 250, 1200."),
        ({"licensed": False}, {}, "--tobii-licence"),
    ],
)
async def test_a_fault_names_its_remedy(tobii, watch, device, options, words):
    tobii.set(**device)
    async with watch(tobii.source(**options)) as watched:
        assert words in await watched.fault()


async def test_no_tracker_is_said_once_and_one_that_comes_later_is_found(tobii, watch):
    tobii.set(plugged_in=[])
    async with watch(tobii.source()) as watched:
        await watched.until(lambda: len(tobii.process_ids()) >= 3)
        tobii.set(plugged_in=["FS-1"])
        await watched.fresh()
        assert [status.state for status in watched.statuses] == ["fault", "streaming"]
        assert watched.statuses[0].message.startswith("No Tobii tracker was found. Plug it in")
        assert "Spectrum also needs Tobii's network runtime" in watched.statuses[0].message


@pytest.mark.parametrize("tracker", [None, "tobii-prp://X2-1"])
async def test_a_discontinued_model_is_served_by_the_older_sdk(tobii, watch, tracker):
    tobii.set(plugged_in=["X2-1"])
    async with watch(tobii.source(tracker=tracker)) as watched:
        assert (await watched.fresh()).x == approx(0.6)
        await watched.until(lambda: watched.feed.source.head and watched.feed.source.head.left_eye)
        assert watched.feed.source.versions.startswith("SDK 1.11")
        assert [status.state for status in watched.statuses] == ["streaming"]


async def test_an_older_sdk_that_cannot_be_installed_is_named(tobii, watch, tmp_path, monkeypatch):
    tobii.set(plugged_in=["X2-1"])
    source = tobii.source()
    monkeypatch.setattr(tobii_module, "python_with_sdk", tobii_python.python_with_sdk)
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "empty"))
    monkeypatch.setenv("UV_OFFLINE", "1")
    async with watch(source) as watched:
        assert "If it is an X2, X3" in await watched.fault("install tobii-research 1.11")


async def test_a_licence_key_is_applied_or_refused_with_the_cause(tobii, watch, tmp_path):
    tobii.set(licensed=False)
    (key := tmp_path / "key").write_bytes(b"old key")
    async with watch(tobii.source(tobii_licence=key)) as watched:
        assert "refuses the licence key (expired)" in await watched.fault()
        key.write_bytes(b"good key")
        await watched.fresh()


async def test_a_rate_that_changes_for_a_calibration_is_followed_and_set_back(tobii, watch):
    tobii.set(calibrates_at_hz=60)
    async with watch(tobii.source()) as watched:

        def runs_at(rate_hz):
            return np.median(np.diff(watched.samples.t_ms[-9:])) == approx(1000 / rate_hz, rel=0.15)

        await watched.fresh()
        calibrator = watched.feed.source.calibrator()
        await calibrator.begin([], redo=False)
        await watched.until(lambda: runs_at(60))
        await calibrator.end()
        await watched.until(lambda: runs_at(250))


@pytest.mark.parametrize(
    ("fault", "words"), [({"plugged_in": []}, "unplugged"), ({"crash": True}, "crashed")]
)
async def test_it_recovers_with_a_gap_in_time_and_leaves_no_process(tobii, watch, fault, words):
    async with watch(tobii.source()) as watched:
        await watched.fresh()
        tobii.set(**fault)
        assert words in await watched.fault()
        fault_ms = watched.feed.clock.now_ms()
        before = watched.samples
        tobii.set(plugged_in=["FS-1"], crash=False)
        assert (await watched.fresh()).t_ms[0] > max(fault_ms, before.t_ms[-1])
    assert not any(map(psutil.pid_exists, tobii.process_ids()))


async def test_a_reader_that_is_stuck_in_the_sdk_is_ended(tobii, watch):
    tobii.set(hangs_in="find_all_eyetrackers")
    async with watch(tobii.source()) as watched:
        await watched.until(lambda: tobii.calls("find_all_eyetrackers"))
    assert not psutil.pid_exists(tobii.process_ids()[0])


@pytest.mark.parametrize("hangs_in", [None, "find_all_eyetrackers"])
def test_the_reader_ends_by_itself_when_the_bridge_has_died(tobii, hangs_in):
    tobii.set(hangs_in=hangs_in)
    tobii.source()
    settings = json.dumps({"tracker_name": None, "rate_hz": None, "batch_s": 0.004})
    subprocess.run(
        [find_once(None), tobii_python.READER, settings], input=b"", capture_output=True, timeout=30
    )
    assert bool(tobii.calls("unsubscribe_from")) == (hangs_in is None)


async def test_calibration_goes_to_the_tracker_and_a_redo_replaces_one_point(tobii, watch):
    points = [(0.5, 0.5), (0.1, 0.1), (0.9, 0.9)]
    tobii.set(uncalibrated_deg=3)
    async with watch(tobii.source()) as watched:
        await watched.fresh()
        calibrator = watched.feed.source.calibrator()
        await calibrator.begin(points, redo=False)
        for point in points:
            tobii.set(look_at=point, eyes=[] if point == points[2] else ["left"])
            assert await calibrator.collect(point) == (point != points[2])
        assert not await calibrator.apply()

        tobii.set(eyes=["left"])
        await calibrator.begin(points[2:], redo=True)
        assert await calibrator.collect(points[2]) and await calibrator.apply()
        await calibrator.keep()
        assert await calibrator.end()
        await watched.until(lambda: watched.samples.x[-1] == approx(0.9))
    assert tobii.calls("screen_based_calibration_discard_data") == [[0.9, 0.9]]
    assert len(tobii.calls("calibration_leave_calibration_mode")) == 1


async def test_a_calibration_that_the_tracker_refuses_or_a_crash_cuts_off_says_so(tobii, watch):
    tobii.set(calibrating_elsewhere=True)
    async with watch(tobii.source()) as watched:
        await watched.fresh()
        calibrator = watched.feed.source.calibrator()
        with pytest.raises(UserError, match=r"already been started.*Close other programs"):
            await calibrator.begin([], redo=False)

        tobii.set(calibrating_elsewhere=False, hangs_in="screen_based_calibration_collect_data")
        await calibrator.begin([], redo=False)
        collecting = asyncio.create_task(calibrator.collect((0.5, 0.5)))
        await watched.until(lambda: tobii.calls("screen_based_calibration_collect_data"))
        tobii.set(crash=True)
        with pytest.raises(UserError, match="not connected"):
            await collecting


def test_no_python_310_is_one_line_with_the_remedy(tmp_path, monkeypatch):
    for name in ("PATH", "PYENV_ROOT", "UV_PYTHON_INSTALL_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("UV_PYTHON_NO_REGISTRY", "1")
    with pytest.raises(UserError, match=r"^Tobii's SDK needs Python 3.10.*uv python install 3.10.*$"):
        tobii_python.python_with_sdk()


@pytest.mark.parametrize("named", [sys.executable, "no-such-python"])
def test_a_named_python_that_is_not_310_is_refused(named):
    with pytest.raises(UserError, match=r"is not a Python 3\.10"):
        open_source("tobii", SourceOptions(tobii_python=named))


def test_a_named_python_that_has_the_sdk_is_used_as_it_is(tobii):
    tobii.source()
    assert tobii_python.python_with_sdk(find_once(None)) == find_once(None)


def test_an_sdk_that_cannot_be_installed_is_one_line(tobii, tmp_path, monkeypatch):
    tobii.source()
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "empty"))
    monkeypatch.setenv("UV_OFFLINE", "1")
    with pytest.raises(UserError, match=r"^Tobii's SDK could not be installed .*--tobii-python\.$"):
        tobii_python.python_with_sdk()
