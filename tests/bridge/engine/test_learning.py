"""Learning goes on under paint, and the panel can say what it has come to."""

import shutil

import pytest

from gazevote import SCORE_HIGHLIGHT, SCORE_KEEP, VOTE2METRICS, VOTE3STAGES
from gazevote_bridge.engine.commands import (
    Choose,
    Forget,
    LearnAgain,
    Rename,
    SetPin,
    StudyOverride,
    UndoLearnAgain,
)
from gazevote_bridge.gaze.viewer import Viewer
from gazevote_bridge.protocol.messages import Preferences
from gazevote_bridge.server.profile_store import ProfileStore

SITE = "https://flats.example"
AOIS = ("price", "photo", "map", "text", "facts", "seller")
MANY = (*AOIS, "rooms", "floor", "rating", "commute")
NOTHING = (set(), set())
PAPER = Choose(keep=VOTE2METRICS, highlight=VOTE3STAGES)
HERE = {"site": SITE, "kind": "detail"}


def listings(desk, *looks, count, aois=AOIS, **page):
    """Each is looked at for some seconds, and the next is open."""
    for _ in range(count):
        desk.begin(aois, **page)
        desk.look(*looks, *looks, ms=900)
    desk.begin(aois, by_person=True, **page)


def only(*highlighted, of=AOIS):
    return set(highlighted), set(of) - set(highlighted)


def browse(desk, viewer, count):
    """What was painted on each listing."""
    painted = []
    for _ in range(count):
        desk.begin(MANY, by_person=True)
        painted.append(desk.painted())
        for visit in viewer.visits(MANY, *painted[-1]):
            desk.look(visit.aoi, ms=240 * visit.fixations)
    return painted


def rows(desk):
    return {row.aoi: row for row in desk.explanation().rows}


@pytest.mark.parametrize("paint_pull", [0, 0.5, 0.8])
def test_a_viewer_whose_interests_change_is_followed_within_ten_listings(desk, paint_pull):
    old, new = {"price", "map", "rating"}, {"photo", "text", "floor"}
    assert browse(desk, Viewer(old, paint_pull=paint_pull), 12)[-1][0] == old
    assert browse(desk, Viewer(new, paint_pull=paint_pull, seed=1), 11)[-1][0] == new


def test_a_highlight_that_alone_draws_the_looks_is_lifted_and_one_that_was_needed_comes_back(desk):
    def look(**ms):
        desk.begin(by_person=True)
        highlighted = desk.painted()[0]
        for aoi in [*ms, *(highlighted - ms.keys())] * 2:
            desk.look(aoi, ms=ms.get(aoi, 0) + 500 * (aoi in highlighted))
        return highlighted

    assert [look(price=1500, map=1500) for _ in range(12)][-1] == {"price", "map"}
    painted = [look(price=900, photo=1200) for _ in range(11)]
    assert {"photo"} in painted and painted[-1] == {"price", "photo"}
    assert "map" in desk.painted()[1]


def test_some_listings_turned_down_at_a_glance_are_no_change_of_interest(desk):
    listings(desk, "price", "map", count=12)
    for _ in range(3):
        desk.look("price", None, "price", None, "price", ms=150)
        desk.begin(by_person=True)
        assert desk.painted() == only("price", "map")


def test_a_faded_area_that_is_now_checked_each_time_returns(desk):
    listings(desk, "price", "map", count=12)
    for _ in range(5):
        assert "seller" in desk.painted()[1]
        desk.look("seller", ms=200)
        desk.look(*["price", "map"] * 6, ms=900)
        desk.begin(by_person=True)
    assert desk.painted() == ({"price", "map"}, {"photo", "text", "facts"})


def test_a_viewer_who_is_drawn_by_the_paint_keeps_the_same_verdict_for_fifty(desk):
    painted = browse(desk, Viewer({"price", "map", "rating"}, paint_pull=0.7), 55)[5:]
    assert painted[0][0] == {"price", "map", "rating"} and len(painted[0][1]) >= 5
    assert all(each == painted[0] for each in painted)


