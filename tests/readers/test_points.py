import io
import zipfile

import numpy as np
import pytest
from support import SCENE, same_boxes

from roomgraph import RoomgraphError, Scene, read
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
