"""The likeliest ways between rooms that nothing joins: a spanning tree over their gaps, types and stray doors."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import shapely

from roomgraph.core.tables import items, read_table
from roomgraph.geometry.frames import vec3
from roomgraph.pipeline.config import PassageConfig
from roomgraph.pipeline.neighbourhood import Neighbourhood
from roomgraph.pipeline.regions import Interpretation
from roomgraph.pipeline.spaces import PASSAGE_HEIGHT, Link, stated_pairs
from roomgraph.vocabulary.labels import TABLES
from roomgraph.vocabulary.things import role

ELBOW_ROOM = 0.4
"""In metres: how far from furniture an inferred passage is put, if it can be."""


class Hint(NamedTuple):
    """A door with no room known behind it. Both ends of its link are its own room."""

    link: Link
    leads_out: bool
    """Whether walls show that there is none."""


class Candidate(NamedTuple):
    cost: float
    a: int
    b: int
    door: Link | None = None


def infer_passages(
    rooms: Neighbourhood,
    shown: Sequence[Link],
    hints: Sequence[Hint],
    meanings: Sequence[Interpretation],
    config: PassageConfig,
) -> list[Link]:
    """Also for the connections that the source states and nothing shows."""
    from scipy.cluster.hierarchy import DisjointSet  # slow to import, and one room doesn't need it

    joined = {(link.a, link.b) for link in shown}
    stated = sorted(set(stated_pairs(rooms.spaces)) - joined)
    links = [_between(a, b, rooms, 1.0) for a, b in stated if rooms.outlines[a] and rooms.outlines[b]]
    pieces = DisjointSet(range(len(rooms.spaces)))
    for a, b in [*joined, *stated]:
        pieces.merge(a, b)
    if pieces.n_subsets == 1:
        return links

    ground = rooms.floor[np.abs(rooms.floor).argmin()]
    with_a_way_out = {pieces[hint.link.a] for hint in hints if hint.leads_out and rooms.floor[hint.link.a] == ground}
    for cost, a, b, door in sorted(
        _candidates(rooms, hints, meanings, config), key=lambda c: (round(c.cost, 3), c[1:3])
    ):
        ways_out = sum(pieces[end] in with_a_way_out for end in (a, b))
        are_two_homes = ways_out == 2 and _has_two_cells(a, b, rooms)
        if not are_two_homes and pieces.merge(a, b):
            confidence = round(config.surest / (1 + max(float(cost), 0) / config.halving_cost), 2)
            links.append(door._replace(a=a, b=b, confidence=confidence) if door else _between(a, b, rooms, confidence))
            if ways_out:
                with_a_way_out.add(pieces[a])
    return links


def _has_two_cells(a: int, b: int, rooms: Neighbourhood) -> bool:
    first, second = rooms.spaces[a].cell, rooms.spaces[b].cell
    return first is not None and second is not None and first is not second


def _candidates(
    rooms: Neighbourhood, hints: Sequence[Hint], meanings: Sequence[Interpretation], config: PassageConfig
) -> list[Candidate]:
    classes, unlikely = _classes(rooms, meanings)

    def type_cost(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return ((classes[a] @ unlikely) * classes[b]).sum(1)

    a, b = np.concatenate([rooms.side_by_side(), rooms.over_each_other()]).T
    gap = shapely.distance(rooms.outlines[a], rooms.outlines[b])
    is_vertical = rooms.floor[a] != rooms.floor[b]
    not_halls = 2 - classes[a, 0] - classes[b, 0]
    cost = gap + type_cost(a, b) + is_vertical * (config.unseen_stairs + not_halls)
    contact = shapely.intersection(shapely.buffer(rooms.outlines[a], gap + 0.3, quad_segs=1), rooms.outlines[b])
    cost += config.corner_to_corner * (rooms.is_bounded[a] & (shapely.minimum_bounding_radius(contact) < 0.5))
    near = gap < config.widest_gap
    found = [Candidate(*row) for row in zip(cost[near].tolist(), a[near].tolist(), b[near].tolist(), strict=True)]

    doors = [hint.link for hint in hints if not hint.leads_out]
    xy, own = np.array([door.position[:2] for door in doors]).reshape(-1, 2), np.array([d.a for d in doors], int)
    door, other = rooms.near(xy, rooms.floor[own])
    distance = shapely.distance(shapely.points(xy)[door], rooms.outlines[other])
    cost = distance + type_cost(own[door], other) - config.stray_door
    best: dict[int, Candidate] = {}
    for pair in np.argsort(cost)[::-1].tolist():
        ends = sorted([int(own[door[pair]]), int(other[pair])])
        if ends[0] != ends[1] and distance[pair] < config.stray_door_reach:
            best[door[pair]] = Candidate(cost[pair], ends[0], ends[1], doors[door[pair]])
    return found + list(best.values())


@cache
def _ways() -> tuple[dict[str, int], np.ndarray]:
    rows = read_table(TABLES / "ways.txt")
    class_of = {name: number for number, row in enumerate(rows) for name in items(row[1])}
    return class_of, np.array([row[2:] for row in rows], float)


def _classes(rooms: Neighbourhood, meanings: Sequence[Interpretation]) -> tuple[np.ndarray, np.ndarray]:
    """Each room's chance of each class of `ways.txt`, and that table's costs. A bare room may be a hall."""
    class_of, unlikely = _ways()
    chances = np.zeros((len(meanings), len(unlikely)))
    for own, space, meaning in zip(chances, rooms.spaces, meanings, strict=True):
        for name, chance in [(space.stated.type, 1.0)] if space.stated and space.stated.type else meaning.types[:5]:
            own[class_of.get(name, -1)] += chance
        own[[0, -1]] += (1 - own.sum()) / 2
    return chances, unlikely


def _between(a: int, b: int, rooms: Neighbourhood, confidence: float) -> Link:
    """A passage where the two rooms come nearest, beside the furniture."""
    first, second = rooms.outlines[a], rooms.outlines[b]
    reach = first.distance(second) / 2 + 0.2
    contact = first.buffer(reach, quad_segs=2).intersection(second.buffer(reach, quad_segs=2))
    contact = shapely.shortest_line(first, second).centroid if contact.is_empty else contact
    clear = contact
    for objects, level in ((rooms.spaces[end].objects, rooms.level[end]) for end in (a, b)):
        is_low = objects.boxes.center[:, 2] - objects.boxes.size[:, 2] / 2 < level + PASSAGE_HEIGHT
        is_solid = is_low & ~objects.is_structure() & ~objects.are(role("mat") | role("door"))
        footprints = shapely.polygons(objects.boxes.corners()[is_solid])
        footprints = footprints[shapely.dwithin(contact, footprints, ELBOW_ROOM)]
        clear = clear.difference(shapely.union_all(shapely.buffer(footprints, ELBOW_ROOM, quad_segs=1)))
    widest = max(shapely.get_parts(contact if clear.is_empty else clear), key=shapely.area)
    x, y = (widest.centroid if widest.contains(widest.centroid) else widest.representative_point()).coords[0]
    return Link(a, b, vec3(np.round([x, y, rooms.level[[a, b]].mean() + PASSAGE_HEIGHT], 3)), "inferred", confidence)
