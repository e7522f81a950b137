"""One contract for every reader, then what is particular to each."""

import contextlib
import io
import json
import random
import re
import zipfile

import numpy as np
import pytest
from conftest import bathroom

from roomgraph import RoomgraphError, Scene, build, read, read_all
from roomgraph.benchmark.samples import WRITERS, cloud, write_ply
from roomgraph.labels import normalize
from roomgraph.readers.formats import FORMATS

SCENE = Scene.from_dict({"objects": bathroom()})


@pytest.fixture(params=FORMATS)
def sample(request, tmp_path):
    path = WRITERS[request.param](SCENE, tmp_path)
    labels = json.loads((tmp_path / "names.json").read_text()) if request.param in ("ply", "pcd", "npz") else None
    return request.param, path, labels


def same_boxes(scene, sizes=True):
    assert [normalize(o.label) for o in scene.objects] == [o.label for o in SCENE.objects]
    assert np.allclose([o.center for o in scene.objects], [o.center for o in SCENE.objects], atol=1e-4)
    assert not sizes or np.allclose([o.size for o in scene.objects], [o.size for o in SCENE.objects], atol=1e-4)


def test_objects_come_back_where_they_were(sample):
    name, path, labels = sample
    scene = read(path, labels=labels)
    same_boxes(scene, sizes=name != "conceptgraphs")
    assert read(path, format=name, labels=labels) == scene
    assert build(scene).rooms[0].type == "bathroom"


def test_the_content_decides_not_the_name(sample):
    _, path, labels = sample
    same_boxes(read(path.rename(path.with_name("renamed")), labels=labels), sizes=False)


def test_other_formats_readers_refuse_it(sample):
    name, path, labels = sample
    for other in FORMATS.keys() - {name}:
        with contextlib.suppress(RoomgraphError):
            assert not read(path, format=other, labels=labels).objects


def mutate(content, rng):
    spot = rng.randrange(min(len(content), rng.choice([300, 10**9])))
    tokens = list(re.finditer(rb'-?\d[\d.]*|"\w+"|\[[^\[\]]*\]|\{[^{}]*\}', content[:5000])) or [re.match(b"", content)]
    token = rng.choice(tokens)
    odd = rng.choice(
        [b"-1", b"0", b"1e999", b"1e300", b"NaN", b"null", b'""', b"[]", b"{}", b"9" * 25, b"true", b'"\\ud800"', b""]
    )
    return rng.choice(
        [
            content[:spot],
            content[:spot] + rng.randbytes(1) + content[spot + 1 :],
            content[:spot] + content[spot + rng.randint(1, 40) :],
            content[:spot] + content[max(spot - 40, 0) :],
            *[content[: token.start()] + odd + content[token.end() :]] * 4,
        ]
    )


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
        ('{"objects": [{"id": 1, "la', "cut short"),
        ("Dear Sir,\nthank you", "unknown format"),
        ('{"things": []}', "unknown format"),
        ('{"objects": [{"id": 1, "label": "bed"}]}', "missing required field `center`"),
        ('{"objects": [{"id": 1, "label": "bed", "center": [0, 0]}]}', "length 3"),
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
        ("id,label,x,y,z\n1,5,0,0,0\n", "--labels"),
        ("id,label,x,y\n1,bed,0,0\n", "no column for z"),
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


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace("\n", "\n,,[m],[m],[m],m,m,m\n", 1) + "Total,,4.6,3.4,4.4,,,\n",
        lambda text: "Flat 3, scanned today\n,,,\n" + text.replace("\n", "\n,,,,,,,\n\n"),
        lambda text: text.replace("label,x,y,z", "Class, X (m), Y (m), Z (m)").replace("size_", "Size "),
        lambda text: "\n".join(",".join(line.split(",")[::-1]) for line in text.splitlines()),
        lambda text: re.sub(r"(\d)\.(\d+)", r'"\1,\2"', text),
        lambda text: text.replace("size_x,size_y,size_z", "width,depth,height"),
    ],
)
def test_tables_as_people_save_them(tmp_path, resave):
    path = WRITERS["table"](SCENE, tmp_path)
    clean = read(path)
    path.write_bytes(resave(path.read_text()).encode())
    assert read(path) == clean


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


@pytest.mark.parametrize("encoding", ["ascii", "binary_big_endian"])
def test_ply_from_cloudcompare(tmp_path, encoding):
    table, names = cloud(SCENE, 500)
    table = table.astype([(name, "f4") for name in ("x", "y", "z", "scalar_Instance", "scalar_LABEL")])
    same_boxes(read(write_ply(tmp_path / "a.ply", table, encoding), labels=names))


def test_cloud_fields_can_be_named(tmp_path):
    table, names = cloud(SCENE, 500)
    table.dtype.names = ("x", "y", "z", "which", "what")
    same_boxes(read(write_ply(tmp_path / "a.ply", table), labels=names, instance_field="which", class_field="what"))


def test_a_cloud_with_classes_only_is_split_into_objects(tmp_path):
    xyz = np.random.default_rng(0).random((3000, 3)) * 0.5 + np.repeat([[0, 0, 0], [3, 0, 0], [0, 3, 0]], 1000, 0)
    np.savez(tmp_path / "a.npz", points=xyz, labels=np.repeat([0, 0, 1], 1000), class_names=["chair", "desk"])
    assert [(o.label, round(o.center[0])) for o in read(tmp_path / "a.npz").objects] == [
        ("chair", 0),
        ("chair", 3),
        ("desk", 0),
    ]


def test_instance_ids_that_start_again_for_each_class(tmp_path):
    xyz = np.random.default_rng(0).random((200, 3)) + np.repeat([[0, 0, 0], [5, 0, 0]], 100, 0)
    np.savez(tmp_path / "a.npz", xyz=xyz, ins_label=np.ones(200), sem_label=np.repeat(["bed", "toilet"], 100))
    assert sorted((o.label, int(o.center[0])) for o in read(tmp_path / "a.npz").objects) == [("bed", 0), ("toilet", 5)]


def test_units_in_a_header_and_measures_that_leave_no_doubt(tmp_path):
    (tmp_path / "a.csv").write_text(
        "name,x (mm),y (mm),z (mm),w (cm),d (cm),h (cm),angle,conf\nbed,1000,0,300,200,160,60,90,40\n"
    )
    scene = read(tmp_path / "a.csv")
    assert (scene.objects[0].center, scene.objects[0].size) == ((1, 0, 0.3), (2, 1.6, 0.6))
    assert (scene.objects[0].yaw, scene.objects[0].score, scene.transform[0][0]) == pytest.approx(
        (np.pi / 2, 0.4, 0.001)
    )
    assert read(tmp_path / "a.csv", units="mm") == scene


def test_an_npz_cannot_run_code_or_fill_memory(tmp_path):
    np.savez(tmp_path / "pickled.npz", xyz=np.zeros((1, 3)), labels=np.array([{}]))
    with pytest.raises(RoomgraphError, match="could run code"):
        read(tmp_path / "pickled.npz")
    np.lib.format.write_array_header_1_0(
        header := io.BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": (10**12, 3)}
    )
    with zipfile.ZipFile(tmp_path / "huge.npz", "w") as archive:
        archive.writestr("xyz.npy", header.getvalue())
    with pytest.raises(RoomgraphError, match="limit"):
        read(tmp_path / "huge.npz")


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
