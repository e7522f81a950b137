"""Teaching a trained model a few rooms, while it rehearses what it knew on generated ones."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.torch
import torch
from msgspec import structs
from safetensors import SafetensorError
from torch import Tensor, nn

from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError, blaming
from roomgraph.models.card import WEIGHTS
from roomgraph.models.model import Model
from roomgraph.research.datasets.labelled import LabelledRoom
from roomgraph.research.generator import places
from roomgraph.research.training.export import Calibrated
from roomgraph.research.training.loop import best_device, checkpointing, fit
from roomgraph.research.training.recipe import Recipe
from roomgraph.research.training.room_network.classes import card_for
from roomgraph.research.training.room_network.context import with_more_types
from roomgraph.research.training.room_network.dataset import RoomDataset
from roomgraph.research.training.room_network.examples import Batch
from roomgraph.research.training.room_network.house_rules import Rules, house_rules
from roomgraph.research.training.room_network.losses import cross_entropy, default_loss, weighted_mean
from roomgraph.research.training.room_network.train import Trained, new_network, with_more_classes
from roomgraph.vocabulary.word_vectors import WORD_WIDTH

REHEARSAL = 6.0
"""The weight of staying as it was, against that of the new rooms."""


def open_trained(folder: Path) -> Trained:
    with blaming(folder):
        model = Model(folder)
        card = model.card
        if card.vocabulary is not None:
            raise RoomgraphError("only the default network can be fine-tuned")
        network = Calibrated(new_network(files.convert(card.recipe, Recipe), card))
        try:
            network.load_state_dict(safetensors.torch.load((folder / WEIGHTS).read_bytes()))
        except (SafetensorError, RuntimeError):
            raise RoomgraphError(f"{WEIGHTS} is damaged") from None
    return Trained(network.eval(), card, model.vocabulary, model.room_network.context)


class Paired(NamedTuple):
    new: Batch
    old: Batch

    def to(self, device: torch.device) -> "Paired":
        return Paired(self.new.to(device), self.old.to(device))


class PairedDataset:
    def __init__(self, new: RoomDataset, old: RoomDataset) -> None:
        self.new, self.old = new, old

    def __len__(self) -> int:
        return len(self.new)

    def __getitem__(self, number: int) -> list[Paired]:
        return [Paired(*pair) for pair in zip(self.new[number], self.old[number], strict=True)]


def fine_tune(base: Trained, rooms: Sequence[LabelledRoom], recipe: Recipe, work: Path | None = None) -> Trained:
    recipe = recipe.replace(width=base.card.recipe["width"], layers=base.card.recipe["layers"])
    card = card_for(rooms, recipe, base.vocabulary, base.card)
    network, before = with_more_classes(base, card, recipe), deepcopy(base.network.network).to(best_device())
    rules = house_rules(base.room_network(), rooms, card, best_device())

    def loss(network: nn.Module, batch: Paired) -> Tensor:
        return default_loss(network, batch.new) + REHEARSAL * _drift(network, before, batch.old, rules)

    new = RoomDataset(rooms, card, recipe.replace(batch=max(recipe.batch // 2, 1)), base.vocabulary)
    if not new.examples:
        raise RoomgraphError("nothing to learn from: no training room has labelled objects")
    met = list(base.card.common_rooms) or ["object"]
    labels = met + rules.labels * (len(met) // (8 * len(rules.labels) + 1) + 1)
    rehearsal = [*places.rooms(600, recipe.seed), *_jumbled(places.rooms(600, recipe.seed + 1), labels)]
    with checkpointing(work, rooms, recipe, base.card) as checkpoint:
        fit(
            network,
            PairedDataset(new, RoomDataset(rehearsal, card, recipe.replace(general=True), base.vocabulary)),
            loss,
            recipe,
            checkpoint,
        )
    calibrated = Calibrated(network)
    calibrated.sharpness.copy_(base.network.sharpness)
    return Trained(
        calibrated, card, base.vocabulary, base.context and with_more_types(base.context, len(card.room_types))
    )


def _jumbled(rooms: list[LabelledRoom], labels: list[str]) -> list[LabelledRoom]:
    """The rooms with some labels replaced by these others, so that those are rehearsed too."""
    rng = np.random.default_rng(0)
    jumbled = []
    for room in rooms:
        objects = (
            structs.replace(o, label=labels[rng.integers(len(labels))]) if rng.random() < 0.4 else o
            for o in room.scene.objects
        )
        jumbled.append(structs.replace(room, scene=structs.replace(room.scene, objects=tuple(objects))))
    return jumbled


def _drift(network: nn.Module, before: nn.Module, batch: Batch, rules: Rules) -> Tensor:
    """How far the network's predictions are from what they were, with the house rules written into those."""
    network.eval()  # dropout would count as drift
    now = network(batch.labels, batch.geometry, batch.mask)
    network.train()
    with torch.no_grad():
        was = before(batch.labels, batch.geometry, batch.mask)

    def chances(old: Tensor, new: Tensor) -> Tensor:
        return nn.functional.pad(old.softmax(-1), (0, new.shape[-1] - old.shape[-1]))

    under = (batch.labels[..., :WORD_WIDTH] @ rules.meanings.T > 0.9).float()
    under = under / under.sum(-1, keepdim=True).clamp(min=1)
    ruled = under.sum(-1, keepdim=True)
    affordance = (1 - ruled) * chances(was.affordance, now.affordance) + under @ rules.affordances
    parted = (under @ rules.apart)[..., None] * (1 - ruled.transpose(1, 2))
    same = was.same_region.sigmoid() * (1 - torch.maximum(parted, parted.transpose(1, 2)))
    room = chances(was.room.mean(-2), now.room) * (1 - rules.room_types[was.room.mean(-2).argmax(-1), None])
    pairs = nn.functional.binary_cross_entropy_with_logits(now.same_region, same, reduction="none")
    return (
        cross_entropy(now.affordance, affordance * batch.mask[..., None])
        + 0.5 * cross_entropy(now.room.mean(-2), room)
        + 4 * weighted_mean(pairs, batch.mask[:, :, None] & batch.mask[:, None])
    )