def test_a_pull_that_starves_a_plain_area_does_not_fade_it(desk):
    for number in range(30):
        desk.begin(by_person=True)
        pull = 1 if number < 5 else 4
        for aoi, ms in [("text", 900), ("price", 700 * pull), ("map", 700), ("price", 700 * pull)]:
            desk.look(aoi, ms=ms)
    assert desk.painted() == ({"price"}, {"photo", "facts", "seller"})


def test_the_votes_rest_on_unadapted_listings_alone(desk):
    listings(desk, "price", "map", count=5)
    listings(desk, "photo", "text", count=12)
    assert desk.painted() == only("photo", "text")
    assert [aoi for aoi, row in rows(desk).items() if sum(row.ballots) > 3] == ["map", "price"]
    desk.command(PAPER)
    assert (desk.painted(), desk.explanation().trials) == (only("price", "map"), 5)
    assert "highlighted or faded" in desk.explanation().not_counted


def test_a_profile_stays_small(desk):
    for _ in range(40):
        listings(desk, "price", "map", count=1)
        desk.look("price")
    assert len(desk.evidence()) <= 30


def test_an_area_that_appears_later_is_learned(desk):
    listings(desk, "price", "map", count=6)
    listings(desk, "price", "rooms", count=2, aois=MANY[:8])
    assert not {"rooms", "floor"} & set().union(*desk.painted())
    listings(desk, "price", "rooms", count=1, aois=MANY[:8])
    assert "rooms" in desk.painted()[0] and "floor" in desk.painted()[1]


def test_live_mode_stores_what_it_learns(desk, new_desk):
    desk.command(Choose(live=True, site=SITE))
    for _ in range(5):
        desk.begin()
        for aoi in ["price", "map"] * 6:
            desk.look(aoi, ms=600)
    desk.begin()
    assert {ended.record.exclusion for ended in desk.ended} == {"adapted"}
    later = new_desk(desk.profiles)
    later.begin()
    assert later.painted() == only("price", "map")


def test_a_studys_test_block_stays_frozen(desk):
    listings(desk, "price", "map", count=5)
    desk.command(StudyOverride(mode="both", learn=False))
    listings(desk, "photo", "text", count=12)
    assert desk.painted() == only("price", "map")


def test_only_the_votes_need_five_areas_to_fade(desk):
    listings(desk, "price", "map", count=5, aois=AOIS[:3])
    assert desk.painted() == ({"price", "map"}, {"photo"})
    desk.command(PAPER)
    assert desk.painted()[1] == set()


@pytest.mark.parametrize("rule", [PAPER, Choose(keep=SCORE_KEEP, highlight=SCORE_HIGHLIGHT)])
def test_a_profile_of_the_first_release_goes_on_adapting(new_desk, pytestconfig, tmp_path, rule):
    store = ProfileStore(
        shutil.copyfile(pytestconfig.rootpath / "tests/released/version-1/profiles.db", tmp_path / "db")
    )
    store.close()
    key, profile = next(each for each in store.profiles.items() if each[0].participant == "default")
    desk, aois = new_desk(store.profiles, key.gaze), next(iter(profile.trials.values())).aois
    desk.command(rule)
    desk.begin(aois, site=key.site)
    highlight, fade = desk.painted()
    assert highlight > {"seller"} and len(fade) >= 2
    assert rows(desk)[min(fade)].reason == "Learned from 5 earlier listings."
    listings(desk, *sorted(fade)[:2], count=10, aois=aois, site=key.site)
    assert desk.painted()[0] == (highlight if rule == PAPER else {*sorted(fade)[:2], "seller"})


def test_each_area_has_a_reason_and_a_certainty(desk):
    for number in range(10):
        desk.begin()
        if number:
            desk.look("price", ms=200)
        desk.look("text", "photo", "text", ms=2000)
    desk.begin()
    said = {aoi: (row.reason, row.certainty) for aoi, row in rows(desk).items()}
    assert said["text"] == ("Looked at on 10 of 10 listings, about 4 s each.", "sure")
    assert said["map"] == ("Not looked at on 10 listings.", "sure")
    assert said["price"] == (
        "Looked at on 9 of 10 listings, about 0.2 s each. It stays because you check it nearly every time.",
        "fairly sure",
    )


