"""A graph as a tree for people to read."""

from collections import Counter
from collections.abc import Iterable

from roomgraph.graph import DOUBT, Object, Region, Room, SceneGraph
from roomgraph.labels import one_line


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def tally(objects: Iterable[Object], most: int = 12) -> str:
    """ "table, chair ×4"."""
    counts = Counter(o.label for o in objects)
    listed = [label if count == 1 else f"{label} ×{count}" for label, count in list(counts.items())[:most]]
    return ", ".join(listed) + (f", and {len(counts) - most} more kinds" if len(counts) > most else "")


def titled(node: Room | Region) -> str:
    """Its name and how sure that is: "bedroom 97%", or "office? 41%"."""
    if isinstance(node, Room):
        name = node.type
    else:
        name = node.area if node.area == node.affordance else f"{node.area} ({node.affordance})"
    return f"{name}, corrected" if node.corrected else f"{name}{'?' * (node.confidence < DOUBT)} {node.confidence:.0%}"


def tree(graph: SceneGraph) -> str:
    sizes = [
        counted(len(graph.rooms), "room"),
        counted(len(graph.regions), "region"),
        counted(len(graph.objects), "object"),
    ]
    lines, storeys = [f"{graph.id}: {', '.join(sizes)}"], len(graph.floors)
    rooms = sorted(graph.rooms, key=lambda room: room.floor)
    for room in rooms:
        branch, trunk = ("└── ", "    ") if room is rooms[-1] else ("├── ", "│   ")
        parts = [f"{room.id}: {titled(room)}", *(f"or {a.type} {a.confidence:.0%}" for a in room.alternatives)]
        parts += [f"floor {room.floor}"] * (storeys > 1)
        parts += [f"leads to {' and '.join(map(str, room.connections))}"] * bool(room.connections)
        lines.append(branch + ", ".join(parts))
        regions = graph.children(room)
        for region in regions:
            twig = "└── " if region is regions[-1] else "├── "
            lines.append(f"{trunk}{twig}{titled(region)}: {tally(graph.children(region))}")
    reasons = Counter(item.reason for item in graph.skipped)
    lines += [f"skipped: {', '.join(f'{count} {reason}' for reason, count in reasons.items())}"] * bool(reasons)
    lines += [f"labels not understood: {', '.join(graph.unknown_labels[:20])}"] * bool(graph.unknown_labels)
    return "\n".join(map(one_line, [*lines, *(f"note: {note}" for note in graph.notes)]))
