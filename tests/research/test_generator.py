from itertools import combinations
from random import Random

import networkx as nx
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from roomgraph.core.classes import areas, room_types
from roomgraph.geometry.boxes import Boxes
from roomgraph.research.datasets.labelled import as_line, houses, read_rooms
from roomgraph.research.generator import places
from roomgraph.research.generator.convention import as_labelled
from roomgraph.research.generator.furnishing import Opening, Shell, furnish
from roomgraph.research.generator.inventories import Group, Inventory, Item, inventories
from roomgraph.research.generator.mixing import Mixer
from roomgraph.research.generator.pieces import Bounds, Piece, Region
from roomgraph.research.generator.plans import plan, programmes
from roomgraph.research.generator.scanning import Scanner, scan

seeds = st.integers(0, 10_000)
MIXER = Mixer(inventories())
FLOOR = Bounds(0, 0, 5, 4, 0, 2.5)


def test_the_written_rooms_have_every_class_and_no_other():
    assert {room.room_type for room in inventories()} == set(room_types())
    assert {group.affordance for room in inventories() for group in room.groups} == set(areas())


@given(seeds)
def test_a_seed_gives_one_valid_building(tmp_path_factory, seed):
    rooms = places.building(seed)
    assert rooms == places.building(seed)
    (path := tmp_path_factory.mktemp("rooms") / "rooms.jsonl").write_bytes(b"".join(map(as_line, rooms)))
    assert [room.truth for room in read_rooms([path])] == [room.truth for room in rooms]
    assert houses(rooms) == [rooms]
    for room in rooms:
        in_regions = [id for region in room.truth.regions for id in region.objects]
        furniture = {o.id for o in room.scene.objects if o.label not in ("wall", "floor", "ceiling")}
        assert furniture <= set(in_regions)


@given(seeds, st.sampled_from(list(programmes())))
def test_rooms_never_overlap_and_each_can_be_reached(seed, kind):
    rooms = plan(programmes()[kind], MIXER, Random(seed))
    ways = nx.Graph((room, way.to) for room in rooms for way in room.ways)
    ways.add_nodes_from(rooms)
    for a, b in combinations(rooms, 2):
        assert a.storey != b.storey or a.floor.shared_area(b.floor) < 1e-5
        if a.inventory is b.inventory:  # the stairs
            assert a.floor == b.floor
            ways.add_edge(a, b)
    assert nx.is_connected(ways)
    for room in rooms:
        for way in room.ways:
            at = Bounds(way.at.real, way.at.imag, way.at.real, way.at.imag)
            assert max(at.gap(room.floor), at.gap(way.to.floor)) < 1e-5


def test_large_furniture_stands_indoors_and_seldom_in_other_furniture():
    anchors = clashes = outside = 0
    for seed in range(150):
        inventory = MIXER.inventory(["bedroom", "living room", "office"][seed % 3], rng := Random(seed))
        floor = Bounds(0, 0, inventory.width, inventory.depth, 0, 2.5)
        large = [r.pieces[0].bounds() for r in furnish(inventory, Shell(floor), rng)]
        large = [box for box in large if min(box.width, box.depth) > 0.4 and box.z1 > 0.3 > box.z0]
        anchors += len(large)
        outside += sum(box.shared_area(floor) < 0.8 * box.width * box.depth for box in large)
        clashes += sum(a.clash(b) > 0.3 for a, b in combinations(large, 2))
    assert outside < 0.02 * anchors
    assert clashes < 0.08 * anchors


def dining_table(chairs):
    items = Item("table", (1.6, 0.9, 0.75), 0, "", 1), Item("chair", (0.45, 0.5, 0.9), 0, "around", chairs)
    return Group(1, "for dining", "middle", None, 1, (*items, Item("vase", (0.1, 0.1, 0.3), 0, "on", 1)))


@given(seeds, st.integers(1, 10))
def test_chairs_stand_around_their_table_and_things_on_it(seed, chairs):
    (region,) = furnish(Inventory("dining room", 5, 4, (dining_table(chairs),), ""), Shell(FLOOR), Random(seed))
    table, *seats, vase = region.pieces
    assert len(seats) == chairs
    assert all(seat.bounds().gap(table.bounds()) < 0.8 for seat in seats)
    assert all(abs(a.at - b.at) > 0.25 for a, b in combinations(seats, 2))
    assert vase.holder is table
    assert vase.underside == pytest.approx(table.top, abs=0.04)
    assert vase.bounds().gap(table.bounds()) == 0


@given(seeds)
def test_wardrobes_keep_to_the_walls_and_leave_the_doorway_free(seed):
    wardrobes = Group(1, "to store clothing", "wall", None, 3, (Item("wardrobe", (1.2, 0.6, 2), 0, "", 1),))
    shell = Shell(FLOOR, [Opening(2.5 + 0j, 0.9, None)])
    for region in furnish(Inventory("bedroom", 5, 4, (wardrobes,), ""), shell, Random(seed)):
        box = region.pieces[0].bounds()
        assert min(box.x0, box.y0, 5 - box.x1, 4 - box.y1) == pytest.approx(0, abs=1e-6)
        assert box.clash(Bounds(2.05, 0, 2.95, 0.8, 0, 2)) < 0.1


def test_a_scanner_misses_splits_and_renames():
    def scanned(**habits):
        exact = Scanner(0.001, 9, 0, (), 0, 0, 0, 0, False, False)
        dresser = Piece("dresser", 1.4, 0.5, 0.9, 0, 2 + 2j)
        regions = [Region("for commode storage", [dresser, Piece("candle", 0.05, 0.05, 0.1, 0.9, 2 + 2j)])]
        return scan(regions, FLOOR, exact._replace(**habits), Random(1))[0].pieces

    assert [piece.width for piece in scanned()] == [1.4, 0.05]
    assert len(scanned(smallest=0.6)) == 1
    assert sum(piece.width for piece in scanned(splits=4)[:-1]) == pytest.approx(1.4)
    assert len(scanned(splits=4)) > 2
    assert {piece.label for piece in scanned(coarse=1)} <= {"chest of drawers", "cabinet", "decoration"}


def test_labels_follow_what_can_be_seen():
    def commonest(regions):
        found = []
        for seed in range(40):
            own = [Region(affordance, list(pieces)) for affordance, pieces in regions]
            found.append(tuple((r.affordance, len(r.pieces)) for r in as_labelled(own, "bedroom", Random(seed))))
        return max(set(found), key=found.count)

    bed, picture = Piece("bed", 1.6, 2, 0.6, 0, 1j), Piece("picture", 0.6, 0.04, 0.5, 1.3, 0j)
    assert commonest([("for sleeping", [bed, picture])]) == (("for sleeping", 1), ("for decoration", 1))
    assert commonest([("for commode storage", [Piece("cabinet", 1, 0.5, 0.9, 0)])]) == (("to store", 1),)
    chairs = [("to rest", [Piece("chair", 0.5, 0.5, 0.9, 0, x + 0j)]) for x in (0, 0.6, 4)]
    assert commonest(chairs) == (("to rest", 2), ("to rest", 1))


def test_a_house_has_storeys_with_rooms_side_by_side():
    rooms = places.building(1, "house", scanned=False)
    boxes = [Boxes.of(room.scene.objects) for room in rooms]
    assert np.ptp([own.floor_height() for own in boxes]) > 2.5
    assert {"stairs", "hallway", "bedroom", "bathroom"} <= {room.truth.room_type for room in rooms}
    assert shapely.MultiPoint(np.concatenate([own.center[:, :2] for own in boxes])).convex_hull.area < 600
