import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import BATHROOMS, bathroom, run

from roomgraph import Scene
from roomgraph.core.scene import SceneData
from roomgraph.geometry.boxes import centroid_of
from roomgraph.research.benchmark.samples import WRITERS
from roomgraph.research.datasets.labelled import Answer, LabelledRoom, hold_out, read_rooms


@given(st.integers(0, 1000))
def test_a_place_stays_on_one_side(seed):
    rooms = [LabelledRoom(SceneData(id=number, objects=()), Answer(), number // 2) for number in range(20)]
    kept, held = hold_out(rooms, 0.3, seed)
    assert (len(kept), len(held)) == (14, 6)
    assert not {room.place for room in kept} & {room.place for room in held}


def test_scannet_with_its_own_tables(tmp_path):
    WRITERS["scannet"](Scene.from_dict({"objects": bathroom()}), tmp_path)
    (tmp_path / "scannetv2_val.txt").write_text("scene0001_00\n")
    (tmp_path / "scannetv2-labels.combined.tsv").write_text(
        "id\traw_category\tcategory\tnyu40id\tnyu40class\n17\ttoilet\ttoilet\t33\ttoilet\n"
    )
    (tmp_path / "scannet200_constants.py").write_text(
        "VALID_CLASS_IDS_200 = (1, 17)\nCLASS_LABELS_200 = (\n'wall',\n 'toilet')"
    )
    run("dataset", "scannet", tmp_path, "-o", tmp_path / "out.jsonl")
    (room,) = read_rooms([tmp_path / "out.jsonl"], label_field="scannet200")
    assert (room.split, room.place, room.truth.room_type) == ("val", "scene0001", "Bathroom")
    assert [o.label for o in room.scene.objects] == ["toilet"]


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
