import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from support import bathroom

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
