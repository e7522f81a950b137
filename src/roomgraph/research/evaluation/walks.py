"""A simulated robot's walks through whole houses, and how well a `Mapper` follows them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import mean
from typing import Any, NamedTuple

import numpy as np
from msgspec import structs

from roomgraph.api.graph import SceneGraph, build
from roomgraph.api.mapper import Mapper, diff
from roomgraph.api.scene import Scene
from roomgraph.core.scene import Id, SceneObject
from roomgraph.geometry.frames import vec3
from roomgraph.models.model import Model
from roomgraph.research.datasets.labelled import LabelledRoom, houses
from roomgraph.research.evaluation.metrics import adjusted_rand_index, percent
from roomgraph.research.evaluation.room_finding import as_one_scene
from roomgraph.vocabulary.things import is_living, is_small

NEAR = 0.25
"""A found object is a true one if it has its label and lies within so many metres."""
Rooms = list[list[SceneObject]]


class Detector(NamedTuple):
    noise: float = 0.05
    """In metres along each axis. Each side of a box is also off by a tenth."""
    seen: float = 0.6
    wrong_labels: float = 0.1
    false_detections: float = 0.05
    frames: int = 12


USUAL = Detector()


def rooms_in_walking_order(house: Sequence[LabelledRoom]) -> Rooms:
    """From the first room, always on to the nearest that is left."""
    scene, true_rooms = as_one_scene(house)
    by_room: dict[Id, list[SceneObject]] = {}
    for o, room in zip(scene.objects, true_rooms, strict=True):
        if not is_living(o.label):
            by_room.setdefault(room.scene.id, []).append(structs.replace(o, centroid=None))
    left, order = list(by_room.values()), Rooms()
    while left:
        here = _middle(order[-1] if order else left[0])
        order.append(left.pop(int(np.argmin([np.linalg.norm((_middle(own) - here) * [1, 1, 3]) for own in left]))))
    return order


def _middle(objects: Sequence[SceneObject]) -> np.ndarray:
    return np.mean([o.center for o in objects], axis=0)


def frames_of(
    room: list[SceneObject], labels: list[str], rng: np.random.Generator, detector: Detector = USUAL
) -> Iterator[dict[str, Any]]:
    """The keywords of `observe` for each frame. The sensor wanders about the room's middle, and its range takes in the
    whole room, and so things behind its walls too."""
    if not room:
        return
    center = np.array([o.center for o in room])
    low, high = center.min(0) - 0.3, center.max(0) + 0.3
    for _ in range(detector.frames):
        detections = []
        for o in (o for o in room if rng.random() < detector.seen):
            label = labels[rng.integers(len(labels))] if rng.random() < detector.wrong_labels else o.label
            size = o.size and (o.size * rng.lognormal(0, 0.1, 3)).tolist()
            detections.append({"label": label, "center": rng.normal(o.center, detector.noise).tolist(), "size": size})
        for _ in range(rng.binomial(len(detections), detector.false_detections)):
            label, size = labels[rng.integers(len(labels))], room[rng.integers(len(room))].size
            detections.append({"label": label, "center": rng.uniform(low, high).tolist(), "size": size})
        pose = center.mean(0) + rng.uniform(-0.2, 0.2, 3) * (high - low)
        reach = float(np.linalg.norm(center - pose, axis=1).max() + 0.3)
        yield {"detections": detections, "pose": pose.tolist(), "range": reach}


def walk(mapper: Mapper, rooms: Rooms, rng: np.random.Generator, detector: Detector = USUAL) -> list[SceneGraph]:
    """The graph after each room. It is asked for after every frame, as a robot would."""
    labels, graphs = sorted({o.label for room in rooms for o in room}), []
    for room in rooms:
        for frame in frames_of(room, labels, rng, detector):
            mapper.observe(**frame)
            mapper.graph()
        graphs.append(mapper.graph())
    return graphs


def pairs_of(found: Sequence[Any], true: Sequence[Any], by_label: bool = True) -> list[tuple[Any, Any]]:
    """The most pairs, one to one, of a found object and a true one."""
    from scipy.optimize import linear_sum_assignment
    from scipy.spatial.distance import cdist

    if not found or not true:
        return []
    apart = cdist([o.center for o in found], [o.center for o in true])
    if by_label:
        apart += np.array([o.label for o in found])[:, None] != np.array([o.label for o in true])
    rows, columns = linear_sum_assignment(np.where(apart < NEAR, apart, 1e3))
    return [(found[a], true[b]) for a, b in zip(rows, columns, strict=True) if apart[a, b] < NEAR]


def rearranged(rooms: Rooms, rng: np.random.Generator) -> tuple[Rooms, list[SceneObject], list[SceneObject]]:
    """With a tenth of the small things changed. Also gives the removed, and the moved where they now are."""
    small = [o for room in rooms for o in room if is_small(o.label)]
    chosen = [small[row] for row in rng.permutation(len(small))[: round(len(small) / 10)]]
    after, moved = [[o for o in room if o not in chosen] for room in rooms], []
    for o in chosen[::2]:
        spots = [(number, other) for number, room in enumerate(rooms) for other in room]
        spots = [spot for spot in spots if np.linalg.norm(np.subtract(spot[1].center, o.center)) > 1]
        if spots:
            number, beside = spots[rng.integers(len(spots))]
            moved.append(structs.replace(o, center=vec3(beside.center + rng.uniform([-0.3, -0.3, 0], 0.3))))
            after[number].append(moved[-1])
    return after, [o for o in chosen if o.id not in {own.id for own in moved}], moved


def _kept(old: SceneGraph, new: SceneGraph) -> list[bool]:
    """For each object of both, whether its room has the same id."""
    room_now = {o.id: new.room_of(o).id for o in new.objects}
    return [room_now[o.id] == old.room_of(o).id for o in old.objects if o.id in room_now]


def _index(graph: SceneGraph, pairs: Sequence[tuple[Any, Any]], true_room: dict[Id, int]) -> float:
    return adjusted_rand_index([true_room[true.id] for _, true in pairs], [graph.room_of(o).id for o, _ in pairs])


def score_walks(labelled: Sequence[LabelledRoom], model: Model, seed: int = 0) -> dict[str, Any]:
    rng = np.random.default_rng(seed)
    objects, noisy, changes = np.zeros(2), np.zeros(2), np.zeros(2)  # twice the hits, and found plus true
    kept, kept_under_noise, indices, indices_at_once = list[bool](), list[bool](), [], []
    for house in houses(labelled):
        rooms = rooms_in_walking_order(house)
        true = [o for room in rooms for o in room]
        true_room = {o.id: number for number, room in enumerate(rooms) for o in room}
        mapper = Mapper(model=model)
        graphs = walk(mapper, rooms, rng)
        last, pairs = graphs[-1], pairs_of(graphs[-1].objects, true)
        objects += 2 * len(pairs), len(last.objects) + len(true)
        kept += [same for old, new in pairwise(graphs) for same in _kept(old, new)]
        indices.append(_index(last, pairs, true_room))

        scene = Scene(objects=tuple(true), up_known=True, units_known=True)
        at_once = build(scene, model=model)
        indices_at_once.append(_index(at_once, [(o, o) for o in at_once.objects], true_room))
        shaken = tuple(structs.replace(o, center=vec3(rng.normal(o.center, 0.02))) for o in true)
        kept_under_noise += _kept(at_once, build(structs.replace(scene, objects=shaken), model=model, previous=at_once))

        after, removed, moved = rearranged(rooms, rng)
        found = diff(last, walk(mapper, after, rng)[-1])
        hits = len(pairs_of(found.removed, removed)) + len(pairs_of([move.new for move in found.moved], moved))
        changes += 2 * hits, len(found.added + found.removed) + len(found.moved) + len(removed + moved)

        if any(o.size for o in true):
            last = walk(Mapper(model=model), rooms, rng, Detector(noise=0.15))[-1]
            noisy += 2 * len(pairs_of(last.objects, true)), len(last.objects) + len(true)
    return {
        "houses": len(indices),
        "object_f1": percent(*objects.tolist()),
        "object_f1_with_15_cm": percent(*noisy.tolist()),
        "room_ids_kept": percent(sum(kept), len(kept)),
        "room_ids_kept_under_2_cm": percent(sum(kept_under_noise), len(kept_under_noise)),
        "adjusted_rand_index": round(mean(indices), 3) if indices else None,
        "that_of_one_build": round(mean(indices_at_once), 3) if indices else None,
        "changes_f1": percent(*changes.tolist()),
    }
