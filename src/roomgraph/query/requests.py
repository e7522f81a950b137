"""Places for whole sentences: descriptions, errands, and putting things away."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from msgspec import structs

from roomgraph.core.lazy import lazy
from roomgraph.core.nodes import Object
from roomgraph.core.scene import Vec3
from roomgraph.query.errands import Errand, errands_in, is_putting_away
from roomgraph.query.names import NameFinder
from roomgraph.query.places import Place, place_at
from roomgraph.query.sentences.pieces import Piece
from roomgraph.query.sentences.reader import SURE, Names, Reader
from roomgraph.query.sentences.readings import ANYTHING, Condition, Noun, Reading
from roomgraph.query.sentences.resolving import UNLIKELY, Candidates, Resolver, is_a_place
from roomgraph.query.sentences.targets import places_named
from roomgraph.query.wording import is_task
from roomgraph.vocabulary.labels import normalize
from roomgraph.vocabulary.sizes import usual_sizes
from roomgraph.vocabulary.things import is_small, thing_named

LEAST_CHANCE = 0.002
FEW_GUESSES = 3
"""So many guesses come before a thing that was seen, but not where the sentence says."""
NEVER = 20
DOUBT = 0.5
"""What is left of a score for each thing that doesn't fit."""
STORING = "storing", "hanging", "keeping", "collecting", "locking", "holding flowers"
BEARING = "placing", "working at", "preparing", "eating at", "holding", "showering", "bathing", "washing"
SPEAKER = frozenset(["i", "me", "my", "we", "our", "let", "please"])
HOLDING = "on", "in", "under", "near", "behind", "above", "front", "left", "right", "between", "nearest", "with"


def can_be_carried(name: str) -> bool:
    thing = thing_named(name)
    usual = usual_sizes().get(thing.names[0]) if thing else None
    is_furniture = bool(usual and usual.stands) or not (thing and thing.holders)
    return not thing or not thing.region or not is_furniture


