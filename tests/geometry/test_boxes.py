import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from roomgraph import Box, RoomgraphError
from roomgraph.geometry.boxes import Boxes, aligned_extent, centroid_of, turn
from roomgraph.geometry.frames import UP_TURNS, oriented, rotation
from roomgraph.geometry.outlines import center_and_corners, outline_around
from roomgraph.geometry.tiles import groups, tiles

angles, lengths = st.floats(-3, 3), st.floats(0.3, 4)


@given(angles, lengths, lengths)
def test_corners_and_extents_agree(yaw, width, depth):
    boxes = Boxes.of([Box(1, "bed", (5, -2, 0), (width, depth, 1), yaw)])
    (corners,) = boxes.corners()
    assert shapely.Polygon(corners).exterior.is_ccw
    assert corners[1] - corners[0] == pytest.approx([width * math.cos(yaw), width * math.sin(yaw)])
    assert np.ptp(corners, axis=0) == pytest.approx(aligned_extent(boxes.size, boxes.yaw)[0])
    assert np.ptp(turn(corners, -yaw), axis=0) == pytest.approx([width, depth])
    assert corners.mean(0) == pytest.approx([5, -2])


def test_one_wild_box_does_not_move_the_floor():
    chairs = [Box(i, "chair", (i, 0, 3.5), (1, 1, 1)) for i in range(20)]
    assert Boxes.of([*chairs, Box(99, "lamp", (0, 0, -40))]).floor_height() == 3


def test_a_centroid_is_the_mean_of_centroids():
    members = [Box(1, "a", (0, 0, 0), centroid=(1, 2, 3)), Box(2, "b", (3, 0, 1))]
    assert (centroid_of(members), centroid_of(members[:1])) == ((2, 1, 2), (1, 2, 3))


@pytest.mark.parametrize("up", UP_TURNS)
def test_each_up_axis_becomes_z_without_mirroring(up):
    direction = np.eye(3)["xyz".index(up[-1])] * (-1 if "-" in up else 1)
    assert (UP_TURNS[up] @ direction).tolist() == [0, 0, 1]
    assert np.linalg.det(UP_TURNS[up]) == pytest.approx(1)


@given(st.tuples(*[st.floats(0.1, 2)] * 4))
def test_quaternions_agree_with_scipy(xyzw):
    from scipy.spatial.transform import Rotation

    assert rotation(xyzw) == pytest.approx(Rotation.from_quat(xyzw).as_matrix())
    with pytest.raises(RoomgraphError, match="zero"):
        rotation((0, 0, 0, 0))


def test_a_tilted_box_becomes_the_upright_box_around_it():
    cos, sin = math.cos(0.3), math.sin(0.3)
    box = oriented(1, "board", (0, 0, 0), np.array([[0, 1, 0], [-cos, 0, sin], [sin, 0, cos]]), (2, 1, 0))
    assert (*box.size, box.yaw) == pytest.approx((2, cos, sin, math.pi / 2), abs=1e-5)


def test_an_l_shaped_rooms_centre_is_inside_it():
    outline = shapely.Polygon([(0, 0), (9, 0), (9, 1), (1, 1), (1, 9), (0, 9)])
    center, corners = center_and_corners(outline, 3, convex=False)
    assert shapely.contains_xy(outline, *center[:2])
    assert (center[2], len(corners)) == (4.2, 6)


def test_traced_walls_bound_a_room_more_tightly_than_their_boxes():
    diamond = ((0, -3, 3, 0), (3, 0, 0, 3), (0, 3, -3, 0), (-3, 0, 0, -3))
    objects = [Box(1, "wall", (0, 0, 1), (6, 6, 2), trace=diamond), Box(2, "bed", (5, 0, 0), (4, 0.2, 1))]
    assert outline_around(objects, Boxes.of(objects)).bounds == (-3, -3, 5.5, 3)


@given(st.integers(1, 300), st.integers(6, 50))
def test_tiles_share_out_every_row(count, most):
    pieces = tiles(np.random.default_rng(count).random((count, 3)), most)
    assert sorted(np.concatenate(pieces)) == list(range(count))
    assert max(map(len, pieces)) <= most


def test_tiles_are_cut_at_the_gap():
    x = np.array([0, 9, 1, 10, 2, 11, 3, 12, 13.0])
    assert sorted(rows.tolist() for rows in tiles(np.column_stack([x * 0, x]), 6)) == [[0, 2, 4, 6], [1, 3, 5, 7, 8]]
    assert [rows.tolist() for rows in groups(np.array([5, -1, 5]))] == [[1], [0, 2]]
