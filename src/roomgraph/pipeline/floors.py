"""Floors: those that the source states, which part the objects before rooms are found, and those that heights show."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from roomgraph.core.scene import Id
from roomgraph.geometry.storeys import StoreyConfig, storey_levels, storey_of
from roomgraph.geometry.tiles import groups, nearest
from roomgraph.geometry.walls import WAIST
from roomgraph.pipeline.layout import BELOW_FLOOR
from roomgraph.pipeline.selection import Objects
from roomgraph.pipeline.spaces import Floor, Space
from roomgraph.pipeline.standing import footing
from roomgraph.vocabulary.labels import normalize
from roomgraph.vocabulary.things import role

EMPTY_ROOM, OTHER_THING = 0.1, 0.5
"""How much an empty room speaks for a storey, and a thing in a room of unknown labels. Standing furniture counts 1."""
RANKED_WORDS = {
    -1: "basement cellar b keller kellergeschoss ug kg sotano sous kelder",
    0.5: "mezzanine upper upstairs og obergeschoss",
    1: "first",
    2: "second",
    3: "third",
    1000: "attic loft roof top dg dachgeschoss zolder",
}


def split_floors(objects: Objects, config: StoreyConfig) -> list[Floor]:
    """By the objects' `floor`. One that has none goes by its height, or if heights don't tell, by its neighbour."""
    names = [o.floor for o in objects.items]
    if not any(name is not None for name in names):
        return [Floor(objects)]
    center = objects.boxes.center
    numbers = floor_numbers(names, center[:, 2])
    number = np.array([0 if name is None else numbers[name] for name in names])
    is_stated = np.array([name is not None for name in names])
    feet = footing(objects)
    levels = feet.levels(config)
    storey = storey_of(np.where(feet.stands, feet.ground + config.sunken, center[:, 2]), levels, BELOW_FLOOR)
    votes = list(zip(storey[is_stated].tolist(), number[is_stated].tolist(), strict=True))
    of_storey = np.array(_numbers(len(levels), votes))
    follow_heights = (of_storey[storey] == number)[is_stated].mean() > 0.9 and (np.diff(of_storey) > 0).all()
    if follow_heights:
        number[~is_stated] = of_storey[storey[~is_stated]]
    elif not is_stated.all():
        number[~is_stated] = number[is_stated][nearest(center[is_stated], center[~is_stated])]

    is_shared = objects.are({"wall"}) & np.array([o.room is None for o in objects.items]) & follow_heights
    floors = []
    for rows in groups(number):
        own = int(number[rows[0]])
        for level in levels[of_storey == own]:  # a tall wall is on each floor that it passes
            passes = np.abs(center[:, 2] - level - WAIST) < objects.boxes.size[:, 2] / 2
            rows = np.union1d(rows, np.flatnonzero(is_shared & passes))
        floors.append(Floor(objects[rows], own))
    return floors


def floor_numbers(names: Sequence[Id | None], heights: np.ndarray) -> dict[Id, int]:
    """Numbers stay as they are. Names such as "ground" and "attic" are numbered from 0, by their objects' heights."""
    heights_of: dict[Id, list[float]] = {}
    for name, height in zip(names, heights.tolist(), strict=True):
        if name is not None:
            heights_of.setdefault(name, []).append(height)
    if all(re.fullmatch(r"-?\d{1,9}", str(name)) for name in heights_of):
        return {name: int(name) for name in heights_of}
    # Each floor may have its own zero. Then the heights tie, and the names decide.
    lowest = min(np.median(own) for own in heights_of.values())
    ranked = sorted(heights_of, key=lambda name: (round((np.median(heights_of[name]) - lowest) / 2.5), _rank(name)))
    return {name: number for number, name in enumerate(ranked)}


def _rank(name: Id) -> float:
    """How high a floor's name says that it is: "Basement", "EG", "Level 2", "attic"."""
    words, digits = normalize(str(name)).split(), re.search(r"((?<!\w)-)?\d{1,9}", str(name))
    number = int(digits[0]) if digits else 0
    for rank, names in RANKED_WORDS.items():
        if not set(names.split()).isdisjoint(words):
            return rank - number if rank < 0 else rank + number
    return number


def number_floors(spaces: Sequence[Space], config: StoreyConfig) -> dict[int, float]:
    """Give a floor to each space that has none, from the height at which it stands. Gives each floor's height."""
    placed = [space for space in spaces if space.level is not None or len(space.objects)]
    if len(placed) < 2:
        return {space.floor or 0: space.floor_height() or 0 for space in placed}
    heights, weights = np.array([_footing_of(space) for space in placed]).T
    levels = storey_levels(heights, weights if weights.any() else np.ones(len(placed)), config)
    storeys = storey_of(heights, levels, config.sunken).tolist()
    numbers = _numbers(len(levels), [(n, s.floor) for n, s in zip(storeys, placed, strict=True) if s.floor is not None])
    heights_of: dict[int, list[float]] = {}
    for space, storey, height, weight in zip(placed, storeys, heights.tolist(), weights, strict=True):
        space.level = height if weight or space.floor is not None else float(levels[storey])
        space.floor = numbers[storey] if space.floor is None else space.floor
        heights_of.setdefault(space.floor, []).append(space.level)
    level_of = {floor: float(np.median(own)) for floor, own in heights_of.items()}
    for space in spaces:
        if space.floor_height() is None:
            space.level = level_of.get(space.floor or 0) if space.border else None
    return level_of


def _footing_of(space: Space) -> tuple[float, float]:
    """The height of its floor, and how much that speaks for a storey there. Things that hang say nothing for one."""
    if not len(space.objects):
        return space.level or 0, EMPTY_ROOM
    feet = footing(space.objects)
    furniture = feet.stands & ~space.objects.is_structure() & ~space.objects.are(role("stairs"))
    is_understood = any(reading.thing for reading in space.objects.readings)
    weight = furniture.sum() if is_understood else OTHER_THING * (~space.objects.is_structure()).sum()
    return (feet.level(), weight) if space.level is None else (space.level, weight + EMPTY_ROOM)


def _numbers(count: int, stated: Sequence[tuple[int, int]]) -> list[int]:
    """Each storey's number, from 0, or in step with the source where it has `stated` pairs (storey, number)."""
    votes = Counter(stated).most_common()
    if not votes:
        return list(range(count))
    nearest_stated = [min(votes, key=lambda vote: abs(vote[0][0] - storey))[0] for storey in range(count)]
    return [number + storey - known for storey, (known, number) in enumerate(nearest_stated)]
