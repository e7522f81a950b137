"""Large inputs, and each feature at its usual size beside ten times that."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path
from typing import get_args

from roomgraph import export
from roomgraph.api.graph import SceneGraph, build, load
from roomgraph.api.scene import Scene, read
from roomgraph.core.errors import RoomgraphError
from roomgraph.research.benchmark import samples
from roomgraph.research.benchmark.measure import Cost, Row, call, command, process
from roomgraph.research.generator import places

HOUSE = 400

_MASK_PER_OBJECT = """
import sys, numpy, plyfile
vertex = plyfile.PlyData.read(sys.argv[1])["vertex"]
xyz, instance = numpy.column_stack([vertex[axis] for axis in "xyz"]), numpy.array(vertex["instance"])
for id in numpy.unique(instance):
    mask = instance == id
    points = xyz[mask]
    box = points.min(0), points.max(0), points.mean(0), numpy.bincount(vertex["label"][mask]).argmax()
"""


def _tenfold(work: str, unit: str, usual: int, cost_at: Callable[[int], Cost]) -> Row:
    return Row(f"{work}, {10 * usual:,} {unit}", cost_at(10 * usual), f"{usual:,} {unit}", cost_at(usual))


def large_ply(folder: Path, scale: float, data: Path | None) -> Iterator[Row]:
    table, names = samples.cloud(samples.building(60), int(10_000_000 * scale))
    path = samples.write_ply(folder / "large.ply", table)
    ours = process("-c", f"import sys, roomgraph; roomgraph.read(sys.argv[1], labels={names!r})", path)
    work = f"a process that reads a PLY of {len(table):,} points and 60 objects ({path.stat().st_size / 1e6:,.0f} MB)"
    if find_spec("plyfile"):  # it is GPL, so no extra installs it
        yield Row(work, ours, "plyfile, and a mask per object", process("-c", _MASK_PER_OBJECT, path))
    else:
        yield Row(work, ours, "itself, since plyfile is not installed", ours)


def batch(folder: Path, scale: float, data: Path | None) -> Iterator[Row]:
    lines = [json.dumps(room.scene.to_dict()) + "\n" for room in places.rooms(500, seed=8)]

    def cost_at(rooms: int) -> Cost:
        with (folder / "rooms.jsonl").open("w") as stream:
            stream.writelines(islice(cycle(lines), rooms))
        return command("build", folder / "rooms.jsonl", "-o", folder / f"{rooms}.jsonl", times=1)

    yield _tenfold("`roomgraph build` on JSONL", "rooms", int(10_000 * scale), cost_at)


def large_building(folder: Path, scale: float, data: Path | None) -> Iterator[Row]:
    def cost_at(objects: int) -> Cost:
        path = samples.WRITERS["scene"](samples.building(objects), folder)
        return command("build", path, "-o", folder / "building.json", times=1)

    yield _tenfold("`roomgraph build`, finding the rooms", "objects", int(10_000 * scale), cost_at)


def crowded(folder: Path, scale: float, data: Path | None) -> Iterator[Row]:
    """Scenes in which everything lies on everything else, so that work on pairs would be quadratic."""
    cases: dict[str, tuple[Callable[[int], Scene], int]] = {
        "copies of four walls": (samples.repeated_walls, 800),
        "objects in given rooms that overlap, with doors": (partial(samples.heap, rooms_given=True), 640),
        "objects of rooms that overlap, with walls": (partial(samples.heap, rooms_given=False), 4800),
    }
    for name, (make, usual) in cases.items():
        usual = max(int(usual * scale), 40)
        costs = {size: call(partial(build, make(size)), times=1) for size in (usual, 10 * usual)}
        yield _tenfold("`build`", name, usual, costs.__getitem__)


def readers(folder: Path, scale: float, data: Path | None) -> Iterator[Row]:
    def cost_at(name: str, objects: int) -> Cost:
        path = samples.WRITERS[name](samples.building(objects), folder)
        return call(partial(read, path, labels=folder / "names.json" if name in ("ply", "pcd", "npz") else None))

    for name in samples.WRITERS:
        yield _tenfold(f"`read` {name}", "objects", max(int(HOUSE * scale), 10), partial(cost_at, name))


def _across(graph: SceneGraph) -> object:
    """From the first room to the last object. To find that there is no way is as much work."""
    with suppress(RoomgraphError):
        return graph.route(graph.rooms[0].center or (0, 0, 0), graph.objects[-1].id)
    return None


def graphs(folder: Path, scale: float, data: Path | None) -> Iterator[Row]:
    from roomgraph.drawing.plan import as_picture, draw_plan

    usual = max(int(HOUSE * scale), 20)
    built = {size: build(samples.building(size)) for size in (usual, 10 * usual)}
    for size, graph in built.items():
        graph.save(folder / f"{size}.json")
    uses: dict[str, Callable[[SceneGraph], object]] = {
        "`find` a thing": lambda graph: graph.find("shampoo"),
        "`find` a task": lambda graph: graph.find("wash my hands"),
        "`find` a sentence": lambda graph: graph.find("the lamp on the table nearest the window"),
        "`find` a home": lambda graph: graph.find("put this book away"),
        "`find`, the first in a graph": lambda graph: graph.replace().find("shampoo"),
        "`route`": _across,
        "`route`, the first in a graph": lambda graph: _across(graph.replace()),
        "`load`": lambda graph: load(folder / f"{len(graph.objects) + len(graph.structure) + len(graph.skipped)}.json"),
        **{f"`export` {name}": partial(export.dumps, to=name) for name in get_args(export.ExportFormat)},
        "`to_text` with a budget": lambda graph: graph.to_text(1000, "where is the shampoo?"),
        "`plot`": lambda graph: as_picture(draw_plan(graph), "png"),
    }
    for name, use in uses.items():
        costs = {size: call(partial(use, graph)) for size, graph in built.items()}
        yield _tenfold(name, "objects", usual, costs.__getitem__)
    for name, *rest in (("find", "shampoo"), ("export", "--to", "csv"), ("plot", "-o", str(folder / "plan.png"))):
        costs = {size: command(name, folder / f"{size}.json", *rest) for size in built}
        yield _tenfold(f"`roomgraph {name}`", "objects", usual, costs.__getitem__)
