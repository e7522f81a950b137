"""Training the search model: hide some kinds of thing, then ask which rooms had them, and on what."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from roomgraph.core import files
from roomgraph.geometry.boxes import Boxes
from roomgraph.models.model import Model
from roomgraph.models.room_network import TRAINED_OBJECTS
from roomgraph.models.search import PLACES, THINGS, SearchFeatures, TypeChances
from roomgraph.pipeline.config import RegionConfig
from roomgraph.pipeline.regions import interpret
from roomgraph.pipeline.selection import select_objects
from roomgraph.research.datasets.labelled import LabelledRoom
from roomgraph.research.training.export import to_onnx
from roomgraph.research.training.loop import fit
from roomgraph.research.training.recipe import Recipe
from roomgraph.research.training.search_model.network import Committee, PlaceNetwork, ThingNetwork
from roomgraph.vocabulary.labels import kind_of, normalize
from roomgraph.vocabulary.sizes import usual_sizes
from roomgraph.vocabulary.things import all_things, is_small, thing_named
from roomgraph.vocabulary.vocabulary import Vocabulary

MEMBERS = 4
CENTRES_ONLY = 0.3
RARE = 0.01
"""A thing that is in a smaller share of a source's rooms says too little about which rooms have it."""
LARGEST_PORTABLE = 0.9
"""In metres, across its box."""


class Source(NamedTuple):
    rooms: Sequence[LabelledRoom]
    weight: float
    """How often it is shown, whatever its size."""


class Stocked(NamedTuple):
    """A room, and what is in it."""

    boxes: Boxes
    thing: np.ndarray  # (n,): each object's number among the things, or -1
    portable: np.ndarray  # (n,)
    holds: np.ndarray  # (n, n): whether the column's object holds the row's
    types: TypeChances
    source: int


class Hidden(NamedTuple):
    """A batch of rooms with some things taken out."""

    labels: Tensor
    geometry: Tensor
    kinds: Tensor
    types: Tensor
    mask: Tensor
    source: Tensor
    had: Tensor  # (rooms, things): 1 or 0 for things that were taken out, -1 for the rest
    queries: Tensor  # (queries, 2): a room and a thing
    holders: Tensor  # (queries, n)

    def to(self, device: torch.device) -> "Hidden":
        return Hidden(*(tensor.to(device) for tensor in self))


class SearchDataset:
    def __init__(self, sources: Sequence[Source], model: Model, recipe: Recipe, unseen: Collection[str]) -> None:
        self.recipe = recipe
        things = {name: thing for name, thing in all_things().items() if name not in unseen}
        self.features = SearchFeatures(Vocabulary(model.vocabulary.words, things))
        uses = Counter(
            n for rooms, _ in sources for r in rooms for n in sorted({normalize(o.label) for o in r.scene.objects})
        )
        self.things = [
            name for name, count in uses.items() if count >= 4 and kind_of(name) == "object" and name not in unseen
        ]
        numbers = {name: i for i, name in enumerate(self.things)}
        stocked = (_stock(room, i, numbers, model, unseen) for i, (rooms, _) in enumerate(sources) for room in rooms)
        self.rooms = [room for room in stocked if room]
        self.is_small = np.zeros(len(self.things), bool)
        rooms_with = np.zeros((len(sources), len(self.things)))
        for room in self.rooms:
            self.is_small[room.thing[room.portable & (room.thing >= 0)]] = True
            rooms_with[room.source, room.thing[room.thing >= 0]] += 1
        sizes = np.bincount([room.source for room in self.rooms], minlength=len(sources))
        self.is_labelled = rooms_with > RARE * sizes[:, None]  # each data set has its own vocabulary
        self.weights = np.array([sources[room.source].weight / sizes[room.source] for room in self.rooms])

    def __len__(self) -> int:
        return self.recipe.least_steps // 4

    def __getitem__(self, number: int) -> list[Hidden]:
        rng = np.random.default_rng([self.recipe.seed, number])
        picks = rng.choice(len(self.rooms), 4 * self.recipe.batch, p=self.weights / self.weights.sum())
        rooms = sorted((self.rooms[i] for i in picks), key=lambda room: (~room.portable).sum())
        return [self.batch(rooms[i * self.recipe.batch :][: self.recipe.batch], rng) for i in rng.permutation(4)]

    def batch(self, rooms: Sequence[Stocked], rng: np.random.Generator) -> Hidden:
        inputs, had, queries, holders = [], [], [], []
        for i, room in enumerate(rooms):
            gone = rng.random(len(self.things)) < np.where(self.is_small, min(rng.uniform(0.3, 2), 1), 0.05)
            taken = np.where(room.thing >= 0, gone[room.thing], room.portable)
            left = rng.permutation(np.flatnonzero(~taken) if not taken.all() else 1)[:TRAINED_OBJECTS]
            boxes = room.boxes[left]
            if rng.random() < CENTRES_ONLY:
                boxes.size, boxes.yaw = boxes.size * 0, boxes.yaw * 0
            inputs.append(self.features.of_place(boxes, room.types))
            present = np.unique(room.thing[taken & (room.thing >= 0)])
            had.append(np.where(gone & self.is_labelled[room.source], np.isin(np.arange(len(gone)), present), -1))
            for thing in present:
                if (held := room.holds[room.thing == thing].any(0)[left]).any():
                    queries.append((i, thing))
                    holders.append(held)
        mask = [np.ones(len(labels), bool) for labels, *_ in inputs]
        padded = [
            pad_sequence([torch.from_numpy(a) for a in column], True) for column in (*zip(*inputs, strict=True), mask)
        ]
        held = pad_sequence([torch.zeros_like(padded[-1][0]), *map(torch.from_numpy, holders)], True)[1:]
        sources = torch.tensor([room.source for room in rooms])
        return Hidden._make(
            [*padded, sources, torch.tensor(np.array(had)), torch.tensor(queries).long().reshape(-1, 2), held]
        )


