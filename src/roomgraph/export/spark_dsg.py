"""Spark-DSG's JSON: a new graph, or the user's own with what roomgraph found added to it.

Regions go in a partition of the objects' layer. There an edge to an object is between siblings, so the object's place
stays its parent. The old encoding has no partitions, so there they get a layer below the objects, to the same end.
"""

import json
import math
from itertools import count, filterfalse
from pathlib import Path
from typing import Any

from msgspec import structs

from roomgraph.api.graph import SceneGraph
from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError, blaming
from roomgraph.core.files import StrPath
from roomgraph.core.nodes import Object, Room
from roomgraph.core.scene import Id, Vec3
from roomgraph.geometry.boxes import centroid_of
from roomgraph.readers.formats.spark_dsg import ROOMS, UNSET, Document

OBJECTS, PLACES, BUILDINGS = 2, 3, 5
OLD_REGIONS = 0
_NO_TURN = {"w": 1.0, "x": 0.0, "y": 0.0, "z": 0.0}
Json = dict[str, Any]


def dumps(graph: SceneGraph, into: StrPath | None = None) -> bytes:
    if into is None:
        builder, room_nodes = _new(graph)
        object_nodes = {
            o.id: builder.add("O", OBJECTS, _object(o, builder.label_number(o.label))) for o in graph.objects
        }
    else:
        with blaming(into):
            builder, room_nodes, object_nodes = _own(graph, files.read_json(Path(into)))
    for room in graph.rooms:
        if room.id not in room_nodes:
            room_nodes[room.id] = builder.add("R", ROOMS, _room(graph, room))
        attributes = room_nodes[room.id]["attributes"]
        attributes["name"] = room.type
        _annotate(attributes, id=room.id, type=room.type, confidence=room.confidence, floor=room.floor)
        attributes["metadata"]["roomgraph"]["passages"] = [structs.asdict(way) for way in graph.passages_of(room)]
    layer, partition = builder.region_layer()
    for region in graph.regions:
        node = builder.add("F", layer, _semantic("Semantic", region.affordance, region.centroid), partition)
        _annotate(node["attributes"], id=region.id, area=region.area, confidence=region.confidence)
        builder.link(room_nodes[region.room], node)
        for o in graph.children(region):
            builder.link(node, object_nodes[o.id])
            _annotate(
                object_nodes[o.id]["attributes"],
                id=o.id,
                region=region.id,
                holder=o.holder,
                affordances=o.affordances,
                common_rooms=o.common_rooms,
            )
            if into is None:
                builder.link(room_nodes[region.room], object_nodes[o.id])
    return json.dumps(builder.document, separators=(",", ":")).encode()


class _Builder:
    def __init__(self, document: Json) -> None:
        self.document = document
        self.used = {node["id"] for node in document["nodes"]}
        self.free = {letter: filterfalse(self.used.__contains__, count(ord(letter) << 56)) for letter in "OFRB"}
        self.is_old = "layer_ids" in document
        self.labels: dict[str, int] = {}

    def add(self, letter: str, layer: int, attributes: Json, partition: int = 0) -> Json:
        if self.is_old:
            box = attributes["bounding_box"] | {"min": [0, 0, 0], "max": [0, 0, 0]}
            attributes |= {"color": [0, 0, 0], "bounding_box": box, "semantic_label": 0}
        node = {"id": next(self.free[letter]), "layer": layer, "partition": partition, "attributes": attributes}
        self.document["nodes"].append(node)
        return node

    def link(self, source: Json, target: Json) -> None:
        info = {"type": "EdgeAttributes", "weight": 1.0, "weighted": False, "metadata": {}}
        self.document.setdefault("edges", []).append({"source": source["id"], "target": target["id"], "info": info})

    def label_number(self, label: str) -> int:
        if label not in self.labels:
            self.labels[label] = len(self.labels)
            self.document["metadata"]["labelspaces"]["_l2p0"].append([self.labels[label], label])
        return self.labels[label]

    def region_layer(self) -> tuple[int, int]:
        """Make room for the regions, and give their layer and partition."""
        if self.is_old:
            self.document["layer_ids"] = sorted({OLD_REGIONS, *files.convert(self.document["layer_ids"], list[int])})
            return OLD_REGIONS, 0
        taken = {node.get("partition", 0) for node in self.document["nodes"] if node["layer"] == OBJECTS}
        key = {"layer": OBJECTS, "partition": next(n for n in count(1) if n not in taken)}
        keys = self.document.setdefault("layer_keys", [])
        if key not in keys:
            keys.append(key)
        self.document.setdefault("layer_names", {})["REGIONS"] = key
        return OBJECTS, key["partition"]


