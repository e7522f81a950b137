from itertools import pairwise

import numpy as np
import pytest
from support import bathroom, pieces, thing, two_rooms, two_storeys, unseen_flat, wall

from roomgraph import Passage, build


def test_a_gap_in_a_wall_parts_two_rooms_and_connects_them():
    ring = [(0, 0), (6, 0), (6, 3), (0, 3), (0, 0)]
    walls = [wall(f"w{i}", a, b) for i, (a, b) in enumerate([*pairwise(ring), ((3, 0), (3, 2))])]
    graph = build({"objects": [*walls, *bathroom(), thing(9, "bed", [4.5, 1, 0.3], [2, 1.6, 0.6])]})
    assert [(room.type, room.connections) for room in graph] == [("bathroom", ("room_2",)), ("bedroom", ("room_1",))]
    assert [(passage.kind, passage.position) for passage in graph.passages] == [("opening", (3, 2.475, 1))]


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
    (passage,) = build({"objects": [*two_bathrooms(shift), door]}).passages
    assert (passage.kind, passage.confidence < 0.5) == ("inferred", True)


@pytest.mark.parametrize("thickness", [0, 0.1, 0.8])
def test_a_door_in_an_unbroken_wall_of_any_thickness(thickness):
    between = thing("w", "wall", [3.4, 1.5, 1.25], [thickness, 3, 2.5]), thing("d", "door", [3.4, 2, 1], [0.05, 0.9, 2])
    assert build(two_rooms(*between)).passages == (Passage(("room_1", "room_2"), (3.4, 2, 1), "door", 1),)


def test_a_door_its_frame_and_the_two_faces_of_its_wall_are_one_way():
    faces = [wall(f"{x}{y}", (x, y), (x, y + 1.05)) for x in (2.9, 3.1) for y in (0, 1.95)]
    assert [way.kind for way in build(two_rooms(*faces)).passages] == ["opening"]
    fittings = [thing(label, label, [3, 1.5, 1], [0.2, 0.9, 2]) for label in ("door", "doorframe")]
    assert [way.kind for way in build(two_rooms(*faces, *fittings)).passages] == ["door"]


def test_stairs_join_the_room_at_their_foot_to_the_one_over_them():
    (stairs,) = build(two_storeys(thing(5, "stairs", [4, 3.4, 1.5], [3, 1, 3]))).passages
    assert stairs == Passage(("room_1", "room_2"), (4, 3.4, 1.5), "stairs", 1)
    (guess,) = build(two_storeys(thing(5, "step", [4, 3.4, 0.1], [1, 1, 0.2]))).passages
    assert guess.kind == "inferred"


def test_a_sealed_room_has_an_unseen_way_in_but_two_homes_are_not_joined():
    party_wall = wall("w", (3, 0), (3, 3))
    assert [way.kind for way in build(two_rooms(party_wall)).passages] == ["inferred"]
    front_doors = [thing(f"d{x}", "door", [x, 3, 1], [0.9, 0.1, 2]) for x in (2, 4)]
    assert not build(two_rooms(party_wall, *front_doors)).passages


def test_inferred_ways_lead_through_the_hallway():
    def square(id, type, x, y, width):
        return {"id": id, "type": type, "outline": [[x, y], [x + width, y], [x + width, y + 3], [x, y + 3]], "floor": 0}

    rooms = [square("a", "bedroom", 0, 0, 3), square("b", "bedroom", 3, 0, 3), square("h", "hallway", 0, 3.2, 6)]
    graph = build({"objects": [thing(1, "bed", [1, 1, 0.3]), thing(2, "bed", [5, 1, 0.3])], "rooms": rooms})
    assert {way.rooms for way in graph.passages} == {("a", "h"), ("b", "h")}


@pytest.mark.parametrize("seed", range(5))
def test_a_building_is_one_piece_and_its_passages_are_its_connections(seed):
    graph = build({"objects": [o for room in unseen_flat(seed) for o in room.scene.to_dict()["objects"]]})
    assert len(pieces(graph)) == 1
    assert {frozenset(p.rooms) for p in graph.passages} == {frozenset([r.id, c]) for r in graph for c in r.connections}


def test_two_homes_are_not_joined_by_way_of_their_upper_floors():
    doors = [thing(f"d{x}", "door", [x, 0, 1], [0.9, 0.1, 2]) for x in (2.7, 5)]
    stairs = [thing(f"s{x}", "stairs", [x, 3.4, 1.5], [2.5, 1, 3]) for x in (1.7, 5.3)]
    graph = build(two_storeys(*doors, *stairs, *(wall(f"w{z}", (3.5, 0), (3.5, 4), z) for z in (0, 3))))
    assert ([way.kind for way in graph.passages], len(pieces(graph))) == (["stairs", "stairs"], 2)
