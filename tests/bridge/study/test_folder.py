import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from typer.testing import CliRunner

from gazevote.errors import UserError
from gazevote_bridge.cli import app
from gazevote_bridge.engine.settings import Settings
from gazevote_bridge.install.paths import data_folder
from gazevote_bridge.study.file import load_study
from gazevote_bridge.study.folder import StudyFolder
from gazevote_bridge.study.progress import Done
from gazevote_bridge.study.tables import write_tables

RELEASED = Path(__file__).parents[2] / "released/version-1/study"


@pytest.fixture
def folder(tmp_path):
    return StudyFolder(tmp_path / "out")


@pytest.fixture
def enrol(folder, load):
    def enrolled(name=None, toml="", gaze="tracker", **settings):
        progress = folder.admit(name, load(toml), gaze, Settings(**settings))
        folder.save(progress)
        return progress

    return enrolled


def test_participants_get_the_next_free_code_and_are_known_again(enrol):
    assert [enrol(name).participant for name in (None, "P02", None, "p02")] == ["p01", "P02", "p03", "P02"]


@pytest.mark.parametrize("name", ["../p", "a/b", ".", "p 1", "p\n", "p" * 41])
def test_a_code_that_is_no_safe_folder_name_is_refused(enrol, folder, name):
    with pytest.raises(UserError, match="--participant takes"):
        enrol(name)
    assert not folder.path.exists()


@pytest.mark.parametrize("name", ["p01", "somebody-else"])
@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"toml": "seed = 2"}, "seed in the study file"),
        ({"gaze": "mouse"}, "--source"),
        ({"filter": "ivt"}, "--set"),
    ],
)
def test_a_folder_holds_one_study(enrol, name, change, named):
    enrol("p01")
    enrol("p01", "# A comment changes nothing.\nseed = 1")
    with pytest.raises(UserError, match=f"begun with a different {named}"):
        enrol(name, **change)


@pytest.mark.parametrize(
    ("stored", "message"),
    [(json.dumps({"version": 3}), "newer gazevote"), ("[]", "Restore"), ("{", "Restore")],
)
def test_progress_that_cannot_be_read_is_left_alone(enrol, folder, stored, message):
    enrol()
    (path := folder.path / "participants/p01/progress.json").write_text(stored)
    with pytest.raises(UserError, match=message):
        enrol("p01")
    assert path.read_text() == stored


def test_other_tables_are_not_replaced(enrol, folder):
    folder.path.mkdir()
    (folder.path / "truth.csv").touch()
    with pytest.raises(UserError, match="would replace"):
        enrol()


def test_the_summary_spreads_over_participants_and_leaves_out_practice_and_skipped_trials(enrol, folder):
    def done(ms, decision="Apply", faded=("map",)):
        return Done(decision_ms=ms, faded=faded, answers={"decision": decision, "confidence": "5"})

    first, second, _ = enrol(), enrol(), enrol()
    first.trials = {"practice-01": done(9e4), "fade-01": done(1000), "fade-02": done(3000, "Skip")}
    second.trials = {"fade-01": done(4000), "fade-02": Done(), "fade-03": done(70, faded=[])}
    first.closing = {"density.fade": "3", "density.none": "7", "preferred": "Plain"}
    for progress in (first, second):
        folder.save(progress)
    summary = {row[:2]: row[2:] for row in write_tables(folder).rows()}
    assert summary["decision_ms", "fade"] == (2, 3000, 1414.214)
    assert summary["decision_ms", "fade, shown as none"] == (1, 70, None)
    assert summary["decision: Apply", "fade"] == (2, 0.75, 0.354)
    assert summary["density", "fade"] == (1, 3, None)
    assert summary["preferred: Plain", None] == (1, 1, None)
    assert ("decision_ms", "none") not in summary
    assert pl.read_csv(folder.path / "decisions.csv")["skipped"].to_list() == [0, 0, 0, 0, 1, 0]


def test_the_default_is_written_out_to_edit_but_never_over_a_file(tmp_path):
    command = ["study", "--new", str(tmp_path / "mine.toml")]
    assert CliRunner().invoke(app, command).exit_code == 0
    assert load_study(tmp_path / "mine.toml") == load_study(None)
    assert "Give another name" in str(CliRunner().invoke(app, command).exception)


