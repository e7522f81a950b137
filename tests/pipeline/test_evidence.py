"""Walls, maps and a source's word, weighed with the objects."""

import json

import pytest
import shapely
from support import bathroom, mapped_walls, ring, thing, two_rooms, wall, write_map

from roomgraph import RoomgraphError, build, read
from roomgraph.research.evaluation.metrics import adjusted_rand_index
from roomgraph.research.generator.walled import walled_building, without_answers

LOUNGE = [
    thing(1, "sofa", [1, 2, 0.4], [0.9, 2.1, 0.8]),
    thing(2, "coffee table", [2.1, 2, 0.2], [0.6, 1, 0.4]),
    thing(3, "armchair", [2, 3.4, 0.4], [0.8, 0.8, 0.8]),
]


def kitchen(x):
    return [
        thing(4, "stove", [x, 1, 0.45], [0.6, 0.6, 0.9]),
        thing(5, "kitchen counter", [x, 2.1, 0.45], [0.6, 1.6, 0.9]),
        thing(6, "refrigerator", [x, 3.4, 0.9], [0.7, 0.7, 1.8]),
    ]


def members(graph):
    return [sorted(o.id for o in graph.objects_in(room)) for room in graph]


def test_an_open_plan_is_a_kitchen_and_a_living_room_unless_it_is_small():
    graph = build({"objects": [*ring(8, 4), *LOUNGE, *kitchen(7.6)]})
    assert members(graph) == [[1, 2, 3], [4, 5, 6]]
    assert [way.kind for way in graph.passages] == ["open plan"]
    assert sum(shapely.Polygon(room.outline).area for room in graph) == pytest.approx(7.9 * 3.9, abs=0.01)
    assert len(build({"objects": [*ring(4.6, 4), *LOUNGE, *kitchen(4.2)]}).rooms) == 1


def test_a_sofa_stays_with_its_table_between_two_centres():
    rooms = [{"id": "a", "center": [0.3, 2, 1]}, {"id": "b", "center": [2.4, 2, 1]}]
    graph = build({"objects": [*ring(8, 4), *LOUNGE[:2], *kitchen(7.6)], "rooms": rooms})
    assert graph.room_of(graph.object(1)) == graph.room_of(graph.object(2))


def test_a_wall_that_closes_nothing_still_parts():
    bedroom = [
        thing(1, "bed", [1.2, 1.5, 0.3], [2, 1.6, 0.6]),
        thing(2, "nightstand", [0.3, 2.7, 0.25], [0.4, 0.4, 0.5]),
    ]
    study = [thing(3, "desk", [3.6, 1.5, 0.37], [0.7, 1.4, 0.75]), thing(4, "chair", [4.3, 1.5, 0.45], [0.5, 0.5, 0.9])]
    between = thing(5, "wall", [3, 1.5, 1.25], [0.1, 3, 2.5])
    assert members(build({"objects": bedroom + study})) == [[1, 2, 3, 4]]
    assert members(build({"objects": [*bedroom, *study, between]})) == [[1, 2], [3, 4]]


def test_a_closed_room_does_not_take_what_stands_behind_its_wall():
    study = [thing(7, "desk", [3.4, 1.5, 0.37], [0.6, 1.4, 0.75]), thing(8, "picture", [3.07, 1.5, 1.5], [0.03, 1, 1])]
    study.append(thing(9, "office chair", [4.1, 1.5, 0.45], [0.5, 0.5, 0.9]))
    assert members(build({"objects": [*ring(3, 3), *bathroom(), *study]})) == [[1, 2, 3, 4, 5], [7, 8, 9]]


@pytest.mark.parametrize("seed", range(4))
def test_walls_or_a_few_names_only_help(seed):
    building = walled_building(seed, "flat")
    true, objects = {o.id: o.room for o in building.objects}, without_answers(building).to_dict()["objects"]
    bare = [o for o in objects if o["label"] != "wall"]

    def index(objects):
        graph = build({"objects": objects})
        known = [o for o in graph.objects if true[o.id] is not None]
        return adjusted_rand_index([true[o.id] for o in known], [graph.room_of(o).id for o in known])

    assert index(objects) > index(bare) - 0.02
    assert index([o | {"room": true[o["id"]]} if o["id"] % 100 == 50 else o for o in bare]) > index(bare) - 0.1


def test_a_map_gives_the_walls(tmp_path):
    pytest.importorskip("PIL")
    furniture = [o for o in two_rooms()["objects"] if o["label"] != "wall"]
    graph = build({"objects": furniture}, occupancy=write_map(tmp_path, mapped_walls))
    assert members(graph) == [[1, 2, 3, 4, 5], [8, 9]]
    assert [shapely.Polygon(room.outline).area for room in graph] == pytest.approx([8.4, 11.3], abs=0.5)
    assert [(way.kind, *way.position) for way in graph.passages] == [pytest.approx(("opening", 3, 1.65, 1), abs=0.1)]


