import json

import numpy as np
import pytest
from support import SCENE, bathroom, same_boxes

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


def test_a_stated_axis_is_not_turned_twice(tmp_path):
    path = WRITERS["roomplan"](SCENE, tmp_path)
    assert read(path, up="y") == read(path)
    with pytest.raises(RoomgraphError, match="states that y is up"):
        read(path, up="z")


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
