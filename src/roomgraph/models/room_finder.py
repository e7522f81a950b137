"""The network that says which neighbouring objects share a room."""

from pathlib import Path

import numpy as np

from roomgraph.geometry.boxes import Boxes, aligned_extent, turn
from roomgraph.models.session import open_network
from roomgraph.vocabulary.word_vectors import WordVectors

ROOM_FINDER = "neighbours.onnx"

# The nearest twelve, then ever fewer of the next, so that a shelf of books can still see across the room.
RANKS = np.array([*range(1, 13), *range(14, 34, 2), *range(36, 76, 4)])


def neighbours(center: np.ndarray) -> np.ndarray:
    """(n, len(RANKS)) row numbers, for two objects or more. Few objects repeat theirs."""
    from scipy.spatial import cKDTree  # slow to import, and one room doesn't need it

    count, local = min(len(center), RANKS[-1] + 1), center - center.mean(0)
    distance, rows = cKDTree(local).query(local, count)
    order = np.lexsort((rows, distance.round(6)))  # ties fall the same way in any frame
    return np.take_along_axis(rows, order[:, (RANKS - 1) % (count - 1) + 1], 1)


def finder_inputs(boxes: Boxes, near: np.ndarray, words: WordVectors) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Label vectors, boxes (n, 6) as centre and half extent along the building's axes, and the neighbours."""
    center = boxes.center - boxes.center.mean(0)
    heading = _heading(center, near)
    extent = aligned_extent(boxes.size, boxes.yaw - heading)
    table = np.column_stack([turn(center[:, :2], -heading), center[:, 2], extent / 2, boxes.size[:, 2] / 2])
    return words.encode(boxes.labels), table.clip(-1e4, 1e4).astype(np.float32), near


def _heading(center: np.ndarray, near: np.ndarray) -> float:
    """Things line up along walls, so the steps between neighbours show which way the walls run."""
    xy = center[:, 0] + 1j * center[:, 1]
    steps = xy[near] - xy[:, None]
    directions = steps**4 / (np.abs(steps) ** 4 + 0.1)  # fourfold, so that quarter turns agree; short steps count less
    return float(np.angle(directions.sum())) / 4


class RoomFinder:
    def __init__(self, folder: Path, words: WordVectors) -> None:
        self.network = open_network(folder / ROOM_FINDER, outputs=1)
        self.words = words

    def __call__(self, boxes: Boxes, near: np.ndarray) -> np.ndarray:
        """The chance that each object shares a room with each of its neighbours, in the shape of `near`."""
        return self.network(*finder_inputs(boxes, near, self.words))[0]
