"""Finding a thing, seen or not, a room, or a place for a task."""

import re
from collections import defaultdict

from msgspec import Struct

from roomgraph.core.classes import room_types
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.graph import GraphData
from roomgraph.core.lazy import lazy
from roomgraph.core.nodes import Object, Room
from roomgraph.core.scene import Id, Vec3
from roomgraph.models.model import Model
from roomgraph.query.guesses import Guesser
from roomgraph.query.tasks import Uses
from roomgraph.query.wording import content_words, is_task, name_fit, subject
from roomgraph.vocabulary.labels import normalize
from roomgraph.vocabulary.things import thing_named

THINGLIKE = 0.5
"""How alike words must be to some known thing before a place is guessed for them."""
MOSTLY_KNOWN = 0.5
"""A query means something only if more than this share of its words are known."""
LONGEST_QUERY = 500
MOST_TO_FILTER = 200
"""For "the milk in the kitchen", this many places are ranked, and those in a kitchen kept."""


class Place(Struct, frozen=True):
    """Where `SceneGraph.find` says to look.

    Attributes:
        room: the room's id.
        region: the region's id.
        object: the id of the thing itself if it was seen; otherwise that of the furniture to look on or in.
        position: that object's centre, in metres.
        score: for a guess, the chance that the thing is there if it is in the building; otherwise how well the words
            fit. From 0 to 1.
        seen: whether the object is what was asked for.
        reason: why, in words.
    """

    room: Id
    region: str
    object: Id
    position: Vec3
    score: float
    seen: bool
    reason: str


class Finder:
    """Answers queries about one graph."""

    def __init__(self, graph: GraphData, model: Model) -> None:
        self.graph = graph
        self.model = model
        self.words = model.vocabulary.words
        self.objects_by_label: dict[str, list[Object]] = defaultdict(list)
        for o in graph.objects:
            self.objects_by_label[normalize(o.label)].append(o)
        self.rooms_by_type: dict[str, list[Room]] = defaultdict(list)
        for room in graph.rooms:
            self.rooms_by_type[normalize(room.type)].append(room)

    def find(self, query: str, top: int) -> list[Place]:
        """The first reading of the query that gives places decides."""
        if top < 1 or len(query) > LONGEST_QUERY:
            raise RoomgraphError(f"`top=` must be at least 1, and a query at most {LONGEST_QUERY} characters")
        name = subject(query, self.objects_by_label, self.words)
        if not name or not self.graph.objects:
            return []
        if name in self.objects_by_label:
            return self._thing(name, top)
        places = self._task(name, top) if is_task(query, name) else []
        if places:
            return places
        if name in self.rooms_by_type or name in room_types():
            return self._rooms(name, top) or self._seen(name, top)
        return self._thing_in_room(name, top) or self._thing(name, top) or self._task(name, top)

    def _thing(self, name: str, top: int) -> list[Place]:
        """Where it was seen, and then where it would be."""
        seen, thing = self._seen(name, top), thing_named(name)
        is_small = thing is not None and not thing.region
        if len(seen) >= top or (seen and not is_small):  # furniture that was seen isn't also in a drawer
            return seen
        if thing and not thing.holders:  # with no ceiling light in the graph, a lamp will do
            substitutes = self._task(thing.affordances[0], top)
            if substitutes:
                return substitutes
        if not thing and not self._is_thinglike(name):
            return []
        return (seen + self._guessed(name, top, seen))[:top]

    def _seen(self, name: str, top: int) -> list[Place]:
        fits = [(name_fit(name, label, self.words), label) for label in self.objects_by_label]
        found = [
            (fit, o) for fit, label in sorted(fits, reverse=True) if fit for o in self.objects_by_label[label][:top]
        ]
        return [self._place(o, fit, True, f"seen: {o.label}") for fit, o in found[:top]]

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
                places.append(self._place(holder, chance * most, False, reason))
        return places

    def _rooms(self, room_type: str, top: int) -> list[Place]:
        """One object of each such room, the surest room first."""
        places = []
        for room in sorted(self.rooms_by_type.get(room_type, ()), key=lambda room: -room.confidence):
            objects = self.graph.objects_in(room)
            if objects:
                places.append(self._place(objects[0], room.confidence, True, f"this is a {room.type}"))
        return places[:top]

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
        return [self._place(match.object, match.fit, False, match.purpose) for match in self._uses.matches(words)[:top]]

    def _is_thinglike(self, name: str) -> bool:
        _, likeness = self.model.vocabulary.nearest(name)[0]
        return self.words.read(name).known_share > MOSTLY_KNOWN and likeness >= THINGLIKE

    def _place(self, o: Object, score: float, seen: bool, reason: str) -> Place:
        return Place(self.graph.room_of(o).id, o.region, o.id, o.center, round(min(score, 1.0), 3), seen, reason)

    @lazy
    def _guesser(self) -> Guesser:
        return Guesser(self.graph, self.model.search)

    @lazy
    def _uses(self) -> Uses:
        return Uses(self.graph, self.words)
