import numpy as np
import pytest
import shapely

from roomgraph import Box
from roomgraph.geometry.doorways import doorways
from roomgraph.geometry.enclosures import EnclosureConfig, find_enclosures, find_gaps, locate
from roomgraph.geometry.maps import grown
from roomgraph.geometry.outlines import share_out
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
        ((4, 3, 2.5), None, []),  # a box around several walls
        (None, None, []),
    ],
)
def test_where_a_wall_runs(size, yaw, line):
    assert np.ravel(wall_lines(Box(1, "wall", (1, 2, 1.25), size, yaw))) == pytest.approx(line)


def walls(lines, base=0.0):
    return Walls.along(np.array(lines, float).reshape(-1, 2, 2), base, base + 2.5)


def test_only_a_wall_between_points_may_divide_them():
    divided = walls([*RING, [(3, 0), (3, 2)]])
    assert divided.may_divide(np.array([[2, 1], [4, 1]]))
    assert not divided.may_divide(np.array([[1, 1], [2, 1]]))
    assert not divided.may_divide(np.array([[2, 1], [3.1, 1]]))  # on the wall
    assert not divided.may_divide(np.array([[2, 3], [4, 3]]))  # past its end


@pytest.mark.parametrize("storeys", [1, 40])
def test_a_wall_is_in_the_way_on_its_own_storey(storeys, monkeypatch):
    monkeypatch.setattr("roomgraph.geometry.walls.MOST_PAIRS", 0)
    start = np.array([[2, 1, 4], [2, 3, 4], [2, 1, 1], [2, 1, 5.8]], float)
    tower = sum((walls([[(3, 0), (3, 2)]], 3 + 3.5 * storey) for storey in range(storeys)), walls([]))
    points = np.concatenate([start, start + np.array([2, 0, 0])])
    assert tower.crossed_by(points, np.arange(4), np.arange(4, 8)).tolist() == [True, False, False, False]


def test_repeats_of_a_wall_are_dropped_and_other_walls_kept():
    ring = [Box(0, "wall", (x, y, z), (4, 0.1, 2), yaw) for x, y, yaw in [(2, 0, 0), (0, 2, 1.57)] for z in (1, 4)]
    assert len(Walls.of(ring * 100).without_repeats().lines) == 4
    row = [Box(0, "wall", (0, y / 2, 1), (4, 0.1, 2)) for y in range(150)]
    assert len(Walls.of(row).without_repeats().lines) == 150


@pytest.mark.parametrize(("end", "gaps", "spaces"), [(3.9, 0, 2), (3, 1, 2), (2, 0, 1)])
def test_a_crack_is_sealed_a_doorway_parts_rooms_and_a_wide_gap_does_not(end, gaps, spaces):
    lines = walls([*RING, [(2, 0), (2, end)]])
    found = find_gaps(lines, walls([]), CONFIG)
    assert found.round(2).tolist() == [[[2, 3], [2, 4]]] * gaps
    areas = sorted(shapely.area(find_enclosures(lines + walls(found), CONFIG)))
    assert areas == pytest.approx([8, 16] if spaces == 2 else [24], abs=0.5)


def test_a_shaft_is_no_space():
    assert not find_enclosures(walls(np.array(RING) * 0.15), CONFIG)


def test_the_ways_round_a_screen_are_no_doorways():
    assert not len(find_gaps(walls([*RING, [(3, 1), (3, 3)]]), walls([]), CONFIG))


def test_a_thick_box_is_a_wall_unless_something_stands_in_it():
    thick = Walls.of([Box(1, "wall", (0, 0, 1), (4, 1, 2)), Box(2, "wall", (0, 5, 1), (4, 1, 2))])
    assert thick.without_hollow(np.array([[1, 0, 1], [1, 5.45, 1], [1, 5, 4]])).lines[:, 0, 1].tolist() == [5]


def test_a_door_that_holds_its_swing_takes_the_direction_of_its_wall():
    doors = [Box(1, "door", (2, 0.45, 1), (0.9, 0.9, 2)), Box(2, "door", (3, 2, 1), (0.9, 0.9, 2))]
    assert doorways(doors, walls(RING)).lines.round(2).tolist() == [[[1.55, 0], [2.45, 0]], [[3, 2], [3, 2]]]


@pytest.mark.parametrize("seed", range(8))
def test_shares_fill_their_outline_and_hold_their_points(seed):
    rng, outline = np.random.default_rng(seed), shapely.box(0, 0, 12, 4).difference(shapely.box(5.9, 0, 6.1, 3))
    sites = [rng.uniform([x + 0.3, 0.3], [x + 2.7, 3.7], (6, 2)) for x in (0, 3, 6, 9)]
    shares = share_out(outline, sites)
    assert sum(shapely.area(shares)) == pytest.approx(outline.area) == shapely.union_all(shares).area
    assert all(shapely.intersects_xy(share, own).all() for share, own in zip(shares, sites, strict=True))


def test_points_go_to_the_smaller_space_and_doors_to_the_emptier():
    outlines = [shapely.box(0, 0, 6, 4), shapely.box(1, 1, 2, 2), shapely.box(6, 0, 20, 4)]
    xy = np.array([[1.5, 1.5], [4, 2], [-0.2, 2], [-1, 2], [5.9, 1], [5.9, 3]])
    is_door = np.array([False] * 5 + [True])
    assert locate(xy, is_door, outlines, np.full(6, 0.3)).tolist() == [1, 0, 0, -1, 0, 2]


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
    walls = Walls.of(parts_of_the_first + different).without_repeats()
    expected = Walls.of(different)
    assert np.allclose(walls.lines[-4:], expected.lines)
    assert len(walls.lines) < 10


def test_a_corridor_around_a_room_leaves_that_room_out():
    lines = walls([*RING, *(np.array(RING) / 3 + [2, 1.3])])
    assert sorted(shapely.area(find_enclosures(lines, CONFIG))) == pytest.approx([24 / 9, 24 - 24 / 9], abs=0.05)


def test_a_shape_grown_in_halves_is_the_shape_grown_whole():
    dots = shapely.buffer(shapely.points(np.random.default_rng(0).uniform(0, 30, (300, 2))), 0.3, quad_segs=2)
    shape = shapely.box(0, 0, 30, 30).difference(shapely.union_all(dots))
    assert grown(shape, -0.25, "round").symmetric_difference(shape.buffer(-0.25, quad_segs=8)).area < 0.01
