"""What each object of a room is on or in, from their boxes."""

import math
from collections import defaultdict
from itertools import product
from typing import NamedTuple

from roomgraph.core.scene import Id, SceneObject
from roomgraph.pipeline.config import HolderConfig
from roomgraph.pipeline.selection import Objects
from roomgraph.vocabulary.things import role
from roomgraph.vocabulary.vocabulary import Reading

FEW = 64
"""Among this many holders or fewer, each thing tries them all. More are sorted into cells of the floor plan."""
CELL = 1.0
LONGEST_HOLDER = 8.0
"""In metres. A longer box is a whole room's, not a piece of furniture's."""

SURFACES = "placing", "storing", "working at", "eating at", "preparing", "sitting", "sleeping", "holding a", "washing"
COMPARTMENT = 0.35
"""The most height of a drawer, a basin, or the space over one shelf, whose box holds what stands on its bottom."""
OTHER_KIND = 0.6
"""With no sizes, the cost of a holder that the table of things doesn't name for the thing. Its own rim costs 1."""


class Holder(NamedTuple):
    x: float
    y: float
    radius: float
    """Of the circle around its footprint, with the reach of what hangs from it."""
    item: SceneObject
    reading: Reading


def find_holders(objects: Objects, config: HolderConfig) -> dict[Id, Id]:
    """By each held object's id, that of the box on whose top it rests, or in which it lies, or from which it hangs."""
    held, holders, fittings = [], list[Holder](), role("fitting")
    lowest_held = objects.boxes.floor_height() + config.off_the_floor if len(objects) else 0
    for o, reading in zip(objects.items, objects.readings, strict=True):
        thing = reading.thing
        if not thing or reading.is_passage:
            continue
        if thing.names[0] not in fittings and _may_be_held(o, reading, lowest_held):
            held.append((o, reading))
        radius = math.hypot(o.size[0], o.size[1]) / 2 if o.size else _usual_radius(reading)
        if 0 < radius < LONGEST_HOLDER / 2 and thing.names[0] not in role("holds nothing"):
            holders.append(Holder(o.center[0], o.center[1], radius + config.hanging, o, reading))
    cells = _in_cells(holders) if len(holders) > FEW else None

    found = {}
    for o, reading in held:
        (x, y, _), least = o.center, math.inf
        for holder in holders if cells is None else cells.get(_cell(x, y), []):
            if abs(x - holder.x) < holder.radius and abs(y - holder.y) < holder.radius and holder.item is not o:
                cost = _cost(o, reading, holder, config) if holder.item.size else _cost_by_centres(o, reading, holder)
                if cost < least:
                    found[o.id], least = holder.item.id, cost
    if stated := {o.id: o.holder for o in objects.items if o.holder is not None}:
        there = {o.id for o, reading in zip(objects.items, objects.readings, strict=True) if reading.kind == "object"}
        found |= {id: holder for id, holder in stated.items() if id in there and holder in there}
    return _without_circles(found)


def _may_be_held(o: SceneObject, reading: Reading, lowest_held: float) -> bool:
    """What can stand alone is held only if it is off the floor, so a chair isn't held by its table."""
    if reading.thing and not reading.thing.region:
        return bool(reading.thing.holders)
    half = o.size[2] / 2 if o.size else reading.usual.height / 2 if reading.usual else 0
    return bool(reading.thing and reading.thing.holders) and o.center[2] - half > lowest_held


def _is_usual(reading: Reading, holder: Holder) -> bool:
    """Whether the table of things names this holder for the thing. A coffee table is a table."""
    assert reading.thing and holder.reading.thing
    name = holder.reading.thing.names[0]
    return name in reading.thing.holders or name.rpartition(" ")[2] in reading.thing.holders


