"""The numbers that describe a room to a network, in training and in use alike."""

from enum import IntEnum

import numpy as np

from roomgraph.geometry.boxes import Boxes, aligned_extent, turn
from roomgraph.vocabulary.labels import is_structure

LARGEST = 1e3
"""Features are cut off here, so that a wild box can't overflow a network."""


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
    xy, half = table[:, :2], table[:, 3:6]  # views of X and Y, and of the three halves
    xy[:] = boxes.center[:, :2] - boxes.center[:, :2].sum(0) / count
    half[:] = boxes.size / 2
    if boxes.yaw.any():
        heading = _heading(boxes)
        xy[:] = turn(xy, -heading)
        half[:, :2] = aligned_extent(boxes.size, boxes.yaw - heading) / 2
    width, depth = boxes.size[:, 0], boxes.size[:, 1]
    offset = boxes.centroid - boxes.centroid.sum(0) / count
    table[:, Column.Z] = boxes.center[:, 2] - boxes.floor_height()
    table[:, Column.LONG] = long = np.maximum(width, depth)
    table[:, Column.SHORT] = np.minimum(width, depth)
    table[:, Column.HAS_SIZE] = long > 0
    table[:, Column.STRUCTURE] = list(map(is_structure, boxes.labels))
    table[:, Column.DISTANCE] = np.sqrt((offset * offset).sum(1))
    return np.minimum(np.maximum(table, -LARGEST), LARGEST).astype(np.float32)


def _heading(boxes: Boxes) -> float:
    """The direction that most furniture follows. Yaws are averaged fourfold, so that quarter turns agree."""
    weights = boxes.size[:, :2].sum(1) + 0.01
    return float(np.angle(np.exp(4j * boxes.yaw) @ weights)) / 4
