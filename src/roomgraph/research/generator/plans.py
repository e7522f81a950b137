"""Floor plans. A storey grows from its hallway: each room is built snugly onto one that it may open from."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from roomgraph.core.tables import items, read_table
from roomgraph.research.generator.inventories import Inventory
from roomgraph.research.generator.mixing import Mixer
from roomgraph.research.generator.pieces import Bounds, around

TABLES = Path(__file__).with_name("tables")
DOOR, OPEN_PLAN = 0.9, 2.0
"""In metres: the width of a doorway, and the least of a border that has no wall."""
SLIVER = 0.9
"""A room is stretched over a gap this narrow."""
TINY = 1e-6


class Way(NamedTuple):
    """From a room into the one that it opens from."""

    to: "PlannedRoom"
    at: complex
    width: float


@dataclass(slots=True, eq=False)
class PlannedRoom:
    inventory: Inventory
    floor: Bounds
    """To the middle of its walls."""
    storey: int
    ways: list[Way] = field(default_factory=list)


class Storey(NamedTuple):
    number: int
    chance: float
    rooms: list[tuple[str, int, int]]
    """Each type, with the fewest and the most that there are."""


class Programme(NamedTuple):
    """A kind of building."""

    weight: float
    books: tuple[str, ...]
    height: float
    storeys: list[Storey]


@cache
def programmes() -> dict[str, Programme]:
    known: dict[str, Programme] = {}
    for kind, weight, books, height, number, chance, rooms in read_table(TABLES / "buildings.txt"):
        counts = (entry.rsplit(" ", 2) for entry in items(rooms))
        storey = Storey(int(number), float(chance), [(name, int(fewest), int(most)) for name, fewest, most in counts])
        if kind not in known:
            known[kind] = Programme(float(weight), items(books), float(height), [])
        known[kind].storeys.append(storey)
    return known


@cache
def _doors() -> dict[str, tuple[tuple[str, ...], tuple[str, ...]]]:
    return {name: (items(parents), items(open_to)) for name, parents, open_to in read_table(TABLES / "doors.txt")}


def plan(programme: Programme, mixer: Mixer, rng: Random) -> list[PlannedRoom]:
    storeys = [storey for storey in programme.storeys if rng.random() < storey.chance]
    stairs = mixer.inventory("stairs", rng, programme.books) if len(storeys) > 1 else None
    rooms: list[PlannedRoom] = []
    for storey in storeys:
        types = [name for name, fewest, most in storey.rooms for _ in range(rng.randint(fewest, most))]
        first, *others = (mixer.inventory(name, rng, programme.books) for name in types)
        level = [PlannedRoom(first, _first_floor(first, others, rng), storey.number)]
        if stairs:  # on the same spot on every storey
            well = Bounds(0, -min(stairs.width, stairs.depth), max(stairs.width, stairs.depth), 0)
            level.append(PlannedRoom(stairs, well, storey.number, [Way(level[0], DOOR / 2 + 0.1, DOOR)]))
        below = around([room.floor for room in rooms]) if rooms else None
        for inventory in others:
            _build_on(level, inventory, below, rng)
        rooms += level
    return rooms


def _first_floor(first: Inventory, others: list[Inventory], rng: Random) -> Bounds:
    """A corridor is as long as the rooms along it need."""
    breadth, length = sorted([first.width, first.depth])
    if first.room_type == "hallway":
        along = [room for room in others if _parents(room.room_type)[0] == "hallway"]
        length = max(length, rng.uniform(0.05, 0.4) * sum(min(room.width, room.depth) for room in along))
    start = -rng.uniform(0, max(length - 1.2, 0))
    return Bounds(start, 0, start + length, breadth)


def _parents(room_type: str) -> tuple[str, ...]:
    return _doors().get(room_type, (("hallway", "lobby"), ()))[0]


def _build_on(level: list[PlannedRoom], inventory: Inventory, below: Bounds | None, rng: Random) -> None:
    """A room for which there is no place is left out."""
    wanted = _parents(inventory.room_type)
    parents = [room for room in level if room.inventory.room_type in wanted] or level[:1]
    ranks = {name: rank for rank, name in enumerate(wanted)}
    parents.sort(key=lambda room: ranks.get(room.inventory.room_type, 0) + rng.uniform(0, 2.5))
    floors = [room.floor for room in level]
    for parent in parents:
        free = [spot for spot in _spots(parent.floor, inventory, floors, rng) if _is_free(spot, floors)]
        if free:
            best = max(free, key=lambda spot: _snugness(spot, floors, below) + rng.uniform(0, 1))
            room = PlannedRoom(inventory, _stretched(best, floors), parent.storey)
            room.ways = _ways(room, parent, level, rng)
            level.append(room)
            return


def _spots(parent: Bounds, inventory: Inventory, floors: list[Bounds], rng: Random) -> Iterator[Bounds]:
    """Against each of the parent's walls, and in line with some other wall."""
    xs, ys = ({edge for floor in floors for edge in floor[axis:4:2]} for axis in (0, 1))
    for sides in ((inventory.width, inventory.depth), (inventory.depth, inventory.width)):
        width, depth = (side * rng.uniform(0.9, 1.05) + 0.12 for side in sides)
        for x in sorted({edge - shift for edge in xs for shift in (0, width)}):
            if min(x + width, parent.x1) - max(x, parent.x0) >= DOOR:
                yield Bounds(x, parent.y1, x + width, parent.y1 + depth)
                yield Bounds(x, parent.y0 - depth, x + width, parent.y0)
        for y in sorted({edge - shift for edge in ys for shift in (0, depth)}):
            if min(y + depth, parent.y1) - max(y, parent.y0) >= DOOR:
                yield Bounds(parent.x1, y, parent.x1 + width, y + depth)
                yield Bounds(parent.x0 - width, y, parent.x0, y + depth)


