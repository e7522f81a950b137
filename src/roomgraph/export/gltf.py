"""The graph as glTF 2: a tree of named nodes, with a floor for each room and a box for each object and wall."""

import base64
import math
import struct
from typing import Any

import msgspec
import numpy as np

from roomgraph.api.graph import SceneGraph
from roomgraph.core.nodes import Region, Room, Structure
from roomgraph.core.scene import Box
from roomgraph.drawing import colors
from roomgraph.geometry.frames import UP_TURNS
from roomgraph.geometry.outlines import triangles_in
from roomgraph.geometry.solids import box_corners, box_faces
from roomgraph.navigation.obstacles import level_of

SIGNATURE = rb'(glTF.{16})?\{"asset":\{"version":"2\.0","generator":"roomgraph"'
TO_Y_UP = UP_TURNS["y"].T
NO_SIZE, THINNEST = 0.15, 0.01
"""In metres: the side of an object that has no size, and the least of any side."""
WALL, FLOOR = (0.8, 0.8, 0.8), (0.92, 0.9, 0.86)
FLOAT, VERTICES = 5126, 34962

Json = dict[str, Any]


def dumps(graph: SceneGraph) -> bytes:
    """One file of JSON, with its meshes inside it."""
    document, meshes = _Writer(graph).finish()
    document["buffers"][0]["uri"] = "data:application/octet-stream;base64," + base64.b64encode(meshes).decode()
    return msgspec.json.encode(document) + b"\n"


def dumps_binary(graph: SceneGraph) -> bytes:
    document, meshes = _Writer(graph).finish()
    text = msgspec.json.encode(document)
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(meshes), b"BIN") + meshes
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


class _Writer:
    def __init__(self, graph: SceneGraph) -> None:
        self.graph, self.buffer = graph, bytearray()
        self.lists: dict[str, list[Json]] = {
            key: [] for key in ("nodes", "meshes", "materials", "accessors", "bufferViews")
        }
        self.cube = self._triangles(box_faces(box_corners((-0.5,) * 3, (0.5,) * 3)))
        self._materials: dict[colors.Color, int] = {}
        self._cubes: dict[colors.Color, int] = {}

    def finish(self) -> tuple[Json, bytes]:
        graph = self.graph
        floors = []
        for floor in graph.floors:
            rooms = [self._room(room) for room in graph.rooms if room.floor == floor]
            floors.append(self._group(f"storey {floor}", rooms, {"layer": "floor", "floor": floor}))
        walls = [node for part in graph.structure if part.thing == "wall" and part.size for node in self._walls(part)]
        floors += [self._group("structure", walls, {"layer": "floor"})] if walls else []
        root = self._group(str(graph.id), floors, {"layer": "building"})
        head = {"asset": {"version": "2.0", "generator": "roomgraph"}, "scene": 0, "scenes": [{"nodes": [root]}]}
        lists = {key: own for key, own in self.lists.items() if own}
        return head | lists | {"buffers": [{"byteLength": len(self.buffer)}]}, bytes(self.buffer)

    def _room(self, room: Room) -> int:
        children = [self._region(region) for region in self.graph.children(room)]
        triangles = triangles_in(room.outline)
        if len(triangles):
            xy = triangles - room.outline[0]  # small, for float32
            mesh = self._mesh(self._triangles(np.dstack([xy, np.zeros(xy.shape[:2])]) @ TO_Y_UP.T), FLOOR)
            corner = (TO_Y_UP @ [*room.outline[0], level_of(room)]).tolist()
            children.append(self._add("nodes", {"name": "floor", "mesh": mesh, "translation": corner}))
        facts = {"layer": "room", "id": str(room.id), "type": room.type, "confidence": room.confidence}
        return self._group(f"{room.name or room.type} [{room.id}]", children, facts)

    def _region(self, region: Region) -> int:
        color = colors.of_affordance(region.affordance)
        boxes = [self._box(o, color, {"layer": "object", "thing": o.thing}) for o in self.graph.children(region)]
        facts = {"layer": "region", "id": region.id, "affordance": region.affordance, "confidence": region.confidence}
        return self._group(f"{region.area} [{region.id}]", boxes, facts)

    def _walls(self, wall: Structure) -> list[int]:
        """One that is traced is a box for each of its lines."""
        pieces: list[Box] = [] if wall.trace else [wall]
        for x1, y1, x2, y2 in wall.trace or ():
            center, size = (
                ((x1 + x2) / 2, (y1 + y2) / 2, wall.center[2]),
                (math.hypot(x2 - x1, y2 - y1), 0, (wall.size or (0, 0, 0))[2]),
            )
            pieces.append(Box(wall.id, wall.label, center, size, math.atan2(y2 - y1, x2 - x1)))
        return [self._box(piece, WALL, {"layer": "wall"}) for piece in pieces]

    def _box(self, box: Box, color: colors.Color, facts: Json) -> int:
        if color not in self._cubes:
            self._cubes[color] = self._mesh(self.cube, color)
        (x, y, z), half = box.center, (box.yaw or 0) / 2
        width, depth, height = (max(side, THINNEST) for side in box.size or (NO_SIZE,) * 3)
        pose = {
            "translation": [x, z, -y],
            "rotation": [0, math.sin(half), 0, math.cos(half)],
            "scale": [width, height, depth],
        }
        extras = facts | {"id": str(box.id)}
        return self._add("nodes", {"name": box.label, "mesh": self._cubes[color], **pose, "extras": extras})

    def _group(self, name: str, children: list[int], facts: Json) -> int:
        return self._add("nodes", {"name": name, "extras": facts} | ({"children": children} if children else {}))

    def _mesh(self, accessor: int, color: colors.Color) -> int:
        if color not in self._materials:
            linear = [round(part**2.2, 4) for part in color]
            look = {"pbrMetallicRoughness": {"baseColorFactor": [*linear, 1], "metallicFactor": 0}, "doubleSided": True}
            self._materials[color] = self._add("materials", look)
        primitive = {"attributes": {"POSITION": accessor}, "material": self._materials[color]}
        return self._add("meshes", {"primitives": [primitive]})

    def _triangles(self, triangles: np.ndarray) -> int:
        """Their accessor. With no normals, a viewer shades them flat."""
        points = triangles.reshape(-1, 3).astype("<f4")
        view = {"buffer": 0, "byteOffset": len(self.buffer), "byteLength": points.nbytes, "target": VERTICES}
        self.buffer += points.tobytes()
        bounds = {"min": points.min(0).tolist(), "max": points.max(0).tolist()}
        own = {
            "bufferView": self._add("bufferViews", view),
            "componentType": FLOAT,
            "count": len(points),
            "type": "VEC3",
        }
        return self._add("accessors", own | bounds)

    def _add(self, kind: str, entry: Json) -> int:
        self.lists[kind].append(entry)
        return len(self.lists[kind]) - 1
