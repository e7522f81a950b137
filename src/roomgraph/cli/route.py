"""roomgraph route."""

import math
from typing import Annotated

import typer
from msgspec import structs
from typer import Argument, Option

from roomgraph.api.graph import SceneGraph
from roomgraph.cli import options
from roomgraph.cli.console import print_json
from roomgraph.cli.opening import open_graph
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.nodes import Object
from roomgraph.core.text import one_line
from roomgraph.navigation.answers import RADIUS, Route
from roomgraph.query.goals import goal_of

commands = typer.Typer()


@commands.command(context_settings={"ignore_unknown_options": True})  # a goal may start with a minus sign
def route(
    graph: options.Graph,
    goal: Annotated[str, Argument(help='A thing ("the bathroom sink"), a task, an object\'s id, or a position X,Y,Z.')],
    start: Annotated[str, Option("--from", help="Where the robot is.", metavar="X,Y,Z")],
    radius: options.Radius = RADIUS,
    as_json: options.Json = False,
    model: options.Model = None,
) -> None:
    """Find the way to a thing, clear of walls and furniture."""
    opened = open_graph(graph, model)
    way, o = find_route(opened, goal, start, radius)
    if as_json:
        return print_json({"object": o and o.id} | structs.asdict(way))
    rooms = " > ".join(f"{opened.room(id).type} [{id}]" for id in way.rooms)
    lines = [f"{way.length:.1f} m to {f'{o.label} [{o.id}]' if o else goal}: {rooms}"]
    lines += ["  ({:.2f}, {:.2f}, {:.2f})".format(*point) for point in way.waypoints]
    lines += [f"  then face {math.degrees(way.yaw):.0f}°"] if o else []
    return print("\n".join(map(one_line, [*lines, *way.notes])))


def find_route(graph: SceneGraph, goal: str, start: str, radius: float) -> tuple[Route, Object | None]:
    """From the command line's words. The object is None if the goal is a position."""
    position, end = start_at(start), _numbers(goal)
    if end:
        return graph.route(position, end, radius), None
    o, remarks = goal_of(goal, graph, graph.find)
    way = graph.route(position, o.id, radius)
    return structs.replace(way, notes=(*remarks, *way.notes)), o


def start_at(text: str) -> list[float]:
    numbers = _numbers(text)
    if not numbers:
        raise RoomgraphError(f"--from is X,Y,Z in metres, as in --from 1.5,2,0, and not {text!r}")
    return numbers


def _numbers(text: str) -> list[float]:
    """Two or three, as in "1,2,0", "(1, 2, 0)", "1 2 0" or "1,5; 2; 0". Any other text has none."""
    bare = text.strip("()[] ").replace("−", "-")
    parts = bare.replace(",", ".").split(";") if ";" in bare else bare.replace(",", " ").split()
    try:
        return [float(part) for part in parts] if len(parts) in (2, 3) else []
    except ValueError:
        return []
