"""Places for the name of a thing, a room or a task, in any of the languages."""

import re
from collections import ChainMap, defaultdict
from typing import Any

import numpy as np
from msgspec import structs

from roomgraph.core.classes import room_types
from roomgraph.core.graph import GraphData
from roomgraph.core.lazy import lazy
from roomgraph.core.nodes import Object, Room
from roomgraph.core.scene import Id
from roomgraph.models.model import Model
from roomgraph.query.errands import is_putting_away
from roomgraph.query.guesses import Guesser
from roomgraph.query.last_seen import where_last_seen
from roomgraph.query.places import Place, place_at
from roomgraph.query.tasks import Uses
from roomgraph.query.understanding import subjects
from roomgraph.query.wording import content_words, is_task, name_fit, subject
from roomgraph.vocabulary import english
from roomgraph.vocabulary.labels import normalize
from roomgraph.vocabulary.room_names import room_type_named
from roomgraph.vocabulary.sizes import usual_sizes
from roomgraph.vocabulary.things import Thing, role, thing_named

THINGLIKE = 0.5
"""How alike words must be to some known thing before a place is guessed for them."""
MOSTLY_KNOWN = 0.5
"""A query means something only if more than this share of its words are known."""
MOST_TO_FILTER = 200
"""For "the milk in the kitchen", this many places are ranked, and those in a kitchen kept."""


def _importance(o: Object) -> tuple[bool, float]:
    usual = usual_sizes().get(o.thing or "")
    return o.thing in role("makes a room") - role("door"), usual.diagonal if usual else 0


def _sureness(o: Object) -> float:
    """A detector's score. A mapper's object has been seen several times, which outweighs that."""
    return 1 if o.last_seen is not None else min(o.score or 1, 1)


