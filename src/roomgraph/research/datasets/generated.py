"""Invented rooms and flats, furnished from the project's own tables."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import count
from random import Random
from typing import NamedTuple

from roomgraph.core.scene import Id, SceneData, SceneObject, Vec3
from roomgraph.core.tables import items
from roomgraph.research.datasets.labelled import Answer, LabelledRoom, RegionLabel
from roomgraph.research.datasets.own_tables import table
from roomgraph.vocabulary.things import Thing, all_things, thing_named

HOME = ("living room", "bathroom", "bedroom", "kitchen", "hallway", "bedroom", "office", "kids room", "bathroom")


class Rectangle(NamedTuple):
    x: float
    y: float
    width: float
    depth: float


class Piece(NamedTuple):
    label: str
    size: Vec3
    place: str
    most: int

    @classmethod
    def parse(cls, text: str) -> "Piece":
        label, rest = text.split(" = ")
        width, depth, height, place, *most = rest.split()
        return cls(label, (float(width), float(depth), float(height)), place, int(most[0]) if most else 1)


def rooms(number: int, seed: int = 0) -> list[LabelledRoom]:
    """Single rooms, of each kind in turn."""
    rng, layouts, made = Random(seed), table("layouts.txt"), []
    for i in range(number):
        layout = layouts[i % len(layouts)]
        area = _area(layout, rng)
        width = math.sqrt(area * rng.uniform(1, 1.6))
        name = f"generated-{seed}-{i}"
        made.append(_furnish(layout, Rectangle(0, 0, width, area / width), rng, name, name, count()))
    return made


def flat(room_count: int, seed: int = 0) -> list[LabelledRoom]:
    """The rooms of one storey of a home, side by side in one frame."""
    rng, ids, place = Random(seed), count(), f"flat-{seed}"
    kinds = [HOME[i % len(HOME)] for i in range(room_count)]
    layouts = [rng.choice([row for row in table("layouts.txt") if row[0] == kind]) for kind in kinds]
    rng.shuffle(layouts)
    areas = [_area(layout, rng) for layout in layouts]
    width = math.sqrt(sum(areas) * rng.uniform(1, 1.6))
    plan = _divide(Rectangle(0, 0, width, sum(areas) / width), areas)
    return [_furnish(layouts[i], floor, rng, f"{place}-{i}", place, ids) for i, floor in enumerate(plan)]


def _area(layout: list[str], rng: Random) -> float:
    return rng.uniform(*map(float, layout[1].split()))


def _divide(floor: Rectangle, areas: list[float]) -> list[Rectangle]:
    if len(areas) == 1:
        return [floor]
    half = len(areas) // 2
    share, (x, y, width, depth) = sum(areas[:half]) / sum(areas), floor
    if width > depth:
        parts = Rectangle(x, y, width * share, depth), Rectangle(x + width * share, y, width * (1 - share), depth)
    else:
        parts = Rectangle(x, y, width, depth * share), Rectangle(x, y + depth * share, width, depth * (1 - share))
    return _divide(parts[0], areas[:half]) + _divide(parts[1], areas[half:])


def _furnish(
    layout: list[str], floor: Rectangle, rng: Random, name: str, place: Id, ids: Iterator[int]
) -> LabelledRoom:
    room_type, _, needed, optional = layout
    extra = [group for group in (*items(optional), "door", "light") if rng.random() < 0.55]
    groups = [_groups()[group] for group in (*items(needed), *extra)]
    groups += [_lone(thing, rng) for thing in rng.choices(_lone_things(room_type), k=rng.randint(0, 2))]
    clutter = rng.choice([0, 0.3, 1, 2])
    objects: list[SceneObject] = []
    regions = []
    taken: list[tuple[complex, float]] = []
    for affordance, stands, pieces in groups:
        spot, facing = _free_spot(floor, pieces[0].size, stands, taken, rng)
        members = []
        for label, (x, y, z), size in _arrange(pieces, _small_things(room_type, pieces[0].label), clutter, rng):
            at = spot + complex(x, y) * facing
            x = min(max(at.real, floor.x + 0.1), floor.x + floor.width - 0.1)
            y = min(max(at.imag, floor.y + 0.1), floor.y + floor.depth - 0.1)
            turned = (size[1], size[0], size[2]) if facing.imag else size
            members.append(SceneObject(next(ids), label, (x, y, z), turned))
        objects += members
        regions.append(RegionLabel(affordance, tuple(o.id for o in members)))
    return LabelledRoom(SceneData(id=name, objects=tuple(objects)), Answer(room_type, tuple(regions)), place, "train")


def _free_spot(
    floor: Rectangle, size: Vec3, stands: str, taken: list[tuple[complex, float]], rng: Random
) -> tuple[complex, complex]:
    """The roomiest of a few places, and the turn that puts the group's back to the wall there."""
    middle, radius, options = complex(floor.x + floor.width / 2, floor.y + floor.depth / 2), max(size[:2]) / 2, []
    for _ in range(12):
        facing: complex = rng.choice([1, 1j, -1, -1j])
        along, across = (floor.depth, floor.width) if facing.imag else (floor.width, floor.depth)
        slack = max(across - size[1], 0) / 2
        back = -slack + 0.06 if stands == "wall" else rng.uniform(-1, 1) * max(slack - 0.8, 0)
        options.append((middle + complex(rng.uniform(-0.5, 0.5) * max(along - size[0], 0), back) * facing, facing))
    spot, facing = max(options, key=lambda option: min((abs(option[0] - at) - r for at, r in taken), default=0))
    taken.append((spot, radius))
    return spot, facing


