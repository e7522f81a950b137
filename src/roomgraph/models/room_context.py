"""What the rooms around a room say about its type: a linear model, whose answer is added to the network's."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from roomgraph.core.errors import RoomgraphError
from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.tiles import nearest

CONTEXT = "context.safetensors"
NEIGHBOURS, SHAPES = 12, 6
MARGIN = 0.2
REACH, STOREY = 0.6, 1.5
"""In metres: the gap over which a neighbour's weight falls to a third, and the least step between two storeys."""


def context_features(chances: np.ndarray, rooms: Sequence[Boxes]) -> np.ndarray:
    """(rooms, 2 * types + SHAPES), for two furnished rooms or more with these chances (rooms, types).

    They are the types next door, the types in the rest of the building, and the room's place among the others.
    """
    low, high = np.array([_corners(boxes) for boxes in rooms]).transpose(1, 0, 2)
    level = np.array([boxes.floor_height() for boxes in rooms])
    middle = np.column_stack([(low + high) / 2, 2 * level])
    near = nearest(middle, middle, min(NEIGHBOURS + 1, len(rooms)))
    gap = np.linalg.norm(np.maximum(low[near] - high[:, None], low[:, None] - high[near]).clip(0), axis=-1)
    rise = level[near] - level[:, None]
    closeness = np.exp(-gap / REACH) * (near != np.arange(len(rooms))[:, None])
    beside = closeness * (np.abs(rise) < STOREY)

    next_door = (beside[..., None] * chances[near]).sum(1) / (beside.sum(1, keepdims=True) + 0.5)
    elsewhere = (chances.sum(0) - chances) / (len(rooms) + 1)
    area = np.log((high - low + 0.5).prod(1))
    offset = (middle[near, :2] - middle[:, None, :2]) @ [1, 1j]
    one_sided = np.abs((beside * offset / (np.abs(offset) + 0.1)).sum(1))
    shapes = [
        np.log1p(beside.sum(1)),
        (beside.sum(1) - one_sided) / 3,  # a hallway has rooms on both sides
        (closeness * (rise > STOREY)).max(1),
        (closeness * (rise < -STOREY)).max(1),
        np.tanh((area[:, None] - area[near]) * beside).sum(1) / 3,
        np.ones(len(rooms)),
    ]
    return np.column_stack([next_door, 2 * elsewhere, *shapes])


def _corners(boxes: Boxes) -> tuple[np.ndarray, np.ndarray]:
    """Of the centres alone, so that it is the same for a source that gives no sizes."""
    return boxes.center[:, :2].min(0) - MARGIN, boxes.center[:, :2].max(0) + MARGIN


class RoomContext:
    def __init__(self, weights: np.ndarray) -> None:
        self.weights = weights

    @classmethod
    def open(cls, folder: Path, types: int) -> "RoomContext":
        try:
            weights = load_file(folder / CONTEXT)["weights"].reshape(2 * types + SHAPES, types)
        except (SafetensorError, OSError, LookupError, ValueError):
            raise RoomgraphError(f"{CONTEXT} is damaged") from None
        return cls(weights)

    def __call__(self, chances: np.ndarray, rooms: Sequence[Boxes]) -> np.ndarray:
        """The new chances. Each room's still sum to what they did, which is under 1 where it is in doubt."""
        scores = context_features(chances, rooms) @ self.weights
        odds = chances * np.exp(scores - scores.max(1, keepdims=True))
        return odds * chances.sum(1, keepdims=True) / odds.sum(1, keepdims=True).clip(1e-30)
