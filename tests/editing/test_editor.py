import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from support import bathroom, flat_objects, pieces, thing

from roomgraph import Editor, RoomgraphError, SceneGraph, build


def test_corrections_are_marked_and_undone(flat):
    editor = Editor(flat)
    assert editor.least_confident()[0].confidence == min(n.confidence for n in (*flat.rooms, *flat.regions))
    editor.set_room_type("room_1", "lounge")
    editor.set_affordance("room_1/1", "for naps")
    region = editor.move_to_new_region([4], "for reading")
    graph = editor.graph
    assert (graph.room("room_1").type, graph.region("room_1/1").affordance) == ("lounge", "for naps")
    assert graph.region(region).centroid == graph.object(4).center
    assert all(node.corrected for node in (graph.room("room_1"), graph.region("room_1/1"), graph.object(4)))
    assert graph.room("room_1") not in editor.least_confident()
    while editor.undo():
        pass
    assert editor.graph == flat


def test_a_failed_correction_changes_nothing(flat):
    editor = Editor(flat)
    with pytest.raises(RoomgraphError, match="no object with the id 999"):
        editor.move_to_room([1, 999], "room_2")
    assert (editor.graph, editor.undo()) == (flat, False)


@given(st.data())
def test_any_moves_leave_a_valid_graph(flat, data):
    editor, ids = Editor(flat), [o.id for o in flat.objects]
    for _ in range(5):
        moved = data.draw(st.lists(st.sampled_from(ids), min_size=1, max_size=8))
        region = data.draw(st.sampled_from(editor.graph.regions))
        data.draw(
            st.sampled_from(
                [
                    lambda moved, region: editor.move_to_region(moved, region.id),
                    lambda moved, region: editor.move_to_room(moved, region.room),
                    lambda moved, region: editor.move_to_new_region(moved, "others", region.room),
                ]
            )
        )(moved, region)
        graph = SceneGraph.from_dict(editor.graph.to_dict())
        assert [o.id for o in graph.objects] == ids
        assert {graph.room_of(graph.object(id)).id for id in moved} == {region.room}
        assert all(graph.children(region) for region in graph.regions)


def test_an_outline_around_objects_follows_them_and_one_from_walls_stays(flat):
    far = [o | {"id": o["id"] + 10, "center": np.add(o["center"], [6, 0, 0])} for o in bathroom(room="far")]
    editor = Editor(before := build({"objects": bathroom(room="near") + far}))
    editor.move_to_room([15], "near")
    assert shapely.contains_xy(shapely.Polygon(editor.graph.room("near").outline), 6.5, 2.2)
    assert not shapely.contains_xy(shapely.Polygon(editor.graph.room("far").outline), 6.5, 2.2)
    assert editor.graph.room("near").center != before.room("near").center

    editor = Editor(flat)
    editor.move_to_room([1], "room_5")
    assert [room.outline for room in editor.graph] == [room.outline for room in flat]


def test_merging_joins_outlines_and_ways(flat):
    editor = Editor(flat)
    editor.merge_rooms("room_2", "room_5")
    graph, room = editor.graph, editor.graph.room("room_2")
    areas = [shapely.Polygon(own.outline).area for own in (room, flat.room("room_2"), flat.room("room_5"))]
    assert areas[0] == pytest.approx(areas[1] + areas[2], rel=0.08)
    assert graph.room_of(graph.object(41)) == graph.room_at(graph.object(41).center) == room
    assert len(graph.passages) == len(flat.passages) - 1
    assert "room_5" not in room.connections


def test_splitting_gives_two_typed_rooms_with_a_way_between():
    bedroom = [thing(8, "bed", [5, 1, 0.3], [2, 1.6, 0.6]), thing(9, "nightstand", [5.8, 2.1, 0.25], [0.4, 0.4, 0.5])]
    editor = Editor(build({"objects": bathroom() + bedroom}, single_room=True))
    new = editor.split_room([8, 9])
    assert [(room.id, room.type) for room in editor.graph] == [("room_1", "bathroom"), (new, "bedroom")]
    assert editor.graph.route((1, 1, 0), 9).rooms == ("room_1", new)
    for objects, cause in (([8, 9], "all the objects"), ([1, 8], "several rooms"), ([], "at least one")):
        with pytest.raises(RoomgraphError, match=cause):
            editor.split_room(objects)


def test_an_emptied_room_goes_unless_it_has_walls(flat):
    for graph, stays in ((flat, True), (build({"objects": flat_objects()}), False)):
        editor, room = Editor(graph), graph.room_of(graph.object(41))
        editor.remove(o.id for o in graph.objects_in(room))
        assert (room.id in [own.id for own in editor.graph]) == stays
        assert len(pieces(editor.graph)) == 1


def test_a_new_label_and_a_rooms_name_are_found(flat):
    editor = Editor(flat)
    editor.relabel(4, "Klavier")
    editor.rename_room("room_4", "Ana's den")
    assert editor.graph.object(4).thing == "piano"
    assert editor.graph.find("piano")[0].object == 4
    assert editor.graph.find("Ana's den")[0].room == "room_4"
    assert editor.graph.room("room_4").type == flat.room("room_4").type


def test_redo_follows_undo_until_something_else_is_done(flat):
    editor = Editor(flat)
    editor.merge_rooms("room_1", "room_2")
    editor.split_room([4, 5])
    done = editor.graph
    assert editor.undo() and editor.undo()
    assert (editor.to_undo, editor.to_redo) == (None, "merged room_2 into room_1")
    assert editor.redo() and editor.redo() and not editor.redo()
    assert editor.graph == done
    editor.undo()
    editor.remove([4])
    assert not editor.redo()


def test_an_editor_goes_on_from_another_programs_graph(flat):
    mine, theirs = Editor(flat), Editor(flat)
    mine.move_to_new_region([4], "mine")
    theirs.move_to_new_region([41], "theirs")
    mine.rebase(theirs.graph)
    assert [mine.graph.parent(mine.graph.object(id)).affordance for id in (4, 41)] == ["mine", "theirs"]
    assert mine.undo() and mine.graph == theirs.graph
