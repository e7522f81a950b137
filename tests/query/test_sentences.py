import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import FLAT, run, thing, turned

import roomgraph
from roomgraph import RoomgraphError, build
from roomgraph.core.tables import items, read_table
from roomgraph.query.sentences.pieces import _phrases
from roomgraph.vocabulary.labels import TABLES
from roomgraph.vocabulary.things import all_things, thing_named

CHAIR = [0.45, 0.45, 0.9]
STUDY = [
    thing("window", "window", [3, 5, 1.5], [1.5, 0.1, 1.2]),
    thing("door", "door", [0, 1, 1], [0.1, 0.9, 2]),
    thing("desk", "desk", [3, 4.5, 0.37], [2.6, 0.8, 0.74]),
    thing("table", "table", [4.5, 1, 0.37], [1, 1, 0.74]),
    thing("shelf", "bookshelf", [5.8, 3, 1], [0.4, 1.2, 2]),
    thing("left chair", "chair", [2, 3.8, 0.45], CHAIR),
    thing("middle chair", "chair", [3, 3.8, 0.45], CHAIR),
    thing("right chair", "chair", [4, 3.8, 0.45], CHAIR),
    thing("corner chair", "chair", [5.7, 0.3, 0.55], [0.55, 0.55, 1.1]),
    thing("desk mug", "mug", [2, 4.5, 0.79], [0.1, 0.1, 0.1]),
    thing("table mug", "mug", [4.5, 1, 0.79], [0.1, 0.1, 0.1]),
    thing("low box", "box", [3.8, 4.6, 0.15], [0.4, 0.4, 0.3]),
    thing("high box", "box", [5.8, 3, 2.1], [0.3, 0.3, 0.2]),
    thing("near lamp", "lamp", [0.5, 2, 0.8], [0.3, 0.3, 1.6]),
    thing("far lamp", "lamp", [4.1, 4.6, 0.95], [0.2, 0.2, 0.4]),
]
SENTENCES = {
    "the mug on the desk": "desk mug",
    "Could you please bring me the red mug that's on the table? Thanks!": "table mug",
    "the mug that is not on the desk": "table mug",
    "the box under the desk": "low box",
    "the box above the bookshelf": "high box",
    "the lower box": "low box",
    "the lamp next to the door": "near lamp",
    "the lamp farthest from the door": "far lamp",
    "the tallest lamp": "near lamp",
    "the nearest chair to the door": "left chair",
    "the second closest chair to the door": "middle chair",
    "the chair in the corner": "corner chair",
    "the largest chair": "corner chair",
    "Facing the window, pick the chair on the left.": "left chair",
    "of the chairs at the desk, the one on the right": "right chair",
    "the chair to the left of the window": "left chair",
    "the lamp between the window and the bookshelf": "far lamp",
    "the chair next to the table with the mug on it": "corner chair",
    "the mug on the desk near the window": "desk mug",
    "the chair nearest the box that is under the desk": "right chair",
    "what is on the table": "table mug",
}


@pytest.fixture(scope="module")
def study():
    return build({"objects": STUDY}, single_room=True)


@pytest.fixture(scope="module")
def house():
    """The example flat, and over it another with no kitchen and a cot in the bedroom."""
    below = roomgraph.read(FLAT).to_dict()["objects"]
    above = [o | {"id": 100 + o["id"], "center": np.add(o["center"], [0, 0, 3])} for o in below]
    above = [o for o in above if not (o["center"][0] > 8 and o["center"][1] > 4)]
    more = [thing(300, "cot", [2.3, 2, 3.4], [1, 0.6, 0.8]), thing(301, "mug", [2.8, 0.4, 3.8], [0.1] * 3)]
    return build({"objects": [*below, *above, *more, thing(302, "microwave", [8.65, 5.7, 1.05], [0.4, 0.5, 0.3])]})


@pytest.mark.parametrize("angle", [0, 2.2])
def test_relations_in_any_frame(angle):
    graph = build({"objects": turned(STUDY, angle)}, single_room=True)
    assert {sentence: graph.find(sentence)[0].object for sentence in SENTENCES} == SENTENCES


