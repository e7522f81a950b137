import sqlite3
from contextlib import closing
from types import SimpleNamespace

import msgspec
import numpy as np
import pytest
from support import SCENE, run, same_boxes

pytest.importorskip("rosbags")

from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from roomgraph import Mapper, RoomgraphError, from_ros, load, read
from roomgraph.readers.formats.bag import ENDINGS, typestore
from roomgraph.research.benchmark.bags import Messages, drive, write_bag

STORE = typestore(ENDINGS[0])
VIEWS = [SCENE.objects] * 4
NOETIC = {
    "tf2_msgs/msg/TFMessage": "geometry_msgs/TransformStamped[] transforms",
    "vision_msgs/msg/Detection3DArray": "Header header\nDetection3D[] detections",
    "vision_msgs/msg/Detection3D": "Header header\nObjectHypothesisWithPose[] results\nBoundingBox3D bbox\n"
    "sensor_msgs/PointCloud2 source_cloud",
    "vision_msgs/msg/BoundingBox3D": "geometry_msgs/Pose center\ngeometry_msgs/Vector3 size",
    "vision_msgs/msg/ObjectHypothesis": "int64 id\nfloat64 score",
    "vision_msgs/msg/ObjectHypothesisWithPose": "int64 id\nfloat64 score\ngeometry_msgs/PoseWithCovariance pose",
}


def bag_of(path, views=VIEWS, store=STORE, keep=lambda message: True):
    return write_bag(path, filter(keep, drive(views, Messages(store))), store)


@pytest.mark.parametrize("name", ["sqlite", "mcap", "sqlite/sqlite.db3", "mcap/mcap.mcap"])
def test_detections_reach_the_map_through_tf(tmp_path, name):
    bag_of(tmp_path / name.partition("/")[0])
    same_boxes(read(tmp_path / name))
    assert read(tmp_path / name, frame="odom").objects[0].center == pytest.approx((-0.6, -1.6, 0.4), abs=1e-4)


def test_ros_1_with_class_numbers(tmp_path):
    store = get_typestore(Stores.ROS1_NOETIC)
    for name, text in NOETIC.items():
        store.register(get_types_from_msg(text, name))
    numbered = [msgspec.structs.replace(o, label=str(o.id)) for o in SCENE.objects]
    path = bag_of(tmp_path / "old.bag", [numbered] * 3, store)
    same_boxes(read(path, labels={o.id: o.label for o in SCENE.objects}))
    with pytest.raises(RoomgraphError, match="`labels=`"):
        read(path)


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_bag_that_does_not_define_its_messages(tmp_path, ending):
    path = bag_of(tmp_path / "old", store=typestore(ending)) / "old.db3"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("delete from message_definitions")
        database.execute("update schema set schema_version = 3")
    same_boxes(read(path))


def test_frames_that_are_damaged_or_outside_tf_are_skipped(tmp_path):
    messages = [own for own in drive([SCENE.objects] * 12, Messages(STORE)) if own[0] != "/tf" or own[1] < 105]
    write_bag(tmp_path / "bag", [*messages, ("/detections", 120, b"\0\1\0\0nonsense")], STORE)
    done = run("follow", tmp_path / "bag", "-o", tmp_path / "out.json")
    assert "7 frames taken in, 6 skipped" in done.stderr
    assert "message 13 is skipped: the message is damaged" in done.stderr
    assert len(load(tmp_path / "out.json").objects) == 5
    assert "5 frames skipped: /tf doesn't say" in run("build", tmp_path / "bag").stdout


def test_a_thing_goes_in_a_bag_too(tmp_path):
    scene = read(bag_of(tmp_path / "bag", VIEWS + [SCENE.objects[:1] + SCENE.objects[2:]] * 12))
    assert [(o.label, o.reason) for o in scene.skipped] == [("toilet paper", "no longer there")]


@pytest.mark.parametrize(
    ("topics", "options", "cause"),
    [
        (("/detections",), {}, "'camera' to 'map'; it has no /tf"),
        (("/tf", "/tf_static", "/detections"), {"frame": "mars"}, "it has base_link, camera, map, odom"),
        (("/tf", "/tf_static", "/detections"), {"topic": "other"}, "choose from /detections"),
        (("/tf",), {}, "no vision_msgs/msg/Detection3DArray"),
    ],
)
def test_what_a_bag_lacks_is_named(tmp_path, topics, options, cause):
    with pytest.raises(RoomgraphError, match=cause):
        read(bag_of(tmp_path / "bag", keep=lambda message: message[0] in topics), **options)


def test_a_node_converts_messages_with_the_same_code():
    messages, mapper, pose = Messages(STORE), Mapper(), np.eye(4)
    pose[:3, 3] = 1, 2, 0
    found = messages.transform("map", "camera", 0, (1, 2, 0), (0, 0, 0, 1)).transforms[0]
    for time in (1, 2, 3):
        message = messages.detections(SCENE.objects, messages.header("camera", time), pose)
        mapper.observe(**from_ros(message, lambda header: found.transform))
    same_boxes(mapper.graph())
    with pytest.raises(RoomgraphError, match="not a vision_msgs"):
        from_ros(SimpleNamespace())
