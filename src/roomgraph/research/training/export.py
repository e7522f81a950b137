"""From a trained network to what users run."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import safetensors.numpy
import safetensors.torch
import torch
from msgspec import structs
from torch import Tensor, nn

from roomgraph.core import files
from roomgraph.models.card import CARD, NETWORK, WEIGHTS, Card
from roomgraph.models.features import Column
from roomgraph.models.room_context import CONTEXT, RoomContext
from roomgraph.models.room_network import LabelEncoder, Prediction
from roomgraph.models.session import Network
from roomgraph.vocabulary.word_vectors import WordVectors


class Calibrated(nn.Module):
    """A room network that gives a `Prediction`'s probabilities."""

    sharpness: Tensor

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network
        self.register_buffer("sharpness", torch.ones(2))  # the inverse temperatures of rooms and affordances

    def forward(self, labels: Tensor, geometry: Tensor) -> tuple[Tensor, ...]:
        logits = self.network(labels, geometry)
        room = (logits.room.mean(-2) * self.sharpness[0]).softmax(-1)
        affordance = (logits.affordance * self.sharpness[1]).softmax(-1)
        if logits.same_region is None:  # in the paper, a region is all the objects with one affordance
            best = affordance.argmax(-1)
            return room, affordance, (best[:, None] == best).float(), room.new_zeros(2)
        return room, affordance, logits.same_region.sigmoid(), logits.checks.sigmoid()


def as_function(network: nn.Module) -> Network:
    """Run a torch network as an ONNX one is run."""

    @torch.no_grad()
    def run(*arrays: np.ndarray) -> list[np.ndarray]:
        device = next(network.parameters()).device
        return [output.cpu().numpy() for output in network(*(torch.from_numpy(a).to(device) for a in arrays))]

    return run


def to_onnx(network: nn.Module, example: dict[str, Tensor], shapes: Sequence[object], outputs: Sequence[str]) -> bytes:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network.cpu().eval(),
            tuple(example.values()),
            dynamic_shapes=tuple(shapes),
            input_names=list(example),
            output_names=list(outputs),
            verbose=False,
        )
    assert program is not None
    proto = program.model_proto
    graph = proto.graph
    for part in (graph, *graph.node, *graph.value_info, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]  # stack traces, with the paths of the machine that trained it
    return proto.SerializeToString()


def save_model(folder: Path, network: Calibrated, context: RoomContext | None, card: Card, words: WordVectors) -> None:
    """The card goes last, so a folder that has one is whole."""
    labels = torch.from_numpy(LabelEncoder(card, words)(["bed", "lamp", "door", "sink", "tv"]))
    example = {"labels": labels, "geometry": torch.rand(len(labels), len(Column))}
    onnx = to_onnx(network, example, [{0: "objects"}] * 2, Prediction._fields)
    (folder / CARD).unlink(missing_ok=True)
    files.write(folder / NETWORK, onnx)
    save_weights(folder / WEIGHTS, network)
    if context:
        files.write(folder / CONTEXT, safetensors.numpy.save({"weights": context.weights}))
    files.write_json(folder / CARD, structs.replace(card, reads_context=context is not None))


def save_weights(path: Path, network: nn.Module) -> None:
    files.write(path, safetensors.torch.save({k: v.cpu().contiguous() for k, v in network.state_dict().items()}))