def _cost(o: SceneObject, reading: Reading, holder: Holder, config: HolderConfig) -> float:
    """The gap to the holder's top; more for a holder around the object or beside it; and infinite for none of these."""
    item, name = holder.item, holder.reading.thing.names[0] if holder.reading.thing else ""
    (width, depth, height), (own_width, own_depth, own_height) = item.size or (0, 0, 0), o.size or (0, 0, 0)
    x, y, z = o.center[0] - holder.x, o.center[1] - holder.y, o.center[2] - item.center[2]
    if item.yaw:
        cos, sin = math.cos(item.yaw), math.sin(item.yaw)
        x, y = x * cos + y * sin, y * cos - x * sin
    outside = max(abs(x) - width / 2, abs(y) - depth / 2)
    if name in role("hanger"):
        hangs = outside < config.hanging and abs(z + own_height / 2) < height / 2 + config.hanging and z < 0.05
        return config.hover if hangs and _is_usual(reading, holder) else math.inf
    is_furniture = bool(holder.reading.thing and holder.reading.thing.region) or name in role("burner")
    if outside > 0 or width * depth <= own_width * own_depth * (0.25 if is_furniture else 1):
        return math.inf
    gap, volume = abs(z - own_height / 2 - height / 2), width * depth * height
    if height < COMPARTMENT and name in role("compartment") and abs(z - own_height / 2 + height / 2) < height / 2:
        return 0.001 * volume
    if gap <= config.hover and z > height / 2 - 0.01 and name not in role("closed"):
        return gap + 0.01 * min(volume, 2) + config.hover * (not is_furniture and gap > 0.02)
    if abs(z) >= height / 2 or volume <= own_width * own_depth * own_height:
        return math.inf
    is_under_a_table = name in role("seat") and z + own_height / 2 > height / 2 - 0.15 and own_height < 0.3
    is_likely = is_furniture or _is_usual(reading, holder)
    return config.hover + volume + (not is_likely) + 5 * is_under_a_table


def _usual_radius(reading: Reading) -> float:
    """With no size, only furniture is taken for a holder."""
    usual, thing = reading.usual, reading.thing
    if not usual or not thing or not (thing.region or thing.names[0] in role("hanger") | role("burner")):
        return 0
    return max(usual.across, 0.2) / 2 + 0.15


def _cost_by_centres(o: SceneObject, reading: Reading, holder: Holder) -> float:
    """As a share of the holder's usual reach, to the side and upward."""
    usual, own = holder.reading.usual, reading.usual
    assert usual and holder.reading.thing
    name, is_usual = holder.reading.thing.names[0], _is_usual(reading, holder)
    aside = math.hypot(o.center[0] - holder.x, o.center[1] - holder.y) / holder.radius
    rise = o.center[2] - holder.item.center[2]
    if name in role("hanger"):
        return aside / 2 if is_usual and -0.7 < rise < 0.1 else math.inf
    over = rise - (own.height if own else 0.1) / 2 - usual.height / 2
    is_surface = any(use.startswith(SURFACES) for use in holder.reading.thing.affordances) or name in role("burner")
    if not (is_usual or is_surface) or aside > 1 or over > 0.3 or rise < -usual.height / 2:
        return math.inf
    if own and own.diagonal > usual.diagonal * 1.5:
        return math.inf
    return (
        aside
        + OTHER_KIND * (not is_usual)
        + 2 * max(over, 0)
        + 0.7 * max(-over - 0.15, 0)
        + 0.3 * (name in role("seat"))
    )


def _without_circles(found: dict[Id, Id]) -> dict[Id, Id]:
    """Boxes that lie in each other may hold each other in a ring. One link of each is dropped."""
    walk_of: dict[Id, Id] = {}
    for first in list(found):
        id = first
        while id in found and id not in walk_of:
            walk_of[id], id = first, found[id]
        if walk_of.get(id) == first and id in found:
            del found[id]
    return found


def _in_cells(holders: list[Holder]) -> dict[tuple[int, int], list[Holder]]:
    """Each cell keeps its widest few, so that boxes heaped on one spot can't make the work quadratic."""
    cells: dict[tuple[int, int], list[Holder]] = defaultdict(list)
    for holder in sorted(holders, key=lambda holder: -holder.radius):
        x, y, radius, _, _ = holder
        (left, near), (right, far) = _cell(x - radius, y - radius), _cell(x + radius, y + radius)
        for cell in product(range(left, right + 1), range(near, far + 1)):
            if len(cells[cell]) < FEW:
                cells[cell].append(holder)
    return cells


def _cell(x: float, y: float) -> tuple[int, int]:
    return math.floor(x / CELL), math.floor(y / CELL)
