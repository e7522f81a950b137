"""The numbers that describe a room to a network, in training and in use alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from roomgraph.labels import is_structure
from roomgraph.scene import Box

_NO_SIZE = (0.0, 0.0, 0.0)
_CORNERS = np.array([[-1, 1, 1, -1], [-1j, -1j, 1j, 1j]]) / 2


@dataclass(slots=True)
class Boxes:
    """Objects as arrays, one row each."""

    labels: list[str]
    center: np.ndarray  # (n, 3)
    size: np.ndarray  # (n, 3), zero where it isn't known
    yaw: np.ndarray  # (n,)
    centroid: np.ndarray  # (n, 3), the centre where it isn't known

    @classmethod
    def of(cls, objects: Sequence[Box]) -> "Boxes":
        rows = [(*o.center, *(o.size or _NO_SIZE), o.yaw or 0.0, *(o.centroid or o.center)) for o in objects]
        table = np.array(rows, np.float64).reshape(-1, 10)
        return cls([o.label for o in objects], table[:, :3], table[:, 3:6], table[:, 6], table[:, 7:])

    @classmethod
    def join(cls, parts: Sequence["Boxes"]) -> "Boxes":
        arrays = (np.concatenate([getattr(part, name) for part in parts]) for name in cls.__slots__[1:])
        return cls([label for part in parts for label in part.labels], *arrays)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: np.ndarray) -> "Boxes":
        labels = [self.labels[i] for i in rows.tolist()]
        return Boxes(labels, self.center[rows], self.size[rows], self.yaw[rows], self.centroid[rows])

    def corners(self, least: float = 0) -> np.ndarray:
        """(n, 4, 2): each footprint, anticlockwise, with sides of at least `least`."""
        local = np.maximum(self.size[:, :2], least) @ _CORNERS
        turned = local * np.exp(1j * self.yaw)[:, None]
        return turned.view(np.float64).reshape(-1, 4, 2) + self.center[:, None, :2]

    def floor_height(self, rows: np.ndarray | slice = slice(None)) -> float:
        """Nearly the lowest underside, so that one wild box doesn't move it."""
        undersides = np.sort(self.center[rows, 2] - self.size[rows, 2] / 2)
        return float(undersides[len(undersides) // 12])


class Column(IntEnum):
    """The columns of `geometry`, in metres."""

    X = 0  # from the room's middle
    Y = 1
    Z = 2  # above the floor
    HALF_X = 3  # half of the extent along the room's axes
    HALF_Y = 4
    HALF_Z = 5
    LONG = 6  # the footprint's own sides
    SHORT = 7
    HAS_SIZE = 8
    STRUCTURE = 9
    DISTANCE = 10  # from the object's centroid to the mean of them all: the paper's one position feature


def geometry(boxes: Boxes) -> np.ndarray:
    """(n, len(Column)), for one object or more."""
    count = len(boxes)
    table = np.empty((count, len(Column)))
    table[:, :2] = boxes.center[:, :2] - boxes.center[:, :2].sum(0) / count
    table[:, 2] = boxes.center[:, 2] - boxes.floor_height()
    table[:, 3:6] = boxes.size / 2
    if boxes.yaw.any():
        # Look along the axes that most furniture follows, where the boxes are tightest.
        heading = np.angle(np.exp(4j * boxes.yaw) @ (boxes.size[:, :2].sum(1) + 0.01)) / 4
        table[:, :2] = turn(table[:, :2], -heading)
        table[:, 3:5] = aligned_extent(boxes.size, boxes.yaw - heading) / 2
    table[:, 6] = np.maximum(boxes.size[:, 0], boxes.size[:, 1])
    table[:, 7] = np.minimum(boxes.size[:, 0], boxes.size[:, 1])
    table[:, 8] = table[:, 6] > 0
    table[:, 9] = [is_structure(label) for label in boxes.labels]
    offset = boxes.centroid - boxes.centroid.sum(0) / count
    table[:, 10] = np.sqrt((offset * offset).sum(1))
    return np.minimum(np.maximum(table, -1e3), 1e3).astype(np.float32)


def turn(xy: np.ndarray, angle: float) -> np.ndarray:
    """Points (n, 2) turned about the origin."""
    cos, sin = np.cos(angle), np.sin(angle)
    return xy @ np.array([[cos, sin], [-sin, cos]])


def aligned_extent(size: np.ndarray, yaw: np.ndarray) -> np.ndarray:
    """(n, 2): the extent along x and y of boxes that are turned by `yaw`."""
    return size[:, :2] * np.abs(np.cos(yaw))[:, None] + size[:, 1::-1] * np.abs(np.sin(yaw))[:, None]
