"""The converters of the public data, on made-up files in the sources' layouts."""

import json
import shutil
from importlib import import_module

import numpy as np
import polars as pl
import pytest

import gazevote


@pytest.fixture
def convert(monkeypatch, pytestconfig):
    """Imports a module of `benchmarks.public_data`."""
    monkeypatch.syspath_prepend(pytestconfig.rootpath)
    return lambda name: import_module(f"benchmarks.public_data.{name}")


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_schulte_names_each_cell_by_the_size_of_its_outcome(convert):
    stimulus = "g1s1_-90_c1s1_0.1_g2s1_-20_c2s1_0.9_g1s2_-30_c1s2_0.5_g2s2_-70_c2s2_0.5"
    trial = {"vp": "4.0", "gamble": "4", "task": "14", "condition": "PH", "reasons": "two reasons"}
    looks = {"AOI": ["g1s1", "c2s1", "g1s2"], "nfixGesamt": ["2", "1", "3"], "fixtime": ["200", "100", "50"]}
    rows = pl.DataFrame(trial | looks | {"stimcode": stimulus})
    tables = convert("decisions").schulte(pl.concat([rows, rows.with_columns(condition=pl.lit("FREE"))]))
    assert tables["fixations.csv"].rows() == [
        ("p4-PH2", "g14", "min_prob", "A", 0, 100),
        ("p4-PH2", "g14", "max_outcome", "A", 100, 300),
        ("p4-PH2", "g14", "min_outcome", "B", 300, 350),
    ]
    assert tables["truth.csv"].filter(relevant=1)["aoi"].to_list() == ["min_outcome", "min_prob"]


def test_rehder_takes_the_last_block_and_the_places_that_its_group_relied_on(convert):
    looks = {("1", "1"): (9, 9, 9), ("1", "2"): (2, 0, 1), ("2", "5"): (0, 0, 4)}
    rows = [
        (s, "1", "3", block, "1", dv, str(aoi), period, str(count * unit))
        for (s, block), counts in looks.items()
        for aoi, count in enumerate(counts, 1)
        for dv, unit in (("eye_obs", 1), ("eye_rt", 300))
        for period in ("before", "after")
    ]
    columns = ["s", "type", "dimorder", "block", "trial", "DV", "aoi", "period", "value"]
    tables = convert("decisions").rehder(pl.DataFrame(rows, columns, orient="row"))
    assert tables["fixations.csv"].rows() == [
        ("s1-type1", 9, aoi, start, start + 300) for aoi, start in (("dim1", 0), ("dim1", 300), ("dim3", 600))
    ]
    assert tables["truth.csv"]["relevant"].to_list() == [0, 0, 1]


def test_pascal_splits_a_visit_into_its_fixations(convert, tmp_path):
    head = "".join(
        f"@attribute {name} real\n" for name in ("assgNo", "fixcount", "totalFixDur", "titleNo", "label")
    )
    put(
        tmp_path,
        {"a.arff": f"% About\n@relation eyes\n{head}\n@DATA\n1,1,99,1,0\n2,2,400,3,1\n2,1,150,7,2\n"},
    )
    tables = convert("decisions").pascal(tmp_path / "a.arff")
    assert tables["fixations.csv"].select("aoi", "start_ms", "end_ms").rows() == [
        ("title3", 30, 230),
        ("title3", 260, 460),
        ("title7", 490, 640),
    ]
    assert tables["truth.csv"].filter(relevant=1).rows() == [("all", 2, "title7", 1)]


