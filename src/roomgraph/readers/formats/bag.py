"""ROS 1 and ROS 2 bags of `vision_msgs/Detection3DArray`, through the rosbags package."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from roomgraph.core.errors import RoomgraphError, needs_extra, unknown_choice
from roomgraph.core.scene import SceneData
from roomgraph.readers.frames import FrameReader, Item, fused
from roomgraph.readers.names import name_of
from roomgraph.readers.options import Options
from roomgraph.readers.ros import from_ros, seconds
from roomgraph.readers.source import Source, with_its_suffix
from roomgraph.readers.tf import FrameTree, bare

STARTS = {".bag": rb"#ROSBAG V2", ".mcap": rb"\x89MCAP", ".db3": rb"SQLite format 3"}
START = b"|".join(STARTS.values())
DETECTIONS, LABEL_INFO = "vision_msgs/msg/Detection3DArray", "vision_msgs/msg/LabelInfo"
TRANSFORMS = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
FIXED_FRAMES = ("map", "world", "earth", "odom")
REPAIR = "one that was cut short can be mended with `mcap recover`, `ros2 bag reindex` or `rosbag reindex`"
ROBOT_FRAMES = ("base_link", "base_footprint")

# Older ROS 2 bags don't say what their messages hold. A detection has had three endings.
_TYPES = {
    "Detection3DArray": "std_msgs/Header header\nDetection3D[] detections",
    "BoundingBox3D": "geometry_msgs/Pose center\ngeometry_msgs/Vector3 size",
    "ObjectHypothesis": "string class_id\nfloat64 score",
    "ObjectHypothesisWithPose": "ObjectHypothesis hypothesis\ngeometry_msgs/PoseWithCovariance pose",
}
_DETECTION = "std_msgs/Header header\nObjectHypothesisWithPose[] results\nBoundingBox3D bbox\n"
ENDINGS = (
    "string id",
    "sensor_msgs/PointCloud2 source_cloud\nstring id",
    "sensor_msgs/PointCloud2 source_cloud\nbool is_tracking\nstring tracking_id",
)


def read(source: Source) -> SceneData:
    return fused(frames_in(source.path, source.options, FrameReader.as_they_are(source.options)), source)


def frames_in(path: Path, options: Options, reader: FrameReader) -> Iterator[tuple[str, Item]]:
    """Each frame with its place in the bag, or what is wrong with it."""
    with _opened(path) as bag:
        topics = _topics(bag, options.topic)
        tree, names = _frame_tree(bag), {} if options.names.by_key else _class_names(bag)
        for number, (connection, recorded, raw) in enumerate(bag.messages(topics), 1):
            try:
                given = _in_the_map(_message(bag, connection, raw), recorded / 1e9, tree, options.frame)
                for detection in given["detections"]:
                    detection["label"] = name_of(detection["label"], names)
                    if detection["id"] and len({own.topic for own in topics}) > 1:  # each tracker has its own ids
                        detection["id"] = f"{connection.topic}/{detection['id']}"
                item: Item = reader.frame(**given)
            except RoomgraphError as error:
                item = error
            yield f"message {number}", item


def _in_the_map(message: Any, recorded: float, tree: FrameTree, wanted: str | None) -> dict[str, Any]:
    """Detections that are in the map's frame already take the robot's pose for the sensor's."""
    used: list[tuple[str, float]] = []

    def locate(header: Any) -> np.ndarray:
        frame = bare(header.frame_id) or bare(wanted or "map")
        used.append((bare(wanted or _fixed_frame(tree.lineage(frame))), seconds(header.stamp) or recorded))
        return tree.pose(frame, *used[-1])

    given, (fixed, time) = from_ros(message, locate), used[-1]
    given["time"] = given["time"] or time
    robot = next((frame for frame in ROBOT_FRAMES if frame != fixed and tree.joins(frame, fixed)), None)
    is_fixed = bare(message.header.frame_id).rpartition("/")[2] in FIXED_FRAMES
    if given["pose"] is None or is_fixed:
        given["pose"] = None
        with suppress(RoomgraphError):
            given["pose"] = tree.pose(robot, fixed, time) if robot else None
    return given


def _fixed_frame(lineage: list[str]) -> str:
    """A frame may have a robot's name in front: "robot1/map"."""
    fixed = (frame for name in FIXED_FRAMES for frame in lineage if frame.rpartition("/")[2] == name)
    return next(fixed, "map")


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    with needs_extra("formats"):
        from rosbags.highlevel import AnyReader
    try:
        with with_its_suffix(path, STARTS) as named, AnyReader([named], default_typestore=typestore(ENDINGS[0])) as bag:
            yield bag
    except RoomgraphError:
        raise
    except Exception as error:  # the errors of rosbags, and of what it unpacks with, share no base class
        raise RoomgraphError(f"not a bag that can be read: {' '.join(str(error).split())[:200]}; {REPAIR}") from None


@cache
def typestore(ending: str) -> Any:
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    store = get_typestore(Stores.ROS2_HUMBLE)
    for name, text in (_TYPES | {"Detection3D": _DETECTION + ending}).items():
        store.register(get_types_from_msg(text, f"vision_msgs/msg/{name}"))
    return store


def _topics(bag: Any, wanted: str | None) -> list[Any]:
    found = [own for own in bag.connections if own.msgtype == DETECTIONS]
    if not found:
        kinds = ", ".join(sorted({own.msgtype for own in bag.connections})[:10]) or "nothing"
        raise RoomgraphError(f"it has no {DETECTIONS}, only {kinds}")
    chosen = [own for own in found if wanted is None or bare(own.topic) == bare(wanted)]
    if not chosen:
        raise unknown_choice("topic", wanted, sorted({own.topic for own in found}))
    return chosen


def _message(bag: Any, connection: Any, raw: bytes) -> Any:
    from rosbags.highlevel import AnyReaderError
    from rosbags.serde import SerdeError

    with suppress(AnyReaderError, KeyError, IndexError, OverflowError, MemoryError):
        return bag.deserialize(raw, connection.msgtype)
    for ending in ENDINGS[1:] if connection.msgtype == DETECTIONS and not connection.msgdef.data else ():
        with suppress(SerdeError, IndexError, OverflowError, MemoryError):
            return typestore(ending).deserialize_cdr(raw, DETECTIONS)
    raise RoomgraphError("the message is damaged")


def _sound_messages(bag: Any, kinds: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
    """Each with its topic."""
    connections = [own for own in bag.connections if own.msgtype in kinds]
    for connection, _, raw in bag.messages(connections) if connections else ():
        with suppress(RoomgraphError):
            yield connection.topic, _message(bag, connection, raw)


def _frame_tree(bag: Any) -> FrameTree:
    tree = FrameTree()
    for topic, message in _sound_messages(bag, TRANSFORMS):
        tree.add(message, is_static=topic.endswith("tf_static"))
    return tree


def _class_names(bag: Any) -> dict[str, str]:
    classes = (own for _, message in _sound_messages(bag, (LABEL_INFO,)) for own in message.class_map)
    return {str(own.class_id): own.class_name for own in classes}
