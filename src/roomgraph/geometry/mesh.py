"""Free floor as triangles, and taut paths through them."""

from collections.abc import Sequence

import numpy as np
import shapely

from roomgraph.core.scene import Point

LONGEST_EDGE = 1.0
"""In metres, along the rim. Shorter edges make the way through their middles nearer to the true way."""


class Mesh:
    """Its nodes are the triangles, and after them the portals: the sides that two triangles share."""

    def __init__(self, free: shapely.Geometry) -> None:
        edge = max(LONGEST_EDGE, free.length / 100_000)
        self.triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(free.segmentize(edge)))
        self.tree = shapely.STRtree(self.triangles)
        corners = shapely.get_coordinates(self.triangles).reshape(-1, 4, 2)[:, :3]
        points, vertex = np.unique(corners @ [1, 1j], return_inverse=True)
        sides = np.sort(vertex.reshape(-1, 3)[:, [[0, 1], [1, 2], [2, 0]]], 2)
        keys, side, uses = np.unique(sides @ [len(points), 1], return_inverse=True, return_counts=True)
        ends = points[np.column_stack(np.divmod(keys[uses > 1], max(len(points), 1)))]
        self.portals = np.stack([ends.real, ends.imag], 2)  # (portals, 2 ends, 2)
        self.places = np.concatenate([corners.mean(1), self.portals.mean(1)])

        node_of_side = np.where(uses > 1, len(corners) + np.cumsum(uses > 1) - 1, -1)
        nodes = np.column_stack([np.arange(len(corners)), node_of_side[side.reshape(-1, 3)]])
        pairs = nodes[:, [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]]].reshape(-1, 2)
        self.edges = pairs[(pairs >= 0).all(1)]
        """(n, 2): the nodes between which a straight line stays in one triangle."""

    def lengths(self) -> np.ndarray:
        return np.hypot(*(self.places[self.edges[:, 0]] - self.places[self.edges[:, 1]]).T)

    def spots_near(
        self, shape: shapely.Geometry, reach: float, aim: Point, ease: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The triangles within reach of a shape, and of each the point nearest to `aim`, eased toward its middle."""
        triangle = self.tree.query(shape, "dwithin", reach)
        spot = shapely.get_coordinates(shapely.shortest_line(self.triangles[triangle], shapely.Point(aim)))[::2]
        inward = self.places[triangle] - spot
        return triangle, spot + inward * (ease / np.maximum(np.hypot(*inward.T), 2 * ease + 1e-12))[:, None]

    def taut(self, start: Point, nodes: np.ndarray, end: Point) -> list[Point]:
        """The shortest line through the portals among these nodes, which begin with the start's triangle."""
        is_portal = nodes >= len(self.triangles)
        portals = self.portals[nodes[is_portal] - len(self.triangles)]
        before = self.places[nodes[np.flatnonzero(is_portal) - 1]]
        (x0, y0), (x1, y1) = (portals - before[:, None]).transpose(1, 2, 0)
        portals = np.where((x0 * y1 > y0 * x1)[:, None, None], portals[:, ::-1], portals)
        return pull_string(start, [*((tuple(left), tuple(right)) for left, right in portals.tolist()), (end, end)])


def pull_string(start: Point, gates: Sequence[tuple[Point, Point]]) -> list[Point]:
    """The funnel algorithm: the shortest line through gates, each a left and a right post. The last is one point."""
    line, first = [start], 0
    while first < len(gates):
        apex, left, right = line[-1], first, first
        corner, last = gates[-1][0], len(gates) - 1
        for number in range(first + 1, len(gates)):
            new_left, new_right = gates[number]
            if _turn(apex, gates[right][1], new_right) >= 0:
                if _turn(apex, gates[left][0], new_right) > 0:  # the funnel's sides cross
                    corner, last = gates[left][0], left
                    break
                right = number
            if _turn(apex, gates[left][0], new_left) <= 0:
                if _turn(apex, gates[right][1], new_left) < 0:
                    corner, last = gates[right][1], right
                    break
                left = number
        if corner != apex:
            line.append(corner)
        first = last + 1
    return line


def _turn(origin: Point, a: Point, b: Point) -> float:
    """Positive if b is to the left of the line from the origin through a."""
    return (a[0] - origin[0]) * (b[1] - origin[1]) - (a[1] - origin[1]) * (b[0] - origin[0])
