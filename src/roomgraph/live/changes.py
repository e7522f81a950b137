"""What was added, removed and moved between two graphs of one place."""

import math
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.graph import GraphData
from roomgraph.core.nodes import Object
from roomgraph.core.scene import Id, Transform, Vec3
from roomgraph.core.text import one_line
from roomgraph.fusion.track import name_of
from roomgraph.geometry.frames import as_transform, shifted
from roomgraph.pipeline.matching import TOLERANCE, Things, match


class Whereabouts(Struct, frozen=True):
    """An object, and where one graph has it.

    Attributes:
        id: the object's, in that graph.
        label: the object's.
        center: the object's, in metres.
        room: its room's id.
        room_type: that room's type.
        region: its region's id.
        holder: the id of the object that it is on or in, or None.
        holder_label: that object's label.
    """

    id: Id
    label: str
    center: Vec3
    room: Id
    room_type: str
    region: str
    holder: Id | None
    holder_label: str | None


class Move(Struct, frozen=True):
    """An object that is in another place.

    Attributes:
        id: its id in the new graph.
        label: its label there.
        old: its `Whereabouts` in the old graph.
        new: those in the new one.
        distance: in a straight line, in metres.
    """

    id: Id
    label: str
    old: Whereabouts
    new: Whereabouts
    distance: float


class Changes(Struct, frozen=True):
    """What `diff` gives. It is false if nothing has changed, and printing it gives a line for each change.

    Attributes:
        added: the `Whereabouts` of each object that only the new graph has.
        removed: those, in the old graph, of each that only that one has.
        moved: each a `Move`.
        transform: 4 × 4, from the old graph's frame to the new one's, if the two were found to differ.
    """

    added: tuple[Whereabouts, ...]
    removed: tuple[Whereabouts, ...]
    moved: tuple[Move, ...]
    transform: Transform | None = None

    def __bool__(self) -> bool:
        return bool(self.added or self.removed or self.moved)

    def __str__(self) -> str:
        return "\n".join(map(one_line, _lines(self)))

    def to_dict(self) -> dict[str, Any]:
        """The changes as plain dictionaries and lists."""
        return msgspec.json.decode(msgspec.json.encode(self))


def changes_between(old: GraphData, new: GraphData, tolerance: float = TOLERANCE) -> Changes:
    if not 0 < tolerance < math.inf:
        raise RoomgraphError(f"`tolerance=` is a length in metres, more than 0, and not {tolerance}")
    found = match(_things(old), _things(new), tolerance)
    pairs = found.in_place | found.moved
    kept, moves = set(pairs.values()), []
    for a, b in sorted(found.moved.items()):
        was, now = _whereabouts(old.objects[a], old), _whereabouts(new.objects[b], new)
        start = was.center if found.frame is None else shifted(was.center, found.frame)
        moves.append(Move(now.id, now.label, was, now, round(math.dist(start, now.center), 3)))
    then = max((o.last_seen for o in old.objects if o.last_seen is not None), default=None)

    def was_there(o: Object) -> bool:
        """A mapper had glimpsed it by the old graph's time, though not yet often enough."""
        return found.ids_hold and then is not None and o.first_seen is not None and o.first_seen <= then

    return Changes(
        tuple(_whereabouts(o, new) for row, o in enumerate(new.objects) if row not in kept and not was_there(o)),
        tuple(_whereabouts(o, old) for row, o in enumerate(old.objects) if row not in pairs),
        tuple(moves),
        None if found.frame is None else as_transform(found.frame.round(6)),
    )


def _things(graph: GraphData) -> Things:
    return Things.of(graph.objects, [o.thing or name_of(o.label) for o in graph.objects])


def _whereabouts(o: Object, graph: GraphData) -> Whereabouts:
    room, holder = graph.room_of(o), graph.holder(o)
    on = holder.label if holder else None
    return Whereabouts(o.id, o.label, o.center, room.id, room.type, o.region, o.holder, on)


def _lines(changes: Changes) -> Iterator[str]:
    yield f"{len(changes.added):,} added, {len(changes.removed):,} removed, {len(changes.moved):,} moved"
    for sign, listed in (("+", changes.added), ("-", changes.removed)):
        yield from (f"{sign} {o.label} [{o.id}]: {_place(o)}" for o in listed)
    for move in changes.moved:
        yield f"> {move.label} [{move.id}], {move.distance:.1f} m: from {_place(move.old)} to {_place(move.new)}"
    if changes.transform:
        yield "note: the two graphs are in different frames, and were laid over each other by their objects"


def _place(o: Whereabouts) -> str:
    room = f"{o.room_type} [{o.room}]"
    return room if o.holder is None else f"{room} > {o.holder_label} [{o.holder}]"
