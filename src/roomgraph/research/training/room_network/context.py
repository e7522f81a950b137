"""Learning what a room's neighbours say about its type, on top of a trained network."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator

from roomgraph.models.room_context import SHAPES, RoomContext, context_features
from roomgraph.models.room_network import TRAINED_OBJECTS, RoomNetwork
from roomgraph.research.datasets.labelled import LabelledRoom
from roomgraph.research.training.room_network.examples import Example

Houses = Sequence[Sequence[LabelledRoom]]

FEWEST_HOUSES = 10
PENALTY, TINY = 1e-3, 1e-6
GENERATED_WEIGHT = 0.2
"""Generated plans are more regular than real ones, so a room of theirs counts for less."""
LEAST_SEEN = 0.4
"""The network knows its training rooms too well, so it is shown from this share to all of each one's objects."""


def fit_context(network: RoomNetwork, given: Houses, generated: Houses, seed: int) -> RoomContext | None:
    rng = np.random.default_rng(seed)
    cases, trust = [], []
    for houses, weight in ((given, 1.0), (generated, GENERATED_WEIGHT)):
        for house in houses:
            examples = [Example.of(room, network.card, network.vocabulary) for room in house]
            furnished = list(filter(len, examples))
            if len(furnished) > 1:
                cases.append(_case(furnished, network, rng))
                trust += [weight * example.room.any() for example in furnished]
    if len(cases) < FEWEST_HOUSES or not network.card.room_types:
        return None
    chances, features, right = (torch.tensor(np.concatenate(column)).float() for column in zip(*cases, strict=True))
    usual = features.mean(0)  # usual neighbours change nothing, so that how common each type is stays as it was
    weights = torch.zeros(features.shape[1], chances.shape[1], requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=60)

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        after = ((chances + TINY).log() + (features - usual) @ weights).softmax(1)
        misses = -((after * right).sum(1) + TINY).log() * torch.tensor(trust)
        value = misses.mean() + PENALTY * weights.square().sum()
        value.backward()
        return value

    optimizer.step(loss)
    with torch.no_grad():
        weights[-1] -= usual @ weights  # the last feature is always 1
    return RoomContext(weights.detach().numpy())


def _case(house: Sequence[Example], network: RoomNetwork, rng: Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each room's chances on its own, its features, and which types are right."""
    counts = (min(int(len(room) * rng.uniform(LEAST_SEEN, 1)) + 1, TRAINED_OBJECTS) for room in house)
    seen = [room.boxes[rng.permutation(len(room))[:count]] for room, count in zip(house, counts, strict=True)]
    chances = np.array([network(boxes).room for boxes in seen])
    return chances, context_features(chances, [room.boxes for room in house]), np.array([room.room for room in house])


def with_more_types(context: RoomContext, types: int) -> RoomContext:
    """The neighbours say nothing about the new types, nor those about their neighbours."""
    more = types - context.weights.shape[1]
    *by_type, shapes = np.split(context.weights, [context.weights.shape[1], len(context.weights) - SHAPES])
    blocks = [np.pad(block, (0, more)) for block in by_type]
    return RoomContext(np.concatenate([*blocks, np.pad(shapes, ((0, 0), (0, more)))]))
