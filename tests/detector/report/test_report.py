import base64
import gzip
import io
import json
import re
import shutil
import sqlite3
from contextlib import closing
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from PIL import Image
from typer.testing import CliRunner

from gazevote.errors import UserError
from gazevote.report import contents, pictures
from gazevote_bridge.calibration.validation import DotResult, summarise
from gazevote_bridge.cli import app
from gazevote_bridge.demo import run as demo

RECORDING = Path(__file__).parents[1] / "../released/version-1/rooms.gazevote"
WORKED = [
    (100, 300, "photo"),
    (330, 530, "photo"),
    (560, 860, "price"),
    (900, 1100, "text"),
    (1130, 1330, "price"),
    (1360, 1560, "price"),
    (1600, 1700, None),
    (1730, 2000, "price"),
]
LEFT = {"price": 0, "photo": 200, "text": 400, "map": 600}


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def gazevote(*words):
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


class Report(HTMLParser):
    def __init__(self, *words):
        super().__init__()
        gazevote("report", *words, "--out", "report.html")
        self.html, self.tags, self.text = Path("report.html").read_text("utf-8"), [], ""
        self.feed(self.html)
        self.text = " ".join(self.text.split())
        packed, *urls = (attributes["value"] for tag, attributes in self.tags if tag == "data")
        self.data = json.loads(gzip.decompress(base64.b64decode(packed)))
        self.trials = self.data["trials"]
        self.images = [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data * (self.cdata_elem is None)

    def figures(self, title):
        """Parsed as XML, as a saved one must be."""
        found = re.findall(r'<svg class="figure".*?</svg>(?=\s*(?:<p class|</figure))', self.html, re.DOTALL)
        return [svg for svg in map(ElementTree.fromstring, found) if svg.get("aria-label").startswith(title)]


def worked(participants=("ada",), trials=("1",), rename=str):
    rows = [
        (participant, trial, start, end, LEFT.get(aoi, 900) + 50, 50)
        for participant in participants
        for trial in trials
        for start, end, aoi in WORKED
    ]
    pl.DataFrame(rows, ["participant", "trial", "start_ms", "end_ms", "x", "y"], orient="row").write_csv(
        "gaze.csv"
    )
    boxes = [(rename(aoi), left, 0, 100, 100) for aoi, left in LEFT.items()]
    pl.DataFrame(boxes, ["aoi", "x", "y", "width", "height"], orient="row").write_csv("aois.csv")
    return "gaze.csv", "--aois", "aois.csv"


def rows(svg):
    return [[text.text for text in row.findall("text")] for row in svg.findall("g")]


def test_the_worked_trial_shows_its_verdict_and_votes():
    report = Report(*worked())
    assert "Highlight price. Fade text, map." in report.text
    [votes] = report.figures("Votes")
    assert [row[:3] for row in rows(votes)] == [
        ["price", "highlight", "6"],
        ["photo", "keep", "4"],
        ["text", "fade", "0"],
        ["map", "fade", "0"],
    ]
    assert len(votes.findall(".//rect[@class='vote']")) == 10
    [trial] = report.trials
    assert trial["areas"]["names"] == list(LEFT)
    assert trial["areas"]["dwellMs"] == [970, 400, 200, 0]
    assert trial["areas"]["firstLookMs"] == [560, 100, 900, None]
    assert trial["areas"]["returns"] == [2, 0, 0, 0]
    assert "Highlight photo, price." in Report(*worked(), "--highlight", "4").text.replace(
        "price, photo", "photo, price"
    )


def test_participants_are_counted_across_and_share_a_layout():
    inputs = worked(("ada", "bob", "cy"), ("1", "2"))
    gaze = pl.read_csv("gaze.csv")
    turned = pl.when(participant="cy").then(700 - pl.col("x")).otherwise("x")
    gaze.with_columns(x=turned).write_csv("gaze.csv")
    report = Report(*inputs)
    [across] = report.figures("Across participants")
    assert rows(across)[0][:5] == ["price", "3", "67%", "33%", "4.0"]
    assert len(report.figures("Votes")) == len(report.figures("How the verdict settled")) == 3
    assert len(report.data["layouts"]) == 1
    assert rows(Report(*inputs, "--per-trial").figures("Across trials")[0])[0][:2] == ["price", "6"]


def test_by_keeps_conditions_apart():
    inputs = worked(trials=("1", "2"))
    Path("trials.csv").write_text("trial,hurry\n1,yes\n2,no\n")
    report = Report(*inputs, "--trials", "trials.csv", "--by", "hurry")
    assert [trial["variables"] for trial in report.trials] == [{"hurry": "yes"}, {"hurry": "no"}]
    assert len(report.figures("Votes")) == 2 and "hurry=yes" in report.text


def test_stimuli_are_found_by_name_and_what_is_missing_is_said(caplog, monkeypatch):
    inputs = (*worked(("ada", "bob"), ("Pizza", "cake", "../soup")), "--stimuli", "shown")
    with pytest.raises(UserError, match="no folder with pictures"):
        Report(*inputs)
    Path("shown/more").mkdir(parents=True)
    Image.new("RGBA", (800, 200)).save("shown/more/pizza.png")
    Image.new("RGB", (1000, 100), "blue").save("shown/cake.jpg")
    Image.new("RGB", (10, 10)).save("soup.png")
    report = Report(*inputs)
    shown = [[each["box"] for each in trial["sheets"][0]["pictures"]] for trial in report.trials]
    assert shown == [[[0, 0, 800, 200]], [[0, 0, 1000, 100]], []] * 2
    assert len(report.images) == 2 and report.images[0].getpixel((5, 5)) == (255, 255, 255)
    assert "has no picture for '../soup'" in caplog.text
    with monkeypatch.context() as patch:
        patch.setattr(pictures, "MAX_BYTES", 1)
        assert "the pictures of 2 trials are left out" in Report(*inputs).text
    Path("shown/cake.jpg").write_text("no picture")
    with pytest.raises(UserError, match=r"cake\.jpg can't be read"):
        Report(*inputs)


def test_only_sources_with_gaze_are_listed():
    Path("study").mkdir()
    Path(worked()[0]).rename("study/gaze.csv")
    Path("study/notes.csv").write_text("who,remark\nada,glasses\n")
    report = Report("study", "--aois", "aois.csv")
    assert "gaze.csv" in report.text and "notes.csv" not in report.text
    assert "From the input itself" in report.text


def test_names_stay_text_and_nothing_is_loaded():
    evil = '<script>"x</text>&\x07'
    report = Report(*worked([evil, "{{ 7 * 7 }}"], [evil, "%s"], lambda aoi: f"<img src=x>{aoi}\x01"))
    tags = [tag for tag, _ in report.tags]
    assert tags.count("script") == 1 and "img" not in tags
    assert '<script>"x</text>&' in report.text and "{{ 7 * 7 }}" in report.text
    assert len(report.figures("")) == tags.count("figure")
    links = [
        attributes[name] for _, attributes in report.tags for name in attributes.keys() & {"href", "src"}
    ]
    assert all(link.startswith(("#", "data:")) for link in links)


def test_what_is_past_a_limit_is_said_and_still_counts():
    report = Report(*worked([f"p{number}" for number in range(120)]))
    assert len(report.figures("Votes")) == contents.MAX_PEOPLE
    assert "the first 30 of 120 participants" in report.text
    assert "The 100 of 120 participants" in report.text
    assert rows(report.figures("Across")[0])[0][:2] == ["price", "120"]
    report = Report(*worked(trials=list(map(str, range(210)))))
    assert len(report.trials) == 210 and "40 of 210 trials are shown" in report.text


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ("start_ms,end_ms,aoi\n0,100,a\n200,300,b\n400,500,a\n", "Highlight a"),
        ("start_ms,end_ms,x,y\n0,100,5,5\n", "There is no verdict"),
        ("start_ms,end_ms,x,y\n0,0,5,5\n0,0,90000000,5\n", "There is no verdict"),
        ("t_ms,x,y\n0,,\n10,,\n20,1,1\n", "66.7%"),
    ],
)
def test_thin_input_still_gives_a_report(table, said):
    Path("gaze.csv").write_text(table)
    assert said in Report("gaze.csv", "--px-per-degree", "40").text


