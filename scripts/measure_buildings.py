"""The model card's figures for rooms among walls, floors, connections and routes.

python scripts/measure_buildings.py DATA [--model open] [--split val] [--houses 100]

DATA holds buildings/buildings.jsonl, buildings/hm3d_connected.jsonl and rooms/matterport3d.jsonl.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from statistics import mean

import networkx

import roomgraph
from roomgraph.research.evaluation.metrics import adjusted_rand_index
from roomgraph.research.evaluation.routes import evaluate_routes
from roomgraph.research.generator.walled import walled_building


def lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def houses(rooms):
    """Each house's rooms, and its objects with their true `room`."""
    by_place = defaultdict(list)
    for room in rooms:
        by_place[room["place"]].append(room)
    for own in (own for own in by_place.values() if len(own) > 1):
        members = [(room["id"], o) for room in own for o in room["objects"]]
        yield own, [box(o) | {"id": number, "room": id} for number, (id, o) in enumerate(members)]


def box(o):
    return {key: o[key] for key in ("id", "label", "center", "size", "yaw") if key in o}


def build(objects):
    return roomgraph.build({"objects": objects}, up="z", units="m", model=arguments.model)


def without_and_with_walls(objects):
    """The adjusted Rand index of each."""
    true = {o["id"]: o["room"] for o in objects if o["room"] is not None}
    walled = build([box(o) for o in objects])
    structure = {o.id for o in walled.structure}
    for graph in (build([box(o) for o in objects if o["id"] not in structure]), walled):
        members = [o for o in graph.objects if o.id in true]
        yield round(adjusted_rand_index([true[o.id] for o in members], [graph.room_of(o).id for o in members]), 3)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("--model", default="research")
parser.add_argument("--split", default="val")
parser.add_argument("--houses", type=int, default=100)
arguments = parser.parse_args()

for building in lines(arguments.data / "buildings" / "buildings.jsonl"):
    plain = [box(o) | {"label": o.get("thing") or o["label"], "room": o.get("true_room")} for o in building["objects"]]
    print(building["id"], "without and with walls:", *without_and_with_walls(plain))

scans = [room for room in lines(arguments.data / "rooms" / "matterport3d.jsonl") if room["split"] == arguments.split]
indices, on_their_floor = [], []
for rooms, objects in houses(scans):
    indices.append(list(without_and_with_walls(objects)))
    floors = {room["id"]: room["floor"] for room in rooms}
    on_their_floor += [room.floor == floors[room.id] for room in build(objects)]
print(
    f"Matterport3D, {len(indices)} houses, without and with walls:",
    *(f"{mean(own):.3f}" for own in zip(*indices, strict=True)),
)
print("  the walls' worst effects:", sorted(round(walled - bare, 3) for bare, walled in indices)[:4])
print(f"  on the right floor: {mean(on_their_floor):.1%} of {len(on_their_floor)} rooms")

right, listed, whole = 0, 0, []
for rooms, objects in houses(lines(arguments.data / "buildings" / "hm3d_connected.jsonl")):
    found = networkx.Graph({room.id: room.connections for room in build(objects)})
    true = networkx.Graph({room["id"]: room["connections"] for room in rooms}).subgraph(room["id"] for room in rooms)
    right += sum(found.has_edge(*edge) for edge in true.edges)
    listed += len(found.edges) + len(true.edges)
    whole.append(networkx.is_connected(found))
print(f"connections: F1 {200 * right / listed:.1f}; {sum(whole)} of {len(whole)} houses are one piece")

if arguments.houses:
    generated = (walled_building(1000 + seed) for seed in range(arguments.houses))
    print("generated houses:", evaluate_routes(generated, roomgraph.load_model(arguments.model)))
