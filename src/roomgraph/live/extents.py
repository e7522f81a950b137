"""Where each room and wall of a live graph lies, to find those near a change."""

from collections.abc import Sequence

import numpy as np

from roomgraph.core.nodes import Room
from roomgraph.core.scene import Box, Id
from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.outlines import CENTER_HEIGHT

ROOM_HEIGHT = 2.4
HEIGHT_COUNTS = np.array([1, 1, 4])
"""The room upstairs is not near."""
CHUNK = 200_000


def extents_of(boxes: Sequence[Box]) -> np.ndarray:
    """(n, 6): the lowest corner and the highest, along the building's axes."""
    own = Boxes.of(boxes)
    corners, z, half = own.corners(0), own.center[:, 2], own.size[:, 2] / 2
    return np.column_stack([corners.min(1), z - half, corners.max(1), z + half])


def extent_of_room(room: Room) -> np.ndarray:
    """(6,), and NaN for a room that has no place."""
    if not room.center or not room.outline:
        return np.full(6, np.nan)
    corners, level = np.array(room.outline), room.center[2] - CENTER_HEIGHT
    return np.array([*corners.min(0), level, *corners.max(0), level + ROOM_HEIGHT])


class Extents:
    def __init__(self) -> None:
        self.ids: list[Id] = []
        self._row_of: dict[Id, int] = {}
        self._table = np.empty((16, 6))

    def __getitem__(self, ids: Sequence[Id]) -> np.ndarray:
        return self._table[[self._row_of[id] for id in ids]]

    def put(self, id: Id, extent: np.ndarray) -> None:
        row = self._row_of.setdefault(id, len(self.ids))
        if row == len(self.ids):
            self.ids.append(id)
        if row == len(self._table):
            self._table = np.resize(self._table, (2 * row, 6))
        self._table[row] = extent

    def discard(self, id: Id) -> None:
        """The last one takes its row."""
        if id in self._row_of:
            row, last = self._row_of.pop(id), self.ids.pop()
            if last != id:
                self.ids[row], self._row_of[last], self._table[row] = last, row, self._table[len(self.ids)]

    def near(self, others: np.ndarray, reach: float) -> dict[Id, float]:
        """Those that come within reach of any of the extents (n, 6), with their gaps, from the nearest."""
        table, others = self._table[: len(self.ids)], others[~np.isnan(others[:, 0])]
        if not len(others):
            return {}
        low, high = others[:, :3].min(0) - reach, others[:, 3:].max(0) + reach
        rows = np.flatnonzero(((table[:, 3:] >= low) & (table[:, :3] <= high)).all(1))
        table, gaps = table[rows, None], np.full(len(rows), np.inf)
        for some in np.array_split(others, min(len(others), len(others) * len(rows) // CHUNK + 1)):
            apart = np.maximum(table[..., :3] - some[:, 3:], some[:, :3] - table[..., 3:]).clip(0) * HEIGHT_COUNTS
            gaps = np.minimum(gaps, np.linalg.norm(apart, axis=2).min(1))
        order = np.argsort(gaps, kind="stable")
        return {self.ids[row]: gap for row, gap in zip(rows[order], gaps[order].tolist(), strict=True) if gap <= reach}
