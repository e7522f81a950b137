"""What each object of a room is on or in, from their boxes."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from roomgraph.core.scene import Id, SceneObject, Vec3
from roomgraph.pipeline.config import HolderConfig
from roomgraph.pipeline.selection import Objects

FEW = 64
"""Among this many holders or fewer, each thing tries them all. More are sorted into cells of the floor plan."""
CELL = 1.0
LONGEST_HOLDER = 8.0
"""In metres. A longer box is a whole room's, not a piece of furniture's."""

Holder = tuple[SceneObject, Vec3]  # and its size


def find_holders(objects: Objects, config: HolderConfig) -> dict[Id, Id]:
    """By each held object's id, that of the wider box on whose top it rests, or else the smallest that it lies in."""
    held, holders = [], []
    for o, reading in zip(objects.items, objects.readings, strict=True):
        if reading.thing and reading.thing.holders:
            held.append((o, not reading.thing.region))
        if reading.thing and o.size and not reading.is_passage and max(o.size) < LONGEST_HOLDER:
            holders.append((o, o.size))
    if not held or not holders:
        return {}
    lowest_held = objects.boxes.floor_height() + config.off_the_floor
    cells = _in_cells(holders) if len(holders) > FEW else None

    found = {}
    for o, is_small in held:
        underside = o.center[2] - (o.size[2] / 2 if o.size else 0)
        if is_small or underside > lowest_held:
            nearby = holders if cells is None else cells.get(_cell(*o.center[:2]), [])
            fits = list(_fits(o, underside, nearby, config))
            if fits:
                found[o.id] = min(fits, key=lambda fit: fit[0])[1]
    return found


def _fits(o: SceneObject, underside: float, holders: list[Holder], config: HolderConfig) -> Iterator[tuple[float, Id]]:
    """Each box that may hold the object, with a cost: the gap to its top, or for one around the object, more."""
    area = o.size[0] * o.size[1] if o.size else 0
    for holder, (width, depth, height) in holders:
        x, y = o.center[0] - holder.center[0], o.center[1] - holder.center[1]
        if holder.yaw:
            cos, sin = math.cos(holder.yaw), math.sin(holder.yaw)
            x, y = x * cos + y * sin, y * cos - x * sin
        if abs(x) > width / 2 or abs(y) > depth / 2 or width * depth <= area:
            continue
        gap = abs(underside - holder.center[2] - height / 2)
        if gap <= config.hover:
            yield gap, holder.id
        elif abs(o.center[2] - holder.center[2]) < height / 2:
            yield config.hover + width * depth * height, holder.id


def _in_cells(holders: list[Holder]) -> dict[tuple[int, int], list[Holder]]:
    """Each cell keeps its first few, so that boxes heaped on one spot can't make the work quadratic."""
    cells: dict[tuple[int, int], list[Holder]] = defaultdict(list)
    for o, size in holders:
        radius, (x, y, _) = math.hypot(*size[:2]) / 2, o.center
        (left, near), (right, far) = _cell(x - radius, y - radius), _cell(x + radius, y + radius)
        for cell in product(range(left, right + 1), range(near, far + 1)):
            if len(cells[cell]) < 4 * FEW:
                cells[cell].append((o, size))
    return cells


def _cell(x: float, y: float) -> tuple[int, int]:
    return math.floor(x / CELL), math.floor(y / CELL)
