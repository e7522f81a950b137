"""The ids of rooms and regions."""

from collections import Counter
from collections.abc import Sequence
from itertools import count

from roomgraph.core.scene import Id
from roomgraph.pipeline.regions import Group
from roomgraph.pipeline.spaces import Space


def room_ids(spaces: Sequence[Space]) -> list[Id]:
    """The source's own, with the floor where several floors use one; for the other rooms, room_1 and so on."""
    if not any(space.stated for space in spaces):
        return [f"room_{number}" for number in range(1, len(spaces) + 1)]
    uses = Counter(str(space.stated.id) for space in spaces if space.stated)
    free = (id for id in map("room_{}".format, count(1)) if id not in uses)
    ids: list[Id] = []
    for space in spaces:
        if space.stated is None:
            ids.append(next(free))
        elif uses[str(space.stated.id)] == 1:
            ids.append(space.stated.id)
        else:
            id = f"{space.stated.id} (floor {space.floor})"
            ids.append(next(free) if id in uses else id)
            uses[id] += 1
    return ids


def region_ids(room: Id, groups: Sequence[Group]) -> dict[str, Group]:
    """The room's regions by their ids, numbered from the largest."""
    in_order = sorted(groups, key=lambda group: (-len(group.rows), min(group.rows)))
    return {f"{room}/{number}": group for number, group in enumerate(in_order, 1)}
