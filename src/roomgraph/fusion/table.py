"""The tracks, with their numbers as one array, so that a frame looks at those near it without a loop."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from roomgraph.core.scene import Id, Vec3
from roomgraph.fusion.track import Track

NO_SIZE, NO_OFFSET = (0.0, 0.0, 0.0), (np.nan,) * 3


class Columns(NamedTuple):
    """Of some tracks. The arrays have a row each."""

    tracks: list[Track]
    center: np.ndarray
    sides: np.ndarray
    """(n, 3): the long side of its footprint, the short one, and its height; zero where they aren't known."""
    offset: np.ndarray
    name: np.ndarray
    floor: np.ndarray
    weight: np.ndarray
    is_confirmed: np.ndarray
    is_gone: np.ndarray
    farthest: np.ndarray


def code_of(name: Id | None) -> int:
    """A number that a float holds exactly, and 0 for None. It only holds within one process."""
    return 0 if name is None else hash(str(name)) % 2**52 + 1


def sides_of(size: Vec3 | None) -> Vec3:
    if not size:
        return NO_SIZE
    return size if size[0] >= size[1] else (size[1], size[0], size[2])


class TrackTable:
    """After a track is changed, `put` it again."""

    def __init__(self) -> None:
        self._slots: list[Track] = []
        self._slot_of: dict[int, int] = {}
        self._numbers = np.empty((64, 15))
        self._x = np.empty(64)  # apart from the rest, since scanning it is what a large map costs

    def __len__(self) -> int:
        return len(self._slots)

    def __iter__(self) -> Iterator[Track]:
        return iter(self._slots)

    def get(self, serial: int | None) -> Track | None:
        return self._slots[self._slot_of[serial]] if serial in self._slot_of else None

    def put(self, *tracks: Track) -> None:
        for track in tracks:
            if self._slot_of.setdefault(track.serial, len(self)) == len(self):
                self._slots.append(track)
        if len(self) > len(self._x):
            self._numbers, self._x = np.resize(self._numbers, (2 * len(self), 15)), np.resize(self._x, 2 * len(self))
        numbers: list[float] = []
        for t in tracks:
            numbers += (*t.center, *sides_of(t.size), *(t.offset or NO_OFFSET), code_of(t.name), code_of(t.floor))
            numbers += (t.weight, t.id is not None, t.is_gone, t.farthest)
        slots, rows = np.array([self._slot_of[t.serial] for t in tracks], int), np.array(numbers).reshape(-1, 15)
        self._numbers[slots], self._x[slots] = rows, rows[:, 0]

    def remove(self, track: Track) -> None:
        """The last one takes its slot."""
        slot, last = self._slot_of.pop(track.serial), self._slots.pop()
        if last is not track:
            self._slots[slot], self._slot_of[last.serial] = last, slot
            self._numbers[slot], self._x[slot] = self._numbers[len(self)], self._x[len(self)]

    def within(self, low: np.ndarray, high: np.ndarray) -> Columns:
        """Those whose centres lie in the box with these corners."""
        x = self._x[: len(self)]
        slots = np.flatnonzero((x >= low[0]) & (x <= high[0]))
        for axis in (1, 2):
            along = self._numbers[slots, axis]
            slots = slots[(along >= low[axis]) & (along <= high[axis])]
        return self._columns(slots)

    def named(self, name: str) -> list[Track]:
        return self._columns(np.flatnonzero(self._numbers[: len(self), 9] == code_of(name))).tracks

    def _columns(self, slots: np.ndarray) -> Columns:
        rows = self._numbers[slots]
        name, floor, weight, is_confirmed, is_gone, farthest = rows[:, 9:].T
        tracks, vectors = [self._slots[slot] for slot in slots.tolist()], (rows[:, :3], rows[:, 3:6], rows[:, 6:9])
        return Columns(tracks, *vectors, name, floor, weight, is_confirmed > 0, is_gone > 0, farthest)
