"""The commands that take a graph."""

from pathlib import Path
from typing import Annotated, cast

import typer
from typer import Argument, Option

from roomgraph import export as exports
from roomgraph.cli import options
from roomgraph.cli.console import STANDARD_OUTPUT, deliver, print_json
from roomgraph.cli.job import Job
from roomgraph.cli.opening import Followed, open_graph, saved_graph
from roomgraph.cli.route import find_route, start_at
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.outputs import GRAPH, Kind, Output
from roomgraph.core.scene import MIN_SCORE
from roomgraph.core.text import one_line
from roomgraph.navigation.answers import RADIUS
from roomgraph.query import ask as asking
from roomgraph.query.ask import BUDGET
from roomgraph.query.chat import Endpoint
from roomgraph.query.prompt import describe
from roomgraph.readers.options import read_options
from roomgraph.readers.source import Source
from roomgraph.view.plan import figure

commands = typer.Typer()


PICTURE = Kind("a picture", rb"(\x89PNG|<\?xml|%PDF).*?Matplotlib")
PAGE = Kind("a page", rb"(?i)\s*<!doctype html>.*?viser")


@commands.command()
def find(
    graph: options.Graph,
    query: Annotated[str, Argument(help='A thing ("shampoo"), a sentence, or a task ("wash my hands").')],
    top: Annotated[int, Option(help="How many places to list.", min=1)] = 5,
    start: Annotated[
        str | None, Option("--from", help="Order the places as a tour from here.", metavar="X,Y,Z")
    ] = None,
    skip: Annotated[
        list[str] | None, Option(help="An object, a region or a room that is already checked.", metavar="ID")
    ] = None,
    as_json: options.Json = False,
    model: options.Model = None,
) -> None:
    """Find a thing, seen or not, or a place for a task."""
    opened = open_graph(graph, model)
    places = opened.find(query, top, None if start is None else start_at(start), skip or ())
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
    chat = Endpoint(endpoint, llm, timeout, max_tokens)
    opened = open_graph(graph)
    reply = asking.ask(opened, opened.to_text(budget, question), question, chat)
    lines = reply.text.splitlines()
    if reply.nodes:
        lines += ["", "In the graph:", *(f"  {describe(node, opened)}" for node in reply.nodes)]
    if reply.unknown:
        lines += ["", f"Not in the graph: {', '.join(reply.unknown)}"]
    if reply.is_cut:
        lines += ["", "The answer was cut at the token limit; --max-tokens allows more."]
    print("\n".join(map(one_line, lines)))


@commands.command()
def mcp(graph: options.Graph, model: options.Model = None) -> None:
    """Serve the graph to an agent: a read-only MCP server on standard input and output, which follows the file."""
    from roomgraph.mcp import server

    server(Followed(graph, model)).run("stdio")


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
    from roomgraph.view.points import read_points
    from roomgraph.view.viewer import Viewer, as_html

    given = read_options(format, labels, up, units, instance_field, class_field, frame, topic, fields, model_path)
    source = Source(graph, given)
    saved = saved_graph(source, model)
    opened, is_scan = saved or Job(single_room, min_score, model).build(source), saved is None
    cloud = read_points(Source(points, read_options()) if points else source, opened) if points or is_scan else None
    if points and cloud is None:
        raise RoomgraphError(f"{points}: there are no points in it")
    if html:
        return deliver(as_html(opened, cloud).encode(), Output(html, PAGE, [graph, points, labels], force))
    target = out or (Path(f"{source.name}.graph.json") if is_scan else graph)
    is_own_file = not is_scan and target.resolve() == graph.resolve()
    Output(target, GRAPH, [] if is_own_file else [graph, points, labels], force, opened.corrections_seen).check()
    viewer = Viewer(opened, target, cloud, host, port, force and not is_own_file)
    print(f"Open {viewer.url} in a browser. Save writes {target}. Ctrl-C stops.", flush=True)
    viewer.follow(Followed(graph, model) if is_own_file else lambda: opened)
    return None


@commands.command()
def plot(
    graph: options.Graph,
    out: Annotated[Path, Option("-o", "--out", help="A .png, .svg or .pdf file.")],
    find: Annotated[
        str | None, Option(help="Mark the likeliest places for this thing or task.", metavar="THING")
    ] = None,
    route: Annotated[
        str | None, Option(help="Draw the way to this thing, object's id or position X,Y,Z.", metavar="GOAL")
    ] = None,
    start: Annotated[str | None, Option("--from", help="Where that way starts.", metavar="X,Y,Z")] = None,
    radius: options.Radius = RADIUS,
    model: options.Model = None,
    force: options.Force = False,
) -> None:
    """Draw the floor plan."""
    from roomgraph.drawing.plan import as_picture

    if (route is None) != (start is None):
        raise RoomgraphError("--route and --from go together: where to, and where from")
    opened = open_graph(graph, model)
    way = None if route is None or start is None else find_route(opened, route, start, radius)[0]
    picture = as_picture(figure(opened, find, way), out.suffix.lower().removeprefix("."))
    Output(out, PICTURE, [graph], force).write(picture)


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
    force: options.Force = False,
) -> None:
    """Write the graph in another format."""
    format = exports.for_file(cast(exports.ExportFormat, to.lower()), out)
    content = exports.dumps(open_graph(graph, model), format, into=into, budget=budget, question=question)
    deliver(content, Output(out, exports.EXPORTERS[format].kind, [graph, into], force))
