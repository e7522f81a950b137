"""What each object of a room is on or in, from their boxes."""

import math
from collections import defaultdict
from itertools import product

from roomgraph.core.scene import Id, SceneObject
from roomgraph.pipeline.config import HolderConfig
from roomgraph.pipeline.selection import Objects

FEW = 64
"""Among this many holders or fewer, each thing tries them all. More are sorted into cells of the floor plan."""
CELL = 1.0
LONGEST_HOLDER = 8.0
"""In metres. A longer box is a whole room's, not a piece of furniture's."""

Holder = tuple[float, float, float, SceneObject]
"""The circle around its footprint, as x, y and radius, and the object."""


def find_holders(objects: Objects, config: HolderConfig) -> dict[Id, Id]:
    """By each held object's id, that of the wider box on whose top it rests, or else the smallest that it lies in."""
    held, holders = [], list[Holder]()
    lowest_held = objects.boxes.floor_height() + config.off_the_floor if len(objects) else 0
    for o, reading in zip(objects.items, objects.readings, strict=True):
        thing = reading.thing
        if thing and thing.holders and (not thing.region or _underside(o) > lowest_held):
            held.append(o)
        if thing and o.size and not reading.is_passage:
            radius = math.hypot(o.size[0], o.size[1]) / 2
            if radius < LONGEST_HOLDER / 2:
                holders.append((o.center[0], o.center[1], radius, o))
    cells = _in_cells(holders) if len(holders) > FEW else None

    found = {}
    for o in held:
        (x, y, _), least = o.center, math.inf
        nearby = holders if cells is None else cells.get(_cell(x, y), [])
        for holder_x, holder_y, radius, holder in nearby:
            if -radius < x - holder_x < radius and -radius < y - holder_y < radius and holder is not o:
                cost = _cost(o, holder, config)
                if cost < least:
                    found[o.id], least = holder.id, cost
    return found


def _underside(o: SceneObject) -> float:
    return o.center[2] - (o.size[2] / 2 if o.size else 0)


def _cost(o: SceneObject, holder: SceneObject, config: HolderConfig) -> float:
    """The gap to the holder's top; more for a holder around the object; and infinite if it is neither."""
    width, depth, height = holder.size or (0, 0, 0)
    x, y, z = o.center[0] - holder.center[0], o.center[1] - holder.center[1], o.center[2] - holder.center[2]
    if holder.yaw:
        cos, sin = math.cos(holder.yaw), math.sin(holder.yaw)
        x, y = x * cos + y * sin, y * cos - x * sin
    if abs(x) > width / 2 or abs(y) > depth / 2 or (o.size and width * depth <= o.size[0] * o.size[1]):
        return math.inf
    gap = abs(_underside(o) - holder.center[2] - height / 2)
    if gap <= config.hover:
        return gap
    return config.hover + width * depth * height if abs(z) < height / 2 else math.inf


def _in_cells(holders: list[Holder]) -> dict[tuple[int, int], list[Holder]]:
    """Each cell keeps its widest few, so that boxes heaped on one spot can't make the work quadratic."""
    cells: dict[tuple[int, int], list[Holder]] = defaultdict(list)
    for holder in sorted(holders, key=lambda holder: -holder[2]):
        x, y, radius, _ = holder
        (left, near), (right, far) = _cell(x - radius, y - radius), _cell(x + radius, y + radius)
        for cell in product(range(left, right + 1), range(near, far + 1)):
            if len(cells[cell]) < FEW:
                cells[cell].append(holder)
    return cells


def _cell(x: float, y: float) -> tuple[int, int]:
    return math.floor(x / CELL), math.floor(y / CELL)