@pytest.mark.parametrize(
    ("sentence", "label", "floor"),
    [
        ("the toilet upstairs", "toilet", 1),
        ("the downstairs toilet", "toilet", 0),
        ("the sofa on the top floor", "sofa", 1),
        ("take me to the bedroom with the cot", "bed", 1),
        ("the bedroom without a cot", "bed", 0),
        ("don't go to the kitchen, go to the upstairs bedroom", "bed", 1),
        ("the pillow on the bed in the bedroom upstairs", "pillow", 1),
        ("where can I wash my hands upstairs?", "sink", 1),
        ("heat up my lunch", "microwave", 0),
        ("where does the milk go", "refrigerator", 0),
        ("put this book away downstairs", "bookshelf", 0),
    ],
)
def test_rooms_floors_and_errands(house, sentence, label, floor):
    o = house.object(house.find(sentence)[0].object)
    assert (o.label, house.room_of(o).floor) == (label, floor)


@pytest.mark.parametrize(
    ("sentence", "label", "seen"),
    [
        ("go to the sofa and get the cushion", "cushion", True),
        ("go to the fridge and get the milk", "refrigerator", False),
        ("check the sofa for my phone", "sofa", False),
        ("the key to the wardrobe", "wardrobe", False),
        ("the kettle lid", "kettle", False),
        ("the fridge door", "refrigerator", True),
        ("the xqzzt on the dining table", "dining table", False),
        ("put the mug on the desk", "desk", False),
        ("not the sofa, the armchair", "armchair", True),
        ("I'm not thirsty, I'm tired", "bed", False),
        ("the chocolate brown sofa", "sofa", True),
    ],
)
def test_the_target_is_told_from_the_other_things(house, sentence, label, seen):
    place = house.find(sentence)[0]
    assert (house.object(place.object).label, place.seen) == (label, seen)


def test_rooms_by_their_names():
    beds = [thing(n, "bed", [5 * n, 0, 0.3], [2, 1.6, 0.6], room=f"r{n}") for n in range(3)]
    graph = build(
        {"objects": beds, "rooms": [{"id": "r1", "name": "Anna's room"}, {"id": "r2", "name": "Guest bedroom"}]}
    )
    for sentence in ("the bed in Anna's room", "Anna's bed", "the bed in annas bedroom", "go to Anna's room"):
        assert graph.find(sentence)[0].object == 1
    assert graph.find("the guest bed")[0].object == graph.find("the bed in the guest room")[0].object == 2
    assert "there is no bob room" in graph.find("the bed in Bob's room")[0].reason


def test_nearest_is_from_the_start_and_a_floor_is_a_place(house):
    assert [house.find(f"the {which} toilet", start=(8, 2, 3))[0].object for which in ("nearest", "farthest")] == [
        141,
        41,
    ]
    assert house.room(house.find("take me to the top floor")[0].room).floor == 1


def test_thirst_is_for_the_kitchens_tap(house):
    place = house.find("I'm thirsty")[0]
    assert (house.object(place.object).label, house.room(place.room).type, place.seen) == ("sink", "kitchen", False)


def test_a_target_that_is_not_there_is_a_guess_at_its_landmark(house):
    guess, *_, elsewhere = house.find("the mug on the kitchen table", 4)
    assert (guess.object, guess.seen, elsewhere.object, elsewhere.seen) == (19, False, 301, True)
    assert "none is on kitchen table" in elsewhere.reason
    assert [(place.object, place.seen) for place in house.find("the keys under the sofa downstairs")] == [(1, False)]


@pytest.mark.parametrize("sentence", ["the car on the dining table", "car", "park the car"])
def test_what_cannot_be_there_is_nowhere(house, sentence):
    assert house.find(sentence) == []


