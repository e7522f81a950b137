"""A scene: labelled objects in metres, z up."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np
from msgspec import Struct

from roomgraph import files, limits
from roomgraph.errors import RoomgraphError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Id = int | str
Point = tuple[float, float]
Vec3 = tuple[float, float, float]
Segment = tuple[float, float, float, float]
Row = tuple[float, float, float, float]
Transform = tuple[Row, Row, Row, Row]

IDENTITY: Transform = ((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))

UP_TURNS = {
    "z": np.eye(3),
    "y": np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "x": np.array([[0.0, 0, -1], [0, 1, 0], [1, 0, 0]]),
    "-z": np.diag([1.0, -1, -1]),
    "-y": np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]]),
    "-x": np.array([[0.0, 0, 1], [0, 1, 0], [-1, 0, 0]]),
}
"""For each axis that may point up in a source, the rotation that makes it z."""


def check_finite(owner: object, name: str, numbers: Sequence[float] | None) -> None:
    if numbers is not None and not math.hypot(*numbers) < limits.COORDINATE:
        raise RoomgraphError(f"the {name} of {owner!r} must be finite numbers under {limits.COORDINATE:g}: {numbers}")


def check_unique(ids: Sequence[Id], what: str) -> None:
    """1 and "1" count as one id, since many formats can't tell them apart."""
    if len(set(map(str, ids))) < len(ids):
        raise RoomgraphError(f"two {what} have the id {Counter(map(str, ids)).most_common(1)[0][0]}")


class Box(Struct, frozen=True, omit_defaults=True):
    """A labelled thing at a place."""

    id: Id
    label: str
    center: Vec3
    size: Vec3 | None = None
    """The box's full extent along its own axes."""
    yaw: float | None = None
    """The box's turn about z, in radians."""
    centroid: Vec3 | None = None
    """The mean of the object's points."""
    score: float | None = None
    """A detector's confidence."""
    trace: tuple[Segment, ...] | None = None
    """For a wall made from points, the lines (x1, y1, x2, y2) that it draws on the floor plan."""

    def __post_init__(self) -> None:
        check_finite(self.id, "center", self.center)
        check_finite(self.id, "centroid", self.centroid)
        if self.size is not None:
            check_finite(self.id, "size", self.size)
            if min(self.size) < 0:
                raise RoomgraphError(f"the size of {self.id!r} is negative: {self.size}")
        if self.yaw or self.score:
            check_finite(self.id, "yaw and score", (self.yaw or 0, self.score or 0))
        for segment in self.trace or ():
            check_finite(self.id, "trace", segment)
        if len(self.label) > limits.LABEL_CHARACTERS:
            limits.check(len(self.label), limits.LABEL_CHARACTERS, "characters in a label")


class SceneObject(Box, frozen=True, omit_defaults=True):
    room: Id | None = None


class RoomMark(Struct, frozen=True, omit_defaults=True):
    """What a source says about a room. If no object names a room, each mark's centre stands in a room of its own."""

    id: Id
    center: Vec3
    outline: tuple[Point, ...] = ()
    floor: int | None = None

    def __post_init__(self) -> None:
        for point in (self.center, *self.outline):
            check_finite(self.id, "position", point)


class Scene(Struct, frozen=True, omit_defaults=True, kw_only=True):
    id: Id = "scene"
    objects: tuple[SceneObject, ...]
    room_marks: tuple[RoomMark, ...] = ()
    transform: Transform = IDENTITY
    """Maps the source's coordinates to these."""
    up_known: bool = False
    """Whether the format or the user stated the up axis. If not, `build` checks it."""
    units_known: bool = False
    notes: tuple[str, ...] = ()
    """What the reader had to leave out."""

    def __post_init__(self) -> None:
        limits.check(len(self.objects), limits.SCENE_OBJECTS, "objects in a scene")
        check_unique([o.id for o in self.objects], "objects")
        for row in self.transform:
            check_finite(self.id, "transform", row)

    @classmethod
    def from_dict(cls, mapping: Mapping[str, Any]) -> "Scene":
        """A scene from the scene format. Vectors may be NumPy arrays."""
        try:
            data = msgspec.to_builtins(mapping, enc_hook=_plain)
        except (TypeError, RecursionError) as error:
            raise RoomgraphError(f"not a scene: {error}") from None
        objects = data.get("objects") if isinstance(data, dict) else None
        for item in objects if isinstance(objects, list | tuple) else ():
            if isinstance(item, dict) and not isinstance(label := item.get("label", ""), str | list | dict):
                item["label"] = "" if label is None else str(label)  # a class number, or none
        return files.convert(data, cls, strict=False)

    @classmethod
    def from_points(
        cls,
        xyz: "ArrayLike",
        instance_ids: "ArrayLike",
        labels: "Mapping[Any, str] | ArrayLike",
        *,
        id: Id = "scene",
    ) -> "Scene":
        """One object for each instance of a point cloud.

        Args:
            xyz: (points, 3), in metres with z up. Points that aren't finite are dropped and counted.
            instance_ids: (points,). A negative id is no object.
            labels: a mapping or a list from instance id to label, or one label for each point.
        """
        from roomgraph.readers.points import scene_from_points

        return scene_from_points(xyz, instance_ids, labels, id)

    def to_dict(self) -> dict[str, Any]:
        return {"id": self.id} | msgspec.json.decode(msgspec.json.encode(self))


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"it holds a {type(value).__name__}")