def _new(graph: SceneGraph) -> tuple[_Builder, dict[Id, Json]]:
    layers = {"OBJECTS": OBJECTS, "AGENTS": OBJECTS, "PLACES": PLACES, "ROOMS": ROOMS, "BUILDINGS": BUILDINGS}
    builder = _Builder(
        {
            "SPARK_DSG_header": {"project_name": "main", "version": {"major": 1, "minor": 1, "patch": 2}},
            "directed": False,
            "multigraph": False,
            "layer_keys": [{"layer": layer, "partition": 0} for layer in sorted(set(layers.values()))],
            "layer_names": {name: {"layer": layer, "partition": 0} for name, layer in layers.items()},
            "metadata": {"labelspaces": {"_l2p0": []}},
            "nodes": [],
            "edges": [],
        }
    )
    building = builder.add(
        "B", BUILDINGS, _semantic("Semantic", str(graph.id), centroid_of(graph.objects) if graph.objects else (0, 0, 0))
    )
    rooms = {room.id: builder.add("R", ROOMS, _room(graph, room)) for room in graph.rooms}
    for room in graph.rooms:
        builder.link(building, rooms[room.id])
        for other in room.connections:
            if rooms[other]["id"] > rooms[room.id]["id"]:
                builder.link(rooms[room.id], rooms[other])
    return builder, rooms


def _own(graph: SceneGraph, document: Json) -> tuple[_Builder, dict[Id, Json], dict[Id, Json]]:
    checked = files.convert(document, Document)
    nodes = {node["id"]: node for node in document["nodes"]}
    if stranger := next((o for o in graph.objects if o.id not in nodes), None):
        raise RoomgraphError(f"the graph was not built from this file, which has no object {stranger.id!r}")
    earlier = {
        n.id
        for n in checked.nodes
        if n.symbol.startswith("F(") and "roomgraph" in (nodes[n.id]["attributes"].get("metadata") or {})
    }
    document["nodes"] = [node for node in document["nodes"] if node["id"] not in earlier]
    # The spark-dsg package refuses a file with an edge to a missing node, which Hydra can save.
    present = nodes.keys() - earlier
    document["edges"] = [e for e in document.get("edges", []) if e["source"] in present and e["target"] in present]
    return _Builder(document), {name: nodes[id] for id, name in checked.room_ids().items()}, nodes


def _annotate(attributes: Json, **facts: object) -> None:
    attributes["metadata"] = (attributes.get("metadata") or {}) | {"roomgraph": facts}


def _semantic(kind: str, name: str, position: Vec3) -> Json:
    return {
        "type": f"{kind}NodeAttributes",
        "name": name,
        "position": position,
        "color": {"r": 0, "g": 0, "b": 0, "a": 255},
        "bounding_box": {
            "type": "INVALID",
            "dimensions": [0, 0, 0],
            "world_P_center": position,
            "world_R_center": _NO_TURN,
        },
        "semantic_label": UNSET,
        "semantic_feature": {"rows": 0, "cols": 0, "data": None},
        "is_active": False,
        "is_predicted": False,
        "last_update_time_ns": 0,
    }


def _room(graph: SceneGraph, room: Room) -> Json:
    members = graph.objects_in(room)
    position = room.center or (centroid_of(members) if members else (0, 0, 0))
    return _semantic("Room", room.type, position) | {"semantic_class_probabilities": {}}


def _object(o: Object, label_number: int) -> Json:
    attributes = _semantic("Object", o.label, o.centroid or o.center)
    if o.size:
        turn = _NO_TURN | {"w": math.cos((o.yaw or 0) / 2), "z": math.sin((o.yaw or 0) / 2)}
        box = {
            "type": "RAABB" if o.yaw else "AABB",
            "dimensions": o.size,
            "world_P_center": o.center,
            "world_R_center": turn,
        }
        attributes["bounding_box"] = box
    return attributes | {
        "semantic_label": label_number,
        "mesh_connections": [],
        "registered": False,
        "world_R_object": _NO_TURN,
    }
