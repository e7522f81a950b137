"""Labelled rooms as arrays, and batches of them as tensors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from roomgraph.core.classes import standard_types
from roomgraph.geometry.boxes import Boxes
from roomgraph.models.card import Card
from roomgraph.models.features import geometry
from roomgraph.models.room_network import LabelEncoder
from roomgraph.pipeline.selection import select_objects
from roomgraph.research.datasets.labelled import LabelledRoom
from roomgraph.vocabulary.vocabulary import Vocabulary

UNKNOWN = -1


@dataclass(slots=True)
class Example:
    boxes: Boxes
    coarse: np.ndarray  # (n,): a coarser label for each object, or its own
    affordance: np.ndarray  # (n,): class numbers, or UNKNOWN
    region: np.ndarray  # (n,): equal within a region, or UNKNOWN
    room: np.ndarray  # (room types,): all zero if it isn't known
    any_of: bool = True  # whether any one of the marked types is right; if not, `room` is their mixture
    several_rooms: int = 0  # 0, 1 or UNKNOWN
    tipped: int = 0

    @classmethod
    def of(cls, room: LabelledRoom, card: Card, vocabulary: Vocabulary) -> "Example":
        selected, _ = select_objects(room.scene, vocabulary, card=card)
        selected = selected if card.reads_structure else selected.without_structure()
        objects = selected.items
        numbers = {
            member: (card.affordances.index(region.affordance), i)
            for i, region in enumerate(room.truth.regions)
            for member in region.objects
            if region.affordance in card.affordances
        }
        affordance, region = np.array([numbers.get(o.id, (UNKNOWN,) * 2) for o in objects], int).reshape(-1, 2).T
        name = room.truth.room_type or ""
        types = (name,) if name in card.room_types else standard_types(name)
        extras = [room.extras.get(o.id, {}) for o in objects]
        coarse = [str(e.get("nyu40") or e.get("mpcat40") or "other") for e in extras]
        coarse = [o.label if c.startswith(("other", "void")) else c for o, c in zip(objects, coarse, strict=True)]
        marked = np.array([t in types for t in card.room_types] or [False], np.float32)
        several = UNKNOWN if "studio" in types else 0  # a scanned apartment may well have a bathroom
        return cls(selected.shown_to(card), np.array(coarse, object), affordance, region, marked, several_rooms=several)

    def __len__(self) -> int:
        return len(self.boxes)

    def __getitem__(self, rows: np.ndarray) -> "Example":
        parts = self.boxes[rows], self.coarse[rows], self.affordance[rows], self.region[rows]
        return Example(*parts, self.room, self.any_of, self.several_rooms, self.tipped)

    def join(self, others: Sequence["Example"]) -> "Example":
        parts = [self, *others]
        return replace(
            self,
            boxes=Boxes.join([part.boxes for part in parts]),
            coarse=np.concatenate([part.coarse for part in parts]),
            affordance=np.concatenate([part.affordance for part in parts]),
            region=np.concatenate([np.where(p.region < 0, UNKNOWN, p.region + 10**6 * i) for i, p in enumerate(parts)]),
        )


class Batch(NamedTuple):
    """Examples padded to one length."""

    labels: Tensor
    geometry: Tensor
    mask: Tensor
    affordance: Tensor
    region: Tensor
    room: Tensor
    any_of: Tensor
    checks: Tensor

    @classmethod
    def of(cls, examples: Sequence[Example], encode: LabelEncoder) -> "Batch":
        lengths = np.array([len(example) for example in examples])
        mask = np.arange(lengths.max()) < lengths[:, None]

        def padded(parts: list[np.ndarray], fill: int = 0) -> np.ndarray:
            array = np.full(mask.shape + parts[0].shape[1:], fill, parts[0].dtype)
            array[mask] = np.concatenate(parts)
            return array

        arrays = (
            padded([encode([label for e in examples for label in e.boxes.labels])]),
            padded([geometry(e.boxes) for e in examples]),
            mask,
            padded([e.affordance for e in examples], UNKNOWN),
            padded([e.region for e in examples], UNKNOWN),
            np.array([e.room for e in examples], np.float32),
            np.array([e.any_of for e in examples]),
            np.array([(e.several_rooms, e.tipped) for e in examples], np.float32),
        )
        return cls(*map(torch.from_numpy, arrays))

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(tensor.to(device, non_blocking=True) for tensor in self))
