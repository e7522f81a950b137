from collections import Counter

import numpy as np
import pytest
from support import bathroom, share_in_the_right_room, thing, walled_flat

from roomgraph import build


def test_two_storeys_and_a_split_level():
    (below, truth), (above, upstairs) = walled_flat("grid", 0), walled_flat("L-shaped", 0, z=2.9)
    graph = build({"objects": below + above})
    assert share_in_the_right_room(graph, truth | upstairs) == 1
    assert Counter(room.floor for room in graph) == {0: 6, 1: 3}
    rooms = [
        o | {"id": (10 * n + o["id"]), "room": n, "center": np.add(o["center"], [4 * n, 0, z])}
        for n, z in enumerate([0, 0.9, 3])
        for o in bathroom()
    ]
    assert [room.floor for room in build({"objects": rooms})] == [0, 0, 1]


def test_a_bedroom_over_a_bathroom(flat):
    upstairs = [
        thing(f"up{o.id}", o.label, np.add(o.center, [0, 0, 2.8]), o.size) for o in flat.objects_in(flat.room("room_4"))
    ]
    graph = build({"objects": bathroom() + upstairs})
    assert [(room.type, room.floor) for room in graph] == [("bathroom", 0), ("bedroom", 1)]


@pytest.mark.parametrize(("lower", "upper", "numbers"), [(1, 2, [1, 2]), ("-1", "3", [-1, 3]), ("z", "attic", [0, 1])])
@pytest.mark.parametrize("rise", [0, 3])
def test_stated_floors_part_rooms_of_one_name(lower, upper, numbers, rise):
    above = [o | {"id": o["id"] + 10, "center": np.add(o["center"], [0, 0, rise])} for o in bathroom(floor=upper)]
    for room in (None, "Bath"):
        graph = build({"objects": [o | {"room": room} for o in bathroom(floor=lower) + above]})
        assert [graph.room_of(graph.object(id)).floor for id in (1, 11)] == numbers
        assert [len(graph.objects_in(room)) for room in graph] == [5, 5]
    assert [room.id for room in graph] == [f"Bath (floor {number})" for number in numbers]


def test_an_object_with_no_floor_takes_its_neighbours():
    above = [o | {"id": o["id"] + 10, "center": np.add(o["center"], [0, 0, 3])} for o in bathroom(floor=5)]
    graph = build({"objects": [*bathroom(floor=4), *above, thing("soap", "soap", [1.8, 0.25, 4])]})
    assert graph.room_of(graph.object("soap")).floor == 5
