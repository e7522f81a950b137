"""Frames of detections: as Python's mappings, and as lines of JSON."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any, BinaryIO

import numpy as np
from msgspec import structs

from roomgraph.core import files, limits
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import Id, SceneData, SceneObject, Transform
from roomgraph.core.text import counted, squeezed
from roomgraph.fusion.config import FusionConfig
from roomgraph.fusion.frame import Frame, Pose
from roomgraph.fusion.fuser import Fuser, FusionState
from roomgraph.geometry.frames import rotation, scale_of
from roomgraph.readers.measures import in_frame
from roomgraph.readers.names import name_of
from roomgraph.readers.options import Options
from roomgraph.readers.scene_format import parse_scene
from roomgraph.readers.source import Source
from roomgraph.readers.tidying import tidied

Poses = dict[float, Pose]
Item = Frame | Poses | RoomgraphError
"""What a stream gives: a frame, corrected poses, or what is wrong with a frame."""

NO_ID = ("", "-1", "None")
KEYS = {
    "detections": ("detections", "objects"),
    "time": ("time", "timestamp", "stamp", "t"),
    "pose": ("pose", "sensorpose", "camerapose"),
    "range": ("range", "maxrange"),
    "corrected": ("correctedposes",),
}
_POSE_FORMS = "a pose is x, y, z; or those and a yaw; or those and a quaternion x, y, z, w; or a 4 × 4 matrix"


class FrameReader:
    """It brings each frame to metres with z up, and names its class numbers."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.transform: Transform = in_frame(SceneData(objects=()), options).transform
        self._scale = scale_of(np.array(self.transform)[:3, :3])
        self._turn = np.array(self.transform)[:3, :3] / self._scale

    @classmethod
    def as_they_are(cls, options: Options) -> "FrameReader":
        """For a whole recording, which is turned and scaled once it is a scene."""
        return cls(options._replace(up=None, unit=None))

    def frame(self, detections: Iterable[Any], time: Any = None, pose: Any = None, range: Any = None) -> Frame:
        if isinstance(detections, str | bytes | Mapping) or not isinstance(detections, Iterable):
            raise RoomgraphError("a frame's detections are a list, each with a `label` and a `center`")
        given = [structs.asdict(o) if isinstance(o, SceneObject) else o for o in detections]
        if not all(isinstance(o, dict | Mapping) for o in given):
            raise RoomgraphError("each detection is a mapping with a `label` and a `center`")
        scene = parse_scene({"objects": [{**o, "id": row} for row, o in enumerate(given)]}, self.options)
        if names := self.options.names.by_key:  # here, since a frame of which the table names nothing is no error
            named = (structs.replace(o, label=name_of(o.label, names)) for o in scene.objects)
            scene = structs.replace(scene, objects=tuple(named))
        reach = None if range is None else _number(range, "range") * self._scale
        if reach is not None and (reach <= 0 or pose is None):
            raise RoomgraphError("a `range` is more than 0, and needs a `pose`")
        return Frame(
            list(tidied(scene, self.options).objects),
            [_alias(o.get("id", o.get("track_id", o.get("tracking_id")))) for o in given],
            None if time is None else _number(time, "time"),
            None if pose is None else self.pose(pose),
            reach,
        )

    def line(self, data: Any) -> Frame | Poses:
        """A frame, a bare list of detections, or the corrected poses after a loop closure."""
        if isinstance(data, list):
            return self.frame(data)
        given = {squeezed(key): value for key, value in data.items()} if isinstance(data, dict) else {}
        fields: dict[str, Any] = dict.fromkeys(KEYS)
        for name, keys in KEYS.items():
            fields[name] = next((given[key] for key in keys if key in given), None)
        corrected = fields.pop("corrected")
        if corrected is not None and fields["detections"] is not None:
            raise RoomgraphError("`corrected_poses` go on a line of their own, with no detections")
        if corrected is not None:
            return self.poses(corrected)
        if fields["detections"] is None:
            raise RoomgraphError("a frame needs a list of `detections`")
        return self.frame(**fields)

    def poses(self, given: Any) -> Poses:
        """From a mapping by time, pairs of a time and a pose, or mappings with those two keys."""
        try:
            entries = given.items() if isinstance(given, Mapping) else given
            pairs = [(own["time"], own["pose"]) if isinstance(own, Mapping) else tuple(own) for own in entries]
        except (TypeError, KeyError):
            pairs = []
        if not pairs or any(len(pair) != 2 for pair in pairs):
            raise RoomgraphError("corrected poses are a mapping from a frame's time to its pose")
        return {_number(time, "time"): self.pose(pose) for time, pose in pairs}

    def pose(self, given: Any) -> Pose:
        numbers, matrix = _pose_numbers(given), np.eye(4)
        if len(numbers) == 16:
            matrix[:3] = numbers.reshape(4, 4)[:3]
            is_rigid = np.abs(matrix[:3, :3] @ matrix[:3, :3].T - np.eye(3)).max() < 0.01
            if not is_rigid or np.linalg.det(matrix) < 0 or numbers[12:15].any():
                raise RoomgraphError("a pose's matrix only turns and shifts, with the shift in its last column")
        else:
            matrix[:3, 3] = numbers[:3]
        if len(numbers) == 7:
            matrix[:3, :3] = rotation(tuple(numbers[3:].tolist()))
        matrix[:3] = self._turn @ matrix[:3]
        matrix[:3, 3] *= self._scale
        if len(numbers) == 4:
            matrix[:3, :3] = rotation((0, 0, math.sin(numbers[3] / 2), math.cos(numbers[3] / 2)))
        return Pose(matrix, is_turned=len(numbers) > 3)


