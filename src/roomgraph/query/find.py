"""Finding a thing, seen or not, or a place for a task."""

import re
from collections import defaultdict
from functools import cached_property

from msgspec import Struct

from roomgraph import knowledge
from roomgraph.errors import RoomgraphError
from roomgraph.graph import Object, Room, SceneGraph
from roomgraph.labels import normalize
from roomgraph.model.lexicon import lexicon
from roomgraph.model.search import bundled_search
from roomgraph.query.places import Places
from roomgraph.query.tasks import Uses
from roomgraph.query.wording import content_words, is_task, names_it, subject
from roomgraph.scene import Id, Vec3

THINGLIKE = 0.5
"""How alike words must be to some known thing before a place is guessed for them."""
LONGEST_QUERY = 500


class Place(Struct, frozen=True):
    room: Id
    region: str
    object: Id
    """The thing itself if it was seen; otherwise the furniture to look on or in."""
    position: Vec3
    score: float
    """For a guess, the chance that the thing is there if it is in the building; otherwise how well the words fit."""
    seen: bool
    reason: str


class Finder:
    def __init__(self, graph: SceneGraph) -> None:
        self.graph = graph
        self.by_label: dict[str, list[Object]] = defaultdict(list)
        for o in graph.objects:
            self.by_label[normalize(o.label)].append(o)
        self.room_types: dict[str, list[Room]] = defaultdict(list)
        for room in graph.rooms:
            self.room_types[normalize(room.type)].append(room)

    def find(self, query: str, top: int) -> list[Place]:
        if top < 1 or len(query) > LONGEST_QUERY:
            raise RoomgraphError(f"`top` must be at least 1, and a query at most {LONGEST_QUERY} characters")
        name = subject(query, self.by_label)
        if not name or not self.graph.objects:
            return []
        if name in self.by_label:
            return self._thing(name, top)
        if is_task(query, name) and (places := self._for_task(name, top)):
            return places
        if name in self.room_types or name in knowledge.room_types():
            return self._rooms(name, top) or self._seen(name, top)
        return self._in_named_room(name, top) or self._thing(name, top) or self._for_task(name, top)

    def _thing(self, name: str, top: int) -> list[Place]:
        seen, thing = self._seen(name, top), knowledge.thing_named(name)
        if len(seen) >= top or (seen and (not thing or thing.region)):  # furniture that was seen isn't also in a drawer
            return seen
        if thing and not thing.holders and (instead := self._for_task(thing.affordances[0], top)):
            return instead  # with no ceiling light in the graph, a lamp will do
        return (seen + self._guessed(name, top, seen))[:top] if thing or _is_thinglike(name) else []

    def _rooms(self, room_type: str, top: int) -> list[Place]:
        rooms = sorted(self.room_types.get(room_type, ()), key=lambda room: -room.confidence)
        firsts = ((room, self.graph.objects_in(room)[:1]) for room in rooms)
        return [self._place(o, room.confidence, True, f"this is a {room.type}") for room, one in firsts for o in one][
            :top
        ]

    def _in_named_room(self, name: str, top: int) -> list[Place]:
        """ "the kitchen sink", or "the sink in the kitchen"."""
        for room_type, rooms in self.room_types.items():
            if match := re.fullmatch(rf"{room_type} (.+)|(.+) (?:in|of|from) (?:\w+ )?{room_type}", name):
                ids, thing = {room.id for room in rooms}, match[1] or match[2]
                places = self._seen(thing, len(self.graph.objects)) if match[1] else self._thing(thing, 200)
                if there := [place for place in places if place.room in ids]:
                    return there[:top]
        return []

    def _seen(self, name: str, top: int) -> list[Place]:
        fits = sorted(((names_it(name, label), label) for label in self.by_label), reverse=True)
        found = [(fit, o) for fit, label in fits if fit for o in self.by_label[label][:top]]
        return [self._place(o, fit, True, f"seen: {o.label}") for fit, o in found[:top]]

    def _guessed(self, name: str, top: int, seen: list[Place]) -> list[Place]:
        places, taken, cap = [], {place.object for place in seen}, min((place.score for place in seen), default=1)
        for holder, chance, room_chance in self._places.guesses(name, top + len(seen)):
            if holder.id not in taken:
                room = self.graph.room_of(holder)
                odds = f"{room_chance:.0%} that it is in this {room.type}; " if len(self.graph.rooms) > 1 else ""
                places.append(self._place(holder, chance * cap, False, f"{odds}look on, in or by the {holder.label}"))
        return places

    def _for_task(self, task: str, top: int) -> list[Place]:
        words = content_words(task)
        matches = self._uses.matches(words)[:top] if words and lexicon().read(task).known_share > 0.5 else []
        return [self._place(match.object, match.fit, False, match.purpose) for match in matches]

    def _place(self, o: Object, score: float, seen: bool, reason: str) -> Place:
        return Place(self.graph.room_of(o).id, o.region, o.id, o.center, round(min(score, 1.0), 3), seen, reason)

    @cached_property
    def _places(self) -> Places:
        return Places(self.graph, bundled_search())

    @cached_property
    def _uses(self) -> Uses:
        return Uses(self.graph)


def _is_thinglike(name: str) -> bool:
    reading = lexicon().read(name)
    return reading.known_share > 0.5 and bool(bundled_search().priors.nearest(name)[1].max() >= THINGLIKE)
