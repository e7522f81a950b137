"""Scenes and tools that the tests share."""

import json
import math
import re
import subprocess
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
import shapely

from roomgraph import Scene
from roomgraph.research.generator import places
from roomgraph.vocabulary.labels import normalize

ROOT = Path(__file__).parents[1]
FLAT = ROOT / "examples" / "flat.json"
STORED = ROOT / "tests" / "stored"


def run(*arguments, ok=True, **options):
    """The command line, in a process of its own."""
    command = [sys.executable, "-m", "roomgraph", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert "Traceback" not in done.stderr
    assert (done.returncode == 0) == ok, done.stderr
    return done


def thing(id, label, center, size=None, **more):
    return {"id": id, "label": label, "center": center, "size": size, **more}


def bathroom(**more):
    return [
        thing(1, "toilet", [0.4, 0.4, 0.4], [0.4, 0.7, 0.8], **more),
        thing(2, "toilet paper", [0.1, 0.5, 0.7], [0.1, 0.1, 0.1], **more),
        thing(3, "sink", [1.8, 0.25, 0.8], [0.6, 0.45, 0.2], **more),
        thing(4, "mirror", [1.8, 0.05, 1.5], [0.6, 0.05, 0.7], **more),
        thing(5, "shower", [0.5, 2.2, 1.0], [0.9, 0.9, 2.0], **more),
    ]


def unseen_flat(seed):
    """The rooms of a generated flat that no training run has."""
    return places.building(-1 - seed, "flat", scanned=False)


def partition(graph):
    """What a graph says, apart from where things are."""
    return {
        (
            graph.parent(region).type,
            frozenset(o.id for o in graph.objects_in(graph.parent(region))),
            region.affordance,
            frozenset(o.id for o in graph.children(region)),
        )
        for region in graph.regions
    }


PLANS = {
    "grid": [[(x, y), (x + 4, y), (x + 4, y + 3.5), (x, y + 3.5)] for x in (0, 4, 8) for y in (0, 3.5)],
    "L-shaped": [
        [(0, 0), (8, 0), (8, 3), (3, 3), (3, 8), (0, 8)],
        [(3, 3), (8, 3), (8, 5.5), (3, 5.5)],
        [(3, 5.5), (8, 5.5), (8, 8), (3, 8)],
    ],
    "slanted": [
        [(0, 0), (3, 0), (5, 5), (0, 5)],
        [(3, 0), (9, 0), (7.5, 5), (5, 5)],
        [(9, 0), (12, 1), (11, 6), (7.5, 5)],
    ],
    "corridor": [
        [(0, 3), (9, 3), (9, 4.2), (0, 4.2)],
        *([(x, y), (x + 3, y), (x + 3, y + 3), (x, y + 3)] for x in (0, 3, 6) for y in (0, 4.2)),
    ],
}


def wall(id, a, b, z=0.0, label="wall"):
    (dx, dy), (x, y) = np.subtract(b, a), np.add(a, b) / 2
    return thing(id, label, [x, y, z + 1.25], [np.hypot(dx, dy), 0.1, 2.5], yaw=np.arctan2(dy, dx))


def ring(width, depth, z=0.0):
    corners = [(0, 0), (width, 0), (width, depth), (0, depth), (0, 0)]
    return [wall(f"ring{z}-{n}", a, b, z) for n, (a, b) in enumerate(pairwise(corners))]


def two_rooms(*between):
    """A bathroom and a bedroom in a ring of 7 by 3 m, and what stands between them, at about x = 3."""
    bedroom = [thing(8, "nightstand", [6.7, 2.2, 0.25], [0.4, 0.4, 0.5]), thing(9, "bed", [5.9, 1, 0.3], [2, 1.6, 0.6])]
    return {"objects": [*ring(7, 3), *bathroom(), *bedroom, *between]}


def two_storeys(*more):
    """A living room under a bedroom, each 7 by 4 m."""
    below = [thing(1, "sofa", [1.2, 0.6, 0.4], [2, 0.9, 0.8]), thing(2, "coffee table", [1.2, 1.6, 0.2], [1, 0.6, 0.4])]
    above = [thing(3, "bed", [1.2, 1, 3.3], [2, 1.6, 0.6]), thing(4, "nightstand", [0.4, 2.1, 3.25], [0.4, 0.4, 0.5])]
    return {"objects": [*ring(7, 4), *ring(7, 4, 3.0), *below, *above, *more]}


def pieces(graph):
    """The sets of rooms that passages join."""
    piece = {room.id: frozenset([room.id]) for room in graph}
    for a, b in (passage.rooms for passage in graph.passages):
        piece |= dict.fromkeys(piece[a] | piece[b], piece[a] | piece[b])
    return set(piece.values())


def write_map(folder, is_taken, *, size=(8, 4), origin=(-0.5, -0.5, 0), unknown=None, more=""):
    """A nav2 map with cells of 5 cm. The two functions take arrays of x and y."""
    from PIL import Image

    across, up = np.meshgrid(*(np.arange(0.025, length, 0.05) for length in size))
    xy = (across + 1j * up) * np.exp(1j * origin[2]) + complex(*origin[:2])
    shades = np.where(is_taken(xy.real, xy.imag), 0, 254).astype(np.uint8)
    if unknown:
        shades[unknown(xy.real, xy.imag)] = 205
    Image.fromarray(shades[::-1]).save(folder / "map.pgm")
    (folder / "map.yaml").write_text(f"image: map.pgm\nresolution: 0.05\norigin: {list(origin)}\n{more}")
    return folder / "map.yaml"


def mapped_walls(x, y):
    """Those of `two_rooms`, with a doorway from y = 1.2 to 2.1."""
    return (x < 0.05) | (x > 6.95) | (y < 0.05) | (y > 2.95) | ((abs(x - 3) < 0.06) & (abs(y - 1.65) > 0.45))


def walled_flat(plan, seed, z=0.0):
    """Walls that stop short of their corners, and the same kinds of furniture on both sides of them."""
    rng = np.random.default_rng(seed)
    angle = rng.uniform(0, np.pi)
    rooms = [np.array(room) @ [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]] for room in PLANS[plan]]
    objects, truth = [], {}
    for number, corners in enumerate(rooms):
        for a, b in pairwise([*corners, corners[0]]):
            step = (b - a) / np.linalg.norm(b - a)
            objects.append(
                wall(f"w{z}-{len(objects)}", a + step * rng.uniform(0, 0.12), b - step * rng.uniform(0, 0.12), z)
            )
        ring = shapely.Polygon(corners).buffer(-rng.uniform(0.2, 0.35)).exterior
        for share in rng.random(12):
            point = ring.interpolate(share, normalized=True)
            truth[id := f"o{z}-{len(objects)}"] = (z, number)
            label = str(rng.choice(["shelf", "chair", "cabinet", "desk", "sofa"]))
            objects.append(thing(id, label, [point.x, point.y, z + 0.45], [0.4, 0.4, 0.9]))
    return objects, truth


