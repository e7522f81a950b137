"""Where a thing that was not seen is likely to be."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from roomgraph.core.graph import GraphData
from roomgraph.core.nodes import Object, Room
from roomgraph.core.scene import Id
from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.tiles import tiles
from roomgraph.models.room_network import MOST_OBJECTS
from roomgraph.models.search import SearchModel
from roomgraph.vocabulary.things import is_small

SMALL_PENALTY = 3.0
"""In logits. Training hides most small things, so the model has seldom learned that they hold nothing."""


class Guess(NamedTuple):
    holder: Object
    chance: float
    """That the thing is on, in or by the holder, given that it is in the building."""
    room_chance: float


class Guesser:
    """A graph's rooms and objects as the search model's vectors."""

    def __init__(self, graph: GraphData, model: SearchModel, names: Mapping[Id, str]) -> None:
        """`names` has each object's plain name."""
        self.names = names
        self.model = model
        self.objects: list[Object] = []
        rooms, holders, sizes = [], [], []
        for room in filter(graph.objects_in, graph.rooms):
            for members, (room_vector, holder_vectors) in self._vectors(room, graph.objects_in(room)):
                self.objects += members
                rooms.append(room_vector)
                holders.append(holder_vectors)
                sizes.append(len(members))
        self.rooms, self.holders = np.array(rooms), np.concatenate(holders)
        self.unlikely = np.array([SMALL_PENALTY * is_small(names[o.id]) for o in self.objects])
        self.meanings = model.vocabulary.words.meanings(names[o.id] for o in self.objects)
        self.starts = np.cumsum(sizes) - sizes
        self.room_of = np.repeat(np.arange(len(sizes)), sizes)

    def _vectors(self, room: Room, objects: tuple[Object, ...]) -> Iterator[tuple[list[Object], list[np.ndarray]]]:
        types = [(room.type, room.confidence), *((a.type, a.confidence) for a in room.alternatives)]
        boxes = Boxes.of(objects, [self.names[o.id] for o in objects])
        for rows in tiles(boxes.center, MOST_OBJECTS):
            yield [objects[row] for row in rows], self.model.place(boxes[rows], types)

    def guesses(self, thing: str, top: int) -> list[Guess]:
        """The likeliest holder in the likeliest room, then the others by their chance."""
        chance, room_chance = self.chances(thing)
        rows = np.argsort(-chance, kind="stable")[:top]
        return [Guess(self.objects[row], float(chance[row]), float(room_chance[self.room_of[row]])) for row in rows]

    def chances(self, thing: str) -> tuple[np.ndarray, np.ndarray]:
        """That of each of `objects`, and of each room."""
        for_rooms, for_holders = self.model.thing(thing)
        room_chance = _shares(self.rooms @ for_rooms + self.model.clues(thing, self.meanings, self.starts))
        within = _shares(self.holders @ for_holders - self.unlikely)
        within /= np.bincount(self.room_of, within)[self.room_of]
        chance = room_chance[self.room_of] * within
        # A room with one shelf must not outrank the likelier room merely because that one has several.
        return _in_room_order(chance, self.room_of == room_chance.argmax()), room_chance


def _in_room_order(chance: np.ndarray, in_likeliest: np.ndarray) -> np.ndarray:
    """Cap other rooms' chances just under that of the likeliest room's best holder."""
    best = chance[in_likeliest].max()
    return np.where(in_likeliest, chance, np.minimum(chance, best * (0.9 + 0.09 * chance / chance.max())))


def _shares(logits: np.ndarray) -> np.ndarray:
    weights = np.exp((logits.astype(float) - logits.max()).clip(-50))
    return weights / weights.sum()
