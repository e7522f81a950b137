"""A robot walks through the example flat, and its graph fills in: python examples/walk.py

It writes the frames to walk.jsonl, which `roomgraph follow` reads, and draws walk.png. It needs the `view` extra.
"""

import json
import math
import random
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.image import imread

import roomgraph

FLAT = roomgraph.build(roomgraph.read(Path(__file__).with_name("flat.json")))
LABELS = sorted({o.label for o in FLAT.objects})
rng = random.Random(1)


def detect(room):
    """What a poor detector reports: 60% of the room's objects, 5 cm off, and one in ten under a wrong name."""
    detections = []
    for o in FLAT.objects_in(room):
        if rng.random() < 0.6:
            label = o.label if rng.random() < 0.9 else rng.choice(LABELS)
            center = [rng.gauss(number, 0.05) for number in o.center]
            detections.append({"label": label, "center": center, "size": o.size, "yaw": o.yaw})
    return detections


def picture(graph):
    plan = roomgraph.view.plan.figure(graph)
    plan.savefig("walk.png", dpi=80)
    return imread("walk.png")


mapper, frames, pictures = roomgraph.Mapper(id="walk"), [], []
for room in FLAT:
    reach = max(math.dist(o.center, room.center) for o in FLAT.objects_in(room)) + 0.5
    for _ in range(12):
        frames.append({"time": len(frames) / 2, "pose": room.center, "range": reach, "detections": detect(room)})
        mapper.observe(**frames[-1])
    graph = mapper.graph()
    print(", ".join(f"{own.id}: {own.type}" for own in graph))
    pictures.append(picture(graph))

Path("walk.jsonl").write_text("".join(json.dumps(frame) + "\n" for frame in frames))
sheet = Figure(figsize=(15, 3.6), layout="constrained")
for axes, image in zip(sheet.subplots(1, 3), pictures[::2], strict=True):
    axes.imshow(image)
    axes.axis("off")
sheet.savefig("walk.png")