def _arrange(pieces: list[Piece], small: list[str], clutter: float, rng: Random) -> Iterator[tuple[str, Vec3, Vec3]]:
    """Labels, centres and sizes, with the anchor at the origin and its back toward -y."""

    def vary(size: Vec3) -> Vec3:
        return size[0] * rng.uniform(0.8, 1.2), size[1] * rng.uniform(0.85, 1.15), size[2] * rng.uniform(0.9, 1.1)

    anchor = pieces[0]
    width, depth, height = size = vary(anchor.size)
    top = float(anchor.place) + height
    yield anchor.label, (0, 0, top - height / 2), size
    loose = rng.choices(small, k=int(clutter * 2 * rng.random() + rng.random())) if small else []
    for piece in (*pieces[1:], *(Piece(label, (rng.uniform(0.06, 0.3),) * 3, "on", 1) for label in loose)):
        for _ in range(rng.randint((piece.most + 1) // 2, piece.most) if rng.random() < 0.8 else 0):
            w, d, h = size = vary(piece.size)
            x, side = rng.uniform(-0.4, 0.4) * width, rng.choice([-1, 1])
            places = {
                "on": (x, rng.uniform(-0.3, 0.3) * depth, (top if height < 1.3 else rng.uniform(0.4, top)) + h / 2),
                "above": (x, (d - depth) / 2, min(top + rng.uniform(0.1, 0.5), 2.3 - h) + h / 2),
                "around": (x, side * (depth + d / 2) / 2, h / 2),
                "beside": (side * (width + w) / 2, (d - depth) / 2, h / 2),
                "before": (x / 2, (depth + d) / 2 + rng.uniform(-0.15, 0.3), h / 2),
            }
            yield piece.label, places[piece.place], size


def _lone(thing: Thing, rng: Random) -> tuple[str, str, list[Piece]]:
    size = (rng.uniform(0.3, 1), rng.uniform(0.3, 0.6), rng.uniform(0.3, 1.2))
    return thing.region, "wall", [Piece(thing.names[0], size, "0", 1)]


@cache
def _groups() -> dict[str, tuple[str, str, list[Piece]]]:
    return {row[0]: (row[1], row[2], [Piece.parse(text) for text in items(row[3])]) for row in table("groups.txt")}


@cache
def _lone_things(room_type: str) -> list[Thing]:
    """Things that can stand anywhere in the room without changing what the room is."""
    everywhere = [t for t in dict.fromkeys(all_things().values()) if t.region and len(t.rooms) > 2]
    lone = [t for t in everywhere if t.region not in ("for sleeping", "for washing", "to work/study", "for dining")]
    return [t for t in lone if room_type in t.rooms] or [t for t in lone if t.region == "to store"]


@cache
def _small_things(room_type: str, anchor: str) -> list[str]:
    holder = thing_named(anchor)
    names = set(holder.names if holder else ())
    things = dict.fromkeys(all_things().values())
    return [t.names[0] for t in things if not t.region and room_type in t.rooms and names & set(t.holders)]
