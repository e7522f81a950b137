import json
import math
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
import shapely
from support import STORED, bathroom, mapped_walls, run, thing, turned, two_rooms, two_storeys, wall, write_map

from roomgraph import Box, RoomgraphError, build, load, load_model
from roomgraph.geometry.boxes import Boxes
from roomgraph.research.evaluation.routes import evaluate_routes
from roomgraph.research.generator.walled import walled_building

DOORWAY = wall("a", (3, 0), (3, 1.2)), wall("b", (3, 2.1), (3, 3))
START = (2, 1.5, 0)


def line_of(route):
    return shapely.LineString([point[:2] for point in route.waypoints])


def clearance(route, boxes):
    return shapely.distance(line_of(route), shapely.polygons(Boxes.of(boxes).corners(0.001))).min()


@pytest.mark.parametrize("radius", [0, 0.1, 0.25, 0.43])
@pytest.mark.parametrize("angle", [0, 0.7])
def test_a_route_keeps_its_radius_from_everything_and_ends_at_the_approach(radius, angle):
    graph = build({"objects": turned(two_rooms(*DOORWAY)["objects"], angle)})
    start = turned([{"center": (1.8, 2.3, 0)}], angle)[0]["center"]
    route, spot = graph.route(start, 9, radius), graph.approach(9, radius)
    assert (route.rooms, route.checked, route.notes) == (("room_1", "room_2"), True, ())
    assert route.waypoints[0] == pytest.approx(start, abs=1e-5)
    assert (route.waypoints[-1], route.yaw) == (spot.position, pytest.approx(spot.yaw, abs=1e-3))
    assert route.length == pytest.approx(line_of(route).length, abs=1e-3)
    assert clearance(route, graph.objects + graph.structure) >= radius
    x, y, _ = np.subtract(graph.object(9).center, spot.position)
    assert spot.yaw == pytest.approx(math.atan2(y, x), abs=1e-3)


def test_a_route_is_taut():
    graph = build(two_rooms(*DOORWAY))
    assert graph.route((2, 1.65, 0), (4, 1.65, 0)).waypoints == ((2, 1.65, 0), (4, 1.65, 0))
    round_the_jamb = 2 * math.hypot(0.95, 0.5) + 0.1
    assert graph.route((2, 2.6, 0), (4, 2.6, 0), 0).length == pytest.approx(round_the_jamb, abs=0.01)


def test_no_way_through_is_an_error():
    with pytest.raises(RoomgraphError, match=r"no way to 'bed' \[9\] for a robot of radius 0.46"):
        build(two_rooms(*DOORWAY)).route(START, 9, 0.46)
    blocked = build(two_rooms(*DOORWAY, thing(7, "wardrobe", [3.4, 1.65, 1], [0.6, 1.2, 2])))
    with pytest.raises(RoomgraphError, match="no way"):
        blocked.route(START, 9)


def test_rugs_doors_and_what_hangs_high_are_not_in_the_way():
    things = [thing(20, "rug", [3, 1.65, 0.05], [2, 1, 0.1]), thing(21, "pendant light", [3.5, 1.65, 2], [1, 1, 0.4])]
    unbroken = wall("w", (3, 0), (3, 3)), thing(22, "door", [3, 1.65, 1], [0.05, 0.9, 2])
    assert len(build(two_rooms(*unbroken, *things)).route((2, 1.65, 0), (4, 1.65, 0)).waypoints) == 2


def test_a_door_that_lies_open_against_a_wall_makes_no_hole_in_it():
    graph = build(two_rooms(*DOORWAY, thing(22, "door", [3.1, 0.7, 1], [0.04, 0.9, 2])))
    assert clearance(graph.route((2.5, 0.9, 0), (3.6, 0.6, 0)), graph.structure) >= 0.25


@pytest.mark.parametrize("x", [2.94, 3.06])
def test_a_picture_is_approached_from_its_own_side_of_the_wall(x):
    graph = build(two_rooms(*DOORWAY, thing(7, "picture", [x, 2.55, 1.7], [0.02, 0.5, 0.3])))
    assert (graph.approach(7).position[0] < 3) == (x < 3)


