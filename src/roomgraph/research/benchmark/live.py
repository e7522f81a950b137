"""The mapper: one frame and the graph after it, in a small map and a large one, and its memory over many frames."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from roomgraph.api.graph import build
from roomgraph.api.mapper import Mapper, diff
from roomgraph.core.scene import SceneObject
from roomgraph.geometry.tiles import tiles
from roomgraph.research.benchmark import samples
from roomgraph.research.benchmark.measure import Cost, Row, call, process
from roomgraph.research.evaluation.walks import frames_of

HOUSE, LARGE, IN_SIGHT = 400, 50_000, 48
"""Objects. Of those in sight a frame shows 60%, which with the false detections makes 30."""

_MANY_FRAMES = """
import sys, itertools, numpy, roomgraph
from roomgraph.research.benchmark.live import views, endless_walk
mapper = roomgraph.Mapper()
for number, frame in enumerate(itertools.islice(endless_walk(views(400)), int(sys.argv[1]))):
    mapper.observe(**frame, time=number / 10)
    if number % 100 == 0:
        mapper.graph()
"""


def views(objects: int) -> list[list[SceneObject]]:
    """A generated building's objects, in neighbouring groups that a sensor takes in at once."""
    things = [o for o in samples.building(objects).objects if o.label not in ("wall", "floor", "ceiling")]
    order = np.concatenate(tiles(np.array([o.center for o in things]) * [1, 1, 4], IN_SIGHT)).tolist()
    return [[things[row] for row in order[start : start + IN_SIGHT]] for start in range(0, len(order), IN_SIGHT)]


def endless_walk(groups: list[list[SceneObject]]) -> Iterator[dict[str, Any]]:
    labels, rng = sorted({o.label for group in groups for o in group}), np.random.default_rng(0)
    while True:
        for group in groups:
            yield from frames_of(group, labels, rng)


def _timed_walk(mapper: Mapper, groups: list[list[SceneObject]]) -> tuple[list[float], list[float]]:
    """The seconds that each frame took, and the graph after it."""
    frames, observing, asking = endless_walk(groups), [], []
    for _ in range(12 * len(groups)):
        frame, start = next(frames), time.perf_counter()
        mapper.observe(**frame)
        middle = time.perf_counter()
        mapper.graph()
        observing.append(middle - start)
        asking.append(time.perf_counter() - middle)
    return observing, asking


def _costs(objects: int) -> dict[str, Cost]:
    """The last eight views are walked, twice. The rest are mapped beforehand."""
    groups, mapper = views(objects), Mapper()
    for group in groups[:-8] * 3:
        mapper.observe([{"label": o.label, "center": o.center, "size": o.size} for o in group])
    mapper.graph()
    _timed_walk(Mapper(), groups[:2])  # to warm up
    observing, exploring = _timed_walk(mapper, groups[-8:])
    first = mapper.graph()
    observing_again, returning = _timed_walk(mapper, groups[-8:])
    return {
        "`observe` 30 detections with a pose, the median": Cost(statistics.median(observing + observing_again)),
        "`graph()` after each frame in new rooms, the median": Cost(statistics.median(exploring)),
        "the same, the mean": Cost(statistics.mean(exploring)),
        "`graph()` after each frame in known rooms, the median": Cost(statistics.median(returning)),
        "the same in known rooms, the mean": Cost(statistics.mean(returning)),
        "`diff`": call(lambda: diff(first, mapper.graph())),
    }


def mapper(folder: Path, scale: float, data: Path | None) -> Iterator[Row]:
    large = max(int(LARGE * scale), HOUSE + 100)
    small_costs, large_costs = _costs(HOUSE), _costs(large)
    for work, cost in large_costs.items():
        yield Row(f"{work}, {large:,} objects", cost, f"{HOUSE} objects", small_costs[work])
    scene = samples.building(HOUSE)
    graph = build(scene)
    again = call(lambda: build(scene, previous=graph))
    yield Row(f"`build` with `previous`, {HOUSE} objects", again, "without", call(lambda: build(scene)))


def many_frames(folder: Path, scale: float, data: Path | None) -> Iterator[Row]:
    many = int(1_000_000 * scale**2)
    costs = [process("-c", _MANY_FRAMES, frames, times=1) for frames in (many, many // 10)]
    yield Row(f"a process that maps one house from {many:,} frames", costs[0], f"{many // 10:,} frames", costs[1])
