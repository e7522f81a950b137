import csv
import io
import json
from collections import Counter

import numpy as np
import pytest
import shapely
from support import partition, run, thing

import roomgraph
from roomgraph import RoomgraphError, build, read
from roomgraph.export import EXPORTERS, dumps, export
from roomgraph.research.datasets.labelled import read_rooms


def test_a_new_spark_graph_opens_in_spark_dsg(flat, tmp_path):
    dsg = pytest.importorskip("spark_dsg")
    export(flat, "spark-dsg", path := tmp_path / "dsg.json")
    loaded = dsg.DynamicSceneGraph.load(str(path))
    assert sorted(node.attributes.name for node in loaded.get_layer("ROOMS").nodes) == sorted(
        room.type for room in flat
    )
    assert loaded.get_layer("REGIONS").num_nodes() == len(flat.regions)
    toilet = next(node for node in loaded.get_layer("OBJECTS").nodes if node.attributes.name == "toilet")
    assert loaded.get_node(toilet.get_parent()).attributes.name == "bathroom"
    assert toilet.attributes.metadata.get()["roomgraph"]["affordances"] == ["using the toilet"]
    assert toilet.attributes.bounding_box.dimensions == pytest.approx([0.4, 0.7, 0.78])


def test_adding_to_a_spark_graph_twice_is_adding_once(flat, tmp_path):
    export(flat, "spark-dsg", own := tmp_path / "own.json")
    graph = roomgraph.build(roomgraph.read(own))
    export(graph, "spark-dsg", once := tmp_path / "once.json", into=own)
    twice = json.loads(dumps(roomgraph.build(roomgraph.read(once)), "spark-dsg", into=once))
    assert len(twice["nodes"]) == len(json.loads(once.read_text())["nodes"])
    with pytest.raises(RoomgraphError, match="not built from this file"):
        dumps(flat, "spark-dsg", into=own)
    with pytest.raises(RoomgraphError, match="replace an input"):
        export(graph, "spark-dsg", own, into=own)


def test_3dhsg(flat):
    rooms = json.loads(dumps(flat, "3dhsg"))
    assert rooms["0"]["roomtype"] == "livingroom"
    assert [1, "sofa"] in rooms["0"]["regions"]["0"]["contents"]
    assert rooms["0"]["objects"]["1"]["context-specific affordances"] == ["sitting on", "to rest"]


def test_networkx(flat):
    networkx = pytest.importorskip("networkx")
    tree = flat.to_networkx()
    assert networkx.is_arborescence(tree)
    assert len(tree) == 1 + len(flat.rooms) + len(flat.regions) + len(flat.objects)
    assert tree.nodes["object", 1]["label"] == "sofa"


def test_csv_keeps_formulas_as_text():
    graph = roomgraph.build({"objects": [thing("@a", '=HYPERLINK("x")', [-1, 0, 0], room="+1")]})
    (row,) = csv.DictReader(io.StringIO(dumps(graph, "csv").decode()))
    assert (row["id"], row["label"], row["room"], row["x"]) == ("'@a", '\'=HYPERLINK("x")', "'+1", "-1.0")


def test_csv_reads_back_as_the_same_graph(flat, flat_file, tmp_path):
    run("export", flat_file, "--to", "csv", "-o", tmp_path / "flat.csv")
    assert partition(roomgraph.build(roomgraph.read(tmp_path / "flat.csv"))) == partition(flat)


def test_corrections_become_training_rooms(flat, tmp_path):
    editor = roomgraph.Editor(flat)
    editor.set_room_type("room_1", "den")
    export(editor.graph, "rooms", tmp_path / "rooms.jsonl")
    rooms = read_rooms([tmp_path / "rooms.jsonl"])
    assert rooms[0].truth.room_type == "den"
    assert sum(len(room.truth.regions) for room in rooms) == len(flat.regions)


SPARK = {"apartment_dsg": "uhumans2_apartment", "x8F5xyUWy9e_dsg": "mpcat40", "named_labels_dsg": None}


