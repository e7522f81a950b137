"""roomgraph build."""

import os
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from roomgraph.api.graph import load
from roomgraph.cli import options
from roomgraph.cli.console import STANDARD_OUTPUT, print_bytes, with_flags
from roomgraph.cli.job import Job, all_sources
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.outputs import GRAPH, STANDARD_INPUT, Output
from roomgraph.core.scene import MIN_SCORE
from roomgraph.readers.many import scene_paths
from roomgraph.readers.nav2 import map_picture, read_map
from roomgraph.readers.options import read_options

commands = typer.Typer()


@commands.command()
def build(
    inputs: Annotated[
        list[Path],
        Argument(help="Files, scan folders, folders of either, or - for JSONL on standard input.", metavar="INPUT..."),
    ],
    out: Annotated[
        str | None,
        Option(
            "-o",
            "--out",
            help="A .json file, a .jsonl file or folder/ for many scenes, or - for standard output.",
            metavar="OUT",
        ),
    ] = None,
    map: options.Map = None,
    previous: Annotated[
        Path | None,
        Option(help="An earlier graph of the place, whose ids and corrections go on. It may be OUT.", metavar="GRAPH"),
    ] = None,
    single_room: options.SingleRoom = False,
    min_score: options.MinScore = MIN_SCORE,
    model: options.Model = None,
    format: options.Format = None,
    labels: options.Labels = None,
    up: options.Up = None,
    units: options.Units = None,
    instance_field: options.InstanceField = None,
    class_field: options.ClassField = None,
    frame: options.Frame = None,
    topic: options.Topic = None,
    fields: options.Fields = None,
    model_path: options.ModelPath = None,
    merge: Annotated[bool, Option("--merge", help="Make one building of all the inputs, which share a frame.")] = False,
    jobs: Annotated[int | None, Option(help="Processes for many scenes; by default one a core.", min=1)] = None,
    force: options.Force = False,
) -> None:
    """Build the scene graph of each input, and print it as a tree."""
    job = Job(single_room, min_score, model, read_map(map) if map else None, load(previous) if previous else None)
    seen = job.previous.corrections_seen if job.previous else frozenset()
    given = read_options(format, labels, up, units, instance_field, class_field, frame, topic, fields, model_path)
    others = [*filter(None, [labels]), *([map, map_picture(map)] if map else [])]
    paths = [found for path in inputs for found in scene_paths(path) if found == path or found not in others]
    if not paths:
        raise RoomgraphError(f"{inputs[0]}: there are no scenes in it")
    target, needed = Path(out) if out else None, [*paths, *others, job.model().folder]
    to_folder = bool(out and target and target != STANDARD_OUTPUT and (out.endswith(("/", os.sep)) or target.is_dir()))
    if target and target != STANDARD_OUTPUT and not to_folder:
        Output(target, GRAPH, needed, force, seen).check()
        if target.suffix.lower() in (".csv", ".tsv", ".png", ".svg", ".pdf", ".html"):
            raise RoomgraphError(f"{target}: build writes JSON; `export`, `plot` and `view` write other formats")
        absent = [path for path in paths if path != STANDARD_INPUT and not path.exists()]
        if absent and target.is_file():
            raise RoomgraphError(f"{absent[0]}: no such file, so {target} is left as it was")

    sources = all_sources(paths, given)
    first = [] if STANDARD_INPUT in paths and not previous else list(islice(sources, 2))
    is_one_file = bool(target and target.suffix.lower() == ".json")
    merge = merge or (is_one_file and all(path.suffix.lower() == ".ifc" for path in inputs))
    if merge and to_folder:
        raise RoomgraphError("--merge makes one graph; give -o a file")
    if merge or (len(first) == 1 and not to_folder):
        graph = job.build(*chain(first, sources))
        if target == STANDARD_OUTPUT:
            return print_bytes(graph.to_json())
        if target:
            graph.save(target, force=force)
        return print(with_flags(str(graph)))

    from roomgraph.cli import batch

    if previous:
        raise RoomgraphError("--previous goes with one scene, and one file for its graph")
    if first and is_one_file and not to_folder:
        raise RoomgraphError(
            f"{target}: there are many scenes; write them to a .jsonl file, or to a folder/, or --merge them"
        )
    if batch.Batch(job, given, paths, needed, target, to_folder, force).run(chain(first, sources), jobs):
        raise typer.Exit(1)
    return None
