"""A scene: labelled objects in metres, z up."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from roomgraph.core import limits
from roomgraph.core.errors import RoomgraphError

Id = int | str
Point = tuple[float, float]
Vec3 = tuple[float, float, float]
Segment = tuple[float, float, float, float]
Row = tuple[float, float, float, float]
Transform = tuple[Row, Row, Row, Row]
Time = Annotated[float, Meta(gt=-1e30, lt=1e30)]

MIN_SCORE = 0.5
"""By default, a detection with a lower score is left out."""
GONE = "no longer there"
"""The `reason` of a skipped object."""

IDENTITY: Transform = ((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))


def check_finite(owner: object, name: str, numbers: Sequence[float] | None) -> None:
    if numbers is not None and not math.hypot(*numbers) < limits.COORDINATE:
        raise RoomgraphError(f"the {name} of {owner!r} must be finite numbers under {limits.COORDINATE:g}: {numbers}")


def check_unique(ids: Sequence[Id], what: str) -> None:
    """1 and "1" count as one id, since many formats can't tell them apart."""
    if len(set(map(str, ids))) < len(ids):
        raise RoomgraphError(f"two {what} have the id {Counter(map(str, ids)).most_common(1)[0][0]}")


def id_order(id: Id) -> tuple[bool, Id]:
    """A key that sorts numbers before text."""
    return isinstance(id, str), id


class Box(Struct, frozen=True, omit_defaults=True):
    """A labelled thing at a place. Lengths are metres, and z is up.

    Attributes:
        id: an integer or a string, which comes back unchanged.
        label: any text, which comes back unchanged.
        center: the box's centre.
        size: the box's full extent along its own axes.
        yaw: the box's turn about z, in radians.
        centroid: the mean of the object's points.
        score: a detector's confidence.
        trace: for a wall made from points, the lines (x1, y1, x2, y2) that it draws on the floor plan.
    """

    id: Id
    label: str
    center: Vec3
    size: Vec3 | None = None
    yaw: float | None = None
    centroid: Vec3 | None = None
    score: float | None = None
    trace: tuple[Segment, ...] | None = None


def check_box(box: Box) -> None:
    size, centroid, others = box.size or (), box.centroid or (), (box.yaw or 0, box.score or 0)
    if not math.hypot(*box.center, *size, *centroid, *others) < limits.COORDINATE:  # one test for nearly all boxes
        parts = {"center": box.center, "centroid": centroid, "size": size, "yaw and score": others}
        for name, numbers in parts.items():
            check_finite(box.id, name, numbers)
    if size and min(size) < 0:
        raise RoomgraphError(f"the size of {box.id!r} is negative: {size}")
    for segment in box.trace or ():
        check_finite(box.id, "trace", segment)
    if len(box.label) > limits.LABEL_CHARACTERS:
        limits.check(len(box.label), limits.LABEL_CHARACTERS, "characters in a label")


class SceneObject(Box, frozen=True, omit_defaults=True):
    """An object of a scene: a `Box`, and what its source knows of it.

    Attributes:
        room: the id of its room.
        floor: the number or the name of its storey.
        read_as: what it is, where the source knows better than the label says. "wall", "floor" and "ceiling" make it
            structure.
        holder: the id of the object that it is on or in, where the source knows.
        first_seen: the time of its first sighting, in seconds.
        last_seen: that of its latest.
    """

    room: Id | None = None
    floor: Id | None = None
    read_as: Annotated[str, Meta(max_length=limits.LABEL_CHARACTERS)] | None = None
    first_seen: Time | None = None
    last_seen: Time | None = None
    holder: Id | None = None

    def __post_init__(self) -> None:
        check_box(self)


class SceneRoom(Struct, frozen=True, omit_defaults=True):
    """What a source knows of a room.

    Attributes:
        id: what its objects' `room` holds.
        center: a point inside it, in metres.
        outline: its corners on the floor plan, in metres.
        floor: the number of its storey.
        name: what people call it.
        type: what kind of room it is, which then stands in place of the model's answer.
        connections: the ids of the rooms that it leads to.
    """

    id: Id
    center: Vec3 | None = None
    outline: tuple[Point, ...] = ()
    floor: int | None = None
    name: str | None = None
    type: str | None = None
    connections: tuple[Id, ...] = ()

    def __post_init__(self) -> None:
        for point in (self.center, *self.outline):
            check_finite(self.id, "position", point)


class Skipped(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """An object of the scene that is not in the graph.

    Attributes:
        id: the object's.
        label: the object's.
        reason: why it was left out, such as "unlabelled".
        center: the object's, in metres.
        size: an unlabelled object's, since it is still in a robot's way.
        yaw: the same.
        last_seen: the time of its last sighting, if it is no longer there.
    """

    id: Id
    label: str
    reason: str
    center: Vec3 | None = None
    size: Vec3 | None = None
    yaw: float | None = None
    last_seen: Time | None = None

    def __post_init__(self) -> None:
        check_finite(self.id, "center", self.center)
        check_finite(self.id, "size and yaw", (*(self.size or ()), self.yaw or 0))


class SceneData(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """The fields of `roomgraph.Scene`, which describes them."""

    id: Id = "scene"
    objects: tuple[SceneObject, ...]
    rooms: tuple[SceneRoom, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    transform: Transform = IDENTITY
    up_known: bool = False
    units_known: bool = False
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        limits.check(len(self.objects), limits.SCENE_OBJECTS, "objects in a scene")
        check_unique([o.id for o in self.objects] + [o.id for o in self.skipped], "objects")
        if self.rooms:
            check_unique([room.id for room in self.rooms], "rooms")
        if self.transform is not IDENTITY:
            for row in self.transform:
                check_finite(self.id, "transform", row)

    def to_dict(self) -> dict[str, Any]:
        """The scene in the scene format, as plain dictionaries and lists."""
        return {"id": self.id} | msgspec.json.decode(msgspec.json.encode(self))
