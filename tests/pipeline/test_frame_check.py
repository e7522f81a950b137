import ast
import json
import re

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support import FLAT, SCENE, bathroom, partition, run, thing

from roomgraph import RoomgraphError, build, read
from roomgraph.geometry.frames import UNITS, UP_TURNS
from roomgraph.research.benchmark.samples import WRITERS
from roomgraph.research.datasets.labelled import read_rooms
from roomgraph.research.evaluation.frames import score_frames

OBJECTS = [o for o in read(FLAT).objects if o.label != "wall"]


def in_frame(frame, sizes=True, swap=None):
    swap = np.abs(frame) if swap is None else swap
    return {"objects": [thing(o.id, o.label, frame @ o.center, swap @ o.size if sizes else None) for o in OBJECTS]}


def advice(scene):
    """The keywords that the refusal says to try."""
    with pytest.raises(RoomgraphError, match=r"the objects .* try") as caught:
        build(scene)
    options = re.findall(r"`(\w+)=([^`]+)`", str(caught.value).partition(", or ")[0])
    return {name: ast.literal_eval(value) for name, value in options}


@pytest.mark.parametrize("sizes", [True, False])
@pytest.mark.parametrize("up", ["z", "y", "-y", "x", "-z"])
@pytest.mark.parametrize("unit", ["m", "ft", "in", "cm", "mm"])
def test_a_wrong_frame_is_refused_with_the_options_that_mend_it(sizes, up, unit):
    scene = in_frame(UP_TURNS[up].T / UNITS[unit], sizes)
    options = {name: value for name, value in {"up": up, "units": unit}.items() if value not in ("z", "m")}
    assert not options or advice(scene) == options
    assert partition(build(scene, **options)) == partition(build(in_frame(np.eye(3), sizes)))


def test_a_slam_scale_is_refused_with_its_factor():
    assert advice(in_frame(np.eye(3) / 3.7)) == {"units": pytest.approx(3.7, rel=0.1)}


@pytest.mark.parametrize("lean", [(25, 0, 0), (-12, 12, 0)])
def test_a_lean_is_refused_with_the_direction_of_up(lean):
    turn = Rotation.from_rotvec(lean, degrees=True).as_matrix()
    scene = in_frame(turn, swap=np.eye(3))
    assert advice(scene) == {"up": pytest.approx(turn[:, 2], abs=0.02)}
    assert partition(build(scene, **advice(scene))) == partition(build(in_frame(np.eye(3))))


@pytest.mark.parametrize(("format", "up"), [("spatiallm", "y"), ("roomplan", "-z"), ("ai2thor", "z"), ("replica", "y")])
def test_a_file_that_breaks_its_formats_rule_is_refused_and_can_be_mended(tmp_path, format, up):
    path = WRITERS[format](SCENE.from_dict(in_frame(UP_TURNS["y"].T * 100)), tmp_path)
    assert f"try --up {up} --units cm," in run("build", path, ok=False).stderr
    graph = json.loads(run("build", path, "--up", up, "--units", "cm", "-o", "-").stdout)
    assert sorted(o["center"][2] for o in graph["objects"]) == pytest.approx(sorted(o.center[2] for o in OBJECTS))


def test_what_the_user_states_is_not_checked():
    assert build(in_frame(UP_TURNS["y"] * 4), up="z", units="m").rooms


def test_unknown_things_in_a_small_unit_are_refused():
    for sizes in (True, False):
        objects = [o | {"label": "xqzt"} for o in in_frame(np.eye(3) * 1000, sizes)["objects"]]
        assert advice({"objects": objects}) == {"units": "mm"}


def test_wild_boxes_placeholder_sizes_and_a_plan_without_heights_are_normal():
    wild = [thing(9, "lamp", [900, 3, 40], [1, 1, 1]), thing(10, "rug", [1, 1, 0], [300, 200, 1])]
    assert len(build({"objects": bathroom() + wild}).objects) == 7
    assert build({"objects": [thing(o.id, o.label, o.center, [0.1] * 3) for o in OBJECTS]}).rooms
    assert build({"objects": [thing(o.id, o.label, [*o.center[:2], 0]) for o in OBJECTS]}).rooms


def test_real_rooms_pass_and_wrong_frames_do_not(shared):
    rooms = read_rooms([shared / "rooms/matterport3d.jsonl", shared / "buildings/hm3d_connected.jsonl"])
    scores = score_frames([room for room in rooms if room.split == "val"])
    assert scores["houses"]["upright"] == 0
    assert scores["rooms"]["upright"] < 0.5
    for kind in scores.values():
        assert min(kind[frame] for frame in ("y up", "feet", "inches", "a quarter of the size")) > 93
        assert kind["upside down"] > 80


@pytest.mark.parametrize("field", ["center", "size"])
def test_centres_and_sizes_in_different_units_are_refused(field):
    objects = [o | {field: [100 * value for value in o[field]]} for o in json.loads(FLAT.read_text())["objects"]]
    with pytest.raises(RoomgraphError, match="different units"):
        build({"objects": objects})
