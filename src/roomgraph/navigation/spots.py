"""Where on a floor a robot can stand, near an object or a point. The best spots come first."""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from roomgraph.core.nodes import Object, Room
from roomgraph.core.scene import Point
from roomgraph.geometry.mesh import Mesh
from roomgraph.navigation.obstacles import footprints
from roomgraph.navigation.terrain import Terrain

REACH = 1.5
"""In metres: the farthest from an object's box that a robot's rim may be."""
STAND_OFF = 0.05
SNAP = 1.5
"""How far from a position that is not free a route may start or end."""
OFF_CENTRE = 0.3
"""How much the way to an object's middle counts, beside the way to its box."""
IN_A_WALL, RIM = 0.6, 0.3
MOST_ISLANDS = 3


@dataclass(frozen=True)
class Spots:
    floor: int
    triangle: np.ndarray
    xy: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Spots":
        return Spots(self.floor, self.triangle[rows], self.xy[rows])


class FreeFloor:
    """One floor, for a robot of one radius."""

    def __init__(self, terrain: Terrain, radius: float) -> None:
        self.terrain, self.radius = terrain, radius
        self.mesh = Mesh(terrain.free(radius))
        count, edges = len(self.mesh.places), self.mesh.edges
        _, self.island = connected_components(coo_array((np.ones(len(edges)), edges.T), (count, count)), False)
        """For each node, the number of the stretch of free floor that it is on."""
        self.island_area = np.bincount(self.island[: len(self.mesh.triangles)], shapely.area(self.mesh.triangles))

    def at(self, point: Point) -> Spots:
        """The point itself if it is free, and if not those near it on its side of the walls."""
        triangle = self.mesh.tree.query(shapely.Point(point), "intersects")[:1]
        if len(triangle):
            return Spots(self.terrain.floor, triangle, np.array([point]))
        return self.around(point)

    def around(self, point: Point) -> Spots:
        spots = Spots(self.terrain.floor, *self.mesh.spots_near(shapely.Point(point), SNAP + self.radius, point, 0.002))
        spots = spots[np.argsort(np.hypot(*(spots.xy - point).T), kind="stable")]
        return spots[~self.terrain.is_hidden(spots.xy, point)]

    def facing(self, o: Object, room: Room) -> Spots:
        """Within reach of an object, on its side of the walls, and in its room if they can be."""
        footprint, outline = footprints([o])[0], shapely.Polygon(room.outline if room.bounded else None)
        spots = Spots(
            self.terrain.floor, *self.mesh.spots_near(footprint, REACH + self.radius, o.center[:2], STAND_OFF)
        )
        gap = shapely.distance(shapely.points(spots.xy), footprint)
        cost = gap + OFF_CENTRE * np.hypot(*(spots.xy - o.center[:2]).T)
        order = np.lexsort((cost, ~shapely.intersects_xy(outline, spots.xy)))
        spots = spots[order[gap[order] <= REACH + self.radius]]
        if not room.bounded:  # the wall between it and a walled room may be one that no map has seen
            spot, other = self.terrain.tree.query(shapely.points(spots.xy), "intersects")
            spots = spots[np.setdiff1d(np.arange(len(spots.xy)), spot[self.terrain.is_bounded[other]])]
        return spots[~self.terrain.is_hidden(spots.xy, _face(o, outline))]

    def beside(self, o: Object, point: Point) -> Spots:
        """With no wall or furniture between them and an object's box, from the nearest to a point."""
        footprint = footprints([o])[0]
        spots = Spots(self.terrain.floor, *self.mesh.spots_near(footprint, REACH + self.radius, point, STAND_OFF))
        spots = spots[np.argsort(np.hypot(*(spots.xy - point).T), kind="stable")]
        steps = shapely.shortest_line(shapely.points(spots.xy), core_of(o))
        near = self.terrain.furniture[shapely.dwithin(self.terrain.furniture, footprint, REACH + self.radius)]
        others = near[shapely.area(shapely.intersection(near, footprint)) < 0.5 * footprint.area]
        is_barred = shapely.intersects(steps, shapely.union_all(others))
        return spots[~self.terrain.are_blocked(steps) & ~is_barred]

    def inside(self, room: Room, point: Point) -> Spots:
        """In a room, from the nearest to a point."""
        outline = shapely.make_valid(shapely.Polygon(room.outline))
        spots = Spots(self.terrain.floor, *self.mesh.spots_near(outline, 0 if room.bounded else SNAP, point, STAND_OFF))
        is_inside = shapely.intersects_xy(outline, spots.xy)
        spots = spots[np.lexsort((np.hypot(*(spots.xy - point).T), ~is_inside & room.bounded))]
        return spots if room.bounded or not room.center else spots[~self.terrain.is_hidden(spots.xy, room.center)]

    def one_an_island(self, spots: Spots) -> Spots:
        """The first of each of the largest islands."""
        islands, first = np.unique(self.island[spots.triangle], return_index=True)
        return spots[first[np.argsort(-self.island_area[islands], kind="stable")[:MOST_ISLANDS]]]

    def without_pockets(self, spots: Spots) -> Spots:
        """A robot can't get into the nook behind a sofa, though it would fit there."""
        area = self.island_area[self.island[spots.triangle]]
        return spots[area >= 0.25 * area.max(initial=0)]


def core_of(o: Object) -> shapely.Geometry:
    """Its footprint, less the rim that may lie in a wall."""
    footprint = footprints([o])[0]
    return footprint.buffer(-RIM, join_style="mitre").union(footprint.centroid)


def _face(o: Object, outline: shapely.Polygon) -> Point:
    """Its middle, or for a thing in a wall, the place in front of it in its room."""
    centre = shapely.Point(o.center[:2])
    if outline.is_empty or outline.exterior.distance(centre) > IN_A_WALL:
        return o.center[:2]
    way = shapely.shortest_line(outline.buffer(-0.05), centre)
    return way.coords[0] if way else o.center[:2]
