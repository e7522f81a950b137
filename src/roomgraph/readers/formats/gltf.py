"""glTF and GLB: y up, in metres. A mesh states its bounds, so only walls need their triangles read."""

import struct
from functools import cache, partial
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct

from roomgraph.core import files, limits
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import SceneData, Vec3
from roomgraph.geometry.frames import Quaternion, as_transform, pose_matrix, rotation, shifted
from roomgraph.geometry.solids import box_corners, yaw_of
from roomgraph.readers.beside import Nearby
from roomgraph.readers.hierarchy import Node, check_depth, objects_in
from roomgraph.readers.source import Source

GLB = rb"glTF[\x01\x02]\0\0\0"
TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
TRIANGLES = 4

Index = Annotated[int, Meta(ge=0)]


class _Node(Struct):
    name: str = ""
    children: list[Index] = []
    mesh: Index | None = None
    matrix: Annotated[list[float], Meta(min_length=16, max_length=16)] | None = None
    translation: Vec3 = (0, 0, 0)
    rotation: Quaternion = (0, 0, 0, 1)
    scale: Vec3 = (1, 1, 1)
    extras: Any = None
    extensions: dict[str, Any] = {}


class _Primitive(Struct):
    attributes: dict[str, Index]
    indices: Index | None = None
    mode: int = TRIANGLES


class _Mesh(Struct):
    primitives: list[_Primitive]
    name: str = ""


class _Accessor(Struct, rename="camel"):
    component_type: int
    count: Index
    buffer_view: Index | None = None
    byte_offset: Index = 0
    normalized: bool = False
    min: list[float] | None = None
    max: list[float] | None = None


class _View(Struct, rename="camel"):
    buffer: Index
    byte_offset: Index = 0
    byte_stride: Index = 0
    extensions: dict[str, Any] = {}


class _Buffer(Struct):
    uri: str | None = None


class _Scene(Struct):
    nodes: list[Index] = []


class _Document(Struct, rename="camel"):
    asset: dict[str, Any]
    scene: Index = 0
    scenes: list[_Scene] = []
    nodes: list[_Node] = []
    meshes: list[_Mesh] = []
    accessors: list[_Accessor] = []
    buffer_views: list[_View] = []
    buffers: list[_Buffer] = []


def read(source: Source) -> SceneData:
    turn = source.options.turn("y")
    try:
        file = _File(source)
        root = Node("", children=[file.node(index, np.array(as_transform(turn)), 0) for index in file.roots()])
        objects = objects_in(root, source.options, source.options.unit or 1)
    except (LookupError, struct.error) as error:
        raise RoomgraphError(f"the glTF is damaged or cut short ({error})") from None
    return SceneData(id=source.name, objects=objects, transform=as_transform(turn), notes=tuple(file.notes))


