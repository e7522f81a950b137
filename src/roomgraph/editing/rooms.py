"""Merging and splitting rooms, and what follows for outlines and passages."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import shapely
from msgspec import structs

from roomgraph.core.nodes import Object, Passage, Room
from roomgraph.core.scene import Id, SceneData, SceneObject
from roomgraph.editing.draft import Draft
from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.frames import vec3
from roomgraph.geometry.outlines import CENTER_HEIGHT, area_within, center_and_corners, hull, share_out
from roomgraph.models.model import Model
from roomgraph.pipeline.build import build_graph
from roomgraph.pipeline.config import Config
from roomgraph.pipeline.spaces import PASSAGE_HEIGHT

SAME_AREA = 0.01
"""An outline whose area is within this share of its objects' hull was drawn around them."""
HALF_A_WALL = 0.4
"""In metres. Two outlines become one across a gap of twice this."""


def shape_of(room: Room) -> shapely.Geometry:
    """It is empty if the room has no outline."""
    return area_within(room.outline)


@contextmanager
def reshaping(draft: Draft, rooms: Iterable[Id], heir: Id | None = None) -> Iterator[None]:
    """The block moves objects in or out of these rooms. An outline that was drawn around them follows them.

    Such a room goes if it is left empty, and its ways go to the `heir`. A room with walls stays as it is.
    """
    following = [id for id in dict.fromkeys(rooms) if not _has_own_outline(draft, id)]
    yield
    for id in following:
        if id in draft.rooms and draft.objects_in(id):
            _outline(draft, id, None)
        elif id in draft.rooms and id != heir:
            _hand_over(draft, id, next(iter(draft.rooms[id].connections), None) if heir is None else heir)


def _has_own_outline(draft: Draft, id: Id) -> bool:
    """A graph of version 1 doesn't say, so there the outline is compared with the objects' hull."""
    room, objects = draft.rooms[id], draft.objects_in(id)
    if draft.start.model or len(room.outline) < 3:
        return room.bounded
    around_objects = hull(Boxes.of(objects).corners()).area if objects else 0
    return not math.isclose(around_objects, shape_of(room).area, rel_tol=SAME_AREA)


def _outline(draft: Draft, id: Id, border: shapely.Geometry | None) -> None:
    """Give the room this border, or with none the hull of its objects."""
    room, objects = draft.rooms[id], draft.objects_in(id)
    if border is None and not objects:
        return
    level = room.center[2] - CENTER_HEIGHT if room.center else Boxes.of(objects).floor_height() if objects else 0
    shape = border or hull(Boxes.of(objects).corners())
    center, outline = center_and_corners(shape, level, convex=border is None)
    draft.rooms[id] = structs.replace(room, center=center, outline=outline, bounded=room.bounded and bool(border))


def merge(draft: Draft, kept: Id, other: Id) -> None:
    """Its regions go whole, with their ids."""
    both = [draft.rooms[kept], draft.rooms[other]]
    for region in draft.regions_in(other):
        draft.put_region(structs.replace(region, room=kept))
    _hand_over(draft, other, kept)
    if not any(room.bounded for room in both):
        return _outline(draft, kept, None)
    grown = shapely.union_all([shape_of(room).buffer(HALF_A_WALL, join_style="mitre") for room in both])
    whole = grown.buffer(-HALF_A_WALL, join_style="mitre").simplify(0.001)
    draft.rooms[kept] = structs.replace(draft.rooms[kept], bounded=isinstance(whole, shapely.Polygon))
    return _outline(draft, kept, whole if isinstance(whole, shapely.Polygon) else whole.convex_hull)


def split(draft: Draft, id: Id, leaving: Sequence[Object], new: Id) -> None:
    """Some of the room's objects make a new room. A region on both sides becomes two."""
    room, ids = draft.rooms[id], {o.id for o in leaving}
    draft.rooms[new] = structs.replace(room, id=new, name=None, corrected=False, connections=())
    for region in draft.regions_in(id):
        members = draft.members(region.id)
        parted = [o for o in members if o.id in ids]
        if parted:
            own_id = region.id if len(parted) == len(members) else draft.issuer.region(new)
            draft.put_region(structs.replace(region, id=own_id, room=new))
            draft.put_objects(structs.replace(o, region=own_id) for o in parted)

    sites = [Boxes.of(draft.objects_in(own)).center[:, :2] for own in (id, new)]
    whole = shape_of(room)
    borders = share_out(whole, sites) if room.bounded and isinstance(whole, shapely.Polygon) else [None, None]
    for own, border in zip((id, new), borders, strict=True):
        _outline(draft, own, border)
    _share_ways(draft, id, new)


def retype(draft: Draft, id: Id, model: Model) -> None:
    """Give a room the type that its objects now show, unless a person has said what it is."""
    if not draft.rooms[id].corrected:
        objects = (SceneObject(o.id, o.thing or o.label, o.center, o.size, o.yaw) for o in draft.objects_in(id))
        scene = SceneData(objects=tuple(objects), up_known=True, units_known=True)
        own = build_graph(scene, model, Config(single_room=True)).rooms[0]
        facts = {"type": own.type, "confidence": own.confidence, "alternatives": own.alternatives}
        draft.rooms[id] = structs.replace(draft.rooms[id], **facts)


def _share_ways(draft: Draft, id: Id, new: Id) -> None:
    """Each passage of the room goes to the nearer part, and a new one joins the two."""
    old_part, new_part = shape_of(draft.rooms[id]), shape_of(draft.rooms[new])
    for number, way in enumerate(draft.passages):
        point = shapely.Point(way.position[:2])
        if id in way.rooms and new_part.distance(point) < old_part.distance(point):
            other = way.rooms[way.rooms[0] == id]
            draft.passages[number] = structs.replace(way, rooms=(other, new))
            _connect(draft, other, new)
            if not any({id, other} == set(own.rooms) for own in draft.passages):
                _connect(draft, other, id, False)
    contact = old_part.buffer(0.1).intersection(new_part.buffer(0.1)) or shapely.shortest_line(old_part, new_part)
    height = np.array(draft.rooms[id].center)[2] - CENTER_HEIGHT + PASSAGE_HEIGHT
    position = vec3([*contact.representative_point().coords[0], height])
    draft.passages.append(Passage((id, new), position, "inferred", 1.0))
    _connect(draft, id, new)


def _hand_over(draft: Draft, gone: Id, heir: Id | None) -> None:
    """Drop a room that has no regions. Its passages, connections and walls become the heir's."""
    for other in draft.rooms[gone].connections:
        _connect(draft, gone, other, False)
        if heir is not None and other != heir:
            _connect(draft, heir, other)
    others = [way for way in draft.passages if gone not in way.rooms]
    own = [way for way in draft.passages if gone in way.rooms and heir is not None and heir not in way.rooms]
    draft.passages = others + [structs.replace(way, rooms=(way.rooms[way.rooms[0] == gone], heir)) for way in own]
    for part in [part for part in draft.structure if part.room == gone]:
        draft.structure.put(structs.replace(part, room=heir))
    draft.drop_room(gone)


def _connect(draft: Draft, a: Id, b: Id, is_connected: bool = True) -> None:
    for own, other in ((a, b), (b, a)):
        others = [id for id in draft.rooms[own].connections if id != other]
        connections = (*others, other) if is_connected else tuple(others)
        draft.rooms[own] = structs.replace(draft.rooms[own], connections=connections)