@pytest.mark.parametrize("by_hand", [False, True], ids=["by command", "by deleting the folder"])
def test_whoever_withdraws_leaves_no_trace_and_their_code_is_retired(enrol, folder, by_hand):
    for answer in ("a secret", "stays"):
        progress = enrol()
        progress.opening = {"criteria": answer}
        folder.save(progress)
    write_tables(folder)
    (folder.path / "evaluation").mkdir()
    (folder.path / "evaluation/participants.csv").write_text("p01")
    if by_hand:
        shutil.rmtree(folder.path / "participants/p01")
    options = ["--tables"] if by_hand else ["--withdraw", "P01"]
    assert CliRunner().invoke(app, ["study", "--out", str(folder.path), *options]).exit_code == 0
    texts = {path.name: path.read_text(encoding="utf-8") for path in folder.path.rglob("*") if path.is_file()}
    assert [name for name, text in texts.items() if "p01" in text or "a secret" in text] == ["retired.txt"]
    assert "stays" in texts["answers.csv"] and enrol().participant == "p03"


def test_results_in_the_folder_go_with_whoever_they_are_of(folder, monkeypatch):
    def gazevote(*words):
        run = CliRunner().invoke(app, list(map(str, words)))
        assert run.exit_code == 0, run.exception
        return run.output

    for place in (folder.path, folder.path / "pilot"):
        shutil.copytree(RELEASED, place)
    monkeypatch.chdir(folder.path)
    for code in ("p01", "p02"):
        gazevote("analyze", f"participants/{code}", "--out", f"of/{code}", "--format", "parquet")
        gazevote("report", f"participants/{code}", "--out", f"of/{code}.html")
    gazevote("evaluate", ".", "--truth", "truth.csv", "--out", "rates", "--no-baselines")
    Path("rates/plot.R").touch()
    # A report of many participants doesn't name them all.
    monkeypatch.setattr("gazevote.report.contents.MAX_PEOPLE", 1)
    gazevote("report", "participants", "--out", "all.html")
    Path("all.html").write_bytes(Path("all.html").read_bytes().replace(b"p01", b"p03"))

    assert "check them for p01: of, pilot, rates" in gazevote("study", "--out", ".", "--withdraw", "p01")
    assert {path.parent.name for path in Path("of").rglob("*.parquet")} == {"p02"}
    assert [path.name for path in Path().rglob("*.html")] == ["p02.html"]
    assert [path.name for path in Path("rates").iterdir()] == ["plot.R"]
    assert len(list(Path("pilot").rglob("*"))) == len(list(RELEASED.rglob("*")))


def test_a_table_that_cannot_be_replaced_after_a_session_loses_nothing(folder, monkeypatch):
    monkeypatch.setattr("gazevote.tables.write._LOCK_PAUSES_S", ())
    monkeypatch.setattr("signal.signal", lambda *_: None)
    shutil.copytree(RELEASED, folder.path)
    (folder.path / "incidents.csv").mkdir()
    options = ["--out", str(folder.path), "--source", "simulated", "--participant", "p01"]
    run = CliRunner().invoke(app, ["study", str(RELEASED.with_suffix(".toml")), *options])
    assert str(run.exception).endswith(
        "if it is open. The session is saved, and --tables writes the tables again."
    )


def test_a_study_that_lies_in_the_data_folder_keeps_its_other_participants():
    out = shutil.copytree(RELEASED, data_folder() / "study")
    assert CliRunner().invoke(app, ["study", "--out", str(out), "--withdraw", "p01"]).exit_code == 0
    assert [each.participant for each in StudyFolder(out).everyone()] == ["p02"]


def test_two_desks_on_one_folder_cannot_both_have_the_next_code(folder, load):
    here, there = (folder.admit(None, load(""), "tracker", Settings()) for _ in range(2))
    folder.enrol(here)
    with pytest.raises(UserError, match="Somebody else has begun as p01"):
        folder.enrol(there)


def test_withdrawing_a_stranger_deletes_nothing(enrol, folder):
    enrol()
    for code in ("p02", "..", ""):
        run = CliRunner().invoke(app, ["study", "--out", str(folder.path), "--withdraw", code])
        assert "has no participant" in str(run.exception)
    assert len(folder.everyone()) == 1


def test_a_listing_can_be_replaced_but_not_moved_and_done_trials_keep_its_name(enrol, folder):
    def listed(*names):
        urls = json.dumps([f"https://shop.example/{name}" for name in names])
        return f'blocks = [{{name = "a", trials = 2}}]\npages = {{shuffle = false, urls = {urls}}}'

    progress = enrol("p01", listed(1, 2))
    progress.trials["a-01"] = Done(decision_ms=900)
    folder.save(progress)
    for other_study in ((2, 1), (3, 4), (1, 2, 3)):
        with pytest.raises(UserError, match="different pages"):
            enrol("p01", listed(*other_study))
    assert enrol("p01", listed(3, 2)).slots[0].listing.endswith("/3")
    write_tables(folder)
    assert pl.read_csv(folder.path / "decisions.csv")["listing"].to_list() == ["https://shop.example/1"]
    assert pl.read_csv(folder.path / "incidents.csv")["incident"].to_list() == ["replaced"]
