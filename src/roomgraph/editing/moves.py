"""Moving objects between regions, and what follows from it."""

import math
from collections.abc import Mapping

import shapely
from msgspec import structs

from roomgraph.api.graph import SceneGraph
from roomgraph.core.nodes import Region, Room
from roomgraph.core.scene import Id
from roomgraph.geometry.boxes import Boxes, centroid_of
from roomgraph.geometry.outlines import center_and_corners, hull

SAME_AREA = 0.01
"""An outline whose area is within this share of its objects' hull was drawn around them."""


def moved(graph: SceneGraph, target_of: Mapping[Id, Region]) -> SceneGraph:
    """The graph with each of these objects in its target, which may be new. An emptied region goes; a room stays."""
    objects = [
        structs.replace(o, region=target_of[o.id].id, corrected=True) if o.id in target_of else o for o in graph.objects
    ]
    all_regions = {region.id: region for region in (*graph.regions, *target_of.values())}
    draft = graph.replace(objects=tuple(objects), regions=tuple(all_regions.values()))

    changed_regions, changed_rooms = set(), set()
    for id, target in target_of.items():
        origin = graph.parent(graph.object(id))
        changed_regions |= {origin.id, target.id}
        if origin.room != target.room:
            changed_rooms |= {origin.room, target.room}

    regions = []
    for region in draft.regions:
        if region.id not in changed_regions:
            regions.append(region)
        elif draft.children(region):
            regions.append(structs.replace(region, centroid=centroid_of(draft.children(region))))
    rooms = [_reshaped(room, graph, draft) if room.id in changed_rooms else room for room in graph.rooms]
    return draft.replace(regions=tuple(regions), rooms=tuple(rooms))


def _reshaped(room: Room, before: SceneGraph, now: SceneGraph) -> Room:
    """An outline that was drawn around the room's objects follows them. One that came from walls stays."""
    if not now.objects_in(room) or _has_own_outline(room, before):
        return room
    boxes = Boxes.of(now.objects_in(room))
    center, outline = center_and_corners(hull(boxes.corners()), boxes.floor_height())
    return structs.replace(room, center=center, outline=outline)


def _has_own_outline(room: Room, graph: SceneGraph) -> bool:
    """A graph of version 1 doesn't say, so the outline is also compared with the objects' hull."""
    objects = graph.objects_in(room)
    if room.bounded:
        return True
    if len(room.outline) < 3:
        return False
    around_objects = hull(Boxes.of(objects).corners()).area if objects else 0
    return not math.isclose(around_objects, shapely.Polygon(room.outline).area, rel_tol=SAME_AREA)
