import re
import runpy
import socket
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from gazevote_bridge.cli import app
from gazevote_bridge.doctor import checks as doctor
from gazevote_bridge.doctor.checks import Seen, judge_clocks, judge_displays, judge_signal
from gazevote_bridge.doctor.diagnostics import without_addresses
from gazevote_bridge.gaze.clock import SourceClock
from gazevote_bridge.gaze.samples import Samples
from gazevote_bridge.server.bridge import BridgeConfig
from gazevote_bridge.server.running import RunningBridge
from gazevote_bridge.sources import Viewing
from gazevote_bridge.sources.quality import Quality

FAKE = runpy.run_path(str(Path(__file__).parent / "sources/fake_tobii/control.py"))
WIDE = {"bounds": {"width": 1920, "height": 1080}}
SQUARE = {"bounds": {"width": 1280, "height": 1024}}


@pytest.fixture
def tobii(tmp_path, monkeypatch):
    tobii = FAKE["FakeTobii"](tmp_path, monkeypatch)
    tobii.source()
    return tobii


@pytest.fixture
def examine(monkeypatch):
    monkeypatch.setattr(doctor, "has_display", lambda: False)
    monkeypatch.setattr(doctor, "LISTEN_S", 0.5)
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(*options, port=0):
        result = CliRunner().invoke(app, ["doctor", "--port", str(port), *options])
        lines = [line.split(maxsplit=2) for line in result.stdout.splitlines()]
        return {part: f"{level}: {text}" for level, part, text in lines}, result.exception

    return run


@pytest.fixture
def no_browser(monkeypatch):
    monkeypatch.setenv("GAZEVOTE_BROWSER", "no-such-browser")


def test_a_sound_chain_passes_with_its_figures(tobii, examine, tmp_path):
    found, failure = examine("--rate", "60", "--save", str(tmp_path / "doctor.txt"))
    saved = (tmp_path / "doctor.txt").read_text(encoding="utf-8")
    assert "source tobii" in saved and "Fake Spectrum" in saved and "% lost" in saved and "version 1" in saved
    assert not re.search(r"[/\\]", saved) and len(saved) < 2000
    assert failure is None
    assert found["Tracker"] == "ok: Fake Spectrum FS-1, SDK 2.1.0, firmware 1"
    assert 50 < int(found["Signal"].removeprefix("ok: ").split()[0]) < 70
    assert "late, which is allowed for" in found["Clocks"]
    assert found["Browser"].startswith("ok") and found["Extension"].startswith("ok")


def test_every_fault_is_listed_with_its_remedy(tobii, examine, no_browser, monkeypatch, tmp_path):
    tobii.set(plugged_in=[])
    monkeypatch.setenv("GAZEVOTE_HOME", str(tmp_path / "state.json" / "home"))
    with socket.socket() as other_program:
        other_program.bind(("127.0.0.1", 0))
        found, failure = examine(port=other_program.getsockname()[1])
    assert str(failure).startswith("Not ready (Storage, Bridge, Tracker, Browser).")
    assert "Plug it in" in found["Tracker"] and "--port" in found["Bridge"]
    assert "GAZEVOTE_HOME" in found["Storage"] and "GAZEVOTE_BROWSER" in found["Browser"]


def test_a_failure_that_nobody_foresaw_is_saved_too(examine, monkeypatch, tmp_path):
    def refuse():
        raise PermissionError("This program is blocked by group policy")

    monkeypatch.setattr(doctor, "sync_playwright", refuse)
    _, failure = examine("--source", "mouse", "--save", str(tmp_path / "doctor.txt"))
    assert str(failure).startswith("Not ready (Browser).")
    assert "blocked by group policy" in (tmp_path / "doctor.txt").read_text(encoding="utf-8")


def test_a_running_bridge_is_asked_and_keeps_its_tracker(tobii, examine, no_browser, tmp_path):
    with RunningBridge(BridgeConfig(tobii.source(), tmp_path)) as running:
        assert doctor._wait_until(lambda: running.bridge.feed.status.state == "streaming", 30)
        found, _ = examine(port=running.port)
    assert found["Tracker"] == "ok: Fake Spectrum FS-1" and "no browser connected" in found["Bridge"]
    assert len(tobii.process_ids()) == 1


@pytest.mark.parametrize(
    ("quality", "level"),
    [
        (Quality(120, 0.05, 0.2), "ok"),
        (Quality(120, 1.0, None), "warning"),
        (Quality(120, 0.0, 1.5), "warning"),
        (Quality(10, 0.0, 0.2), "fault"),
    ],
)
def test_the_signal_is_judged(quality, level):
    assert judge_signal(quality).level == level


@pytest.mark.parametrize(
    ("unit_ms", "wall_step_ms", "level"), [(1, 0, "ok"), (1000, 0, "fault"), (1, 500, "warning")]
)
def test_times_in_seconds_and_a_system_clock_that_jumps_are_noticed(unit_ms, wall_step_ms, level):
    clock = SourceClock()
    rows = [(clock.align(np.array([t_ms / unit_ms]), t_ms)[0], 0.5, 0.5) for t_ms in range(0, 2000, 8)]
    assert judge_clocks(Samples.from_rows(rows), None, wall_step_ms).level == level


def test_the_display_must_have_the_shape_that_the_tracker_expects():
    seen = Seen(Viewing(24, 650), display_mm=(531, 299))
    assert [finding.level for finding in judge_displays([SQUARE], seen, wayland=False)] == ["fault"]
    scale, several, wayland = judge_displays([SQUARE, WIDE], seen, wayland=True)
    assert scale.text == "1920 × 1080, 24 inches at 650 mm: 41 px a degree."
    assert "several" in several.text and "Wayland" in wayland.text


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        (r"C:\Users\Lab User\AppData\Local\gazevote, 20 GB free.", "[path], 20 GB free."),
        (r"Can't write to \\server\home of x\gazevote: denied.", "Can't write to [path]: denied."),
        ("/opt/my browser/chrome, version 140.0.1.22.", "[path], version 140.0.1.22."),
        ("Nothing answers at lab-3.uni.example:4242. Start it.", "Nothing answers at [address]. Start it."),
        ("It failed: tet-tcp://169.254.0.5. Try 10.0.0.7.", "It failed: [address]. Try [address]."),
        ("Choose with --tracker, by name or id: A (pc7), B (pc8).", "Choose with --tracker: [names]"),
        ("No LSL stream is called Booth-2.", "No LSL stream is called [name]."),
    ],
)
def test_the_saved_findings_name_no_place_and_no_machine(text, kept):
    assert without_addresses(text, ["booth-2"]) == kept
