import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import bathroom, partition, thing
from hypothesis import given
from hypothesis import strategies as st

import roomgraph
from roomgraph import RoomgraphError, Scene, build, knowledge
from roomgraph.benchmark.samples import building
from roomgraph.datasets import generated
from roomgraph.labels import kind_of, normalize
from roomgraph.model import BUNDLED
from roomgraph.model.lexicon import lexicon

seeds = st.integers(100, 10_000)


def objects_of(seed, rooms=1):
    return [o for room in generated.flat(rooms, seed) for o in room.scene.to_dict()["objects"]]


def changed(objects, change):
    return {"objects": [o | change(o) for o in objects]}


@given(seeds, st.integers(1, 4))
def test_order_case_turn_and_origin_change_nothing(seed, rooms):
    objects = objects_of(seed, rooms)
    expected = partition(build({"objects": objects}))

    def turned(o):
        (x, y, z), (w, d, h) = o["center"], o["size"]
        return {"center": [-y, x, z], "size": [d, w, h]}

    for scene in (
        {"objects": random.Random(seed).sample(objects, len(objects))},
        changed(objects, lambda o: {"label": o["label"].upper()}),
        changed(objects, lambda o: {"label": o["label"].title().replace(" ", "_")}),
        changed(objects, turned),
        changed(objects, lambda o: {"center": np.add(o["center"], [4e6, -4e6, 300])}),
    ):
        assert partition(build(scene)) == expected


any_object = st.fixed_dictionaries(
    {
        "label": st.sampled_from(["bed", "wall", "Floor", "void", "", "door", "xqzt", "浴缸"]) | st.text(max_size=12),
        "center": st.tuples(*[st.floats(-9, 9)] * 3),
    },
    optional={
        "size": st.tuples(*[st.floats(0, 4)] * 3),
        "yaw": st.floats(-4, 4),
        "score": st.floats(0, 1),
        "room": st.sampled_from(["a", "b", 3, None]),
    },
)


@given(st.lists(any_object, max_size=30), st.booleans())
def test_every_object_appears_once_with_one_parent(objects, single_room):
    objects = [o | {"id": i if i % 2 else str(i)} for i, o in enumerate(objects)]
    graph = build({"objects": objects, "up_known": True}, single_room)
    placed = [o.id for part in (graph.objects, graph.structure, graph.skipped) for o in part]
    assert sorted(placed, key=int) == [o["id"] for o in objects]
    reached = [o.id for room in graph for region in graph.children(room) for o in graph.children(region)]
    assert sorted(reached, key=int) == sorted((o.id for o in graph.objects), key=int)
    assert roomgraph.SceneGraph.from_dict(graph.to_dict()) == graph


@pytest.mark.parametrize("sizes", [True, False])
def test_a_bathroom(sizes):
    graph = build(changed(bathroom(), lambda o: {} if sizes else {"size": None}))
    assert [(room.type, room.confidence > 0.8) for room in graph] == [("bathroom", True)]
    regions = {region.affordance: [o.id for o in graph.children(region)] for region in graph.regions}
    assert regions == {"for toileting": [1, 2], "for washing": [3, 4], "for shower": [5]}


def test_two_desks_far_apart_are_two_regions():
    desks = [
        thing(f"{label}{x}", label, [x, y, z], size)
        for x in (0, 5)
        for label, y, z, size in [("desk", 0, 0.4, [1.4, 0.7, 0.8]), ("chair", 0.6, 0.45, [0.5, 0.5, 0.9])]
    ]
    graph = build({"objects": desks}, single_room=True)
    assert [region.affordance for region in graph.regions] == ["to work/study"] * 2


def test_skipped_objects_say_why():
    extra = [thing(6, "Unknown", [1, 1, 1]), thing(7, None, [1, 1, 1]), thing(8, "bed", [1, 1, 1], score=0.4)]
    graph = build({"objects": bathroom() + extra})
    assert [(o.id, o.reason) for o in graph.skipped] == [(6, "unlabelled"), (7, "unlabelled"), (8, "score under 0.5")]
    assert build({"objects": bathroom() + extra}, min_score=0.3).object(8).label == "bed"


