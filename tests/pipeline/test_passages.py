from itertools import pairwise

import numpy as np
import pytest
from support import bathroom, thing, wall

from roomgraph import Passage, build


def test_a_gap_in_a_wall_parts_two_rooms_and_connects_them():
    ring = [(0, 0), (6, 0), (6, 3), (0, 3), (0, 0)]
    walls = [wall(f"w{i}", a, b) for i, (a, b) in enumerate([*pairwise(ring), ((3, 0), (3, 2))])]
    graph = build({"objects": [*walls, *bathroom(), thing(9, "bed", [4.5, 1, 0.3], [2, 1.6, 0.6])]})
    assert [(room.type, room.connections) for room in graph] == [("bathroom", ("room_2",)), ("bedroom", ("room_1",))]
    assert [(passage.kind, passage.position) for passage in graph.passages] == [("opening", (3, 2.5, 1))]


def test_the_example_flat(flat):
    assert {room.type for room in flat} == {"living room", "kitchen", "hallway", "bedroom", "bathroom"}
    hallway = next(room for room in flat if room.type == "hallway")
    assert len(hallway.connections) == 4
    assert all(room.connections == (hallway.id,) for room in flat if room is not hallway)


def test_each_connection_has_a_passage_at_its_door(flat):
    doors = {o.center for o in flat.objects if o.thing == "door"}
    assert {frozenset(p.rooms) for p in flat.passages} == {frozenset([r.id, c]) for r in flat for c in r.connections}
    assert all((p.kind, p.confidence) == ("door", 1) and p.position in doors for p in flat.passages)


def two_bathrooms(shift):
    return bathroom(room="a") + [o | {"id": -o["id"], "center": np.add(o["center"], shift)} for o in bathroom(room="b")]


def test_an_archway_is_an_opening_with_its_score():
    arch = thing("arch", "archway", [2.3, 0.4, 1], [0.1, 0.9, 2], score=0.8, room="a")
    (passage,) = build({"objects": [*two_bathrooms([2.5, 0, 0]), arch]}).passages
    assert passage == Passage(("a", "b"), (2.3, 0.4, 1), "opening", 0.8)


@pytest.mark.parametrize("shift", [[2.5, 0, 3], [3.9, 0, 0]], ids=["upstairs", "far off"])
def test_a_door_does_not_lead_to_a_room_that_it_does_not_touch(shift):
    door = thing("door", "door", [2.3, 0.4, 1], [0.1, 0.9, 2], room="a")
    assert not build({"objects": [*two_bathrooms(shift), door]}).passages
