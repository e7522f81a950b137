"""Training a room network from labelled rooms."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import safetensors.torch
import torch
from torch import nn

from roomgraph.core.classes import room_types
from roomgraph.core.errors import RoomgraphError
from roomgraph.models.card import Card
from roomgraph.models.room_context import RoomContext
from roomgraph.models.room_network import MOST_OBJECTS, LabelEncoder, RoomNetwork
from roomgraph.research.datasets.labelled import LabelledRoom, houses
from roomgraph.research.generator import places
from roomgraph.research.training.export import Calibrated, as_function, save_model, save_weights
from roomgraph.research.training.loop import best_device, checkpointing, fingerprint, fit
from roomgraph.research.training.paper.network import PaperNetwork
from roomgraph.research.training.recipe import Recipe
from roomgraph.research.training.room_network.classes import card_for, with_workplace_affordances
from roomgraph.research.training.room_network.context import fit_context
from roomgraph.research.training.room_network.dataset import RoomDataset
from roomgraph.research.training.room_network.examples import Batch, Example
from roomgraph.research.training.room_network.losses import default_loss, paper_loss
from roomgraph.research.training.room_network.network import DefaultNetwork
from roomgraph.vocabulary.vocabulary import Vocabulary

FEWEST_TO_CALIBRATE = 50
CONTEXT_BUILDINGS = 200
"""Generated buildings make up this number for learning what neighbours say. A few are always there, for workplaces."""


class TrainingData(NamedTuple):
    given: Sequence[LabelledRoom]
    generated: Sequence[LabelledRoom]
    card: Card
    vocabulary: Vocabulary


class Trained(NamedTuple):
    network: Calibrated
    card: Card
    vocabulary: Vocabulary
    context: RoomContext | None = None

    def room_network(self) -> RoomNetwork:
        return RoomNetwork(self.card, as_function(self.network.cpu().eval()), self.vocabulary, self.context)

    def save(self, folder: Path) -> None:
        save_model(folder, self.network, self.context, self.card, self.vocabulary.words)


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


def with_more_classes(base: Trained, card: Card, recipe: Recipe) -> nn.Module:
    """The base's network, in which new classes start out unlikely."""
    network = new_network(recipe, card)
    known = base.network.network.state_dict()
    for name, tensor in network.state_dict().items():
        if tensor.shape == known[name].shape:
            tensor.copy_(known[name])
        else:
            tensor.fill_(-2.0 if tensor.ndim == 1 else 0.0)[: len(known[name])] = known[name]
    return network


def train_network(
    rooms: Sequence[LabelledRoom],
    validation: Sequence[LabelledRoom],
    recipe: Recipe,
    vocabulary: Vocabulary,
    work: Path | None = None,
    base: Trained | None = None,
) -> Trained:
    """Checkpoints and finished teachers go in `work`, and the same call goes on from them.

    With a `base`, the network starts from its weights, has it for a teacher, and is shown more of the types it lacks.
    """
    generated = places.assorted(recipe.generated, recipe.seed)
    lacking = [name for name in room_types() if base and name not in base.card.room_types]
    if lacking:
        generated += places.rooms(recipe.generated // 4, recipe.seed + 1, types=lacking)
    if generated:
        rooms = list(map(with_workplace_affordances, rooms))
        validation = list(map(with_workplace_affordances, validation))
    if generated and len(validation) < FEWEST_TO_CALIBRATE:
        validation = [*validation, *places.for_validation(recipe.generated // 10)]
    card = card_for([*rooms, *generated], recipe, vocabulary, base.card if base else None)
    data = TrainingData(rooms, generated, card, vocabulary)
    teachers = [_teacher(data, recipe, number, work) for number in range(recipe.teachers)]
    if base and not teachers:
        teachers = [base.network.network.to(best_device())]
    held = validation_batches(validation, card, vocabulary)
    network = with_more_classes(base, card, recipe) if base else new_network(recipe, card)
    _fit(network, data, recipe, work, teachers, held)
    trained = Trained(Calibrated(network), card, vocabulary)
    if held:
        calibrate(trained.network, held)
    if recipe.network != "default":
        return trained
    return trained._replace(context=context_for(trained, rooms, generated, recipe.seed))


def context_for(
    trained: Trained, given: Sequence[LabelledRoom], generated: Sequence[LabelledRoom], seed: int
) -> RoomContext | None:
    real = houses(given)
    invented = houses(generated)[: max(CONTEXT_BUILDINGS - len(real), CONTEXT_BUILDINGS // 8)]
    return fit_context(trained.room_network(), real, invented, seed)


def _teacher(data: TrainingData, student: Recipe, number: int, work: Path | None) -> nn.Module:
    recipe = student.replace(seed=student.seed + 1000 * (number + 1), width=192, layers=5, dropout=0.15, teachers=0)
    network = new_network(recipe, data.card)
    finished = work and work / f"teacher-{fingerprint(data.given, recipe)}.safetensors"
    if finished and finished.exists():
        network.load_state_dict(safetensors.torch.load_file(finished))
        return network.to(best_device()).eval()
    _fit(network, data, recipe, work)
    if finished:
        save_weights(finished, network)
    return network


def _fit(
    network: nn.Module,
    data: TrainingData,
    recipe: Recipe,
    work: Path | None,
    teachers: Sequence[nn.Module] = (),
    held: Sequence[Batch] = (),
) -> None:
    dataset = RoomDataset(data.given, data.card, recipe, data.vocabulary, data.generated)
    if not dataset.examples or not (data.card.room_types or data.card.affordances):
        raise RoomgraphError(
            "nothing to learn from: no training room has labelled objects and a `room_type` or `regions`"
        )
    loss = partial(default_loss, teachers=teachers) if recipe.network == "default" else paper_loss
    with checkpointing(work, data.given, data.card, recipe) as checkpoint:
        fit(network, dataset, loss, recipe, checkpoint, partial(_accuracy, batches=held) if held else None)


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
        if len(logits) >= FEWEST_TO_CALIBRATE:
            accuracy = right.gather(1, logits.argmax(1, keepdim=True)).float().mean()
            confidence = torch.stack([(logits * option).softmax(-1).amax(-1).mean() for option in options])
            network.sharpness[task] = options[(confidence - accuracy).abs().argmin()]
