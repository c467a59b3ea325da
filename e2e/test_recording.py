import polars as pl
import pytest
from typer.testing import CliRunner

from gazevote import SCORE_HIGHLIGHT, SCORE_KEEP, ScoreRule
from gazevote_bridge.analysis import Options, analyse
from gazevote_bridge.cli import app
from gazevote_bridge.engine.commands import Choose, Direct, LearnAgain, SetPin
from gazevote_bridge.engine.settings import Settings
from gazevote_bridge.recordings.reader import open_recording

BELOW = '<div id="far" data-aoi="far" style="margin: 1500px 60px 600px; height: 180px">far</div>'


def gazevote(*words):
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def command(rig, command):
    rig.sync()
    rig.running.call(lambda bridge: bridge.command(command))


def look(rig, page, *aois):
    for aoi in aois:
        page.locator(f"#{aoi}").evaluate("element => element.scrollIntoView({ block: 'nearest' })")
        rig.look_at(page.locator(f"#{aoi}"))


def named(rows, word):
    return sorted(rows.filter(verdict=word)["aoi"])


@pytest.mark.gaze_rig(fast=True, settings=Settings(learning_trials=4, evidence_trials=4, filter="ivt"))
def test_analyze_gives_the_live_verdicts_of_a_recording_begun_in_mid_use(
    gaze_rig, serve, listing, teach, tmp_path
):
    rig, path = gaze_rig, tmp_path / "use.gazevote"
    rig.browser.configure(mode="both")
    command(rig, Choose(participant="ada", keep=SCORE_KEEP, highlight=SCORE_HIGHLIGHT))
    other, page = rig.open(serve(listing())), rig.open(serve(listing(BELOW)))
    site = rig.result().key.site
    teach(rig, page, ("text", "facts"), trials=1)
    look(rig, page, "photo", "map", "photo")
    rig.running.call(lambda bridge: bridge.recorder.start(path))

    look(rig, page, "price", "far", "map", "far", "price")
    rig.finish_trial()
    command(rig, Direct(learn=False, label="practice"))
    rig.finish_trial()
    command(rig, Direct())
    teach(rig, page, ("seller", "text"), trials=1)
    look(rig, page, "map", "far", "map")
    other.bring_to_front()
    teach(rig, other, ("photo", "seller"), trials=1)
    page.bring_to_front()
    look(rig, page, "price")
    command(rig, SetPin(site=site, kind="detail", aoi="seller", pin="always"))
    rig.finish_trial()
    teach(rig, page, ("price", "map"), trials=2)
    command(rig, LearnAgain(site=site, kind="detail"))
    rig.browser.configure(mode="off")
    for aois in [("text", "photo")] * 2 + [("facts", "map")] * 3:
        last = teach(rig, page, aois, trials=1)
    rig.running.call(lambda bridge: bridge.recorder.stop())

    with open_recording(path) as recording:
        live = {note["trial"]: note for note in recording.notes("verdict")}
    gazevote("analyze", path, "--out", tmp_path)
    verdicts, relevance, rows = (
        pl.read_csv(tmp_path / f"{name}.csv", schema_overrides={"trial": pl.String})
        for name in ("verdicts", "relevance", "trials")
    )
    trials = list(analyse([path], Options()))
    compared = [each for each in trials if each.recorded.id in live]
    assert len(compared) >= 11
    for each in compared:
        after, note = verdicts.filter(trial=each.name), live[each.recorded.id]
        assert (named(after, "highlight"), named(after, "fade")) == (note["highlight"], note["fade"])
    assert rows["trial"][:2].to_list() == ["1", "practice"]
    assert set(rows["left_out"]) == {None, "for practice", "adapted"}
    assert rows["fixations"].min() > 0
    assert verdicts.filter(trial="1")["trials"].max() >= 2, "the earlier profile counts"

    assert relevance["profile"].n_unique() == 2
    own = relevance.filter(profile=trials[0].recorded.profile.name)
    assert (set(named(own, "highlight")), set(named(own, "fade"))) == last
    assert "seller" in last.highlight
    assert own["trials"].max() == 4

    # With a rule that paints nothing, the adapted trials still are no evidence.
    for changed in (
        Options(filter="dispersion"),
        Options(snap_degrees=0, keep=ScoreRule(-9), highlight=ScoreRule(9)),
    ):
        redone = list(analyse([path], changed))
        assert [each.counts for each in redone] == [each.counts for each in trials]
    assert redone[-1].recorded.verdict.highlight <= {"seller"}

    told = gazevote("record", "export", path, "--out", tmp_path / "samples.csv")
    again = list(analyse([tmp_path / "samples.csv"], Options(px_per_degree=float(told.split()[-1]))))
    assert {each.name for each in again} == {each.name for each in trials}
    assert trials[0].trial.fixations.y.max() > 1500
    assert again[0].trial.fixations.y == pytest.approx(trials[0].trial.fixations.y, abs=2)
    assert again[0].trial.fixations.x == pytest.approx(trials[0].trial.fixations.x, abs=2)
