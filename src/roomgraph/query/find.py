"""Finding a thing, seen or not, or a place for a task."""

from collections import defaultdict
from functools import cached_property

from msgspec import Struct

from roomgraph import knowledge
from roomgraph.errors import RoomgraphError
from roomgraph.graph import Object, SceneGraph
from roomgraph.labels import normalize
from roomgraph.model.lexicon import lexicon
from roomgraph.model.search import bundled_search
from roomgraph.query.places import Places
from roomgraph.query.tasks import FILLER, Uses, content_words, known_tasks, verbs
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

    def find(self, query: str, top: int) -> list[Place]:
        if top < 1 or len(query) > LONGEST_QUERY:
            raise RoomgraphError(f"`top` must be at least 1, and a query at most {LONGEST_QUERY} characters")
        words = self._subject(query)
        if not words or not self.graph.objects:
            return []
        name = " ".join(words)
        is_named = name in self.by_label or knowledge.thing_named(name) is not None
        asks_to_do = bool({"to", "can", "somewhere"} & set(normalize(query).split())) and words[0] in verbs()
        is_task = asks_to_do or (not is_named and words[0] in verbs() and not self._is_compound(words))
        if is_task and (places := self._for_task(name, top)):
            return places
        seen = [] if is_task and not is_named else self._seen(name, top)
        if self._is_thing(name) and (is_named or not is_task):
            return (seen + self._guessed(name, top, seen))[:top]
        return seen or self._for_task(name, top)

    def _subject(self, query: str) -> list[str]:
        """ "Where is my shampoo?" is about shampoo."""
        if (name := normalize(query)) in self.by_label or knowledge.thing_named(name):
            return name.split()
        words = name.split()
        while words and words[0] in FILLER and not knowledge.thing_named(" ".join(words)):
            words.pop(0)
        while words and words[-1] in FILLER:
            words.pop()
        subject = " ".join(words)
        return (
            words
            if not words or subject in self.by_label or knowledge.thing_named(subject)
            else list(lexicon().read(subject).words)
        )

    @staticmethod
    def _is_compound(words: list[str]) -> bool:
        """ "cooking chocolate" and "work boots" are things, though they start like tasks. "read book" is not."""
        thing = len(words) > 1 and not FILLER & set(words) and knowledge.thing_named(words[-1])
        if not thing:
            return False
        is_its_use = any(use.startswith(words[0].removesuffix("e")) for use in thing.affordances)
        return words[0].endswith("ing") or not (is_its_use or " ".join(words) in known_tasks())

    @staticmethod
    def _is_thing(name: str) -> bool:
        if knowledge.thing_named(name):
            return True
        return lexicon().read(name).understood and bundled_search().priors.nearest(name)[1].max() >= THINGLIKE

    def _seen(self, name: str, top: int) -> list[Place]:
        fits = sorted(((_names_it(name, label), label) for label in self.by_label), reverse=True)
        found = [(fit, o) for fit, label in fits if fit for o in self.by_label[label][:top]]
        return [self._place(o, fit, True, f"seen: {o.label}") for fit, o in found[:top]]

    def _guessed(self, name: str, top: int, seen: list[Place]) -> list[Place]:
        thing = knowledge.thing_named(name)
        if len(seen) >= top or (seen and (not thing or thing.region)):  # furniture that was seen isn't also in a drawer
            return []
        places, taken, cap = [], {place.object for place in seen}, min((place.score for place in seen), default=1)
        for holder, chance, room_chance in self._places.guesses(name, top + len(seen)):
            if holder.id not in taken:
                room = self.graph.room_of(holder)
                odds = f"{room_chance:.0%} that it is in this {room.type}; " if len(self.graph.rooms) > 1 else ""
                places.append(self._place(holder, chance * cap, False, f"{odds}look on, in or by the {holder.label}"))
        return places

    def _for_task(self, task: str, top: int) -> list[Place]:
        words = content_words(task)
        matches = self._uses.matches(words)[:top] if words and lexicon().read(task).understood else []
        return [self._place(match.object, match.fit, False, match.purpose) for match in matches]

    def _place(self, o: Object, score: float, seen: bool, reason: str) -> Place:
        return Place(self.graph.room_of(o).id, o.region, o.id, o.center, round(min(score, 1.0), 3), seen, reason)

    @cached_property
    def _places(self) -> Places:
        return Places(self.graph, bundled_search())

    @cached_property
    def _uses(self) -> Uses:
        return Uses(self.graph)


def _names_it(name: str, label: str) -> float:
    """How surely an object with this label is what was asked for; 0 if it isn't."""
    if label == name or label in knowledge.singulars(name) or name in knowledge.singulars(label):
        return 1.0
    if name in knowledge.aliases() and label in knowledge.aliases():  # nutmeg and paprika are both read as spices
        return 0
    asked, own = lexicon().read(name).words, lexicon().read(label).words
    wanted, it = knowledge.thing_named(" ".join(asked)), knowledge.thing_named(" ".join(own))
    if asked == own or (wanted and wanted is it):
        return 0.95
    names = [tuple(synonym.split()) for synonym in wanted.names] if wanted else [asked]
    if any(own[-len(words) :] == words or own[-len(words) - 1 :] == ("of", *words) for words in names):
        # An office chair is a chair, but toilet paper is not paper: the two must have a use in common.
        return 0.8 if not (wanted and it) or set(wanted.affordances) & set(it.affordances) else 0
    if not wanted and it and any(asked[-len(words) :] == words for words in (tuple(n.split()) for n in it.names)):
        return 0.7  # a chair may be the red chair
    return 0
