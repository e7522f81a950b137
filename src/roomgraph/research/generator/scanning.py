"""A furnished room as a scanner and a detector would give it: partly seen, loosely boxed and roughly named."""

import cmath
import math
from collections import defaultdict
from dataclasses import replace
from functools import cache
from random import Random
from typing import NamedTuple

from roomgraph.core.tables import items, read_table
from roomgraph.research.generator.pieces import Bounds, Piece, Region, around, is_seat, name_of, region_of, thing_of
from roomgraph.research.generator.plans import TABLES
from roomgraph.vocabulary.things import all_things

BLIND_SPOTS = (
    ("window", "window frame", "windowsill", "curtain", "blinds", "curtain rod", "pillow", "stairs", "step"),
    ("light", "ceiling light", "spotlight", "light switch", "outlet", "vent", "smoke detector", "rug", "doorframe"),
)
"""What sources leave out as part of the building, or as not worth a box."""
IN_PARTS = (
    "to enter",
    "for viewing",
    "to store",
    "kitchenette",
    "to store clothing",
    "for shelf storage",
    "for shower",
)
"""The regions of things that have leaves, frames, panes or modules."""


class Scanner(NamedTuple):
    """The habits of one source, which hold for a whole building."""

    smallest: float
    """In metres: the length of a thing that it finds half of the time."""
    highest: float
    missed: float
    blind_to: tuple[str, ...]
    coarse: float
    """The share of things that it gives a broad class, or calls just an object."""
    splits: float
    merges: float
    looseness: float
    has_catch_all: bool
    """Whether it puts what it can't name into one box."""
    along_the_axes: bool

    @classmethod
    def any(cls, rng: Random) -> "Scanner":
        return cls(
            smallest=rng.choice([0.02, 0.1, 0.2, 0.3, 0.45, 0.6]),
            highest=rng.choice([2.0, 9, 9]),
            missed=rng.uniform(0, 0.25),
            blind_to=tuple(name for names in BLIND_SPOTS if rng.random() < 0.3 for name in names),
            coarse=rng.choice([0.05, 0.05, 0.15, 0.3, 0.6, 0.9]),
            splits=rng.choice([0, 0.1, 0.3, 0.5]),
            merges=rng.choice([0, 0.2, 0.5]),
            looseness=rng.uniform(0.02, 0.16),
            has_catch_all=rng.random() < 0.25,
            along_the_axes=rng.random() < 0.7,
        )


def scan(regions: list[Region], floor: Bounds, scanner: Scanner, rng: Random) -> list[Region]:
    """The first region is the one that makes the room what it is, and is always in view."""
    in_view = _coverage(floor, rng)
    first = regions[0].pieces[0] if regions and len(regions) < 3 else None
    seen = []
    for region in regions:
        anchor = region.pieces[0]
        is_missed = rng.random() < scanner.missed and anchor.width * anchor.depth < 1.2
        if region is not regions[0] and (is_missed or not in_view.shared_area(anchor.bounds())):
            continue
        pieces = [piece for piece in region.pieces if piece is first or _is_found(piece, scanner, rng)]
        if not pieces:
            continue
        affordance = region.affordance if pieces[0] is anchor else _without_anchor(region.affordance, pieces)
        _rename(pieces, scanner, rng)
        pieces = [part for piece in _merged(pieces, scanner, rng) for part in _split(piece, scanner, rng)]
        seen.append(Region(affordance, pieces))
    for region in seen:
        for piece in region.pieces:
            _loosen(piece, scanner, rng)
    return seen


def _coverage(floor: Bounds, rng: Random) -> Bounds:
    """The whole room, or all but one end of it."""
    view = Bounds(floor.x0 - 1, floor.y0 - 1, floor.x1 + 1, floor.y1 + 1)
    if rng.random() < 0.8:
        return view
    share = rng.uniform(0.1, 0.5)
    ends = {"x0": floor.x0 + share * floor.width, "x1": floor.x1 - share * floor.width}
    ends |= {"y0": floor.y0 + share * floor.depth, "y1": floor.y1 - share * floor.depth}
    side = rng.choice(list(ends))
    return view._replace(**{side: ends[side]})


def _is_found(piece: Piece, scanner: Scanner, rng: Random) -> bool:
    if piece.underside > scanner.highest or name_of(piece.label) in scanner.blind_to:
        return False
    return rng.random() < 1 / (1 + (scanner.smallest / piece.length) ** 4)


def _without_anchor(affordance: str, pieces: list[Piece]) -> str:
    """What is left speaks for itself."""
    pieces.sort(key=lambda piece: -piece.length)
    return region_of(pieces[0].label) or affordance


@cache
def _broad_names() -> dict[str, tuple[str, ...]]:
    return {broad: items(names) for broad, names in read_table(TABLES / "coarse.txt")}


