"""Places for a sentence that describes a thing or a room, be it in the graph or not."""

from collections.abc import Callable, Iterator

import numpy as np
from msgspec import structs

from roomgraph.core.scene import Vec3
from roomgraph.query.names import NameFinder
from roomgraph.query.places import Place, place_at
from roomgraph.query.sentences.reader import LEAST_CHANCE, SURE, Reader
from roomgraph.query.sentences.readings import ANYTHING, Noun, Reading
from roomgraph.query.sentences.resolving import DOUBT, UNLIKELY, Candidates, Resolver, is_a_place, of_places
from roomgraph.vocabulary.sizes import usual_sizes
from roomgraph.vocabulary.things import is_small, thing_named

FEW_GUESSES = 3
"""So many guesses come before a thing that was seen, but not where the sentence says."""
HOLDING = "on", "in", "under", "near", "behind", "above", "front", "left", "right", "between", "nearest", "with"
"""A thing that was not seen is looked for at the landmark of one of these."""


def can_be_carried(name: str) -> bool:
    thing = thing_named(name)
    usual = usual_sizes().get(thing.names[0]) if thing else None
    is_furniture = bool(usual and usual.stands) or not (thing and thing.holders)
    return not thing or not thing.region or not is_furniture


def usual_holders(names: NameFinder, name: str) -> Candidates:
    chances = names.chances(name)
    return Candidates(np.arange(len(chances)), np.log(chances + 1e-12))


class Descriptions:
    def __init__(self, names: NameFinder, reader: Reader) -> None:
        self.names, self.reader, self.graph = names, reader, names.graph

    def described(self, reading: Reading, top: int, distance: Callable[[Vec3], float] | None) -> list[Place]:
        target, resolver = reading.target, self.reader.resolver(distance)
        among = self.reader.named(target)
        if target.is_room and not len(among.rows):
            return self._something_like(target, top)
        if not len(among.rows) or (is_small(target.name) and not self.reader.is_there(target)):
            return self.guessed(reading, top, f"not seen: {target.name}")
        found = resolver.targets(reading, among)
        reason = _reason(reading, resolver)
        doubt = DOUBT ** (bool(resolver.missing) + bool(resolver.unmet))
        places = list(self._places(found, target, doubt, reason, top))
        is_elsewhere = any(
            own in target.conditions and (own.meaning in ("on", "in") or is_a_place(own)) for own in resolver.unmet
        )
        if is_elsewhere and is_small(target.name):
            places = self.guessed(reading, min(top, FEW_GUESSES), f"not seen there: {target.name}", DOUBT) + places
        return places[:top]

    def guessed(self, reading: Reading, top: int, why: str, doubt: float = 1) -> list[Place]:
        """At the landmark that the sentence names, or else where such things are kept, in the rooms that it names."""
        target, resolver = reading.target, self.reader.resolver()
        if target.is_room or not can_be_carried(target.name):
            return []
        where = of_places(target)
        for own in target.conditions:
            if (
                own.meaning in HOLDING
                and own.landmarks
                and own not in where
                and not own.is_denied
                and self.reader.is_there(own.landmarks[0]) | (own.weight == 1)
            ):
                landmark = own.landmarks[0]
                if found := resolver.landmarks(Noun(landmark.name, conditions=landmark.conditions + where)):
                    found = Candidates(*(own[found.merit > UNLIKELY] for own in found))
                    look = f"{why}; look {own.meaning if own.meaning in HOLDING[:3] else 'by'} the {{}}"
                    doubt *= DOUBT ** bool(resolver.missing or resolver.unmet)
                    return self.reader.unseen_places(found, doubt, look, _reason(reading, resolver), top)
        if not self.names.is_a_thing(target.name):
            return []
        found = resolver.targets(Reading(Noun(target.name, conditions=where)), usual_holders(self.names, target.name))
        doubt *= DOUBT ** bool(resolver.missing)
        return self.reader.unseen_places(
            found, doubt, f"{why}; look on, in or by the {{}}", _reason(reading, resolver), top
        )

    def _places(self, found: Candidates, target: Noun, doubt: float, reason: str, top: int) -> Iterator[Place]:
        chances, world = found.chances(), self.reader.world
        fit = (
            {} if target.is_room or target.name == ANYTHING else dict(zip(*self.reader.fits(target.name), strict=True))
        )
        for number in np.argsort(-chances, kind="stable")[:top].tolist():
            row, score = found.rows[number], chances[number] * doubt * world.belief[found.rows[number]]
            if chances[number] < LEAST_CHANCE * chances.max():
                return
            if row >= world.count:
                yield from self.names.in_room(self.graph.rooms[row - world.count], score, reason)
            elif fit.get(row, 1) >= SURE:
                yield place_at(self.graph.objects[row], self.graph, score, True, reason)
            else:
                o = self.graph.objects[row]
                yield place_at(o, self.graph, score * DOUBT, False, f"perhaps the {o.label} is meant; {reason}")

    def _something_like(self, room: Noun, top: int) -> list[Place]:
        """For a room that the building doesn't have, those that may be one."""
        reason = f"there is no {room.name}, but this room may be one"
        chances = [
            (other.confidence, own) for own in self.graph.rooms for other in own.alternatives if other.type == room.name
        ]
        places = (place for chance, own in chances for place in self.names.in_room(own, chance, reason))
        return sorted((structs.replace(place, seen=False) for place in places), key=lambda place: -place.score)[:top]


def _reason(reading: Reading, resolver: Resolver) -> str:
    facing = f", facing the {reading.facing.name}" if reading.facing else ""
    unread = [f'"{word}" is not understood' for word in reading.unread]
    return "; ".join(filter(None, [f'read as "{reading.target}{facing}"', resolver.remarks(), *unread]))
