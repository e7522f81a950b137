"""What an earlier graph said of a scene's objects, and how that sways the next one."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from roomgraph.core.nodes import Region, Room
from roomgraph.core.scene import Id, SceneObject

NOWHERE = -1


class Before(NamedTuple):
    """Where an object was."""

    room: Room
    region: Region
    is_firm: bool
    """Whether that room's borders are not in question."""


class History(NamedTuple):
    before: Mapping[Id, Before]
    """By their ids in the new scene, the objects that are still where they were."""
    rooms: Sequence[Room]
    """The earlier rooms, in the new scene's frame."""
    sizes: Counter[Id]
    """How many objects each of those rooms had, and each of their regions."""
    issued: tuple[int, int]
    """The highest number that a room's id has ever had, and a region's."""
    settled: frozenset[Id] = frozenset()
    """The rooms in which nothing has changed, and that are only there as the others' surroundings."""
    reserved: frozenset[str | None] = frozenset()
    """The ids of the regions that corrections will make again."""

    def of(self, objects: Sequence[SceneObject]) -> list[Before | None] | None:
        return [self.before.get(o.id) for o in objects] if self.before else None


NO_HISTORY = History({}, (), Counter(), (0, 0))


class Grouping(NamedTuple):
    """The arrays have a row an object."""

    group: np.ndarray
    """The number of its earlier room or region, or NOWHERE."""
    is_firm: np.ndarray


def earlier_rooms(before: Sequence[Before | None]) -> Grouping:
    is_firm = [bool(own and own.is_firm) for own in before]
    return Grouping(_numbered([own and own.room.id for own in before]), np.array(is_firm))


def earlier_regions(before: Sequence[Before | None]) -> Grouping:
    is_firm = [bool(own and own.region.corrected) for own in before]
    return Grouping(_numbered([own and own.region.id for own in before]), np.array(is_firm))


def _numbered(ids: Sequence[Hashable]) -> np.ndarray:
    number_of: dict[Hashable, int] = {None: NOWHERE}
    return np.array([number_of.setdefault(id, len(number_of)) for id in ids])


def as_before(
    chance: np.ndarray, a: np.ndarray, b: np.ndarray, earlier: Grouping, inertia: np.ndarray | float
) -> np.ndarray:
    """The chances that the rows `a` and `b` belong together, drawn towards whether they did: all the way, if firm."""
    group, is_firm = earlier
    weight = np.where(is_firm[a] | is_firm[b], 1, inertia) * ((group[a] != NOWHERE) & (group[b] != NOWHERE))
    return chance + weight * ((group[a] == group[b]) - chance)
