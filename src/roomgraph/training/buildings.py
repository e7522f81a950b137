"""Training the network that finds rooms, on houses whose rooms are known."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from roomgraph import files
from roomgraph.datasets import generated
from roomgraph.datasets.rooms import LabelledRoom, houses
from roomgraph.labels import is_structure
from roomgraph.model import neighbours
from roomgraph.model.card import Card
from roomgraph.training import augment
from roomgraph.training.examples import Example
from roomgraph.training.export import to_onnx
from roomgraph.training.loop import fit
from roomgraph.training.networks.neighbours import NeighbourNetwork
from roomgraph.training.recipe import Recipe
from roomgraph.training.train import checkpointing

RECIPE = Recipe(least_steps=3000, batch=8, learning_rate=4e-3)
PATCH = 300


class Patches(NamedTuple):
    """Parts of several houses, as one graph."""

    labels: Tensor
    boxes: Tensor
    near: Tensor
    room: Tensor

    def to(self, device: torch.device) -> "Patches":
        return Patches(*(tensor.to(device) for tensor in self))


class HouseLessons:
    def __init__(self, rooms: Sequence[LabelledRoom], recipe: Recipe) -> None:
        self.recipe = recipe
        flats = [generated.flat(2 + seed % 8, seed) for seed in range(300)]
        self.real, self.flats = ([_house(parts) for parts in group] for group in (houses(rooms), flats))
        self.single = [example for room in rooms[::3] if len(example := _house([room])) > 5]
        self.weights = np.array([len(house) for house in self.real]) / sum(map(len, self.real))

    def __len__(self) -> int:
        return self.recipe.least_steps // 4

    def __getitem__(self, number: int) -> list[Patches]:
        rng = np.random.default_rng([self.recipe.seed, number])
        return [self.batch(rng) for _ in range(4)]

    def batch(self, rng: Generator) -> Patches:
        parts, start = [], 0
        for i in range(self.recipe.batch):
            patch = self.patch(rng)
            labels, boxes, near = neighbours.inputs(patch.boxes, neighbours.neighbours(patch.boxes.center))
            parts.append((labels, boxes, near + start, patch.region + 1000 * i))
            start += len(patch)
        return Patches(*(torch.from_numpy(np.concatenate(column)) for column in zip(*parts, strict=True)))

    def patch(self, rng: Generator) -> Example:
        draw = rng.random()
        if draw < 0.8 and self.real:
            house = self.real[rng.choice(len(self.real), p=self.weights)]
        else:
            pool = self.flats if draw < 0.92 or not self.single else self.single
            house = pool[rng.integers(len(pool))]
        count = max(int(len(house) * min(rng.uniform(0.3, 1.6), 1)), 2)
        rows = rng.permutation(len(house))[:count]
        nearest = np.linalg.norm(house.boxes.center[rows] - house.boxes.center[rows[0]], axis=1).argsort()
        patch = house[rows[nearest[:PATCH]]]
        patch.boxes = augment.shake(patch.boxes, rng, size_loss=0.3)
        relabelled = augment.relabel(patch, rng)
        return relabelled if len(relabelled) > 1 else patch


def _house(rooms: Sequence[LabelledRoom]) -> Example:
    """The objects of all the rooms, with the room's number in the place of the region."""
    parts = [Example.of(room, Card(room_types=(), affordances=())) for room in rooms]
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


def train_neighbours(rooms: Sequence[LabelledRoom], folder: Path, recipe: Recipe = RECIPE) -> None:
    torch.manual_seed(recipe.seed)
    network, lessons = NeighbourNetwork(), HouseLessons(rooms, recipe)
    with checkpointing(folder, rooms, recipe) as checkpoint:
        fit(network, lessons, _loss, recipe, checkpoint)
        labels, boxes, near, _ = lessons[0][0]
        example = {"labels": labels, "boxes": boxes, "neighbours": near}
        files.write(folder / neighbours.NETWORK, to_onnx(network, example, [{0: "objects"}] * 3, ["same_room"]))