def test_a_recording_shows_screenshots_reading_and_calibrations():
    path = Path(shutil.copy(RECORDING, "."))
    check = summarise([DotResult((0.5, 0.5), 0.1, (0.5, 0.5), 0.42, 0.1, 0.05), DotResult((0.1, 0.1))])
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(
            "INSERT INTO notes VALUES (0, 'calibration', NULL, ?)", [json.dumps(check | {"kind": "drift"})]
        )
        db.execute("INSERT INTO screenshots SELECT trial, x, y, width, height, x'00' FROM screenshots")
    report = Report(path)
    assert len(report.images) == len(report.trials[0]["sheets"][0]["pictures"]) == 2
    assert any(is_read for *_, is_read, _ in report.trials[0]["stretches"])
    assert report.trials[2]["paints"][-1][1] == ["commute", "costs", "photo"]
    assert "Mean accuracy 0.42°" in report.text and "adaptive filter" in report.text
    assert "adapted: 1" in report.text and "0.42°" in report.text and "1 of 2" in report.text


def reported_screenshot(*patches):
    path, old = Path(shutil.copy(RECORDING, ".")), Image.new("RGB", (2590, 1266), "white")
    for patch in patches:
        old.paste(*patch)
    old.save(jpeg := io.BytesIO(), "JPEG", quality=60)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE screenshots SET jpeg = ?", [jpeg.getvalue()])
    return np.array(Report(path).images[0])


