"""roomgraph view."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from roomgraph.api.graph import SceneGraph, load
from roomgraph.api.mapper import diff
from roomgraph.cli import options
from roomgraph.cli.console import complain, deliver
from roomgraph.cli.job import Job
from roomgraph.cli.opening import saved_graph
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.outputs import GRAPH, Output, is_graph
from roomgraph.core.scene import MIN_SCORE
from roomgraph.readers.options import read_options
from roomgraph.readers.source import Source

commands = typer.Typer()


@commands.command()
def view(
    graph: options.Graph,
    html: Annotated[
        Path | None, Option(help="Write one file that opens offline, and don't serve.", metavar="OUT")
    ] = None,
    out: Annotated[
        Path | None,
        Option("-o", "--out", help="Where Save writes; by default the graph's file, or NAME.graph.json for a scan."),
    ] = None,
    points: Annotated[Path | None, Option(help="The scan's cloud or folder, to draw its points.")] = None,
    host: Annotated[
        str, Option(help="The address to listen on. Whoever can reach it can change and save the graph.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8080,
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
    force: options.Force = False,
) -> None:
    """Look at the graph in 3D, search it and correct it."""
    from roomgraph.view.document import PAGE, page
    from roomgraph.view.points import read_points
    from roomgraph.view.viewer import Viewer
    from roomgraph.view.workspace import Workspace, check_writable

    given = read_options(format, labels, up, units, instance_field, class_field, frame, topic, fields, model_path)
    source, job = Source(graph, given), Job(single_room, min_score, model)
    saved = saved_graph(source, model)
    opened, is_scan = saved or job.build(source), saved is None
    cloud = read_points(Source(points, read_options()) if points else source, opened) if points or is_scan else None
    if points and cloud is None:
        raise RoomgraphError(f"{points}: there are no points in it")
    if html:
        return deliver(page(opened, cloud), Output(html, PAGE, [graph, points, labels], force))

    target = out or (Path(f"{source.name}.graph.json") if is_scan else graph)
    is_own_file = not is_scan and target.resolve() == graph.resolve()
    if out or is_scan:
        check_writable(target)
    earlier = None if is_own_file or force else _corrected_earlier(target, opened, model)
    if earlier:
        complain(f"going on from the corrections in {target}; --force starts over")
        opened = job._replace(previous=earlier).build(source) if is_scan else earlier
    Output(target, GRAPH, [] if is_own_file else [graph, points, labels], force, opened.corrections_seen).check()

    workspace = Workspace(opened, target, model, force and not is_own_file)
    viewer = Viewer(workspace, cloud, host, port)
    for notice in workspace.notices:
        complain(notice)
    print(f"Open {viewer.url} in a browser. Save writes {target}. Ctrl-C stops.", flush=True)
    with suppress(KeyboardInterrupt):
        viewer.server.serve_forever()
    viewer.close()
    if not workspace.is_saved:
        complain("there are unsaved corrections; they will be back when you run this command again")
    return None


def _corrected_earlier(target: Path, opened: SceneGraph, model: str | None) -> SceneGraph | None:
    """The graph that was saved there before, if it is of this place and has corrections that this one lacks."""
    if not is_graph(target):
        return None
    earlier = load(target, model=model)
    changes = diff(earlier, opened)
    is_this_place = len(changes.removed) + len(changes.moved) <= len(earlier.objects) / 2
    return earlier if is_this_place and earlier.corrections_seen > opened.corrections_seen else None
