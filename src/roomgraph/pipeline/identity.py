"""The ids of rooms and regions. One that goes on from an earlier graph keeps its id, and no id is given twice."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
import shapely

from roomgraph.core.graph import GraphData
from roomgraph.core.nodes import Region, Room
from roomgraph.core.scene import Id
from roomgraph.geometry.outlines import CENTER_HEIGHT
from roomgraph.pipeline.history import History
from roomgraph.pipeline.regions import Group, Interpretation
from roomgraph.pipeline.spaces import Space

LEAST_SHARED = 1 / 3
"""To be the same, two rooms or regions share this much of the smaller one's objects,"""
LEAST_OVERLAP, SAME_LEVEL = 0.5, 1.5
"""or two rooms this much of the ground that they cover together, at heights that are fewer metres apart than this."""

Earlier = TypeVar("Earlier", Room, Region)


class Identity(NamedTuple):
    """The lists have an entry a space."""

    rooms: list[Id]
    earlier: list[Room | None]
    """The room that it goes on from."""
    regions: list[dict[str, Group]]
    issued: tuple[int, int]


class Issuer:
    """Gives ids that the building has never had."""

    def __init__(self, issued: tuple[int, int]) -> None:
        self.last_room, self.last_region = issued

    @property
    def issued(self) -> tuple[int, int]:
        return self.last_room, self.last_region

    def room(self) -> str:
        self.last_room += 1
        return f"room_{self.last_room}"

    def region(self, room: Id) -> str:
        self.last_region += 1
        return f"{room}/{self.last_region}"

    def note(self, rooms: Iterable[Id] = (), regions: Iterable[str] = ()) -> None:
        """Never give these."""
        self.last_room = max([self.last_room, *_numbers(r"room_(\d{1,15})", rooms)])
        self.last_region = max([self.last_region, *_numbers(r".*/(\d{1,15})", regions)])


def _numbers(pattern: str, ids: Iterable[Id]) -> list[int]:
    return [int(match[1]) for id in ids if (match := re.fullmatch(pattern, str(id), re.DOTALL))]


def issuer_after(graph: GraphData) -> Issuer:
    """A graph of version 1 doesn't say what it has issued."""
    issuer = Issuer(graph.issued)
    issuer.note([room.id for room in graph.rooms], [region.id for region in graph.regions])
    return issuer


def assign_ids(spaces: Sequence[Space], meanings: Sequence[Interpretation], history: History) -> Identity:
    issuer, earlier = Issuer(history.issued), _earlier_rooms(spaces, history)
    stated = _stated_ids(spaces)
    taken = set(map(str, stated.values()))
    rooms: list[Id] = []
    for number, room in enumerate(earlier):
        id = stated.get(number, room.id if room and str(room.id) not in taken else None)
        while id is None or (number not in stated and id in taken):
            id = issuer.room()
        rooms.append(id)

    kept, regions = _earlier_regions(spaces, meanings, history), []
    for number, (id, meaning) in enumerate(zip(rooms, meanings, strict=True)):
        # A room that was never there has had no regions, so its own are numbered from 1, from the largest.
        is_new = not any(history.issued) or (number not in stated and not earlier[number])
        own = Issuer((0, 0)) if is_new else issuer
        in_order = sorted(meaning.regions, key=lambda group: (-len(group.rows), min(group.rows)))
        regions.append({kept.get((number, group.rows[0])) or own.region(id): group for group in in_order})
        issuer.last_region = max(issuer.last_region, own.last_region)
    if stated:
        issuer.note(stated.values())
    return Identity(rooms, earlier, regions, issuer.issued)


def _stated_ids(spaces: Sequence[Space]) -> dict[int, Id]:
    """By each space's number, the source's own id, with the floor where several floors use one."""
    stated = {number: space.stated.id for number, space in enumerate(spaces) if space.stated}
    uses, ids = Counter(map(str, stated.values())), dict[int, Id]()
    for number, id in stated.items():
        with_floor = f"{id} (floor {spaces[number].floor})"
        if uses[str(id)] == 1:
            ids[number] = id
        elif with_floor not in uses:
            ids[number], uses[with_floor] = with_floor, 1
    return ids


def _earlier_rooms(spaces: Sequence[Space], history: History) -> list[Room | None]:
    """For each space, the earlier room with which it shares most objects, or else most ground."""
    if not history.rooms and not history.before:
        return [None] * len(spaces)
    members = [[own.room if own else None for own in space.objects.before or ()] for space in spaces]
    found = _heirs(members, history.sizes)
    gone = {room.id for room in history.rooms} - {room.id for room in found.values()}
    left = [room for room in history.rooms if room.id in gone and room.center and len(room.outline) > 2]
    outlines = shapely.STRtree(shapely.make_valid([shapely.Polygon(room.outline) for room in left]) if left else [])
    for number, space in enumerate(spaces):
        outline = space.outline() if left and number not in found else None
        for row in outlines.query(outline).tolist():
            room, other = left[row], outlines.geometries[row]
            is_level = abs(np.array(room.center)[2] - CENTER_HEIGHT - (space.floor_height() or 0)) < SAME_LEVEL
            overlaps = (other & outline).area > LEAST_OVERLAP * (other | outline).area
            if room.id in gone and is_level and overlaps:
                found[number] = room
                gone.remove(room.id)
                break
    return [found.get(number) for number in range(len(spaces))]


def _earlier_regions(
    spaces: Sequence[Space], meanings: Sequence[Interpretation], history: History
) -> dict[tuple[int, int], str]:
    """The ids that go on, by a space's number and a group's first row. A region keeps its id in another room too."""
    keys, members = [], []
    for number, (space, meaning) in enumerate(zip(spaces, meanings, strict=True)):
        if not space.objects.before:
            continue
        regions = [
            own.region if own and own.region.id not in history.reserved else None for own in space.objects.before
        ]
        for group in meaning.regions:
            keys.append((number, group.rows[0]))
            members.append([regions[row] for row in group.rows])
    return {keys[number]: region.id for number, region in _heirs(members, history.sizes).items()}


def _heirs(members: Sequence[Sequence[Earlier | None]], sizes: Mapping[Id, int]) -> dict[int, Earlier]:
    """By a new node's number, the earlier one that it goes on from. `members` has each object's earlier node.

    The largest part of a split keeps the id, and a merge takes that of its largest part, or of a corrected one.
    """
    claims = []
    for number, nodes in enumerate(members):
        by_id = {node.id: node for node in nodes if node}
        for id, shared in Counter(node.id for node in nodes if node).items():
            if shared >= LEAST_SHARED * min(len(nodes), sizes[id]):
                is_most_of_a_corrected = by_id[id].corrected and 2 * shared > sizes[id]
                claims.append((is_most_of_a_corrected, shared, number, by_id[id]))
    heirs: dict[int, Earlier] = {}
    given: set[Id] = set()
    for _, _, number, node in sorted(claims, key=lambda claim: claim[:2], reverse=True):
        if number not in heirs and node.id not in given:
            heirs[number] = node
            given.add(node.id)
    return heirs