def test_a_scene_with_nothing_left_says_so():
    graph = build({"objects": [thing(1, "wall", [0, 0, 1]), thing(2, "void", [1, 1, 1])]})
    assert not graph.regions
    assert "no labelled objects" in str(graph)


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
    assert lexicon().read(label).words == lexicon().read(label.upper()).words
    assert lexicon().read(label).understood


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
    things = set(knowledge.things().values())
    assert (len(knowledge.room_types()), len(knowledge.areas())) == (24, 27)
    assert len(things) > 1000
    assert all(name == normalize(name) for name in knowledge.things())
    assert {room for t in things for room in t.rooms} <= set(knowledge.room_types())
    assert {holder for t in things for holder in t.holders} <= knowledge.things().keys()
    assert set(knowledge.aliases().values()) <= knowledge.things().keys()
    assert {t.region for t in things} <= {"", *knowledge.areas()}
    assert sum(file.stat().st_size for file in BUNDLED.iterdir()) < 15e6


@pytest.mark.parametrize(
    "objects", [[thing(1, "box", [0, 0, 0.2], [0.4] * 3)], [o | {"label": f"zq{o['id'] * 'x'}kk"} for o in bathroom()]]
)
def test_little_evidence_shows_as_doubt(objects):
    graph = build({"objects": objects})
    assert graph.rooms[0].confidence < 0.5
    assert f"{graph.rooms[0].type}?" in str(graph)


def test_an_open_plan_shows_both_types(flat):
    both = [o for room in flat if room.type in ("kitchen", "living room") for o in flat.objects_in(room)]
    (room,) = build({"objects": [thing(o.id, o.label, o.center, o.size) for o in both]}, single_room=True)
    assert {room.type, *(other.type for other in room.alternatives)} >= {"kitchen", "living room"}


def test_a_scenes_own_labels_are_not_read():
    lying = {"objects": bathroom(), "room_type": "garage", "regions": [{"affordance": "others", "objects": [1]}]}
    assert build(lying) == build({"objects": bathroom()})


def test_one_room_of_thousands_of_objects():
    graph = build(building(2000), single_room=True)
    assert (len(graph.rooms), len(graph.objects)) == (1, 2000)


def test_threads_get_the_same_graphs():
    scenes = [{"objects": objects_of(seed, 1 + seed % 3)} for seed in range(24)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(build, scenes)) == [build(scene) for scene in scenes]


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        (lambda v: [v[0], v[2], v[1]], "--up y"),
        (lambda v: [v[2], v[1], v[0]], "--up x"),
        (lambda v: np.multiply(v, 100), "--units cm"),
        (lambda v: np.multiply(v, 1000), "--units mm"),
    ],
)
def test_a_wrong_frame_is_refused(flat, change, advice):
    objects = [thing(o.id, o.label, change(o.center), change(o.size)) for o in flat.objects]
    with pytest.raises(RoomgraphError, match=f"try {advice}"):
        build({"objects": objects})


def test_a_few_wild_boxes_are_normal():
    wild = [thing(9, "lamp", [900, 3, -40], [1, 1, 1]), thing(10, "rug", [1, 1, 0], [300, 200, 1])]
    assert len(build({"objects": bathroom() + wild}).objects) == 7


def test_from_points():
    xyz = np.array([[0, 0, 0], [2, 1, 0.5], [2, 1, 0.5], [5, 5, 1], [np.nan, 0, 0], [9, 9, 9]])
    ids = np.array([7, 7, 7, 3, 3, -1])
    scene = Scene.from_points(xyz, ids, {7: "bed", 3: "lamp"})
    lamp, bed = scene.objects
    assert (bed.id, bed.center, bed.size, lamp.label) == (7, (1, 0.5, 0.25), (2, 1, 0.5), "lamp")
    assert bed.centroid == pytest.approx((4 / 3, 2 / 3, 1 / 3), abs=1e-5)
    assert scene.notes[0].startswith("1 points with NaN")
    assert Scene.from_points(xyz, ids, ["bed", "sofa", "bed", "lamp", "lamp", ""]) == scene
    with pytest.raises(RoomgraphError, match="shape"):
        Scene.from_points(xyz, ids[:3], {})