def test_the_sign_and_the_scrollbar_are_taken_out_of_a_screenshot_of_version_1():
    assert reported_screenshot(("#c5221f", (1152, 0, 1400, 36)), ("grey", (2560, 0, 2590, 1266))).min() > 230


def test_a_logo_on_a_red_banner_is_not_taken_for_the_sign():
    image = reported_screenshot(("#c5221f", (0, 0, 2560, 80)), ("white", (1250, 10, 1310, 40)))
    assert image[25, 1280].min() > 230


def test_out_is_never_an_input_or_a_folder():
    Path(worked()[0]).rename("gaze.txt")
    for out, cause in {
        "gaze.txt": "is an input",
        ".": "such as report.html",
        "gaze.txt/a.html": "Can't write",
    }.items():
        with pytest.raises(UserError, match=cause):
            gazevote("report", "gaze.txt", "--out", out)


@pytest.mark.parametrize(("answer", "written"), [("\n", True), ("n\n", False), ("", False)])
def test_the_demo_offers_a_report_and_throws_its_recording_away(monkeypatch, answer, written):
    kept = []
    monkeypatch.setattr("gazevote_bridge.browser.launch.has_display", lambda: True)
    monkeypatch.setattr(
        demo,
        "_let_try",
        lambda setup, *_: kept.append(shutil.copy(RECORDING, setup.home / "demo.gazevote")),
    )
    assert CliRunner().invoke(app, ["demo"], input=answer, catch_exceptions=False).exit_code == 0
    assert Path("gazevote-demo.html").exists() == written
    assert not kept[0].exists()


def test_the_demo_refuses_an_unwritable_folder_at_once():
    Path("file").touch()
    with pytest.raises(UserError, match="Can't write"):
        gazevote("demo", "--headless", "--out", "file/folder")


def test_a_pro_lab_export_needs_no_flags(public_data):
    food = public_data / "exports/tobii-prolab-food"
    report = Report(food / "Food Decision Making Data Export.tsv", "--stimuli", food / "stimuli")
    pizzas = [trial["sheets"][0]["pictures"] for trial in report.trials if trial["page"] == "pizza.png"]
    assert [picture["box"][2] for [picture] in pizzas] == [1920] * 3
    assert "from 0.24° to 0.37°" in report.text
    assert len(rows(report.figures("Across participants")[0])) == 7
