import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import FLAT, STORED, flat_objects, house_objects, renumbered, room_ids, run, shaken, turned

import roomgraph
from roomgraph import Editor, RoomgraphError, SceneGraph, WouldOverwrite, build, load

SCENE = roomgraph.read(FLAT).to_dict()


def of(objects, previous=None):
    return build({"objects": objects}, previous=previous, up="z", units="m")


def contents(graph):
    """What it says of each object, by the object's label and size, which no renumbering or turn changes."""
    rooms = {o: graph.room_of(o) for o in graph.objects}
    facts = [(o.label, o.size, r.id, r.type, r.name, o.region, graph.parent(o).affordance) for o, r in rooms.items()]
    return sorted(facts, key=str)


@pytest.mark.parametrize("seed", range(3))
def test_noise_changes_no_id_and_no_type(seed):
    objects = house_objects(seed)
    first = graph = of(objects)
    for step in range(4):
        graph = of(shaken(objects, 0.02, step), graph)
    same = [room_ids(graph)[id] == room for id, room in room_ids(first).items()]
    assert np.mean(same) > 0.97
    assert np.mean([graph.object(o.id).region == o.region for o in first.objects]) > 0.9
    assert [r.type for r in graph if r.id in room_ids(first).values()] == [
        first.room(r.id).type for r in graph if r.id in room_ids(first).values()
    ]


def test_an_id_is_never_given_again():
    rooms = room_ids(first := of(flat_objects()))
    last = first.rooms[-1].id
    second = SceneGraph.from_dict(of([o for o in flat_objects() if rooms[o["id"]] != last], first).to_dict())
    third = of(flat_objects(), second)
    ids = [{node.id for node in graph.rooms + graph.regions} for graph in (first, second, third)]
    assert last in ids[0] - ids[1]
    assert len(third.rooms) == len(first.rooms)
    assert not (ids[0] - ids[1]) & ids[2]


def test_the_larger_part_keeps_the_id_through_a_merge_and_a_split(flat):
    merged = build(SCENE, single_room=True, previous=flat)
    largest = max(flat, key=lambda room: len(flat.objects_in(room)))
    assert [room.id for room in merged] == [largest.id]
    assert len({r.id for r in merged.regions} & {r.id for r in flat.regions}) > 0.6 * len(flat.regions)
    parted = build(SCENE, previous=merged)
    assert parted.room_of(parted.object(flat.objects_in(largest)[0].id)).id == largest.id
    assert {room.id for room in parted} & {room.id for room in flat} == {largest.id}


def test_an_empty_room_goes_on_by_its_walls(flat):
    gone = {o.id for o in flat.objects_in(flat.room("room_5")) if o.thing != "door"}
    bare = build(SCENE | {"objects": [o for o in SCENE["objects"] if o["id"] not in gone]}, previous=flat)
    assert {room.id for room in build(SCENE, previous=bare)} == {room.id for room in flat}


def corrected(graph):
    editor = Editor(graph)
    editor.set_room_type("room_4", "guest room")
    editor.rename_room("room_5", "Ana's")
    editor.set_affordance("room_1/1", "for naps")
    editor.move_to_new_region([4], "for reading")
    editor.move_to_room([10], "room_3")
    editor.relabel(41, "bidet")
    editor.remove([43])
    editor.merge_rooms("room_3", "room_2")
    editor.split_room([o.id for o in editor.graph.children(editor.graph.region("room_1/2"))])
    return editor.graph


@pytest.mark.parametrize("change", ["none", "noise", "ids", "frame"])
def test_every_kind_of_correction_carries_over(flat, change):
    graph = before = corrected(flat)
    for step in range(2):
        objects = SCENE["objects"]
        objects = shaken(objects, 0.01, step) if change == "noise" else objects
        objects = renumbered(objects, step) if change in ("ids", "frame") else objects
        objects = turned(objects, 1 + step) if change == "frame" else objects
        graph = of(objects, SceneGraph.from_dict(graph.to_dict()))
        graph.check()
        said = [fact for fact in contents(before) if fact[3] == "guest room" or fact[6] in ("for naps", "for reading")]
        assert set(said) <= set(contents(graph))
        assert [fact[:3] for fact in contents(graph)] == [fact[:3] for fact in contents(before)]
        assert graph.room("room_5").name == "Ana's"
        assert [(o.label, o.reason) for o in graph.skipped] == [("sink", "removed by a correction")]
        assert not graph.notes


