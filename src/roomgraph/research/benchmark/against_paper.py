"""Against the paper's network: one room, one process, and training."""

import json
import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import torch

from roomgraph.api.graph import build
from roomgraph.models.features import Column
from roomgraph.models.model import load_model
from roomgraph.research.benchmark.measure import Cost, Row, call, command, process
from roomgraph.research.datasets.labelled import read_rooms
from roomgraph.research.evaluation.metrics import evaluate_network
from roomgraph.research.experiments.protocol import splits
from roomgraph.research.generator import places
from roomgraph.research.training.paper.network import PaperNetwork
from roomgraph.research.training.recipe import QUICK_RECIPE, recipe_for
from roomgraph.research.training.room_network.train import train_network

PADDED = 77

# The same sizes in stock layers, so that the process imports torch and nothing of this project.
_ONCE = f"""
import torch
torch.set_num_threads(1)
layer = torch.nn.TransformerEncoderLayer(384, 6, 1536, activation="gelu", batch_first=True, norm_first=True)
with torch.no_grad():
    torch.nn.TransformerEncoder(layer, 4, enable_nested_tensor=False).eval()(torch.zeros(1, {PADDED + 1}, 384))
"""


def one_room(folder: Path, scale: float, data: Path | None) -> Iterator[Row]:
    rooms = read_rooms([data / "scannet.jsonl"]) if data else places.rooms(1000, seed=7)
    fields = ("id", "label", "center", "size")
    scenes = [
        room.scene.to_dict()
        for room in rooms
        if 23 <= len(room.scene.objects) <= 27 and (not data or room.split == "val")
    ]
    scenes = [{"objects": [{name: o[name] for name in fields} for o in scene["objects"]]} for scene in scenes]
    torch.set_num_threads(1)
    network = PaperNetwork(recipe_for("tbhsu"), 12, 27, 191).eval()

    def network_on(objects: int) -> Cost:
        inputs = torch.ones(1, objects, 1), torch.rand(1, objects, len(Column))
        with torch.inference_mode():
            return call(lambda: network(*inputs), 100)

    turn, baseline, name = cycle(scenes), network_on(PADDED), f"the paper's network alone, padded to {PADDED}"
    ours = call(lambda: build(next(turn)), 2000)
    yield Row("one room of 23 to 27 objects, mapping to graph", ours, name, baseline)
    yield Row("the same", ours, "that network on 25 objects, unpadded", network_on(25))
    yield Row("the same, with `single_room`", call(lambda: build(next(turn), True), 2000), name, baseline)
    (folder / "room.json").write_text(json.dumps(scenes[0]))
    ours = command("build", folder / "room.json", "-o", folder / "out.json", times=15)
    yield Row(
        "`roomgraph build room.json -o out.json`",
        ours,
        "a process that runs that network once",
        process("-c", _ONCE, times=15),
    )


def training(folder: Path, scale: float, data: Path | None) -> Iterator[Row]:
    """Each schedule is fixed beforehand, and the accuracy that it reaches is shown."""
    if not data:
        return
    train, _, test, _ = splits("scannet200-official", data, None)
    torch.set_num_threads(1)
    results = []
    for recipe in (QUICK_RECIPE, recipe_for("tbhsu").replace(epochs=max(round(40 * scale), 1))):
        start = time.perf_counter()
        trained = train_network(train, [], recipe, load_model().vocabulary)
        cost = Cost(time.perf_counter() - start)
        accuracy = evaluate_network(trained.room_network(), test)["room_accuracy"]
        results.append((f"{recipe.epochs} epochs, to {accuracy:.1f}%", cost))
    (ours, cost), (theirs, baseline) = results
    yield Row(
        f"training on ScanNet200's official split, {ours}", cost, f"the paper's network and recipe, {theirs}", baseline
    )
