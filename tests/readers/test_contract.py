import contextlib
import json
import math
import random
import re

import numpy as np
import pytest
from support import SCENE, bathroom, mutate, same_boxes, thing

from roomgraph import RoomgraphError, Scene, build, read
from roomgraph.geometry.frames import UNITS, UP_TURNS
from roomgraph.readers.registry import FORMATS
from roomgraph.research.benchmark.samples import WRITERS

NO_SIZES = ("conceptgraphs", "procthor")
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


@pytest.mark.parametrize("format", ["quest", "gltf", "usd", "ifc", "gazebo", "bag", "frames"])
def test_a_turned_box_that_is_written_keeps_its_turn(tmp_path, format):
    needs(format)
    (bed,) = read(WRITERS[format](Scene.from_dict(TURNED_BED["scene"]), tmp_path)).objects
    assert (*bed.center, *bed.size, bed.yaw) == pytest.approx((1, 2, 0.25, 2, 1, 0.5, YAW), abs=1e-4)


def needs(format):
    if library := {"usd": "pxr", "ifc": "ifcopenshell", "bag": "rosbags"}.get(format):
        pytest.importorskip(library)


@pytest.fixture(params=FORMATS)
def sample(request, tmp_path):
    needs(request.param)
    path = WRITERS[request.param](SCENE, tmp_path)
    labels = json.loads((tmp_path / "names.json").read_text()) if request.param in ("ply", "pcd", "npz") else None
    return request.param, path, labels


def test_objects_come_back_where_they_were(sample):
    name, path, labels = sample
    scene = read(path, labels=labels)
    same_boxes(scene, sizes=name not in NO_SIZES)
    assert read(path, format=name, labels=labels) == scene
    assert build(scene).rooms[0].type == "bathroom"


def test_the_content_decides_not_the_name(sample):
    _, path, labels = sample
    same_boxes(read(path.rename(path.with_name("renamed")), labels=labels), sizes=False)


def test_other_formats_readers_refuse_it(sample):
    name, path, labels = sample
    for other in FORMATS.keys() - {name, "scene"}:  # that takes any list
        with contextlib.suppress(RoomgraphError):
            assert not read(path, format=other, labels=labels).objects


@pytest.mark.filterwarnings("error")
def test_any_damage_gives_a_graph_or_our_error(sample, rounds=150):
    name, path, labels = sample
    rng, refusals = random.Random(name), 0
    for _ in range(rounds):
        file = rng.choice(sorted(path.iterdir())) if path.is_dir() else path
        whole = file.read_bytes()
        file.write_bytes(mutate(whole, rng))
        try:
            scene = read(path, labels=labels)
        except RoomgraphError as error:
            assert str(error).startswith(str(path))
            refusals += 1
        else:
            with contextlib.suppress(RoomgraphError):
                build(scene).to_json()
        file.write_bytes(whole)
    assert refusals


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (b"\xdd\x09\0\0\0SPARK_DSG\xdd\x04", "save it as a .json file"),
        ('{"objects": [{"id": 1, "la', "cut short"),
        ("Dear Sir,\nthank you", "unknown format"),
        ('{"things": [{"a": 1}]}', "The fields are: a. Say which"),
        ('{"objects": [{"id": 1, "label": "bed"}]}', "x, y, z. The fields are: id, label"),
        ('{"objects": [{"id": 1, "label": "bed", "center": [0, 0]}]}', "no field is known"),
        ('{"objects": [{"id": 1, "label": "bed", "center": [0, NaN, 0]}]}', "finite"),
        (json.dumps({"objects": bathroom() * 2}), "two objects have the id 1"),
        pytest.param("[" * 200_000, "nested", id="brackets"),
        ("ply\nformat ascii 1.0\nelement vertex 2000000000\nproperty float x\nend_header\n", "limit"),
        ("ply\nformat binary_little_endian 1.0\nelement vertex 2000\nproperty float x\nend_header\n", "cut short"),
        (
            "ply\nformat ascii 1.0\nelement vertex 1\n"
            + "".join(f"property float {a}\n" for a in "xyz")
            + "end_header\n0 0 0\n",
            "segmentation",
        ),
        ("VERSION 0.7\nFIELDS x y z\nPOINTS 100000000\nDATA binary\n", "cut short"),
        ("bbox_0=Bbox(bed,__import__('os'),0,0,0,1,1,1)", "line 1"),
        ("id,label,x,y,z\n1,5,0,0,0\n", "`labels=`"),
        ("id,label,x,y\n1,bed,0,0\n", "objects' z. The fields are: id, label, x, y"),
        ("id,label,x,y,z\n1,bed,0,5,0,0\n", "line 2 has more cells"),
        ("id,label,x,y,z\n1,bed,0,,0\n", "line 2: column y"),
        ('id,label,x,y,z\n1,bed,"1,234",0.5,0\n', "fraction or over a thousand"),
        ("id,label,x,y,z\n1,café,0,0,0\n".encode("cp1252"), "CSV UTF-8"),
        ("id,label,x,y,z\n1,bed,0,0,0\n".encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_bad_input_names_the_file_and_the_cause(tmp_path, content, cause):
    (path := tmp_path / "input.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(RoomgraphError, match=rf"input\.txt: .*{re.escape(cause)}"):
        read(path)


@pytest.mark.parametrize(("up", "units"), [("x", "ft"), ("-y", 2.5), ("z", "m"), ((0.3, 0.1, -0.9), "m")])
def test_up_and_units_overrule_every_format(sample, up, units):
    name, path, labels = sample
    usual, scene = read(path, labels=labels), read(path, labels=labels, up=up, units=units)
    change = np.array(scene.transform) @ np.linalg.inv(usual.transform)
    direction = UP_TURNS[up][2] if up in UP_TURNS else np.divide(up, np.linalg.norm(up))
    assert np.array(scene.transform)[:3, :3] @ direction == pytest.approx([0, 0, UNITS.get(units, units)])
    assert scene.up_known and scene.units_known
    is_exact = up in UP_TURNS  # a cloud's box along other axes is another box
    for old, new in zip(usual.objects, scene.objects, strict=True):
        assert new.center == pytest.approx((change @ [*old.center, 1])[:3], abs=1e-4 if is_exact else 0.3)
        if is_exact and name not in NO_SIZES:
            height = (np.abs(change[:3, :3]) @ old.size)[2]
            assert (new.size[2], np.prod(new.size)) == pytest.approx(
                (height, np.prod(old.size) * abs(np.linalg.det(change))), rel=1e-3
            )
