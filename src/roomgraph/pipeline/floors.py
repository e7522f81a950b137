"""Floors: those that the source states, which part the objects before rooms are found, and those that heights show."""

import re
from collections.abc import Sequence

import numpy as np

from roomgraph.core.scene import Id
from roomgraph.geometry.storeys import StoreyConfig, storey_levels, storey_of
from roomgraph.geometry.tiles import groups, nearest
from roomgraph.pipeline.selection import Objects
from roomgraph.pipeline.spaces import Floor, Space
from roomgraph.vocabulary.labels import normalize

RANKED_WORDS = {
    -1: "basement cellar b keller kellergeschoss ug kg sotano sous kelder",
    0.5: "mezzanine upper upstairs og obergeschoss",
    1: "first",
    2: "second",
    3: "third",
    1000: "attic loft roof top dg dachgeschoss zolder",
}


def split_floors(objects: Objects) -> list[Floor]:
    """By the objects' `floor`. An object that has none takes that of the nearest one that has."""
    names = [o.floor for o in objects.items]
    if not any(name is not None for name in names):
        return [Floor(objects)]
    center = objects.boxes.center
    numbers = _floor_numbers(names, center[:, 2])
    number = np.array([0 if name is None else numbers[name] for name in names])
    is_stated = np.array([name is not None for name in names])
    if not is_stated.all():
        number[~is_stated] = number[is_stated][nearest(center[is_stated], center[~is_stated])]
    return [Floor(objects[rows], int(number[rows[0]])) for rows in groups(number)]


def _floor_numbers(names: Sequence[Id | None], heights: np.ndarray) -> dict[Id, int]:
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


def number_floors(spaces: Sequence[Space], config: StoreyConfig) -> np.ndarray:
    """Give a floor to each space that has none, from the height at which it stands. Gives the storeys' heights."""
    standing = [space for space in spaces if space.level is not None or len(space.objects)]
    if len(standing) < 2:
        return np.zeros(1)
    heights = np.array([space.floor_height() for space in standing])
    weights = np.array([len(space.objects) + 0.1 for space in standing])  # an empty room counts a little
    levels = storey_levels(heights, weights, config)
    for space, storey in zip(standing, storey_of(heights, levels, config.sunken).tolist(), strict=True):
        if space.floor is None:
            space.floor = storey
    return levels
