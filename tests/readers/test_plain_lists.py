import csv
import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SCENE, bathroom, run, same_boxes

import roomgraph
from roomgraph import RoomgraphError, Scene, read

yaml = pytest.importorskip("yaml")

BOXES = [(o["label"], np.array(o["center"]), np.array(o["size"])) for o in bathroom()]


def xyz(values, pattern="{}"):
    return {pattern.format(axis): float(value) for axis, value in zip("xyzw", values, strict=False)}


def corners(c, s):
    return [(c + s * [x, y, z]).tolist() for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)]


LABELS = [
    lambda name: {"label": name},
    lambda name: {"className": name},
    lambda name: {"raw_label": name, "nyu_label": "other"},
    lambda name: {"label": 7, "name": name},
    lambda name: {"semantic": {"class": name, "confidence": 0.9}},
    lambda name: {"type": "static", "category": "furniture", "name": name},
    lambda name: {"labels": ["bed", name], "scores": [0.2, 0.7]},
    lambda name: {"results": {"bed": 1.5, name: 20}},
    lambda name: {"results": [{"hypothesis": {"class_id": own, "score": p}} for own, p in (("bed", 0.2), (name, 0.7))]},
]
PLACES = [
    lambda c, s: {"center": c.tolist(), "size": s.tolist()},
    lambda c, s: xyz(c) | xyz(s, "s{}"),
    lambda c, s: {"position": xyz(c), "dimensions": dict(zip(("width", "depth", "height"), s.tolist(), strict=True))},
    lambda c, s: {"bbox": {"center": c.tolist(), "extent": s.tolist()}, "bbox_2d": [1, 2, 3, 4]},
    lambda c, s: {"bbox": {"center": xyz(c), "extents": xyz(s / 2)}},
    lambda c, s: xyz(c, "object_bbox_c{}") | xyz(s, "object_bbox_{}length"),
    lambda c, s: {"Pose": {"Position": xyz(c), "Orientation": xyz([0, 0, 0, 1])}, "scale": xyz(s)},
    lambda c, s: {"aabb": {"min": (c - s / 2).tolist(), "max": (c + s / 2).tolist()}},
    lambda c, s: xyz(c - s / 2, "{}min") | xyz(c + s / 2, "{}max"),
    lambda c, s: {"bbox": [*(c - s / 2).tolist(), *(c + s / 2).tolist()]},
    lambda c, s: {"bbox_3d": [*c.tolist(), *s.tolist(), 0]},
    lambda c, s: {"corners": corners(c, s)},
    lambda c, s: {"det_center": c.tolist(), "half_extents": (s / 2).tolist(), "camera_position": [9, 9, 9]},
    lambda c, s: {"transform": np.c_[np.eye(4, 3), [*c, 1]].T.ravel().tolist(), "size": s.tolist()},
    lambda c, s: {"x": 320, "y": 200, "position": [9, 9, 9], "world_position": xyz(c), "size_cm": (100 * s).tolist()},
    lambda c, s: {"id": "", "bbox": {"center": {"position": xyz(c), "orientation": xyz([0, 0, 0, 1])}, "size": xyz(s)}},
    lambda c, s: {"pose": [*c.tolist(), 0, 0, 0, 1], "min": (-s / 2).tolist(), "max": (s / 2).tolist()},
    lambda c, s: {"location": [str(number).replace(".", ",") for number in c], "size": s.tolist()},
]
HOLDERS = [
    lambda objects: objects,
    lambda objects: {"objects": objects},
    lambda objects: {"frame_id": "map", "detected_things": objects, "cameras": [{"name": "a", "position": [0, 0, 1]}]},
    lambda objects: {"data": {"map": {"instances": {f"obj{n}": o for n, o in enumerate(objects)}}}},
    lambda objects: {str(n): o for n, o in enumerate(objects)},
    lambda objects: {"rooms": [{"name": "upstairs bath", "objects": objects}]},
    lambda objects: {"header": {"seq": 1}, "boxes": objects},
    lambda objects: {"bathroom": objects},
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lists")


@pytest.mark.parametrize("place", PLACES)
@given(st.sampled_from(LABELS), st.sampled_from(HOLDERS), st.sampled_from(["json", "yaml", "txt", "jsonl", "python"]))
def test_any_spelling_gives_the_same_scene(folder, place, label, holder, form):
    objects = [label(name) | place(center, size) for name, center, size in BOXES]
    texts = {"json": json.dumps(holder(objects)), "jsonl": "\n".join(map(json.dumps, objects))}
    (path := folder / f"list.{form}").write_text(texts.get(form) or yaml.safe_dump(holder(objects), sort_keys=False))
    same_boxes(Scene.from_dict(holder(objects)) if form == "python" else read(path))


@pytest.mark.parametrize("place", [PLACES[n] for n in (1, 5, 8)])
def test_a_table_shares_those_names(tmp_path, place):
    rows = [{"raw_label": name} | place(center, size) for name, center, size in BOXES]
    with (tmp_path / "a.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows([rows[0], *(row.values() for row in rows)])
    same_boxes(read(tmp_path / "a.csv"))


def test_a_mapping_by_name():
    same_boxes(Scene.from_dict({name: {"position": xyz(c), "score": 0.9} for name, c, _ in BOXES}), sizes=False)
    same_boxes(Scene.from_dict({name: c for name, c, _ in BOXES}), sizes=False)
    scene = Scene.from_dict({"chair": [[0, 0, 0.4], [1, 0, 0.4]], "table": [0.5, 1, 0.4]})
    assert [(o.id, o.label) for o in scene.objects] == [(0, "chair"), (1, "chair"), ("table", "table")]


def test_an_array_for_each_field():
    labels, centers, sizes = zip(*BOXES, strict=True)
    same_boxes(Scene.from_dict({"labels": labels, "boxes_3d": np.c_[centers, sizes], "version": 2}))


def test_two_rooms_of_one_type_stay_two():
    rooms = [{"type": "bedroom", "objects": [{"name": "bed", "position": [x, 0, 0]}]} for x in (0, 9)]
    assert [o.room for o in Scene.from_dict({"rooms": rooms}).objects] == ["bedroom", "bedroom 2"]


def test_a_size_that_is_not_read_is_noted():
    assert "size_of_it: not read" in Scene.from_dict([{"name": "bed", "xyz": [0, 0, 0], "size_of_it": 2}]).notes[0]


def test_rooms_and_walls_beside_the_objects_are_kept():
    wall = {"id": 1, "position": [0, -1, 1], "size": [3, 0.1, 2]}
    scene = Scene.from_dict({"walls": [wall], "rooms": {"Küche": {"objects": bathroom()[:2]}}})
    assert [(o.label, o.room) for o in scene.objects] == [
        ("toilet", "Küche"),
        ("toilet paper", "Küche"),
        ("wall", None),
    ]


SIN, COS = math.sin(0.25), math.cos(0.25)


@pytest.mark.parametrize(
    ("turn", "up"),
    [
        ({"orientation": xyz([0, 0, SIN, COS])}, "z"),
        ({"rotation": [0, 0, SIN, COS]}, "z"),
        ({"quaternion": [COS, 0, 0, SIN]}, "z"),
        (xyz([0, 0, SIN, COS], "q{}"), "z"),
        ({"rotation": 0.5}, "z"),
        ({"yaw_deg": math.degrees(0.5)}, "z"),
        ({"R": [[math.cos(0.5), -math.sin(0.5), 0], [math.sin(0.5), math.cos(0.5), 0], [0, 0, 1]]}, "z"),
        ({"rotation": [0, 0, math.degrees(0.5)]}, "z"),
        ({"rotation": [0, SIN, 0, COS]}, "y"),
        ({"rotation": [COS, 0, SIN, 0]}, "y"),
        ({"rotation": xyz([0, 0.5, 0])}, "y"),
    ],
)
def test_any_turn_is_a_yaw(turn, up):
    box = {"position": [1, 2, 0.25], "size": [2, 1, 0.5]} if up == "z" else {"pos": [1, 0.25, -2], "size": [2, 0.5, 1]}
    (bed,) = Scene.from_dict({"up": up, "things": [{"class": "bed"} | box | turn]}).objects
    assert (*bed.center, *bed.size, bed.yaw) == pytest.approx((1, 2, 0.25, 2, 1, 0.5, 0.5), abs=1e-5)


def test_a_scale_of_one_is_no_size():
    scene = Scene.from_dict([{"name": name, "position": c, "scale": [1, 1, 1]} for name, c, _ in BOXES])
    assert {o.size for o in scene.objects} == {None}
    assert scene.notes


@pytest.mark.parametrize("suffix", ["json", "csv"])
def test_where_it_cannot_tell_it_lists_the_fields_and_the_option(tmp_path, suffix):
    rows = [{"was": name, "east": c[0], "north": c[1], "up": c[2]} for name, c, _ in BOXES]
    table = "\n".join(",".join(map(str, row)) for row in [rows[0], *(row.values() for row in rows)])
    (path := tmp_path / f"a.{suffix}").write_text(json.dumps(rows) if suffix == "json" else table)
    complaint = run("build", path, ok=False).stderr
    assert "was, east, north, up" in complaint
    assert "--fields label=NAME,x=NAME,y=NAME,z=NAME" in complaint
    assert "bathroom" in run("build", path, "--fields", "label=was,x=east,y=north,z=up").stdout
    with pytest.raises(RoomgraphError, match="'west'; choose from was, east"):
        read(path, fields={"label": "was", "x": "west"})


def test_two_lists_of_objects_need_a_choice():
    document = {"truth": bathroom(), "found": [{"name": "bed", "at": {"p": [0, 0, 0]}, "xyz": [1, 1, 1]}]}
    with pytest.raises(RoomgraphError, match="truth, found"):
        Scene.from_dict(document)
    assert Scene.from_dict(document, fields="objects=truth") == SCENE
    assert Scene.from_dict(document, fields="objects=found,center=at.p").objects[0].center == (0, 0, 0)


def test_keys_that_are_only_ids_are_no_labels():
    with pytest.raises(RoomgraphError, match="The fields are: what, position"):
        Scene.from_dict({"a7": {"what": "bed", "position": [0, 0, 0]}})


def test_lines_of_objects_are_one_scene_and_lines_of_scenes_many(tmp_path):
    lines = "".join(json.dumps(o) + "\n" for o in bathroom())
    assert run("build", "-", input=lines).stdout.count("1 room") == 1
    (tmp_path / "a.jsonl").write_text(2 * (json.dumps({"name": "flat", "things": bathroom()}) + "\n"))
    assert [len(scene.objects) for scene in roomgraph.read_all(tmp_path / "a.jsonl")] == [5, 5]


def test_yaml_that_unfolds_without_end_is_refused(tmp_path):
    lines = ["a0: &a0 [1, 2, 3]", *(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12))]
    (tmp_path / "a.yaml").write_text("\n".join(lines))
    with pytest.raises(RoomgraphError, match="past the limit"):
        read(tmp_path / "a.yaml")
