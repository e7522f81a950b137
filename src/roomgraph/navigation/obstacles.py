"""The footprints of what stands in a robot's way on one floor."""

from collections.abc import Sequence

import numpy as np
import shapely
from msgspec import structs

from roomgraph.core.graph import GraphData
from roomgraph.core.nodes import Object, Room
from roomgraph.core.scene import Box
from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.doorways import HIGHEST_SILL, doorways, standing_open
from roomgraph.geometry.outlines import CENTER_HEIGHT
from roomgraph.geometry.walls import EMBEDDED, THICKEST, Walls, wall_lines
from roomgraph.vocabulary.labels import kind_of
from roomgraph.vocabulary.sizes import usual_sizes
from roomgraph.vocabulary.things import role, thing_named

ROBOT_HEIGHT, THRESHOLD = 1.5, 0.04
"""In metres: a robot goes under what hangs higher than the one, and over what is lower than the other."""
SUNKEN = 0.15
"""A wall or a thing of the storey below may stand this far out of the floor."""
LARGEST_BLOCK = 6.0
"""In square metres. A larger unlabelled box, or square box of wall, is around several things and not solid."""
FACE, BETWEEN_FACES, BETWEEN_LEAVES = 0.06, 0.5, 0.2
"""A wall thinner than FACE is one face of a wall, and a door opens the other up to so far off. It opens a thicker
one, such as the next room's own leaf of the same wall, only if that is nearer."""


def level_of(room: Room) -> float:
    return room.center[2] - CENTER_HEIGHT if room.center else 0.0


def thing_of(o: Object) -> str:
    """A graph of version 1 doesn't say what its labels were read as."""
    known = None if o.thing else thing_named(o.label)
    return o.thing or (known.names[0] if known else "")


def footprints(boxes: Sequence[Box]) -> np.ndarray:
    """A thing with no size is taken to be a square of about its usual size."""
    return shapely.polygons(Boxes.of([_sized(o) for o in boxes]).corners(0.02))


def _sized(o: Box) -> Box:
    if o.size:
        return o
    usual = usual_sizes().get(thing_of(o)) if isinstance(o, Object) else None
    side = 0.6 * usual.across if usual else 0.2
    return structs.replace(o, size=(side, side, usual.height if usual else 0.2))


def _is_in_the_way(o: Box, level: float, lowest: float) -> bool:
    half = (_sized(o).size or (0, 0, 0))[2] / 2
    return o.center[2] - half < level + ROBOT_HEIGHT and o.center[2] + half > level + lowest


def _area(o: Box) -> float:
    return o.size[0] * o.size[1] if o.size else 0


def furniture_on(graph: GraphData, floor: int, level: float, walls: Walls) -> np.ndarray:
    """With what reaches in from other floors, what has no label, and doors that stand open."""
    solid, doors = list[Box](), list[Box]()
    for room in graph.rooms:
        is_here, own_level = room.floor == floor, level_of(room)
        if not is_here and abs(own_level - level) < ROBOT_HEIGHT:
            continue  # each floor has its own zero
        for o in graph.objects_in(room):
            if _is_in_the_way(o, own_level, THRESHOLD) if is_here else _is_in_the_way(o, level, SUNKEN):
                if thing_of(o) in role("door"):
                    doors.append(o)
                elif thing_of(o) not in role("mat"):
                    solid.append(o)
    unlabelled = (
        Box(o.id, o.label, o.center, o.size, o.yaw) for o in graph.skipped if o.center and o.reason == "unlabelled"
    )
    solid += [o for o in unlabelled if 0 < _area(o) < LARGEST_BLOCK and _is_in_the_way(o, level, SUNKEN)]
    return footprints(solid + [o for o, is_open in zip(doors, standing_open(doors, walls), strict=True) if is_open])


def walls_on(graph: GraphData, floor: int, level: float, objects: Sequence[Object]) -> tuple[Walls, np.ndarray]:
    """The walls, and their footprints with the doorways cut out. `objects` are the floor's."""
    boxes = [o for o in graph.structure if kind_of(o.thing or o.label) == "wall" and o.floor in (None, floor)]
    boxes = [o for o in boxes if o.size and _is_in_the_way(o, level, SUNKEN)]
    contents = Boxes.of([o for o in objects if thing_of(o) not in role("door") | role("window")]).center
    walls = Walls.of(boxes, lowest=0).without_hollow(contents)
    piers = footprints([o for o in boxes if not o.trace and not wall_lines(o, THICKEST) and _area(o) < LARGEST_BLOCK])
    hollow, _ = shapely.STRtree(shapely.points(contents[:, :2])).query(shapely.buffer(piers, -EMBEDDED), "contains")
    ways = doorways(_doors(graph, objects, walls), walls)
    return walls, np.concatenate([_opened(walls, ways), np.delete(piers, hollow)])


def _doors(graph: GraphData, objects: Sequence[Object], walls: Walls) -> list[Object]:
    """Without hatches, and those that lie open against a wall, beside the opening that they would close."""
    doors = [o for o in objects if thing_of(o) in role("door")]
    doors = [o for o in doors if not o.size or o.center[2] - o.size[2] / 2 < level_of(graph.room_of(o)) + HIGHEST_SILL]
    places = {o.center for o in doors}
    is_open = {p.rooms for p in graph.passages if p.kind in ("opening", "open plan") and p.position not in places}
    beside = {p.position for p in graph.passages if p.kind == "door" and p.rooms in is_open}
    tree = shapely.STRtree(walls.bodies())
    return [o for o in doors if o.center not in beside or len(tree.query(shapely.Point(o.center), "dwithin", 0.02))]


def _opened(walls: Walls, ways: Walls) -> np.ndarray:
    """The walls' footprints, with a hole for each doorway that a wall runs across."""
    bodies, ways = walls.bodies(), ways[ways.lengths() > 0]
    lines = shapely.linestrings(ways.lines)
    way, wall = shapely.STRtree(bodies).query(lines, "dwithin", ways.thickness / 2 + BETWEEN_FACES)
    reach = ways.thickness[way] / 2 + np.where(walls.thickness[wall] < FACE, BETWEEN_FACES, BETWEEN_LEAVES)
    is_parallel = np.abs((ways.directions()[way] * walls.directions()[wall]).sum(1)) > 0.7
    is_cut = is_parallel & (shapely.distance(lines[way], bodies[wall]) < reach - FACE)
    way, wall = way[is_cut], wall[is_cut]
    holes = shapely.buffer(lines[way], reach[is_cut] + walls.thickness[wall], cap_style="flat")
    across = shapely.area(shapely.intersection(holes, bodies[wall])) / np.maximum(walls.thickness[wall], 0.002)
    is_walled_up = np.bincount(way, across, len(ways)) > ways.lengths() / 2  # if not, it stands in a gap already
    for number, hole in zip(wall[is_walled_up[way]].tolist(), holes[is_walled_up[way]], strict=True):
        bodies[number] = bodies[number].difference(hole)
    return bodies[~shapely.is_empty(bodies)]
