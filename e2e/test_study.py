"""A simulated participant takes studies in the real browser, by keyboard."""

import json
import os
import re
import runpy
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import polars as pl
import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from gazevote.errors import UserError
from gazevote_bridge.cli import app
from gazevote_bridge.study.file import load_study
from gazevote_bridge.study.folder import StudyFolder
from gazevote_bridge.study.run import listings
from gazevote_bridge.study.session import Session
from gazevote_bridge.study.tables import write_tables
from gazevote_bridge.testing import Settings, launch

FAKE = runpy.run_path(str(Path(__file__).parents[1] / "tests/bridge/sources/fake_tobii/control.py"))
STYLES = """(all) => {
  const named = (test) => all.filter((e) => test(getComputedStyle(e))).map((e) => e.dataset.aoi).sort();
  return { boxed: named((s) => s.outlineStyle === "solid"), faded: named((s) => s.opacity === "0.5") };
}"""
PLAIN = {"boxed": [], "faded": []}
ONE_TRIAL = """opening = []
    pages.budget = false
    [[blocks]]
    name = "a"
    kind = "learning"
    trials = 1
"""


class Participant:
    """Looks at what it cares about, and answers whatever is asked."""

    def __init__(self, rig, session, progress, cares):
        self.rig, self.session, self.progress, self.cares = rig, session, progress, cares
        self.steps = session.steps(rig.browser)
        self.screens, self.styles = [], {}

    @property
    def page(self):
        return self.session.tab.page

    @property
    def slot(self):
        return self.progress.slots[len(self.progress.trials)]

    def go_to(self, wanted=None, trial=None):
        """Acts on each screen until the wanted one is up, or else to the end."""
        for screen in self.steps:
            self.screens.append(screen)
            if screen == wanted and (trial is None or trial == self.slot.name):
                return
            self.act(screen)
        assert wanted is None, f"The study ended after {self.screens}"

    def look(self, aois):
        for aoi in aois:
            self.rig.look_at(self.page.locator(f"[data-aoi={aoi}]"), ms=300)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def act(self, screen):
        match screen:
            case "consent" | "trouble":
                self.press("Tab", "Enter")
            case "opening":
                self.page.keyboard.type("=cheap, <b>near</b>")
                self.press("Tab")
                self.page.keyboard.type("600\n")
            case "ready":
                self.press("Space")
            case "listing":
                self.styles[self.slot.name] = self.page.locator("[data-aoi]").evaluate_all(STYLES)
                # Outside learning it looks elsewhere, which must not move the verdict.
                learning = self.slot.block.kind == "learning"
                self.look(self.cares * 2 if learning else ["photo"])
                self.press("Space")
            case "after_trial":
                self.press("1" if self.slot.number % 2 else "2", "6", "Enter")
            case "closing":
                self.press(*"456373", "Enter")
            case "marking":
                assert self.page.locator("[data-aoi-state]").count() == 0
                self.page.locator(f"[data-aoi={self.cares[0]}]").click()
                self.page.get_by_role("checkbox", name=self.cares[1]).press("Space")
                self.page.get_by_role("button", name="Continue").press("Enter")
            case "calibration":
                self.page.evaluate("document.documentElement.dataset.finished = 'accepted'")
            case _:
                self.press("Enter")


@pytest.fixture(autouse=True)
def quick_decisions(monkeypatch):
    monkeypatch.setattr("gazevote_bridge.study.participant_tab.SHORTEST_DECISION_MS", 0)


@pytest.fixture
def folder(tmp_path):
    return StudyFolder(tmp_path / "out")


@pytest.fixture
def sit(tmp_path, folder):
    @contextmanager
    def seat(toml="", cares=("costs", "commute"), **options):
        (tmp_path / "study.toml").write_text(toml, encoding="utf-8")
        study = load_study(tmp_path / "study.toml")
        progress = folder.admit("p01", study, "tracker" if "source" in options else "simulated", Settings())
        with listings(study, tmp_path) as addresses, launch(fast=True, **options) as rig:
            participant = Participant(rig, Session(rig.running, folder, progress, addresses), progress, cares)
            with closing(participant.steps):
                yield participant

    return seat


