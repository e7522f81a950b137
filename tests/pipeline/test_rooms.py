from itertools import pairwise

import numpy as np
import pytest
import shapely
from support import (
    FLAT,
    PLANS,
    bathroom,
    partition,
    share_in_the_right_room,
    thing,
    turned,
    unseen_flat,
    wall,
    walled_flat,
)

from roomgraph import Scene, build, read
from roomgraph.research.evaluation.metrics import adjusted_rand_index


@pytest.mark.parametrize("plan", PLANS)
@pytest.mark.parametrize("seed", range(5))
def test_walls_settle_the_rooms(plan, seed):
    objects, truth = walled_flat(plan, seed)
    graph = build({"objects": objects})
    assert len(graph.rooms) == len(PLANS[plan])
    assert share_in_the_right_room(graph, truth) == 1
    for room in graph:
        outline = shapely.Polygon(room.outline)
        assert shapely.contains_xy(outline, [room.center[:2], *(o.center[:2] for o in graph.objects_in(room))]).all()


def test_walls_that_are_one_cloud_of_points():
    objects, truth = walled_flat("slanted", 1)
    rng, xyz, ids, labels = np.random.default_rng(0), [], [], {"walls": "wall"}
    for o in objects:
        local = (rng.random((3000 if "yaw" in o else 50, 3)) - 0.5) * o["size"]
        xy = (local[:, 0] + 1j * local[:, 1]) * np.exp(1j * o.get("yaw", 0))
        xyz.append(np.column_stack([xy.real, xy.imag, local[:, 2]]) + o["center"])
        ids += ["walls" if "yaw" in o else o["id"]] * len(local)
        labels[o["id"]] = o["label"]
    graph = build(Scene.from_points(np.concatenate(xyz), ids, labels))
    assert share_in_the_right_room(graph, truth) == 1


def test_section_centres_share_out_an_open_space():
    objects = [thing(i, "chair", [x, 0, 0.4]) for i, x in enumerate([0, 1, 2, 3, 4, 5])]
    marks = [{"id": 0, "center": [1, 0, 1]}, {"id": 1, "center": [4, 0, 1]}]
    graph = build({"objects": objects, "rooms": marks})
    assert [[o.id for o in sorted(graph.objects_in(room), key=lambda o: o.id)] for room in graph] == [
        [0, 1, 2],
        [3, 4, 5],
    ]


def test_rooms_from_centres_alone():
    indices = []
    for seed in range(10):
        true = {o: room.scene.id for room in unseen_flat(seed) for o in room.scene.objects}
        graph = build({"objects": [thing(o.id, o.label, o.center) for o in true]})
        room_of = {o.id: room for o, room in true.items()}
        found = [graph.room_of(o).id for o in graph.objects]
        indices.append(adjusted_rand_index([room_of[o.id] for o in graph.objects], found))
    assert np.mean(indices) > 0.7


def test_given_rooms_stay_and_strays_join_them():
    left = bathroom(room="left")
    right = [o | {"id": o["id"] + 10, "center": np.add(o["center"], [6, 0, 0])} for o in bathroom(room=7)]
    graph = build({"objects": [*left, *right, thing("a", "soap", [7.8, 0.25, 1]), thing("b", "towel", [-40, 0, 1])]})
    assert [room.id for room in graph] == [7, "left"]
    assert [graph.room_of(graph.object(id)).id for id in "ab"] == [7, "left"]


def test_one_named_room_does_not_swallow_the_house(flat):
    scene = read(FLAT).to_dict()
    scene["objects"][40]["room"] = "bath"
    graph = build(scene)
    assert partition(graph) == partition(flat)
    assert graph.room("bath").type == "bathroom"


@pytest.mark.parametrize("pitch", [1.8, 6])
def test_a_large_or_sparse_hall_stays_one_room(pitch):
    pieces = [("desk", 0, 0.37, [1.2, 0.6, 0.74]), ("chair", 0.5, 0.45, [0.45, 0.45, 0.9])]
    spots = [(x * pitch, y * pitch) for x in range(12) for y in range(10)]
    objects = [thing(f"{label}{x},{y}", label, [x, y + dy, z], size) for x, y in spots for label, dy, z, size in pieces]
    assert len(build({"objects": objects}).rooms) == 1


