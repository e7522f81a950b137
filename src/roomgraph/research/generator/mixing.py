"""New inventories from the written ones: regions and objects are dropped, swapped and borrowed among like rooms."""

import math
from collections import defaultdict
from collections.abc import Sequence
from random import Random

from roomgraph.research.generator.inventories import Group, Inventory, Item
from roomgraph.research.generator.pieces import belongs_with, is_seat, name_of, region_of
from roomgraph.vocabulary.sizes import usual_sizes
from roomgraph.vocabulary.things import all_things

IN_ANY_ROOM = (
    "to enter", "for viewing", "for decoration", "for lighting", "to store", "to rest", "appliance", "others",
    "for shelf storage", "to support ceiling",
)  # fmt: skip
"""Regions that say little about what a room is, so that it may have any number of them."""
SEVERAL_RUNS = ("kitchenette", "to store clothing", "for display", "for making", "for exercise")
DROP_REGION, SWAP_REGION, DROP_OBJECT = 0.14, 0.3, 0.15
MOST_COPIES = 40
LARGEST_STRAY = 1.6
"""In metres: the diagonal of the largest thing that is borrowed from another type of room."""


class Mixer:
    def __init__(self, written: Sequence[Inventory]) -> None:
        self.rooms: dict[str, list[Inventory]] = defaultdict(list)
        self.groups: dict[str, list[Group]] = defaultdict(list)  # by room type
        self.alike: dict[tuple[str, str], list[Group]] = defaultdict(list)  # by room type and affordance
        self.members: dict[tuple[str, str], list[Item]] = defaultdict(list)  # by affordance and anchor
        for room in written:
            self.rooms[room.room_type].append(room)
            for group in room.groups:
                self.groups[room.room_type].append(group)
                self.alike[room.room_type, group.affordance].append(group)
                self.members[_kind(group)] += group.items[1:]
        groups = [group for room in written for group in room.groups]
        self.strays = [group for group in groups if group.affordance in IN_ANY_ROOM and _is_modest(group)]
        self._clutter: dict[tuple[str, str], list[Item]] = {}
        self._lone: dict[str, list[Group]] = {}

    def inventory(self, room_type: str, rng: Random, books: Sequence[str] = ()) -> Inventory:
        """It starts from a room of one of these `books`, if they have the type."""
        preferred = [room for room in self.rooms[room_type] if room.book in books]
        room = rng.choice(preferred or self.rooms[room_type])
        first, *others = room.groups
        groups = [first, *(group for group in others if rng.random() > DROP_REGION / _weight(group))]
        groups = [self._swapped(group, room_type, rng) if rng.random() < SWAP_REGION else group for group in groups]
        extra = self._extras(room, {group.affordance for group in groups}, rng)
        extra += _spare_seats(groups, rng)
        clutter = rng.choice([0, 0, 0.5, 1, 2, 4])
        groups = [self._varied(group, room_type, clutter, rng) for group in (*groups, *extra)]
        scale = math.exp(rng.gauss(0.03, 0.12))
        shape = math.exp(rng.gauss(0, 0.08))
        return room._replace(width=room.width * scale * shape, depth=room.depth * scale / shape, groups=tuple(groups))

    def _swapped(self, group: Group, room_type: str, rng: Random) -> Group:
        """Another room's furniture for the same purpose, in this one's place."""
        others = rng.choices(self.alike[room_type, group.affordance], k=4)
        return next((group._replace(items=other.items) for other in others if _can_stand_in(other, group)), group)

    def _extras(self, room: Inventory, present: set[str], rng: Random) -> list[Group]:
        """The longer its walls, the more a room has."""
        room_type, extras = room.room_type, []
        for _ in range(int(rng.gammavariate(2, min(room.width + room.depth, 12) / 4))):
            lone = self._lone_things(room_type)
            pool = rng.choices([self.groups[room_type], self.strays, lone or self.strays], [6, 3, 1])[0]
            group = rng.choice(pool)
            if group.affordance in (*IN_ANY_ROOM, *SEVERAL_RUNS) or group.affordance not in present:
                place = group.place if group.reference is None else "wall"
                extras.append(group._replace(number=0, place=place, reference=None, repeats=min(group.repeats, 2)))
        return extras

    def _varied(self, group: Group, room_type: str, clutter: float, rng: Random) -> Group:
        anchor, *members = group.items
        members = [item for item in members if rng.random() > DROP_OBJECT]
        for pool in (self.members[_kind(group)], self._small_things(room_type, anchor.label)):
            for _ in range(int(clutter * rng.expovariate(1) + 0.3) if pool else 0):
                item = rng.choice(pool)
                is_repeat = any(name_of(item.label) == name_of(other.label) for other in members)
                if not region_of(item.label) or not is_repeat:
                    members.append(item)
        members = [item._replace(copies=_copies(item, clutter, rng)) for item in members]
        return group._replace(items=(anchor, *members), repeats=_about(group.repeats, rng))

    def _small_things(self, room_type: str, anchor: str) -> list[Item]:
        """What the table of things keeps on such furniture in such a room."""
        key = room_type, name_of(anchor)
        if key not in self._clutter:
            names = [name for name in _things_in(room_type) if not region_of(name) and belongs_with(name, anchor)]
            self._clutter[key] = [_listed_item(name, "on") for name in names]
        return self._clutter[key]

    def _lone_things(self, room_type: str) -> list[Group]:
        if room_type not in self._lone:
            names = [name for name in _things_in(room_type) if region_of(name) and name in usual_sizes()]
            groups = [Group(0, region_of(name), "wall", None, 1, (_listed_item(name, ""),)) for name in names]
            self._lone[room_type] = [group for group in groups if _is_modest(group)]
        return self._lone[room_type]


