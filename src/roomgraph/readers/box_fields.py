"""One box from whichever numbers a list gives for it: a centre and a size, corners, a quaternion, a matrix."""

import math
import statistics
from collections.abc import Container, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec import structs

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import SceneObject, Vec3
from roomgraph.geometry.frames import UP_TURNS, axis_name, oriented, rotation, vec3
from roomgraph.geometry.solids import box_around
from roomgraph.readers.field_names import AXES, Columns
from roomgraph.vocabulary.sizes import usual_sizes
from roomgraph.vocabulary.things import thing_named

Numbers = Mapping[str, Any]
"""By field, those that one object has."""

_SIZES = ("size", "half", "extent", "scale")
_BOX = ("x", "y", "z", "size_x", "size_y", "size_z")
LOOKS_HALVED = 0.35, 0.65
"""`extents` are half sizes, as Unity's are, if they are this share of the things' usual sizes."""


class Shape(NamedTuple):
    """The size is along the source's axes, and the yaw about its up axis, as in the scene format."""

    center: Vec3
    size: Vec3 | None
    yaw: float | None


def settled_sides(columns: Columns, turn: np.ndarray) -> Columns:
    """With one kind of size, and with a width, a depth and a height laid along the source's axes."""
    columns = dict(columns)
    sides = [columns.pop(field) for field in ("length", "width", "depth") if field in columns]
    height = columns.pop("height", None)
    if height is not None and len(sides) == 2:
        sides.insert(int(np.abs(turn[2]).argmax()), height)
        columns = {f"size_{axis}": side for axis, side in zip(AXES, sides, strict=True)} | columns
    kinds = [kind for kind in _SIZES if any(f"{kind}_{axis}" in columns for axis in AXES)]
    needless = kinds[1:] + ["scale"] * any(field in columns for field in ("min_x", "corners", "box"))
    return {field: column for field, column in columns.items() if field.partition("_")[0] not in needless}


def shape_of(numbers: Numbers, turn: np.ndarray) -> Shape:
    """`turn` makes the source's up axis z."""
    center, size, axes = _vector(numbers, "{}"), None, None
    for kind in _SIZES:
        if sides := _vector(numbers, kind + "_{}"):
            size = vec3(np.multiply(sides, 2)) if kind == "half" else sides
    if "matrix" in numbers:
        matrix = np.reshape(numbers["matrix"], (4, 4))
        matrix = matrix.T if matrix[3, :3].any() else matrix
        center, axes = center or vec3(matrix[:3, 3]), (matrix[:3, :3] / np.linalg.norm(matrix[:3, :3], axis=0)).T
    if "axes" in numbers:
        axes = numbers["axes"].T
    if "qw" in numbers:
        axes = rotation((*(_vector(numbers, "q{}") or (0, 0, 0)), numbers["qw"])).T

    low, high = _vector(numbers, "min_{}"), _vector(numbers, "max_{}")
    corners = np.array([low, high]) if low and high else numbers.get("corners")
    if corners is not None and not (center and size):
        if center and _are_its_own(corners, center):
            middle = center + (corners.min(0) + corners.max(0)) / 2 @ (np.eye(3) if axes is None else axes)
            box = dict(zip(_BOX, (*vec3(middle), *vec3(np.ptp(corners, axis=0))), strict=True))
            return shape_of({**numbers, **box}, turn)
        if len(corners) > 2:
            return _from_the_turned(box_around(0, "", corners @ turn.T), turn)
        center, size = vec3(corners.mean(0)), vec3(np.ptp(corners, axis=0))
        return Shape(center, size, numbers.get("yaw"))
    if center is None:
        raise RoomgraphError("it has no position")
    if axes is not None and size and "yaw" not in numbers:
        return _from_the_turned(oriented(0, "", turn @ center, axes @ turn.T, size), turn)
    about_up = None if "qw" in numbers else numbers.get(f"q{axis_name(turn[2])[-1]}")  # one of three angles
    return Shape(center, size, numbers.get("yaw", about_up))


def _are_its_own(corners: np.ndarray, position: Vec3) -> bool:
    """Whether bounds are given from the object's position: they miss it, or lie around zero where it does not."""
    low, high = corners.min(0), corners.max(0)
    misses = ((position < low - 0.05) | (position > high + 0.05)).any()
    return bool(
        misses or ((np.abs(low + high) < 0.1 * (high - low)).sum() >= 2 and not np.allclose(position, (low + high) / 2))
    )


def _vector(numbers: Numbers, pattern: str) -> Vec3 | None:
    x, y, z = (numbers.get(pattern.format(axis)) for axis in AXES)
    if x is None and y is None and z is None:
        return None
    if x is None or y is None or z is None:
        if pattern == "q{}":
            return x or 0, y or 0, z or 0
        raise RoomgraphError(f"{pattern.format(AXES[[x, y, z].index(None)])} is missing")
    return x, y, z


def _from_the_turned(box: SceneObject, turn: np.ndarray) -> Shape:
    swap = np.abs(UP_TURNS[axis_name(turn[2])])
    return Shape(vec3(turn.T @ box.center), vec3(swap.T @ box.size), box.yaw)


def with_true_sizes(objects: list[SceneObject], columns: Container[str]) -> tuple[list[SceneObject], tuple[str, ...]]:
    """An `extent` may be half a size, and a `scale` may be a mesh's factor. Gives a note if either is so."""
    if "scale_x" in columns and 2 * sum(bool(o.size and len(set(o.size)) == 1) for o in objects) > len(objects):
        return [structs.replace(o, size=None) for o in objects], (
            "`scale` is a factor here, and was not read as a size",
        )
    if "extent_x" in columns and LOOKS_HALVED[0] < _share_of_the_usual(objects) < LOOKS_HALVED[1]:
        doubled = [structs.replace(o, size=o.size and vec3(np.multiply(o.size, 2))) for o in objects]
        return doubled, ("the extents were read as half sizes",)
    return objects, ()


def _share_of_the_usual(objects: Sequence[SceneObject]) -> float:
    things = ((thing_named(o.label), o.size) for o in objects)
    usual = ((usual_sizes().get(thing.names[0]), size) for thing, size in things if thing)
    shares = [math.hypot(*size) / own.diagonal for own, size in usual if own and own.diagonal and size]
    return statistics.median(shares) if len(shares) > 2 else 1
