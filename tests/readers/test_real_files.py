import pytest
from support import BATHROOMS

from roomgraph import RoomgraphError, build, read


@pytest.mark.parametrize("scan", BATHROOMS)
def test_real_bathrooms(shared, scan):
    graph = build(read(shared / "formats/3rscan" / scan))
    assert [room.type for room in graph] == ["bathroom"]
    assert {"for toileting", "for shower", "for washing"} <= {region.affordance for region in graph.regions}


@pytest.mark.parametrize(
    ("path", "count", "room_type"),
    [
        ("3rscan/0a4b8ef6-a83a-21f2-8672-dce34dd0d7ca", 30, "bedroom"),
        ("scannet/scene0000_00", 67, "studio and bathroom"),
        ("ai2thor/FloorPlan1.json", 77, "kitchen"),
        ("ai2thor/FloorPlan301.json", 54, "bedroom"),
        ("conceptgraphs/obj_json_lab.json", 51, "office"),
        ("replica/room0/info_semantic.json", 92, "living room"),
        ("roomplan/room.json", 14, "living room"),
        ("spatiallm/layout.txt", 15, "bedroom"),
    ],
)
def test_real_rooms(shared, path, count, room_type):
    graph = build(read(shared / "formats" / path))
    assert len(graph.objects) + len(graph.structure) + len(graph.skipped) == count
    assert [room.type for room in graph] == room_type.split(" and ")


@pytest.mark.parametrize("path", ["pcd/tabletop.pcd", "spark_dsg/apartment_dsg.json"])
def test_numbers_without_names_are_refused(shared, path):
    with pytest.raises(RoomgraphError, match="`labels=`"):
        read(shared / "formats" / path)


@pytest.mark.parametrize(
    ("path", "types"),
    [
        ("lists/vla3d_loft.csv", {"hallway", "living room", "bedroom"}),
        ("lists/voxeland.json", {"living room"}),
        ("procthor/house.json", {"bedroom", "bathroom", "kitchen", "living room"}),
        ("quest/mruk_room.json", {"bedroom"}),
        ("quest/emulator_office.json", {"office"}),
        ("gltf/office_draco.glb", {"office"}),
        ("usd/roomplan.usdz", {"living room"}),
        ("gazebo/small_house/worlds/small_house.world", {"bedroom", "living room", "kitchen", "gym"}),
    ],
)
def test_real_files_of_other_work(shared, path, types):
    assert {room.type for room in build(read(shared / "formats" / path))} == types


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("gltf/one_mesh.glb", "no named objects"),
        ("gltf/workspace.glb", "usual size"),
        ("usd/modelled.usdz", "usual size"),
    ],
)
def test_real_files_that_are_refused(shared, path, cause):
    with pytest.raises(RoomgraphError, match=cause):
        build(read(shared / "formats" / path))


@pytest.mark.parametrize(("pattern", "counts"), [("*Duplex*", [10, 10]), ("*Institute*", [17, 18, 22, 22, 3])])
def test_real_buildings_have_their_rooms_on_their_floors(shared, pattern, counts):
    graph = build(read(sorted((shared / "formats/ifc").glob(pattern))))
    assert [sum(room.floor == floor for room in graph) for floor in graph.floors] == counts
