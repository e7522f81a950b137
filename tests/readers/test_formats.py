import json

import numpy as np
import pytest
from support import FLAT, SCENE, bathroom, run, same_boxes, thing

from roomgraph import RoomgraphError, build, read, read_all
from roomgraph.research.benchmark.samples import WRITERS


def test_up_and_units_are_applied_and_recorded(tmp_path):
    objects = [
        o | {"center": [1000 * x, 1000 * z, -1000 * y], "size": [1000 * w, 1000 * h, 1000 * d]}
        for o in bathroom()
        for (x, y, z), (w, d, h) in [(o["center"], o["size"])]
    ]
    (path := tmp_path / "scene.json").write_text(json.dumps({"objects": objects}))
    scene = read(path, up="Y", units="mm")
    same_boxes(scene)
    assert np.allclose(np.array(build(scene).transform) @ [*objects[0]["center"], 1], [*SCENE.objects[0].center, 1])


def both_ways(tmp_path, data):
    """The graph from a file, once it is known to be that from the mapping."""
    (tmp_path / "scene.json").write_text(json.dumps(data))
    assert build(read(tmp_path / "scene.json")) == build(data)
    return build(data)


def scored(*scores):
    return {"objects": [o | {"score": score} for o, score in zip(bathroom(), scores, strict=False)]}


def test_percent_and_degrees_in_a_file_and_in_a_mapping(tmp_path):
    assert [o.id for o in both_ways(tmp_path, scored(90, 10, 0.4)).skipped] == [2, 3]
    assert both_ways(tmp_path, {"objects": bathroom(yaw=180)}).object(1).yaw == pytest.approx(np.pi)


@pytest.mark.parametrize("scores", [(0.9, 0.95, 2.5), (0.9, 0.95, 85), (3, 4, 5), (90, 80, 700)])
def test_an_odd_score_is_named(scores):
    with pytest.raises(RoomgraphError, match=f"the score {scores[2]} of 3 is odd"):
        build(scored(*scores))


def test_a_rooms_name_is_one_room_however_its_accents_are_encoded(tmp_path):
    objects = [o | {"room": ["K\u00fcche", "Ku\u0308che", -1][o["id"] % 3]} for o in bathroom()]
    graph = both_ways(tmp_path, {"objects": objects, "rooms": [{"id": "Ku\u0308che", "name": "K"}]})
    assert [(room.id, room.name) for room in graph] == [("K\u00fcche", "K")]


def test_fields_that_change_the_meaning_are_read_under_their_usual_names(tmp_path):
    objects = [o | {"Storey": 3, "room_id": "wc", "confidence": 0.9 / o["id"]} for o in bathroom()]
    graph = both_ways(tmp_path, {"objects": objects})
    assert (graph.rooms[0].id, graph.rooms[0].floor, len(graph.objects)) == ("wc", 3, 1)
    in_cm = [thing(o["id"], o["label"], [100 * o["center"][i] for i in (0, 2, 1)]) for o in bathroom()]
    graph = both_ways(tmp_path, {"objects": in_cm, "up": "Y", "units": "centimeters"})
    assert graph.object(5).center == (0.5, -2.2, 1)
    with pytest.raises(RoomgraphError, match="of 2 scenes"):
        build({"objects": [o | {"scan_id": o["id"] % 2} for o in bathroom()]})


def test_hidden_twins_in_a_scans_folder_are_passed_over(tmp_path):
    for name in ("scannet", "3rscan"):
        folder = WRITERS[name](SCENE, tmp_path)
        for file in list(folder.iterdir()):
            (folder / f"._{file.name}").write_bytes(b"\0\5\26\7")
        same_boxes(read(folder))


def test_a_scan_with_no_objects_is_one_failure(tmp_path):
    folder = WRITERS["scannet"](SCENE, tmp_path)
    (folder / "scene0001_00.aggregation.json").write_text('{"segGroups": []}')
    done = run("build", folder, FLAT, ok=False)
    assert "lists no objects" in done.stderr
    assert "flat: 5 rooms" in done.stdout


def test_scannet_plus_plus_boxes(tmp_path):
    groups = json.loads((WRITERS["3rscan"](SCENE, tmp_path) / "semseg.v2.json").read_text())["segGroups"]
    (tmp_path / "segments_anno.json").write_text(json.dumps({"sceneId": "a", "segGroups": groups}))
    same_boxes(scene := read(tmp_path / "segments_anno.json"))
    assert scene.id == "a"