def test_through_an_inferred_passage_or_with_no_walls_it_is_not_checked():
    sealed = build(two_rooms(wall("w", (3, 0), (3, 3))))
    route = sealed.route(START, 9)
    assert (route.checked, route.rooms, "inferred" in route.notes[0]) == (False, ("room_1", "room_2"), True)
    assert sealed.route(START, 1).checked

    bare = build({"objects": bathroom()})
    route = bare.route((2, 2, 0), 1)
    assert (route.checked, "neither walls nor a map" in route.notes[0]) == (False, True)
    assert clearance(route, bare.objects) >= 0.25


def test_with_no_walls_it_keeps_to_the_doors(flat):
    graph = build({"objects": [thing(o.id, o.label, o.center, o.size, room=flat.room_of(o).id) for o in flat.objects]})
    route = graph.route((2, 2, 0), 41)
    assert route.rooms == flat.route((2, 2, 0), 41).rooms
    doors = [way.position[:2] for way in flat.passages if set(way.rooms) <= set(route.rooms)]
    assert shapely.distance(line_of(route), shapely.points(doors)).max() < 0.05


def test_by_the_stairs_up_and_down():
    graph = build(two_storeys(thing(5, "stairs", [4, 3.4, 1.5], [3, 1, 3])))
    up = graph.route((4, 1, 0), 3)
    heights = [z for _, _, z in up.waypoints]
    assert (up.rooms, up.checked, heights[0], heights[-1]) == (("room_1", "room_2"), True, 0, 3)
    assert heights == sorted(heights)
    on, off = (x for x, _, z in up.waypoints if 0 < z < 3)
    assert abs(on - off) > 2
    assert up.length == pytest.approx(sum(math.dist(a, b) for a, b in pairwise(up.waypoints)), abs=1e-3)
    assert graph.route(up.waypoints[-1], (4, 1, 0)).length == pytest.approx(up.length, abs=0.3)
    assert not build(two_storeys()).route((4, 1, 0), 3).checked


@pytest.mark.parametrize("origin", [(-0.5, -0.5, 0), (7.5, 3.5, math.pi)])
def test_a_maps_taken_and_unknown_cells_are_avoided_after_loading_too(tmp_path, origin):
    pytest.importorskip("PIL")
    furniture = {"objects": [o for o in two_rooms()["objects"] if o["label"] != "wall"]}
    patch = shapely.box(3.7, 1.1, 4.1, 1.9)
    path = write_map(tmp_path, mapped_walls, origin=origin, unknown=lambda x, y: shapely.contains_xy(patch, x, y))
    build(furniture, occupancy=path).save(tmp_path / "graph.json")
    route = load(tmp_path / "graph.json").route(START, (4.5, 1.5, 0), 0.2)
    walls = [shapely.box(2.95, 0, 3.05, 1.2), shapely.box(2.95, 2.1, 3.05, 3)]
    assert route.checked
    assert shapely.distance(line_of(route), [patch, *walls]).min() >= 0.2

    shut = write_map(tmp_path, lambda x, y: mapped_walls(x, y) | (abs(x - 3) < 0.06))
    with pytest.raises(RoomgraphError, match="no way"):
        build(furniture, occupancy=shut).route(START, 9)


def test_a_start_where_the_robot_does_not_fit_moves_on_its_side_of_the_wall():
    route = build(two_rooms(*DOORWAY)).route((2.9, 2.6, 0), 9)
    assert route.waypoints[0][:2] == pytest.approx((2.69, 2.6), abs=0.01)
    assert route.notes[0].startswith("it starts 0.21 m from")


@pytest.mark.parametrize(
    ("start", "goal", "radius", "message"),
    [
        (START, 99, 0.25, "no object with the id 99"),
        ("1,2,0", 9, 0.25, "three finite numbers"),
        ((1, math.nan, 0), 9, 0.25, "three finite numbers"),
        (START, None, 0.25, "three finite numbers"),
        ((40, 1, 0), 9, 0.25, "the start .* is not within"),
        (START, (4, 1.5, 50), 0.25, "the goal .* is not within"),
        (START, 9, -1, "`radius=`"),
        (START, 9, math.nan, "`radius=`"),
        (START, 9, 3, "radius 3"),
    ],
)
def test_bad_requests(start, goal, radius, message):
    with pytest.raises(RoomgraphError, match=message):
        build(two_rooms(*DOORWAY)).route(start, goal, radius)


