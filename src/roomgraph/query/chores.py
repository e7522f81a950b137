"""Places for an errand, and for putting a thing away."""

from collections.abc import Sequence

import numpy as np

from roomgraph.core.lazy import lazy
from roomgraph.core.nodes import Object
from roomgraph.query.descriptions import usual_holders
from roomgraph.query.errands import Errand
from roomgraph.query.names import NameFinder
from roomgraph.query.places import Place
from roomgraph.query.sentences.pieces import Piece
from roomgraph.query.sentences.reader import Reader
from roomgraph.query.sentences.readings import Noun, Reading
from roomgraph.query.sentences.resolving import DOUBT, Candidates, of_places
from roomgraph.query.sentences.targets import places_named
from roomgraph.vocabulary.labels import normalize
from roomgraph.vocabulary.things import is_small, thing_named

NEVER = 20
"""In logarithms, as all merits here are."""
STORING = "storing", "hanging", "keeping", "collecting", "locking", "holding flowers"
BEARING = "placing", "working at", "preparing", "eating at", "holding", "showering", "bathing", "washing"
"""How the affordances begin of furniture that keeps things, and of that on which they may lie."""


class Chores:
    def __init__(self, names: NameFinder, reader: Reader) -> None:
        self.names, self.reader, self.graph = names, reader, names.graph

    def errand(self, errands: Sequence[Errand], pieces: Sequence[Piece], top: int) -> list[Place]:
        """Of the errands that match as well as the best, the first that something in the building serves."""
        for errand in errands:
            if len(errand.phrase.split()) == len(errands[0].phrase.split()) and (among := self.serving(errand)):
                resolver = self.reader.resolver()
                where = [] if "going up" in errand.served_by else places_named(pieces)
                found = resolver.targets(Reading(Noun("", conditions=where)), among)
                look = f'read as "{errand.phrase}": the {{}} serves'
                return self.reader.unseen_places(
                    found, DOUBT ** bool(resolver.missing or resolver.unmet), look, resolver.remarks(), top
                )
        return []

    def serving(self, errand: Errand) -> Candidates | None:
        merit: dict[int, float] = {}
        for rank, what in enumerate(errand.served_by):
            for row in self._by_affordance.get(what) or (self.reader.kinds(what) if thing_named(what) else ()):
                merit.setdefault(row, -1.5 * rank + self._suitability(self.graph.objects[row], errand))
        return Candidates(np.array(list(merit)), np.array(list(merit.values()))) if merit else None

    def home_of(self, target: Noun, top: int) -> list[Place]:
        """The furniture that it belongs on or in, which is never another of its kind."""
        thing, resolver = thing_named(target.name), self.reader.resolver()
        if not self.names.is_a_thing(target.name):
            return []
        rows, merit = usual_holders(self.names, target.name)
        things, last_words, room_types, as_a_home = self._as_homes
        merit += as_a_home
        if thing:
            usual = np.zeros(len(rows))
            for rank, name in list(enumerate(thing.holders))[::-1]:
                usual[[*self.reader.kinds(name), *np.flatnonzero(last_words == name)]] = 3 - 0.7 * rank
            merit += (
                usual
                + NEVER * ((usual > 0) & (as_a_home < -NEVER / 2))
                + 1.5 * np.isin(room_types, thing.rooms)
                + np.isin(room_types, thing.rooms[:1])
            )
            merit -= NEVER * (things == thing.names[0])
        where = of_places(target)
        found = resolver.targets(Reading(Noun(target.name, conditions=where)), Candidates(rows, merit))
        return self.reader.unseen_places(
            found, 1, f'read as "put away {target.name}": it belongs on or in the {{}}', resolver.remarks(), top
        )

    def _suitability(self, o: Object, errand: Errand) -> float:
        """A sink serves thirst in a kitchen, and a main thing serves before its parts and fittings."""
        room, thing = self.graph.room_of(o), thing_named(o.thing or o.label)
        suited = errand.rooms or (thing.rooms[:2] if thing else ())
        in_room = (2 if errand.rooms else 0.5) * room.confidence * (room.type in suited) + 0.3 * (
            room.type in suited[:1]
        )
        is_part = not thing or not thing.region or thing.names[0].split()[0] in thing.holders
        is_plain = bool(thing and normalize(o.label) in thing.names)
        return in_room - 2 * is_part + 0.3 * is_plain + np.log(max(o.score or 1, 0.05))

    @lazy
    def _as_homes(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """For each object: its thing, that name's last word, its room's type, and how well it keeps other things."""

        def merit(o: Object) -> float:
            stores, bears = (any(use.startswith(kinds) for use in o.affordances) for kinds in (STORING, BEARING))
            return (2 if stores else 0 if bears else -5) - NEVER * is_small(o.thing or "")

        objects = self.graph.objects
        things = [o.thing or "" for o in objects]
        last_words, types = [name.rpartition(" ")[2] for name in things], [self.graph.room_of(o).type for o in objects]
        return np.array(things), np.array(last_words), np.array(types), np.array([merit(o) for o in objects])

    @lazy
    def _by_affordance(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row, o in enumerate(self.graph.objects):
            for affordance in o.affordances:
                rows.setdefault(affordance, []).append(row)
        return rows