def test_an_area_that_keeps_its_state_against_its_looks_says_so(desk):
    listings(desk, "price", "map", "text", count=10)
    for _ in range(3):
        listings(desk, "price", "map", count=2)
        listings(desk, "price", "map", "text", count=1)
    assert rows(desk)["text"].state == "highlighted"
    assert rows(desk)["text"].reason.endswith("It stays highlighted until you clearly pass it over.")


def test_the_panel_says_when_earlier_listings_no_longer_count(desk):
    listings(desk, "price", "map", count=12)
    assert not desk.explanation().notices
    listings(desk, "photo", "text", count=4)
    assert desk.explanation().notices == [
        "Your attention has moved, so the verdict rests on the last 4 listings."
    ]
    assert rows(desk)["photo"].reason == "Looked at on 4 of the last 4 listings, about 1.8 s each."


def test_an_area_that_is_judged_on_one_listing_says_so_plainly(desk):
    listings(desk, "price", "map", count=12)
    while "map" in desk.painted()[0]:
        listings(desk, "price", "photo", count=1)
    listings(desk, "price", "photo", "map", count=1)
    assert rows(desk)["map"].reason.startswith("Looked at on the last listing, about 1.8 s.")


def test_a_page_without_paint_says_why(desk):
    def why():
        return desk.explanation().unpainted

    for seen in range(6):
        desk.begin()
        assert ("1 more listing." in why()) == (seen == 4)
        desk.look(*AOIS, ms=2000)
    assert "no area has clearly more or less" in why()
    desk.begin(("a", "b"))
    assert "These areas are new" in why()
    listings(desk, "price", "map", count=10)
    assert why() == ""
    desk.begin(("price", "map"))
    desk.report(Preferences, mode="fade")
    assert "Choose Highlight" in why()
    desk.report(Preferences, mode="off")
    assert "the mode is Off" in why()


def test_renaming_keeps_evidence_and_pin_and_an_absent_area_has_no_state(desk):
    listings(desk, "price", "map", count=5)
    desk.command(SetPin(**HERE, aoi="photo", pin="always"))
    desk.look("price", "map", "price")
    for old, new in [("price", "rent"), ("photo", "picture")]:
        desk.command(Rename(site=SITE, old=old, new=new))
    renamed = ("rent", "picture", *AOIS[2:])
    desk.lay_out(renamed)
    assert desk.painted() == only("rent", "picture", "map", of=renamed)
    desk.begin(renamed[3:])
    assert "price" not in str(desk.profiles)
    assert {aoi: row.state for aoi, row in rows(desk).items()} == {"picture": None} | dict.fromkeys(
        AOIS[3:], "faded"
    )


def test_renaming_to_a_name_in_use_leaves_that_ones_evidence(desk):
    listings(desk, "price", "map", count=5)
    desk.command(Rename(site=SITE, old="photo", new="price"))
    assert desk.painted()[0] == {"price", "map"}


def test_learn_again_can_be_undone_even_after_a_double_click(desk):
    listings(desk, "price", "map", count=5)
    assert not desk.explanation().can_undo
    for _ in range(2):
        desk.command(LearnAgain(**HERE))
    listings(desk, "price", "map", count=1)
    assert (desk.painted(), desk.explanation().can_undo) == (NOTHING, True)
    desk.command(UndoLearnAgain(**HERE))
    assert (desk.painted(), desk.explanation().trials) == (only("price", "map"), 6)
    assert not desk.explanation().can_undo


def test_what_was_forgotten_cannot_be_brought_back(desk):
    listings(desk, "price", "map", count=5)
    for command in (LearnAgain(**HERE), Forget(site=SITE), UndoLearnAgain(**HERE)):
        desk.command(command)
    assert desk.evidence() == []