def test_taskvis_joins_areas_that_two_tasks_share(convert, tmp_path):
    labels = [(1, "a_label", 0, 0), (1, "a_label", 100, 20), (2, "b_label", 2, 1), (2, "b_label", 100, 20)]
    labels += [(3, "c_point", 300, 300), (3, "c_point", 310, 310)]
    files = {
        "images.txt": "imageID\tfilename\n3\tBars.png\n4\tother.png",
        "tasktypes.txt": "user\t3\nP01\tB\nP02\tA\n",
        "labels/bars": "".join(", ".join(map(str, row)) + "\n" for row in labels),
        "fixations/rec_p01_fix_3.tsv": "head\n10\t1\t50\t9\n240\t2\t\t\n400\t3\t305\t300\nDuration\t700\n",
    }
    tables = convert("decisions").taskvis(put(tmp_path, files))
    assert tables["fixations.csv"].rows() == [("P01", 3, 10, 210, 50, 9), ("P01", 3, 400, 670, 305, 300)]
    assert tables["aois.csv"].rows() == [(3, "a0", 0, 0, 100, 20), (3, "a1", 300, 300, 10, 10)]
    assert tables["truth.csv"]["relevant"].to_list() == [1, 0]


def test_gazere_is_fetched_once_turned_upright_and_fit_to_analyse(convert, tmp_path, capsys):
    command = convert("__main__")
    repository, commit = command.GAZERE
    edges = {1: (900, 70), 0: (1800, 920), -1: (2000, 1820), -2: (2000, 0)}
    layout = {"nq_x": {nth: {"y_top": top, "y_bottom": bottom} for nth, (top, bottom) in edges.items()}}
    head = "timestamp|gaze_x|gaze_y|gaze_y_abs|fixation_id|scroll_y|paragraph_id\n"
    samples = "".join(f"{0.012 * nth}|{900 + nth % 2}|940.0|1500.0||1.0|0\n" for nth in range(50))
    files = {
        "features/stimulus_config.py": f"import typing\ncoordinates = {layout}",
        "data/A01/GoogleNQ/1_nq_x.csv": head + samples,
        "data/A01/GoogleNQ/User_Rating": "False|False\nTrue|False\n",
    }
    tree = put(tmp_path / "zipped" / f"{repository.split('/')[1]}-{commit}", files)
    shutil.make_archive(tmp_path / "sources" / commit, "zip", tree.parent)
    with pytest.raises(SystemExit, match="0"):
        command.main([str(tmp_path), "gazere-long"])
    assert "Downloading" not in capsys.readouterr().out
    folder = tmp_path / "gazere-long"
    assert pl.read_csv(folder / "gaze.csv.gz").row(1) == ("A01", "nq_x", 12, 901, 500, 0)
    assert pl.read_csv(folder / "truth.csv")["relevant"].to_list() == [1, 0]
    results = gazevote.analyze(folder / "gaze.csv.gz", aois=folder / "aois.csv", px_per_degree=45)
    assert results.fixations["aoi"].to_list() == ["p0"]


def test_thomas_takes_the_first_choices_among_the_fewest_snacks(convert, tmp_path, monkeypatch):
    header = "subject,setsize,trial,item,dur,onset,choice\n"
    files = {
        "few": "4,3,8,2,100.0,70.0,0\n4,3,8,0,50.0,200.0,0\n",
        "more": "4,4,1,3,90.0,5.0,3\n4,4,2,1,9.0,5.0,1\n",
    }
    put(tmp_path, {name: header + rows for name, rows in files.items()})
    monkeypatch.setattr(convert("choices"), "THOMAS_CHOICES", 2)
    tables = convert("choices").thomas([tmp_path / "more", tmp_path / "few"])
    assert tables["truth.csv"].filter(chosen=1).rows() == [
        ("s4", "n4-1", "item3", 1),
        ("s4", "n3-8", "item0", 1),
    ]
    convert("__main__").write(tables, tmp_path)
    items = gazevote.analyze(tmp_path / "fixations.csv", aois=tmp_path / "aois.csv").items
    assert dict(items.filter(trial="n3-8")["item", "dwell_ms"].rows()) == {
        "item0": 50,
        "item1": 0,
        "item2": 100,
    }


