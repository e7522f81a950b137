"""The model of a building: which neighbouring objects share a room."""

from functools import cache

import numpy as np
from scipy.spatial import cKDTree

from roomgraph.model import BUNDLED
from roomgraph.model.features import Boxes, aligned_extent, turn
from roomgraph.model.lexicon import lexicon
from roomgraph.model.session import Network, open_network

NETWORK = "neighbours.onnx"

# The nearest twelve, then ever fewer of the next, so that a shelf of books can still see across the room.
RANKS = np.array([*range(1, 13), *range(14, 34, 2), *range(36, 76, 4)])


def neighbours(center: np.ndarray) -> np.ndarray:
    """(n, len(RANKS)) row numbers, for two objects or more. Few objects repeat theirs."""
    count, local = min(len(center), RANKS[-1] + 1), center - center.mean(0)
    distance, rows = cKDTree(local).query(local, count)
    order = np.lexsort((rows, distance.round(6)))  # ties fall the same way in any frame
    return np.take_along_axis(rows, order[:, (RANKS - 1) % (count - 1) + 1], 1)


def inputs(boxes: Boxes, near: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Label vectors, boxes (n, 6) as centre and half extent along the building's axes, and the neighbours."""
    center = boxes.center - boxes.center.mean(0)
    xy = center[:, 0] + 1j * center[:, 1]
    steps = xy[near] - xy[:, None]
    # Things line up along walls, so the steps between them show which way the walls run.
    heading = np.angle((steps**4 / (np.abs(steps) ** 4 + 0.1)).sum()) / 4
    extent = aligned_extent(boxes.size, boxes.yaw - heading)
    table = np.column_stack([turn(center[:, :2], -heading), center[:, 2], extent / 2, boxes.size[:, 2] / 2])
    return lexicon().encode(boxes.labels), table.clip(-1e4, 1e4).astype(np.float32), near


@cache
def bundled_network() -> Network:
    return open_network(BUNDLED / NETWORK)
