"""A room's type, weighed again with what lies outside the room: its neighbours, and the source's name for it."""

from collections.abc import Sequence

import numpy as np

from roomgraph.core.nodes import Room
from roomgraph.models.room_network import RoomNetwork
from roomgraph.pipeline.config import RegionConfig
from roomgraph.pipeline.regions import Interpretation
from roomgraph.pipeline.selection import Objects
from roomgraph.pipeline.spaces import Space
from roomgraph.vocabulary.room_names import room_type_named


def weigh_types(
    spaces: Sequence[Space], alone: Sequence[Interpretation], network: RoomNetwork, config: RegionConfig
) -> list[Interpretation]:
    """`alone` is what each room's own objects say."""
    weighed = among_neighbours([space.objects for space in spaces], alone, network, config)
    for number, space in enumerate(spaces):
        named = room_type_named(space.stated.name or str(space.stated.id)) if space.stated else None
        if named and named in network.card.room_types and network.card.reads_things:
            weighed[number] = weighed[number]._replace(types=_with_name(weighed[number].types, named, config))
    return [own if own.is_settled else new for own, new in zip(alone, weighed, strict=True)]


def steady_type(found: Interpretation, earlier: Room | None, config: RegionConfig) -> Interpretation:
    """With the room's earlier type first, unless another is now clearly likelier."""
    chance = dict(found.types).get(earlier.type, 0) if earlier else 0
    if not earlier or chance <= max(found.types[0][1] - config.lead_to_change, found.types[0][1] / 3):
        return found
    return found._replace(types=sorted(found.types, key=lambda pair: pair[0] != earlier.type))


def among_neighbours(
    rooms: Sequence[Objects], alone: Sequence[Interpretation], network: RoomNetwork, config: RegionConfig
) -> list[Interpretation]:
    """For the rooms of one building. An empty room has no type, and says nothing about its neighbours."""
    weighed, furnished = list(alone), []
    can_be_other = network.card.reads_things and "other" in network.card.room_types
    for number, objects in enumerate(rooms):
        if can_be_other and _is_empty(objects, config):
            weighed[number] = alone[number]._replace(types=[("other", 0.0)])
        elif len(objects):
            furnished.append(number)
    if network.context is None or len(furnished) < 2:
        return weighed
    names = network.card.room_types
    before = [dict(alone[number].types) for number in furnished]
    chances = np.array([[own.get(name, 0) for name in names] for own in before])
    after = network.context(chances, [rooms[number].boxes for number in furnished])
    for number, row in zip(furnished, after.tolist(), strict=True):
        weighed[number] = alone[number]._replace(types=_best_first(dict(zip(names, row, strict=True))))
    return weighed


def _is_empty(objects: Objects, config: RegionConfig) -> bool:
    """Whether it has only what any room has. Many doors do make a hallway."""
    doors = 0
    for reading in objects.readings:
        is_fitting = reading.thing is not None and reading.thing.region in ("for viewing", "for lighting")
        if reading.kind == "object" and not reading.is_passage and not is_fitting:
            return False
        doors += reading.is_passage
    return doors < config.doors_of_a_hallway


def _with_name(types: list[tuple[str, float]], named: str, config: RegionConfig) -> list[tuple[str, float]]:
    """The chances, given that the room's name says this type. What the network didn't believe in stays as doubt."""
    chances = dict(types)
    doubt = max(1 - sum(chances.values()), 0) * config.name_floor * 2
    chances[named] = (chances.get(named, 0) + config.name_floor) * config.name_weight
    total = sum(chances.values()) + doubt
    return _best_first({name: chance / total for name, chance in chances.items()})


def _best_first(chances: dict[str, float]) -> list[tuple[str, float]]:
    return sorted(chances.items(), key=lambda pair: -pair[1])
