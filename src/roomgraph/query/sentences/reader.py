"""Reading a sentence against one graph."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from roomgraph.core.graph import GraphData
from roomgraph.core.lazy import lazy
from roomgraph.core.nodes import Object, Room
from roomgraph.core.scene import Vec3
from roomgraph.query.places import Place, place_at
from roomgraph.query.sentences import targets
from roomgraph.query.sentences.pieces import Cutter, Piece, kin_of
from roomgraph.query.sentences.readings import ANYTHING, Noun, Reading
from roomgraph.query.sentences.resolving import Candidates, Resolver
from roomgraph.query.sentences.world import World
from roomgraph.vocabulary.labels import normalize
from roomgraph.vocabulary.room_names import room_type_named
from roomgraph.vocabulary.things import thing_named
from roomgraph.vocabulary.vocabulary import Vocabulary

SURE = 0.7
"""From this fit of its name, an object is what was asked for."""
KIN = 0.45
"""The fit of a desk for "table"."""
OTHER_LABEL = 0.88
"""What is left of a fit when other objects have the very words of the sentence as their label."""
NAME_WEIGHT = 5
LEAST_CHANCE = 0.002
"""Beside the best candidate's, a smaller chance is no answer."""


class Names(NamedTuple):
    """What a graph's objects and rooms are called."""

    objects: Mapping[str, Sequence[Object]]
    labels: Mapping[str, str]
    """Each label's key in `objects`."""
    rooms: Mapping[str, Sequence[Room]]
    fit: Callable[[str, str], float]


def _by_owners(rooms: Sequence[Room], names: Names) -> dict[str, list[Room]]:
    """A room called "Anna's room" is also Anna's bedroom, and where Anna's bed is."""
    found: dict[str, list[Room]] = {}
    for room in (room for room in rooms if room.name):
        words = [word for word in normalize(room.name or "").split() if word != "s"]
        owner = " ".join(word for word in words if word != "room" and not room_type_named(word))
        own = {" ".join(words)}
        if owner and not owner.isdigit() and owner not in names.rooms:
            own |= {f"{owner}{s} {kind}" for s in ("", "s") for kind in ("room", room.type)}
            own |= set() if thing_named(owner) or len(owner) < 3 else {owner, f"{owner}s"}
        for name in own - names.rooms.keys():
            found.setdefault(name, []).append(room)
    return found


class Reader:
    def __init__(self, graph: GraphData, names: Names, vocabulary: Vocabulary) -> None:
        self.graph, self.names = graph, names._replace(rooms={**names.rooms, **_by_owners(graph.rooms, names)})
        self.cut = Cutter({*names.objects, *names.labels}, self.names.rooms, vocabulary)
        self.fits: Callable[[str], tuple[np.ndarray, np.ndarray]] = lru_cache(2000)(self._fits)

    def read(self, pieces: list[Piece]) -> Reading | None:
        return targets.read(pieces, lambda name: int((self.fits(name)[1] >= SURE).sum()))

    def resolver(self, distance: Callable[[Vec3], float] | None = None) -> Resolver:
        return Resolver(self.world, self.named, self.is_there, distance)

    def is_there(self, noun: Noun) -> bool:
        """Whether the graph has it, and not just something like it."""
        if noun.is_room or noun.name == ANYTHING:
            return len(self.named(noun).rows) > 0
        return bool((self.fits(noun.name)[1] >= SURE).any())

    def named(self, noun: Noun) -> Candidates:
        if noun.is_room:
            rooms = self.graph.rooms if noun.name == "room" else self.names.rooms.get(noun.name, ())
            rows = [self.world.count + self._room_row[room.id] for room in rooms]
            return Candidates(np.array(rows, int), np.log(self.world.belief[rows]) / 2)
        if noun.name == ANYTHING:
            return Candidates(np.arange(self.world.count), np.log(self.world.belief[: self.world.count]))
        found, fit = self.fits(noun.name)
        if self.is_there(noun):  # then its kin are not meant
            found, fit = found[fit >= SURE], fit[fit >= SURE]
        merit = NAME_WEIGHT * np.log(fit) + np.log(self.world.belief[found])
        if rooms := self.names.rooms.get(noun.name.rpartition(" ")[0], ()):  # a kitchen table is in a kitchen
            merit += 2 * np.isin(self.world.room[found], [self._room_row[room.id] for room in rooms]) - 2
        return Candidates(found, merit)

    def kinds(self, name: str) -> set[int]:
        """The rows of the objects that are surely such things."""
        rows, fits = self.fits(name)
        return set(rows[fits >= SURE].tolist())

    def unseen_places(self, found: Candidates, doubt: float, look: str, reason: str, top: int) -> list[Place]:
        """Places to look at, best first. `look` starts each one's reason, with its label in place of "{}"."""
        chances = found.chances()
        best = [
            n for n in np.argsort(-chances, kind="stable")[:top].tolist() if chances[n] >= LEAST_CHANCE * chances.max()
        ]
        holders = [self.graph.objects[found.rows[number]] for number in best]
        reasons = ("; ".join(filter(None, [look.replace("{}", o.label), reason])) for o in holders)
        return [
            place_at(o, self.graph, chances[number] * doubt, False, own)
            for o, number, own in zip(holders, best, reasons, strict=True)
        ]

    def _fits(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """The rows of the objects that the name may mean, and how well it fits each."""
        said, name = name, self.names.labels.get(name, name)
        thing = thing_named(name)
        kin = kin_of(thing.names[0]) if thing else frozenset()
        rows, fits = [], []
        for own, objects in self.names.objects.items():
            other = thing_named(own)
            is_kin = bool(other and other.names[0] in kin) or own.rpartition(" ")[2] == name.rpartition(" ")[2]
            if fit := self.names.fit(name, own) or is_kin * (SURE if own.endswith(name) and " " not in own else KIN):
                rows += [self._object_row[o.id] for o in objects]
                fits += [
                    max(fit * OTHER_LABEL, min(fit, SURE))
                    if said in self.names.labels and normalize(o.label) != said
                    else fit
                    for o in objects
                ]
        return np.array(rows, int), np.array(fits)

    @lazy
    def world(self) -> World:
        return World(self.graph)

    @lazy
    def _object_row(self) -> dict[object, int]:
        return {o.id: row for row, o in enumerate(self.graph.objects)}

    @lazy
    def _room_row(self) -> dict[object, int]:
        return {room.id: row for row, room in enumerate(self.graph.rooms)}