class Requests:
    def __init__(self, names: NameFinder) -> None:
        self.names, self.graph = names, names.graph
        known = Names(names.objects_by_name, names.name_of_label, names.rooms_by_type, names.fit)
        self.reader = Reader(self.graph, known, names.model.vocabulary)

    def find(self, request: str, top: int, distance: Callable[[Vec3], float] | None = None) -> list[Place] | None:
        """None if it is no such sentence, or not English. `distance` is from the speaker."""
        if not self.reader.cut.is_english(request):
            return None
        pieces = self.reader.cut(request)
        reading = self.reader.read(pieces)
        if not reading:
            return self._errand(errands_in(request), pieces, top) or None
        target, commands = reading.target, {piece.meaning for piece in pieces if piece.part == "command"}
        is_carried = not target.is_room and target.name != ANYTHING and can_be_carried(target.name)
        if is_putting_away(request) and (is_carried or target.name == ANYTHING):
            errands = [errand for errand in errands_in(request) if " " in errand.phrase]
            if places := self._errand(errands, pieces, top) or self._home_of(target, top):
                return places
        if (
            "put" in commands
            and is_carried
            and any(own.meaning in ("on", "in") and not is_a_place(own) for own in target.conditions)
        ):
            return self._guessed(reading, top, f"to put there: {target.name}")
        errands = self._errands_beside(target, request, commands - {"put"})
        if places := self._errand(errands, pieces, top):
            return [structs.replace(place, seen=errands[0].served_by == (target.name,)) for place in places]
        if target.conditions or reading.facing or reading.unread or target.is_room or target.name == ANYTHING:
            return self._described(reading, top, distance)
        words = " ".join(piece.meaning for piece in pieces if piece.part == "word")
        if words and not commands and is_carried and not self._kinds(target.name) and is_task(request, words):
            return None
        return self.names.named(target.name, top)

    def elsewhere(self, request: str, top: int) -> list[Place]:
        """Where a sentence's small thing would be, once the places that the sentence names have been checked."""
        reading = self.reader.read(self.reader.cut(request))
        is_described = reading and reading.target.conditions and is_small(reading.target.name)
        places = self.names.named(reading.target.name, top) if reading and is_described else []
        return [place for place in places if not place.seen]

    def _errands_beside(self, target: Noun, request: str, commands: set[str]) -> list[Errand]:
        """Those that count although the sentence names a thing or a room: "heat up my soup", but not "the cold tap"."""
        errands, words = errands_in(request), normalize(request).split()
        is_described = any(not is_a_place(own) for own in target.conditions)
        is_spoken = not SPEAKER.isdisjoint(words) or not (is_described or words[0] in ("the", "a", "an"))
        if (
            "fetch" in commands
            or ("go" in commands and target.name != "room" and (target.is_room or self._kinds(target.name)))
            or (is_described and (commands or not is_spoken))
        ):
            return []
        errands = [errand for errand in errands if errand.served_by[-1] != "entering" or target.name.endswith("door")]
        if target.is_room:
            return errands
        named = self._kinds(target.name)
        is_the_place = named and not can_be_carried(target.name)
        if errands and named and (serving := self._serving(errands[0])) and not named.isdisjoint(serving.rows.tolist()):
            is_in_the_phrase = target.name in errands[0].phrase.split()  # "put the baby to bed" means the cot
            return errands if is_in_the_phrase else [errands[0]._replace(served_by=(target.name,))]
        is_a_state = not is_described and not {"is", "are", "needs", "need"}.isdisjoint(words)
        return [errand for errand in errands if " " in errand.phrase or is_a_state or (is_spoken and not is_the_place)]

    def _something_like(self, room: Noun, top: int) -> list[Place]:
        """For a room that the building doesn't have, those that may be one."""
        reason = f"there is no {room.name}, but this room may be one"
        chances = [
            (other.confidence, own) for own in self.graph.rooms for other in own.alternatives if other.type == room.name
        ]
        places = (place for chance, own in chances for place in self.names.in_room(own, chance, reason))
        return sorted((structs.replace(place, seen=False) for place in places), key=lambda place: -place.score)[:top]

    def _described(self, reading: Reading, top: int, distance: Callable[[Vec3], float] | None) -> list[Place]:
        target, resolver = reading.target, self.reader.resolver(distance)
        among = self.reader.named(target)
        if target.is_room and not len(among.rows):
            return self._something_like(target, top)
        if not len(among.rows) or (is_small(target.name) and not self.reader.is_there(target)):
            return self._guessed(reading, top, f"not seen: {target.name}")
        found = resolver.targets(reading, among)
        reason = _reason(reading, resolver)
        doubt = DOUBT ** (bool(resolver.missing) + bool(resolver.unmet))
        places = list(self._places(found, target, doubt, reason, top))
        is_elsewhere = any(
            own in target.conditions and (own.meaning in ("on", "in") or is_a_place(own)) for own in resolver.unmet
        )
        if is_elsewhere and is_small(target.name):
            places = self._guessed(reading, min(top, FEW_GUESSES), f"not seen there: {target.name}", DOUBT) + places
        return places[:top]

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

    def _guessed(self, reading: Reading, top: int, why: str, doubt: float = 1) -> list[Place]:
        """At the landmark that the sentence names, or else where such things are kept, in the rooms that it names."""
        target, resolver = reading.target, self.reader.resolver()
        if target.is_room or not can_be_carried(target.name):
            return []
        where = [own for own in target.conditions if is_a_place(own)]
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
                    return self._holders(found, doubt, look, _reason(reading, resolver), top)
        if not self.names.is_a_thing(target.name):
            return []
        found = resolver.targets(Reading(Noun(target.name, conditions=where)), self._usual_holders(target.name))
        doubt *= DOUBT ** bool(resolver.missing)
        return self._holders(found, doubt, f"{why}; look on, in or by the {{}}", _reason(reading, resolver), top)

    def _usual_holders(self, name: str) -> Candidates:
        chances = np.zeros(len(self.graph.objects))
        chances[self._guessers_rows] = self.names.guesser.chances(name)[0]
        return Candidates(np.arange(len(chances)), np.log(chances + 1e-12))

    def _holders(self, found: Candidates, doubt: float, look: str, reason: str, top: int) -> list[Place]:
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

    def _home_of(self, target: Noun, top: int) -> list[Place]:
        """The furniture that it belongs on or in, which is never another of its kind."""
        thing, resolver = thing_named(target.name), self.reader.resolver()
        if not self.names.is_a_thing(target.name):
            return []
        rows, merit = self._usual_holders(target.name)
        things, last_words, room_types, as_a_home = self._as_homes
        merit += as_a_home
        if thing:
            usual = np.zeros(len(rows))
            for rank, name in list(enumerate(thing.holders))[::-1]:
                usual[[*self._kinds(name), *np.flatnonzero(last_words == name)]] = 3 - 0.7 * rank
            merit += (
                usual
                + NEVER * ((usual > 0) & (as_a_home < -NEVER / 2))
                + 1.5 * np.isin(room_types, thing.rooms)
                + np.isin(room_types, thing.rooms[:1])
            )
            merit -= NEVER * (things == thing.names[0])
        where = [own for own in target.conditions if is_a_place(own)]
        found = resolver.targets(Reading(Noun(target.name, conditions=where)), Candidates(rows, merit))
        return self._holders(
            found, 1, f'read as "put away {target.name}": it belongs on or in the {{}}', _remarks(resolver), top
        )

    def _kinds(self, name: str) -> set[int]:
        rows, fits = self.reader.fits(name)
        return set(rows[fits >= SURE].tolist())

    def _errand(self, errands: Sequence[Errand], pieces: Sequence[Piece], top: int) -> list[Place]:
        """Of the errands that match as well as the best, the first that something in the building serves."""
        for errand in errands:
            if len(errand.phrase.split()) == len(errands[0].phrase.split()) and (among := self._serving(errand)):
                resolver = self.reader.resolver()
                where = [] if "going up" in errand.served_by else places_named(pieces)
                found = resolver.targets(Reading(Noun("", conditions=where)), among)
                look = f'read as "{errand.phrase}": the {{}} serves'
                return self._holders(
                    found, DOUBT ** bool(resolver.missing or resolver.unmet), look, _remarks(resolver), top
                )
        return []

    def _serving(self, errand: Errand) -> Candidates | None:
        merit: dict[int, float] = {}
        for rank, what in enumerate(errand.served_by):
            for row in self._by_affordance.get(what) or (self._kinds(what) if thing_named(what) else ()):
                merit.setdefault(row, -1.5 * rank + self._suitability(self.graph.objects[row], errand))
        return Candidates(np.array(list(merit)), np.array(list(merit.values()))) if merit else None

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
    def _guessers_rows(self) -> np.ndarray:
        return np.array([self.reader.row_of(o) for o in self.names.guesser.objects])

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


def _reason(reading: Reading, resolver: Resolver) -> str:
    facing = f", facing the {reading.facing.name}" if reading.facing else ""
    unread = [f'"{word}" is not understood' for word in reading.unread]
    return "; ".join(filter(None, [f'read as "{reading.target}{facing}"', _remarks(resolver), *unread]))


def _remarks(resolver: Resolver) -> str:
    unmet: list[Condition] = resolver.unmet
    remarks = [*(f"there is no {name}" for name in resolver.missing), *(f"none is {own}" for own in unmet)]
    return "; ".join(dict.fromkeys(remarks))
