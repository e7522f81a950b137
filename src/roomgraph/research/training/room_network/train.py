"""Training a room network from labelled rooms."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import safetensors.torch
import torch
from torch import nn

from roomgraph.core.errors import RoomgraphError
from roomgraph.models.card import Card
from roomgraph.models.room_network import MOST_OBJECTS, LabelEncoder, RoomNetwork
from roomgraph.research.datasets import generated
from roomgraph.research.datasets.labelled import LabelledRoom
from roomgraph.research.training.export import Calibrated, as_function, save_model, save_weights
from roomgraph.research.training.loop import best_device, checkpointing, fingerprint, fit
from roomgraph.research.training.paper.network import PaperNetwork
from roomgraph.research.training.recipe import Recipe
from roomgraph.research.training.room_network.classes import card_for
from roomgraph.research.training.room_network.dataset import RoomDataset
from roomgraph.research.training.room_network.examples import Batch, Example
from roomgraph.research.training.room_network.losses import default_loss, paper_loss
from roomgraph.research.training.room_network.network import DefaultNetwork
from roomgraph.vocabulary.vocabulary import Vocabulary


class Trained(NamedTuple):
    network: Calibrated
    card: Card
    vocabulary: Vocabulary

    def room_network(self) -> RoomNetwork:
        return RoomNetwork(self.card, as_function(self.network.cpu().eval()), self.vocabulary)

    def save(self, folder: Path) -> None:
        save_model(folder, self.network, self.card, self.vocabulary.words)


def new_network(recipe: Recipe, card: Card) -> nn.Module:
    torch.manual_seed(recipe.seed)
    classes = max(len(card.room_types), 1), max(len(card.affordances), 1)
    if card.vocabulary is None:
        return DefaultNetwork(recipe, *classes)
    text = None
    if recipe.network == "tbhsu-text":
        from roomgraph.research.training.paper.text_encoder import TextEncoder  # transformers takes seconds to import

        text = torch.from_numpy(TextEncoder(recipe.text_encoder)(["object", *card.vocabulary]))
        text = text * text.shape[1] ** 0.5  # entries of about 1, like those of the embedding that it replaces
    return PaperNetwork(recipe, *classes, len(card.vocabulary), text)


def train_network(
    rooms: Sequence[LabelledRoom],
    validation: Sequence[LabelledRoom],
    recipe: Recipe,
    vocabulary: Vocabulary,
    work: Path | None = None,
) -> Trained:
    """Checkpoints and finished teachers go in `work`, and the same call goes on from them."""
    card = card_for(rooms, recipe, vocabulary)
    teachers = [teacher(rooms, card, recipe, vocabulary, number, work) for number in range(recipe.teachers)]
    held = validation_batches(validation, card, vocabulary)
    network = Calibrated(_fit(rooms, card, recipe, vocabulary, work, teachers, held))
    if held:
        calibrate(network, held)
    return Trained(network, card, vocabulary)


def teacher(
    rooms: Sequence[LabelledRoom], card: Card, student: Recipe, vocabulary: Vocabulary, number: int, work: Path | None
) -> nn.Module:
    recipe = student.replace(seed=student.seed + 1000 * (number + 1), width=192, layers=5, dropout=0.15, teachers=0)
    finished = work and work / f"teacher-{fingerprint(rooms, recipe)}.safetensors"
    if finished and finished.exists():
        network = new_network(recipe, card)
        network.load_state_dict(safetensors.torch.load_file(finished))
        return network.to(best_device()).eval()
    network = _fit(rooms, card, recipe, vocabulary, work)
    if finished:
        save_weights(finished, network)
    return network


def _fit(
    rooms: Sequence[LabelledRoom],
    card: Card,
    recipe: Recipe,
    vocabulary: Vocabulary,
    work: Path | None,
    teachers: Sequence[nn.Module] = (),
    held: Sequence[Batch] = (),
) -> nn.Module:
    flats = [room for seed in range(recipe.generated // 20) for room in generated.flat(2 + seed % 6, seed)]
    dataset = RoomDataset([*rooms, *flats, *generated.rooms(recipe.generated - len(flats))], card, recipe, vocabulary)
    if not dataset.examples or not (card.room_types or card.affordances):
        raise RoomgraphError(
            "nothing to learn from: no training room has labelled objects and a `room_type` or `regions`"
        )
    network = new_network(recipe, card)
    loss = partial(default_loss, teachers=teachers) if recipe.network == "default" else paper_loss
    with checkpointing(work, rooms, recipe) as checkpoint:
        fit(network, dataset, loss, recipe, checkpoint, partial(_accuracy, batches=held) if held else None)
    return network


def validation_batches(rooms: Sequence[LabelledRoom], card: Card, vocabulary: Vocabulary) -> list[Batch]:
    examples = [Example.of(room, card, vocabulary) for room in rooms]
    examples = sorted((example for example in examples if 0 < len(example) <= MOST_OBJECTS), key=len)
    encode = LabelEncoder(card, vocabulary.words)
    return [Batch.of(examples[i : i + 16], encode) for i in range(0, len(examples), 16)]


@torch.no_grad()
def _answers(network: nn.Module, batches: Sequence[Batch]) -> list[tuple[torch.Tensor, torch.Tensor]]:
    """For rooms and then for objects: the logits of the labelled ones, and which classes are right."""
    columns: list[list[torch.Tensor]] = [[], [], [], []]
    for batch in (batch.to(next(network.parameters()).device) for batch in batches):
        logits = network(batch.labels, batch.geometry, batch.mask)
        typed, placed = batch.room.any(-1), batch.affordance >= 0
        right = nn.functional.one_hot(batch.affordance[placed], logits.affordance.shape[-1])
        parts = logits.room.mean(-2)[typed], batch.room[typed], logits.affordance[placed], right
        for column, part in zip(columns, parts, strict=True):
            column.append(part.cpu())
    rooms, types, objects, affordances = map(torch.cat, columns)
    return [(rooms, types), (objects, affordances)]


def _accuracy(network: nn.Module, batches: Sequence[Batch]) -> float:
    tasks = [(logits, right) for logits, right in _answers(network, batches) if len(logits)]
    return sum(right.gather(1, logits.argmax(1, keepdim=True)).float().mean().item() for logits, right in tasks)


def calibrate(network: Calibrated, batches: Sequence[Batch]) -> None:
    """Choose the temperatures at which the mean confidence on validation rooms equals the accuracy."""
    options = torch.linspace(0.5, 1.5, 51)
    for task, (logits, right) in enumerate(_answers(network.network, batches)):
        if len(logits) >= 50:
            accuracy = right.gather(1, logits.argmax(1, keepdim=True)).float().mean()
            confidence = torch.stack([(logits * option).softmax(-1).amax(-1).mean() for option in options])
            network.sharpness[task] = options[(confidence - accuracy).abs().argmin()]
