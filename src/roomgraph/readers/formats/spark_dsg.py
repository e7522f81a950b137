"""Hydra's and Clio's graphs, in Spark-DSG's JSON, old and new."""

import re
from collections import Counter, defaultdict
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct, structs

from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import GONE, SceneData, SceneObject, SceneRoom, Skipped, Vec3
from roomgraph.geometry.frames import as_transform, oriented, rotation, turned, vec3
from roomgraph.readers.source import Source

UNSET = 2**32 - 1
FOREVER = 2**63 - 1
"""Khronos gives an object that is still there a last time of at least this."""
SEGMENTS, PLACES, ROOMS = 1, 3, 4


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
    last_observed_ns: list[int] | None = None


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
        return self.layer != SEGMENTS and ("Object" in kind or (self.symbol.startswith("O(") and "Agent" not in kind))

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
    document, turn = files.convert(source.json, Document), source.options.turn()
    nodes = [node for node in document.nodes if node.is_object]
    room_ids = document.room_ids()
    room_of, last_seen = _rooms_reached(document, room_ids), [_last_seen(node) for node in nodes]
    tells_presence = any(time is not None and time >= FOREVER for time in last_seen)
    objects, gone = [], []
    for node, label, time in zip(nodes, _labels(document, nodes, source), last_seen, strict=True):
        box = _box(node, label, turn)
        if tells_presence and time is not None and time < FOREVER:
            gone.append(Skipped(id=box.id, label=label, reason=GONE, center=box.center))
        else:
            objects.append(structs.replace(box, room=room_of.get(node.id)))
    placed = [node for node in document.nodes if node.id in room_ids and None not in node.attributes.position]
    centers, leads_to = {node.id: vec3(turn @ node.position) for node in placed}, _room_edges(document, room_ids)
    rooms = {id: SceneRoom(room_ids[id], center, connections=tuple(leads_to[id])) for id, center in centers.items()}
    return SceneData(
        id=source.name,
        objects=tuple(objects),
        rooms=tuple(rooms.values()),
        skipped=tuple(gone),
        transform=as_transform(turn),
    )


def _room_edges(document: Document, room_ids: dict[int, str]) -> dict[int, list[str]]:
    leads_to = defaultdict(list)
    for edge in document.edges:
        if edge.source in room_ids and edge.target in room_ids:
            leads_to[edge.source].append(room_ids[edge.target])
    return leads_to


def _last_seen(node: Node) -> int | None:
    return max(node.attributes.last_observed_ns or (), default=None)


def _rooms_reached(document: Document, room_ids: dict[int, str]) -> dict[int, str]:
    """By each object's id: the room that it is linked to, or that most of its places are."""
    linked = defaultdict(list)
    for edge in document.edges:
        linked[edge.source].append(edge.target)
        linked[edge.target].append(edge.source)

    def rooms_of(id: int) -> list[str]:
        return [room_ids[other] for other in linked[id] if other in room_ids]

    places = {node.id: rooms_of(node.id) for node in document.nodes if node.layer == PLACES}
    found = {}
    for node in filter(lambda node: node.is_object, document.nodes):
        reached = rooms_of(node.id) or [room for other in linked[node.id] for room in places.get(other, ())]
        if reached:
            found[node.id] = Counter(reached).most_common(1)[0][0]
    return found


def _labels(document: Document, nodes: list[Node], source: Source) -> list[str]:
    has_table = bool(source.options.names.by_key)
    spaces = {key: dict(pairs) for key, pairs in document.metadata.labelspaces.items()} if document.metadata else {}
    is_clio = not spaces and any(node.layer == SEGMENTS and node.symbol.startswith("s(") for node in document.nodes)
    labels = []
    for node in nodes:
        number, name = node.attributes.semantic_label, node.attributes.name
        own_name = "" if re.fullmatch(r"[A-Za-z]?\(?\d*\)?", name) else name  # Hydra's default name is the symbol
        space = spaces.get(f"_l{node.layer}p{node.partition}") or spaces.get("OBJECTS")
        if number == UNSET or is_clio:
            labels.append(own_name)
        elif has_table:
            labels.append(str(number))
        else:
            labels.append(space.get(number, own_name) if space else own_name or str(number))
    if nodes and not any(labels):
        raise RoomgraphError(
            "its objects have no classes. Clio's have features or mask ids, and need naming first: "
            "write what each one is into its attribute `name`"
        )
    return labels


def _box(node: Node, label: str, turn: np.ndarray) -> SceneObject:
    box = node.attributes.bounding_box
    if box is None or box.type in ("INVALID", 0):
        return turned(SceneObject(node.id, label, node.position), turn)
    size = box.dimensions or vec3(np.subtract(box.max, box.min))
    middle = vec3(np.add(box.min, box.max) / 2)
    if box.type in ("AABB", 1):
        center = (box.world_P_center or node.position) if box.dimensions else middle
        return turned(SceneObject(node.id, label, center, size, centroid=node.position), turn)
    axes = rotation(structs.astuple(box.world_R_center or _Quaternion()))
    center = axes @ middle + (box.world_P_center or node.position)
    upright = oriented(node.id, label, turn @ center, (turn @ axes).T, size)
    return structs.replace(upright, centroid=vec3(turn @ node.position))
