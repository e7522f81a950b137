from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
import shapely
from conftest import FLAT, bathroom, partition, thing

from roomgraph import Scene, build, read
from roomgraph.datasets import generated
from roomgraph.evaluation.metrics import adjusted_rand_index

PLANS = {
    "grid": [[(x, y), (x + 4, y), (x + 4, y + 3.5), (x, y + 3.5)] for x in (0, 4, 8) for y in (0, 3.5)],
    "L-shaped": [
        [(0, 0), (8, 0), (8, 3), (3, 3), (3, 8), (0, 8)],
        [(3, 3), (8, 3), (8, 5.5), (3, 5.5)],
        [(3, 5.5), (8, 5.5), (8, 8), (3, 8)],
    ],
    "slanted": [
        [(0, 0), (3, 0), (5, 5), (0, 5)],
        [(3, 0), (9, 0), (7.5, 5), (5, 5)],
        [(9, 0), (12, 1), (11, 6), (7.5, 5)],
    ],
    "corridor": [
        [(0, 3), (9, 3), (9, 4.2), (0, 4.2)],
        *([(x, y), (x + 3, y), (x + 3, y + 3), (x, y + 3)] for x in (0, 3, 6) for y in (0, 4.2)),
    ],
}


def wall(id, a, b, z=0.0, label="wall"):
    (dx, dy), (x, y) = np.subtract(b, a), np.add(a, b) / 2
    return thing(id, label, [x, y, z + 1.25], [np.hypot(dx, dy), 0.1, 2.5], yaw=np.arctan2(dy, dx))


def walled_flat(plan, seed, z=0.0):
    """Walls that stop short of their corners, and the same kinds of furniture on both sides of them."""
    rng = np.random.default_rng(seed)
    angle = rng.uniform(0, np.pi)
    rooms = [np.array(room) @ [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]] for room in PLANS[plan]]
    objects, truth = [], {}
    for number, corners in enumerate(rooms):
        for a, b in pairwise([*corners, corners[0]]):
            step = (b - a) / np.linalg.norm(b - a)
            objects.append(
                wall(f"w{z}-{len(objects)}", a + step * rng.uniform(0, 0.12), b - step * rng.uniform(0, 0.12), z)
            )
        ring = shapely.Polygon(corners).buffer(-rng.uniform(0.2, 0.35)).exterior
        for share in rng.random(12):
            point = ring.interpolate(share, normalized=True)
            truth[id := f"o{z}-{len(objects)}"] = (z, number)
            label = str(rng.choice(["shelf", "chair", "cabinet", "desk", "sofa"]))
            objects.append(thing(id, label, [point.x, point.y, z + 0.45], [0.4, 0.4, 0.9]))
    return objects, truth


def share_in_the_right_room(graph, truth):
    found = {id: graph.room_of(graph.object(id)).id for id in truth}
    pairs = Counter((truth[id], found[id]) for id in truth).most_common()
    matched = {}
    for (true, room), count in pairs:
        if true not in matched and room not in {r for r, _ in matched.values()}:
            matched[true] = room, count
    return sum(count for _, count in matched.values()) / len(truth)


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


def test_a_gap_in_a_wall_parts_two_rooms_and_connects_them():
    ring = [(0, 0), (6, 0), (6, 3), (0, 3), (0, 0)]
    walls = [wall(f"w{i}", a, b) for i, (a, b) in enumerate([*pairwise(ring), ((3, 0), (3, 2))])]
    graph = build({"objects": [*walls, *bathroom(), thing(9, "bed", [4.5, 1, 0.3], [2, 1.6, 0.6])]})
    assert [(room.type, room.connections) for room in graph] == [("bathroom", ("room_2",)), ("bedroom", ("room_1",))]


def test_section_centres_share_out_an_open_space():
    objects = [thing(i, "chair", [x, 0, 0.4]) for i, x in enumerate([0, 1, 2, 3, 4, 5])]
    marks = [{"id": 0, "center": [1, 0, 1]}, {"id": 1, "center": [4, 0, 1]}]
    graph = build({"objects": objects, "room_marks": marks})
    assert [[o.id for o in sorted(graph.objects_in(room), key=lambda o: o.id)] for room in graph] == [
        [0, 1, 2],
        [3, 4, 5],
    ]


def test_the_example_flat(flat):
    assert {room.type for room in flat} == {"living room", "kitchen", "hallway", "bedroom", "bathroom"}
    hallway = next(room for room in flat if room.type == "hallway")
    assert len(hallway.connections) == 4
    assert all(room.connections == (hallway.id,) for room in flat if room is not hallway)


def test_rooms_from_centres_alone():
    indices = []
    for seed in range(1000, 1010):  # training uses the seeds below 300
        members = [(o, room.scene.id) for room in generated.flat(5, seed) for o in room.scene.objects]
        graph = build({"objects": [thing(o.id, o.label, o.center) for o, _ in members]})
        indices.append(adjusted_rand_index([room for _, room in members], [graph.room_of(o).id for o in graph.objects]))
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


def test_a_bedroom_over_a_bathroom(flat):
    upstairs = [
        thing(f"up{o.id}", o.label, np.add(o.center, [0, 0, 2.8]), o.size) for o in flat.objects_in(flat.room("room_4"))
    ]
    graph = build({"objects": bathroom() + upstairs})
    assert [(room.type, room.floor) for room in graph] == [("bathroom", 0), ("bedroom", 1)]


@pytest.mark.parametrize("pitch", [1.8, 6])
def test_a_large_or_sparse_hall_stays_one_room(pitch):
    pieces = [("desk", 0, 0.37, [1.2, 0.6, 0.74]), ("chair", 0.5, 0.45, [0.45, 0.45, 0.9])]
    spots = [(x * pitch, y * pitch) for x in range(12) for y in range(10)]
    objects = [thing(f"{label}{x},{y}", label, [x, y + dy, z], size) for x, y in spots for label, dy, z, size in pieces]
    assert len(build({"objects": objects}).rooms) == 1