def _spare_seats(groups: list[Group], rng: Random) -> list[Group]:
    """Chairs like those at the tables, which stand about."""
    seats = [item for group in groups for item in group.items[1:] if is_seat(item.label) and item.size[0] < 0.8]
    spare = []
    while seats and rng.random() < 0.35:
        item = rng.choice(seats)._replace(relation="", copies=rng.choice([1, 1, 1, 2, 2, 3, 4]))
        spare.append(Group(0, "to rest", rng.choice(["wall", "wall", "corner", "middle"]), None, 1, (item,)))
    return spare


def _can_stand_in(other: Group, group: Group) -> bool:
    """A whiteboard is for work too, but is no conference table."""
    (width, depth, _), (own_width, own_depth, _) = other.items[0].size, group.items[0].size
    is_as_large = 0.4 < (width * depth + 0.1) / (own_width * own_depth + 0.1) < 2.5
    is_as_full = 3 * len(other.items) > len(group.items)
    same_place = all((other.place == place) == (group.place == place) for place in ("ceiling", "middle"))
    return is_as_large and is_as_full and same_place and (other.repeats > 2) == (group.repeats > 2)


def _kind(group: Group) -> tuple[str, str]:
    return group.affordance, name_of(group.items[0].label)


def _weight(group: Group) -> float:
    """A room seldom lacks a region that tells what it is."""
    return 1 if group.affordance in IN_ANY_ROOM else 2


def _is_modest(group: Group) -> bool:
    anchor = group.items[0]
    return len(group.items) < 4 and group.repeats < 4 and sorted(anchor.size)[1] < LARGEST_STRAY / 2


def _copies(item: Item, clutter: float, rng: Random) -> int:
    """In a cluttered room, small things come in heaps."""
    is_heap = item.copies > 2 and max(item.size) < 0.5 and rng.random() < clutter / 6
    return min(_about(item.copies * (3 if is_heap else 1), rng), MOST_COPIES)


def _about(count: int, rng: Random) -> int:
    return count if count < 2 else max(round(count * math.exp(rng.gauss(0, 0.25))), 1)


def _things_in(room_type: str) -> list[str]:
    return [name for name, thing in all_things().items() if name == thing.names[0] and room_type in thing.rooms]


def _listed_item(name: str, relation: str) -> Item:
    """With its usual size, or else that of something that fits a hand."""
    usual = usual_sizes().get(name)
    if not usual:
        return Item(name, (0.14, 0.1, 0.12), 0, relation, 1)
    side = max(usual.across, math.sqrt(0.001))
    return Item(name, (0.85 * side, 0.5 * side, usual.height), max(usual.center - usual.height / 2, 0), relation, 1)
