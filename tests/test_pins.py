import json
import math

import numpy as np
import pytest
import shapely
from conftest import bathroom, partition, thing
from test_buildings import wall

from roomgraph import Editor, build, read

YAW = 0.5
COS, SIN = math.cos(YAW), math.sin(YAW)
HALF_TURN = {"x": 0, "y": 0, "z": math.sin(YAW / 2), "w": math.cos(YAW / 2)}

# A bed of 2 x 1 x 0.5 m at (1, 2, 0.25), turned by YAW, as each format that has turned boxes spells it.
TURNED_BED = {
    "scene": {"objects": [thing(1, "bed", [1, 2, 0.25], [2, 1, 0.5], yaw=YAW)]},
    "table": f"label,x,y,z,size_x,size_y,size_z,yaw\nbed,1,2,0.25,2,1,0.5,{YAW}\n",
    "spatiallm": f"bbox_0=Bbox(bed,1,2,0.25,{YAW},2,1,0.5)\n",
    "matterport3d": "ASCII 1.1\nH - - 0 0 0 0 0 1 0 1 0 1\nC 0 0 bed 11 bed\n"
    f"O 0 -1 0 1 2 0.25 {COS} {SIN} 0 {-SIN} {COS} 0 1 0.5 0.25\n",
    "3rscan": {
        "scan_id": "a",
        "segGroups": [
            {
                "objectId": 1,
                "label": "bed",
                "obb": {
                    "centroid": [1, 2, 0.25],
                    "axesLengths": [2, 0.5, 1],
                    "normalizedAxes": [COS, SIN, 0, 0, 0, 1, SIN, -COS, 0],
                },
            }
        ],
    },
    "roomplan": {
        "openings": [],
        "objects": [
            {
                "identifier": "a",
                "category": {"bed": {}},
                "dimensions": [2, 0.5, 1],
                "transform": [COS, 0, -SIN, 0, 0, 1, 0, 0, SIN, 0, COS, 0, 1, 0.25, -2, 1],
            }
        ],
    },
    "replica": {
        "objects": [
            {
                "id": 1,
                "class_name": "bed",
                "oriented_bbox": {
                    "abb": {"center": [1, 0, 0], "sizes": [2, 1, 0.5]},
                    "orientation": {"rotation": list(HALF_TURN.values()), "translation": [1 - COS, 2 - SIN, 0.25]},
                },
            }
        ]
    },
    "spark-dsg": {
        "layer_keys": [],
        "nodes": [
            {
                "id": ord("O") << 56,
                "layer": 2,
                "attributes": {
                    "type": "ObjectNodeAttributes",
                    "name": "bed",
                    "position": [1, 2, 0.25],
                    "bounding_box": {
                        "type": "RAABB",
                        "dimensions": [2, 1, 0.5],
                        "world_P_center": [1, 2, 0.25],
                        "world_R_center": HALF_TURN,
                    },
                },
            }
        ],
    },
}


@pytest.mark.parametrize("format", TURNED_BED)
def test_a_turned_box_keeps_its_turn(tmp_path, format):
    content = TURNED_BED[format]
    (tmp_path / "input").write_text(content if isinstance(content, str) else json.dumps(content))
    (bed,) = read(tmp_path / "input").objects
    assert (*bed.center, *bed.size, bed.yaw) == pytest.approx((1, 2, 0.25, 2, 1, 0.5, YAW), abs=1e-5)


def turned(objects, angle):
    cos, sin = math.cos(angle), math.sin(angle)
    turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    return [o | {"center": turn @ o["center"], "yaw": o.get("yaw", 0) + angle} for o in objects]


@pytest.mark.parametrize("angle", [0.3, 0.7, 2.0])
def test_a_room_is_judged_along_its_own_walls(angle):
    straight, askew = build({"objects": bathroom()}), build({"objects": turned(bathroom(), angle)})
    assert [r.confidence for r in askew.regions] == pytest.approx([r.confidence for r in straight.regions], abs=1.5e-3)


@pytest.mark.parametrize("angle", [0.3, 0.7, 2.0])
def test_rooms_are_found_along_the_buildings_own_walls(angle):
    from roomgraph.datasets import generated

    for seed in range(1000, 1004):
        objects = [o for room in generated.flat(6, seed) for o in room.scene.to_dict()["objects"]]
        assert partition(build({"objects": turned(objects, angle)})) == partition(build({"objects": objects}))


def test_a_stray_does_not_join_the_room_behind_a_wall():
    beds = [thing(f"a{i}", "bed", [-3.5, i, 0.3], room="a") for i in range(3)]
    desks = [thing(f"b{i}", "desk", [0.4, i, 0.4], room="b") for i in range(3)]
    scene = [*beds, *desks, thing("stray", "chair", [-0.3, 1, 0.4])]
    for walls, room in (([], "b"), ([wall("w", (0, -3), (0, 5))], "a")):
        graph = build({"objects": scene + walls})
        assert graph.room_of(graph.object("stray")).id == room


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
