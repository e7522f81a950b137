"""ROS bags of a robot that drives past a scene's objects, for the benchmark and the tests."""

import math
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from roomgraph.core.scene import SceneData, SceneObject
from roomgraph.geometry.frames import pose_matrix, rotation
from roomgraph.readers.formats.bag import DETECTIONS, ENDINGS, TRANSFORMS, typestore

Message = tuple[str, float, Any]
"""Its topic, its time, and itself."""
MOUNT, OPTICAL = (0.1, 0.0, 1.0), (-0.5, 0.5, -0.5, 0.5)
"""Where the camera is on the robot, and its turn: it looks along its own z."""


class Messages:
    """Makes messages of one type store."""

    def __init__(self, store: Any) -> None:
        self.store = store

    def make(self, name: str, **fields: Any) -> Any:
        """The fields that are not given are zero or empty. Those that this version of the type lacks are left out."""
        name = name.replace("/", "/msg/", "/msg/" not in name)
        own = {key: fields[key] if key in fields else self._blank(kind) for key, kind in self.store.fielddefs[name][1]}
        return self.store.types[name](**own)

    def _blank(self, kind: Any) -> Any:
        node, details = kind
        if node.name == "NAME":
            return self.make(details)
        if node.name == "BASE":
            return "" if details[0] == "string" else 0
        (inner, (base, *_)), length = details
        return np.zeros(length, base) if inner.name == "BASE" else []

    def header(self, frame: str, time: float) -> Any:
        stamp = self.make("builtin_interfaces/Time", sec=int(time), nanosec=round(time % 1 * 1e9))
        return self.make("std_msgs/Header", stamp=stamp, frame_id=frame)

    def geometry(self, name: str, numbers: Iterable[float]) -> Any:
        return self.make(f"geometry_msgs/{name}", **dict(zip("xyzw", map(float, numbers), strict=False)))

    def transform(self, parent: str, child: str, time: float, shift: Sequence[float], turn: Sequence[float]) -> Any:
        parts = {"translation": self.geometry("Vector3", shift), "rotation": self.geometry("Quaternion", turn)}
        own = {"header": self.header(parent, time), "transform": self.make("geometry_msgs/Transform", **parts)}
        stamped = self.make("geometry_msgs/TransformStamped", child_frame_id=child, **own)
        return self.make(TRANSFORMS[0], transforms=[stamped])

    def detections(self, objects: Iterable[SceneObject], header: Any, pose: np.ndarray) -> Any:
        """As a sensor with this pose sees them."""
        from scipy.spatial.transform import Rotation

        found = []
        for o in objects:
            turn = Rotation.from_matrix(pose[:3, :3].T) * Rotation.from_euler("z", o.yaw or 0)
            position = self.geometry("Point", (o.center - pose[:3, 3]) @ pose[:3, :3])
            own = {"position": position, "orientation": self.geometry("Quaternion", turn.as_quat())}
            size = self.geometry("Vector3", o.size or (0, 0, 0))
            box = self.make("vision_msgs/BoundingBox3D", center=self.make("geometry_msgs/Pose", **own), size=size)
            guess = self.make("vision_msgs/ObjectHypothesis", class_id=o.label, score=0.9)
            number = int(o.label) if o.label.isdigit() else 0
            result = self.make("vision_msgs/ObjectHypothesisWithPose", hypothesis=guess, id=number, score=0.9)
            found.append(self.make("vision_msgs/Detection3D", results=[result], bbox=box, id=str(o.id)))
        return self.make(DETECTIONS, header=header, detections=found)


def drive(views: Iterable[Sequence[SceneObject]], messages: Messages) -> Iterator[Message]:
    """The robot drives and turns steadily. Its poses come once a second, and a view halfway between each two."""
    yield "/tf_static", 100, messages.transform("base_link", "camera", 0, MOUNT, OPTICAL)
    yield "/tf", 100, messages.transform("map", "odom", 100, (1, 2, 0), (0, 0, 0, 1))
    mount = pose_matrix(rotation(OPTICAL), MOUNT)

    def turn(step: float) -> tuple[float, float, float, float]:
        return 0, 0, math.sin(step / 20), math.cos(step / 20)

    yield "/tf", 100, messages.transform("odom", "base_link", 100, (0, 0, 0), turn(0))
    for step, view in enumerate(views, 1):
        robot, time = pose_matrix(rotation(turn(step - 0.5)), (1 + (step - 0.5) / 100, 2, 0)), 99.5 + step
        yield "/detections", time, messages.detections(view, messages.header("camera", time), robot @ mount)
        yield "/tf", time + 0.5, messages.transform("odom", "base_link", time + 0.5, (step / 100, 0, 0), turn(step))


def write_bag(path: Path, messages: Iterable[Message], store: Any) -> Path:
    """A ROS 1 bag if the name ends in .bag. Otherwise a ROS 2 folder, of MCAP if that is in the name."""
    from rosbags import rosbag1, rosbag2

    is_first = path.suffix == ".bag"
    storage = rosbag2.StoragePlugin.MCAP if "mcap" in path.name else rosbag2.StoragePlugin.SQLITE3
    connections: dict[str, Any] = {}
    with rosbag1.Writer(path) if is_first else rosbag2.Writer(path, version=9, storage_plugin=storage) as writer:
        for topic, time, message in messages:
            kind = DETECTIONS if isinstance(message, bytes) else message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            serialize = store.serialize_ros1 if is_first else store.serialize_cdr
            raw = message if isinstance(message, bytes) else serialize(message, kind)
            writer.write(connections[topic], int(time * 1e9), raw)
    return path


def of_a_scene(scene: SceneData, folder: Path) -> Path:
    """Each thirty objects are seen three times."""
    store, starts = typestore(ENDINGS[0]), range(0, len(scene.objects), 30)
    views = (scene.objects[start : start + 30] for start in starts for _ in range(3))
    shutil.rmtree(folder / "mcap", ignore_errors=True)
    return write_bag(folder / "mcap", drive(views, Messages(store)), store) / "mcap.mcap"
