"""What a model takes from its rooms besides weights: its classes, its labels, and where each label is common."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import structs

from roomgraph.core.classes import areas, broader_affordances, room_types, standard_types
from roomgraph.models.card import Card
from roomgraph.pipeline.selection import select_objects
from roomgraph.research.datasets.labelled import LabelledRoom
from roomgraph.research.training.recipe import Recipe
from roomgraph.vocabulary.labels import is_vague, kind_of, normalize, normalize_without_marks
from roomgraph.vocabulary.things import all_things, thing_named
from roomgraph.vocabulary.vocabulary import Vocabulary


def card_for(rooms: Sequence[LabelledRoom], recipe: Recipe, vocabulary: Vocabulary, base: Card | None = None) -> Card:
    """With a `base`, or for a general model, the classes that there are stay first and new ones follow."""
    if recipe.general and not base:
        base = Card(room_types=room_types(), affordances=tuple(areas()))
    base = base or Card(room_types=(), affordances=())
    named = {room.truth.room_type for room in rooms}
    types = {name for name in named if name and not _types_among(name, base.room_types)}
    affordances = {region.affordance for room in rooms for region in room.truth.regions} - set(base.affordances)
    is_default = recipe.network == "default"  # the paper's networks number the labels as they are
    labels = sorted({normalize(o.label) for room in rooms for o in room.scene.objects})
    if recipe.network == "tbhsu-text":  # a frozen encoder can also give vectors for labels that training lacks
        labels = sorted({*labels, *all_things()})
    readings = [reading for room in rooms for reading in select_objects(room.scene, vocabulary)[0].readings]
    unknown = {normalize(r.name) for r in readings if r.kind == "object" and not r.thing and not is_vague(r.name)}
    if not base.reads_things:
        plain = normalize if base.keeps_marks else normalize_without_marks
        unknown = {plain(o.label) for room in rooms for o in room.scene.objects}
    own = unknown if is_default and not recipe.general else set()
    all_types = (*base.room_types, *sorted(types))
    return Card(
        room_types=all_types,
        affordances=(*base.affordances, *sorted(affordances)),
        vocabulary=None if is_default else tuple(labels),
        own_labels=tuple(sorted({*base.own_labels, *own})),
        reads_structure=is_default or not affordances,  # the paper's region task leaves structure out
        reads_things=is_default and base.reads_things,
        keeps_marks=base.keeps_marks,
        checks_scenes=recipe.general,
        borrows_from=base.borrows_from,
        recipe=structs.asdict(recipe),
        data={"rooms": len(rooms), "places": len({room.place for room in rooms})},
        common_rooms=common_rooms(rooms, all_types) | base.common_rooms,
    )


def with_workplace_affordances(room: LabelledRoom) -> LabelledRoom:
    """Labels from the 27 alone call a treadmill's region "others". It gets the class that the table of things gives."""
    things = {o.id: thing_named(o.label) for o in room.scene.objects}
    regions = []
    for region in room.truth.regions:
        listed = [thing.region for thing in map(things.get, region.objects) if thing]
        narrower = [name for name in listed if broader_affordances().get(name) == region.affordance]
        regions.append(structs.replace(region, affordance=narrower[0]) if narrower else region)
    return structs.replace(room, truth=structs.replace(room.truth, regions=tuple(regions)))


def _types_among(name: str, types: Sequence[str]) -> list[str]:
    return [name] if name in types else [t for t in standard_types(name) if t in types]


def common_rooms(rooms: Sequence[LabelledRoom], types: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """For each label seen in three rooms or more, the few types in which it turns up most."""
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    totals: Counter[str] = Counter()
    for room in rooms:
        if marked := _types_among(room.truth.room_type or "", types)[:1]:
            totals.update(marked)
            for label in sorted({normalize(o.label) for o in room.scene.objects if kind_of(o.label) == "object"}):
                seen[label].update(marked)
    common = {}
    for label, counts in sorted(seen.items()):
        # Between the share of its sightings, which favours common types, and the share of such rooms that have one.
        weights = {t: n / (totals[t] + 20) ** 0.5 for t, n in counts.items() if n > 1 and t != "other"}
        if counts.total() >= 3 and weights:
            best = sorted(weights, key=lambda t: -weights[t])[:4]
            common[label] = tuple(t for t in best if weights[t] >= 0.3 * weights[best[0]])
    return common