def test_room_at(flat):
    for room in flat:
        assert flat.room_at(room.center) == flat.room_at(np.array(room.center[:2])) == room
    assert all(flat.room_at(way.position).id in way.rooms for way in flat.passages)
    assert [flat.room_at(point) for point in [(-0.9, 5, 1), (5, 2, 30), (5, 2, -3)]] == [None] * 3

    house = build(two_storeys())
    assert [house.room_at((4, 2, z)).floor for z in (0, 2.3, 3, 5)] == [0, 0, 1, 1]
    with pytest.raises(RoomgraphError, match="needs its z"):
        house.room_at((4, 2))


def test_a_graph_of_the_first_release_has_routes_too():
    graph = load(next(path for path in sorted(STORED.rglob("*.json")) if "graph" in path.name))
    assert graph.route(graph.rooms[0].center, graph.objects[-1].id).rooms[-1] == graph.room_of(graph.objects[-1]).id


def test_threads_get_the_same_routes(flat):
    graph, ids = flat.replace(), [o.id for o in flat.objects if o.thing in ("door", "sink", "bed", "stove", "sofa")]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda id: graph.route((5, 2, 0), id), ids)) == [flat.route((5, 2, 0), id) for id in ids]


def test_in_generated_houses_no_route_touches_anything():
    scores = evaluate_routes([walled_building(seed) for seed in (1, 2)], load_model())
    assert (scores["routes_that_touch"], scores["reached_of_reachable"] > 95) == (0, True)


def test_the_command(flat, flat_file):
    text = run("route", flat_file, "the bathroom sink", "--from", "2,6,0").stdout
    assert "living room [room_1] > hallway [room_2] > bathroom [room_5]" in text
    for start in ("(2, 6, 0)", "2,0; 6; 0", "2 6"):
        answer = json.loads(run("route", flat_file, "41", "--from", start, "--radius", 0.2, "--json").stdout)
        assert (answer["object"], answer["length"]) == (41, flat.route((2, 6, 0), 41, 0.2).length)
    assert "a guess" in run("route", flat_file, "shampoo", "--from", "2,6,0").stdout
    assert "X,Y,Z" in run("route", flat_file, "sink", "--from", "here", ok=False).stderr
    assert "--radius" in run("route", flat_file, "41", "--from", "2,6,0", "--radius", 0.6, ok=False).stderr


@pytest.mark.parametrize(
    "block",
    [
        thing(20, "wall", [4, 1.65, 1.25], [0.6, 0.6, 2.5]),
        thing(20, "unknown", [4, 1.65, 0.4], [0.6, 0.6, 0.8]),
        thing(20, "door", [3.5, 2.12, 1], [0.9, 0.04, 2]),
    ],
    ids=["a pier", "no label", "an open door"],
)
def test_other_solid_things_are_in_the_way(block):
    graph = build(two_rooms(*DOORWAY, block))
    assert [way.kind for way in graph.passages] == ["opening"]
    assert clearance(graph.route((2, 1.65, 0), (4.5, 2.5, 0), 0.1), [Box(**block)]) >= 0.1


def test_a_shaft_is_in_the_way_on_each_floor_and_narrow_stairs_are_no_way():
    shaft = thing(5, "elevator", [4, 2, 3.2], [1.4, 1.4, 6.4])
    graph = build(two_storeys(shaft))
    for z in (0, 3):
        assert clearance(graph.route((2.8, 2.5, z), (5.5, 2, z)), [Box(**shaft)]) >= 0.25
    with pytest.raises(RoomgraphError, match="no way"):
        build(two_storeys(thing(5, "stairs", [4, 3.4, 1.5], [3, 0.45, 3]))).route((4, 1, 0), 3)


def test_a_door_needs_no_size_but_a_hatch_is_no_door():
    unbroken = wall("w", (3, 0), (3, 3))
    assert build(two_rooms(unbroken, thing(20, "door", [3, 1.6, 1]))).route(START, 9).checked
    assert not build(two_rooms(unbroken, thing(20, "door", [3, 1.6, 1.6], [0.1, 0.8, 0.7]))).route(START, 9).checked


def test_one_wall_does_not_check_a_route():
    route = build({"objects": [*bathroom(), wall("w", (0, 0), (3, 0))]}).route((2, 2, 0), 1)
    assert (route.checked, "too few walls" in route.notes[0]) == (False, True)
