"""From a sentence's pieces, once its target is known, to the conditions on that target."""

from roomgraph.core.tables import items
from roomgraph.query.sentences.pieces import Piece
from roomgraph.query.sentences.readings import ADJECTIVES, Condition, Noun, Reading
from roomgraph.query.wording import FILLER

NOUNS = "thing", "room"
VAGUE = frozenset(items("one, ones, thing, something, anything, what, whatever, object, item, stuff"))
NOT_NAMES = FILLER | set(items("go, come, wait, stand, stay, meet, move, walk, head, drive, over, sitting, lying, sit"))
NOT_NAMES |= set(items("standing, located, placed, sits, stands, lies, im, lets, up, down, back, out"))
INVERSE = {"on": "under", "in": "with", "under": "above", "above": "under", "left": "right", "right": "left"}
INVERSE |= {"front": "near", "behind": "near", "of": "near"}
WITH_NO_LANDMARK = {"left": "left", "right": "right", "between": "middle", "under": "low", "above": "high"}
WITH_NO_LANDMARK |= {"behind": "back", "farthest": "farthest", "nearest": "nearest", "front": "fore"}
OF_A_WALL = {"near": "wall", "nearest": "wall", "on": "wall", "front": "wall", "in": "wall", "farthest": "central"}
PLAIN_ROOM = frozenset(items("same, whole, entire, main, this"))
PAIRED = "near", "on", "under", "above"
"""A thing may stand so to another of its kind."""
BY_ITS_MODIFIER = 0.3
MOST_DEPTH = 4


class Parser:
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
                self._on_relation("of" if piece.meaning == "for" else piece.meaning)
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
                self.subject, self.is_denied = self.target if self.last and self.last.is_denied else self.subject, True
            elif piece.part in ("stop", "command", "and"):
                self._on_stop(piece)
            elif piece.part == "word" and self.open and piece.meaning not in NOT_NAMES | VAGUE:
                self.word = piece.meaning
            self.is_other |= piece.part == "other"
        return self.reading

    def _noun(self, number: int) -> Noun:
        piece, modifier = self.pieces[number], self.modifiers.get(number)
        noun = Noun(piece.meaning, piece.part == "room", piece.is_plural)
        if modifier and modifier.part == "room" and not noun.is_room:
            noun.conditions.append(Condition("in", [Noun(modifier.meaning, is_room=True)]))
        elif modifier and not noun.is_room:  # "the sofa cushion", but also "the computer monitor"
            noun.conditions.append(Condition("near", [Noun(modifier.meaning)], weight=BY_ITS_MODIFIER))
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
        elif self.is_denied:  # "not the sofa, the armchair"
            self.subject, self.is_denied = noun, False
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
        if (
            part == "room"
            and self.open
            and self.open.meaning == "in"
            and not (self.word and self.word not in PLAIN_ROOM)
        ):
            self.open = None
        elif self.open and part == "room" and self.word:  # "in Bob's room"
            self._attach(self.open, Noun(f"{self.word} room", is_room=True))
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
        if piece.meaning == "go":  # unless it is the target, the place to go to is a landmark
            self.open = self._condition("near")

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
