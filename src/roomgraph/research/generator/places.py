"""Labelled rooms and buildings, from the written rooms. The same seed gives the same ones."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count
from random import Random
from typing import Any, Literal

from roomgraph.core.scene import Id, SceneData, SceneObject
from roomgraph.research.datasets.labelled import Answer, LabelledRoom, RegionLabel
from roomgraph.research.generator.convention import as_labelled
from roomgraph.research.generator.furnishing import Opening, Shell, furnish, is_door
from roomgraph.research.generator.inventories import Inventory, inventories
from roomgraph.research.generator.mixing import Mixer
from roomgraph.research.generator.pieces import Bounds, Piece, Region
from roomgraph.research.generator.plans import DOOR, PlannedRoom, plan, programmes
from roomgraph.research.generator.scanning import Scanner, catch_all, scan

Split = Literal["train", "val"]
HELD_OUT = 16
"""One written room in so many is kept for the validation rooms."""
HALF_A_WALL, SLAB = 0.06, 0.3
UNSEEN = 0.07
"""The share of a building's rooms that a scan leaves out."""


def rooms(
    number: int, seed: int = 0, *, scanned: bool = True, split: Split = "train", types: Sequence[str] = ()
) -> list[LabelledRoom]:
    """Single rooms, whose types are about as common as among the written ones. Unless `scanned`, they are exact."""
    mixer, made = mixer_for(split), []
    types = types or list(mixer.rooms)
    for i in range(number):
        name = f"generated-{split}-{seed}-{i}"
        rng = Random(name)
        inventory = mixer.inventory(rng.choices(types, [len(mixer.rooms[kind]) + 2 for kind in types])[0], rng)
        shell = Shell(Bounds(0, 0, inventory.width, inventory.depth, 0, rng.uniform(2.4, 3)))
        regions = regions_in(inventory, shell, Scanner.any(rng) if scanned else None, rng)
        structure = _structure(shell.floor, inventory.room_type, rng) if scanned else []
        made.append(labelled(name, name, inventory.room_type, regions, structure, 0, count(), split))
    return made


def building(seed: int, kind: str | None = None, *, scanned: bool = True) -> list[LabelledRoom]:
    """The rooms of one building, in one frame. The kinds are in `tables/buildings.txt`; by default it is any."""
    place, kinds = f"generated-{kind or 'building'}-{seed}", programmes()
    rng, mixer, ids = Random(place), mixer_for("train"), count()
    programme = kinds[kind] if kind else rng.choices(list(kinds.values()), [p.weight for p in kinds.values()])[0]
    scanner, height = Scanner.any(rng) if scanned else None, programme.height * rng.uniform(0.92, 1.12)
    planned = plan(programme, mixer, rng)
    openings, top = openings_of(planned, mixer, rng), max(room.storey for room in planned)
    found: dict[PlannedRoom, tuple[list[Region], list[Piece]]] = {}
    for room, whole in _wholes(planned, rng).items():
        if (room.inventory.room_type == "stairs" and room.storey == top) or (scanned and rng.random() < UNSEEN):
            continue
        x0, y0, x1, y1, _, _ = room.floor
        floor = Bounds(x0 + HALF_A_WALL, y0 + HALF_A_WALL, x1 - HALF_A_WALL, y1 - HALF_A_WALL, 0, height - SLAB)
        next_door = [other.floor for other in planned if other.storey == room.storey and other is not room]
        groups = tuple(group for group in room.inventory.groups if not is_door(group) or rng.random() < 0.25)
        shell = Shell(floor, openings[room], next_door)
        regions, structure = found.setdefault(whole, ([], []))
        regions += regions_in(room.inventory._replace(groups=groups), shell, scanner, rng)
        structure += _structure(floor, room.inventory.room_type, rng) if scanned and room is whole else []
    return [
        labelled(f"{place}-{number}", place, room.inventory.room_type, regions, structure, room.storey * height, ids)
        for number, (room, (regions, structure)) in enumerate(found.items())
        if regions
    ]


def buildings(room_count: int, seed: int = 0, *, scanned: bool = True) -> list[LabelledRoom]:
    """The rooms of as many buildings as it takes to have so many."""
    made: list[LabelledRoom] = []
    seeds = count(seed * 1_000_000)
    while len(made) < room_count:
        made += building(next(seeds), scanned=scanned)
    return made