def _is_free(spot: Bounds, floors: list[Bounds]) -> bool:
    return all(spot.shared_area(floor) < TINY for floor in floors)


def _snugness(spot: Bounds, floors: list[Bounds], below: Bounds | None) -> float:
    """Shared walls count for a place, and growth of the building's outline against it."""
    shared = sum(abs(end - start) for start, end in filter(None, (border(spot, floor) for floor in floors)))
    outline = around([spot, *floors, *([below] if below else [])])
    return shared - 1.2 * (outline.width + outline.depth)


def _stretched(spot: Bounds, floors: list[Bounds]) -> Bounds:
    for side, facing, sign in (("x0", "x1", -1), ("x1", "x0", 1), ("y0", "y1", -1), ("y1", "y0", 1)):
        edge = getattr(spot, side)
        reach = spot._replace(**{side: edge + sign * SLIVER})
        gaps = [sign * (getattr(floor, facing) - edge) for floor in floors if reach.shared_area(floor) > TINY]
        spot = spot._replace(**{side: edge + sign * min(gaps, default=0)})
    return spot


def border(a: Bounds, b: Bounds) -> tuple[complex, complex] | None:
    """The ends of the wall that two rooms share."""
    if a.gap(b) > TINY:
        return None
    return complex(max(a.x0, b.x0), max(a.y0, b.y0)), complex(min(a.x1, b.x1), min(a.y1, b.y1))


def _ways(room: PlannedRoom, parent: PlannedRoom, level: list[PlannedRoom], rng: Random) -> list[Way]:
    """To its parent, and perhaps to others with which it may share an open plan."""
    open_to = _doors().get(room.inventory.room_type, ((), ()))[1]
    ways = []
    for other in level:
        start, end = border(room.floor, other.floor) or (0j, 0j)
        length, may_be_open = abs(end - start), other.inventory.room_type in open_to
        if may_be_open and length > OPEN_PLAN and rng.random() < 0.55:
            ways.append(Way(other, (start + end) / 2, length))
        elif other is parent or (may_be_open and length > DOOR and rng.random() < 0.4):
            from_start = DOOR / 2 + rng.betavariate(0.5, 0.5) * max(length - DOOR, 0)
            ways.append(Way(other, start + (end - start) * from_start / length, DOOR))
    return ways
