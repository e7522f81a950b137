"""Training the network that finds rooms, on houses whose rooms are known."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from roomgraph.core import files
from roomgraph.models.card import Card
from roomgraph.models.room_finder import ROOM_FINDER, finder_inputs, neighbours
from roomgraph.research.datasets.labelled import LabelledRoom, houses
from roomgraph.research.generator import places
from roomgraph.research.training.export import to_onnx
from roomgraph.research.training.loop import checkpointing, fit
from roomgraph.research.training.recipe import Recipe
from roomgraph.research.training.room_finder.network import NeighbourNetwork
from roomgraph.research.training.room_network import augment
from roomgraph.research.training.room_network.examples import Example
from roomgraph.vocabulary.labels import is_structure
from roomgraph.vocabulary.vocabulary import Vocabulary

PATCH = 300
SINGLE_ROOMS = 0.08
"""The share of patches that are one room, which must stay whole."""


class Patches(NamedTuple):
    """Parts of several houses, as one graph."""

    labels: Tensor
    boxes: Tensor
    near: Tensor
    room: Tensor

    def to(self, device: torch.device) -> "Patches":
        return Patches(*(tensor.to(device) for tensor in self))


class HouseDataset:
    def __init__(self, rooms: Sequence[LabelledRoom], recipe: Recipe, vocabulary: Vocabulary) -> None:
        self.recipe = recipe
        self.words = vocabulary.words
        built, alone = (
            places.buildings(recipe.generated, recipe.seed),
            places.rooms(recipe.generated // 10, recipe.seed),
        )
        whole = [_house(parts, vocabulary) for parts in houses([*rooms, *built])]
        singles = [_house([room], vocabulary) for room in (*rooms[::3], *alone)]
        self.houses = [house for house in whole if len(house) > 1]
        self.singles = [room for room in singles if len(room) > 5]
        self.weights = np.array([len(house) for house in self.houses]) / sum(map(len, self.houses))

    def __len__(self) -> int:
        return self.recipe.least_steps // 4

    def __getitem__(self, number: int) -> list[Patches]:
        rng = np.random.default_rng([self.recipe.seed, number])
        return [self.batch(rng) for _ in range(4)]

    def batch(self, rng: Generator) -> Patches:
        parts, start = [], 0
        for i in range(self.recipe.batch):
            patch = self.patch(rng)
            labels, boxes, near = finder_inputs(patch.boxes, neighbours(patch.boxes.center), self.words)
            parts.append((labels, boxes, near + start, patch.region + 1000 * i))
            start += len(patch)
        return Patches(*(torch.from_numpy(np.concatenate(column)) for column in zip(*parts, strict=True)))

    def patch(self, rng: Generator) -> Example:
        if rng.random() < SINGLE_ROOMS:
            house = self.singles[rng.integers(len(self.singles))]
        else:
            house = self.houses[rng.choice(len(self.houses), p=self.weights)]
        count = max(int(len(house) * min(rng.uniform(0.3, 1.6), 1)), 2)
        rows = rng.permutation(len(house))[:count]
        nearest = np.linalg.norm(house.boxes.center[rows] - house.boxes.center[rows[0]], axis=1).argsort()
        patch = house[rows[nearest[:PATCH]]]
        patch.boxes = augment.shake(patch.boxes, rng, size_loss=0.45)
        patch.boxes.center[:, :2] *= np.exp(rng.normal(0.03, 0.1))  # houses are not all as roomy as each other
        relabelled = augment.relabel(patch, rng)
        return relabelled if len(relabelled) > 1 else patch


def _house(rooms: Sequence[LabelledRoom], vocabulary: Vocabulary) -> Example:
    """The objects of all the rooms, with the room's number in the place of the region."""
    parts = [Example.of(room, Card(room_types=(), affordances=()), vocabulary) for room in rooms]
    house = parts[0].join(parts[1:])
    house.region = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    return house[np.flatnonzero([not is_structure(label) for label in house.boxes.labels])]


def _loss(network: Any, batch: Patches) -> Tensor:
    logits, middle = network.logits(batch.labels, batch.boxes, batch.near)
    same = (batch.room[batch.near] == batch.room[:, None]).float()
    number = batch.room.unique(return_inverse=True)[1]
    true_middle = (
        torch.zeros_like(middle).index_add(0, number, batch.boxes[:, :3])[number] / number.bincount()[number, None]
    )
    miss = torch.nn.functional.smooth_l1_loss(middle, true_middle)
    return torch.nn.functional.binary_cross_entropy_with_logits(logits, same) + 0.2 * miss


def train_room_finder(rooms: Sequence[LabelledRoom], vocabulary: Vocabulary, folder: Path, recipe: Recipe) -> None:
    torch.manual_seed(recipe.seed)
    network, dataset = NeighbourNetwork(), HouseDataset(rooms, recipe, vocabulary)
    with checkpointing(folder, rooms, recipe) as checkpoint:
        fit(network, dataset, _loss, recipe, checkpoint)
        labels, boxes, near, _ = dataset[0][0]
        example = {"labels": labels, "boxes": boxes, "neighbours": near}
        files.write(folder / ROOM_FINDER, to_onnx(network, example, [{0: "objects"}] * 3, ["same_room"]))
