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

from roomgraph import files, knowledge
from roomgraph.datasets import generated
from roomgraph.datasets.rooms import LabelledRoom
from roomgraph.errors import RoomgraphError, blaming
from roomgraph.evaluation.predictors import from_model
from roomgraph.labels import normalize
from roomgraph.model.card import WEIGHTS, Card, read_card
from roomgraph.model.lexicon import WORD_WIDTH, lexicon
from roomgraph.training.classes import card_for
from roomgraph.training.examples import Batch
from roomgraph.training.export import Calibrated
from roomgraph.training.lessons import Lessons
from roomgraph.training.loop import best_device, fit
from roomgraph.training.losses import default_loss
from roomgraph.training.recipe import Recipe
from roomgraph.training.train import Trained, fingerprint, new_network

REHEARSAL = 6.0
"""The weight of staying as it was, against that of the new rooms."""


def open_trained(folder: Path) -> Trained:
    with blaming(folder):
        card = read_card(folder)
        if card.vocabulary is not None:
            raise RoomgraphError("only the default network can be fine-tuned")
        network = Calibrated(new_network(files.convert(card.recipe, Recipe), card))
        try:
            network.load_state_dict(safetensors.torch.load((folder / WEIGHTS).read_bytes()))
        except (SafetensorError, RuntimeError):
            raise RoomgraphError(f"{WEIGHTS} is damaged") from None
    return Trained(network.eval(), card)


class Paired(NamedTuple):
    new: Batch
    old: Batch

    def to(self, device: torch.device) -> "Paired":
        return Paired(self.new.to(device), self.old.to(device))


class PairedLessons:
    def __init__(self, new: Lessons, old: Lessons) -> None:
        self.new, self.old = new, old

    def __len__(self) -> int:
        return len(self.new)

    def __getitem__(self, number: int) -> list[Paired]:
        return [Paired(*pair) for pair in zip(self.new[number], self.old[number], strict=True)]


def fine_tune(base: Trained, rooms: Sequence[LabelledRoom], recipe: Recipe, work: Path | None = None) -> Trained:
    recipe = recipe.but(width=base.card.recipe["width"], layers=base.card.recipe["layers"])
    card = card_for(rooms, recipe, base.card)
    network, before = _with_more_classes(base, card, recipe), deepcopy(base.network.network).to(best_device())
    labels, types = (disputed.to(best_device()) for disputed in _disputed(base, rooms, card))

    def loss(network: nn.Module, batch: Paired) -> Tensor:
        return default_loss(network, batch.new) + REHEARSAL * _drift(network, before, batch.old, labels, types)

    new = Lessons(rooms, card, recipe.but(batch=max(recipe.batch // 2, 1)))
    if not new.examples:
        raise RoomgraphError("nothing to learn from: no training room has labelled objects")
    rehearsal = [*generated.rooms(600, recipe.seed), *_jumbled(generated.rooms(600, recipe.seed + 1), base.card)]
    checkpoint = work and work / f"checkpoint-{fingerprint(rooms, recipe, base.card)}.safetensors"
    fit(network, PairedLessons(new, Lessons(rehearsal, card, recipe.but(general=True))), loss, recipe, checkpoint)
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
    calibrated = Calibrated(network)
    calibrated.sharpness.copy_(base.network.sharpness)
    return Trained(calibrated, card)


def _jumbled(rooms: list[LabelledRoom], card: Card) -> list[LabelledRoom]:
    """The rooms with some labels replaced by others that the model has met, so that those are rehearsed too."""
    rng, labels = np.random.default_rng(0), list(card.common_rooms) or ["object"]
    jumbled = []
    for room in rooms:
        objects = (
            structs.replace(o, label=labels[rng.integers(len(labels))]) if rng.random() < 0.4 else o
            for o in room.scene.objects
        )
        jumbled.append(structs.replace(room, scene=structs.replace(room.scene, objects=tuple(objects))))
    return jumbled


def _with_more_classes(base: Trained, card: Card, recipe: Recipe) -> nn.Module:
    """The base's network, in which new classes start out unlikely."""
    network = new_network(recipe, card)
    known = base.network.network.state_dict()
    for name, tensor in network.state_dict().items():
        if tensor.shape == known[name].shape:
            tensor.copy_(known[name])
        else:
            tensor.fill_(-2.0 if tensor.ndim == 1 else 0.0)[: len(known[name])] = known[name]
    return network


def _disputed(base: Trained, rooms: Sequence[LabelledRoom], card: Card) -> tuple[Tensor, Tensor]:
    """The labels (as vectors) and room types on which the user mostly overrules the model. They aren't rehearsed."""
    predict = from_model(base.model())
    labels: dict[str, list[bool]] = {}
    types: dict[str, list[bool]] = {}
    for room in rooms:
        answer = predict(room.scene)
        said, true = ({id: r.affordance for r in a.regions for id in r.objects} for a in (answer, room.truth))
        for o in room.scene.objects:
            if o.id in true:
                labels.setdefault(normalize(o.label), []).append(said.get(o.id) != true[o.id])
        if answer.room_type and (name := room.truth.room_type):
            types.setdefault(answer.room_type, []).append(
                answer.room_type not in (name, *knowledge.standard_types(name))
            )
    names, kinds = (
        [key for key, wrong in votes.items() if sum(wrong) >= max(2, 0.6 * len(wrong))] for votes in (labels, types)
    )
    synonyms = [synonym for name in names if (thing := knowledge.thing_named(name)) for synonym in thing.names]
    return torch.from_numpy(lexicon().meanings(names + synonyms)), torch.tensor(
        [t in kinds for t in card.room_types] or [False]
    )


def _drift(network: nn.Module, before: nn.Module, batch: Batch, labels: Tensor, types: Tensor) -> Tensor:
    """How far the network's opinions have moved from what they were."""
    network.eval()  # dropout would count as drift
    now = network(batch.labels, batch.geometry, batch.mask)
    network.train()
    with torch.no_grad():
        was = before(batch.labels, batch.geometry, batch.mask)
    kept = batch.mask & ~(batch.labels[..., :WORD_WIDTH] @ labels.T > 0.9).any(-1)
    pairs = kept[:, :, None] & kept[:, None]
    rooms = ~types[was.room.mean(-2).argmax(-1)]

    def moved(new: Tensor, old: Tensor, among: Tensor) -> Tensor:
        divergence = (old.softmax(-1) * (old.log_softmax(-1) - new.log_softmax(-1)[..., : old.shape[-1]])).sum(-1)
        return (divergence * among).sum() / among.sum().clamp(min=1)

    either = [torch.stack([logits.same_region, torch.zeros_like(logits.same_region)], -1) for logits in (now, was)]
    return (
        moved(now.affordance, was.affordance, kept)
        + 0.5 * moved(now.room.mean(-2), was.room.mean(-2), rooms)
        + 2 * moved(either[0], either[1], pairs)
    )
