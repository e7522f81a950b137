"""Axes, units and rotations."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import structs
from numpy.typing import ArrayLike

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import Id, SceneObject, Transform, Vec3

UNITS = {"m": 1.0, "dm": 0.1, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
UP_TURNS = {
    "z": np.eye(3),
    "y": np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "x": np.array([[0.0, 0, -1], [0, 1, 0], [1, 0, 0]]),
    "-z": np.diag([1.0, -1, -1]),
    "-y": np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]]),
    "-x": np.array([[0.0, 0, 1], [0, 1, 0], [-1, 0, 0]]),
}
"""For each axis that may point up in a source, the rotation that makes it z."""
RIGHT_HANDED = np.diag([1.0, 1, -1])
"""From Unity's left-handed frame, with y still up."""

Quaternion = tuple[float, float, float, float]


def axis_name(direction: np.ndarray) -> str:
    """That of the axis nearest to the direction, such as "-y"."""
    x, y, z = direction.tolist()
    reach = {"z": z, "-z": -z, "y": y, "-y": -y, "x": x, "-x": -x}
    return max(reach, key=reach.__getitem__)


def turn_to_z(up: np.ndarray) -> np.ndarray:
    """(3, 3): the rotation that makes this direction z. It is the nearest axis's, then the shortest way from there."""
    turn = UP_TURNS[axis_name(up)]
    x, y, z = turn @ up / np.linalg.norm(up)
    return turn if x == y == 0 else rotation((y, -x, 0, 1 + z)) @ turn


def scale_of(frame: np.ndarray) -> float:
    """The factor by which a turn and a scaling (3, 3) stretch lengths."""
    return float(np.linalg.norm(frame[0])) or 1.0


def turned(o: SceneObject, turn: np.ndarray) -> SceneObject:
    """An object whose size is along the source's axes, after `turn_to_z`. Its yaw is about the up axis already."""
    swap = np.abs(UP_TURNS[axis_name(turn[2])])
    size, centroid = o.size and vec3(swap @ o.size), o.centroid and vec3(turn @ o.centroid)
    return structs.replace(o, center=vec3(turn @ o.center), size=size, centroid=centroid)


def pose_matrix(turn: np.ndarray, shift: ArrayLike) -> np.ndarray:
    """(4, 4), from its upper left (3, 3) and its last column."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = turn, shift
    return matrix


def shifted(points: ArrayLike, frame: np.ndarray) -> np.ndarray:
    """Points (..., 3) taken through a transform (4, 4)."""
    return np.asarray(points, float) @ frame[:3, :3].T + frame[:3, 3]


def vec3(values: ArrayLike) -> Vec3:
    """To a micrometre, so that a change of units leaves no long tails."""
    x, y, z = np.asarray(values, float).tolist()
    return round(x, 6), round(y, 6), round(z, 6)


def as_transform(matrix: np.ndarray) -> Transform:
    """A (3, 3), (3, 4) or (4, 4) matrix as the 4 × 4 that scenes and graphs store."""
    whole = np.eye(4)
    whole[: len(matrix), : matrix.shape[1]] = matrix
    a, b, c, d = (tuple(row) for row in (whole + 0.0).tolist())
    return a, b, c, d


def rotation(xyzw: Quaternion) -> np.ndarray:
    """(3, 3), with the turned axes as its columns."""
    length = math.hypot(*xyzw)
    if not length:
        raise RoomgraphError("a rotation's quaternion is zero")
    x, y, z, w = np.divide(xyzw, length)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


def oriented(id: Id, label: str, center: ArrayLike, axes: np.ndarray, lengths: Sequence[float]) -> SceneObject:
    """The upright box around one whose own axes are the rows of `axes`."""
    level = np.delete(axes, np.abs(axes[:, 2]).argmax(), 0)[0]
    yaw = float(np.arctan2(level[1], level[0]))
    cos, sin = np.cos(yaw), np.sin(yaw)
    size = np.abs(lengths) @ np.abs(axes @ np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]))
    return SceneObject(id, label, vec3(center), vec3(size), round(yaw, 6))
