"""The ways between rooms that the scene shows: doors, gaps in walls, the borders of an open plan, and stairs."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import shapely

from roomgraph.core.scene import SceneObject, Vec3
from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.doorways import HIGHEST_SILL, doorways, standing_open
from roomgraph.geometry.frames import vec3
from roomgraph.geometry.tiles import groups
from roomgraph.geometry.walls import Walls
from roomgraph.pipeline.config import PassageConfig
from roomgraph.pipeline.inferred_passages import Hint, infer_passages
from roomgraph.pipeline.layout import Layout
from roomgraph.pipeline.neighbourhood import Neighbourhood
from roomgraph.pipeline.regions import Interpretation
from roomgraph.pipeline.spaces import PASSAGE_HEIGHT, Link, Space
from roomgraph.vocabulary.things import role


def find_passages(
    spaces: Sequence[Space], layouts: Sequence[Layout], meanings: Sequence[Interpretation], config: PassageConfig
) -> list[Link]:
    """Those that are shown, and then the likeliest others, which make the building one piece."""
    if sum(bool(len(space.objects) or space.border or space.level is not None) for space in spaces) < 2:
        return []
    rooms = Neighbourhood(spaces)
    doors, hints = _doors(rooms, layouts, config)
    shown = [
        *doors,
        *_openings(rooms, layouts, config),
        *_open_borders(rooms, layouts, config),
        *_stairs(rooms, config),
    ]
    shown = _without_repeats(shown, config)
    return shown + infer_passages(rooms, shown, hints, meanings, config)


def _doors(rooms: Neighbourhood, layouts: Sequence[Layout], config: PassageConfig) -> tuple[list[Link], list[Hint]]:
    """The doors that have a room on each side, and the others, which only hint at a way."""
    links, hints, all_doors = [], [], list(_doors_of(rooms))
    for layout in layouts:
        doors = [door for door in all_doors if layout.floor in (None, rooms.spaces[door[0]].floor)]
        if not layout.is_rough:  # the gap beside an open door shows the way
            is_open = standing_open([o for _, o, _ in doors], layout.walls)
            doors = [door for door, own in zip(doors, is_open, strict=True) if not own]
        ways = doorways([o for _, o, _ in doors], layout.walls)
        sides = _sides(ways, rooms.floor[[number for number, _, _ in doors]], rooms, layout, config)
        for row, (number, o, name) in enumerate(doors):
            confidence = 1.0 if o.score is None else min(max(o.score, 0.0), 1.0)
            link = Link(number, number, o.center, "opening" if name in role("opening") else "door", confidence)
            if row in sides:
                links.append(link._replace(a=sides[row][0], b=sides[row][1]))
            else:
                hints.append(Hint(link, leads_out=bool(rooms.spaces[number].cell and np.ptp(ways.lines[row], 0).any())))
    return links, hints


def _doors_of(rooms: Neighbourhood) -> Iterator[tuple[int, SceneObject, str]]:
    """Each door that is no hatch, with its room's number and its plain name."""
    for number, space in enumerate(rooms.spaces):
        for o, reading in zip(space.objects.items, space.objects.readings, strict=True):
            is_hatch = o.size and o.center[2] - o.size[2] / 2 > rooms.level[number] + HIGHEST_SILL
            if reading.is_passage and reading.thing and not is_hatch:
                yield number, o, reading.thing.names[0]


def _openings(rooms: Neighbourhood, layouts: Sequence[Layout], config: PassageConfig) -> Iterator[Link]:
    for layout in layouts:
        gaps, found = layout.gaps, []
        levels, first = np.unique(rooms.level, return_index=True)
        floor = rooms.floor[first[np.abs(gaps.base[:, None] - levels).argmin(1)]]
        floor = floor if layout.floor is None else np.full(len(gaps), layout.floor)
        for row, (a, b) in _sides(gaps, floor, rooms, layout, config._replace(bounded_slack=config.gap_slack)).items():
            middle = vec3([*gaps.lines[row].mean(0), gaps.base[row] + PASSAGE_HEIGHT])
            found.append(Link(a, b, middle, "opening", 1.0))
        # The mouth of a niche has the room behind the niche's back near it too.
        ends = [(way.position, _inside(rooms.outlines[room], way.position)) for way in found for room in (way.a, way.b)]
        rows = np.arange(0, 2 * len(ends), 2)
        is_blind = layout.walls.crossed_by(np.reshape(ends, (-1, 3)), rows, rows + 1).reshape(-1, 2)
        yield from (way for way, blind in zip(found, is_blind, strict=True) if not blind.any())


def _inside(outline: shapely.Polygon, position: Vec3) -> Vec3:
    """The nearest point that is well inside the outline."""
    way = shapely.shortest_line(outline.buffer(-0.1), shapely.Point(position[:2]))
    return vec3([*way.coords[0], position[2]]) if way else position


def _sides(
    ways: Walls, floor: np.ndarray, rooms: Neighbourhood, layout: Layout, config: PassageConfig
) -> dict[int, tuple[int, int]]:
    """By the row of each doorway that has a direction and a room on each side, those two rooms."""
    rows = np.flatnonzero(ways.lengths() > 0)
    ways, middles = ways[rows], ways.lines[rows].mean(1)
    step = ways.directions()[:, ::-1] * [1, -1] * (ways.thickness / 2 + config.step)[:, None]
    way, room = rooms.near(middles, floor[rows])
    in_front, behind = (_misses((middles + side)[way], room, rooms, layout, config) for side in (step, -step))
    slack = np.where(rooms.is_bounded[room], config.bounded_slack, config.open_slack)
    sides = {}
    for own in groups(way):
        miss = in_front[own, None] + behind[own] + np.diag(np.full(len(own), np.inf))
        first, second = own[list(divmod(int(miss.argmin()), len(own)))]
        if miss.min() <= slack[first] + slack[second]:
            sides[int(rows[way[first]])] = int(min(room[first], room[second])), int(max(room[first], room[second]))
    return sides


