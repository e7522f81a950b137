"""A graph as a tree for people to read."""

from collections import Counter
from collections.abc import Iterable, Iterator

from roomgraph.core.graph import GraphData
from roomgraph.core.nodes import DOUBT, Object, Region, Room
from roomgraph.core.text import counted, one_line
from roomgraph.vocabulary.labels import normalize
from roomgraph.vocabulary.things import thing_named

MOST_LABELS = 20


def called(o: Object) -> str:
    """Its label, with the thing beside it where the label's last words don't say so: "Bett (bed)"."""
    plain = o.thing is None or thing_named(o.label) or normalize(o.label).endswith(o.thing)
    return o.label if plain else f"{o.label} ({o.thing})"


def on_or_in(o: Object, holder: Object) -> str:
    is_container = any(use.endswith((" in", " cold")) or use == "carrying" for use in holder.affordances)
    return "in" if is_container and holder.size and o.center[2] < holder.center[2] + holder.size[2] / 2 else "on"


def tally(objects: Iterable[Object], graph: GraphData, most: int = 12) -> str:
    """The labels with their holders and counts: "table, chair ×4, mug on table"."""
    held = ((o, graph.holder(o)) for o in objects)
    counts = Counter(called(o) + (f" {on_or_in(o, holder)} {holder.label}" if holder else "") for o, holder in held)
    listed = [label if count == 1 else f"{label} ×{count}" for label, count in list(counts.items())[:most]]
    return ", ".join(listed) + (f", and {len(counts) - most} more kinds" if len(counts) > most else "")


def titled(node: Room | Region) -> str:
    """Its name and how sure that is: "bedroom 97%", or "office? 41%"."""
    if isinstance(node, Room):
        name = node.type
    else:
        name = node.area if node.area == node.affordance else f"{node.area} ({node.affordance})"
    if node.corrected:
        return f"{name}, corrected"
    return f"{name}{doubt_mark(node)} {node.confidence:.0%}"


def doubt_mark(node: Room | Region) -> str:
    return "?" if node.confidence < DOUBT else ""


def tree(graph: GraphData) -> str:
    sizes = {"room": graph.rooms, "region": graph.regions, "object": graph.objects}
    lines = [f"{graph.id}: {', '.join(counted(len(nodes), noun) for noun, nodes in sizes.items())}"]
    rooms, has_floors = sorted(graph.rooms, key=lambda room: room.floor), len(graph.floors) > 1
    for room in rooms:
        branch, trunk = ("└── ", "    ") if room is rooms[-1] else ("├── ", "│   ")
        lines.append(branch + _room_line(room, graph, has_floors))
        regions = graph.children(room)
        for region in regions:
            twig = "└── " if region is regions[-1] else "├── "
            lines.append(f"{trunk}{twig}{titled(region)}: {tally(graph.children(region), graph)}")
    return "\n".join(map(one_line, [*lines, *_remarks(graph)]))


def _room_line(room: Room, graph: GraphData, has_floors: bool) -> str:
    parts = [f"{room.id}: {titled(room)}", *(f"or {other.type} {other.confidence:.0%}" for other in room.alternatives)]
    if room.name:
        parts.append(f'called "{room.name}"')
    if has_floors:
        parts.append(f"floor {room.floor}")
    if room.connections:
        guessed = {id for way in graph.passages_of(room) if way.kind == "inferred" for id in way.rooms}
        others = (f"{id} (inferred)" if id in guessed else str(id) for id in room.connections)
        parts.append(f"leads to {' and '.join(others)}")
    return ", ".join(parts)


def _remarks(graph: GraphData) -> Iterator[str]:
    if graph.skipped:
        reasons = Counter(item.reason for item in graph.skipped)
        yield f"skipped: {', '.join(f'{count} {reason}' for reason, count in reasons.items())}"
    if graph.unknown_labels:
        yield f"labels not understood: {', '.join(graph.unknown_labels[:MOST_LABELS])}"
    if graph.model and graph.model.borrowed:
        yield f"model: {graph.model.name}, with the {graph.model.borrowed_from} set's {', '.join(graph.model.borrowed)}"
    for note in graph.notes:
        yield f"note: {note}"
