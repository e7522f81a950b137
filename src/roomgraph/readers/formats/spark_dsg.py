"""Hydra's and Clio's graphs, in Spark-DSG's JSON, old and new."""

import re
from collections import Counter, defaultdict
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct, structs

from roomgraph.core import files
from roomgraph.core.scene import SceneData, SceneObject, SceneRoom, Vec3
from roomgraph.geometry.frames import oriented, rotation, vec3
from roomgraph.readers.source import Source

UNSET = 2**32 - 1
ROOMS = 4


class _Quaternion(Struct):
    x: float = 0
    y: float = 0
    z: float = 0
    w: float = 1


class _Box(Struct):
    type: str | int = "INVALID"
    dimensions: Vec3 | None = None
    min: Vec3 = (0, 0, 0)
    max: Vec3 = (0, 0, 0)
    world_P_center: Vec3 | None = None
    world_R_center: _Quaternion | None = None


class _Attributes(Struct):
    position: tuple[float | None, float | None, float | None]
    type: str = ""
    name: str = ""
    semantic_label: int = UNSET
    bounding_box: _Box | None = None


class Node(Struct):
    id: Annotated[int, Meta(ge=0)]
    layer: int
    attributes: _Attributes
    partition: int = 0

    @property
    def symbol(self) -> str:
        return f"{chr(self.id >> 56 & 0x7F)}({self.id & (2**56 - 1)})" if self.id >> 56 else str(self.id)

    @property
    def is_object(self) -> bool:
        """Agents share the objects' layer, so the type decides. Clio's objects can be plain semantic nodes."""
        kind = self.attributes.type
        return "Object" in kind or (self.symbol.startswith("O(") and "Agent" not in kind)

    @property
    def position(self) -> Vec3:
        return vec3(np.array(self.attributes.position, float))


class _Edge(Struct):
    source: int
    target: int


class _Metadata(Struct):
    labelspaces: dict[str, list[tuple[int, str]]] = {}


class Document(Struct):
    nodes: list[Node]
    edges: list[_Edge] = []
    metadata: _Metadata | None = None

    def room_ids(self) -> dict[int, str]:
        """By node id: the room's name if no other has it, or else its symbol."""
        rooms = [node for node in self.nodes if node.layer == ROOMS and not node.is_object]
        uses = Counter(node.attributes.name for node in rooms) + Counter([""] * 2)
        return {node.id: node.attributes.name if uses[node.attributes.name] == 1 else node.symbol for node in rooms}


def read(source: Source) -> SceneData:
    document = files.convert(source.json, Document)
    rooms, nodes = document.room_ids(), {node.id: node for node in document.nodes}
    linked = defaultdict(list)
    for edge in document.edges:
        if edge.source in nodes and edge.target in nodes:
            linked[edge.source].append(edge.target)
            linked[edge.target].append(edge.source)
    places = {n.id: [rooms[r] for r in linked[n.id] if r in rooms] for n in document.nodes if n.layer == 3}
    spaces = document.metadata.labelspaces if document.metadata and not source.options.names else {}
    names = {key: dict(pairs) for key, pairs in spaces.items()}
    objects = []
    for node in document.nodes:
        if node.is_object:
            reached = [rooms[n] for n in linked[node.id] if n in rooms] or [
                r for n in linked[node.id] for r in places.get(n, ())
            ]
            label = _label(node, names.get(f"_l{node.layer}p{node.partition}") or names.get("OBJECTS"), source)
            objects.append(
                structs.replace(_box(node, label), room=Counter(reached).most_common(1)[0][0] if reached else None)
            )
    stated = (
        SceneRoom(name, nodes[id].position) for id, name in rooms.items() if None not in nodes[id].attributes.position
    )
    return SceneData(id=source.name, objects=tuple(objects), rooms=tuple(stated))


def _label(node: Node, names: dict[int, str] | None, source: Source) -> str:
    number, name = node.attributes.semantic_label, node.attributes.name
    own_name = "" if re.fullmatch(r"\w?\(?\d*\)?", name) else name  # Hydra's default name is the symbol
    if number == UNSET:
        return own_name
    if names:
        return names.get(number, own_name)
    return str(number) if source.options.names or not own_name else own_name


def _box(node: Node, label: str) -> SceneObject:
    box = node.attributes.bounding_box
    if box is None or box.type in ("INVALID", 0):
        return SceneObject(node.id, label, node.position)
    size = box.dimensions or vec3(np.subtract(box.max, box.min))
    middle = vec3(np.add(box.min, box.max) / 2)
    if box.type in ("AABB", 1):
        center = (box.world_P_center or node.position) if box.dimensions else middle
        return SceneObject(node.id, label, vec3(center), vec3(size), centroid=node.position)
    turn = rotation(structs.astuple(box.world_R_center or _Quaternion()))
    upright = oriented(node.id, label, turn @ middle + (box.world_P_center or node.position), turn.T, size)
    return structs.replace(upright, centroid=node.position)
