"""What `roomgraph train --bundled` does: every network of a model, from generated rooms and any that are given."""

from pathlib import Path
from typing import Any

from roomgraph.models.model import Model, bundled_set
from roomgraph.research.datasets import votes
from roomgraph.research.datasets.labelled import LabelledRoom, houses
from roomgraph.research.generator import places
from roomgraph.research.training import job
from roomgraph.research.training.recipe import FINDER_RECIPE, SEARCH_RECIPE, Recipe
from roomgraph.research.training.room_finder.train import train_room_finder
from roomgraph.research.training.room_network.fine_tune import open_trained
from roomgraph.research.training.room_network.train import train_network
from roomgraph.research.training.search_model.train import Source, train_search


def train_set(
    sources: job.Sources, out: Path, recipe: Recipe, share: float, base: Path | None, housekeep: Path | None
) -> dict[str, Any]:
    """Without a `base`, no bundled network has any part in it. Gives the room network's scores."""
    rooms = [room for _, own in sources for room in own]
    train, validation = job.divide(rooms, share, recipe.seed) if rooms else ([], [])
    opinions = votes.from_housekeep(housekeep) if housekeep else []  # a bad table shows now, and not in an hour
    start = open_trained(base) if base else None
    if start:
        recipe = recipe.replace(width=start.card.recipe["width"], layers=start.card.recipe["layers"])
    vocabulary = start.vocabulary if start else bundled_set("open").vocabulary
    scores = job.save(train_network(train, validation, recipe, vocabulary, out, start), sources, validation, out, base)

    learned_from = set(map(id, train))
    by_source = [[room for room in own if id(room) in learned_from] for _, own in sources]
    train_room_finder(train, vocabulary, out, FINDER_RECIPE.replace(seed=recipe.seed))
    search_recipe = SEARCH_RECIPE.replace(seed=recipe.seed)
    train_search(search_sources(by_source, opinions, search_recipe), Model(out), out, search_recipe)
    return scores


def search_sources(given: list[list[LabelledRoom]], opinions: list[LabelledRoom], recipe: Recipe) -> list[Source]:
    """A data set counts most if it says what holds what, or has many whole houses."""
    sources = []
    for rooms in filter(None, given):
        has_holders = any("parents" in extra for room in rooms for extra in room.extras.values())
        sources.append(Source(rooms, 3 if has_holders or len(houses(rooms)) >= 10 else 0.3))
    scanned = places.buildings(recipe.generated, recipe.seed)
    exact = places.buildings(recipe.generated, recipe.seed + 1, scanned=False)
    sources += [Source(opinions, 0.7), Source(votes.from_table(), 1), Source(scanned, 4), Source(exact, 4)]
    return [source for source in sources if source.rooms]
