import io
import zipfile

import numpy as np
import pytest
from support import SCENE, same_boxes

from roomgraph import RoomgraphError, Scene, build, read
from roomgraph.research.benchmark.samples import cloud, write_ply


def test_from_points():
    xyz = np.array([[0, 0, 0], [2, 1, 0.5], [2, 1, 0.5], [5, 5, 1], [np.nan, 0, 0], [9, 9, 9]])
    ids = np.array([7, 7, 7, 3, 3, -1])
    scene = Scene.from_points(xyz, ids, {7: "bed", 3: "lamp"})
    lamp, bed = scene.objects
    assert (bed.id, bed.center, bed.size, lamp.label) == (7, (1, 0.5, 0.25), (2, 1, 0.5), "lamp")
    assert bed.centroid == pytest.approx((4 / 3, 2 / 3, 1 / 3), abs=1e-5)
    assert scene.notes[0].startswith("1 points with NaN")
    assert Scene.from_points(xyz, ids, ["bed", "sofa", "bed", "lamp", "lamp", ""]) == scene
    with pytest.raises(RoomgraphError, match="shape"):
        Scene.from_points(xyz, ids[:3], {})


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


SCANNET_TABLE = (
    "id\traw_category\tcategory\tnyu40id\tnyu40class\n17\ttoilet\ttoilet\t33\ttoilet\n33\tpillow\tpillow\t18\tpillow\n"
)


def points(counts, **fields):
    """Clumps of so many points, five metres apart, with a value of each field for each."""
    table = np.zeros(sum(counts), [(name, "f4") for name in "xyz"] + [(name, "u4") for name in fields])
    table["x"], table["y"], table["z"] = np.random.default_rng(0).random((3, sum(counts))) / 2
    table["x"] += 5 * np.repeat(np.arange(len(counts)), counts)
    for name, values in fields.items():
        table[name] = np.repeat(values, counts)
    return table


def test_scannets_two_numberings(tmp_path):
    (names := tmp_path / "labels.tsv").write_text(SCANNET_TABLE)
    labelled = write_ply(tmp_path / "scene0002_00_vh_clean_2.labels.ply", points([400], label=[33]))
    large = write_ply(tmp_path / "scene0002_00.ply", points([400], label=[33], instance_id=[1]))
    assert [read(path, labels=names).objects[0].label for path in (labelled, large)] == ["toilet", "pillow"]


@pytest.mark.parametrize("counts", [(2000, 600), (600, 2000), (2000, 3), (40, 5000)])
def test_the_first_object_is_parted_from_the_unlabelled_points(tmp_path, counts):
    path = write_ply(tmp_path / "a.ply", points(counts, label=[17, 0], instance_id=[0, 0]))
    (toilet,) = build(read(path, labels={17: "toilet"})).objects
    assert (toilet.id, toilet.label, toilet.size[0] < 0.6) == (0, "toilet", True)


def test_beside_an_instance_a_segment_is_the_class(tmp_path):
    path = write_ply(tmp_path / "a.ply", points([50, 50], segment=[1, 0], instance=[0, 1]))
    assert [o.label for o in read(path, labels={0: "toilet", 1: "sink"}).objects] == ["sink", "toilet"]


@pytest.mark.parametrize("encoding", ["ascii", "binary_little_endian"])
def test_a_mesh_with_labels_on_its_faces(tmp_path, encoding):
    xyz = np.array([[0, 0, 0], [2, 0, 0], [0, 1, 1], [5, 5, 0], [6, 5, 0], [5, 6, 1]], "<f4")
    faces = np.array([(3, (0, 1, 2), 7), (3, (3, 4, 5), 9)], "u1, 3<u4, <u2")
    header = f"ply\nformat {encoding} 1.0\nelement vertex 6\n" + "".join(f"property float {a}\n" for a in "xyz")
    header += "element face 2\nproperty list uint8 uint32 vertex_indices\nproperty uint16 object_id\nend_header\n"
    text = "".join(f"{x} {y} {z}\n" for x, y, z in xyz) + "3 0 1 2 7\n3 3 4 5 9\n"
    body = text.encode() if encoding == "ascii" else xyz.tobytes() + faces.tobytes()
    (tmp_path / "mesh.ply").write_bytes(header.encode() + body)
    (tmp_path / "info.json").write_text('{"objects": [{"id": 7, "class_name": "bed"}, {"id": 9, "class_name": "tv"}]}')
    scene = read(tmp_path / "mesh.ply", labels=tmp_path / "info.json")
    assert [(o.label, o.size) for o in scene.objects] == [("bed", (2, 1, 1)), ("tv", (1, 1, 1))]


@pytest.mark.parametrize(("version", "gap", "end"), [("0.7", "\t", "\n"), ("0.7", " ", " \r\n"), (".6", "  ", "\n")])
def test_ascii_pcd_as_programs_write_it(tmp_path, version, gap, end):
    header = f"VERSION {version}\nFIELDS x y z label\nSIZE 4 4 4 4\nTYPE F F F U\nCOUNT 1 1 1 1\n"
    rows = "".join(gap.join(row) + end for row in ("0003", "1113"))
    (tmp_path / "a.pcd").write_bytes(f"{header}WIDTH 2\nHEIGHT 1\nPOINTS 2\nDATA ascii\n{rows}".encode())
    assert [(o.label, o.size) for o in read(tmp_path / "a.pcd", labels={3: "bed"}).objects] == [("bed", (1, 1, 1))]


def test_no_points_is_an_error():
    with pytest.raises(RoomgraphError, match="no points"):
        Scene.from_points(np.zeros((0, 3)), np.zeros(0, int), {})
