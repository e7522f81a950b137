"""Which of a graph's objects or rooms a reading means."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from roomgraph.core.scene import Vec3
from roomgraph.query.sentences.readings import ADJECTIVES, ANYTHING, FLOORS, Condition, Noun, Reading
from roomgraph.query.sentences.relations import COMPARING, View, between, facing, quality, relation
from roomgraph.query.sentences.world import World

MOST_LANDMARKS, MOST_TARGETS = 40, 400
"""Only this many of the likeliest are compared, so that the work doesn't grow with the square of a large building."""
FALSE, NOT_ON, UNLIKELY = -5.0, -3.5, -3.0
DOUBT = 0.5
"""What is left of a score when something is missing or unmet."""
ALSO_THE_SUBJECT = 0.5
"""In "the chair by the table near the door", how far the chair is near the door too."""
NEAR_WHAT_IS_FACED = 0.25
LOOKED_AT = "left", "right", "back", "fore", "middle", "end"


class Candidates(NamedTuple):
    rows: np.ndarray
    merit: np.ndarray
    """A logarithm each."""

    def best(self, most: int) -> "Candidates":
        order = np.argsort(-self.merit, kind="stable")[:most]
        return Candidates(self.rows[order], self.merit[order] - self.merit.max())

    def chances(self) -> np.ndarray:
        weights = np.exp(self.merit - self.merit.max())
        return weights / weights.sum()


