"""The tracks, with their numbers as one array, so that a frame looks at those near it without a loop."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from roomgraph.core.scene import Id, Vec3
from roomgraph.fusion.track import Track, name_of

WIDTH, NAME, IS_GONE, MISSES = 15, 9, 12, 14
"""How many numbers a track has, and where three of them are."""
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
    is_gone: np.ndarray
    farthest: np.ndarray
    misses: np.ndarray


@lru_cache(maxsize=16_384)
def code_of(name: Id | None) -> int:
    """A number that a float holds exactly, and 0 for None. It only holds within one process."""
    return 0 if name is None else hash(str(name)) % 2**52 + 1


@lru_cache(maxsize=16_384)
def code_of_label(label: str) -> int:
    return code_of(name_of(label))


def sides_of(size: Vec3 | None) -> Vec3:
    if not size:
        return NO_SIZE
    return size if size[0] >= size[1] else (size[1], size[0], size[2])


class TrackTable:
    """After a track is changed, `put` it again."""

    def __init__(self) -> None:
        self._slots: list[Track] = []
        self._slot_of: dict[int, int] = {}
        self._numbers = np.empty((64, WIDTH))
        self._x = np.empty(64)  # apart from the rest, since scanning it is what a large map costs

    def __len__(self) -> int:
        return len(self._slots)

    def __iter__(self) -> Iterator[Track]:
        return iter(self._slots)

    def get(self, serial: int | None) -> Track | None:
        return self._slots[self._slot_of[serial]] if serial in self._slot_of else None

    def put(self, *tracks: Track) -> None:
        for track in tracks:
            if track.serial not in self._slot_of:
                self._slot_of[track.serial] = len(self._slots)
                self._slots.append(track)
        if len(self) > len(self._x):
            self._numbers, self._x = np.resize(self._numbers, (2 * len(self), WIDTH)), np.resize(self._x, 2 * len(self))
        numbers: list[float] = []
        for t in tracks:
            numbers += t.center + sides_of(t.size) + (t.offset or NO_OFFSET)
            numbers += (code_of_label(t.label), code_of(t.floor), t.weight, t.is_gone, t.farthest, t.misses)
        slots, rows = (
            np.array([self._slot_of[t.serial] for t in tracks], int),
            np.array(numbers, float).reshape(-1, WIDTH),
        )
        self._numbers[slots], self._x[slots] = rows, rows[:, 0]

    def put_misses(self, track: Track) -> None:
        self._numbers[self._slot_of[track.serial], MISSES] = track.misses

    def remove(self, track: Track) -> None:
        """The last one takes its slot."""
        slot, last = self._slot_of.pop(track.serial), self._slots.pop()
        if last is not track:
            self._slots[slot], self._slot_of[last.serial] = last, slot
            self._numbers[slot], self._x[slot] = self._numbers[len(self)], self._x[len(self)]

    def within(self, low: np.ndarray, high: np.ndarray, gone_too: bool = True) -> Columns:
        """Those whose centres lie in the box with these corners."""
        x, (left, near, bottom), (right, far, top) = self._x[: len(self)], low.tolist(), high.tolist()
        (slots,) = ((x >= left) & (x <= right)).nonzero()
        y, z = self._numbers[slots, 1], self._numbers[slots, 2]
        slots = slots[(y >= near) & (y <= far) & (z >= bottom) & (z <= top)]
        return self._columns(slots if gone_too else slots[self._numbers[slots, IS_GONE] == 0])

    def named(self, name: str) -> list[Track]:
        return self._columns(np.flatnonzero(self._numbers[: len(self), NAME] == code_of(name))).tracks

    def _columns(self, slots: np.ndarray) -> Columns:
        rows = self._numbers.take(slots, 0)
        name, floor, weight, is_gone, farthest, misses = rows[:, NAME:].T
        tracks, vectors = [self._slots[slot] for slot in slots.tolist()], (rows[:, :3], rows[:, 3:6], rows[:, 6:9])
        return Columns(tracks, *vectors, name, floor, weight, is_gone > 0, farthest, misses)
