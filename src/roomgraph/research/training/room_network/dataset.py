"""The stream of batches that a room network learns from. It depends on the seed alone, so a run can resume anywhere."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from roomgraph.core.tables import items
from roomgraph.models.card import Card
from roomgraph.models.room_network import MOST_OBJECTS, LabelEncoder
from roomgraph.research.datasets.labelled import LabelledRoom, houses
from roomgraph.research.training.recipe import Recipe
from roomgraph.research.training.room_network import augment
from roomgraph.research.training.room_network.examples import Batch, Example
from roomgraph.vocabulary.vocabulary import Vocabulary

_HALLS = items("office, meeting room, classroom, library, lobby, garage, gym, restaurant, shop, warehouse, workshop")


class RoomDataset:
    def __init__(
        self,
        rooms: Sequence[LabelledRoom],
        card: Card,
        recipe: Recipe,
        vocabulary: Vocabulary,
        generated: Sequence[LabelledRoom] = (),
    ) -> None:
        self.recipe = recipe
        self.encode = LabelEncoder(card, vocabulary.words)
        examples = {id(room): Example.of(room, card, vocabulary) for room in (*rooms, *generated)}
        examples = {key: example for key, example in examples.items() if len(example)}
        shown = [*rooms] * recipe.given_weight + [*generated]
        self.examples = [examples[id(room)] for room in shown if id(room) in examples]
        self.is_hall = np.isin(card.room_types, _HALLS)
        self.neighbours: dict[int, list[Example]] = {}
        joinable = houses([*rooms, *generated]) if recipe.general else []
        for house in joinable:
            parts = [examples[id(room)] for room in house if id(room) in examples]
            centers = np.array([part.boxes.center.mean(0) for part in parts]) * [1, 1, 2]
            for part, center in zip(parts, centers, strict=True):
                self.neighbours[id(part)] = [parts[i] for i in np.linalg.norm(centers - center, axis=1).argsort()[1:]]

    def __len__(self) -> int:
        steps = max(self.recipe.epochs * len(self.examples) // self.recipe.batch, self.recipe.least_steps)
        return max(steps // self.recipe.sorted_batches, 1)

    def __getitem__(self, number: int) -> list[Batch]:
        rng = np.random.default_rng([self.recipe.seed, 1, number])
        size, count = self.recipe.sorted_batches * self.recipe.batch, len(self.examples)
        turns = (divmod(turn, count) for turn in range(number * size, (number + 1) * size))
        chosen = [self.examples[_order(self.recipe.seed, epoch, count)[i]] for epoch, i in turns]
        views = sorted((self.view(example, rng) for example in chosen), key=len)
        starts = rng.permutation(self.recipe.sorted_batches) * self.recipe.batch
        return [Batch.of(views[start : start + self.recipe.batch], self.encode) for start in starts]

    def view(self, example: Example, rng: Generator) -> Example:
        if self.recipe.network != "default":  # the paper has no augmentation
            return (
                example
                if len(example) <= MOST_OBJECTS
                else example[np.sort(rng.permutation(len(example))[:MOST_OBJECTS])]
            )
        if not self.recipe.general:
            return augment.rescan(example, rng, self.recipe.other_scanners)
        draw = rng.random()
        if draw < 0.14 and self.neighbours.get(id(example)):
            example = augment.with_neighbours(example, self.neighbours[id(example)], rng)
        elif draw > 0.88 and example.room @ self.is_hall:
            example = augment.enlarged(example, rng)
        elif draw > 0.97:
            example = augment.spread_out(example, rng)
        view, draw = augment.relabel(augment.rescan(example, rng, self.recipe.other_scanners), rng), rng.random()
        if draw < 0.06 and len(view) > 5:
            return augment.tipped(view, rng)
        return augment.garbled(view, rng) if draw > 0.985 else view


@lru_cache(maxsize=4)
def _order(seed: int, epoch: int, count: int) -> np.ndarray:
    return np.random.default_rng([seed, 0, epoch]).permutation(count)