@pytest.mark.parametrize("angle", [0.3, 0.7, 2.0])
def test_rooms_are_found_along_the_buildings_own_walls(angle):
    for seed in range(4):
        objects = [o for room in unseen_flat(seed) for o in room.scene.to_dict()["objects"]]
        assert partition(build({"objects": turned(objects, angle)})) == partition(build({"objects": objects}))


def test_a_stray_does_not_join_the_room_behind_a_wall():
    beds = [thing(f"a{i}", "bed", [-3.5, i, 0.3], room="a") for i in range(3)]
    desks = [thing(f"b{i}", "desk", [0.4, i, 0.4], room="b") for i in range(3)]
    scene = [*beds, *desks, thing("stray", "chair", [-0.3, 1, 0.4])]
    for walls, room in (([], "b"), ([wall("w", (0, -3), (0, 5))], "a")):
        graph = build({"objects": scene + walls})
        assert graph.room_of(graph.object("stray")).id == room


SQUARE = [[0, 0], [3, 0], [3, 3], [0, 3]]


def test_what_a_source_knows_of_its_rooms_is_kept():
    rooms = [
        {"id": "a", "name": "Guest WC", "type": "cloakroom", "floor": 2, "outline": SQUARE, "connections": [7, "gone"]},
        {"id": 7, "center": [5, 1, 1], "floor": 2},
        {"id": "attic", "name": "Attic"},
    ]
    a, hall, attic = build({"objects": bathroom(room="a"), "rooms": rooms})
    assert (a.name, a.type, a.confidence, a.floor, a.connections) == ("Guest WC", "cloakroom", 1, 2, (7,))
    assert shapely.Polygon(a.outline).equals(shapely.Polygon(SQUARE))
    assert (hall.center, hall.connections, hall.type, hall.confidence) == ((5, 1, 1), ("a",), "other", 0)
    assert (attic.name, attic.center, attic.outline) == ("Attic", None, ())


def test_outlines_place_objects_that_name_no_room():
    upstairs = [o | {"id": o["id"] + 10, "center": np.add(o["center"], [0, 0, 2.7])} for o in bathroom()]
    rooms = [{"id": "up", "outline": SQUARE, "floor": 1}, {"id": "down", "outline": SQUARE, "floor": 0}]
    graph = build({"objects": bathroom() + upstairs, "rooms": rooms})
    assert {room.id: sorted(o.id for o in graph.objects_in(room)) for room in graph} == {
        "down": [1, 2, 3, 4, 5],
        "up": [11, 12, 13, 14, 15],
    }


def test_a_room_whose_centre_stands_in_closed_walls_is_that_room():
    scene = read(FLAT).to_dict() | {"rooms": [{"id": "wc", "center": [8, 1, 1], "name": "WC"}]}
    graph = build(scene)
    assert (len(graph.rooms), graph.room("wc").type, graph.room("wc").name) == (5, "bathroom", "WC")


def test_closed_walls_around_nothing_are_a_room_unless_they_are_a_cupboard():
    for width, count in ((2, 2), (0.6, 1)):
        corners = [(0, 0), (3 + width, 0), (3 + width, 3), (0, 3), (0, 0)]
        walls = [wall(f"w{i}", a, b) for i, (a, b) in enumerate([*pairwise(corners), ((3, 0), (3, 3))])]
        assert len(build({"objects": bathroom() + walls}).rooms) == count


def test_a_single_room_keeps_its_one_name():
    assert build({"objects": bathroom(room="wc")}, single_room=True).rooms[0].id == "wc"
    two = [o | {"room": o["id"] % 2} for o in bathroom()]
    assert [room.id for room in build({"objects": two}, single_room=True)] == ["room_1"]


