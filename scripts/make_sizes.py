"""Write the table of usual sizes and heights from the written rooms: python scripts/make_sizes.py"""

from collections import defaultdict

import numpy as np

from roomgraph import load_model
from roomgraph.research.generator.inventories import inventories
from roomgraph.vocabulary.labels import TABLES

TALL = 1.3  # metres: things are on the shelves of a taller anchor, not on its top
HEAD = """# Made by scripts/make_sizes.py from model-written rooms. In metres.
# thing | its box's diagonal | its box's height | the height of its centre above the floor | the spread of that
"""


def center_height(item, anchor):
    half, top = item.size[2] / 2, anchor.underside + anchor.size[2]
    if item.relation == "in" or (item.relation == "on" and anchor.size[2] > TALL):
        return anchor.underside + anchor.size[2] / 2
    if item.relation == "on":
        return top + half
    if item.relation == "above":
        return max(item.underside, min(top + 0.2, 2.0)) + half
    return item.underside + half


vocabulary, seen = load_model("open").vocabulary, defaultdict(list)
for room in inventories():
    for group in room.groups:
        for item in group.items:
            if thing := vocabulary.read(item.label).thing:
                seen[thing.names[0]].append(
                    (np.linalg.norm(item.size), item.size[2], center_height(item, group.items[0]))
                )
rows = []
for name, cases in sorted(seen.items()):
    diagonal, height, center = np.median(cases, axis=0)
    # A thing that was written down only once or twice may well stand elsewhere too.
    spread = np.sqrt((np.square(np.array(cases)[:, 2] - center).sum() + 0.3**2) / (len(cases) + 1))
    rows.append(f"{name} | {diagonal:.2f} | {max(height, 0.01):.2f} | {center:.2f} | {spread:.2f}\n")
(TABLES / "sizes.txt").write_text(HEAD + "".join(rows))
