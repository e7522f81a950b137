"""One region's furniture in a frame of its own: the wall is the x axis, and the room lies toward +y."""

import math
from collections.abc import Callable
from dataclasses import replace
from random import Random
from typing import NamedTuple

from roomgraph.research.generator.inventories import Group, Item
from roomgraph.research.generator.pieces import Piece, belongs_with, is_seat, name_of, region_of

Unit = list[Piece]
"""A piece that stands in a row, with what is on it and around it. A row can turn a corner between two units."""

FLAT = 0.22
"""In metres: the depth of something that hangs on a wall, and holds nothing on its top."""
SEAT_HEIGHT, SEAT_WIDTH, HIGHEST = 0.45, 0.62, 2.45
TRIES = 3


class Copy(NamedTuple):
    """Which of an item's copies is being placed."""

    number: int
    of: int


def arrange(group: Group, rng: Random) -> tuple[list[Unit], Piece]:
    """The row of units from left to right, and the anchor."""
    first, *members = group.items
    model = _piece(first, rng)
    _make_room_for_seats(model, members, first.copies)
    anchors = [[replace(model)] for _ in range(first.copies)]
    row = list(anchors)
    for item in members:
        model = _piece(item, rng)
        if item.relation in ("beside", ""):
            side = rng.randrange(2)
            for number in range(item.copies):
                row.insert(len(row) * ((side + number) % 2), [replace(model)])
            continue
        for number in range(item.copies):
            unit, base = _base_for(item, row, anchors[number % len(anchors)], rng)
            copy = Copy(number // len(anchors), math.ceil(item.copies / len(anchors)))
            unit.append(_placed(model, item.relation, base, unit, copy, rng))
    return row, anchors[0][0]


def _piece(item: Item, rng: Random) -> Piece:
    scale = math.exp(rng.gauss(0, 0.08))
    width, depth, height = (max(side, 0.01) * scale * math.exp(rng.gauss(0, 0.08)) for side in item.size)
    underside = item.underside * math.exp(rng.gauss(0, 0.08))
    return Piece(item.label, width, depth, height, underside, at=0.5j * depth)


def _make_room_for_seats(table: Piece, members: list[Item], tables: int) -> None:
    for relation, sides, ends in (("around", 2, 2), ("before", 1, 0)):
        seats = sum(item.copies for item in members if item.relation == relation and is_seat(item.label)) / tables
        table.width = max(table.width, SEAT_WIDTH * (seats - ends) / sides)


def _base_for(item: Item, row: list[Unit], anchor: Unit, rng: Random) -> tuple[Unit, Piece]:
    """The anchor, unless the region has something more apt: a tap goes on the sink, and a vase on the side table."""
    if item.relation in ("on", "in", "above") and rng.random() < 0.8:
        apt = [(unit, piece) for unit in row for piece in unit if belongs_with(item.label, piece.label)]
        apt = [(unit, piece) for unit, piece in apt if piece.length > max(item.size)]
        if apt:
            return rng.choice(apt)
    return anchor, anchor[0]


def _placed(model: Piece, relation: str, base: Piece, unit: Unit, copy: Copy, rng: Random) -> Piece:
    """The least crowded of a few tries."""
    others = [other.bounds() for other in unit[-12:] if other is not base]
    tries = []
    for _ in range(TRIES):
        piece = replace(model)
        RELATIONS[relation](piece, base, copy, rng)
        bounds = piece.bounds()
        tries.append((sum(map(bounds.clash, others)), piece))
        if tries[-1][0] < 0.1:
            break
    return min(tries, key=lambda pair: pair[0])[1]


def _along(piece: Piece, base: Piece, copy: Copy, rng: Random) -> float:
    """Its x. Copies that nearly fill the base's width are evenly spaced, and others lie anywhere."""
    if copy.of > 1 and copy.of * piece.width > 0.4 * base.width:
        pitch = max(base.width / copy.of, min(piece.width, 1.3 * base.width / copy.of))
        return base.at.real + (copy.number - (copy.of - 1) / 2) * pitch + rng.gauss(0, 0.03)
    slack = max(base.width - piece.width, 0) / 2
    return base.at.real + rng.uniform(-slack, slack) * (0.5 if piece.width > 0.35 * base.width else 1)


def _within(piece: Piece, base: Piece, copy: Copy, rng: Random) -> complex:
    slack = max(base.depth - piece.depth, 0) / 2
    is_at_back = name_of(piece.label) in ("pillow", "cushion", "monitor", "faucet", "tv", "headboard")
    depth = rng.uniform(-1, -0.6) if is_at_back else rng.uniform(-1, 1)
    return complex(_along(piece, base, copy, rng), base.at.imag + depth * slack)


def _somewhere_up(piece: Piece, base: Piece, rng: Random) -> float:
    return rng.uniform(base.underside, max(base.top - piece.height, base.underside))


def _on(piece: Piece, base: Piece, copy: Copy, rng: Random) -> None:
    piece.at, piece.holder = _within(piece, base, copy, rng), base
    has_boards = region_of(base.label) in ("for shelf storage", "for rack storage", "for display")
    if is_seat(base.label):
        piece.underside = min(base.top, base.underside + SEAT_HEIGHT)
    elif base.depth < FLAT and not (has_boards and base.height < 0.15 and piece.height < 0.4):  # it hangs from it
        piece.at = complex(piece.at.real, (base.depth + piece.depth) / 2)
        piece.underside = max(base.top - piece.height - rng.uniform(0, 0.4) * base.height, 0)
    elif base.height > 0.7 and (has_boards or base.top + piece.height > HIGHEST) and rng.random() < 0.85:
        piece.underside = _somewhere_up(piece, base, rng)
    else:
        piece.underside = base.top - rng.uniform(0, 0.03)


def _in(piece: Piece, base: Piece, copy: Copy, rng: Random) -> None:
    piece.at, piece.holder = _within(piece, base, copy, rng), base
    if name_of(piece.label) in ("sink", "kitchen sink", "cooktop"):
        piece.underside = max(base.top - 0.8 * piece.height, 0)
    elif not base.underside < piece.underside < base.top:
        piece.underside = _somewhere_up(piece, base, rng)


def _above(piece: Piece, base: Piece, copy: Copy, rng: Random) -> None:
    hangs_from_ceiling = piece.top > 1.9 and piece.depth > FLAT and region_of(piece.label) == "for lighting"
    back = base.at.imag - base.depth / 2
    piece.at = complex(_along(piece, base, copy, rng), base.at.imag if hangs_from_ceiling else back + piece.depth / 2)
    piece.underside = max(piece.underside, min(base.top + rng.uniform(0.05, 0.35), HIGHEST - piece.height))


def _under(piece: Piece, base: Piece, copy: Copy, rng: Random) -> None:
    piece.at = _within(piece, base, copy, rng)
    if piece.depth > base.depth and piece.height > 0.05:
        piece.at = complex(piece.at.real, base.at.imag + (piece.depth - base.depth) / 2)
    if base.underside:
        piece.underside = min(piece.underside, max(base.underside - piece.height, 0))
    elif piece.height < base.height:
        piece.underside = 0


def _before(piece: Piece, base: Piece, copy: Copy, rng: Random) -> None:
    if is_seat(piece.label):
        gap = rng.uniform(0.3, 1.6) if is_seat(base.label) else _pushed_back(piece, rng)
        piece.yaw = math.pi + rng.gauss(0, 0.35)
    elif piece.height < 0.05:  # a rug
        gap = rng.uniform(-0.3, 0.1) * min(piece.depth, 1)
    else:
        gap = rng.uniform(0.25, 0.6) if is_seat(base.label) else rng.uniform(0, 0.15)
    piece.at = complex(_along(piece, base, copy, rng), base.at.imag + (base.depth + piece.depth) / 2 + gap)


def _pushed_back(seat: Piece, rng: Random) -> float:
    """The gap between a seat and its table, which is negative when it is tucked in."""
    return rng.uniform(0.1, 0.55) if rng.random() < 0.2 else rng.uniform(-0.6, 0.1) * seat.depth


def _around(piece: Piece, base: Piece, copy: Copy, rng: Random) -> None:
    """Along the two long sides, and at the ends if those are full."""
    on_sides = min(copy.of, 2 * max(int(base.width / SEAT_WIDTH + 0.2), 1))
    reach = piece.depth / 2 + (rng.uniform(0.2, 0.6) if base.top < 0.55 else _pushed_back(piece, rng))
    side = (1, -1)[copy.number % 2]
    if copy.number < on_sides:
        along = ((copy.number // 2 + 0.5) / math.ceil(on_sides / 2) - 0.5) * base.width
        offset, facing = complex(along, side * (base.depth / 2 + reach)), math.pi * (side > 0)
    else:
        along = rng.uniform(-0.4, 0.4) * base.depth * (copy.of > on_sides + 2)
        offset, facing = complex(side * (base.width / 2 + reach), along), side * math.pi / 2
    piece.at = base.at + offset + complex(rng.gauss(0, 0.06), rng.gauss(0, 0.04))
    piece.yaw = facing + rng.gauss(0, 0.2)


def _near(piece: Piece, base: Piece, copy: Copy, rng: Random) -> None:
    gap = rng.uniform(0.05, 0.8 if piece.length > 0.6 else 0.5)
    if rng.random() < 0.5 and piece.underside < 0.3:
        piece.at = base.at + complex(rng.uniform(-0.6, 0.6) * base.width, (base.depth + piece.depth) / 2 + gap)
    else:
        ahead = rng.uniform(0, base.depth) if piece.underside < 0.3 else 0
        piece.at = base.at.real + complex(rng.choice([-1, 1]) * ((base.width + piece.width) / 2 + gap), piece.depth / 2)
        piece.at += 1j * ahead
    piece.yaw = rng.gauss(0, 0.6) if piece.underside < 0.3 else 0


RELATIONS: dict[str, Callable[[Piece, Piece, Copy, Random], None]] = {
    "on": _on,
    "in": _in,
    "above": _above,
    "under": _under,
    "before": _before,
    "around": _around,
    "near": _near,
}
