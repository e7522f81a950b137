"""A scene as the files of AR, building and simulation work, for the benchmark and the tests."""

import json
import math
import re
from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np
from msgspec import structs

from roomgraph import export
from roomgraph.api.graph import build
from roomgraph.api.scene import Scene
from roomgraph.core.scene import SceneObject, Vec3


def _size(o: SceneObject) -> Vec3:
    return o.size or (0.1, 0.1, 0.1)


def _written(path: Path, content: str | bytes) -> Path:
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def procthor(scene: Scene, folder: Path) -> Path:
    center = np.array([o.center for o in scene.objects])
    (left, near, _), (right, far, _) = center.min(0) - 0.5, center.max(0) + 0.5
    corners = [{"x": x, "y": 0, "z": z} for x, z in ((left, near), (left, far), (right, far), (right, near))]
    objects = [
        {"id": f"{o.label}|1|{o.id}", "position": dict(zip("xzy", o.center, strict=True))} for o in scene.objects
    ]
    house = {"rooms": [{"id": "room|1", "floorPolygon": corners}], "objects": objects}
    return _written(folder / "house.json", json.dumps(house))


def quest(scene: Scene, folder: Path) -> Path:
    """A volume's origin is on its top face, and its own z is up."""
    anchors = []
    for o in scene.objects:
        (x, y, z), (width, depth, height) = o.center, _size(o)
        pose = {"Translation": [x, z + height / 2, y], "Rotation": [270, -math.degrees(o.yaw or 0), 0]}
        bounds = {"Min": [-width / 2, -depth / 2, -height], "Max": [width / 2, depth / 2, 0]}
        anchors.append(
            {"UUID": str(o.id), "SemanticClassifications": [o.label], "Transform": pose, "VolumeBounds": bounds}
        )
    return _written(folder / "quest.json", json.dumps({"CoordinateSystem": "Unity", "Rooms": [{"Anchors": anchors}]}))


def gltf(scene: Scene, folder: Path) -> Path:
    """roomgraph's own export, of a graph with one region and no floor."""
    graph = build(scene, single_room=True, up="z", units="m")
    objects = tuple(structs.replace(o, region=graph.regions[0].id) for o in graph.objects)
    rooms = tuple(structs.replace(room, outline=()) for room in graph.rooms)
    return _written(folder / "scene.glb", export.dumps(graph.replace(rooms=rooms, objects=objects), "glb"))


def usd(scene: Scene, folder: Path) -> Path:
    prims = []
    for number, o in enumerate(scene.objects):
        (x, y, z), (width, depth, height) = o.center, _size(o)
        prims.append(
            f'def Cube "{re.sub(r"[^A-Za-z]", "_", o.label)}_{number}" {{\n double size = 1\n'
            f" double3 xformOp:translate = ({x}, {z}, {-y})\n float xformOp:rotateY = {math.degrees(o.yaw or 0)}\n"
            f" float3 xformOp:scale = ({width}, {height}, {depth})\n"
            ' uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateY", "xformOp:scale"]\n}\n'
        )
    return _written(folder / "scene.usda", '#usda 1.0\n(\n metersPerUnit = 1\n upAxis = "Y"\n)\n' + "".join(prims))


def gazebo(scene: Scene, folder: Path) -> Path:
    models = []
    for o in scene.objects:
        pose, size = " ".join(map(str, (*o.center, 0, 0, o.yaw or 0))), " ".join(map(str, _size(o)))
        shape = f"<collision name='c'><geometry><box><size>{size}</size></box></geometry></collision>"
        name = quoteattr(f"{o.label}_{o.id}")
        models.append(f"<model name={name}><pose>{pose}</pose><link name='link'>{shape}</link></model>\n")
    return _written(folder / "scene.world", f"<sdf version='1.7'><world name='w'>\n{''.join(models)}</world></sdf>\n")


class IfcText:
    """An IFC 4 file of boxes, in millimetres."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        origin = self.add("AXIS2PLACEMENT3D", self.add("CARTESIANPOINT", "(0.,0.,0.)"), "$,$")
        self.origin, self.up = origin, self.add("DIRECTION", "(0.,0.,1.)")
        self.context = self.add("GEOMETRICREPRESENTATIONCONTEXT", "$,'Model',3,1.E-05", origin, "$")
        units = self.add("UNITASSIGNMENT", f"({self.add('SIUNIT', '*,.LENGTHUNIT.,.MILLI.,.METRE.')})")
        self.rooted("PROJECT", "project", f"$,$,$,({self.context})", units)

    def add(self, kind: str, *attributes: str) -> str:
        self.lines.append(f"#{len(self.lines) + 1}=IFC{kind}({','.join(attributes)});")
        return f"#{len(self.lines)}"

    def rooted(self, kind: str, name: str, *attributes: str) -> str:
        """The attributes are those after its description."""
        text = name.replace("'", "''")
        return self.add(kind, f"'{len(self.lines):022d}',$,'{text}',$", *attributes)

    def box(self, kind: str, o: SceneObject, rest: str = "$,$") -> str:
        """`rest` has the attributes after its shape."""
        (x, y, z), (width, depth, height), yaw = np.multiply(o.center, 1000), np.multiply(_size(o), 1000), o.yaw or 0
        foot = self.add("CARTESIANPOINT", f"({x:f},{y:f},{z - height / 2:f})")
        axes = self.add(
            "AXIS2PLACEMENT3D", foot, self.up, self.add("DIRECTION", f"({math.cos(yaw):.9f},{math.sin(yaw):.9f},0.)")
        )
        profile = self.add("RECTANGLEPROFILEDEF", f".AREA.,$,$,{max(width, 1):f},{max(depth, 1):f}")
        solid = self.add("EXTRUDEDAREASOLID", profile, self.origin, self.up, f"{max(height, 1):f}")
        body = self.add("SHAPEREPRESENTATION", self.context, f"'Body','SweptSolid',({solid})")
        shape = self.add("PRODUCTDEFINITIONSHAPE", f"$,$,({body})")
        return self.rooted(kind, o.label, "$", self.add("LOCALPLACEMENT", "$", axes), shape, rest)

    def write(self, path: Path) -> Path:
        head = "FILE_DESCRIPTION((''),'2;1');\nFILE_NAME('','',(''),(''),'','','');\nFILE_SCHEMA(('IFC4'));"
        data = "\n".join(self.lines)
        return _written(path, f"ISO-10303-21;\nHEADER;\n{head}\nENDSEC;\nDATA;\n{data}\nENDSEC;\nEND-ISO-10303-21;\n")


def ifc(scene: Scene, folder: Path) -> Path:
    text = IfcText()
    for o in scene.objects:
        text.box("FURNITURE", o)
    return text.write(folder / "scene.ifc")


def frames(scene: Scene, folder: Path) -> Path:
    """Each thirty objects are seen three times."""
    objects = scene.to_dict()["objects"]
    views = (objects[start : start + 30] for start in range(0, len(objects), 30) for _ in range(3))
    lines = (json.dumps({"time": time, "detections": view}) + "\n" for time, view in enumerate(views))
    return _written(folder / "frames.jsonl", "".join(lines))