def share_in_the_right_room(graph, truth):
    found = {id: graph.room_of(graph.object(id)).id for id in truth}
    pairs = Counter((truth[id], found[id]) for id in truth).most_common()
    matched = {}
    for (true, room), count in pairs:
        if true not in matched and room not in {r for r, _ in matched.values()}:
            matched[true] = room, count
    return sum(count for _, count in matched.values()) / len(truth)


def turned(objects, angle):
    cos, sin = math.cos(angle), math.sin(angle)
    turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    return [o | {"center": turn @ o["center"], "yaw": o.get("yaw", 0) + angle} for o in objects]


def saying(content, **more):
    return {"choices": [{"message": {"role": "assistant", "content": content, **more}, "finish_reason": "stop"}]}


SCENE = Scene.from_dict({"objects": bathroom()})


def same_boxes(scene, sizes=True):
    assert [normalize(o.label) for o in scene.objects] == [o.label for o in SCENE.objects]
    assert np.allclose([o.center for o in scene.objects], [o.center for o in SCENE.objects], atol=1e-4)
    assert not sizes or np.allclose([o.size for o in scene.objects], [o.size for o in SCENE.objects], atol=1e-4)


BATHROOMS = ["0ad2d3a1-79e2-2212-9b99-a96495d9f7fe", "0ad2d3a7-79e2-2212-9a1b-8737842a24e2"]


HOSTILE = r"<script>window.ran=1</script><img src=x onerror=window.ran=1> **b** $\x$"


def flat_objects(ids=True):
    """The example flat's, without its walls."""
    objects = [o for o in json.loads(FLAT.read_text())["objects"] if o["label"] != "wall"]
    return objects if ids else [{key: o[key] for key in o if key != "id"} for o in objects]


def house_objects(seed, kind="flat"):
    """Those of a generated building, without walls or rooms."""
    found = [o for room in places.building(-1 - seed, kind, scanned=False) for o in room.scene.objects]
    found = [o for o in found if normalize(o.label) not in ("wall", "floor", "ceiling")]
    return [thing(id, o.label, o.center, o.size, yaw=o.yaw) for id, o in enumerate(found)]


def shaken(objects, metres, seed=0):
    rng = np.random.default_rng(seed)
    return [o | {"center": rng.normal(o["center"], metres).tolist()} for o in objects]


def renumbered(objects, seed=0):
    order = np.random.default_rng(seed).permutation(len(objects)).tolist()
    return [o | {"id": number} for o, number in zip(objects, order, strict=True)]


def room_ids(graph):
    return {o.id: graph.room_of(o).id for o in graph.objects}


def mutate(content, rng):
    spot = rng.randrange(min(len(content), rng.choice([300, 10**9])))
    tokens = list(re.finditer(rb'-?\d[\d.]*|"\w+"|\[[^\[\]]*\]|\{[^{}]*\}', content[:9000])) or [re.match(b"", content)]
    token = rng.choice(tokens)
    odd = rng.choice(
        [b"-1", b"0", b"1e999", b"1e300", b"NaN", b"null", b'""', b"[]", b"{}", b"9" * 25, b"true", b'"\\ud800"', b""]
    )
    return rng.choice(
        [
            content[:spot],
            content[:spot] + rng.randbytes(1) + content[spot + 1 :],
            content[:spot] + content[spot + rng.randint(1, 40) :],
            content[:spot] + content[max(spot - 40, 0) :],
            *[content[: token.start()] + odd + content[token.end() :]] * 4,
        ]
    )