def table(folder, name):
    return pl.read_csv(folder.path / f"{name}.csv")


def test_the_glance_card_and_folding_are_conditions(sit, folder):
    blocks = "".join(
        f'[[blocks]]\nname = "{name}"\ncondition = "{name}"\ntrials = 1\n'
        for name in ("glance", "fold", "fade")
    )
    with sit('order = "fixed"\nclosing = []\n' + ONE_TRIAL + blocks) as participant:
        participant.go_to()
    write_tables(folder)
    assert table(folder, "decisions")["shown_condition"].to_list() == ["none", "glance", "fold", "fade"]
    assert participant.styles["glance-01"] == PLAIN


@pytest.mark.timeout(400)
def test_the_papers_study_is_interrupted_resumed_and_evaluated(sit, folder):
    with sit() as first:
        first.go_to("listing", "learning-04")
        expect(first.page.locator("header")).to_contain_text("Budget €600")
        first.look(["title", "photo"] * 2)
        first.page.close()
        first.go_to()
    assert list(folder.everyone()[0].trials)[-1] == "learning-03"
    left_by_a_kill = folder.path / "participants/p01/.gazevote-draft"
    left_by_a_kill.mkdir()
    with sit() as second:
        second.go_to()
    assert second.screens[:3] == ["block", "ready", "listing"]
    assert second.screens[-3:] == ["closing", "marking", "thanks"]

    write_tables(folder)
    decisions = table(folder, "decisions")
    assert decisions["number"].to_list() == list(range(1, 36))
    assert decisions["listing"].n_unique() == 35
    assert decisions.filter(showings=2)["trial"].to_list() == ["learning-04"]
    assert decisions["decision"].to_list()[:2] == ["Apply", "Skip"]
    assert set(decisions["confidence"]) == {6} and decisions["decision_ms"].min() > 0
    assert set(decisions.filter(condition="highlight")["highlighted"]) == {"commute;costs"}

    relevance = table(folder, "relevance")
    others = sorted(set(relevance["aoi"]) - {"commute", "costs"})
    assert len(others) == 11 and set(relevance["trials"]) == {10}
    assert sorted(relevance.filter(verdict="fade")["aoi"]) == others
    looks = {"highlight": PLAIN | {"boxed": ["commute", "costs"]}, "fade": PLAIN | {"faded": others}}
    expected = {
        trial: looks.get(condition, PLAIN) for trial, condition in decisions["trial", "condition"].rows()
    }
    assert first.styles | second.styles == expected

    assert table(folder, "trials")["trial"].to_list() == [f"learning-{n:02}" for n in range(1, 11)]
    assert set(table(folder, "fixations")["aoi"]) == {"commute", "costs"}
    assert table(folder, "answers")["answer"].to_list() == [
        "'=cheap, <b>near</b>",
        "600",
        *"45637",
        "Faded parts",
    ]
    assert sorted(table(folder, "truth").filter(relevant=1)["aoi"]) == ["commute", "costs"]
    files = list((folder.path / "participants/p01").iterdir())
    assert len(files) == 36
    if os.name == "posix":
        assert not [path for path in folder.path.rglob("*") if path.stat().st_mode & 0o077]

    truth = str(folder.path / "truth.csv")
    run = CliRunner().invoke(app, ["evaluate", str(folder.path), "--truth", truth, "--no-baselines"])
    assert run.exit_code == 0, run.exception
    assert re.search(r"Vote2Metrics +100.0% +0.0%", run.output), run.output