def _stock(
    room: LabelledRoom, source: int, numbers: dict[str, int], model: Model, unseen: Collection[str]
) -> Stocked | None:
    selected = select_objects(room.scene, model.vocabulary)[0].without_structure()
    selected = selected[np.flatnonzero([normalize(o.label) not in unseen for o in selected.items])]
    objects, boxes = selected.items, selected.boxes
    portable = np.array([room.extras.get(o.id, {}).get("portable", _is_portable(o.label)) for o in objects], bool)
    if portable.all():
        return None
    if any("parents" in extra for extra in room.extras.values()):
        parents = [room.extras.get(o.id, {}).get("parents") or () for o in objects]
        holds = np.array([[other.id in own for other in objects] for own in parents])
    else:  # the smallest piece of furniture that it is over or in
        over = (np.abs(boxes.center[:, None] - boxes.center) < boxes.size / 2 + [0.05, 0.05, 0.3]).all(-1)
        bulk = np.where(over & ~portable & boxes.size.any(1), boxes.size.sum(1), np.inf)
        holds = (bulk == bulk.min(1, keepdims=True)) & np.isfinite(bulk) & portable[:, None]
    types = interpret(selected[np.flatnonzero(~portable)], model.room_network, RegionConfig()).types[:4]
    return Stocked(
        boxes, np.array([numbers.get(normalize(o.label), -1) for o in objects]), portable, holds, types, source
    )


def _is_portable(label: str) -> bool:
    """For an object of which the data doesn't say."""
    thing = thing_named(label)
    usual = usual_sizes().get(thing.names[0]) if thing and thing.holders else None
    return is_small(label) or (usual is not None and usual.diagonal < LARGEST_PORTABLE)


class Towers(nn.Module):
    labels: Tensor
    facts: Tensor

    def __init__(self, dataset: SearchDataset) -> None:
        super().__init__()
        self.things, self.places = ThingNetwork(), PlaceNetwork()
        for name, array in zip(("labels", "facts"), dataset.features.of_things(dataset.things), strict=True):
            self.register_buffer(name, torch.from_numpy(array), persistent=False)
        self.habit = nn.Parameter(torch.zeros(dataset.is_labelled.shape))  # how readily each data set uses each label


def _loss(towers: Any, batch: Hidden) -> Tensor:
    for_rooms, for_holders = towers.things(towers.labels, towers.facts)
    rooms, holders = towers.places(*batch[:5])
    asked = batch.had >= 0
    logits = rooms @ for_rooms.T + 5 * towers.habit[batch.source] - 4
    in_room = nn.functional.binary_cross_entropy_with_logits(logits[asked], batch.had[asked].float(), reduction="sum")
    room, thing = batch.queries.T
    scores = (holders[room] @ for_holders[thing, :, None])[..., 0].masked_fill(~batch.mask[room], -1e4).log_softmax(-1)
    on_holder = -scores.masked_fill(~batch.holders, -1e4).logsumexp(-1).sum()
    return (in_room + on_holder) / (10 * len(rooms))


def train_search(
    sources: Sequence[Source],
    model: Model,
    folder: Path,
    recipe: Recipe,
    unseen: Collection[str] = (),
) -> None:
    """Labels in `unseen` are kept out of the rooms and the table alike."""
    dataset, members = SearchDataset(sources, model, recipe, unseen), []
    for number in range(MEMBERS):
        dataset.recipe = recipe.replace(seed=MEMBERS * recipe.seed + number)
        torch.manual_seed(dataset.recipe.seed)
        towers = Towers(dataset)
        fit(towers, dataset, _loss, dataset.recipe)
        members.append(towers.cpu())
    things, places = Committee([m.things for m in members]), Committee([m.places for m in members])
    example = {"labels": towers.labels[:5], "facts": towers.facts[:5]}
    files.write(folder / THINGS, to_onnx(things, example, [({0: "things"},) * 2], ["for_rooms", "for_holders"]))
    room = max(dataset.rooms[:50], key=lambda room: len(room.boxes))
    names = ("labels", "geometry", "kinds", "types")
    example = dict(zip(names, map(torch.from_numpy, dataset.features.of_place(room.boxes, room.types)), strict=True))
    files.write(folder / PLACES, to_onnx(places, example, [(*[{0: "objects"}] * 3, None)], ["room", "holders"]))