def dsg(tmp_path, *nodes):
    """Each node is its letter, its layer and its further attributes."""
    listed = [
        {
            "id": ord(letter) << 56 | i,
            "layer": layer,
            "attributes": {"type": "KhronosObjectAttributes", "position": [i, 0, 0.4]} | more,
        }
        for i, (letter, layer, more) in enumerate(nodes)
    ]
    (tmp_path / "dsg.json").write_text(json.dumps({"layer_keys": [], "nodes": listed}))
    return tmp_path / "dsg.json"


def test_clios_segments_are_not_objects_and_its_mask_ids_not_classes(tmp_path):
    named = dsg(tmp_path, ("s", 1, {"name": "bed"}), ("s", 1, {"name": "bed"}), ("O", 2, {"name": "bed"}))
    assert len(read(named).objects) == 1
    for unnamed in ({}, {"semantic_label": 3}):
        with pytest.raises(RoomgraphError, match="need naming first"):
            read(dsg(tmp_path, ("s", 1, unnamed), ("O", 2, unnamed)), labels={3: "bed"})


def test_what_khronos_says_has_gone_is_skipped(tmp_path):
    chairs = [("O", 2, {"name": "chair", "last_observed_ns": times}) for times in ([5], [5, 2**64 - 1], [])]
    graph = build(read(dsg(tmp_path, *chairs)))
    assert [(o.id & 255, o.reason) for o in graph.skipped] == [(0, "no longer there")]
    assert len(graph.objects) == 2


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.yaml", "label_names:\n  - {label: 5, name: bed}\n"),
        ("a.csv", "name,red,green,blue,id\nbed,1,2,3,5\n"),
        ("a.csv", "\ufeffMy classes\nID;Name\n\n5;bed\n"),
        ("a.csv", "5,bed\n"),
        ("a.json", '{"5": "bed"}'),
        ("a.json", '{"bed": 5}'),
        ("a.json", '["a", "b", "c", "d", "e", "bed"]'),
    ],
)
def test_names_for_class_numbers(tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    (tmp_path / "scene.csv").write_text("label,x,y,z\n5,0,0,0\n9,1,0,0\n")
    scene = read(tmp_path / "scene.csv", labels=tmp_path / name)
    assert [o.label for o in scene.objects] == ["bed", ""]
    assert "no name for 9" in scene.notes[0]


def test_spatiallm_doors_follow_their_walls(tmp_path):
    (path := tmp_path / "layout.txt").write_text("door_0=Door(wall_0,0,1,1,0.9,2)\nwall_0=Wall(0,0,0,0,4,0,2.5,0)\n")
    wall, door = read(path).objects
    assert (wall.center, wall.size, door.size) == ((0, 2, 1.25), (4, 0, 2.5), (0.9, 0, 2))
    assert wall.yaw == door.yaw == pytest.approx(np.pi / 2)


def test_jsonl(tmp_path):
    (path := tmp_path / "two.jsonl").write_text("\n\n".join(json.dumps({"id": i, "objects": bathroom()}) for i in "ab"))
    assert [scene.id for scene in read_all(path)] == ["a", "b"]
    with pytest.raises(RoomgraphError, match="read_all"):
        read(path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '{"cube": "sofa", "Plane.002": "Wand"}'),
        ("a.csv", "label,thing\nCUBE,sofa\nPlane.002,wall\n"),
        ("a.csv", "\ufeffMy names\n\nThing;Name\nsofa;Cube\nwall;plane.002\n"),
        ("a.csv", "Cube\tsofa\nPlane.002\twall\n"),
        ("a.yaml", "Cube: sofa\nPlane.002: wall\n"),
    ],
)
def test_any_label_can_be_mapped_to_a_thing(tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    (tmp_path / "scene.csv").write_text("label,x,y,z\nCube.001,0,0,0\nPlane.001,1,0,0\nPlane.002,2,0,0\n")
    graph = build(read(tmp_path / "scene.csv", labels=tmp_path / name))
    assert [(o.label, o.thing) for o in graph.objects] == [("Cube.001", "sofa"), ("Plane.001", None)]
    assert [(o.label, o.thing) for o in graph.structure] == [("Plane.002", "wall")]
    assert graph.find("couch")[0].seen
