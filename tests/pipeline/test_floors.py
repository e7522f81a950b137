from collections import Counter

import numpy as np
import pytest
from support import bathroom, ring, share_in_the_right_room, thing, two_storeys, walled_flat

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


def test_walls_two_storeys_high_do_not_join_the_storeys():
    scene = two_storeys()
    shell = [o | {"center": [*o["center"][:2], 3], "size": [*o["size"][:2], 6]} for o in ring(7, 4)]
    furniture = [o for o in scene["objects"] if o["label"] != "wall"]
    assert [room.floor for room in build({"objects": shell + furniture})] == [0, 1]

    mezzanine = build({"objects": [*shell, *furniture, thing("slab", "floor", [1.5, 2, 2.95], [3, 4, 0.1])]})
    assert max(x for x, _ in mezzanine.rooms[1].outline) == pytest.approx(3)

    hall = build({"objects": [*shell, *furniture[:2], thing("lamp", "chandelier", [3, 2, 4.5], [1, 1, 1])]})
    assert len(hall.rooms) == 1


def test_boxes_on_a_high_rack_make_no_floor():
    boxes = [thing(f"{x},{z}", "box", [x, 1, z], [0.5, 0.5, 0.4]) for x in range(1, 6) for z in (0.2, 2.8, 5.4)]
    assert build({"objects": [*boxes, thing(1, "pallet rack", [3, 1, 3], [6, 1, 6])]}).floors == [0]


def test_a_room_of_hanging_things_is_on_the_floor_below_them():
    hall = [thing(f"l{y}", "ceiling light", [4, y, 3.3], room="hall") for y in range(5)]
    assert build({"objects": bathroom(room="wc") + hall}).floors == [0]


def test_what_fell_through_the_floor_is_skipped_and_a_cellar_is_not():
    def with_a_bed_at(z):
        return build({"objects": [*bathroom(), thing(9, "bed", [1, 1, z], [2, 1.6, 0.6])]})

    assert [(o.id, o.reason) for o in with_a_bed_at(-7e8).skipped] == [(9, "far below the building")]
    assert with_a_bed_at(-7e8).rooms == build({"objects": bathroom()}).rooms
    assert not with_a_bed_at(-2.7).skipped


def test_found_rooms_are_numbered_in_step_with_the_sources():
    rooms = [{"id": "up", "center": [4, 2, 4.2], "floor": 5}]
    assert [(room.id, room.floor) for room in build(two_storeys() | {"rooms": rooms})] == [("up", 5), ("room_1", 4)]


def test_a_few_stated_floors_do_not_take_the_other_storey():
    graph = build({"objects": [o | {"floor": 4} if o["id"] == 1 else o for o in two_storeys()["objects"]]})
    assert [graph.room_of(o).floor for o in graph.objects] == [4, 4, 5, 5]