@pytest.mark.parametrize("name", SPARK)
def test_adding_to_a_real_spark_graph_changes_nothing_else(shared, tmp_path, name):
    dsg = pytest.importorskip("spark_dsg")
    own = shared / f"formats/spark_dsg/{name}.json"
    graph = build(read(own, labels=SPARK[name] and own.parent / f"label_spaces/{SPARK[name]}_label_space.yaml"))
    export(graph, "spark-dsg", out := tmp_path / "out.json", into=own)
    before, after = json.loads(own.read_text()), json.loads(out.read_text())
    assert after.get("mesh_edges") == before.get("mesh_edges")
    for old, new in zip(before["nodes"], after["nodes"], strict=False):
        changed = {key for key, value in new["attributes"].items() if old["attributes"].get(key) != value}
        assert changed <= ({"metadata", "name"} if old["layer"] == 4 else {"metadata"})
    loaded = dsg.DynamicSceneGraph.load(str(out))
    assert loaded.get_layer("OBJECTS").num_nodes() == len(graph.objects) + len(graph.structure) + len(graph.skipped)
    assert loaded.num_nodes() == len(before["nodes"]) + len(graph.regions)
    for o in graph.objects:
        node = loaded.get_node(o.id)
        assert all(loaded.get_node(parent).layer.layer == 3 for parent in node.parents())
        assert node.attributes.metadata.get()["roomgraph"]["region"] == o.region


def test_no_control_code_reaches_the_terminal(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"objects": [thing(1, "\x1b[31mbed\x9b\x7f", [0, 0, 0.3])]}))
    for to in EXPORTERS.keys() - {"glb"}:  # which is refused on a terminal
        assert not set(run("export", tmp_path / "a.json", "--to", to).stdout) & set("\x1b\x9b\x7f")
    assert (
        json.loads(run("build", tmp_path / "a.json", "-o", "-").stdout)["objects"][0]["label"] == "\x1b[31mbed\x9b\x7f"
    )


def test_exports_show_the_passages(flat):
    way = flat.passages[0]
    first, second = way.rooms
    row = next(csv.DictReader(io.StringIO(dumps(flat, "passages").decode())))
    assert (row["room"], row["to_room"], row["kind"], float(row["x"])) == (first, second, "door", way.position[0])
    assert f"[{second}] (door)" in flat.to_text()
    rooms = [node for node in json.loads(dumps(flat, "spark-dsg"))["nodes"] if node["layer"] == 4]
    assert sum(len(node["attributes"]["metadata"]["roomgraph"]["passages"]) for node in rooms) == 2 * len(flat.passages)
    pytest.importorskip("networkx")
    edge = flat.to_networkx(passages=True).edges[("room", second), ("room", first)]
    assert [own["position"] for own in edge["passages"]] == [way.position]


@pytest.mark.parametrize("name", ["flat.gltf", "flat.glb"])
def test_gltf_opens_in_another_library_with_names_and_places(flat, tmp_path, name):
    trimesh = pytest.importorskip("trimesh")
    for _ in range(2):  # the second time over its own file
        export(flat, "gltf", tmp_path / name)
    scene, sofa = trimesh.load(tmp_path / name), flat.object(1)
    frame, mesh = scene.graph["sofa"]
    bounds = trimesh.transform_points(scene.geometry[mesh].vertices, frame) @ [[1, 0, 0], [0, 0, 1], [0, -1, 0]]
    assert [*bounds.mean(0), *np.ptp(bounds, axis=0)] == pytest.approx([*sofa.center, *sofa.size], abs=1e-4)
    assert {"living room [room_1]", "sitting area [room_1/1]"} <= set(scene.graph.nodes)
    assert not roomgraph.diff(flat, roomgraph.build(roomgraph.read(tmp_path / name)))


def test_geojson_has_the_plan(flat):
    features = json.loads(dumps(flat, "geojson"))["features"]
    counts = Counter(feature["properties"]["layer"] for feature in features)
    nodes = {"room": flat.rooms, "region": flat.regions, "object": flat.objects, "passage": flat.passages}
    assert counts == {layer: len(own) for layer, own in (nodes | {"wall": flat.structure}).items()}
    shapes = {
        (f["properties"]["layer"], f["properties"].get("id")): shapely.geometry.shape(f["geometry"]) for f in features
    }
    assert shapes["room", "room_5"].contains(shapes["object", "41"].centroid)
    assert all(shape.is_valid and (not shape.area or shape.exterior.is_ccw) for shape in shapes.values())
