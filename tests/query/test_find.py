import json
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import bathroom, run, thing

from roomgraph import build


@pytest.mark.parametrize(
    ("query", "room", "labels", "seen"),
    [
        ("shampoo", "bathroom", {"shower", "sink"}, False),
        ("Where is my toothbrsh?", "bathroom", {"sink"}, False),
        ("milk", "kitchen", {"refrigerator", "kitchen counter"}, False),
        ("couch", "living room", {"sofa"}, True),
        ("the fridge", "kitchen", {"refrigerator"}, True),
        ("telly", "living room", {"tv"}, True),
        ("kitchen sink", "kitchen", {"sink"}, True),
        ("the sink in the bathroom", "bathroom", {"sink"}, True),
        ("front door", "hallway", {"door"}, True),
        ("light", "living room", {"floor lamp"}, False),
        ("book", "living room", {"books"}, True),
        ("wash my hands", "bathroom", {"sink"}, False),
        ("somewhere to work", "bedroom", {"desk"}, False),
        ("I want to take a nap", "bedroom", {"bed"}, False),
    ],
)
def test_find(flat, query, room, labels, seen):
    best = flat.find(query)[0]
    assert (flat.room(best.room).type, best.seen) == (room, seen)
    assert flat.object(best.object).label in labels


def test_a_different_thing_with_the_same_last_word_is_not_it(flat):
    assert not flat.find("paper")[0].seen


@pytest.mark.parametrize("query", ["xqzzt", "xyzzy plugh", "garage", "democracy", "", "???", "the"])
def test_nonsense_finds_nothing(flat, query):
    assert flat.find(query) == []


@given(st.text(max_size=30) | st.sampled_from(["keys", "towel", "chair", "cook", "pillow"]), st.integers(1, 8))
def test_places_are_real_and_ranked(flat, query, top):
    places = flat.find(query, top)
    assert len({place.object for place in places}) == len(places) <= top
    assert [place.score for place in places] == sorted((place.score for place in places), reverse=True)
    for place in places:
        o = flat.object(place.object)
        assert (place.room, place.region, place.position) == (flat.room_of(o).id, o.region, o.center)
        assert 0 <= place.score <= 1


def test_find_on_the_command_line(flat_file):
    assert json.loads(run("find", flat_file, "shampoo", "--top", "1", "--json").stdout)[0]["seen"] is False
    assert "don't know" in run("find", flat_file, "xqzzt").stdout


FORKING = """
import os, signal, sys, threading, time, roomgraph
graph = roomgraph.load(sys.argv[1])
def search():
    while True:
        graph.replace().find("shampoo"), graph.replace().find("xqzt soap")
threading.Thread(target=search, daemon=True).start()
for _ in range(int(sys.argv[2])):
    time.sleep(0.02)
    if not os.fork():
        signal.alarm(60)
        os._exit(not (graph.replace().find("zzkq") or graph.replace().find("milk")))
    if os.wait()[1]:
        os._exit(1)
os._exit(0)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_process_forked_during_a_search_can_search(flat_file):
    subprocess.run([sys.executable, "-c", FORKING, flat_file, "15"], check=True)


@pytest.mark.parametrize(
    ("query", "label", "seen"),
    [
        ("Kühlschrank", "refrigerator", True),
        ("Wo ist der Kuehlschrank?", "refrigerator", True),
        ("où est le lit", "bed", True),
        ("lit", "bed", True),
        ("冷蔵庫はどこですか", "refrigerator", True),
        ("침대는 어디에 있어요", "bed", True),
        ("где холодильник", "refrigerator", True),
        ("champú", "shower", False),
        ("reading chair", "armchair", True),
        ("refridgerator", "refrigerator", True),
        ("sofq", "sofa", False),
    ],
)
def test_queries_in_other_words(flat, query, label, seen):
    best = flat.find(query)[0]
    assert (flat.object(best.object).label, best.seen) == (label, seen)


@pytest.mark.parametrize(
    ("query", "room"),
    [("Küche", "kitchen"), ("寝室", "bedroom"), ("restroom", "bathroom"), ("el lavabo del baño", "bathroom")],
)
def test_rooms_in_other_words(flat, query, room):
    assert {flat.room(place.room).type for place in flat.find(query)} == {room}


@pytest.mark.parametrize(
    ("label", "query", "seen"),
    [
        ("M_Refrigerator:850 x 760mm:575374", "fridge", True),
        ("PatientWheelChair", "wheelchair", True),
        ("micro-wave_oven", "microwave", True),
        ("illumination", "light", True),
        ("Bett", "bed", True),
        ("Bett", "Bett", True),
        ("Bett", "belt", False),
        ("Sofq", "sofa", False),
        ("Sofq", "Sofq", True),
        ("ヘッド", "ベッド", False),
        ("oven door", "door", False),
    ],
)
def test_what_counts_as_seen(label, query, seen):
    graph = build({"objects": [*bathroom(), thing(9, label, [1, 1, 1])]})
    assert any(place.seen and place.object == 9 for place in graph.find(query)) == seen


def test_a_name_in_camel_case_guides_the_search_as_the_name_does():
    def scores(counter):
        objects = [thing(x, label, [x, 0, 0.9]) for x, label in enumerate([counter, "sink", "fridge"])]
        return [(place.object, place.score) for place in build({"objects": objects}).find("fork")]

    assert scores("CounterTop") == scores("countertop")


@pytest.mark.parametrize("query", ["clé de la porte", "le fil de la lampe", "Tischdecke", "charger for the laptop"])
def test_a_thing_that_only_describes_the_one_asked_for_is_not_seen(query):
    objects = [thing(x, label, [x, 0, 0.9]) for x, label in enumerate(["door", "lamp", "table", "laptop"])]
    places = build({"objects": objects}).find(query)
    assert places
    assert not any(place.seen for place in places)
