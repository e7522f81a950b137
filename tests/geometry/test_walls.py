import numpy as np
import pytest
import shapely

from roomgraph import Box
from roomgraph.geometry.enclosures import EnclosureConfig, find_enclosures, find_gaps, locate, share_out
from roomgraph.geometry.storeys import StoreyConfig, storey_levels, storey_of
from roomgraph.geometry.walls import Walls, wall_lines

CONFIG = EnclosureConfig()
RING = [[(0, 0), (6, 0)], [(6, 0), (6, 4)], [(6, 4), (0, 4)], [(0, 4), (0, 0)]]


@pytest.mark.parametrize(
    ("size", "yaw", "line"),
    [
        ((4, 0.1, 2.5), None, [-1, 2, 3, 2]),
        ((0.1, 4, 2.5), None, [1, 0, 1, 4]),
        ((4, 0.1, 2.5), np.pi / 2, [1, 0, 1, 4]),
        ((4, 0.1, 0.9), None, []),  # low
        ((4, 3, 2.5), None, []),  # a box around several walls
        ((0.4, 0.3, 2.5), None, []),  # a post
        (None, None, []),
    ],
)
def test_where_a_wall_runs(size, yaw, line):
    assert np.ravel(wall_lines(Box(1, "wall", (1, 2, 1.25), size, yaw))) == pytest.approx(line)


def walls(lines, base=0.0):
    return Walls(np.array(lines, float), np.full(len(lines), base), False)


def test_only_a_wall_between_points_may_divide_them():
    divided = walls([*RING, [(3, 0), (3, 2)]])
    assert divided.may_divide(np.array([[2, 1], [4, 1]]))
    assert not divided.may_divide(np.array([[1, 1], [2, 1]]))
    assert not divided.may_divide(np.array([[2, 1], [3.1, 1]]))  # on the wall
    assert not divided.may_divide(np.array([[2, 3], [4, 3]]))  # past its end


@pytest.mark.parametrize("storeys", [1, 40])
def test_a_wall_is_in_the_way_on_its_own_storey(storeys):
    start = np.array([[2, 1, 4], [2, 3, 4], [2, 1, 1], [2, 1, 5.8]], float)
    tower = Walls(np.array([[(3, 0), (3, 2)]] * storeys, float), 3 + 3.5 * np.arange(storeys), False)
    points = np.concatenate([start, start + np.array([2, 0, 0])])
    assert tower.crossed_by(points, np.arange(4), np.arange(4, 8)).tolist() == [True, False, False, False]


def test_repeats_of_a_wall_are_dropped_and_other_walls_kept():
    ring = [Box(0, "wall", (x, y, z), (4, 0.1, 2), yaw) for x, y, yaw in [(2, 0, 0), (0, 2, 1.57)] for z in (1, 4)]
    assert len(Walls.of(ring * 100, []).lines) == 4
    row = [Box(0, "wall", (0, y / 2, 1), (4, 0.1, 2)) for y in range(150)]
    assert len(Walls.of(row, []).lines) == 150


@pytest.mark.parametrize(("end", "gaps", "spaces"), [(3.9, 0, 2), (3, 1, 2), (2, 0, 1)])
def test_a_crack_is_sealed_a_doorway_parts_rooms_and_a_wide_gap_does_not(end, gaps, spaces):
    lines = np.array([*RING, [(2, 0), (2, end)]], float)
    found = find_gaps(lines, CONFIG)
    assert found.tolist() == [[[2, 3], [2, 4]]] * gaps
    areas = sorted(shapely.area(find_enclosures(np.concatenate([lines, found]), CONFIG)))
    assert areas == pytest.approx([8, 16] if spaces == 2 else [24], abs=0.5)


def test_a_shaft_is_no_space():
    assert not find_enclosures(np.array(RING) * 0.15, CONFIG)


def test_centres_share_out_only_the_space_that_holds_several():
    outlines = [shapely.box(0, 0, 6, 4), shapely.box(6, 0, 9, 4)]
    assert sorted(shapely.area(share_out(outlines, np.array([[1, 2], [3, 2], [7, 2]])))) == [8, 12, 16]


def test_points_go_to_the_smaller_space_and_doors_to_the_emptier():
    outlines = [shapely.box(0, 0, 6, 4), shapely.box(1, 1, 2, 2), shapely.box(6, 0, 20, 4)]
    xy = np.array([[1.5, 1.5], [4, 2], [-0.2, 2], [-1, 2], [5.9, 1], [5.9, 3]])
    is_door = np.array([False] * 5 + [True])
    assert locate(xy, is_door, outlines, 0.3).tolist() == [1, 0, 0, -1, 0, 2]


def test_storeys_are_where_most_stands():
    heights, config = np.array([0.9, 0, 0.1, 3, 3.1, 5.5]), StoreyConfig()
    levels = storey_levels(heights, np.array([4, 9, 9, 5, 5, 1]), config)
    assert levels.tolist() == [0, 3]  # a landing, and a lamp that hangs high
    assert storey_of(np.array([-2, 2, 2.2, 9]), levels, config.sunken).tolist() == [0, 0, 1, 1]
    assert len(storey_levels(heights, np.full(6, 9), config)) == 3


def test_dropping_repeats_keeps_each_different_wall():
    def piece(x, y, length, z=1.25, yaw=0.0):
        return Box(0, "wall", (x, y, z), (length, 0.1, 2.5), yaw)

    different = [piece(10, 5, 6), piece(10, 5, 6, z=4.25), piece(10, 5, 6, yaw=1.57), piece(15, 5, 2)]
    parts_of_the_first = [piece(7.5 + n / 30, 5, 1) for n in range(150)]
    walls = Walls.of(parts_of_the_first + different, [])
    expected = Walls.of(different, [])
    assert np.allclose(walls.lines[-4:], expected.lines)
    assert len(walls.lines) < 10