def test_a_correction_waits_while_its_room_is_out_of_sight():
    editor = Editor(of(flat_objects()))
    bath = editor.graph.room_of(editor.graph.object(41))
    editor.set_room_type(bath.id, "wet room")
    without = of([o for o in flat_objects() if room_ids(editor.graph)[o["id"]] != bath.id], editor.graph)
    assert "1 correction" in without.notes[0]
    assert "wet room" not in [room.type for room in without]
    again = of(flat_objects(), without)
    assert again.room_of(again.object(41)).type == "wet room"


def test_corrections_stay_out_of_another_building(flat):
    other = of(house_objects(5), corrected(flat))
    assert not any(node.corrected for node in (*other.rooms, *other.regions, *other.objects))
    assert not other.skipped
    assert not {room.id for room in other} & {room.id for room in flat}


def test_a_thing_that_was_carried_off_leaves_its_corrected_region(flat):
    editor = Editor(flat)
    editor.move_to_new_region([4], "for reading")
    moved = [o | {"center": flat.object(41).center} if o["id"] == 4 else o for o in SCENE["objects"]]
    graph = of(moved, editor.graph)
    assert graph.room_of(graph.object(4)).id == "room_5"


def test_the_corrections_of_a_released_graph_carry_over():
    old = load(STORED / "graph-v1.json")
    boxes = [
        {"id": o.id, "label": o.label, "center": o.center, "size": o.size, "yaw": o.yaw}
        for o in old.objects + old.structure
    ]
    new = of(boxes, old)
    assert old.corrections
    assert {(r.id, r.type) for r in new if r.corrected} == {(r.id, r.type) for r in old if r.corrected}
    assert {r.affordance for r in new.regions if r.corrected} == {r.affordance for r in old.regions if r.corrected}
    assert {o.id: o.region for o in new.objects if o.corrected} == {o.id: o.region for o in old.objects if o.corrected}


def test_a_rebuild_may_replace_its_own_file(flat, flat_file):
    corrected(flat).save(flat_file)
    with pytest.raises(WouldOverwrite):
        flat.save(flat_file)
    run("build", FLAT, "--previous", flat_file, "-o", flat_file)
    assert load(flat_file).room("room_4").type == "guest room"
    assert "--previous" in run("build", FLAT, FLAT, "--previous", flat_file, ok=False).stderr


@settings(max_examples=25)
@given(st.data(), st.booleans())
def test_any_corrections_are_the_same_after_a_rebuild(flat, data, has_walls):
    objects = SCENE["objects"] if has_walls else flat_objects()
    editor = Editor(flat if has_walls else of(objects))
    for _ in range(4):
        graph = editor.graph
        a, b = (data.draw(st.sampled_from(graph.rooms)) for _ in range(2))
        some = data.draw(st.lists(st.sampled_from([o.id for o in graph.objects_in(a) or graph.objects]), min_size=1))
        region = data.draw(st.sampled_from(graph.regions)).id
        choices = {
            "merge_rooms": (a.id, b.id),
            "split_room": (some,),
            "move_to_room": (some, b.id),
            "move_to_region": (some, region),
            "move_to_new_region": (some, "for tests"),
            "remove": (some[:2],),
            "set_room_type": (a.id, "den"),
        }
        name = data.draw(st.sampled_from(sorted(choices)))
        try:
            getattr(editor, name)(*choices[name])
        except RoomgraphError:
            assert editor.graph is graph
    before, after = editor.graph, of(objects, editor.graph)
    after.check()
    assert [o.id for o in after.objects] == [o.id for o in before.objects]
    assert np.mean([room_ids(after)[id] == room for id, room in room_ids(before).items()]) > 0.9
    assert all(after.object(o.id).region == o.region for o in before.objects if o.corrected)
    assert all(room.id in after.room(other).connections for room in after for other in room.connections)


def test_a_merged_room_keeps_what_was_said_of_the_one_that_stayed(flat):
    editor = Editor(flat)
    for id, type in (("room_2", "study"), ("room_4", "gym")):
        editor.set_room_type(id, type)
    editor.merge_rooms("room_2", "room_4")
    without_walls = of(flat_objects(), editor.graph)
    assert build(SCENE, previous=editor.graph).room("room_2").type == without_walls.room("room_2").type == "study"


def test_a_room_of_one_object_stays():
    objects = house_objects(1)
    graph = of(objects)
    for o in graph.objects[::25]:
        editor = Editor(graph)
        new = editor.split_room([o.id])
        assert room_ids(of(objects, editor.graph))[o.id] == new
