"""A graph as a compact outline for a language model."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.graph import GraphData
from roomgraph.core.nodes import Object, Region, Room
from roomgraph.core.scene import Box, Id
from roomgraph.core.text import one_line
from roomgraph.query.places import Place
from roomgraph.query.tree import called, doubt_mark, on_or_in
from roomgraph.query.wording import FILLER
from roomgraph.vocabulary.labels import normalize

Find = Callable[[str, int], list[Place]]
_TOKEN = re.compile(r"[A-Za-z]{1,5}|[^ ]| (?![A-Za-z])", re.S)


def count_tokens(text: str) -> int:
    """On the high side for common tokenizers: five letters, or any other character (each byte, outside ASCII)."""
    return len(_TOKEN.findall(text)) + len(text.encode()) - len(text)


def quoted(text: object) -> str:
    """A user's words stay one item on one line: all but plain words go in JSON quotes."""
    plain = one_line(text)
    return plain if re.fullmatch(r"\w[\w /.-]{0,39}", plain) else json.dumps(plain, ensure_ascii=False)


def position_of(o: Box) -> str:
    return "({:.1f}, {:.1f}, {:.1f})".format(*o.center)


def describe(node: Room | Region | Object, graph: GraphData) -> str:
    if isinstance(node, Object):
        holder = graph.holder(node)
        held = f" {on_or_in(node, holder)} [{quoted(holder.id)}]" if holder else ""
        return f"{quoted(called(node))} [{quoted(node.id)}]{held}"
    doubt = doubt_mark(node)
    if isinstance(node, Region):
        x, y, _ = node.centroid
        purpose = "" if node.area == node.affordance else f", {quoted(node.affordance)}"
        return f"{quoted(node.area)}{doubt} [{quoted(node.id)}]{purpose}, at ({x:.1f}, {y:.1f})"
    parts = [f"{quoted(node.type)}{doubt} [{quoted(node.id)}]", f"floor {node.floor}"]
    if node.name:
        parts.insert(1, f"called {quoted(node.name)}")
    if node.connections:
        parts.append(
            "leads to " + " ".join(f"[{quoted(other)}]{_way(node, other, graph)}" for other in node.connections)
        )
    return ", ".join(parts)


def _way(room: Room, other: Id, graph: GraphData) -> str:
    kinds = dict.fromkeys(way.kind for way in graph.passages_of(room) if other in way.rooms)
    return f" ({', '.join(kinds)})" if kinds else ""


@dataclass
class _Line:
    """A node's line when it is open and when it is folded, and the lines under it."""

    open: str
    folded: str
    relevance: float
    children: "list[_Line]" = field(default_factory=list)
    state: Literal["open", "folded", "hidden"] = "open"

    def text(self) -> str:
        if self.state == "open":
            return self.open + "".join(child.text() for child in self.children)
        return self.folded if self.state == "folded" else ""


def outline(graph: GraphData, find: Find, budget: int | None = None, question: str = "") -> str:
    """Over budget, regions lose their objects, then rooms their regions, then rooms go: the least relevant first."""
    head = f"Scene {quoted(graph.id)}: rooms, their areas, and objects. Ids are in brackets.\n"
    relevance = _relevance(graph, find, question) if budget is not None else {}
    rooms = [_room_line(graph, room, relevance) for room in graph.rooms]
    if budget is None:
        return head + "".join(room.text() for room in rooms)

    def rest(number: int) -> str:
        return f"({number} more rooms)\n" if number else ""

    if budget < (least := count_tokens(head + rest(len(rooms)))):
        raise RoomgraphError(f"a budget of {budget} tokens is too small; the outline needs at least {least}")
    # Each step is (order, line, new state). What bears on the question folds only when all else has gone.
    steps: list[tuple[tuple[bool, int, float], _Line, Literal["folded", "hidden"]]]
    steps = [((r.relevance > 0, 0, r.relevance), r, "folded") for room in rooms for r in room.children]
    steps += [((room.relevance > 0, 1, room.relevance), room, "folded") for room in rooms]
    steps += [((room.relevance > 0, 2, room.relevance), room, "hidden") for room in rooms]
    total, hidden = count_tokens(head + "".join(room.text() for room in rooms)), 0
    for _, line, state in sorted(steps, key=lambda step: step[0]):
        if total + count_tokens(rest(hidden)) <= budget:
            break
        total -= count_tokens(line.text())
        line.state, hidden = state, hidden + (state == "hidden")
        total += count_tokens(line.text())
    return head + "".join(room.text() for room in rooms) + rest(hidden)


def _room_line(graph: GraphData, room: Room, relevance: dict[str, float]) -> _Line:
    regions = []
    for region in graph.children(room):
        objects, title = graph.children(region), f"  {describe(region, graph)}"
        listed = ", ".join(describe(o, graph) for o in objects)
        folded = min(f"{title}: {listed}\n", f"{title} ({len(objects)} objects)\n", key=count_tokens)
        regions.append(_Line(f"{title}: {listed}\n", folded, relevance.get(region.id, 0)))
    title, best = describe(room, graph), max((line.relevance for line in regions), default=0)
    return _Line(f"{title}\n", f"{title} ({len(regions)} areas)\n", best, regions)


def _relevance(graph: GraphData, find: Find, question: str) -> dict[str, float]:
    """By region id: how much `find` ties it to the question or to any of its phrases, or the question names it."""
    words = normalize(question[:500]).split()[:30]
    content = [word for word in words if word not in FILLER]
    phrases: Iterable[str] = dict.fromkeys([" ".join(words), *content, *map(" ".join, pairwise(content))])
    relevance: dict[str, float] = {}
    for phrase in phrases:
        for place in find(phrase, 3):
            relevance[place.region] = max(relevance.get(place.region, 0), place.score + 0.001)
    text = f" {' '.join(words)} "
    for region in graph.regions:
        room = graph.parent(region)
        if f" {normalize(room.type)} " in text or re.search(rf"(?<!\w){re.escape(str(room.id))}(?!\w)", question):
            relevance[region.id] = relevance.get(region.id, 0) + 0.5
    return relevance
