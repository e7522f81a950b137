"""Walking, saving, loading and correcting a graph."""

import json
import math
import shutil
from pathlib import Path

import pytest
from conftest import bathroom
from hypothesis import given
from hypothesis import strategies as st

import roomgraph
from roomgraph import Editor, RoomgraphError, SceneGraph

STORED = Path(__file__).with_name("stored")


def test_parents_and_children_agree(flat):
    assert flat.children(flat) == tuple(flat)
    for node in (*flat.rooms, *flat.regions, *flat.objects):
        assert node in flat.children(flat.parent(node))
    assert "nightstand area (for convenience)" in str(flat)


def test_a_saved_graph_comes_back(flat, flat_file):
    assert roomgraph.load(flat_file) == flat
    assert json.loads(flat_file.read_text()) == flat.to_dict()


def test_a_graph_of_version_1_opens_whole():
    graph = roomgraph.load(STORED / "graph-v1.json")
    assert graph.to_dict() == json.loads((STORED / "graph-v1.json").read_text())
    assert graph.corrected


def test_a_model_of_version_1_opens():
    graph = roomgraph.build({"objects": bathroom()}, model=STORED / "model-v1")
    assert graph.rooms[0].type == "bathroom"
    assert graph.parent(graph.object(1)).affordance == "for toileting"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data.update(version=2), "format version 2"),
        (lambda data: data.update(format="other"), "not a roomgraph file"),
        (lambda data: data["regions"].pop(0), "region 'room_1/1' is missing"),
        (lambda data: data["rooms"].pop(0), "room 'room_1' is missing"),
        (lambda data: data["objects"].append(data["objects"][0]), "two objects"),
        (lambda data: data["rooms"][0].update(confidence=math.nan), "confidence"),
        (lambda data: data["regions"][0].update(centroid=[math.inf, 0, 0]), "finite"),
    ],
)
def test_a_newer_or_damaged_graph_is_refused(flat, change, cause):
    change(data := flat.to_dict())
    with pytest.raises(RoomgraphError, match=cause):
        SceneGraph.from_dict(data)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("model.json", lambda content: content.replace(b'"version": 1', b'"version": 9'), "format version 9"),
        ("model.json", lambda content: content.replace(b'"room_types": [', b'"room_types": ["x",'), "doesn't fit"),
        ("network.onnx", lambda content: content[:5000], "damaged"),
        ("network.onnx", lambda content: with_nan(content), "not all finite"),
    ],
)
def test_a_newer_or_damaged_model_is_refused(tmp_path, name, change, cause):
    folder = shutil.copytree(STORED / "model-v1", tmp_path / "model")
    (folder / name).write_bytes(change((folder / name).read_bytes()))
    with pytest.raises(RoomgraphError, match=cause):
        roomgraph.load_model(folder)


def with_nan(content):
    start = content.index(b"network.label.weight", content.index(b"network.label.weight") + 1) + 200
    return content[:start] + b"\xff" * 8 + content[start + 8 :]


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