@pytest.mark.parametrize(
    ("sentence", "remark"),
    [
        ("the lamp next to the piano", "there is no piano"),
        ("the sofa in the garage", "there is no garage"),
        ("the toilet in the basement", "there is no basement"),
        ("the plant next to the zorp", '"zorp" is not understood'),
    ],
)
def test_what_is_missing_is_said(house, sentence, remark):
    assert remark in house.find(sentence)[0].reason


def test_equal_candidates_share_the_score_and_a_detectors_doubt_counts(house):
    assert [place.score for place in house.find("the lamp on the nightstand")[:2]] == [0.5, 0.5]
    doubted = build({"objects": [o | {"score": 0.6} if o["id"] == "desk mug" else o for o in STUDY]}, single_room=True)
    assert [place.object for place in doubted.find("mug", 2)] == ["table mug", "desk mug"]
    assert doubted.find("the mug on the desk")[0].score <= 0.6


def test_skipped_places_leave_their_chance_to_the_rest(flat):
    first, *others = flat.find("keys", 6)
    for skip in ([first], [first.object], [str(first.object)], first.object):
        rest = flat.find("keys", skip=skip)
        assert [place.object for place in rest] == [place.object for place in others]
        assert rest[0].score == pytest.approx(others[0].score / (1 - first.score), abs=0.002)
    assert first.room not in {place.room for place in flat.find("keys", skip=[first.room])}
    assert flat.find("toilet", skip=[41]) == []
    assert flat.find("the milk in the fridge", skip=[16])[0].object != 16
    with pytest.raises(RoomgraphError, match="'nope'"):
        flat.find("keys", skip=["nope"])


def test_a_start_orders_the_places_by_their_chance_for_the_way(house):
    assert [house.find("toilet", start=(2, 6, z))[0].object for z in (0, 3)] == [41, 141]
    assert {place.object for place in house.find("towel", 2, (2, 6, 0))} == {45, 145}
    with pytest.raises(RoomgraphError, match="three finite numbers"):
        house.find("toilet", start="here")


def test_the_command_skips_and_starts(flat, flat_file):
    first = flat.find("keys")[0].object
    places = json.loads(run("find", flat_file, "keys", "--skip", first, "--from", "2,6,0", "--json").stdout)
    assert [place["object"] for place in places] == [p.object for p in flat.find("keys", 5, (2, 6, 0), [first])]


def test_near(study):
    mug = study.object("table mug")
    assert (
        [o.id for o in study.near(mug, 1.5)]
        == [o.id for o in study.near("table mug", 1.5)]
        == ["table", "corner chair"]
    )
    assert [o.id for o in study.near(mug.center)] == ["table mug", "table"]
    for where, radius in (((1, 2), 1), ("nothing", 1), (mug, -1), (None, 1)):
        with pytest.raises(RoomgraphError):
            study.near(where, radius)


def test_holders_are_shown(study):
    assert "mug on desk" in str(study)
    assert "mug [desk mug] on [desk]" in study.to_text()
    assert b",mug,desk\r\n" in roomgraph.export.dumps(study, "csv")


WORDS = st.sampled_from(
    [*_phrases(), *["chair", "mugs", "desk", "bedroom", "room", ",", "put", "away", "{}", "é"] * 40]
)


@given(st.lists(WORDS, max_size=25).map(" ".join) | st.text(max_size=60))
def test_any_text_gives_places_or_none(study, text):
    assert all(0 <= place.score <= 1 and study.object(place.object) for place in study.find(text))


def test_every_errand_is_served_by_a_known_affordance_or_thing():
    affordances = {use for known in all_things().values() for use in known.affordances}
    served_by = [what for _, cell, _ in read_table(TABLES / "errands.txt") for what in items(cell)]
    assert [what for what in served_by if what not in affordances and not thing_named(what)] == []


def test_people_s_sentences(shared):
    rooms, sentences = shared / "rooms" / "scannet.jsonl", shared / "sentences" / "nr3d.jsonl"
    scores = json.loads(
        run("eval", rooms, "--sentences", sentences, "--split", "train", "--limit", 150, "--json").stdout
    )
    assert scores["sentences"] == 150
    assert scores["first_is_right"] > 58