class _File:
    def __init__(self, source: Source) -> None:
        self.source, self.nearby = source, Nearby([source.path.parent, *source.options.model_path])
        self.notes: dict[str, None] = {}
        self._json_end, self._visited = 0, set[int]()
        self.document = files.convert(self._json(), _Document)
        self._bounds, self._buffer = cache(self._bounds_of), cache(self._read_buffer)

    def _json(self) -> Any:
        if not self.source.head.startswith(b"glTF"):
            return self.source.json
        version, _, length = struct.unpack_from("<III", self.source.head, 4)
        if version != 2:
            raise RoomgraphError(f"this is glTF {version}; export it as glTF 2")
        limits.check(length, limits.TEXT_BYTES, "bytes of JSON")
        self._json_end = 20 + length
        return files.parse_json(files.decode(self._bytes(20, length)))

    def _bytes(self, start: int, length: int = -1) -> bytes:
        with self.source.open() as stream:
            stream.seek(start)
            return stream.read(length)

    def roots(self) -> list[int]:
        if self.document.scenes:
            return self.document.scenes[self.document.scene].nodes
        children = {child for node in self.document.nodes for child in node.children}
        return [index for index in range(len(self.document.nodes)) if index not in children]

    def node(self, index: int, parent: np.ndarray, depth: int) -> Node:
        check_depth(depth)
        if index in self._visited:
            raise RoomgraphError(f"the glTF is damaged: node {index} has two parents")
        self._visited.add(index)
        own = self.document.nodes[index]
        frame = parent @ _frame_of(own)
        node = Node(own.name, children=[self.node(child, frame, depth + 1) for child in own.children])
        extras = own.extras if isinstance(own.extras, dict) else {}
        node.is_group = extras.get("layer") in ("building", "floor", "room", "region")  # as roomgraph exports it
        if own.mesh is not None and (corners := self._bounds(own.mesh)) is not None:
            node.name = own.name or self.document.meshes[own.mesh].name or "unnamed"
            node.points, node.yaw = shifted(corners, frame), yaw_of(frame)
            node.triangles = partial(self._triangles, own.mesh, frame)
        if "EXT_mesh_gpu_instancing" in own.extensions:
            node.points = None
            self.notes["meshes that are placed by GPU instancing were left out"] = None
        return node

    def _bounds_of(self, mesh: int) -> np.ndarray | None:
        ends = []
        for primitive in self.document.meshes[mesh].primitives:
            if "POSITION" in primitive.attributes:
                own = self.document.accessors[primitive.attributes["POSITION"]]
                if not own.min or not own.max or len(own.min) != 3 or len(own.max) != 3:
                    raise RoomgraphError("the glTF is damaged: a mesh doesn't state its bounds")
                ends.append(_unpacked(np.array([own.min, own.max]), own))
        return box_corners(np.min(ends, (0, 1)), np.max(ends, (0, 1))) if ends else None

    def _triangles(self, mesh: int, frame: np.ndarray) -> np.ndarray | None:
        parts = []
        for primitive in self.document.meshes[mesh].primitives:
            if primitive.mode != TRIANGLES or "POSITION" not in primitive.attributes:
                continue
            points = self._array(primitive.attributes["POSITION"], 3)
            if points is None:
                self.notes["a mesh of walls is compressed or missing, so it is only a box"] = None
                return None
            order = np.arange(len(points)) if primitive.indices is None else self._array(primitive.indices, 1)
            if order is not None:
                parts.append(points[order.ravel().astype(int)[: order.size // 3 * 3]].reshape(-1, 3, 3))
        return shifted(np.concatenate(parts), frame) if parts else None

    def _array(self, index: int, width: int) -> np.ndarray | None:
        own = self.document.accessors[index]
        view = None if own.buffer_view is None else self.document.buffer_views[own.buffer_view]
        content = self._buffer(view.buffer) if view and not view.extensions else None
        if view is None or content is None:
            return None
        kind = np.dtype(TYPES[own.component_type])
        self.nearby.count(own.count * width * 8)
        strides = view.byte_stride or kind.itemsize * width, kind.itemsize
        try:
            return _unpacked(
                np.ndarray((own.count, width), kind, content, view.byte_offset + own.byte_offset, strides), own
            )
        except (TypeError, ValueError, OverflowError):
            raise RoomgraphError("the glTF is damaged or cut short: a mesh runs past its buffer") from None

    def _read_buffer(self, index: int) -> bytes | None:
        uri = self.document.buffers[index].uri
        if uri is None:
            self.nearby.count(len(self.source.content or b"") or self.source.path.stat().st_size)
            return self._bytes(self._json_end + 8)
        if uri.startswith("data:"):
            return files.convert(uri.partition(",")[2], bytes)
        path = self.nearby.find(uri, self.source.path.parent)
        return self.nearby.read(path) if path else None


def _frame_of(node: _Node) -> np.ndarray:
    if node.matrix:
        return np.reshape(node.matrix, (4, 4)).T
    return pose_matrix(rotation(node.rotation) * node.scale, node.translation)


def _unpacked(numbers: np.ndarray, accessor: _Accessor) -> np.ndarray:
    """Quantised positions are shares of their type's largest number."""
    kind = np.dtype(TYPES[accessor.component_type])
    return numbers / np.iinfo(kind).max if accessor.normalized and kind.kind != "f" else numbers
