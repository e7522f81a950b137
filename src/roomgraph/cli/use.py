"""The commands that take a graph."""

from pathlib import Path
from typing import Annotated, cast

import typer
from typer import Argument, Option

from roomgraph import export as exports
from roomgraph.cli import options
from roomgraph.cli.console import STANDARD_OUTPUT, deliver, print_json
from roomgraph.cli.opening import Followed, open_graph
from roomgraph.cli.route import find_route, start_at
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.outputs import Kind, Output
from roomgraph.core.text import one_line
from roomgraph.navigation.answers import RADIUS
from roomgraph.query import ask as asking
from roomgraph.query.ask import BUDGET
from roomgraph.query.chat import Endpoint
from roomgraph.query.prompt import describe
from roomgraph.view.plan import figure

commands = typer.Typer()


PICTURE = Kind("a picture", rb"(\x89PNG|<\?xml|%PDF).*?Matplotlib")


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
