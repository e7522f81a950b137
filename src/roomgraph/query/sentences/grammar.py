"""What a sentence says: its target, and what must hold of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from roomgraph.query.sentences.pieces import Piece
from roomgraph.query.wording import FILLER

NOUNS = "thing", "room"
INVERSE = {"on": "under", "in": "with", "under": "above", "above": "under", "left": "right", "right": "left"}
INVERSE |= {"front": "near", "behind": "near", "of": "near"}
WITH_NO_LANDMARK = {"left": "left", "right": "right", "between": "middle", "under": "low", "above": "high"}
WITH_NO_LANDMARK |= {"behind": "back", "farthest": "back", "nearest": "fore", "front": "fore"}
OF_A_WALL = {"near": "wall", "nearest": "wall", "on": "wall", "front": "wall", "in": "wall", "farthest": "central"}
FLOORS = frozenset(["upstairs", "downstairs", "basement", "top floor", "ground floor"])
FLOORS |= {"first floor", "second floor", "third floor"}
ADJECTIVES = frozenset(["large", "small", "tall", "short", "long", "narrow", "square", "alone", "empty", "high", "low"])
PAIRED = "near", "on", "under", "above"
"""A thing may stand so to another of its kind."""
MOVING = frozenset(
    ["go", "come", "wait", "stand", "stay", "meet", "move", "walk", "head", "drive", "over", "sitting", "lying"]
)
MOVING |= {"standing", "located", "placed", "sits", "stands", "lies", "im", "lets", "up", "down", "back", "out", "sit"}
ANYTHING = "anything"
"""The target of "what is on the table"."""
VAGUE = frozenset(
    ["one", "ones", "thing", "things", "something", "anything", "what", "whatever", "object", "item", "stuff"]
)
MOST_DEPTH = 4


@dataclass(eq=False)
class Noun:
    name: str
    is_room: bool = False
    is_plural: bool = False
    conditions: "list[Condition]" = field(default_factory=list)

    def __str__(self) -> str:
        return " ".join([self.name, *(f"({own})" if own.landmarks else str(own) for own in self.conditions)])


@dataclass(eq=False)
class Condition:
    """A relation to landmarks, or with none a quality."""

    meaning: str
    landmarks: list[Noun] = field(default_factory=list)
    is_denied: bool = False
    rank: int = 1
    """2 for "the second from the left"."""
    weight: float = 1.0

    def __str__(self) -> str:
        words = ["not"] * self.is_denied + [f"no. {self.rank}"] * (self.rank > 1) + [self.meaning]
        return " ".join(words) + (" " + " and ".join(map(str, self.landmarks)) if self.landmarks else "")


@dataclass
class Reading:
    target: Noun
    facing: Noun | None = None
    standing_at: Noun | None = None
    unread: list[str] = field(default_factory=list)
    """Words that stand where a landmark should."""


def read(pieces: list[Piece], is_present: Callable[[str], int]) -> Reading | None:
    """`is_present` says how many of a thing the graph has. None if the sentence names nothing."""
    pieces, modifiers = _compounds(_with_any_room(pieces))
    nouns = [number for number, piece in enumerate(pieces) if piece.part in NOUNS]
    if not nouns:
        return None
    head = max(nouns, key=lambda number: _as_target(number, nouns, pieces, is_present))
    cue = _cue(head, pieces)
    if cue and cue.part == "relation" and cue.meaning != "of":  # it is a landmark, so the target has an unknown name
        first = next(number for number, piece in enumerate(pieces) if piece.part == "relation")
        words = [
            n for n in range(first) if pieces[n].part == "word" and pieces[n].meaning not in FILLER - VAGUE | MOVING
        ]
        if words and (pieces[head].part == "thing" or len(words) == 1 or pieces[words[-1]].meaning in VAGUE):
            head, name = words[-1], pieces[words[-1]].meaning
            pieces[head] = Piece("thing", ANYTHING if name in VAGUE else name)
    return _Parser(pieces, modifiers, head).parse()


def places_named(pieces: Sequence[Piece]) -> list[Condition]:
    """The rooms and floors of a sentence, as conditions."""
    rooms = [Condition("in", [Noun(piece.meaning, is_room=True)]) for piece in pieces if piece.part == "room"]
    return rooms[-1:] + [
        Condition(piece.meaning) for piece in pieces if piece.part == "quality" and piece.meaning in FLOORS
    ]


def _with_any_room(pieces: list[Piece]) -> list[Piece]:
    """In "the room with the cot" and "the largest room", a room is the target. Elsewhere it is the place of one."""
    if Piece("building", "room") not in pieces or pieces.count(Piece("stop", ".")) > 2:
        return pieces
    number = pieces.index(Piece("building", "room"))
    cue, is_first = _cue(number, pieces), not any(piece.part in NOUNS for piece in pieces[:number])
    is_described = pieces[number + 1].part == "relation" or any(piece.part == "quality" for piece in pieces[:number])
    if is_first and is_described and (not cue or cue.part == "command"):
        return [*pieces[:number], Piece("room", "room"), *pieces[number + 1 :]]
    return pieces


def _compounds(pieces: list[Piece]) -> tuple[list[Piece], dict[int, Piece]]:
    """Of "kitchen table" and "computer monitor", the last word is the noun. Gives the others by its number."""
    kept: list[Piece] = []
    modifiers = {}
    for piece in pieces:
        if kept and piece.part in NOUNS and kept[-1].part in NOUNS and not kept[-1].is_plural:
            modifiers[len(kept) - 1], kept[-1] = kept[-1], piece
        elif piece.part != "other words":
            kept.append(piece)
    return kept, modifiers


def _cue(number: int, pieces: list[Piece]) -> Piece | None:
    """The relation, view or command that leads up to a noun, past any words that describe it."""
    if number > 1 and pieces[number - 1].part == "and" and pieces[number - 2].part in NOUNS:
        return _cue(number - 2, pieces)
    for piece in pieces[max(number - 6, 0) : number][::-1]:
        if piece.meaning in ("nearest", "farthest") and not any(own.part in NOUNS for own in pieces[:number]):
            return None  # "the nearest chair to the door"
        if piece.part in ("relation", "view", "command"):
            return piece
        if piece.part in (*NOUNS, "stop", "it", "building") or piece.meaning in ("is", "are", "one"):
            return None
    return None


def _as_target(number: int, nouns: list[int], pieces: list[Piece], is_present: Callable[[str], int]) -> float:
    """The target comes early, after a command or after nothing, and is named again. It may be one of a plural."""
    piece, cue = pieces[number], _cue(number, pieces)
    merit = {None: 3.0, "command": 3.6, "view": 0.5 + piece.is_plural}.get(cue and cue.part, 0.0)
    if cue and cue.meaning == "of":
        merit = 1.5 + piece.is_plural
    if number and pieces[number - 1].part == "and" and number != nouns[0]:
        merit -= 2
    if any(own.part == "not" for own in pieces[max(number - 2, 0) : number]):
        merit -= 3
    repeats = sum(pieces[other].meaning == piece.meaning for other in nouns) - 1
    count = is_present(piece.meaning) if piece.part == "thing" else 0
    return (
        merit
        - (0.1 if cue and cue.part == "command" else 0.6) * min(nouns.index(number), 3)
        + 0.5 * min(repeats, 1)
        + 0.7 * (count > 1)
        + 0.2 * (count > 0)
    )


class _Parser:
    """It reads from left to right. A relation is about the last landmark if it follows that at once."""

    def __init__(self, pieces: list[Piece], modifiers: dict[int, Piece], head: int) -> None:
        self.pieces, self.modifiers, self.head = pieces, modifiers, head
        self.reading = Reading(self._noun(head))
        self.target = self.reading.target
        self.subject, self.depth = self.target, 0
        self.open: Condition | None = None
        """A relation that waits for its landmark,"""
        self.last: Condition | None = None
        """and the last that got one."""
        self.view: str | None = None
        self.word: str | None = None
        """The last unknown word since that relation."""
        self.qualities: list[Condition] = []
        """Those that wait for a noun."""
        self.is_denied, self.rank, self.is_other, self.was_and = False, 1, False, False

    def parse(self) -> Reading:
        for number, piece in enumerate(self.pieces):
            if piece.part in NOUNS:
                self._on_noun(number)
            elif piece.part == "relation":
                self._on_relation(piece.meaning)
            elif piece.part == "quality":
                self._on_quality(piece.meaning)
            elif piece.part == "building":
                self._on_building(piece.meaning)
            elif piece.part == "it":
                self._on_pronoun()
            elif piece.part == "view":
                self._close()
                self.view = piece.meaning
            elif piece.part == "rank":
                self.rank = int(piece.meaning)
            elif piece.part == "not":
                self._close()
                self.is_denied = True
            elif piece.part in ("stop", "command", "and"):
                self._on_stop(piece)
            elif piece.part == "word" and self.open and piece.meaning not in FILLER | VAGUE | MOVING:
                self.word = piece.meaning
            self.is_other |= piece.part == "other"
        return self.reading

    def _noun(self, number: int) -> Noun:
        piece, modifier = self.pieces[number], self.modifiers.get(number)
        noun = Noun(piece.meaning, piece.part == "room", piece.is_plural)
        if modifier and modifier.part == "room" and not noun.is_room:
            noun.conditions.append(Condition("in", [Noun(modifier.meaning, is_room=True)]))
        return noun

    def _condition(self, meaning: str) -> Condition:
        condition = Condition(meaning, [], self.is_denied, self.rank)
        self.is_denied, self.rank = False, 1
        return condition

    def _on_quality(self, meaning: str) -> None:
        if self.open and self.open.meaning in ("on", "in", "near", "of") and meaning not in ADJECTIVES:
            self.is_denied, self.rank = self.open.is_denied, max(self.rank, self.open.rank)
            self.open = None  # "on the left", "in the corner"
        self.qualities.append(self._condition(meaning))

    def _on_relation(self, meaning: str) -> None:
        earlier = self.open
        if earlier and not self.qualities:  # "on the left of", "with a lamp on": the later one says more
            if meaning in ("of", "on", "in") and earlier.meaning not in ("of", "on", "in", "with"):
                return
            self.is_denied, self.rank, self.open = earlier.is_denied, earlier.rank, None
        self._close()
        self.open, self.was_and = self._condition("with" if meaning == "without" else meaning), False
        self.open.is_denied ^= meaning == "without"

    def _on_noun(self, number: int) -> None:
        is_target_again = self.pieces[number].meaning == self.target.name and not self.is_other
        if number == self.head or (is_target_again and not (self.open and self.open.meaning in PAIRED)):
            self._as_the_target()
            return
        noun = self._noun(number)
        noun.conditions += self.qualities
        self.qualities, self.is_other, self.rank, self.word = [], False, 1, None
        if self.open:
            self._attach(self.open, noun)
        elif self.view:
            self.reading.facing, self.reading.standing_at = (
                (noun, self.reading.standing_at) if self.view == "facing" else (self.reading.facing, noun)
            )
            self.subject, self.last = noun, None
        elif self.was_and and self.last and self.last.meaning == "between" and len(self.last.landmarks) == 1:
            self.last.landmarks.append(noun)
        elif self.was_and and self.last:
            self._attach(Condition(self.last.meaning, is_denied=self.last.is_denied), noun)
        else:  # "there is a lamp on it"
            self.subject = self.target
            self._attach(self._condition("with"), noun)
        self.open, self.view, self.was_and = None, None, False

    def _as_the_target(self) -> None:
        """Its own kind is no landmark: "the left of the two chairs" is the left chair."""
        if self.open and self.last and self.subject is not self.target and self.open.meaning != "of":
            self.last.meaning = (
                INVERSE.get(self.open.meaning, self.last.meaning) if self.last.meaning == "with" else self.last.meaning
            )
            self.open = None
        comparing = self.open if self.open and self.open.meaning in ("nearest", "farthest") else None
        self.subject, self.view, self.was_and, self.depth = self.target, None, False, 0
        self.open = None if comparing else self.open
        self._close()
        self.open = comparing

    def _attach(self, condition: Condition, noun: Noun) -> None:
        condition.landmarks.append(noun)
        if condition.meaning == "of":
            condition.meaning = "in" if noun.is_room else "near"
        if self.depth >= MOST_DEPTH:
            self.subject = self.target
        self.subject.conditions.append(condition)
        self.subject, self.last, self.depth = noun, condition, self.depth + 1

    def _on_building(self, part: str) -> None:
        if part == "room" and self.open and self.open.meaning == "in":
            self.open = None
        elif self.open:
            meaning = (
                OF_A_WALL.get(self.open.meaning) if part == "wall" else {"floor": "floor", "ceiling": "high"}.get(part)
            )
            is_denied, self.open = self.open.is_denied, None
            if meaning:
                self.qualities = [own for own in self.qualities if own.meaning in ("left", "right", "back", "corner")]
                self.qualities.append(Condition(meaning, [], is_denied))
        self.view = None
        self._close()

    def _on_pronoun(self) -> None:
        if self.open and self.last and self.last.meaning == "with" and self.subject is not self.target:
            self.last.meaning = INVERSE.get(self.open.meaning, self.open.meaning)  # "with a lamp on it"
        elif self.open and self.reading.facing and self.open.meaning in ("left", "right", "front", "behind"):
            self.subject = self.target  # "facing the bed, the lamp to the left of it"
            self._attach(self.open, self.reading.facing)
        elif self.open:
            self._close()
        self.open, self.view = None, None
        self._close()
        self.subject, self.depth = self.target, 0

    def _on_stop(self, piece: Piece) -> None:
        if piece.meaning == "." and self.open and self.qualities:
            return  # "the large, round table"
        is_between = self.last is not None and self.last.meaning == "between"
        if not (piece.part == "and" and self.open):
            self._close()
        if not (piece.part == "and" and is_between):
            self.subject, self.depth = self.target, 0
        self.was_and, self.view = piece.part == "and", self.view if piece.part == "and" else None
        self.is_denied &= piece.part != "stop"

    def _close(self) -> None:
        """What still waits for a noun is about the subject."""
        word, self.word = self.word, None
        if self.open and word and self.open.meaning != "of" and not self.qualities:
            self.reading.unread.append(word)
        elif self.open:
            if self.last and self.last.meaning == "with" and self.subject is not self.target:
                self.last.meaning = INVERSE.get(self.open.meaning, "with")  # "with a lamp on top"
            elif self.open.meaning in WITH_NO_LANDMARK:
                self.open.meaning = WITH_NO_LANDMARK[self.open.meaning]
                self.qualities.append(self.open)
        is_viewed = self.subject in (self.reading.facing, self.reading.standing_at)
        (self.target if is_viewed else self.subject).conditions += self.qualities
        self.open, self.qualities = None, []
