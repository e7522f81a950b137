"""Which objects of two scans of one place are the same. Their ids may differ, and so may their frames."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from roomgraph.core.scene import Box
from roomgraph.geometry.alignment import align
from roomgraph.geometry.boxes import Boxes, are_alike
from roomgraph.geometry.frames import shifted
from roomgraph.geometry.tiles import nearest
from roomgraph.vocabulary.things import is_small

TOLERANCE, OF_ITS_LENGTH = 0.3, 0.25
"""An object is in place within so many metres, or this share of its length: scans see different parts of a sofa."""
AGREEING = 0.9
"""Ids hold if this share of the objects that are in place have the same one."""
LOOKS, LANDMARK_PAIRS = 8, 300
FAR = 1e9

Pairs = dict[int, int]
"""From a row of the old objects to a row of the new."""


class Things(NamedTuple):
    items: Sequence[Box]
    boxes: Boxes
    """Its labels are plain names."""

    @classmethod
    def of(cls, items: Sequence[Box], names: list[str]) -> "Things":
        return cls(items, Boxes.of(items, names))


class Matching(NamedTuple):
    in_place: Pairs
    moved: Pairs
    ids_hold: bool
    """Whether an id means the same object in both."""
    frame: np.ndarray | None = None
    """(4, 4): from the old coordinates to the new, if they differ."""


def match(old: Things, new: Things, tolerance: float = TOLERANCE) -> Matching:
    """By ids where they hold; otherwise by name and place, and what is left over by name and size."""
    if not old.items or not new.items:
        return Matching({}, {}, ids_hold=True)
    matcher = _Matcher(old, new, tolerance)
    frame = matcher.find_frame()
    near = matcher.near({})
    same_id = matcher.same_ids()
    ids_hold = matcher.do_ids_hold(near, same_id)
    pairs = matcher.near(same_id) if ids_hold else matcher.elsewhere(matcher.renamed(near))
    in_place = matcher.those_in_place(pairs)
    return Matching(in_place, {a: b for a, b in pairs.items() if a not in in_place}, ids_hold, frame)


class _Matcher:
    """The methods that take `pairs` give those, and more."""

    def __init__(self, old: Things, new: Things, tolerance: float) -> None:
        self.old, self.new, self.tolerance = old, new, tolerance
        self.old_center, self.new_center = old.boxes.center, new.boxes.center
        self.old_length, self.new_length = old.boxes.size.max(1), new.boxes.size.max(1)
        _, number = np.unique(old.boxes.labels + new.boxes.labels, return_inverse=True)
        self.old_name, self.new_name = number[: len(old.items)], number[len(old.items) :]

    def find_frame(self) -> np.ndarray | None:
        """If few objects are in place, and a turn and a shift put most there, the old ones are taken through that."""
        found, possible = len(self.near({})), min(len(self.old_name), len(self.new_name))
        if 2 * found > possible:
            return None
        a, b = np.array(self._landmarks(), int).reshape(-1, 2).T
        frame = align(self.old_center[a], self.new_center[b])
        if frame is None:
            return None
        self.old_center = shifted(self.old.boxes.center, frame)
        if len(self.near({})) > max(1.5 * found, 0.4 * possible):
            return frame
        self.old_center = self.old.boxes.center
        return None

    def _landmarks(self) -> list[tuple[int, int]]:
        """Pairs of one name, from the rarest names."""
        rows: dict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, names in enumerate((self.old_name, self.new_name)):
            for row, name in enumerate(names.tolist()):
                rows[name][side].append(row)
        pairs: list[tuple[int, int]] = []
        for a, b in sorted(rows.values(), key=lambda own: len(own[0]) * len(own[1])):
            if len(pairs) + len(a) * len(b) <= LANDMARK_PAIRS:
                pairs += product(a, b)
        return pairs

    def same_ids(self) -> Pairs:
        row_of = {str(o.id): row for row, o in enumerate(self.new.items)}
        return {row: row_of[str(o.id)] for row, o in enumerate(self.old.items) if str(o.id) in row_of}

    def do_ids_hold(self, near: Pairs, same_id: Pairs) -> bool:
        """They don't if one has gone to another kind of thing in another place, as when a list is numbered anew."""
        in_place = self.those_in_place(same_id)
        if any(self.old_name[a] != self.new_name[b] for a, b in same_id.items() if a not in in_place):
            return False
        return bool(same_id) and sum(a in in_place for a in near) >= AGREEING * len(near)

    def those_in_place(self, pairs: Pairs) -> Pairs:
        a, b = np.array(list(pairs), int), np.array(list(pairs.values()), int)
        stays = self._distance(a, b) <= self._reach(a)
        return dict(zip(a[stays].tolist(), b[stays].tolist(), strict=True))

    def near(self, pairs: Pairs) -> Pairs:
        a, b = self._candidates(pairs, by_name=True)
        return self._nearest_first(pairs, a, b, self._distance(a, b) <= self._reach(a))

    def renamed(self, pairs: Pairs) -> Pairs:
        """A chair that one scan calls an armchair. A mug where a bowl stood is another thing."""
        a, b = self._candidates(pairs, by_name=False)
        is_furniture = np.array([not is_small(self.old.boxes.labels[row]) for row in a.tolist()], bool)
        is_furniture &= np.array([not is_small(self.new.boxes.labels[row]) for row in b.tolist()], bool)
        is_there = self._distance(a, b) <= self._reach(a) / 2
        return self._nearest_first(pairs, a, b, is_furniture & is_there & self._are_alike(a, b))

    def elsewhere(self, pairs: Pairs) -> Pairs:
        a, b = self._candidates(pairs, by_name=True)
        return self._nearest_first(pairs, a, b, self._are_alike(a, b))

    def _candidates(self, pairs: Pairs, by_name: bool) -> tuple[np.ndarray, np.ndarray]:
        """Each old row that is still free, with each of the free new rows nearest to it."""
        a = np.setdiff1d(np.arange(len(self.old_name)), list(pairs))
        b = np.setdiff1d(np.arange(len(self.new_name)), list(pairs.values()))
        if not len(a) or not len(b):
            return a[:0], b[:0]
        old = np.column_stack([self.old_center[a], FAR * by_name * self.old_name[a]])
        new = np.column_stack([self.new_center[b], FAR * by_name * self.new_name[b]])
        count = min(LOOKS, len(b))
        a, b = a.repeat(count), b[nearest(new, old, count)].ravel()
        is_fit = (self.old_name[a] == self.new_name[b]) | (not by_name)
        return a[is_fit], b[is_fit]

    def _nearest_first(self, pairs: Pairs, a: np.ndarray, b: np.ndarray, is_allowed: np.ndarray) -> Pairs:
        a, b = a[is_allowed], b[is_allowed]
        order = np.argsort(self._distance(a, b), kind="stable")
        pairs, taken = dict(pairs), set(pairs.values())
        for old, new in zip(a[order].tolist(), b[order].tolist(), strict=True):
            if old not in pairs and new not in taken:
                pairs[old] = new
                taken.add(new)
        return pairs

    def _distance(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.linalg.norm(self.old_center[a] - self.new_center[b], axis=1)

    def _reach(self, a: np.ndarray) -> np.ndarray:
        return self.tolerance * np.maximum(1, OF_ITS_LENGTH / TOLERANCE * self.old_length[a].clip(max=3))

    def _are_alike(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return are_alike(self.old_length[a], self.new_length[b])
