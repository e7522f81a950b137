"""Objects as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from roomgraph.core.scene import Box, Vec3

LEAST_SIDE = 0.2
"""Of a footprint, so that even one bare centre has an outline."""
SIZE_FACTOR, SIZE_SLACK = 1.5, 0.15
"""Two boxes can be one thing if their longest sides are within this factor, once the metres are added to both."""

_NO_SIZE = (0.0, 0.0, 0.0)
_UNIT_SQUARE = np.array([[-1, 1, 1, -1], [-1j, -1j, 1j, 1j]]) / 2  # as x + iy, so that a turn is one product


@dataclass(slots=True)
class Boxes:
    """One row an object."""

    labels: list[str]
    center: np.ndarray  # (n, 3)
    size: np.ndarray  # (n, 3), zero where it isn't known
    yaw: np.ndarray  # (n,)
    centroid: np.ndarray  # (n, 3), the centre where it isn't known

    @classmethod
    def of(cls, objects: Sequence[Box], labels: list[str] | None = None) -> "Boxes":
        """With the objects' own labels, unless others are given."""
        values: list[float] = []
        for o in objects:
            values += (*o.center, *(o.size or _NO_SIZE), o.yaw or 0.0, *(o.centroid or o.center))
        table = np.array(values, np.float64).reshape(-1, 10)
        return cls(labels or [o.label for o in objects], table[:, :3], table[:, 3:6], table[:, 6], table[:, 7:])

    @classmethod
    def join(cls, parts: Sequence["Boxes"]) -> "Boxes":
        arrays = (np.concatenate([getattr(part, name) for part in parts]) for name in cls.__slots__[1:])
        return cls([label for part in parts for label in part.labels], *arrays)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: np.ndarray) -> "Boxes":
        labels = [self.labels[i] for i in rows.tolist()]
        return Boxes(labels, self.center[rows], self.size[rows], self.yaw[rows], self.centroid[rows])

    def corners(self, least: float = LEAST_SIDE) -> np.ndarray:
        """(n, 4, 2): each footprint, anticlockwise, with sides of at least `least`."""
        local = np.maximum(self.size[:, :2], least) @ _UNIT_SQUARE
        turned = local * np.exp(1j * self.yaw)[:, None]
        return turned.view(np.float64).reshape(-1, 4, 2) + self.center[:, None, :2]

    def floor_height(self) -> float:
        """Nearly the lowest underside, so that one wild box doesn't move it."""
        undersides = self.center[:, 2] - self.size[:, 2] / 2
        undersides.sort()
        return float(undersides[len(undersides) // 12])


def turn(xy: np.ndarray, angle: float) -> np.ndarray:
    """Points (n, 2) turned about the origin."""
    cos, sin = np.cos(angle), np.sin(angle)
    return xy @ np.array([[cos, sin], [-sin, cos]])


def aligned_extent(size: np.ndarray, yaw: np.ndarray) -> np.ndarray:
    """(n, 2): the extent along x and y of boxes that are turned by `yaw`."""
    return size[:, :2] * np.abs(np.cos(yaw))[:, None] + size[:, 1::-1] * np.abs(np.sin(yaw))[:, None]


def are_alike(length: np.ndarray | float, other: np.ndarray | float) -> np.ndarray:
    """Whether boxes with these longest sides can be one thing. A length of 0 is not known."""
    ratio = (length + SIZE_SLACK) / (other + SIZE_SLACK)
    return (np.abs(np.log(ratio)) < np.log(SIZE_FACTOR)) | (length == 0) | (other == 0)


def centroid_of(members: Sequence[Box]) -> Vec3:
    """As in the paper: the plain mean of the objects' own centroids."""
    if len(members) == 1:
        return members[0].centroid or members[0].center
    x, y, z = map(sum, zip(*[o.centroid or o.center for o in members], strict=True))
    return round(x / len(members), 6), round(y / len(members), 6), round(z / len(members), 6)