def assorted(room_count: int, seed: int = 0) -> list[LabelledRoom]:
    """Half of them in buildings, and half on their own."""
    in_buildings = buildings(room_count // 2, seed)
    return in_buildings + rooms(room_count - len(in_buildings), seed)


def for_validation(room_count: int) -> list[LabelledRoom]:
    """Rooms that no training run has: most in buildings, where types are as common as in life, and some that come
    from written rooms which are held out."""
    return buildings(room_count * 3 // 4, seed=-1) + rooms(room_count // 4, split="val")


@cache
def mixer_for(split: Split) -> Mixer:
    return Mixer([room for i, room in enumerate(inventories()) if (i % HELD_OUT == 0) == (split == "val")])


def _wholes(planned: Sequence[PlannedRoom], rng: Random) -> dict[PlannedRoom, PlannedRoom]:
    """The room that each counts as. Some people take an open plan for one room, and name it after its main part."""
    whole, chance = {room: room for room in planned}, rng.choice([0, 0.4, 0.9])

    def importance(room: PlannedRoom) -> tuple[bool, bool, float]:
        kind = room.inventory.room_type
        return kind == "living room", kind != "hallway", room.floor.width * room.floor.depth

    for room in planned:
        for way in room.ways:
            if way.width > DOOR and rng.random() < chance:
                lesser, main = sorted([whole[room], whole[way.to]], key=importance)
                whole = {part: main if own is lesser else own for part, own in whole.items()}
    return whole


def openings_of(planned: Sequence[PlannedRoom], mixer: Mixer, rng: Random) -> dict[PlannedRoom, list[Opening]]:
    """A door is the inner room's. The outer one may have its other side too."""
    openings: dict[PlannedRoom, list[Opening]] = {room: [] for room in planned}
    doors = [group for group in mixer.groups["bedroom"] if is_door(group)]
    for room in planned:
        own = [group for group in room.inventory.groups if is_door(group) and group.items[0].size[0] < 1.3]
        for way in room.ways:
            has_door = way.width == DOOR and room.inventory.room_type != "stairs"
            inner = rng.choice(own or doors) if has_door and rng.random() < 0.85 else None
            outer = rng.choice(doors) if has_door and rng.random() < 0.5 else None
            openings[room].append(Opening(way.at, way.width, inner))
            openings[way.to].append(Opening(way.at, way.width, outer))
    return openings


def regions_in(inventory: Inventory, shell: Shell, scanner: Scanner | None, rng: Random) -> list[Region]:
    regions = furnish(inventory, shell, rng)
    if not scanner:
        return as_labelled(regions, inventory.room_type, rng)
    seen = scan(regions, shell.floor, scanner, rng) or regions[:1]
    return as_labelled(seen, inventory.room_type, rng) + catch_all(shell.floor, scanner, rng)


def _structure(floor: Bounds, room_type: str, rng: Random) -> list[Piece]:
    """The walls that were seen, some of them in two pieces, the floor, and perhaps the ceiling."""
    pieces = [Piece("floor", floor.width, floor.depth, 0.1, -0.05, floor.middle)]
    is_outdoor = room_type == "outdoor"
    if rng.random() < (0.3 if is_outdoor else 0.65):
        pieces.append(Piece("ceiling", floor.width, floor.depth, 0.15, floor.z1 - 0.05, floor.middle))
    height = floor.z1 * rng.choice([1, 1, 0.8])
    for direction in (1, 1j, -1, -1j):
        length, across = (floor.width, floor.depth) if direction in (1, -1) else (floor.depth, floor.width)
        cut = rng.uniform(0.2, 0.8)
        ways: list[list[tuple[float, float]]] = [[], [(0, 1)], [(0, cut), (cut, 1)], [(0, cut)]]
        (stretches,) = rng.choices(ways, [14 if is_outdoor else 1, 6, 3, 2])
        for start, end in stretches:
            at = floor.middle + direction * complex(((start + end) / 2 - 0.5) * length, -across / 2)
            sides = [(end - start) * length, rng.uniform(0.05, 0.3)][:: 1 if direction in (1, -1) else -1]
            pieces.append(Piece("wall", sides[0], sides[1], height, 0, at))
    return pieces


def labelled(
    name: str,
    place: str,
    room_type: str,
    regions: list[Region],
    structure: list[Piece],
    level: float,
    ids: Iterator[int],
    split: Split = "train",
) -> LabelledRoom:
    id_of = {piece: next(ids) for piece in (*(piece for region in regions for piece in region.pieces), *structure)}
    objects = tuple(
        SceneObject(
            id,
            piece.label,
            (round(piece.at.real, 3), round(piece.at.imag, 3), round(level + piece.underside + piece.height / 2, 3)),
            (round(piece.width, 3), round(piece.depth, 3), round(piece.height, 3)),
            round(piece.yaw, 3) or None,
        )
        for piece, id in id_of.items()
    )
    extras: dict[Id, dict[str, Any]] = {
        id: {"parents": [id_of[piece.holder]]} for piece, id in id_of.items() if piece.holder in id_of
    }
    labels = tuple(RegionLabel(region.affordance, tuple(id_of[piece] for piece in region.pieces)) for region in regions)
    return LabelledRoom(SceneData(id=name, objects=objects), Answer(room_type, labels), place, split, extras)