def test_a_study_on_addresses_with_site_rules(sit, folder, serve, listing, tmp_path):
    page = listing('<a href="/away">More</a><div style="height: 3000px"></div>').replace("data-aoi", "title")
    site = serve({f"{n}.html": page for n in range(3)}, {"Content-Security-Policy": "script-src 'none'"})
    rules = [{"aoi": aoi, "selector": f"#{aoi}"} for aoi in ("price", "photo", "map", "text", "facts")]
    (tmp_path / "rules.json").write_text(json.dumps({"version": 1, "site": "elsewhere", "rules": rules}))
    toml = f"""opening = []
        closing = []
        blocks = [{{name = "learn", kind = "learning", trials = 1}},
                  {{name = "both", condition = "both", trials = 3}}]
        [pages]
        urls = {[f"{site}{name}.html" for name in (0, 1, "gone", 2)]}
        rules = "rules.json"
        shuffle = false
        question = "<img src=x> & buy?"
        answers = ['"Yes"', "<i>No</i>"]"""
    with sit(toml, cares=("price", "map")) as first:
        first.go_to("listing")
        first.page.evaluate(
            "document.body.dispatchEvent(new KeyboardEvent('keydown', {key: ' ', bubbles: true}))"
        )
        first.page.get_by_role("link").click()
        first.page.wait_for_timeout(400)
        first.act("listing")
        first.rig.sync()
        assert first.page.evaluate("[scrollY, location.pathname]") == [0, "/0.html"]
        first.go_to("after_trial")
        expect(first.page.locator("legend").first).to_have_text("<img src=x> & buy?")
        first.act("after_trial")
        first.go_to("trouble")
        expect(first.page.locator("p")).to_contain_text("gone.html answered with status 404")
        first.press("Tab", "Tab", "Enter")
        first.go_to("ready")
        first.session.stop.set()
        first.go_to()
    with sit(toml, cares=("price", "map")) as second:
        second.go_to()
    frozen = {"boxed": ["map", "price"], "faded": ["facts", "photo", "text"]}
    assert first.styles | second.styles == {"learn-01": PLAIN, "both-01": frozen, "both-03": frozen}
    write_tables(folder)
    decisions = table(folder, "decisions")
    assert decisions["decision", "skipped"].rows() == [
        ('"Yes"', 0),
        ("<i>No</i>", 0),
        (None, 1),
        ("<i>No</i>", 0),
    ]
    assert decisions["decision_ms"][0] > 400
    assert sorted(table(folder, "truth").filter(relevant=1)["aoi"]) == ["map", "price"]


def test_a_recording_that_fails_ends_the_study_without_that_trial(sit, folder):
    with sit(ONE_TRIAL) as participant:
        participant.go_to("listing")
        with closing(sqlite3.connect(participant.rig.running.bridge.recorder.path)) as db:
            db.execute("DROP TABLE events")
        participant.act("listing")
        with pytest.raises(UserError, match="could not be recorded"):
            participant.go_to()
    assert not folder.everyone()[0].trials and not list(folder.path.rglob("*.gazevote"))


def test_a_tracker_that_fails_stops_the_trial_and_is_calibrated_again(sit, folder, tmp_path, monkeypatch):
    tobii = FAKE["FakeTobii"](tmp_path, monkeypatch)
    with sit(ONE_TRIAL + '[[blocks]]\nname = "b"\ntrials = 1', source=tobii.source()) as participant:

        def calibrate():
            participant.go_to("calibration")
            expect(participant.page.locator("#signal")).to_contain_text("Hz")
            participant.act("calibration")

        calibrate()
        participant.go_to("listing")
        tobii.set(silent=True)
        participant.go_to("trouble")
        assert not folder.everyone()[0].trials
        tobii.set(silent=False)
        participant.act("trouble")
        calibrate()
        participant.go_to("listing")
        participant.rig.sync()
        participant.press("Space")
        participant.go_to("notice")
        expect(participant.page.locator("p")).to_contain_text("fewer than 3 looks")
        participant.press("Tab", "Enter")
        participant.go_to("calibration")
        participant.page.get_by_role("button", name="Cancel").click()
        participant.go_to("notice")
        expect(participant.page.locator("p")).to_contain_text("cancelled")
    assert folder.everyone()[0].showings == {"a-01": 2}
