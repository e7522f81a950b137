import base64
import json
import math

import numpy as np
import pytest
from support import SCENE, run, same_boxes, two_rooms

from roomgraph import RoomgraphError, Scene, SceneObject, build, load, read
from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.solids import box_corners, box_faces
from roomgraph.research.benchmark.model_files import IfcText
from roomgraph.research.benchmark.samples import WRITERS

TWO_ROOMS = Scene.from_dict(two_rooms())
FURNITURE = Scene(objects=tuple(o for o in TWO_ROOMS.objects if o.label != "wall"))
WALLS = [((0, 0), (7, 0.1)), ((0, 2.9), (7, 3)), ((0, 0), (0.1, 3)), ((6.9, 0), (7, 3))]
WALLS += [((3, 0), (3.1, 1.2)), ((3, 2.1), (3.1, 3))]
ONE_MESH = np.concatenate([box_faces(box_corners((*low, 0), (*high, 2.5))) for low, high in WALLS])


def has_two_rooms(graph):
    assert sorted((room.type, room.bounded) for room in graph) == [("bathroom", True), ("bedroom", True)]
    assert [way.kind for way in graph.passages] == ["opening"]


def gltf_of(path, tree, more=None):
    """A tree is a name, a place with z up or None for no mesh, and its children. Each mesh is a cube of 0.5 m."""
    nodes = []

    def add(name, place, *children):
        own = {"name": name, "children": [add(*child) for child in children]}
        if place:
            own |= {"mesh": 0, "translation": [place[0], place[2], -place[1]]}
        nodes.append(own)
        return len(nodes) - 1

    cube = {"componentType": 5126, "count": 8, "min": [-0.25] * 3, "max": [0.25] * 3}
    document = {"asset": {}, "scenes": [{"nodes": [add(*tree)]}], "nodes": nodes, "accessors": [cube]}
    path.write_text(
        json.dumps(document | {"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]} | (more or {}))
    )
    return path


def test_an_object_is_a_named_node_with_its_parts(tmp_path):
    chairs = ("Chairs", None, ("Chair.001", (0, 2, 0)), ("Chair.002", (1, 2, 0)))
    desk = ("Desk", None, ("Cube.003", (0, 0, 0)), ("legs", (1, 0, 0)), ("Mug", (0.5, 0, 0.5)))
    wardrobe = ("Wardrobe_01", None, ("body", (3, 0, 0)), ("Door", (3, 0.1, 0)))
    wrapped = ("Zorblax", None, ("Object_7", (5, 5, 0)))
    tree = (
        "RootNode",
        None,
        ("Office", None, chairs, desk),
        ("Furniture", None, wardrobe, wrapped, ("Cube", (9, 9, 0))),
    )
    scene = read(gltf_of(tmp_path / "a.gltf", tree))
    assert [(o.label, o.room) for o in scene.objects] == [
        *((name, "Office") for name in ("Chair.001", "Chair.002", "Desk", "Mug")),
        *((name, None) for name in ("Wardrobe_01", "Zorblax", "Cube")),
    ]
    assert (scene.objects[2].center, scene.objects[2].size) == ((0.5, 0, 0), (1.5, 0.5, 0.5))


def test_a_storey_is_a_group_and_a_chair_is_no_part_of_its_desk(tmp_path):
    desk = ("Desk", (0, 0, 0), ("Chair", (0, 0.1, 0)), ("desk_drawer", (0, 0, 0)))
    scene = read(gltf_of(tmp_path / "a.gltf", ("Ground Floor", None, desk, ("SM_Sofa_01", (3, 0, 0)))))
    assert [o.label for o in scene.objects] == ["Desk", "Chair", "SM_Sofa_01"]


def test_a_model_with_no_names_says_so(tmp_path):
    path = gltf_of(tmp_path / "a.gltf", ("Scene", None, ("Cube.001", (0, 0, 0)), ("Cube.002", (2, 0, 0))))
    with pytest.raises(RoomgraphError, match="no named objects"):
        read(path)
    assert [o.read_as for o in read(path, labels={"Cube.001": "sofa", "Cube.002": "tv"}).objects] == ["sofa", "tv"]


@pytest.mark.parametrize("uri", ["inside", "walls.bin", "../walls.bin", "http://127.0.0.1:9/walls.bin"])
def test_a_gltfs_walls_are_cut_from_a_mesh_that_is_beside_it(tmp_path, uri):
    (folder := tmp_path / "model").mkdir()
    points = (ONE_MESH.reshape(-1, 3)[:, [0, 2, 1]] * [1, 1, -1]).astype("<f4")
    for own in (tmp_path, folder):
        (own / "walls.bin").write_bytes(points.tobytes())
    bounds = {"min": points.min(0).tolist(), "max": points.max(0).tolist()}
    inside = f"data:application/octet-stream;base64,{base64.b64encode(points.tobytes()).decode()}"
    path = gltf_of(folder / "a.gltf", ("house", None, *((o.label, o.center) for o in FURNITURE.objects)))
    document = json.loads(path.read_text())
    document["scenes"][0]["nodes"].append(len(document["nodes"]))
    document["nodes"].append({"name": "Walls", "mesh": 1})
    document["meshes"].append({"primitives": [{"attributes": {"POSITION": 1}}]})
    document["accessors"].append({"bufferView": 0, "componentType": 5126, "count": len(points)} | bounds)
    document |= {"bufferViews": [{"buffer": 0}], "buffers": [{"uri": inside if uri == "inside" else uri}]}
    path.write_text(json.dumps(document))
    if "/" in uri:
        assert (read(path).objects[-1].trace, "missing" in read(path).notes[0]) == (None, True)
    else:
        has_two_rooms(build(read(path), units="m"))


def test_nodes_in_a_ring_are_refused(tmp_path):
    with pytest.raises(RoomgraphError, match="two parents"):
        read(gltf_of(tmp_path / "a.gltf", ("bed", (0, 0, 0)), {"nodes": [{"children": [0]}]}))


def gazebo_model(folder, name, content):
    (folder / name).mkdir(parents=True)
    (folder / name / "model.sdf").write_text(f"<?xml version='1.0'?><sdf><model name='{name}'>{content}</model></sdf>")


def test_a_gazebo_world_with_a_mesh_of_walls_and_a_missing_model(tmp_path, monkeypatch):
    trimesh = pytest.importorskip("trimesh")
    monkeypatch.setenv("GZ_SIM_RESOURCE_PATH", str(tmp_path / "elsewhere"))
    mesh = "<mesh><uri>model://acme_walls/walls.dae</uri></mesh>"
    gazebo_model(
        tmp_path / "elsewhere", "acme_walls", f"<link><collision><geometry>{mesh}</geometry></collision></link>"
    )
    collada = trimesh.Trimesh(**trimesh.triangles.to_kwargs(ONE_MESH * 100)).export(file_type="dae")
    (tmp_path / "elsewhere/acme_walls/walls.dae").write_bytes(
        collada.replace(b"<asset>", b'<asset><unit meter="0.01"/>')
    )
    (tmp_path / "worlds").mkdir()
    world = WRITERS["gazebo"](FURNITURE, tmp_path / "worlds")
    includes = [
        "<include><uri>model://acme_walls</uri></include><include><uri>model://sun</uri></include>",
        "<model name='unit_1'><pose degrees='true'>5 2 0 0 0 90</pose><include><pose>0.5 0 0.4 0 0 0</pose>",
        "<uri>https://fuel.example/1.0/acme/models/Office Chair</uri></include></model><gz:odd/>",
    ]
    world.write_text(world.read_text().replace("</world>", "".join(includes) + "</world>"))
    graph = build(read(world))
    has_two_rooms(graph)
    chair = graph.object("unit_1")
    assert (chair.label, chair.center, chair.size) == ("Office Chair", (5, 2.5, 0.4), None)
    assert "Office Chair" in graph.notes[0]
    monkeypatch.delenv("GZ_SIM_RESOURCE_PATH")
    assert "acme_walls" in read(world).notes[0]
    assert "acme_walls" not in read(world, model_path=tmp_path / "elsewhere").notes[0]


def test_a_world_reads_nothing_from_afar_and_does_not_unfold_without_end(tmp_path):
    bed = "<link><collision><geometry><box><size>2 1 1</size></box></geometry></collision></link>"
    gazebo_model(tmp_path, "bed", bed)
    gazebo_model(tmp_path / "a/b", "ring", "<include><uri>model://ring</uri></include>")
    for uri in (f"file://{tmp_path}/bed", "model://../../bed", "../../bed", "model://ring"):
        (world := tmp_path / "a/b/a.world").write_text(f"<sdf><world><include><uri>{uri}</uri></include></world></sdf>")
        if "ring" in uri:
            with pytest.raises(RoomgraphError, match="past the limit"):
                read(world)
        else:
            assert read(world).objects[0].size is None


def test_a_stage_brings_in_only_what_is_beside_it(tmp_path):
    pytest.importorskip("pxr")
    (folder := tmp_path / "stage").mkdir()
    for own in (tmp_path, folder):
        WRITERS["usd"](SCENE, own)

    def stage(*layers):
        text = f'#usda 1.0\n(\n metersPerUnit = 1\n upAxis = "Y"\n subLayers = [{", ".join(layers)}]\n)\n'
        (folder / "top.usda").write_text(text)
        return folder / "top.usda"

    same_boxes(scene := read(stage("@./scene.usda@", "@./lost.usda@")))
    assert "lost.usda" in scene.notes[0]
    for layer in ("@../scene.usda@", f"@{tmp_path}/scene.usda@", "@https://127.0.0.1:9/a.usd@"):
        with pytest.raises(RoomgraphError, match="not beside it"):
            read(stage(layer))
    same_boxes(read(stage("@../scene.usda@"), model_path=tmp_path))


def test_a_usdz_with_its_own_axis_and_unit(tmp_path):
    pxr = pytest.importorskip("pxr.UsdUtils")
    text = '#usda 1.0\n(\n metersPerUnit = 0.01\n upAxis = "Z"\n)\ndef Xform "World" {\n'
    text += 'def Sphere "Ball" {\n double radius = 10\n def Scope "Looks" {\n}\n}\n'
    text += 'def Cube "Box" {\n token visibility = "invisible"\n}\n}\n'
    (tmp_path / "a.usda").write_text(text)
    pxr.CreateNewUsdzPackage(str(tmp_path / "a.usda"), str(tmp_path / "a.usdz"))
    assert [(o.id, o.size) for o in read(tmp_path / "a.usdz").objects] == [("/World/Ball", (0.2, 0.2, 0.2))]


def test_ifc_files_make_one_building_with_its_spaces(tmp_path):
    pytest.importorskip("ifcopenshell")
    shell, fittings = IfcText(), IfcText()
    for o in [*TWO_ROOMS.objects[:4], SceneObject(0, "Typ 7", (3, 1.5, 1.25), (0.1, 3, 2.5))]:
        shell.box("WALL", o)
    shell.box("DOOR", SceneObject(0, "M_Single-Flush:0864", (3, 1.6, 1), (0.1, 0.9, 2)), "$,$,$,$,$,$")
    shell.box("BEAM", SceneObject(0, "Beam", (3, 1.6, 2.4), (7, 0.2, 0.2)))
    for name, x, width, z in (("Bad", 1.5, 2.9, 1.25), ("Annas Zimmer", 5, 3.9, 1.25), ("Roof", 3.5, 7, 4)):
        shell.box("SPACE", SceneObject(0, name, (x, 1.5, z), (width, 2.9, 2.5)), "$,.ELEMENT.,$,$")
    for o in FURNITURE.objects[1:]:
        fittings.box("FURNITURE", o)
    fittings.box("SANITARYTERMINAL", SceneObject(0, "Wall hung", (0.4, 0.4, 0.4), (0.4, 0.7, 0.8)), "$,.TOILETPAN.")
    paths = shell.write(tmp_path / "shell.ifc"), fittings.write(tmp_path / "fittings.ifc")
    run("build", *paths, "-o", tmp_path / "out.json")
    graph = load(tmp_path / "out.json")
    assert graph == build(read(paths))
    assert [(room.name, room.type) for room in graph] == [("Annas Zimmer", "bedroom"), ("Bad", "bathroom")]
    assert ([way.kind for way in graph.passages], len(graph.structure)) == (["door"], 5)
    assert graph.object(graph.find("toilet")[0].object).label == "Wall hung"
    paths[0].write_text(paths[0].read_text()[:-200])
    with pytest.raises(RoomgraphError, match="cut short"):
        read(paths[0])


def test_a_procthor_house_has_its_doors_and_holders(tmp_path):
    def points(*corners):
        return [dict(zip("xyz", corner, strict=True)) for corner in corners]

    def placed(id, x, y, z, *children):
        return {"id": id, "position": points((x, y, z))[0], "assetId": "Mug_2", "children": children}

    rooms = [
        {
            "id": f"room|{x}",
            "roomType": type,
            "floorPolygon": points((x, 0, 0), (x, 0, 4), (x + 4, 0, 4), (x + 4, 0, 0)),
        }
        for x, type in ((0, "LivingRoom"), (4, "Kitchen"))
    ]
    wall = {"id": "w", "polygon": points((4, 0, 4), (4, 0, 0), (4, 3, 4), (4, 3, 0))}
    door = {
        "id": "d",
        "wall0": "w",
        "room0": "room|0",
        "room1": "room|4",
        "holePolygon": points((0.5, 0, 0), (1.5, 2, 0)),
    }
    objects = [placed("Sofa|0|0", 1, 0.4, 1), placed("Fridge|4|0", 7, 1, 1, placed("small|4|1", 5, 1, 3))]
    (tmp_path / "a.json").write_text(json.dumps({"rooms": rooms, "walls": [wall], "doors": [door], "objects": objects}))
    graph = build(read(tmp_path / "a.json"))
    assert [(room.type, room.connections) for room in graph] == [("living room", ("room|4",)), ("kitchen", ("room|0",))]
    assert [(way.kind, way.position) for way in graph.passages] == [("door", (4, 3, 1))]
    assert (graph.object("small|4|1").thing, graph.object("small|4|1").holder) == ("mug", "Fridge|4|0")


def test_the_quest_emulators_table_is_one_object(tmp_path):
    def entity(label, turn, bounds):
        pose = {"position": {"x": 1, "y": 0.75, "z": -2}, "orientation": dict(zip("xyzw", turn, strict=True))}
        return {"uuid": str(turn), "semanticLabel_META": label, "locatable_META": pose} | bounds

    plane = {"bounded2D_META": {"offset": {"x": -0.8, "y": -0.4}, "extent": {"width": 1.6, "height": 0.8}}}
    offset, extent = {"x": -0.8, "y": -0.4, "z": -0.75}, {"width": 1.6, "height": 0.8, "depth": 0.75}
    volume = {"bounded3D_META": {"offset": offset, "extent": extent}}
    entities = [entity("TABLE", (1, 0, 0, 0), plane), entity("TABLE", (-1, 0, 0, 1), volume)]
    (tmp_path / "a.json").write_text(
        json.dumps({"spatialEntities": [*entities, entity("WALL_FACE", (1, 0, 0, 1), plane)]})
    )
    table, wall = read(tmp_path / "a.json").objects
    assert (table.center, table.size, wall.size) == ((1, 2, 0.375), (1.6, 0.8, 0.75), (1.6, 0, 0.8))


@pytest.mark.parametrize("angles", [(0.5, math.pi - 0.5), (math.pi - 0.5, 0.5), (-0.5, 0.5 - math.pi)])
def test_roomplans_attributes_and_curves(tmp_path, angles):
    item = {"identifier": "a", "transform": np.eye(4).ravel().tolist(), "dimensions": [3.5, 2.5, 0]}
    curve = {"center": [0, -1.5], "radius": 2, "startAngle": angles[0], "endAngle": {"value": angles[1]}}
    table = item | {"identifier": "b", "category": {"table": {}}, "attributes": {"TableType": "coffee"}}
    capture = {"objects": [table], "walls": [item | {"category": {"wall": {}}, "curve": curve}]}
    (tmp_path / "a.json").write_text(json.dumps(capture))
    table, wall = read(tmp_path / "a.json").objects
    ends = np.reshape(wall.trace, (-1, 2))
    assert table.label == "coffee table"
    assert np.hypot(*(ends - [0, 1.5]).T) == pytest.approx(2, abs=1e-4)
    assert np.abs(Boxes.of([wall]).center).max() < 0.1


def test_a_roomplan_whose_keys_an_app_has_rewritten(tmp_path):
    bed = {"identifier": "a", "category": "bed", "dimensions": {"width": 2, "height": 0.5, "depth": 1}}
    (tmp_path / "a.json").write_text(
        json.dumps({"objects": [bed | {"transform": {"position": {"x": 1, "y": 0.25, "z": -2}}}]})
    )
    assert [(o.center, o.size) for o in read(tmp_path / "a.json").objects] == [((1, 2, 0.25), (2, 1, 0.5))]
