import json
import random
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from support import FLAT, STORED, bathroom, flat_objects, mutate, pieces, room_ids, shaken, two_storeys

import roomgraph
from roomgraph import Editor, Mapper, RoomgraphError, Scene, SceneGraph, WouldOverwrite, build
from roomgraph.models.room_finder import RoomFinder
from roomgraph.models.room_network import RoomNetwork
from roomgraph.research.evaluation.metrics import adjusted_rand_index
from roomgraph.research.evaluation.walks import frames_of, rearranged, rooms_in_walking_order, walk
from roomgraph.research.generator import places

WALLED = json.loads(FLAT.read_text())["objects"]


def mapped(objects, **options):
    mapper = Mapper(**options)
    for _ in range(3):
        mapper.observe(objects)
    return mapper


def agreement(a, b):
    first, second = room_ids(a), room_ids(b)
    return adjusted_rand_index(list(first.values()), [second[id] for id in first])


def at_once(graph):
    boxes = [{"id": o.id, "label": o.label, "center": o.center, "size": o.size, "yaw": o.yaw} for o in graph.objects]
    return build({"objects": boxes}, up="z", units="m")


@pytest.mark.parametrize(("seed", "kind"), [(1, "flat"), (2, "house")])
def test_a_walk_ends_in_a_sound_graph_much_like_one_build(seed, kind):
    rng, mapper = np.random.default_rng(seed), Mapper()
    rooms = rooms_in_walking_order(places.building(-seed, kind, scanned=False))
    graphs = walk(mapper, rooms, rng) + walk(mapper, rearranged(rooms, rng)[0], rng)
    dead, kept = set(), []
    for old, new in pairwise(graphs):
        assert SceneGraph.from_dict(new.to_dict()) == new
        assert [o.id for o in new.objects] == sorted(o.id for o in new.objects)
        assert all(new.children(region) for region in new.regions) and all(map(new.children, new.rooms))
        ways = {pair for way in new.passages for pair in (way.rooms, way.rooms[::-1])}
        assert ways == {(room.id, other) for room in new for other in room.connections}
        ids = [{node.id for node in graph.rooms + graph.regions} for graph in (old, new)]
        assert not dead & ids[1]
        dead |= ids[0] - ids[1]
        kept += [room_ids(new).get(id, room) == room for id, room in room_ids(old).items()]
    assert np.mean(kept) > 0.97
    assert len(pieces(new)) == 1
    assert agreement(new, at_once(new)) > 0.7
    assert new.floors == at_once(new).floors


def test_walls_that_come_bit_by_bit_give_the_same_rooms(flat):
    mapper = Mapper()
    for x in range(-2, 16, 2):
        for _ in range(3):
            mapper.observe([o for o in WALLED if abs(o["center"][0] - x) < 2.5])
            mapper.graph().check()
    graph = mapper.graph()
    assert agreement(flat, graph) > 0.95
    assert sorted((r.type, r.bounded) for r in graph) == sorted((r.type, r.bounded) for r in flat)
    assert len(graph.structure) == len(flat.structure)


def test_a_floor_that_is_found_later_is_numbered_in_its_place():
    objects = two_storeys()["objects"]
    mapper = mapped([o for o in objects if o["center"][2] > 2.9])
    (bedroom,) = mapper.graph()
    for _ in range(3):
        mapper.observe([o for o in objects if o["center"][2] < 2.9])
    assert (bedroom.floor, mapper.graph().room(bedroom.id).floor, mapper.graph().floors) == (0, 1, [0, 1])


def test_stated_rooms_and_floors_hold_where_each_floor_has_its_own_zero():
    mapper = Mapper()
    for floor in ("upstairs", "ground"):
        for _ in range(12):
            seen = [o | {"id": None} for o in bathroom(floor=floor, room=f"{floor} bath")]
            mapper.observe(seen, pose=(1, 1, 1), range=4)
        graph = mapper.graph()
    assert {room.id: (room.floor, len(graph.objects_in(room))) for room in graph} == {
        "upstairs bath": (1, 5),
        "ground bath": (0, 5),
    }


def test_only_what_changed_is_redone(monkeypatch):
    mapper, calls = mapped(flat_objects()), []
    first = mapper.graph()
    assert mapper.graph() is first
    for kind in (RoomNetwork, RoomFinder):
        run = kind.__call__
        monkeypatch.setattr(kind, "__call__", lambda own, *a, run=run: calls.append(type(own)) or run(own, *a))
    mapper.observe(shaken(flat_objects(), 0.02))
    assert mapper.graph().object(41).center != first.object(41).center
    assert not calls
    for _ in range(3):
        mapper.observe([{"id": 99, "label": "soap", "center": np.add(first.object(43).center, [0, 0, 0.1])}])
    assert room_ids(mapper.graph()) == room_ids(first) | {99: room_ids(first)[43]}
    assert calls == [RoomNetwork]


