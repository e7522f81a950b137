"""Plot generated rooms, and real ones of the same types beside them: python scripts/plot_generated.py OUT.png [DATA]

DATA holds rooms/ and labels/regions.jsonl. Its rooms may not be published, so the docs' picture is made without it.
Colours are the true regions' affordances. The last row has whole buildings, by storey, with a colour for each room.
"""

import sys
from pathlib import Path
from random import Random

import matplotlib.pyplot as plt
from matplotlib.patches import Polygon

from roomgraph.core.classes import areas, standard_types
from roomgraph.geometry.boxes import Boxes
from roomgraph.research.datasets.labelled import read_rooms
from roomgraph.research.generator import places

TYPES = ["bedroom", "living room", "kitchen", "bathroom", "office", "meeting room"]
WORKPLACES = ["patient room", "shop", "warehouse", "laboratory", "workshop", "classroom"]


def draw(axes, room, color=None):
    colors = {id: color or areas()[region.affordance].color for region in room.truth.regions for id in region.objects}
    objects = [o for o in room.scene.objects if o.id in colors and o.label != "misc"]
    for o, corners in zip(objects, Boxes.of(objects).corners(0.05), strict=True):
        axes.add_patch(Polygon(corners, facecolor=colors[o.id], edgecolor="black", linewidth=0.3, alpha=0.55))
        if not color and max(o.size or [1]) > 0.5:
            axes.text(*o.center[:2], o.label, fontsize=5, ha="center", va="center")
    if color:
        axes.text(*Boxes.of(objects).center.mean(0)[:2], room.truth.room_type, fontsize=7, ha="center")
    axes.autoscale()


def row_of(rooms, types, title, row):
    for axes, kind in zip(row, types, strict=True):
        draw(axes, rng.choice([r for r in rooms if r.truth.regions and kind in standard_types(r.truth.room_type)]))
        axes.set_title(f"{kind}, {title}", fontsize=8)


rng, exact = Random(0), places.rooms(600, scanned=False)
figure, grid = plt.subplots(4, len(TYPES), figsize=(18, 12), layout="constrained", subplot_kw={"aspect": "equal"})
row_of(exact, TYPES, "as furnished", grid[0])
row_of(places.rooms(200), TYPES, "as scanned", grid[1])
if len(sys.argv) > 2:
    data = Path(sys.argv[2])
    real = read_rooms(
        [data / "rooms" / f"{n}.jsonl" for n in ("scannet", "matterport3d")], data / "labels/regions.jsonl"
    )
    row_of([room for room in real if room.split == "train"], TYPES, "real", grid[2])
else:
    row_of(exact, WORKPLACES, "as furnished", grid[2])
storeys = [("flat", 0), ("house", 0), ("house", 1), ("offices", 0), ("hospital", 0), ("works", 0)]
for axes, (kind, storey) in zip(grid[3], storeys, strict=True):
    for number, room in enumerate(places.building(1, kind, scanned=False)):
        if round(Boxes.of(room.scene.objects).floor_height() / 3) == storey:
            draw(axes, room, f"C{number}")
    axes.set_title(f"{kind}, storey {storey}", fontsize=8)
for axes in grid.flat:
    axes.tick_params(labelsize=6)
figure.savefig(sys.argv[1], dpi=100)