def test_a_map_is_of_the_storey_that_it_shows_and_of_this_place(tmp_path):
    pytest.importorskip("PIL")
    above = [
        o | {"id": f"up{o['id']}", "center": [*o["center"][:2], o["center"][2] + 3]} for o in two_rooms()["objects"]
    ]
    below = [*ring(7, 3), *(thing(n, "chair", [2 + n / 2, 2.3, 0.45], [0.4, 0.4, 0.9]) for n in range(1, 7))]
    path = write_map(tmp_path, mapped_walls)
    assert build({"objects": [*below, *above, wall("w", (3, 0), (3, 1.2), 3)]}, occupancy=path).occupancy.floor == 1
    with pytest.raises(RoomgraphError, match="not in one frame"):
        build({"objects": [thing(1, "bed", [50, 0, 0.3])]}, occupancy=path)


@pytest.mark.parametrize(
    ("name", "types", "kinds"),
    [
        ("open_plan", "kitchen, dining room, living room", "open plan, open plan"),
        ("kitchen_and_lounge", "living room, kitchen", "open plan"),
        ("unclosed_walls", "living room, bedroom", "door"),
        ("thick_wall", "living room, kitchen, bedroom, bathroom", "inferred, inferred, inferred"),
        ("party_wall", "bedroom, bathroom", "inferred"),
        ("two_faces", "bedroom, bathroom", "opening"),
        ("tall_shell", "bedroom, bathroom, bedroom, bathroom", "inferred, inferred, inferred"),
        ("mezzanine", "living room, bedroom", "inferred"),
        ("hydra_rooms", "living room, hallway, kitchen", "inferred, inferred"),
        ("partial_scan", "living room", ""),
    ],
)
def test_files_that_are_hard_to_part(shared, name, types, kinds):
    graph = build(read(shared.parent / "faults" / "rooms" / f"{name}.json"))
    assert (", ".join(room.type for room in graph), ", ".join(way.kind for way in graph.passages)) == (types, kinds)


@pytest.mark.parametrize("name", ["open_plan", "unclosed_flat"])
def test_in_real_scans_the_sofa_is_with_the_television_and_apart_from_the_bed(shared, name):
    graph = build(read(shared / "formats" / "roomplan" / f"{name}.json"))
    type_of = {o.label: graph.room_of(o).type for o in graph.objects}
    assert [type_of[label] for label in ("sofa", "television", "bed")] == ["living room", "living room", "bedroom"]


def test_real_walls_and_a_real_map_keep_an_open_house_apart(shared):
    lines = (shared / "buildings" / "buildings.jsonl").read_text("utf-8").splitlines()
    house = next(b for b in map(json.loads, lines) if b["id"] == "gazebo_small_house")
    objects = [o | {"label": o["thing"]} for o in house["objects"]]
    for occupancy in (None, shared / "formats" / "nav2" / "map.yaml"):
        graph = build({"objects": objects}, occupancy=occupancy)
        assert [room.type for room in graph] == ["bedroom", "living room", "kitchen"]


def test_walls_alone_are_one_empty_room():
    assert len(build({"objects": [thing(n, "wall", [n, 0, 1], [0.1, 3, 2]) for n in range(2)]}).rooms) == 1


@pytest.mark.parametrize(
    "between",
    [
        [wall("a", (3, 0), (3, 0.5)), wall("b", (3, 2.5), (3, 3))],
        [thing("lintel", "wall", [3, 1.5, 2.3], [0.1, 3, 0.4])],
        [wall(f"{x}{y}", (x, y), (x, y + 1.05)) | {"size": [1.05, 0, 2.5]} for x in (2.8, 3.4) for y in (0, 1.95)],
    ],
    ids=["wide", "under a lintel", "in two faces far apart"],
)
def test_doorways_that_part_two_rooms(between):
    graph = build(two_rooms(*between))
    assert (members(graph), [way.kind for way in graph.passages]) == ([[1, 2, 3, 4, 5], [8, 9]], ["opening"])


def test_an_outline_with_nothing_but_a_door_is_not_found_again():
    rooms = [{"id": "hall", "outline": [[3.05, 0.05], [6.95, 0.05], [6.95, 2.95], [3.05, 2.95]]}]
    objects = [*ring(7, 3), *bathroom(), wall("w", (3, 0), (3, 3))]
    for doors in ([], [thing(9, "door", [3, 1.5, 1], [0.1, 0.9, 2])]):
        assert [room.id for room in build({"objects": objects + doors, "rooms": rooms})] == ["hall", "room_1"]
