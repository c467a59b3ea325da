"""A recording, a profile and a rule are each one person's."""

import io
import re
import sys
from contextlib import closing, nullcontext
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from gazevote import VoteRule
from gazevote.analysis import Options, read_trials
from gazevote.errors import UserError
from gazevote_bridge.demo import run as demo
from gazevote_bridge.engine.commands import Choose, Forget, SetPin
from gazevote_bridge.engine.events import Commanded
from gazevote_bridge.engine.profiles import Choices
from gazevote_bridge.gaze.clock import SteppedClock
from gazevote_bridge.gaze.samples import Samples
from gazevote_bridge.install.paths import data_folder
from gazevote_bridge.protocol.messages import Begin, Layout, Preferences, Screen, View, Window
from gazevote_bridge.recordings.reader import open_recording
from gazevote_bridge.server.bridge import BridgeConfig
from gazevote_bridge.server.client import ask_bridge
from gazevote_bridge.server.profile_store import ProfileStore
from gazevote_bridge.server.running import RunningBridge
from gazevote_bridge.sources.pushed import PushedSource

SITE, WHOLE = "https://flats.example", (0, 0, 1000, 1000)
AOIS = ("price", "photo", "map", "text", "facts", "seller")
NUMBERS = count()


def start_bridge():
    return RunningBridge(BridgeConfig(PushedSource(), data_folder(), clock=SteppedClock()))


@pytest.fixture
def running():
    with start_bridge() as running:
        yield running


def browse(running, *aois, trials=3):
    """Looks at these AOIs on each of some listings. The last stays in view."""
    place = np.repeat([AOIS.index(aoi) for aoi in aois * 3], 40)

    def one_listing(bridge):
        t_ms, trial = bridge.clock.now_ms(), f"t{next(NUMBERS)}"
        boxes = [(n, 1, 150 * n, 100, 100, 100) for n in range(len(AOIS))]
        for message in [
            Preferences(t_ms=t_ms, mode="both"),
            Screen(t_ms=t_ms, display=WHOLE, windows=[Window(box=WHOLE, tab=1)]),
            Begin(t_ms=t_ms, tab=1, trial=trial, site=SITE, url=f"{SITE}/{trial}", by_person=True),
            View(t_ms=t_ms, tab=1, visible=True, window=(0, 0), inset=(0, 0), scale=1, viewport=WHOLE),
            Layout(t_ms=t_ms, tab=1, elements=list(enumerate(AOIS, 1)), layers=[(1, 0, None)], boxes=boxes),
        ]:
            bridge.report("browser", message)
        times = t_ms + 10.0 * np.arange(1, len(place) + 1)
        bridge.clock.skip_to(times[-1] + 10)
        bridge._on_samples(Samples(times, 0.15 * place + 0.05, np.full(len(place), 0.15)))

    for _ in range(trials):
        running.call(one_listing)


def command(running, command):
    running.call(lambda bridge: bridge.command(command))


def learned(store):
    return {each.participant: (each.trials, each.pins) for each in store.learned()}


def path_of(name):
    return data_folder() / "recordings" / f"{name}.gazevote"


@pytest.mark.parametrize(("answers", "name"), [("y\nada\n", "ada"), ("y\ndefault\ny\n", "default")])
def test_trying_it_out_beforehand_leaves_no_mark_on_a_recording(
    running, gazevote, monkeypatch, answers, name
):
    browse(running, "price", "map", trials=5)
    monkeypatch.setattr(sys, "stdin", io.StringIO(answers))
    assert "Who is it?" in gazevote("record", "start", "pilot", "--port", running.port)
    browse(running, "photo", "text")
    gazevote("record", "stop", "--port", running.port)
    trials = list(read_trials([path_of("pilot")], Options()))
    assert [(trial.participant, trial.exclusion) for trial in trials] == [(name, None)] * 3
    assert not any(trial.painted.aois for trial in trials)
    assert trials[-1].recorded.verdict.plan.highlight <= {"photo", "text"}
    assert learned(running.bridge.store)[name] == (2, [])


