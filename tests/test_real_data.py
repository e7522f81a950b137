"""The research data sets and real files of each format. They can't be in the project, so these skip without them."""

import json
from dataclasses import replace

import numpy as np
import pytest
from conftest import run

from roomgraph import RoomgraphError, build, read
from roomgraph.datasets.rooms import read_rooms
from roomgraph.export import export
from roomgraph.model.features import Boxes
from roomgraph.scene import UP_TURNS
from roomgraph.understand.build import centroid_of
from roomgraph.understand.glance import glance
from roomgraph.understand.selection import select

BATHROOMS = ["0ad2d3a1-79e2-2212-9b99-a96495d9f7fe", "0ad2d3a7-79e2-2212-9a1b-8737842a24e2"]
SPARK = {"apartment_dsg": "uhumans2_apartment", "x8F5xyUWy9e_dsg": "mpcat40", "named_labels_dsg": None}


def scores(*arguments):
    return json.loads(run("eval", *arguments, "--json").stdout)


@pytest.mark.parametrize("scan", BATHROOMS)
def test_real_bathrooms(shared, scan):
    graph = build(read(shared / "formats/3rscan" / scan))
    assert [room.type for room in graph] == ["bathroom"]
    assert {"for toileting", "for shower", "for washing"} <= {region.affordance for region in graph.regions}


@pytest.mark.parametrize(
    ("path", "count", "room_type"),
    [
        ("3rscan/0a4b8ef6-a83a-21f2-8672-dce34dd0d7ca", 30, "bedroom"),
        ("scannet/scene0000_00", 67, "studio and bathroom"),
        ("ai2thor/FloorPlan1.json", 77, "kitchen"),
        ("ai2thor/FloorPlan301.json", 54, "bedroom"),
        ("conceptgraphs/obj_json_lab.json", 51, "office"),
        ("replica/room0/info_semantic.json", 92, "living room"),
        ("roomplan/room.json", 14, "living room"),
        ("spatiallm/layout.txt", 15, "bedroom"),
    ],
)
def test_real_rooms(shared, path, count, room_type):
    graph = build(read(shared / "formats" / path))
    assert len(graph.objects) + len(graph.structure) + len(graph.skipped) == count
    assert [room.type for room in graph] == room_type.split(" and ")


@pytest.mark.parametrize("path", ["pcd/tabletop.pcd", "spark_dsg/apartment_dsg.json"])
def test_numbers_without_names_are_refused(shared, path):
    with pytest.raises(RoomgraphError, match="--labels"):
        read(shared / "formats" / path)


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


def converted(tmp_path, reference, *arguments):
    run("dataset", *arguments, "-o", tmp_path / "out.jsonl")
    known = {room.scene.id: room for room in read_rooms([reference])}
    return [(room, known[room.scene.id]) for room in read_rooms([tmp_path / "out.jsonl"]) if room.scene.id in known]


def assert_same_rooms(pairs, fields):
    assert pairs
    for ours, theirs in pairs:
        assert (ours.truth.room_type, ours.place) == (theirs.truth.room_type, theirs.place)
        assert len(ours.scene.objects) == len(theirs.scene.objects)
        for a, b in zip(*(sorted(room.scene.objects, key=lambda o: o.id) for room in (ours, theirs)), strict=True):
            assert np.allclose([a.center, a.size], [b.center, b.size], atol=2e-3)
            assert [ours.extras[a.id].get(f) for f in fields] == [theirs.extras[b.id].get(f) for f in fields]


def test_scannet_from_its_download(shared, tmp_path):
    tables = (
        "--label-table",
        shared / "tables/scannetv2-labels.combined.tsv",
        "--classes",
        shared / "tables/scannet_classes.json",
    )
    pairs = converted(tmp_path, shared / "rooms/scannet.jsonl", "scannet", shared / "formats/scannet", *tables)
    assert_same_rooms(pairs, ["nyu40", "scannet20", "scannet200"])


def test_matterport3d_from_its_download(shared, tmp_path):
    pairs = converted(tmp_path, shared / "rooms/matterport3d.jsonl", "matterport3d", shared / "formats/matterport3d")
    assert_same_rooms(pairs, ["mpcat40"])


def test_3dhsg_gives_the_authors_region_centroids(shared, tmp_path):
    formats = shared / "formats"
    pairs = converted(tmp_path, shared / "rooms/3dhsg.jsonl", "3dhsg", formats / "3dhsg", "--scans", formats / "3rscan")
    rooms = {room.scene.id: room for room, _ in pairs}
    theirs = {room["scanID"]: room for room in json.loads((formats / "3dhsg/3DHSG.json").read_text()).values()}
    for scan in BATHROOMS:
        assert rooms[scan].split == "test"
        for region, true in zip(rooms[scan].truth.regions, theirs[scan]["regions"].values(), strict=True):
            members = [o for o in rooms[scan].scene.objects if o.id in region.objects]
            assert centroid_of(members) == pytest.approx(true["region_centroid"], abs=5e-4)


def test_the_authors_predictions_score_as_known(shared):
    found = scores(shared / "rooms/3dhsg.jsonl", "--predictions", shared / "labels/tbhsu_predictions.jsonl")
    keys = ("room_accuracy", "region_accuracy", "region_accuracy_per_room", "region_miou", "pair_f1", "region_f1")
    assert [found[key] for key in keys] == pytest.approx([91.7, 93.8, 93.9, 85.4, 74.8, 75.2], abs=0.06)


def test_the_bundled_model_keeps_its_scores(shared):
    people = scores(shared / "rooms/3dhsg.jsonl")
    assert people["region_accuracy"] >= 83
    assert people["pair_f1"] >= 79
    assert people["room_accuracy"] > 83
    validation = scores(shared / "rooms/scannet.jsonl", "--regions", shared / "labels/regions.jsonl", "--split", "val")
    assert validation["region_accuracy"] >= 86


@pytest.mark.parametrize(
    ("name", "key", "least"),
    [
        ("hm3d", "adjusted_rand_index", 0.6),
        ("matterport3d", "adjusted_rand_index", 0.55),
        ("scannet", "single_rooms_kept_whole", 90),
    ],
)
def test_rooms_are_found_in_real_houses(shared, name, key, least):
    assert scores(shared / f"rooms/{name}.jsonl", "--split", "val", "--buildings")[key] >= least


def test_the_frame_check_passes_every_real_room_and_catches_wrong_frames(shared):
    def is_refused(scene, boxes, frame):
        try:
            glance(
                scene,
                replace(
                    boxes, center=boxes.center @ frame, size=boxes.size @ abs(frame), centroid=boxes.center @ frame
                ),
            )
        except RoomgraphError:
            return True
        return False

    caught = []
    for number, room in enumerate(read_rooms(sorted((shared / "rooms").glob("*.jsonl")))):
        if len(boxes := Boxes.of(select(room.scene.objects)[0])):
            assert not is_refused(room.scene, boxes, np.eye(3)), room.scene.id
        if number % 5 == 0 and len(boxes) >= 10 and boxes.size.any():
            caught.append(
                [is_refused(room.scene, boxes, frame) for frame in (UP_TURNS["y"], 100 * np.eye(3), 1000 * np.eye(3))]
            )
    assert (np.mean(caught, 0) >= [0.85, 0.99, 0.99]).all()
