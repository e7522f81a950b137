"""Putting what the stages found together, as a graph."""

from collections.abc import Iterable, Mapping, Sequence

from roomgraph.core.graph import GraphData
from roomgraph.core.nodes import Alternative, Object, Passage, Region, Room, Structure
from roomgraph.core.occupancy import Occupancy
from roomgraph.core.scene import Id, SceneData, Skipped
from roomgraph.geometry.boxes import centroid_of
from roomgraph.geometry.outlines import center_and_corners
from roomgraph.models.model import Model
from roomgraph.pipeline.identity import Identity
from roomgraph.pipeline.regions import Interpretation
from roomgraph.pipeline.selection import Objects
from roomgraph.pipeline.spaces import Floor, Link, Space, stated_pairs
from roomgraph.vocabulary.vocabulary import Reading

LEAST_ALTERNATIVE = 0.1
MOST_ALTERNATIVES = 3
MOST_LISTED = 20


def assemble(
    scene: SceneData,
    model: Model,
    objects: Objects,
    skipped: Sequence[Skipped],
    floors: Sequence[Floor],
    spaces: Sequence[Space],
    identity: Identity,
    links: Sequence[Link],
    interpretations: Sequence[Interpretation],
    holders: Iterable[Mapping[Id, Id]],
    occupancy: Occupancy | None,
) -> GraphData:
    """`interpretations` and `holders` have an entry for each of the `spaces`."""
    ids, rooms, regions = identity.rooms, [], []
    parent_of: dict[Id, Id] = {}  # an object's region, or a wall's room
    connections = _connections(spaces, ids, links)
    for number, (space, id) in enumerate(zip(spaces, ids, strict=True)):
        rooms.append(_room(space, id, interpretations[number].types, connections[number]))
        parent_of.update({o.id: id for o in space.objects.items})
        for region_id, group in identity.regions[number].items():
            members = [space.objects.items[row] for row in group.rows]
            regions.append(Region(region_id, id, group.affordance, _rounded(group.confidence), centroid_of(members)))
            for o in members:
                parent_of[o.id] = region_id
    holder_of = {held: holder for own in holders for held, holder in own.items()}
    floor_of: dict[Id, int | None] = {}
    for floor in floors if floors[0].number is not None else ():
        floor_of |= {
            o.id: None if o.id in floor_of else floor.number for o in floor.objects.items
        }  # None if on several
    leaves, structure = _leaves(objects, parent_of, holder_of, floor_of, model)
    unknown, remarks = _unknown_labels(objects, spaces, ids, model)
    if not leaves:
        remarks.append("there is only structure, so there are no regions")
    return GraphData(
        id=scene.id,
        model=model.record,
        transform=scene.transform,
        rooms=tuple(rooms),
        passages=tuple(Passage((ids[way.a], ids[way.b]), way.position, way.kind, way.confidence) for way in links),
        regions=tuple(regions),
        objects=tuple(leaves),
        structure=tuple(structure),
        occupancy=occupancy,
        skipped=tuple(skipped),
        unknown_labels=tuple(unknown),
        notes=(*scene.notes, *remarks),
        issued=identity.issued,
    )


def _connections(spaces: Sequence[Space], ids: Sequence[Id], links: Sequence[Link]) -> list[tuple[Id, ...]]:
    """For each space, the rooms that a passage leads to, and those that the source connects it with."""
    pairs = [(link.a, link.b) for link in links] + stated_pairs(spaces)
    joined: list[set[int]] = [set() for _ in spaces]
    for a, b in pairs:
        joined[a].add(b)
        joined[b].add(a)
    return [tuple(ids[other] for other in sorted(others - {number})) for number, others in enumerate(joined)]


def _room(space: Space, id: Id, types: Sequence[tuple[str, float]], connections: tuple[Id, ...]) -> Room:
    stated, outline = space.stated, space.outline()
    (best, confidence), *others = [(stated.type, 1.0)] if stated and stated.type else types[: MOST_ALTERNATIVES + 1]
    alternatives = tuple(Alternative(name, _rounded(chance)) for name, chance in others if chance >= LEAST_ALTERNATIVE)
    level, is_convex = space.floor_height() or 0, space.border is None
    center, corners = (None, ()) if outline is None else center_and_corners(outline, level, is_convex)
    name = stated.name if stated else None
    facts = id, best, _rounded(confidence), space.floor or 0, alternatives, center, corners, connections
    return Room(*facts, name=name, bounded=not is_convex)


def _leaves(
    objects: Objects,
    parent_of: Mapping[Id, Id],
    holder_of: Mapping[Id, Id],
    floor_of: Mapping[Id, int | None],
    model: Model,
) -> tuple[list[Object], list[Structure]]:
    leaves, structure = [], []
    for o, reading in zip(objects.items, objects.readings, strict=True):
        box = o.id, o.label, o.center, o.size, o.yaw, o.centroid, o.score, o.trace
        if reading.kind != "object":
            structure.append(Structure(*box, parent_of.get(o.id), reading.kind, floor_of.get(o.id)))
            continue
        thing, affordances, common_rooms = meaning_of(reading, model)
        leaves.append(
            Object(
                *box,
                thing=thing,
                region=str(parent_of[o.id]),
                holder=holder_of.get(o.id),
                affordances=affordances,
                common_rooms=common_rooms,
                first_seen=o.first_seen,
                last_seen=o.last_seen,
            )
        )
    return leaves, structure


def meaning_of(reading: Reading, model: Model) -> tuple[str | None, tuple[str, ...], tuple[str, ...]]:
    """An object's `thing`, `affordances` and `common_rooms`."""
    sure, likely = reading.thing, reading.thing or reading.guess
    return sure.names[0] if sure else None, likely.affordances if likely else (), model.common_rooms(reading.name)


def _unknown_labels(
    objects: Objects, spaces: Sequence[Space], ids: Sequence[Id], model: Model
) -> tuple[list[str], list[str]]:
    """The labels that the model doesn't know, with notes on the guesses, and on the rooms left in doubt."""
    network = model.room_network
    triples = zip(objects.items, objects.readings, objects.known_to(network), strict=True)
    unknown = {o.label: r.guess for o, r, is_known in triples if r.kind == "object" and not is_known}
    if not unknown:
        return [], []
    notes = []
    guesses = sorted(f'"{label}" may be {guess.names[0]}' for label, guess in unknown.items() if guess)
    if guesses:
        notes.append(f"doubtful labels: {', '.join(guesses[:MOST_LISTED])}")
    meanings = sorted({f'"{o.read_as}"' for o in objects.items if o.read_as and o.label in unknown})
    if meanings:
        notes.append(f"given as labels' meanings, but no known things: {', '.join(meanings[:MOST_LISTED])}")
    pairs = zip(ids, spaces, strict=True)
    in_doubt = [str(id) for id, space in pairs if space.objects.are_mostly_unknown(space.objects.known_to(network))]
    if in_doubt:
        notes.append(
            f"most labels in {', '.join(in_doubt[:MOST_LISTED])} are not understood, so the room's type is in doubt: "
            'say what they are in a table for `labels=`, such as {"Cube.001": "sofa"}'
        )
    return sorted(unknown), notes


def _rounded(confidence: float) -> float:
    return min(round(confidence, 3), 1.0)