def frames_in_lines(stream: BinaryIO, reader: FrameReader) -> Iterator[tuple[str, Item]]:
    """Each with its place. One that is bad gives its error, so that it doesn't stop the others."""
    for number, line in files.numbered_lines(stream):
        try:
            item: Item = reader.line(files.parse_json(files.decode(line)))
        except RoomgraphError as error:
            item = error
        yield f"line {number}", item


def fused(items: Iterable[tuple[str, Item]], source: Source) -> SceneData:
    """The objects that all the frames add up to."""
    fuser, problems = Fuser(FusionState(min_score=source.options.min_score), FusionConfig()), Counter[str]()
    for _, item in items:
        try:
            if isinstance(item, RoomgraphError):
                raise item
            fuser.take(item)
        except RoomgraphError as error:
            problems[str(error)] += 1
    objects, gone = fuser.inventory.objects(), fuser.inventory.those_gone()
    if problems and not objects:
        raise RoomgraphError(problems.most_common(1)[0][0])
    if not objects:
        raise RoomgraphError(f"nothing is in three of its {counted(fuser.state.frames, 'frame')}, as an object must be")
    notes = [f"{counted(count, 'frame')} skipped: {cause}" for cause, count in problems.most_common(5)]
    return SceneData(id=source.name, objects=tuple(objects), skipped=tuple(gone), notes=tuple(notes))


def _pose_numbers(given: Any) -> np.ndarray:
    """It may also be a mapping, as ROS writes one: a `position` and an `orientation`, each a list or by x, y, z, w."""
    try:
        if isinstance(given, Mapping):
            position = given.get("position", given.get("translation", given))
            turn = given.get("orientation", given.get("rotation", given.get("yaw", ())))
            given = np.hstack([_components(position, "xyz"), _components(turn, "xyzw")])
        numbers = np.array(given, float).ravel()
    except (TypeError, ValueError, KeyError, OverflowError):
        numbers = np.zeros(0)
    if len(numbers) not in (3, 4, 7, 16) or not np.abs(numbers).max() < limits.COORDINATE:
        raise RoomgraphError(f"{_POSE_FORMS}, all finite; not {given!r:.60}")
    return numbers


def _components(vector: Any, names: str) -> Any:
    return [vector[name] for name in names] if isinstance(vector, Mapping) else vector


def _number(given: Any, what: str) -> float:
    """A time may also be a date and time in ISO 8601, or ROS's seconds and nanoseconds."""
    try:
        if isinstance(given, Mapping):
            given = given["sec"] + given["nanosec"] / 1e9
        if isinstance(given, str) and ":" in given:
            given = datetime.fromisoformat(given)
        number = given.timestamp() if isinstance(given, datetime) else float(given)
    except (TypeError, ValueError, KeyError, OverflowError):
        number = math.nan
    if not abs(number) < 1e29:
        raise RoomgraphError(f"a frame's `{what}` is a finite number, not {given!r:.60}")
    return number


def _alias(id: Any) -> Id | None:
    """A tracker gives -1, or nothing, to what it doesn't follow yet."""
    if id is None or str(id) in NO_ID:
        return None
    if isinstance(id, int | np.integer) or (isinstance(id, float) and id.is_integer()):
        return int(id)
    return str(id)[: limits.LABEL_CHARACTERS].encode(errors="replace").decode()