def _misses(
    xy: np.ndarray, room: np.ndarray, rooms: Neighbourhood, layout: Layout, config: PassageConfig
) -> np.ndarray:
    """By how much each point misses its room."""
    miss = shapely.distance(shapely.points(xy), rooms.outlines[room])
    rows = np.flatnonzero(~rooms.is_bounded[room])
    if len(layout.walls) and not layout.is_rough:
        middles = shapely.get_coordinates(shapely.centroid(rooms.outlines[room[rows]]))
        ends = np.c_[np.concatenate([xy[rows], middles]), np.tile(rooms.level[room[rows]] + PASSAGE_HEIGHT, 2)]
        is_hidden = layout.walls.crossed_by(ends, np.arange(len(rows)), len(rows) + np.arange(len(rows)))
        miss[rows] = np.where(is_hidden, miss[rows] + config.open_slack, miss[rows] * config.in_sight)
    return miss


def _open_borders(rooms: Neighbourhood, layouts: Sequence[Layout], config: PassageConfig) -> Iterator[Link]:
    """Each is in the middle of the widest stretch of the border between two rooms of a cell that has no wall."""
    sharing: dict[int, list[int]] = {}
    for number, space in enumerate(rooms.spaces):
        if space.cell and space.border:
            sharing.setdefault(id(space.cell), []).append(number)
    for numbers in (numbers for numbers in sharing.values() if len(numbers) > 1):
        space, outlines = rooms.spaces[numbers[0]], rooms.outlines[numbers]
        walls = next(own.walls for own in layouts if own.floor in (None, space.floor)).at(space.level or 0)
        bodies = shapely.STRtree(walls.bodies(config.step))
        for first, second in shapely.STRtree(outlines).query(outlines, "dwithin", 0.1).T.tolist():
            if first >= second:
                continue
            border = outlines[first].exterior.intersection(outlines[second].buffer(0.1))
            border = border.difference(shapely.union_all(bodies.geometries[bodies.query(border)]))
            widest = max(shapely.get_parts(shapely.line_merge(border)), key=shapely.length, default=None)
            if widest and widest.length > config.step:
                x, y = widest.interpolate(0.5, normalized=True).coords[0]
                height = (space.level or 0) + PASSAGE_HEIGHT
                yield Link(numbers[first], numbers[second], vec3([x, y, height]), "open plan", 1.0)


def _stairs(rooms: Neighbourhood, config: PassageConfig) -> Iterator[Link]:
    """Each flight joins the room at its foot to the room over it. A lift's shaft does so on all its floors."""
    floors = np.unique(rooms.floor).tolist()
    level = {floor: float(np.median(rooms.level[rooms.floor == floor])) for floor in floors}
    flights = [
        (o, number, low, high)
        for number, space in enumerate(rooms.spaces)
        for o in space.objects.named(role("stairs"))
        for low, high in _floors_joined(o, rooms.floor[number], level, config)
    ]
    boxes = Boxes.of([o for o, *_ in flights])
    feet, heads = (_room_at(boxes, np.array([flight[end] for flight in flights]), rooms, config) for end in (2, 3))
    for row, (o, number, low, _) in enumerate(flights):
        foot = number if rooms.floor[number] == low else feet.get(row)
        if foot is not None and row in heads:
            yield Link(min(foot, heads[row]), max(foot, heads[row]), o.center, "stairs", 1.0)


def _floors_joined(o: SceneObject, floor: int, level: dict[int, float], config: PassageConfig) -> list[tuple[int, int]]:
    """The pairs of floors that stairs join, which are in a room of this floor."""
    rise = o.size[2] if o.size else config.least_rise
    base, top, goes_down = o.center[2] - rise / 2, o.center[2] + rise / 2, o.center[2] < level[floor]
    return [
        (low, high)
        for low, high in pairwise(level)
        if rise >= max(config.least_rise, config.least_share * (level[high] - level[low]) * bool(o.size))
        and (floor == (high if goes_down else low) or base - 1 < level[low] < level[high] - 1 < top)
    ]


def _room_at(boxes: Boxes, floor: np.ndarray, rooms: Neighbourhood, config: PassageConfig) -> dict[int, int]:
    """By each box's row, the room of that floor that covers most of it, or else is nearest to it."""
    box, room = rooms.near(boxes.center[:, :2], floor)
    footprints = shapely.polygons(boxes.corners())[box]
    distance = shapely.distance(footprints, rooms.outlines[room])
    cost = distance - shapely.area(shapely.intersection(footprints, rooms.outlines[room]))
    best = [own[cost[own].argmin()] for own in groups(box)]
    return {int(box[pair]): int(room[pair]) for pair in best if distance[pair] < config.stairs_reach}


def _without_repeats(links: Sequence[Link], config: PassageConfig) -> list[Link]:
    """A door, its frame and the gap that they stand in are one way, and so are two flights with a landing."""
    kept: dict[tuple[int, int], list[Link]] = {}
    for link in links:
        earlier = kept.setdefault((link.a, link.b), [])
        apart = config.stairs_reach * 2 if link.kind == "stairs" else config.same_doorway
        if all(np.hypot(*np.subtract(link.position, other.position)[:2]) > apart for other in earlier[-8:]):
            earlier.append(link)
    return [link for own in kept.values() for link in own]
