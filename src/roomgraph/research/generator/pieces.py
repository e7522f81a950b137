"""The things that the generator moves about. A place on the floor is x + iy, so that a turn is one product."""

import cmath
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from roomgraph.vocabulary.english import best_match
from roomgraph.vocabulary.things import Thing, thing_named


class Bounds(NamedTuple):
    """A box along the axes."""

    x0: float
    y0: float
    x1: float
    y1: float
    z0: float = 0
    z1: float = 0

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def depth(self) -> float:
        return self.y1 - self.y0

    @property
    def middle(self) -> complex:
        return complex(self.x0 + self.x1, self.y0 + self.y1) / 2

    def gap(self, other: "Bounds") -> float:
        """The distance between the footprints."""
        x = max(self.x0 - other.x1, other.x0 - self.x1, 0)
        y = max(self.y0 - other.y1, other.y0 - self.y1, 0)
        return abs(complex(x, y))

    def shared_area(self, other: "Bounds") -> float:
        width = min(self.x1, other.x1) - max(self.x0, other.x0)
        depth = min(self.y1, other.y1) - max(self.y0, other.y0)
        return width * depth if width > 0 and depth > 0 else 0

    def clash(self, other: "Bounds") -> float:
        """The share of the smaller footprint that the two boxes both take up."""
        if self.z0 >= other.z1 or other.z0 >= self.z1 or self.x0 >= other.x1 or other.x0 >= self.x1:
            return 0
        return self.shared_area(other) / min(self.width * self.depth, other.width * other.depth)


@dataclass(slots=True, eq=False)
class Piece:
    label: str
    width: float
    depth: float
    height: float
    underside: float
    at: complex = 0j
    yaw: float = 0
    holder: "Piece | None" = None

    @property
    def top(self) -> float:
        return self.underside + self.height

    @property
    def length(self) -> float:
        return max(self.width, self.depth, self.height)

    def bounds(self) -> Bounds:
        turn = cmath.rect(0.5, self.yaw)
        x = abs(turn.real) * self.width + abs(turn.imag) * self.depth
        y = abs(turn.imag) * self.width + abs(turn.real) * self.depth
        return Bounds(self.at.real - x, self.at.imag - y, self.at.real + x, self.at.imag + y, self.underside, self.top)


@dataclass(slots=True, eq=False)
class Region:
    affordance: str
    pieces: list[Piece]
    """The anchor comes first."""


def around(boxes: list[Bounds]) -> Bounds:
    x0, y0, x1, y1, z0, z1 = zip(*boxes, strict=True)
    return Bounds(min(x0), min(y0), max(x1), max(y1), min(z0), max(z1))


@cache
def thing_of(label: str) -> Thing | None:
    """By the tables alone, so that no model has a say in what is generated."""
    match = None if thing_named(label) else best_match(label)
    return thing_named(match.name if match else label)


def name_of(label: str) -> str:
    thing = thing_of(label)
    return thing.names[0] if thing else label


def region_of(label: str) -> str:
    """The affordance of the region that the thing makes alone; empty for a small or an unknown thing."""
    thing = thing_of(label)
    return thing.region if thing else ""


def is_seat(label: str) -> bool:
    thing = thing_of(label)
    return thing is not None and "sitting on" in thing.affordances


def belongs_with(label: str, holder: str) -> bool:
    """Whether the table of things says that the first is kept on, in or by the second."""
    thing, other = thing_of(label), thing_of(holder)
    return thing is not None and other is not None and any(name in thing.holders for name in other.names)
