"""What `roomgraph train` does: split the rooms, train, score, and write a folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import structs

from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError
from roomgraph.models.card import WORDS
from roomgraph.models.model import load_model
from roomgraph.research.datasets import generated, votes
from roomgraph.research.datasets.labelled import LabelledRoom, hold_out
from roomgraph.research.evaluation.metrics import evaluate, headline
from roomgraph.research.evaluation.predictors import from_network
from roomgraph.research.training.paper.baselines import fit_baseline
from roomgraph.research.training.recipe import BASELINES, Recipe
from roomgraph.research.training.room_finder.train import train_room_finder
from roomgraph.research.training.room_network.fine_tune import fine_tune, open_trained
from roomgraph.research.training.room_network.train import train_network
from roomgraph.research.training.search_model.train import train_search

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
    rooms, vocabulary = [room for _, rooms in sources for room in rooms], load_model().vocabulary
    train, validation = divide(rooms, share, recipe.seed)
    if not any(room.truth.room_type or room.truth.regions for room in train):
        raise RoomgraphError("nothing to learn from: no training room has a `room_type` or `regions`; see `regions=`")
    if recipe.network in BASELINES:  # scikit-learn can only pickle its models, so these give predictions, not a folder
        predict, used = fit_baseline(train, recipe, vocabulary), set(map(id, train))
        lines = ({"id": r.scene.id} | msgspec.to_builtins(predict(r.scene)) for r in rooms if id(r) not in used)
        files.write(out / "predictions.jsonl", b"".join(msgspec.json.encode(line) + b"\n" for line in lines))
        return headline(evaluate(predict, validation, {r.truth.room_type or "" for r in train}))
    trained = (
        fine_tune(open_trained(base), train, recipe, out)
        if base
        else train_network(train, validation, recipe, vocabulary, out)
    )
    scores = headline(evaluate(from_network(trained.room_network()), validation, trained.card.room_types))
    data = trained.card.data | {
        "files": [name for name, _ in sources],
        "validation_rooms": len(validation),
        "fine_tuned": bool(base),
    }
    trained._replace(card=structs.replace(trained.card, data=data, scores=scores)).save(out)
    if base and (base / WORDS).exists() and base.resolve() != load_model().folder:
        files.write(out / WORDS, (base / WORDS).read_bytes())  # the network reads no other vectors
    for teacher in out.glob("teacher-*.safetensors"):
        teacher.unlink()
    return scores


def add_building_and_search(sources: Sources, out: Path, housekeep: Path | None) -> None:
    """The bundled model's other two networks."""
    train = [[room for room in rooms if room.split in TRAINING] for _, rooms in sources]
    model = load_model(out)
    train_room_finder([room for rooms in train for room in rooms], model.vocabulary, out)
    train_search(search_sources(train, housekeep), model, out)


def search_sources(train: list[list[LabelledRoom]], housekeep: Path | None) -> list[list[LabelledRoom]]:
    return [*train, *([votes.from_housekeep(housekeep)] if housekeep else []), votes.from_table(), generated.rooms(600)]
