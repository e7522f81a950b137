"""The search benchmark: take every portable thing out of a scene, build its graph, and ask for each that was there."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from msgspec import structs

from roomgraph.api.graph import SceneGraph, build
from roomgraph.api.scene import Scene
from roomgraph.core.nodes import Object
from roomgraph.core.scene import Id, SceneObject
from roomgraph.core.tables import items
from roomgraph.models.model import Model
from roomgraph.research.datasets.labelled import LabelledRoom, buildings
from roomgraph.research.datasets.own_tables import table
from roomgraph.research.evaluation.metrics import percent
from roomgraph.vocabulary.labels import kind_of, normalize
from roomgraph.vocabulary.word_vectors import WordVectors

Searcher = Callable[[SceneGraph, str], Sequence[Object]]
"""The objects by which to look for a thing, best first."""


class Hunt(NamedTuple):
    graph: SceneGraph
    thing: str
    rooms: set[Id]
    holders: set[Id]


@cache
def portable_labels() -> frozenset[str]:
    return frozenset(name for row in table("portable.txt") for name in items(row[0]))


def portable_ids(room: LabelledRoom) -> set[Id]:
    if any("portable" in extra for extra in room.extras.values()):
        return {id for id, extra in room.extras.items() if extra.get("portable")}
    return {o.id for o in room.scene.objects if normalize(o.label) in portable_labels()}


def hunts(rooms: Sequence[LabelledRoom], model: Model) -> Iterator[Hunt]:
    for parts in buildings(rooms):
        left: dict[Id, SceneObject] = {}
        found: dict[str, tuple[set[Id], set[Id]]] = defaultdict(lambda: (set(), set()))
        for room in parts:
            portable = portable_ids(room)
            for o in room.scene.objects:
                if o.id in portable:
                    found[normalize(o.label)][0].add(room.scene.id)
                    found[normalize(o.label)][1].update(room.extras.get(o.id, {}).get("parents") or ())
                elif kind_of(o.label) == "object":
                    left[o.id] = structs.replace(o, room=room.scene.id)
        if not left:
            continue
        graph = build(
            Scene(id=parts[0].place, objects=tuple(left.values()), up_known=True, units_known=True), model=model
        )
        for thing, (where, holders) in found.items():
            yield Hunt(graph, thing, where, holders & left.keys())


def by_find(graph: SceneGraph, thing: str) -> list[Object]:
    return [graph.object(place.object) for place in graph.find(thing, 3)]


def by_word_similarity(graph: SceneGraph, thing: str, words: WordVectors) -> list[Object]:
    likeness = words.meanings(o.label for o in graph.objects) @ words.meanings([thing])[0]
    return [graph.objects[row] for row in (-likeness).argsort(kind="stable")[:3]]


def by_largest_surface(graph: SceneGraph, thing: str) -> list[Object]:
    """Without sizes, that is in the room with most objects."""
    crowd = {room.id: len(graph.objects_in(room)) for room in graph.rooms}
    return sorted(graph.objects, key=lambda o: (-o.size[0] * o.size[1] if o.size else 0, -crowd[graph.room_of(o).id]))[
        :3
    ]


def searchers(model: Model) -> dict[str, Searcher]:
    by_words = partial(by_word_similarity, words=model.vocabulary.words)
    return {"find": by_find, "word similarity": by_words, "largest surface": by_largest_surface}


def score_search(asked: Sequence[Hunt], searchers: Mapping[str, Searcher]) -> dict[str, Any]:
    """Rooms are scored where there are several; furniture where the data says what held the thing."""
    scores = {}
    for name, searcher in searchers.items():
        rooms, first, three = [], [], []
        for graph, thing, where, holders in asked:
            answer = searcher(graph, thing)
            if len(graph.rooms) > 1:
                rooms.append(bool(answer) and graph.room_of(answer[0]).id in where)
            if holders:
                first.append(bool(answer) and answer[0].id in holders)
                three.append(any(o.id in holders for o in answer[:3]))
        scores[name] = {
            "room_queries": len(rooms),
            "first_room": percent(sum(rooms), len(rooms)),
            "furniture_queries": len(first),
            "first_furniture": percent(sum(first), len(first)),
            "first_three_furniture": percent(sum(three), len(three)),
        }
    return scores
