import pytest
import shapely

from roomgraph import Box
from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.outlines import center_and_corners, outline_around


def test_a_centre_is_the_centroid_unless_that_lies_outside():
    wide = shapely.Polygon([(0, 0), (4, 0), (4, 3), (3, 3), (3, 4), (0, 4)])
    assert center_and_corners(wide, 0, convex=False)[0] == (1.9, 1.9, 1.2)
    narrow = shapely.Polygon([(0, 0), (6, 0), (6, 1), (1, 1), (1, 6), (0, 6)])
    center, corners = center_and_corners(narrow, 3, convex=False)
    assert narrow.contains(shapely.Point(center[:2]))
    assert (center[2], len(corners)) == (4.2, 6)


def test_beside_traced_walls_only_the_core_of_a_box_counts():
    objects = [
        Box(1, "wall", (2, 0, 1), (4, 0.1, 2), trace=((0, 0, 4, 0),)),
        Box(2, "bed", (2, 3, 0.3), (8, 2, 0.6)),
    ]
    assert outline_around(objects, Boxes.of(objects)).bounds == pytest.approx((0, -0.025, 4, 3.25))