@cache
def _broader(label: str) -> list[str]:
    return [broad for broad, names in _broad_names().items() if name_of(label) in names]


@cache
def _kin() -> dict[tuple[object, ...], list[str]]:
    """The names of the things of which the table says the same."""
    kin: dict[tuple[object, ...], list[str]] = defaultdict(list)
    for name, thing in all_things().items():
        kin[thing[1:]].append(name)
    return kin


def _rename(pieces: list[Piece], scanner: Scanner, rng: Random) -> None:
    """Copies mostly get one name."""
    names: dict[str, str] = {}
    for piece in pieces:
        if piece.label not in names or rng.random() < 0.15:
            names[piece.label] = _name_for(piece, piece is pieces[0], scanner, rng)
        piece.label = names[piece.label]


def _name_for(piece: Piece, is_anchor: bool, scanner: Scanner, rng: Random) -> str:
    thing = thing_of(piece.label)
    if rng.random() < scanner.coarse:
        if _broader(piece.label):
            return rng.choice(_broader(piece.label))
        if piece.length < 0.6 and not is_anchor and not is_seat(piece.label):
            return rng.choice(["object", "objects", "item"])
    if thing and rng.random() < 0.15:
        return rng.choice(_kin()[thing[1:]])
    if thing and rng.random() < 0.4:
        return rng.choice([thing.names[0], *thing.names])
    if _broader(piece.label) and rng.random() < 0.04:  # taken for something like it
        return rng.choice(_broad_names()[rng.choice(_broader(piece.label))])
    return piece.label


def _merged(pieces: list[Piece], scanner: Scanner, rng: Random) -> list[Piece]:
    """Like things in one box, as books and cabinets often are."""
    alike: dict[str, list[Piece]] = defaultdict(list)
    for piece in pieces:
        alike[piece.label].append(piece)
    merged = []
    for first, *others in alike.values():
        if others and not is_seat(first.label) and rng.random() < scanner.merges:
            _fit(first, around([piece.bounds() for piece in (first, *others)]))
            others = []
        merged += [first, *others]
    return merged


def _split(piece: Piece, scanner: Scanner, rng: Random) -> list[Piece]:
    """Side by side, or as layers of one another, as a door's leaf and its frame are."""
    eagerness = 1 if region_of(piece.label) in IN_PARTS else 0.25
    if piece.length < 0.7 or rng.random() >= scanner.splits * eagerness:
        return [piece]
    count, direction = rng.choice([2, 2, 2, 3, 4]), cmath.rect(1, piece.yaw)
    if piece.width < 1.1:
        shifts = [complex(rng.gauss(0, 0.2), rng.gauss(0, 0.12)) for _ in range(count - 1)]
        return [piece, *(replace(piece, at=piece.at + shift * direction) for shift in shifts)]
    first, width = piece.at - direction * piece.width * (1 - 1 / count) / 2, piece.width / count
    piece.at, piece.width = first, width
    return [piece, *(replace(piece, at=first + direction * width * number) for number in range(1, count))]


def catch_all(floor: Bounds, scanner: Scanner, rng: Random) -> list[Region]:
    if not scanner.has_catch_all or rng.random() < 0.15:
        return []
    return [Region("others", [_room_sized_box(floor, rng) for _ in range(rng.choice([1, 1, 1, 2]))])]


def _room_sized_box(floor: Bounds, rng: Random) -> Piece:
    width, depth, height = (side * rng.betavariate(4, 1) for side in (floor.width, floor.depth, floor.z1))
    shift = complex(rng.uniform(-0.5, 0.5) * (floor.width - width), rng.uniform(-0.5, 0.5) * (floor.depth - depth))
    return Piece("misc", width, depth, height, rng.uniform(0, floor.z1 - height), floor.middle + shift)


def _loosen(piece: Piece, scanner: Scanner, rng: Random) -> None:
    """A scan's box is too thick around flat things, and often lacks what was hidden."""
    spread = scanner.looseness
    middle = piece.underside + piece.height / 2
    piece.width, piece.depth, piece.height = (
        side * math.exp(rng.gauss(0, spread)) + rng.uniform(0, spread)
        for side in (piece.width, piece.depth, piece.height)
    )
    piece.underside = middle - piece.height / 2
    if rng.random() < 2 * spread and piece.underside < 0.2 and piece.height > 0.5:  # its legs are hidden
        hidden = rng.uniform(0.1, 0.5) * piece.height
        piece.underside, piece.height = piece.underside + hidden, piece.height - hidden
    piece.at += complex(rng.gauss(0, spread / 3), rng.gauss(0, spread / 3))
    if scanner.along_the_axes:
        _fit(piece, piece.bounds())


def _fit(piece: Piece, box: Bounds) -> None:
    piece.at, piece.yaw, piece.width, piece.depth = box.middle, 0, box.width, box.depth
    piece.underside, piece.height = box.z0, box.z1 - box.z0
