"""The one training loop."""

import hashlib
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

import msgspec
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader
from tqdm import tqdm

from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError
from roomgraph.research.training.recipe import Recipe

CHECKPOINT_SECONDS = 30
VALIDATIONS = 20


class Dataset(Protocol):
    """Numbered rounds, each a few batches that can move `.to` a device."""

    def __len__(self) -> int: ...
    def __getitem__(self, number: int) -> Sequence[Any]: ...


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fit(
    network: nn.Module,
    dataset: Dataset,
    loss: Callable[[nn.Module, Any], Tensor],
    recipe: Recipe,
    checkpoint: Path | None = None,
    validate: Callable[[nn.Module], float] | None = None,
) -> None:
    """Train in place, going on from `checkpoint` if it is there. With `validate`, its best weights are kept."""
    device, total = best_device(), len(dataset)
    network.to(device)
    optimizer = _optimizer(network, recipe)
    live = network.state_dict()
    kept = {name: tensor.clone() for name, tensor in live.items()}  # the moving average, or the best so far
    start, best = _resume(checkpoint, live, kept, optimizer) if checkpoint and checkpoint.exists() else (0, -math.inf)
    # A GPU outruns one core's augmentation; on a CPU, the cores are better spent on the network.
    workers = min(torch.get_num_threads() - 1, 6) if device.type == "cuda" else 0
    rounds: Any = dataset
    loader = DataLoader(rounds, batch_size=None, sampler=range(start, total), num_workers=workers, collate_fn=list)
    saved = time.monotonic()
    progress = tqdm(loader, recipe.network, total, initial=start, unit="round", disable=None, leave=False)
    for number, batches in enumerate(progress, start):
        torch.manual_seed(recipe.seed * 1_000_003 + number)
        for group in optimizer.param_groups:
            group["lr"] = recipe.learning_rate * (_schedule(number, total) if recipe.network == "default" else 1)
        network.train()
        for batch in batches:
            optimizer.zero_grad()
            value = loss(network, batch.to(device))
            value.backward()
            if recipe.network == "default":
                nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
        last = value.item()
        if not math.isfinite(last):
            raise RoomgraphError("training diverged; try a lower learning rate")
        progress.set_postfix(loss=f"{last:.3f}", refresh=False)
        if recipe.averaging:
            for name, tensor in live.items():
                kept[name].lerp_(tensor, min(1, max(10 / total, 4 / (number + 1))))
        elif validate and (total - 1 - number) % max(total // VALIDATIONS, 1) == 0:
            score = validate(network.eval())
            if score >= best:
                best, kept = score, {name: tensor.clone() for name, tensor in live.items()}
        if checkpoint and time.monotonic() - saved > CHECKPOINT_SECONDS:
            _save(checkpoint, live, kept, optimizer, number + 1, best)
            saved = time.monotonic()
    if recipe.averaging or validate:
        network.load_state_dict(kept)
    network.eval()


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


def _optimizer(network: nn.Module, recipe: Recipe) -> torch.optim.Optimizer:
    weights = [p for p in network.parameters() if p.requires_grad]
    if recipe.network != "default":
        return torch.optim.SGD(weights, recipe.learning_rate, 0.9, weight_decay=recipe.weight_decay, fused=True)
    groups: list[dict[str, Any]] = [
        {"params": [p for p in weights if p.ndim > 1]},
        {"params": [p for p in weights if p.ndim < 2], "weight_decay": 0},
    ]
    return torch.optim.AdamW(groups, recipe.learning_rate, (0.9, 0.98), weight_decay=recipe.weight_decay, fused=True)


def _schedule(number: int, total: int) -> float:
    return min(1, (number + 1) / (0.04 * total + 1)) * (0.02 + 0.49 * (1 + math.cos(math.pi * number / total)))


Weights = dict[str, Tensor]


def _save(path: Path, live: Weights, kept: Weights, optimizer: torch.optim.Optimizer, done: int, best: float) -> None:
    tensors = {"progress": torch.tensor([done, best], dtype=torch.float64)}
    for part, named in {"live": live, "kept": kept, **optimizer.state_dict()["state"]}.items():
        tensors |= {f"{part}/{name}": tensor.cpu().contiguous() for name, tensor in named.items()}
    files.write(path, safetensors.torch.save(tensors))


def _resume(path: Path, live: Weights, kept: Weights, optimizer: torch.optim.Optimizer) -> tuple[int, float]:
    tensors = safetensors.torch.load(path.read_bytes())
    done, best = tensors.pop("progress").tolist()
    state: dict[int, Weights] = {}
    for key, tensor in tensors.items():
        part, name = key.split("/")
        if part.isdigit():
            state.setdefault(int(part), {})[name] = tensor.clone()
        else:
            (live if part == "live" else kept)[name].copy_(tensor)
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    return int(done), best
