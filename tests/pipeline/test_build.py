import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import FLAT, bathroom, partition, thing, turned, unseen_flat

import roomgraph
from roomgraph import RoomgraphError, build
from roomgraph.pipeline.config import Config
from roomgraph.pipeline.floors import split_floors
from roomgraph.pipeline.holders import find_holders
from roomgraph.pipeline.regions import find_regions
from roomgraph.pipeline.rooms import find_rooms
from roomgraph.pipeline.selection import select_objects
from roomgraph.research.benchmark.samples import building

seeds = st.integers(100, 10_000)


def objects_of(seed, rooms=1):
    return [o for room in unseen_flat(seed)[-rooms:] for o in room.scene.to_dict()["objects"]]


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
        changed(objects, lambda o: {"label": o["label"].title()}),
        changed(objects, turned),
        changed(objects, lambda o: {"center": np.add(o["center"], [4e6, -4e6, 300])}),
    ):
        assert partition(build(scene)) == expected


any_object = st.fixed_dictionaries(
    {
        "label": st.sampled_from(["bed", "wall", "Floor", "void", "", "door", "xqzt", "浴缸"])
        | st.text(max_size=12).map("x{}".format),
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
    objects = [*objects, {"label": "bed", "center": [0, 0, 0]}]
    objects = [o | {"id": i if i % 2 else str(i)} for i, o in enumerate(objects)]
    graph = build({"objects": objects, "up_known": True, "units_known": True}, single_room)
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


def test_a_scene_with_nothing_named_is_refused_and_one_of_walls_says_so():
    with pytest.raises(RoomgraphError, match=r"no named object \(1 unlabelled, 1 score under 0.5\); `min_score=`"):
        build({"objects": [thing(1, "void", [0, 0, 1]), thing(2, "bed", [1, 1, 1], score=0.1)]})
    assert "only structure" in str(build({"objects": [thing(1, "wall", [0, 0, 1]), thing(2, "void", [1, 1, 1])]}))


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
    assert (len(graph.rooms), len(graph.objects) + len(graph.structure) + len(graph.skipped)) == (1, 2000)


def test_threads_get_the_same_graphs():
    scenes = [{"objects": objects_of(seed, 1 + seed % 3)} for seed in range(24)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(build, scenes)) == [build(scene) for scene in scenes]


@pytest.mark.parametrize("angle", [0.3, 0.7, 2.0])
def test_a_room_is_judged_along_its_own_walls(angle):
    straight, askew = build({"objects": bathroom()}), build({"objects": turned(bathroom(), angle)})
    assert [r.confidence for r in askew.regions] == pytest.approx([r.confidence for r in straight.regions], abs=1.5e-3)


def test_the_stages_after_rooms_can_run_on_one_room_alone(flat):
    model, config = roomgraph.load_model(), Config()
    objects, _ = select_objects(roomgraph.read(FLAT), model.vocabulary)
    spaces, _ = find_rooms(split_floors(objects, config.storeys), (), 1.0, model, config)
    room, members = flat.rooms[2], spaces[2].objects
    types, groups, _ = find_regions(spaces[2], model, config.regions)
    assert types[0] == (room.type, pytest.approx(room.confidence, abs=0.05))  # its neighbours have a say too
    assert {frozenset(members.items[row].id for row in group.rows) for group in groups} == {
        frozenset(o.id for o in flat.children(region)) for region in flat.children(room)
    }
    assert find_holders(members, config.holders) == {o.id: o.holder for o in flat.objects_in(room) if o.holder}


def test_a_source_can_say_what_is_structure():
    extra = [thing(6, "W-17", [1, 0, 1], read_as="wall"), thing(7, "Item 3", [1, 1, 1], read_as="towel")]
    graph = build({"objects": bathroom() + extra})
    assert [(o.label, o.thing, o.room) for o in graph.structure] == [("W-17", "wall", "room_1")]
    assert (graph.object(7).label, graph.object(7).thing) == ("Item 3", "towel")


def test_regions_are_numbered_from_the_largest(flat):
    for room in flat:
        sizes = [len(flat.children(region)) for region in flat.children(room)]
        assert sizes == sorted(sizes, reverse=True)
        assert flat.children(room)[0].id == f"{room.id}/1"


def test_a_region_of_unknown_labels_is_in_doubt():
    known, unknown = (build({"objects": [thing(1, label, [0, 0, 0.5])]}) for label in ("object", "Cube.001"))
    assert unknown.regions[0].confidence == pytest.approx(0.45 * known.regions[0].confidence, abs=0.001)
