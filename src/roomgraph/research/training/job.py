"""What `roomgraph train` does: split the rooms, train, score, and write a folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import structs

from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError
from roomgraph.models.card import WORDS
from roomgraph.models.model import bundled_set
from roomgraph.research.datasets.labelled import LabelledRoom, hold_out
from roomgraph.research.evaluation.metrics import evaluate, evaluate_network, headline
from roomgraph.research.training.paper.baselines import fit_baseline
from roomgraph.research.training.recipe import BASELINES, Recipe
from roomgraph.research.training.room_network.fine_tune import fine_tune, open_trained
from roomgraph.research.training.room_network.train import Trained, train_network

Sources = Sequence[tuple[str, list[LabelledRoom]]]
"""The name and the rooms of each file."""

TRAINING, VALIDATION = (None, "train"), ("val", "validation")
FEWEST_PLACES = 20
"""With fewer, every room is needed for training, and a score on the rest would mean little."""


def divide(rooms: Sequence[LabelledRoom], share: float, seed: int) -> tuple[list[LabelledRoom], list[LabelledRoom]]:
    """Training and validation rooms. Rooms of any split but "train" and "val" are never used."""
    train, validation = ([room for room in rooms if room.split in names] for names in (TRAINING, VALIDATION))
    if not train:
        raise RoomgraphError('there are no training rooms: their `split` must be "train", or absent')
    if validation:
        places = {room.place for room in train}
        return train, [room for room in validation if room.place not in places]
    return hold_out(train, share, seed) if len({room.place for room in train}) >= FEWEST_PLACES else (train, [])


def run(sources: Sources, out: Path, recipe: Recipe, share: float, base: Path | None = None) -> dict[str, Any]:
    """Train on the rooms of some files, and give the scores on the validation rooms."""
    rooms, vocabulary = [room for _, rooms in sources for room in rooms], bundled_set("open").vocabulary
    train, validation = divide(rooms, share, recipe.seed)
    if not any(room.truth.room_type or room.truth.regions for room in train):
        raise RoomgraphError("nothing to learn from: no training room has a `room_type` or `regions`; see `regions=`")
    if recipe.network in BASELINES:  # scikit-learn can only pickle its models, so these give predictions, not a folder
        predict, used = fit_baseline(train, recipe, vocabulary), set(map(id, train))
        lines = ({"id": r.scene.id} | msgspec.to_builtins(predict(r.scene)) for r in rooms if id(r) not in used)
        files.write(out / "predictions.jsonl", b"".join(msgspec.json.encode(line) + b"\n" for line in lines))
        return headline(evaluate(predict, validation, {r.truth.room_type or "" for r in train}))
    if base:
        trained = fine_tune(open_trained(base), train, recipe, out)
    else:
        trained = train_network(train, validation, recipe, vocabulary, out)
    return save(trained, sources, validation, out, base)


def save(
    trained: Trained, sources: Sources, validation: Sequence[LabelledRoom], out: Path, base: Path | None
) -> dict[str, Any]:
    """Write the room network's files, and give its scores."""
    scores = headline(evaluate_network(trained.room_network(), validation))
    data = trained.card.data | {
        "files": [name for name, _ in sources],
        "validation_rooms": len(validation),
        "fine_tuned": bool(base),
    }
    is_lent = trained.vocabulary.words.path == bundled_set(trained.card.borrows_from).vocabulary.words.path
    if trained.card.checks_scenes or not is_lent:
        files.write(out / WORDS, trained.vocabulary.words.path.read_bytes())  # the network reads no other vectors
    trained._replace(card=structs.replace(trained.card, data=data, scores=scores)).save(out)
    for teacher in out.glob("teacher-*.safetensors"):
        teacher.unlink()
    return scores