class NameFinder:
    def __init__(self, graph: GraphData, model: Model) -> None:
        self.graph = graph
        self.model = model
        self.words = model.vocabulary.words
        self.objects_by_name: dict[str, list[Object]] = defaultdict(list)
        self.name_of_label: dict[str, str] = {}
        self.unknown_names = set[str]()
        self.shown_names: dict[Id, str] = {}
        for o in graph.objects:
            spelt = self._name_of(o)
            name = spelt and normalize(spelt)
            self.shown_names[o.id] = spelt or o.label  # the search networks learned "CounterTop" as one word
            self.objects_by_name[name or normalize(o.label)].append(o)
            self.name_of_label.setdefault(normalize(o.label), name or normalize(o.label))
            if not name:
                self.unknown_names.add(normalize(o.label))
        self.rooms_by_type: dict[str, list[Room]] = defaultdict(list)
        for room in graph.rooms:
            called = room.name or str(room.id)
            own_name = normalize(called) if room.name or room_type_named(called) else ""
            for name in {normalize(room.type), own_name, room_type_named(room.type) or ""} - {""}:
                self.rooms_by_type[name].append(room)

    def _name_of(self, o: Object) -> str | None:
        """The plain English that its label was read as. A graph of version 1 doesn't say, so it is read now."""
        reading = self.model.vocabulary.read(o.label)
        if reading.thing and (self.graph.model is None or reading.thing.names[0] == o.thing):
            return reading.name
        return o.thing

    def is_a_name(self, query: str) -> bool:
        """Whether it is only a label, a thing or a room, however it is asked for."""
        name = subject(query, self.name_of_label)
        is_known = name in self.name_of_label or name in self.rooms_by_type or thing_named(name) is not None
        is_known = is_known or (
            len(name.split()) == 2 and english.whole_match(name) is not None and not is_task(query, name)
        )
        return (
            is_known and not is_putting_away(query) and not re.match(r"what( is|s| s)? (on|in|at)\b", normalize(query))
        )

    def is_a_thing(self, name: str) -> bool:
        return thing_named(name) is not None or self._is_thinglike(name)

    def named(self, name: str, top: int) -> list[Place]:
        return self._answer("", name, top, may_be_a_task=False)

    def chances(self, name: str) -> np.ndarray:
        """For each of the graph's objects, that the thing is on, in or by it."""
        return self._guesser.chances(name)[0][self._guessers_rows]

    def in_room(self, room: Room, score: float, reason: str) -> list[Place]:
        """The room's main piece of furniture, if it has any object."""
        main = max(self.graph.objects_in(room), key=_importance, default=None)
        return [place_at(main, self.graph, score, True, reason)] if main else []

    def find(self, query: str, top: int) -> list[Place]:
        """The first reading of the query that gives places decides."""
        known = ChainMap[str, Any](self.name_of_label, self.rooms_by_type)
        for name, is_sure in subjects(query, known, self.model.vocabulary):
            places = self._answer(query, name, top)
            if places and not is_sure:
                doubt = f"perhaps {name} is meant"
                return [
                    structs.replace(p, seen=False, score=round(p.score / 2, 3), reason=f"{doubt}; {p.reason}")
                    for p in places
                ]
            if places:
                return places
        return []

    def _answer(self, query: str, name: str, top: int, may_be_a_task: bool = True) -> list[Place]:
        if name in self.name_of_label:
            return self._thing(self.name_of_label[name], top)
        places = self._task(name, top) if may_be_a_task and is_task(query, name) else []
        if places:
            return places
        if name in self.rooms_by_type or name in room_types():
            is_thing = name in ("toilet", "bed", "bath", "wardrobe")  # which a room may be called too
            return (self._seen(name, top) if is_thing else []) or self._rooms(name, top) or self._seen(name, top)
        return self._thing_in_room(name, top) or self._thing(name, top) or self._task(name, top)

    def _thing(self, name: str, top: int) -> list[Place]:
        """Where it was seen, and then where it would be."""
        seen, thing = self._seen(name, top), thing_named(name)
        is_small = thing is not None and not thing.region
        if len(seen) >= top or (seen and not is_small):  # furniture that was seen isn't also in a drawer
            return seen
        lately = [] if seen else where_last_seen(self.graph, lambda label: self._is_called(label, name))
        if lately:
            return (lately + (self._guessed(name, top, lately) if thing and thing.holders else []))[:top]
        if thing and not thing.holders:  # with no ceiling light in the graph, a lamp will do
            uses = (place for place in self._task(thing.affordances[0], top))
            substitutes = [p for p in uses if set(self.graph.object(p.object).affordances) & set(thing.affordances)]
            return substitutes or self._where_it_would_stand(thing, top)
        if not thing and not self._is_thinglike(name):
            return []
        return (seen + self._guessed(name, top, seen))[:top]

    def _seen(self, name: str, top: int) -> list[Place]:
        fits = sorted(((self.fit(name, own), own) for own in self.objects_by_name), reverse=True)
        found = [(fit * _sureness(o), o) for fit, own in fits if fit for o in self.objects_by_name[own]]
        found.sort(key=lambda pair: (-pair[0], -(pair[1].last_seen or 0)))
        return [place_at(o, self.graph, fit, True, f"seen: {o.label}") for fit, o in found[:top]]

    def _is_called(self, label: str, name: str) -> bool:
        return name_fit(name, normalize(self.model.vocabulary.read(label).name), self.words) > MOSTLY_KNOWN

    def fit(self, name: str, own: str) -> float:
        """A label that was not understood is only found by its own words."""
        if own in self.unknown_names:
            return 1.0 if name == own else 0.8 if f" {name} " in f" {own} " and not thing_named(name) else 0
        return name_fit(name, own, self.words)

    def _guessed(self, name: str, top: int, seen: list[Place]) -> list[Place]:
        """The furniture to look on or in. No guess scores more than a place where the thing was seen."""
        taken = {place.object for place in seen}
        most = min((place.score for place in seen), default=1)
        places = []
        for holder, chance, room_chance in self._guesser.guesses(name, top + len(seen)):
            reason = f"look on, in or by the {holder.label}"
            if len(self.graph.rooms) > 1:
                reason = f"{room_chance:.0%} that it is in this {self.graph.room_of(holder).type}; {reason}"
            if holder.id not in taken:
                places.append(place_at(holder, self.graph, chance * most, False, reason))
        return places

    def _where_it_would_stand(self, thing: Thing, top: int) -> list[Place]:
        """A car is on no furniture, but it may be in a garage."""
        rooms = [room for room_type in thing.rooms[:2] for room in self.rooms_by_type.get(room_type, ())]
        reason = f"no {thing.names[0]} was seen; it would be in this room"
        places = [place for room in rooms for place in self.in_room(room, 0.5 / len(rooms), reason)]
        return [structs.replace(place, seen=False) for place in places[:top]]

    def _rooms(self, room_type: str, top: int) -> list[Place]:
        """The surest room first."""
        rooms = sorted(self.rooms_by_type.get(room_type, ()), key=lambda room: -room.confidence)
        return [
            place for room in rooms[:top] for place in self.in_room(room, room.confidence, f"this is a {room.type}")
        ]

    def _thing_in_room(self, name: str, top: int) -> list[Place]:
        """For "the kitchen sink", which must have been seen, and "the milk in the kitchen", which need not."""
        for room_type, rooms in self.rooms_by_type.items():
            if match := re.fullmatch(rf"{room_type} (.+)", name):
                anywhere = self._seen(match[1], len(self.graph.objects))
            elif match := re.fullmatch(rf"(.+) (?:in|of|from) (?:\w+ )?{room_type}", name):
                anywhere = self._thing(match[1], MOST_TO_FILTER)
            else:
                continue
            ids = {room.id for room in rooms}
            there = [place for place in anywhere if place.room in ids]
            if there:
                return there[:top]
        return []

    def _task(self, task: str, top: int) -> list[Place]:
        words = content_words(task, self.words)
        if not words or self.words.read(task).known_share <= MOSTLY_KNOWN:
            return []
        matches = self._uses.matches(words)[:top]
        return [place_at(match.object, self.graph, match.fit, False, match.purpose) for match in matches]

    def _is_thinglike(self, name: str) -> bool:
        _, likeness = self.model.vocabulary.nearest(name)[0]
        return self.words.read(name).known_share > MOSTLY_KNOWN and likeness >= THINGLIKE

    @lazy
    def _guessers_rows(self) -> np.ndarray:
        row = {o.id: number for number, o in enumerate(self._guesser.objects)}
        return np.array([row[o.id] for o in self.graph.objects])

    @lazy
    def _guesser(self) -> Guesser:
        return Guesser(self.graph, self.model.search, self.shown_names)

    @lazy
    def _uses(self) -> Uses:
        return Uses(self.graph, self.words)
