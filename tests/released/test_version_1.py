"""Release 0.1.0 wrote the files in version-1, from simulated gaze. They stay as they are for ever."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import gazevote
from gazevote import ScoreRule
from gazevote_bridge.engine.settings import Settings
from gazevote_bridge.recordings.reader import open_recording
from gazevote_bridge.server.profile_store import ProfileStore
from gazevote_bridge.study.file import RuleFile, load_study
from gazevote_bridge.study.folder import StudyFolder
from gazevote_bridge.study.tables import write_tables


@pytest.fixture
def released(tmp_path):
    return Path(shutil.copytree(Path(__file__).with_name("version-1"), tmp_path / "released"))


def test_profiles_open_whole_and_live_mode_is_asked_for_again(released):
    store = ProfileStore(released / "profiles.db")
    found = {key.participant: (len(each.trials), each.pins) for key, each in store.profiles.items()}
    assert found == {"default": (5, {"seller": "always"}), "p2": (5, {"facts": "never"})}
    assert (store.choices.participant, store.choices.live_sites) == ("p2", [])
    assert isinstance(store.choices.keep, ScoreRule)
    assert ["Live mode" in notice for notice in store.notices] == [True]
    assert store.choices_of("default").keep == store.choices.keep
    store.close()
    again = ProfileStore(released / "profiles.db")
    assert (again.profiles, again.notices) == (store.profiles, [])


def test_a_recording_with_an_earlier_profile_pins_and_live_mode_tells_what_was_shown(released):
    results = gazevote.analyze(released / "graded.gazevote")
    assert results.trials["left_out"].to_list() == [None, None, "adapted", "adapted"]
    assert results.trials["fixations"].to_list() == [4] * 4
    for verdict in (results.verdicts.filter(trial="2"), results.relevance):
        assert sorted(verdict.filter(verdict="highlight")["aoi"]) == ["photo", "text"]
        assert sorted(verdict.filter(verdict="fade")["aoi"]) == ["facts", "map", "price", "seller"]


def test_a_study_folder_gives_the_tables_that_it_holds_and_can_be_resumed(released):
    folder = StudyFolder(released / "study")
    before = {path.stem: pl.read_csv(path) for path in folder.path.glob("*.csv")}
    write_tables(folder)
    same = {
        "decisions": before["decisions"].columns,
        "truth": before["truth"].columns,
        "fixations": ["participant", "trial", "aoi"],
        "metrics": ["participant", "trial", "aoi", "rfx", "sfx", "counts"],
        "relevance": ["participant", "aoi", "vote2metrics", "vote3stages", "trials", "verdict"],
    }
    for name, columns in same.items():
        assert_frame_equal(pl.read_csv(folder.path / f"{name}.csv")[columns], before[name][columns])
    progress = folder.admit("p02", load_study(released / "study.toml"), "simulated", Settings())
    assert (len(progress.trials), len(progress.evidence), progress.finished) == (4, 3, False)


def test_a_studys_test_trials_are_told_from_practice(released):
    own = released / "study/participants/p01"
    with closing(sqlite3.connect(own / "both-02.gazevote")) as db, db:
        db.execute("UPDATE header SET json = json_set(json, '$.direction.mode', 'off')")

    def left_out():
        return gazevote.analyze(own, per_trial=True).trials["left_out"].to_list()

    assert left_out() == ["a test trial"] * 2 + [None] * 3
    (own / "progress.json").unlink()
    assert left_out()[:2] == ["a test trial", "for practice"]


def test_a_rule_file_opens(released):
    rules = RuleFile.model_validate(json.loads((released / "rules.json").read_text()))
    assert {"title", "price"} <= {rule.aoi for rule in rules.rules}


@pytest.mark.parametrize("t_ms", [-1e14, 1e14])
def test_a_report_from_far_off_in_time_is_left_out_with_a_note(released, caplog, t_ms):
    path = released / "rooms.gazevote"
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(
            "INSERT INTO events (t_ms, type, browser, body) SELECT ?, type, browser, "
            "json_set(body, '$.t_ms', ?, '$.trial', 'odd') FROM events WHERE type = 'begin' LIMIT 1",
            (t_ms, t_ms),
        )
    with open_recording(path) as recording:
        trials = {record.begin.id: record.trial.length_ms for record in recording.replay()}
    assert "odd" not in trials and 20_000 < max(trials.values()) < 60_000
    assert "left out 1 of its events" in caplog.text