@dataclass
class Resolver:
    """For one sentence. `named` gives the rows that a noun may mean, with the logarithm of how well its name fits."""

    world: World
    named: Callable[[Noun], Candidates]
    is_there: Callable[[Noun], bool]
    distance: Callable[[Vec3], float] | None = None
    """How far a position is from the speaker, if that is known."""
    view: View = field(default_factory=View)
    missing: list[str] = field(default_factory=list)
    """The landmarks, rooms and floors that the graph doesn't have."""
    unmet: list[Condition] = field(default_factory=list)
    """The conditions that hold of nothing that they are about."""

    def targets(self, reading: Reading, among: Candidates) -> Candidates:
        """The candidates, with the target's conditions weighed in. A landmark of another kind is never one."""
        others = [
            noun for own in reading.target.conditions for noun in own.landmarks if noun.name != reading.target.name
        ]
        for rows, merit in map(self.named, others):
            is_landmark = np.isin(among.rows, rows[merit > merit.max(initial=-9) - 0.5]) & (
                among.merit < among.merit.max() - 0.5
            )
            is_landmark |= np.isin(among.rows, rows) & (reading.target.name == ANYTHING)
            among = among if is_landmark.all() else Candidates(among.rows[~is_landmark], among.merit[~is_landmark])
        conditions = list(reading.target.conditions)
        faced, stood_at = (self._one(noun) for noun in (reading.facing, reading.standing_at))
        if stood_at is not None:
            self.view = View(self.world.xy[stood_at], None if faced is None else self.world.xy[faced])
        elif faced is not None:
            self.view = View(None, facing(faced, self.world))
        if reading.facing and faced is not None:
            conditions.append(Condition("near", [reading.facing], weight=NEAR_WHAT_IS_FACED))
        return self._narrowed(among, conditions)

    def remarks(self) -> str:
        missing, unmet = (f"there is no {name}" for name in self.missing), (f"none is {own}" for own in self.unmet)
        return "; ".join(dict.fromkeys([*missing, *unmet]))

    def _one(self, noun: Noun | None) -> int | None:
        found = self.landmarks(noun) if noun else None
        return int(found.rows[0]) if found else None

    def landmarks(self, noun: Noun) -> Candidates | None:
        """Best first."""
        found = self.named(noun)
        if not len(found.rows):
            self.missing.append(noun.name)
            return None
        if not self.is_there(noun):  # only its kin are
            self.missing.append(noun.name)
        return self._narrowed(found, noun.conditions if len(found.rows) > 1 else of_places(noun)).best(MOST_LANDMARKS)

    def _narrowed(self, among: Candidates, conditions: list[Condition]) -> Candidates:
        """Relations come first, since "the left one on the bed" is left among those on the bed."""
        conditions = conditions + [own for condition in conditions for own in self._passed_on(condition)]
        for condition in sorted(conditions, key=lambda own: (own.meaning in LOOKED_AT and not own.landmarks, own.rank)):
            among = among.best(MOST_TARGETS) if len(among.rows) > MOST_TARGETS and not is_a_place(condition) else among
            merit = self._merit(condition, among)
            if merit is not None:
                narrowed = Candidates(among.rows, among.merit + condition.weight * _shaped(merit, condition, among))
                counted = narrowed if is_a_place(condition) else among
                self.unmet += [condition] * int(condition.rank > (counted.merit > counted.merit.max() + UNLIKELY).sum())
                among = narrowed
        return among

    def _passed_on(self, condition: Condition) -> list[Condition]:
        """What follows a landmark may be about the subject. If there is only one such landmark, it surely is."""
        passed = []
        for noun in condition.landmarks[-1:] if not condition.is_denied else ():
            count = len(self.named(noun).rows)
            for own in noun.conditions:
                if own.meaning not in ADJECTIVES and not is_a_place(own) and (count < 2 or own.meaning != "with"):
                    weight = 1 if count < 2 else ALSO_THE_SUBJECT
                    passed.append(Condition(own.meaning, own.landmarks, own.is_denied, own.rank, weight * own.weight))
        return passed

    def _merit(self, condition: Condition, among: Candidates) -> np.ndarray | None:
        rows, name = among.rows, condition.meaning
        if name in FLOORS:
            floors = self.world.on_floor(name)
            self.missing += [] if floors else [name]
            is_there = np.isin(self.world.floor[rows], floors)
            self.unmet += [condition] if floors and not is_there.any() and not condition.is_denied else []
            return 2 * FALSE * ~is_there if floors else None
        if name in ("nearest", "farthest") and not condition.landmarks:
            if not self.distance:
                return quality("fore" if name == "nearest" else "back", rows, among.chances(), self.view, self.world)
            distances = np.array([self.distance(tuple(center)) for center in self.world.center[rows].tolist()])
            return 3 * (-distances if name == "nearest" else distances)
        if not condition.landmarks:
            return quality(name, rows, among.chances(), self.view, self.world)
        nouns = [noun for noun in condition.landmarks if condition.weight == 1 or self.is_there(noun)]
        found = [own for own in map(self.landmarks, nouns) if own]
        if not found:
            return None
        first, last = found[0], found[-1]
        if name == "between" and (len(found) == 2 or (len(first.rows) > 1 and len(condition.landmarks) == 1)):
            first, last = first.best(12), last.best(12)
            return (between(rows, first.rows, last.rows, self.world) + first.merit[:, None] + last.merit).max((1, 2))
        if name in COMPARING:  # a landmark that fits its words less well must not win by lying farther out
            first = Candidates(*(own[first.merit > -0.5] for own in first))
        merit = relation("near" if name == "between" else name, rows, first.rows, self.world)
        is_itself = rows[:, None] == first.rows
        if name in ("farthest", "across"):  # from all of the likely landmarks
            return np.where(is_itself, np.inf, merit - 2 * first.merit).min(1).clip(-1e3, 1e3)
        merit = merit + first.merit - 20 * is_itself
        is_firm = name not in COMPARING and not condition.is_denied and condition.weight == 1
        if is_firm and merit[:, first.merit > UNLIKELY].max() < (NOT_ON if name == "on" else FALSE):
            self.unmet.append(condition)
        return merit.max(1)


def is_a_place(condition: Condition) -> bool:
    return condition.meaning in FLOORS or any(noun.is_room for noun in condition.landmarks)


def of_places(noun: Noun) -> list[Condition]:
    return [condition for condition in noun.conditions if is_a_place(condition)]


def _shaped(merit: np.ndarray, condition: Condition, among: Candidates) -> np.ndarray:
    """With the best at 0, and then turned round for "not", or moved along for "second"."""
    if condition.is_denied and condition.landmarks and condition.meaning not in COMPARING and merit.max() < FALSE:
        return np.zeros(len(merit))  # it holds of none
    is_likely = among.merit > among.merit.max() - 3
    merit = (
        np.minimum(merit - merit[is_likely].max(), 0)
        if condition.rank > 1 or condition.is_denied or condition.meaning in COMPARING
        else merit - merit.max()
    )
    if condition.is_denied:
        return np.log(1.02 - np.exp(merit / 1.5)) * 1.5
    if condition.rank > 1 and not is_a_place(condition):
        place = (merit[is_likely] > merit[:, None]).sum(1) + 1
        return -2.5 * np.abs(place - min(condition.rank, is_likely.sum())).clip(0, 2)
    return merit
