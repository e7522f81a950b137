"""The ways between rooms: each door or gap joins the nearest room on one side of it to the nearest on the other."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from roomgraph.core.nodes import PassageKind
from roomgraph.core.scene import SceneObject, Vec3
from roomgraph.geometry.frames import vec3
from roomgraph.geometry.storeys import storey_of
from roomgraph.geometry.tiles import groups, nearest, sample
from roomgraph.geometry.walls import wall_lines
from roomgraph.pipeline.config import Config, PassageConfig
from roomgraph.pipeline.spaces import Floor, Gap, Space

GAP_HEIGHT = 1.0
"""In metres: how far above the floor the middle of a gap in a wall is."""
FAR = 1e6
CROWD, PROBES = 16, 16
"""Where a sample of doors each touch more rooms than this, as in a tower, a door tries only the nearest."""


class Doorway(NamedTuple):
    ends: np.ndarray  # (2, 2), which are one point if its direction isn't known
    position: Vec3
    floor: int | None
    kind: PassageKind
    confidence: float


class Link(NamedTuple):
    """A doorway, and the numbers of the two spaces that it joins."""

    a: int
    b: int
    doorway: Doorway


def find_passages(
    floors: Sequence[Floor], spaces: Sequence[Space], gaps: Sequence[Gap], levels: np.ndarray, config: Config
) -> list[Link]:
    """`levels` are the storeys' heights."""
    if len(spaces) < 2:
        return []
    doorways = [*_doors(floors), *map(_opening, gaps)]
    if not doorways:
        return []
    outlines = np.array([space.outline() for space in spaces], object)
    reach = np.array([config.passages.walled_reach if s.border else config.passages.open_reach for s in spaces])
    ends = np.array([doorway.ends for doorway in doorways])
    middles = shapely.points(ends.mean(1))

    door, room = _candidates(middles, outlines, *_storeys(doorways, spaces, levels, config), config.passages)
    is_near = shapely.distance(middles[door], outlines[room]) <= reach[room]
    door, room = door[is_near], room[is_near]

    in_front, behind = (shapely.distance(side[door], outlines[room]) for side in _sides(ends, config.passages))
    links = []
    for own in groups(door):
        first, second, miss = _best_two(in_front[own], behind[own])
        a, b = room[own[[first, second]]].tolist()
        if miss <= config.passages.slack * (reach[a] + reach[b]):
            links.append(Link(min(a, b), max(a, b), doorways[door[own[0]]]))
    return links


def _storeys(
    doorways: Sequence[Doorway], spaces: Sequence[Space], levels: np.ndarray, config: Config
) -> tuple[np.ndarray, np.ndarray]:
    """That of each doorway, and of each space. The source states the floors of all of them, or of none."""
    if doorways[0].floor is not None:
        return np.array([doorway.floor for doorway in doorways]), np.array([space.floor for space in spaces])
    of_door = storey_of(np.array([doorway.position[2] for doorway in doorways]), levels, 0)
    return of_door, storey_of(np.array([space.floor_height() or 0 for space in spaces]), levels, config.storeys.sunken)


def _candidates(
    middles: np.ndarray, outlines: np.ndarray, door_storey: np.ndarray, room_storey: np.ndarray, config: PassageConfig
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of each pair of a doorway and a room of its storey that may be within its reach."""
    tree, probes = shapely.STRtree(outlines), middles[sample(len(middles), PROBES)]
    if tree.query(probes, "dwithin", config.open_reach).shape[1] <= CROWD * len(probes):
        door, room = tree.query(middles, "dwithin", config.open_reach)
    else:
        placed = np.flatnonzero(~shapely.is_missing(outlines))
        rooms = np.column_stack(
            [shapely.get_coordinates(shapely.centroid(outlines[placed])), FAR * room_storey[placed]]
        )
        doors = np.column_stack([shapely.get_coordinates(middles), FAR * door_storey])
        door, room = np.repeat(np.arange(len(doors)), CROWD), placed[nearest(rooms, doors, CROWD)].ravel()
    is_level = door_storey[door] == room_storey[room]
    return door[is_level], room[is_level]


def _doors(floors: Sequence[Floor]) -> Iterator[Doorway]:
    for floor in floors:
        for o, reading in zip(floor.objects.items, floor.objects.readings, strict=True):
            if reading.is_passage:
                is_open = reading.thing is not None and reading.thing.names[0] in ("doorway", "archway")
                confidence = 1.0 if o.score is None else min(max(o.score, 0.0), 1.0)
                yield Doorway(_ends(o), o.center, floor.number, "opening" if is_open else "door", confidence)


def _ends(door: SceneObject) -> np.ndarray:
    lines = wall_lines(door)
    return np.reshape(lines[0] if lines else door.center[:2] * 2, (2, 2))


def _opening(gap: Gap) -> Doorway:
    return Doorway(gap.ends, vec3([*gap.ends.mean(0), gap.level + GAP_HEIGHT]), gap.floor, "opening", 1.0)


def _sides(ends: np.ndarray, config: PassageConfig) -> tuple[np.ndarray, np.ndarray]:
    """The points a step in front of each doorway, and a step behind it."""
    along = ends[:, 1] - ends[:, 0]
    across = along[:, ::-1] * [1, -1] / np.maximum(np.hypot(*along.T), 1e-9)[:, None]
    return shapely.points(ends.mean(1) + config.step * across), shapely.points(ends.mean(1) - config.step * across)


def _best_two(in_front: np.ndarray, behind: np.ndarray) -> tuple[int, int, float]:
    """Two different rooms, one for each side, with the least sum of distances, and that sum. Infinite if none."""
    cost = in_front[:, None] + behind + np.diag(np.full(len(behind), np.inf))
    first, second = divmod(int(cost.argmin()), len(behind))
    return first, second, float(cost[first, second])
