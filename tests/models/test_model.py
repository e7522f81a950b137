import json
import shutil

import pytest
from support import FLAT, STORED, bathroom, thing

import roomgraph
from roomgraph import RoomgraphError
from roomgraph.models.model import SETS, bundled_set


def test_a_model_of_version_1_opens():
    graph = roomgraph.build({"objects": bathroom()}, model=STORED / "model-v1")
    assert graph.rooms[0].type == "bathroom"
    assert graph.parent(graph.object(1)).affordance == "for toileting"


def with_nan(content):
    start = content.index(b"network.label.weight", content.index(b"network.label.weight") + 1) + 200
    return content[:start] + b"\xff" * 8 + content[start + 8 :]


def test_a_model_of_version_1_gives_the_answers_that_it_gave():
    """The answers are those of the release that wrote the folder."""
    for case in json.loads((STORED / "model-v1-answers.json").read_text("utf-8")):
        graph = roomgraph.build(case["scene"], True, model=STORED / "model-v1")
        regions = [[region.affordance, [o.id for o in graph.children(region)]] for region in graph.regions]
        assert (graph.rooms[0].type, regions) == (case["type"], case["regions"])
        assert [node.confidence for node in (*graph.rooms, *graph.regions)] == pytest.approx(case["sure"], abs=2e-3)


@pytest.fixture
def whole(tmp_path):
    return shutil.copytree(roomgraph.load_model().folder, tmp_path / "mine")


@pytest.mark.parametrize(
    "name", ["words.safetensors", "context.safetensors", "neighbours.onnx", "search_things.onnx", "search_places.onnx"]
)
def test_every_part_of_a_folder_is_its_own(whole, name):
    (whole / name).write_bytes(b"garbage")
    with pytest.raises(RoomgraphError, match=f"{name} is damaged"):
        roomgraph.build({"objects": bathroom()}, model=whole)


def test_a_whole_folder_needs_no_bundled_set(whole, monkeypatch):
    monkeypatch.setattr("roomgraph.models.model.bundled_set", None)
    house = {"objects": [thing(o.id, o.label, o.center) for o in roomgraph.read(FLAT).objects if o.label != "wall"]}
    roomgraph.build(house, model=whole).save(whole / "graph.json")
    graph = roomgraph.load(whole / "graph.json")
    assert (graph.model.name, graph.model.borrowed) == ("mine", ())
    assert len(graph.rooms) > 1
    assert graph.room(graph.find("shampoo")[0].room).type == "bathroom"


def test_a_graph_whose_model_has_moved_says_so(whole, tmp_path):
    roomgraph.build({"objects": bathroom()}, model=whole).save(tmp_path / "graph.json")
    moved = whole.rename(tmp_path / "moved")
    with pytest.raises(RoomgraphError, match="`model=`"):
        roomgraph.load(tmp_path / "graph.json").find("soap")
    assert roomgraph.load(tmp_path / "graph.json", model=moved).find("soap")


def test_a_folder_says_what_it_borrows(flat):
    graph = roomgraph.build({"objects": bathroom()}, model=STORED / "model-v1")
    assert graph.model.borrowed == ("word vectors", "room finder", "search", "scene check")
    assert "model-v1, with the research set's word vectors" in str(graph)
    assert graph.model.checksum != flat.model.checksum
    assert graph.model.folder is flat.model.folder is None
    assert roomgraph.build(roomgraph.read(FLAT), model="research") == flat


def test_the_open_set_needs_nothing_of_the_research_set(tmp_path, monkeypatch):
    shutil.copytree(SETS / "open", tmp_path / "open")
    monkeypatch.setattr("roomgraph.models.model.SETS", tmp_path)
    monkeypatch.setattr("roomgraph.models.model.bundled_set", bundled_set.__wrapped__)  # without its cache
    house = {"objects": [thing(o.id, o.label, o.center) for o in roomgraph.read(FLAT).objects if o.label != "wall"]}
    roomgraph.build(house, model="open").save(tmp_path / "graph.json")
    graph = roomgraph.load(tmp_path / "graph.json")
    assert (graph.model.name, graph.model.borrowed, graph.model.folder) == ("open", (), None)
    assert graph.room(graph.find("shampoo")[0].room).type == "bathroom"
    assert graph.to_text(200, "where is the milk?")
    assert set(roomgraph.load_model("open").card.data["files"]) <= {"ithor.jsonl", "virtualhome.jsonl"}


@pytest.mark.parametrize(("lacking", "kept"), [("room_types", "regions"), ("affordances", "room types")])
def test_a_network_for_one_task_borrows_the_other(whole, lacking, kept):
    card = json.loads((whole / "model.json").read_text())
    (whole / "model.json").write_text(json.dumps(card | {lacking: []}))
    model = roomgraph.Model(whole)
    assert {"regions", "room types"} - set(model.borrowed) == {kept}
    assert model.network_for(model.borrowed[0]) is roomgraph.load_model().room_network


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
