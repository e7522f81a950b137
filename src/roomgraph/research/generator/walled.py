"""Whole buildings as a floor plan has them: with every wall, and a gap or a door at each way through."""

from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from random import Random

import shapely
from msgspec import structs

from roomgraph.core.scene import SceneData, SceneObject, SceneRoom
from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.outlines import CENTER_HEIGHT
from roomgraph.models.model import load_model
from roomgraph.research.generator.furnishing import Opening, Shell
from roomgraph.research.generator.pieces import Bounds, Piece
from roomgraph.research.generator.places import HALF_A_WALL, SLAB, labelled, mixer_for, openings_of, regions_in
from roomgraph.research.generator.plans import DOOR, plan, programmes
from roomgraph.vocabulary.things import role

WALKWAY = 0.7


def walled_building(seed: int, kind: str = "house") -> SceneData:
    """With its true rooms, and each object's. Walls and doors belong to none."""
    place, programme = f"generated-walled-{kind}-{seed}", programmes()[kind]
    rng, mixer, ids = Random(place), mixer_for("train"), count()
    planned = plan(programme, mixer, rng)
    openings, top = openings_of(planned, mixer, rng), max(room.storey for room in planned)
    rooms, objects = [], list[SceneObject]()
    for number, room in enumerate(planned):
        x0, y0, x1, y1, _, _ = room.floor
        level, height = room.storey * programme.height, programme.height - SLAB
        ways = [opening._replace(door=None) for opening in openings[room]]
        pieces = [
            *_walls(room.floor, ways, height),
            *_doors(room.floor, [way.at for way in room.ways if way.width == DOOR]),
        ]
        objects += _objects(pieces, level, ids)
        floor = Bounds(x0 + HALF_A_WALL, y0 + HALF_A_WALL, x1 - HALF_A_WALL, y1 - HALF_A_WALL, 0, height)
        if room.inventory.room_type == "stairs":
            flight = Piece("stairs", floor.width, floor.depth, programme.height, 0, floor.middle)
            furniture = _objects([flight] if room.storey < top else [], level, ids)
        else:
            next_door = [other.floor for other in planned if other.storey == room.storey and other is not room]
            regions = regions_in(room.inventory, Shell(floor, ways, next_door), None, rng)
            furniture = _liveable(_objects([p for own in regions for p in own.pieces], level, ids), floor, ways, level)
        outline = (x0, y0), (x1, y0), (x1, y1), (x0, y1)
        center = (x0 + x1) / 2, (y0 + y1) / 2, level + CENTER_HEIGHT
        rooms.append(SceneRoom(number, center, outline, room.storey, type=room.inventory.room_type))
        objects += [structs.replace(o, room=number) for o in furniture]
    return SceneData(id=place, objects=tuple(objects), rooms=tuple(rooms), up_known=True, units_known=True)


def without_answers(building: SceneData) -> SceneData:
    return structs.replace(building, objects=tuple(structs.replace(o, room=None) for o in building.objects), rooms=())


def _objects(pieces: list[Piece], level: float, ids: Iterator[int]) -> tuple[SceneObject, ...]:
    return labelled("", "", "", [], pieces, level, ids).scene.objects


def _liveable(
    objects: Sequence[SceneObject], floor: Bounds, ways: Sequence[Opening], level: float
) -> tuple[SceneObject, ...]:
    """Without the written room's own doors and stairs, and without what stands in the way from door to door."""
    inner = shapely.box(floor.x0, floor.y0, floor.x1, floor.y1).buffer(-min(WALKWAY, floor.width, floor.depth) / 2.01)
    entries = [shapely.shortest_line(shapely.Point(way.at.real, way.at.imag), inner) for way in ways]
    paths = [shapely.LineString([entries[0].coords[1], entry.coords[1]]) for entry in entries[1:]]
    walkways = shapely.GeometryCollection([*entries, *paths]).buffer(WALKWAY / 2)
    boxes = Boxes.of(objects)
    footprints, is_low = shapely.polygons(boxes.corners(0)), boxes.center[:, 2] - boxes.size[:, 2] / 2 < level + 2
    sticks_out = ~shapely.box(floor.x0, floor.y0, floor.x1, floor.y1).buffer(0.15).contains(footprints)
    is_out = sticks_out | (is_low & shapely.intersects(walkways, footprints))
    things = (reading.thing for reading in load_model("open").vocabulary.read_all([o.label for o in objects]))
    is_out |= [thing is not None and thing.names[0] in role("door") | role("stairs") for thing in things]
    return tuple(o for o, out in zip(objects, is_out, strict=True) if not out)


def _walls(floor: Bounds, ways: Sequence[Opening], height: float) -> Iterator[Piece]:
    corners = [complex(floor.x0, floor.y0), complex(floor.x1, floor.y0), complex(floor.x1, floor.y1)]
    for start, end in pairwise([*corners, complex(floor.x0, floor.y1), corners[0]]):
        length = abs(end - start)
        along = (end - start) / length
        places = [((way.at - start) / along, way.width) for way in ways]
        holes = sorted((at.real - width / 2, at.real + width / 2) for at, width in places if abs(at.imag) < 0.01)
        stops = [0, *(min(max(stop, 0), length) for hole in holes for stop in hole), length]
        for first, last in zip(stops[::2], stops[1::2], strict=True):
            if last - first > 0.01:
                sides = [last - first, 2 * HALF_A_WALL][:: 1 if along.real else -1]
                yield Piece("wall", sides[0], sides[1], height, 0, start + along * (first + last) / 2)


def _doors(floor: Bounds, places: Sequence[complex]) -> Iterator[Piece]:
    for at in places:
        runs_along_x = min(abs(at.imag - floor.y0), abs(at.imag - floor.y1)) < 0.01
        width, depth = [DOOR, 0.05][:: 1 if runs_along_x else -1]
        yield Piece("door", width, depth, 2.05, 0, at)
