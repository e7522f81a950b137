"""Taking some rooms out of a graph as a graph of their own, and putting others in their place."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from msgspec import structs

from roomgraph.core.graph import GraphData
from roomgraph.core.nodes import Passage
from roomgraph.core.scene import Id
from roomgraph.editing.draft import Draft

RING = 3
"""A guessed way is dropped if the two rooms are also joined through rooms this few steps around the part."""


def cut(draft: Draft, rooms: Iterable[Id]) -> GraphData:
    """Its rooms still name their connections to the rest, and it has no passages."""
    own = tuple(draft.rooms[id] for id in rooms)
    return GraphData(
        id=draft.start.id,
        rooms=own,
        regions=tuple(region for room in own for region in draft.regions_in(room.id)),
        objects=tuple(o for room in own for o in draft.objects_in(room.id)),
        issued=draft.issuer.issued,
    )


def splice_contents(draft: Draft, old: GraphData, new: GraphData) -> None:
    """Put the new part's regions and objects in place of the old one's."""
    kept = {o.id for o in new.objects}
    for o in new.objects:
        draft.structure.discard(o.id)
        draft.skipped.discard(o.id)
    for region in new.regions:
        draft.put_region(region)
    draft.put_objects(new.objects)
    draft.drop_objects(o.id for o in old.objects if o.id not in kept)
    for part in new.structure:
        draft.structure.put(part)
    for item in new.skipped:
        draft.skipped.put(item)
    draft.issuer.last_room, draft.issuer.last_region = map(max, draft.issuer.issued, new.issued)


def splice_rooms(draft: Draft, old: GraphData, new: GraphData) -> None:
    """After `splice_contents`. The ways between the part and the rest stay, while both of their rooms do."""
    was_in, is_in = {room.id for room in old.rooms}, {room.id for room in new.rooms}
    for id in was_in - is_in:
        draft.drop_room(id)
    draft.rooms.update((room.id, room) for room in new.rooms)
    ring = _around(was_in, old, draft) | was_in | is_in
    near = [way for way in draft.passages if way.rooms[0] in ring or way.rooms[1] in ring]
    far = [way for way in draft.passages if not (way.rooms[0] in ring or way.rooms[1] in ring)]
    outward = [way for way in near if not was_in.issuperset(way.rooms) and all(id in draft.rooms for id in way.rooms)]
    ways = _without_needless_guesses([*outward, *new.passages])
    draft.passages = far + ways

    joined: dict[Id, list[Id]] = defaultdict(list)
    for a, b in (way.rooms for way in ways):
        joined[a].append(b)
        joined[b].append(a)
    for id in ring & draft.rooms.keys():
        if set(joined[id]) != set(draft.rooms[id].connections):
            draft.rooms[id] = structs.replace(draft.rooms[id], connections=tuple(dict.fromkeys(joined[id])))


def _around(part: Collection[Id], old: GraphData, draft: Draft) -> set[Id]:
    ring = {id for room in old.rooms for id in room.connections if id not in part}
    for _ in range(RING - 1):
        ring |= {other for id in ring if id in draft.rooms for other in draft.rooms[id].connections}
    return ring


def _without_needless_guesses(ways: Sequence[Passage]) -> list[Passage]:
    """The part was made one piece on its own, though the rest may already join its rooms."""
    from scipy.cluster.hierarchy import DisjointSet  # slow to import

    pieces, kept = DisjointSet(id for way in ways for id in way.rooms), set()
    for way in sorted(ways, key=lambda way: (way.kind == "inferred", -way.confidence)):
        if pieces.merge(*way.rooms) or way.kind != "inferred" or way.confidence == 1:
            kept.add(way)
    return [way for way in ways if way in kept]