def test_a_script_is_asked_nothing_and_a_failed_start_deletes_nothing(running, gazevote):
    port = ("--port", running.port)
    browse(running, "price", "map")
    assert gazevote("record", "start", "one", "--consent", *port) == f"Recording to {path_of('one')}\n"
    gazevote("record", "stop", *port)
    for name in ("default", "ada"):
        again = gazevote("record", "start", "one", "--consent", "--fresh", "--participant", name, *port)
        assert "Choose another name" in again
    assert learned(running.bridge.store) == {"default": (3, [])}
    assert running.bridge.store.choices.participant == "default"


def test_rule_and_live_mode_are_each_participants_own_also_in_a_replay(gazevote):
    ada = Choices(participant="ada", keep=VoteRule(4, 2), live_sites=[SITE])
    with start_bridge() as running:
        command(running, Choose(participant="ada", keep=ada.keep, live=True, site=SITE))
        command(running, Choose(participant="bo"))
        assert running.bridge.store.choices == Choices(participant="bo")
    with start_bridge() as running:
        gazevote("record", "start", "both", "--consent", "--port", running.port)
        for name in ("ada", "bo", "ada"):
            command(running, Choose(participant=name))
    assert re.search("both +bo, ada", gazevote("record", "list"))
    with open_recording(path_of("both")) as recording:
        engine, replayed = recording.engine(), []
        for event in recording.events():
            engine.handle(event)
            if isinstance(event, Commanded):
                replayed.append(engine.readout.setup().choices)
    assert replayed == [ada, Choices(participant="bo"), ada]


@pytest.mark.parametrize("bridge_runs", [True, False])
def test_deleting_a_recording_can_take_just_what_was_learned_from_it(gazevote, monkeypatch, bridge_runs):
    with start_bridge() as running:
        port = ("--port", running.port)
        browse(running, "price", "map", trials=1)
        command(running, SetPin(site=SITE, kind="detail", aoi="map", pin="never"))
        gazevote("record", "start", "pilot", "--consent", *port)
        browse(running, "photo", "text", trials=2)
        gazevote("record", "stop", *port)
        monkeypatch.setattr(sys, "stdin", io.StringIO("y\n\n"))
        if bridge_runs:
            assert "and 2 learned trials" in gazevote("record", "delete", "pilot", *port)
    if not bridge_runs:
        assert "and 2 learned trials" in gazevote("record", "delete", "pilot")
    assert not path_of("pilot").exists()
    with closing(ProfileStore(data_folder() / "profiles.db")) as store:
        assert learned(store) == {"default": (1, ["map"])}


def test_nothing_is_unlearned_behind_the_back_of_another_recording(running, gazevote):
    port = ("--port", running.port)
    gazevote("record", "start", "one", "--consent", *port)
    browse(running, "price", "map")
    gazevote("record", "stop", *port)
    gazevote("record", "start", "two", "--consent", *port)
    with pytest.raises(UserError, match="Stop recording two first"):
        ask_bridge(running.port, "recording/delete", {"name": "one", "unlearn": True})
    assert ask_bridge(running.port, "status")["recordings"] == ["one", "two"]


def test_forgetting_everything_leaves_no_name_behind(running):
    def on_disk():
        return b"".join(file.read_bytes() for file in data_folder().glob("profiles.db*"))

    for name in ("Ada Example", "Bo Example"):
        command(running, Choose(participant=name, live=True, site=SITE))
        browse(running, "price", "map", trials=2)
    assert b"Bo Example" in on_disk()
    command(running, Forget(site=None))
    assert b"Example" not in on_disk() and SITE.encode() not in on_disk()
    assert ask_bridge(running.port, "status")["participants"] == ["default"]


@pytest.mark.parametrize(
    ("kind", "answer", "records"),
    [("eye", "y\n", True), ("eye", "\n", False), ("eye", "", False), ("pointer", "", True)],
)
def test_the_demo_records_a_persons_gaze_only_if_they_agree(monkeypatch, tmp_path, kind, answer, records):
    started, source = [], PushedSource()
    source.kind = kind
    window = SimpleNamespace(call=started.append), SimpleNamespace(configure=lambda **_: None)
    monkeypatch.setattr(demo, "bridge_and_window", lambda *_: nullcontext(window))
    monkeypatch.setattr(demo, "stay_until_closed", lambda *_: None)
    monkeypatch.setattr(sys, "stdin", io.StringIO(answer))
    demo.run_demo(lambda home: BridgeConfig(source, home), {}, "rooms", tmp_path, 0, simulate=False)
    assert bool(started) == records
