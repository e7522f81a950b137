import json
import math

import pytest
from support import STORED

import roomgraph
from roomgraph import RoomgraphError, SceneGraph


def test_parents_and_children_agree(flat):
    assert flat.children(flat) == tuple(flat)
    for node in (*flat.rooms, *flat.regions, *flat.objects):
        assert node in flat.children(flat.parent(node))
    assert "nightstand area (for convenience)" in str(flat)


def test_a_saved_graph_comes_back(flat, flat_file):
    assert roomgraph.load(flat_file) == flat
    assert json.loads(flat_file.read_text()) == flat.to_dict()


def holds(new, old):
    """Whether all that `old` says stands in `new`."""
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_a_graph_of_version_1_opens_whole(tmp_path):
    graph = roomgraph.load(STORED / "graph-v1.json")
    assert holds(graph.to_dict(), json.loads((STORED / "graph-v1.json").read_text()) | {"version": 2})
    assert (graph.corrected, graph.model, graph.passages) == (True, None, ())
    assert graph.room(graph.find("shampoo")[0].room).type == "bathroom"
    graph.save(tmp_path / "again.json")
    assert roomgraph.load(tmp_path / "again.json") == graph


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data.update(version=3), "format version 3"),
        (lambda data: data.update(format="other"), "not a roomgraph file"),
        (lambda data: data["regions"].pop(0), "region 'room_1/1' is missing"),
        (lambda data: data["rooms"].pop(0), "room 'room_1' is missing"),
        (lambda data: data["passages"][0].update(rooms=["room_1", "attic"]), "no room with the id 'attic'"),
        (lambda data: data["objects"][0].update(holder=999), "no object with the id 999"),
        (lambda data: data["objects"].append(data["objects"][0]), "two objects"),
        (lambda data: data["rooms"][0].update(confidence=math.nan), "confidence"),
        (lambda data: data["regions"][0].update(centroid=[math.inf, 0, 0]), "finite"),
    ],
)
def test_a_newer_or_damaged_graph_is_refused(flat, change, cause):
    change(data := flat.to_dict())
    with pytest.raises(RoomgraphError, match=cause):
        SceneGraph.from_dict(data)
