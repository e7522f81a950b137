"""Training a room network from labelled rooms."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec
import safetensors.torch
import torch
from torch import nn

from roomgraph.datasets import generated
from roomgraph.datasets.rooms import LabelledRoom
from roomgraph.errors import RoomgraphError
from roomgraph.model.card import Card
from roomgraph.model.rooms import LabelEncoder, Model
from roomgraph.training.classes import card_for
from roomgraph.training.examples import Batch, Example
from roomgraph.training.export import Calibrated, as_function, save_weights
from roomgraph.training.lessons import Lessons
from roomgraph.training.loop import best_device, fit
from roomgraph.training.losses import default_loss, paper_loss
from roomgraph.training.networks.default import DefaultNetwork
from roomgraph.training.networks.paper import PaperNetwork
from roomgraph.training.recipe import Recipe


class Trained(NamedTuple):
    network: Calibrated
    card: Card

    def model(self) -> Model:
        return Model(self.card, as_function(self.network.cpu().eval()))


def new_network(recipe: Recipe, card: Card) -> nn.Module:
    torch.manual_seed(recipe.seed)
    classes = max(len(card.room_types), 1), max(len(card.affordances), 1)
    if card.vocabulary is None:
        return DefaultNetwork(recipe, *classes)
    text = None
    if recipe.network == "tbhsu-text":
        from roomgraph.training.text_encoder import TextEncoder  # transformers takes seconds to import

        text = torch.from_numpy(TextEncoder(recipe.text_encoder)(["object", *card.vocabulary]))
        text = text * text.shape[1] ** 0.5  # entries of about 1, like those of the embedding that it replaces
    return PaperNetwork(recipe, *classes, len(card.vocabulary), text)


def train_network(
    rooms: Sequence[LabelledRoom], validation: Sequence[LabelledRoom], recipe: Recipe, work: Path | None = None
) -> Trained:
    """Checkpoints and finished teachers go in `work`, and the same call goes on from them."""
    card = card_for(rooms, recipe)
    teachers = [teacher(rooms, card, recipe, number, work) for number in range(recipe.teachers)]
    held = validation_batches(validation, card)
    network = Calibrated(_fit(rooms, card, recipe, work, teachers, held))
    if held:
        calibrate(network, held)
    return Trained(network, card)


def teacher(rooms: Sequence[LabelledRoom], card: Card, student: Recipe, number: int, work: Path | None) -> nn.Module:
    recipe = student.but(seed=student.seed + 1000 * (number + 1), width=192, layers=5, dropout=0.15, teachers=0)
    finished = work and work / f"teacher-{fingerprint(rooms, recipe)}.safetensors"
    if finished and finished.exists():
        network = new_network(recipe, card)
        network.load_state_dict(safetensors.torch.load_file(finished))
        return network.to(best_device()).eval()
    network = _fit(rooms, card, recipe, work)
    if finished:
        save_weights(finished, network)
    return network


def _fit(
    rooms: Sequence[LabelledRoom],
    card: Card,
    recipe: Recipe,
    work: Path | None,
    teachers: Sequence[nn.Module] = (),
    held: Sequence[Batch] = (),
) -> nn.Module:
    flats = [room for seed in range(recipe.generated // 20) for room in generated.flat(2 + seed % 6, seed)]
    lessons = Lessons([*rooms, *flats, *generated.rooms(recipe.generated - len(flats))], card, recipe)
    if not lessons.examples or not (card.room_types or card.affordances):
        raise RoomgraphError(
            "nothing to learn from: no training room has labelled objects and a `room_type` or `regions`"
        )
    network = new_network(recipe, card)
    loss = partial(default_loss, teachers=teachers) if recipe.network == "default" else paper_loss
    with checkpointing(work, rooms, recipe) as checkpoint:
        fit(network, lessons, loss, recipe, checkpoint, partial(_accuracy, batches=held) if held else None)
    return network


@contextmanager
def checkpointing(work: Path | None, *run: object) -> Iterator[Path | None]:
    """The run's checkpoint in `work`. It is removed once the block has finished, and stays if the block fails."""
    checkpoint = work and work / f"checkpoint-{fingerprint(*run)}.safetensors"
    yield checkpoint
    if checkpoint:
        checkpoint.unlink(missing_ok=True)


def fingerprint(*parts: object) -> str:
    """A name for this data with this recipe, so that no run goes on from another's checkpoint."""
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:12]


def validation_batches(rooms: Sequence[LabelledRoom], card: Card) -> list[Batch]:
    examples = sorted((e for room in rooms if 0 < len(e := Example.of(room, card)) <= 256), key=len)
    encode = LabelEncoder(card)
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