def test_adserp_books_looks_to_the_nearest_result_and_cuts_them_before_the_click(convert, tmp_path):
    def box(x, y):
        return [{"location": {"x": x, "y": y}, "size": {"width": 100, "height": 50}}]

    looks = [(300, 50, 90), (600, 350, 20), (900, 200, 400), (1200, 50, 220), (1500, 50, 220)]
    search = {
        "bboxes": {"organic_result": box(0, 200), "native_ad": box(0, 100), "dd_right": box(300, 0)},
        "cursor": [{"t": 2400, "x": 10, "y": 210, "event": "click"}],
        "fixations": [{"t": t, "x": x, "y": y, "duration": 200} for t, x, y in looks],
    }
    put(tmp_path, dict.fromkeys(["p004-b1-t2.json", "p005-b1-t2.json"], json.dumps(search)))
    tables = convert("choices").adserp(tmp_path)
    assert tables["truth.csv"].filter(chosen=1).rows() == [("p004", "b1-t2", "02_organic_result", 1)]
    assert tables["fixations.csv"]["start_ms", "end_ms", "item"].rows() == [
        (100, 300, "01_native_ad"),
        (400, 600, "03_dd_right"),
        (1000, 1100, "02_organic_result"),
    ]


def test_a_download_that_fails_leaves_nothing_behind(convert, tmp_path):
    sources = convert("__main__").Sources(tmp_path / "sources")
    with pytest.raises(OSError):
        sources.download((tmp_path / "gone").as_uri(), "file")
    assert not (tmp_path / "sources/file").exists()
    assert sources.download((put(tmp_path, {"gone": "back"}) / "gone").as_uri(), "file").read_text() == "back"


def test_lund_labels_become_spans(convert, tmp_path):
    savemat = pytest.importorskip("scipy.io").savemat
    folder = tmp_path / "annotated_data/data used in the article/img"
    folder.mkdir(parents=True)
    x = np.array([5.0] * 30 + [0] * 10)
    pos = np.column_stack([7e6 + 2000 * np.arange(40), x, x, x, x, [1] * 10 + [2] * 5 + [1] * 15 + [5] * 10])
    savemat(folder / "UH21_img_Rome_labelled_MN.mat", {"ETdata": {"pos": pos, "sampFreq": 500}})
    tables = convert("recordings").lund(tmp_path)
    assert tables["coded.csv"].rows() == [("UH21_img_Rome", "MN", 0, 18), ("UH21_img_Rome", "MN", 30, 58)]
    assert tables["gaze.csv.gz"]["x"].null_count() == 10
    thinned = convert("recordings").thinned_and_noisy(tables)["gaze.csv.gz"]
    assert thinned["t_ms"].to_list() == [0, 18, 34, 50, 68] and thinned["x"].null_count() == 1


def test_hooge_takes_every_second_recording(convert, tmp_path):
    samples = "time\tx\ty\tv\n0.000\t1.5\t2.5\t9\n3.333\tNaN\tNaN\tNaN\n"
    coded = "Trial\tdatum\tFixStart\tFixEnd\tFixDur\na\tday\t0.00\t96.67\t97\nb\tday\t0.00\t50.00\t50\n"
    files = {"ETdata/a.txt": samples, "ETdata/b.txt": samples, "coderSettings/AB.txt": coded}
    tables = convert("recordings").hooge(put(tmp_path, files))
    assert tables["gaze.csv.gz"].rows() == [("a", 0, 1.5, 2.5), ("a", 3.333, None, None)]
    assert tables["coded.csv"].rows() == [("a", "AB", 0, 96.67)]


def test_carr_boxes_the_passage(convert, tmp_path):
    trial = {"participant_id": "2", "age_group": "adult", "passage_id": "1A", "fixations": [[370, 150, 200]]}
    passage = {"first_character_position": [368, 155], "character_spacing": 16, "line_spacing": 64}
    files = {
        "sample": {"trial_0": trial, "trial_1": trial},
        "passages": {"1A": passage | {"text": ["abc", "d"]}},
    }
    put(tmp_path, {name: json.dumps(value) for name, value in files.items()})
    tables = convert("recordings").carr(tmp_path / "sample", tmp_path / "passages")
    assert tables["aois.csv"].rows() == [("trial_0", "passage", 360, 123, 48, 128, 16, 64, 4)]
    assert tables["fixations.csv"].rows() == [("adult-2", "trial_0", 370, 150, 30, 230)]