def test_a_rooms_name_is_evidence_for_its_type():
    bare = [thing(10 + n, "door", [5 + 4 * n, 0, 1], room=name) for n, name in enumerate(["Küche", "主卧", "Raum 3"])]
    graph = build({"objects": bathroom(room="Bedroom 2") + bare})
    assert [graph.room(id).type for id in ("Küche", "主卧")] == ["kitchen", "bedroom"]
    assert graph.room("Raum 3").confidence < 0.5
    assert "bathroom" in [graph.room("Bedroom 2").type, *(other.type for other in graph.room("Bedroom 2").alternatives)]


def test_walls_and_doors_under_a_files_own_names(flat):
    names = {"wall": "Basic Wall:Interior - Toilet Partition:{}", "door": "IfcDoor", "bed": "aws_house_BedB_{}"}
    objects = [
        o | {"label": names.get(o["label"], o["label"]).format(o["id"])} for o in read(FLAT).to_dict()["objects"]
    ]
    graph = build({"objects": objects})
    assert (partition(graph), graph.passages) == (partition(flat), flat.passages)


@pytest.mark.parametrize(
    "names",
    [("Basement", "Level 1", "Level 2"), ("Keller", "EG", "OG"), ("B2", "B1", "ground"), ("first", "2nd", "attic")],
)
def test_floors_that_each_start_at_zero_are_ordered_by_their_names(names):
    graph = build({"objects": [thing(-n, "bed", [0, 0, 0.3], floor=name) for n, name in enumerate(names)]})
    assert [graph.room_of(graph.object(-n)).floor for n in range(3)] == [0, 1, 2]


def test_outlines_over_each_other_take_the_objects_of_their_storey():
    outline = [[0, 0], [4, 0], [4, 4], [0, 4]]
    rooms = [{"id": f"on {floor}", "outline": outline, "floor": floor} for floor in (3, 4)]
    graph = build({"objects": [thing(1, "bed", [2, 2, 0.3]), thing(2, "stove", [2, 2, 3.4])], "rooms": rooms})
    assert [graph.room_of(o).id for o in graph.objects] == ["on 3", "on 4"]


def test_one_named_object_does_not_speak_for_a_space_of_two_named_rooms():
    ring = [(0, 0), (12, 0), (12, 4), (0, 4), (0, 0)]
    walls = [wall(f"w{n}", a, b) for n, (a, b) in enumerate([*pairwise(ring), ((9, 0), (9, 4))])]
    kitchen = [thing(n, label, [0.5 + n / 2, 0.5, 0.5], room="a") for n, label in enumerate(["stove", "sink"])]
    sleeping = [thing(5, "bed", [8, 3, 0.3], room="b"), thing(6, "pillow", [8.2, 3.3, 0.6])]
    graph = build({"objects": [*walls, *kitchen, *sleeping, thing(7, "toilet", [11, 2, 0.4])]})
    assert graph.room_of(graph.object(6)).id == "b"


def test_an_object_goes_to_a_centre_on_its_own_storey():
    rooms = [{"id": "below", "center": [4, 0, 1]}, {"id": "above", "center": [0, 0, 4]}]
    graph = build({"objects": [thing(1, "bed", [0, 0, 1]), thing(2, "stove", [4, 0, 4])], "rooms": rooms})
    assert [graph.room_of(o).id for o in graph.objects] == ["below", "above"]


def test_an_empty_room_is_no_hallway_unless_its_doors_or_its_name_say_so():
    def room_with(labels, name="a"):
        fittings = [
            thing(f"f{x}", label, [5 + x, x % 2, 1], [0.9, 0.1, 2], room=name) for x, label in enumerate(labels)
        ]
        return build({"objects": bathroom(room="b") + fittings}, up="z", units="m").room(name)

    for labels in (["wall", "floor"], ["door"], ["door", "window", "ceiling light"]):
        assert (room_with(labels).type, room_with(labels).confidence) == ("other", 0)
    assert room_with(["door"] * 5).type == "hallway"
    assert room_with(["door", "window"], "Labor K1").type == "laboratory"
