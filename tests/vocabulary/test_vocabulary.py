import pytest
from support import thing

import roomgraph
from roomgraph import build
from roomgraph.core.classes import areas, room_types
from roomgraph.vocabulary.labels import kind_of, normalize
from roomgraph.vocabulary.things import aliases, all_things


@pytest.mark.parametrize(
    ("label", "kind"),
    [
        ("WALL_03", "wall"),
        ("wall /other room", "wall"),
        ("Ceilings", "ceiling"),
        ("shower wall", "object"),
        ("misc", "object"),
        (" ", "unlabelled"),
    ],
)
def test_kinds_of_label(label, kind):
    assert kind_of(label) == kind


@pytest.mark.parametrize("label", ["CounterTop", "ArmChair", "CoffeeMachine", "TVStand"])
def test_capitals_do_not_change_a_label(label):
    assert (
        roomgraph.load_model().vocabulary.words.read(label).words
        == roomgraph.load_model().vocabulary.words.read(label.upper()).words
    )
    assert roomgraph.load_model().vocabulary.words.read(label).understood


def test_affordances_are_own_borrowed_or_empty():
    labels = ["Side_Table", "CoffeeMachine", "refridgerator", "red leather armchair", "xqzzt"]
    graph = build({"objects": [thing(i, label, [i, 0, 0.5]) for i, label in enumerate(labels)]}, single_room=True)
    assert [o.affordances[:1] for o in graph.objects] == [
        ("placing items on",),
        ("making coffee",),
        ("keeping food cold",),
        ("sitting on",),
        (),
    ]
    assert graph.object(2).common_rooms[0] == "kitchen"
    assert graph.unknown_labels == ("xqzzt",)


def test_the_tables_are_whole_and_the_model_is_small():
    things = set(all_things().values())
    assert (len(room_types()), len(areas())) == (33, 34)
    assert len(things) > 1000
    assert all(name == normalize(name) for name in all_things())
    assert {room for t in things for room in t.rooms} <= set(room_types())
    assert {holder for t in things for holder in t.holders} <= all_things().keys()
    assert set(aliases().values()) <= all_things().keys()
    assert {t.region for t in things} <= {"", *areas()}
    assert sum(file.stat().st_size for file in roomgraph.load_model().folder.iterdir()) < 15e6
