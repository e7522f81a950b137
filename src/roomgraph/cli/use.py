"""The commands that take a graph."""

from pathlib import Path
from typing import Annotated, cast

import typer
from typer import Argument, Option

from roomgraph import export as exports
from roomgraph.api.graph import SceneGraph, load
from roomgraph.cli import options
from roomgraph.cli.console import STANDARD_OUTPUT, deliver, guard, print_json, with_flags
from roomgraph.cli.job import Job
from roomgraph.core.errors import RoomgraphError, blaming
from roomgraph.core.outputs import is_graph
from roomgraph.core.text import one_line
from roomgraph.pipeline.config import MIN_SCORE
from roomgraph.query import ask as asking
from roomgraph.query.ask import BUDGET
from roomgraph.query.chat import connect
from roomgraph.query.prompt import describe
from roomgraph.readers.options import read_options
from roomgraph.readers.source import Source
from roomgraph.view.plan import figure

commands = typer.Typer()


def saved_graph(source: Source, model: str | None) -> SceneGraph | None:
    """The graph in the file, or None if it holds a scan."""
    if is_graph(source.path):
        return load(source.path, model=model)
    with blaming(source):  # another program may have sorted a graph's keys
        is_json = source.path.is_file() and source.start.startswith(b"{") and not source.is_jsonl
        is_sorted_graph = is_json and source.json.get("format") == "roomgraph"
    return load(source.path, model=model) if is_sorted_graph else None


def open_graph(path: Path, model: str | None = None) -> SceneGraph:
    """The graph in a file, or that of the scan there."""
    source = Source(path, read_options())
    try:
        return saved_graph(source, model) or Job(model_name=model).build(source)
    except RoomgraphError as error:
        if "--" not in with_flags(str(error)).removeprefix(str(path)):
            raise
        raise RoomgraphError(f"{error} (in `roomgraph build`, which makes the graph to give here)") from None


@commands.command()
def find(
    graph: options.Graph,
    query: Annotated[str, Argument(help='A thing ("shampoo") or a task ("wash my hands").')],
    top: Annotated[int, Option(help="How many places to list.", min=1)] = 5,
    as_json: options.Json = False,
    model: options.Model = None,
) -> None:
    """Find a thing, seen or not, or a place for a task."""
    opened = open_graph(graph, model)
    places = opened.find(query, top)
    if as_json:
        return print_json(places)
    for rank, place in enumerate(places, 1):
        where = f"{opened.room(place.room).type} [{place.room}] > {opened.region(place.region).area}"
        what = "{} [{}] at ({:.2f}, {:.2f}, {:.2f})".format(
            opened.object(place.object).label, place.object, *place.position
        )
        print(one_line(f"{rank}. {place.score:4.0%}  {where} > {what}: {place.reason}"))
    if not places:
        print(one_line(f"I don't know where to find {query!r}."))
    return None


@commands.command()
def ask(
    graph: options.Graph,
    question: str,
    endpoint: Annotated[
        str | None,
        Option(help="An OpenAI-compatible URL. There is no default.", envvar="ROOMGRAPH_ENDPOINT", metavar="URL"),
    ] = None,
    llm: Annotated[
        str | None,
        Option("--llm", "--model", help="The language model's name there.", envvar="ROOMGRAPH_LLM", metavar="NAME"),
    ] = None,
    budget: Annotated[int, Option(help="The most tokens of the graph to send.")] = BUDGET,
    timeout: options.Timeout = 60,
    max_tokens: options.MaxTokens = None,
) -> None:
    """Ask a language model about the graph. A key, if one is needed, comes from ROOMGRAPH_API_KEY."""
    chat = connect(endpoint, llm, timeout, max_tokens)
    opened = open_graph(graph)
    reply = asking.ask(opened, opened.to_text(budget, question), question, chat)
    lines = reply.text.splitlines()
    lines += ["", "In the graph:", *(f"  {describe(node)}" for node in reply.nodes)] if reply.nodes else []
    lines += ["", f"Not in the graph: {', '.join(reply.unknown)}"] if reply.unknown else []
    print("\n".join(map(one_line, lines)))


@commands.command()
def mcp(graph: options.Graph, model: options.Model = None) -> None:
    """Serve the graph to an agent: a read-only MCP server on standard input and output."""
    from roomgraph.mcp import server

    server(open_graph(graph, model)).run("stdio")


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
) -> None:
    """Look at the graph in 3D, search it and correct it."""
    from roomgraph.view.points import read_points
    from roomgraph.view.viewer import Viewer, as_html

    source = Source(graph, read_options(format, labels, up, units, instance_field, class_field))
    saved = saved_graph(source, model)
    opened, is_scan = saved or Job(single_room, min_score, model).build(source), saved is None
    cloud = read_points(Source(points, read_options()) if points else source, opened) if points or is_scan else None
    if points and cloud is None:
        raise RoomgraphError(f"{points}: there are no points in it")
    if html:
        return deliver(as_html(opened, cloud).encode(), html, [graph, points, labels])
    target = out or (Path(f"{source.name}.graph.json") if is_scan else graph)
    if is_scan or target.resolve() != graph.resolve():
        guard(target, [] if is_graph(target) else [graph, points, labels])
    viewer = Viewer(opened, target, cloud, host, port)
    print(f"Open {viewer.url} in a browser. Save writes {target}. Ctrl-C stops.", flush=True)
    viewer.server.sleep_forever()
    return None


@commands.command()
def plot(
    graph: options.Graph,
    out: Annotated[Path, Option("-o", "--out", help="A .png, .svg or .pdf file.")],
    find: Annotated[
        str | None, Option(help="Mark the likeliest places for this thing or task.", metavar="THING")
    ] = None,
    model: options.Model = None,
) -> None:
    """Draw the floor plan."""
    from roomgraph.drawing.plan import as_picture

    picture = as_picture(figure(open_graph(graph, model), find), out.suffix.lower().removeprefix("."))
    deliver(picture, out, [graph] if graph.is_file() else [])


@commands.command()
def export(
    graph: options.Graph,
    to: Annotated[str, Option(help=", ".join(exports.EXPORTERS), metavar="FORMAT")],
    out: Annotated[Path, Option("-o", "--out", help="A file, or - for standard output.")] = STANDARD_OUTPUT,
    into: Annotated[
        Path | None,
        Option(help="For spark-dsg: the graph that this one was built from, to add to a copy of.", metavar="FILE"),
    ] = None,
    budget: Annotated[int | None, Option(help="For text: the most tokens.")] = None,
    question: Annotated[str | None, Option(help="For text: keep what bears on this unfolded.")] = None,
    model: options.Model = None,
) -> None:
    """Write the graph in another format."""
    format = cast(exports.ExportFormat, to.lower())
    deliver(
        exports.dumps(open_graph(graph, model), format, into=into, budget=budget, question=question), out, [graph, into]
    )