def test_corrections_hold_as_the_map_grows_and_can_be_taken_back(tmp_path):
    mapper = mapped([o for o in flat_objects() if o["id"] != 42])
    editor, bath = Editor(mapper.graph()), room_ids(mapper.graph())[41]
    editor.set_room_type(bath, "wet room")
    editor.relabel(41, "bidet")
    editor.remove([43])
    region = editor.move_to_new_region([4], "for reading")
    mapper.take_corrections(editor.graph)
    mapper.save(tmp_path / "state")
    mapper = Mapper.load(tmp_path / "state")
    for seed in range(6):
        mapper.observe(
            [*shaken(flat_objects(), 0.05, seed), {"label": "door", "center": editor.graph.room(bath).center}]
        )
        graph = mapper.graph()
        assert (graph.room(bath).type, graph.object(41).label, graph.object(4).region) == ("wet room", "bidet", region)
        assert [o.id for o in graph.skipped] == [43]
    while editor.undo():
        pass
    mapper.take_corrections(editor.graph)
    graph = mapper.graph()
    assert (graph.room(bath).type, graph.object(41).label, graph.object(43).label) == ("bathroom", "toilet", "sink")


def test_a_restart_goes_on_as_if_there_had_been_none(tmp_path):
    true = list(Scene.from_dict({"objects": flat_objects()}).objects)
    frames = list(frames_of(true, ["bed", "mug"], np.random.default_rng(0)))
    steady, restarted = Mapper(model="open", labels={1: "mug"}), Mapper(model="open", labels={1: "mug"})
    for time, frame in enumerate(frames):
        for mapper in (steady, restarted):
            mapper.observe(**frame, time=time)
        restarted.save(tmp_path / "state")
        before, restarted = restarted.graph(), Mapper.load(tmp_path / "state")
        assert restarted.graph() == before
        steady.graph()
    assert restarted.graph().model.name == "open"
    assert [(o.id, o.center) for o in restarted.graph().objects] == [(o.id, o.center) for o in steady.graph().objects]
    assert room_ids(restarted.graph()) == room_ids(steady.graph())


def test_the_first_format_of_the_state_opens():
    mapper = Mapper.load(STORED / "mapper-v1.json")
    assert [(room.type, len(mapper.graph().objects_in(room))) for room in mapper.graph()] == [("wet room", 5)]
    mapper.observe(bathroom(), time=99)
    assert {o.last_seen for o in mapper.graph().objects} == {99}


def test_a_state_is_guarded(tmp_path, flat_file):
    with pytest.raises(WouldOverwrite):
        Mapper().save(flat_file)
    Mapper().save(tmp_path / "state")
    with pytest.raises(WouldOverwrite):
        Mapper().graph().save(tmp_path / "state")
    with pytest.raises(RoomgraphError, match="not a roomgraph-mapper file"):
        Mapper.load(flat_file)
    (tmp_path / "newer").write_text(json.dumps({"format": "roomgraph-mapper", "version": 2}))
    with pytest.raises(RoomgraphError, match="newer roomgraph"):
        Mapper.load(tmp_path / "newer")
    with pytest.raises(RoomgraphError, match="a mapper's state"):
        roomgraph.read(STORED / "mapper-v1.json")


@pytest.mark.filterwarnings("error")
def test_any_damage_to_a_state_gives_a_mapper_or_our_error(tmp_path, rounds=300):
    whole, rng, refusals = (STORED / "mapper-v1.json").read_bytes(), random.Random(0), 0
    for _ in range(rounds):
        (tmp_path / "state").write_bytes(mutate(whole, rng))
        try:
            mapper = Mapper.load(tmp_path / "state")
            for time in range(3):
                mapper.observe(flat_objects()[:9], time=time, pose=(1, 1, 1), range=9)
            mapper.correct_poses({0: (1, 2, 1)})
        except RoomgraphError:
            refusals += 1
        else:
            mapper.graph().check()
    assert 0 < refusals < rounds


def test_threads_ask_while_one_observes(tmp_path):
    mapper, true = Mapper(), list(Scene.from_dict({"objects": flat_objects()}).objects)

    def observe():
        for part in range(5):
            for frame in frames_of(true[part::5], ["mug"], np.random.default_rng(part)):
                mapper.observe(frame["detections"])

    def ask(observer):
        while not observer.done():
            mapper.graph().check()
            mapper.save(tmp_path / "state")
            Mapper.load(tmp_path / "state")

    with ThreadPoolExecutor(3) as pool:
        observer = pool.submit(observe)
        list(pool.map(ask, [observer] * 2))
        observer.result()
    assert len(mapper.graph().objects) == pytest.approx(len(true), abs=2)


def test_merges_and_splits_reach_a_mapper():
    mapper = mapped(flat_objects())
    editor = Editor(mapper.graph())
    editor.merge_rooms("room_1", "room_2")
    editor.split_room([41])
    mapper.take_corrections(editor.graph)
    for seed in range(3):
        mapper.observe([*shaken(flat_objects(), 0.02, seed), {"id": 99, "label": "door", "center": [3, 3, 1]}])
    assert room_ids(editor.graph).items() <= room_ids(mapper.graph()).items()
