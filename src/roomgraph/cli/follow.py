"""roomgraph follow."""

import signal
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from roomgraph.cli import options
from roomgraph.cli.console import STANDARD_OUTPUT, complain, print_json, with_flags
from roomgraph.cli.opening import open_graph
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import MIN_SCORE
from roomgraph.fusion.config import MIN_SIGHTINGS
from roomgraph.pipeline.matching import TOLERANCE
from roomgraph.readers.options import read_options

commands = typer.Typer()


@commands.command()
def follow(
    input: Annotated[Path, Argument(help="A ROS bag, or frames as JSONL: a file, or -.", metavar="INPUT")],
    out: Annotated[
        Path,
        Option("-o", "--out", help="The graph's file. The state is kept beside it, in GRAPH.state.", metavar="GRAPH"),
    ],
    frame: options.Frame = None,
    topic: options.Topic = None,
    reach: Annotated[
        float | None,
        Option("--range", help="How far the sensor sees, in metres, where a frame doesn't say.", min=0.001),
    ] = None,
    min_score: Annotated[
        float | None, Option(help=f"Skip detections with a lower score; at first {MIN_SCORE}.")
    ] = None,
    min_sightings: Annotated[
        int | None, Option(help=f"In how many frames a thing must be seen; at first {MIN_SIGHTINGS}.", min=1)
    ] = None,
    model: options.Model = None,
    labels: options.Labels = None,
    up: options.Up = None,
    units: options.Units = None,
    force: Annotated[bool, Option("--force", help="Start a new map, over the files that are there.")] = False,
) -> None:
    """Keep a graph's file current from a moving sensor's detections. Run it again to go on."""
    from roomgraph.cli.follower import Follower, Settings

    if out == STANDARD_OUTPUT or out.is_dir():
        raise RoomgraphError("-o names the graph's file, such as house.json")
    given = read_options(labels=labels, up=up, units=units, frame=frame, topic=topic)
    follower = Follower(out, [input, labels], Settings(given, model, min_score, min_sightings, reach), force)
    signal.signal(signal.SIGTERM, follower.interrupt)
    signal.signal(signal.SIGINT, follower.interrupt)
    graph = follower.run(input)
    complain(follower.summary())
    print(with_flags(str(graph)))


@commands.command("diff")
def show_diff(
    old: Annotated[Path, Argument(help="The earlier graph, or scan.", metavar="OLD")],
    new: Annotated[Path, Argument(help="The later one.", metavar="NEW")],
    tolerance: Annotated[float, Option(help="A thing has moved if it has by more metres than this.")] = TOLERANCE,
    as_json: options.Json = False,
) -> None:
    """List what was added, removed and moved."""
    from roomgraph.api.mapper import diff

    changes = diff(open_graph(old), open_graph(new), tolerance=tolerance)
    print_json(changes) if as_json else print(changes)
