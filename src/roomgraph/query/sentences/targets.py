"""Which of the things that a sentence names it is about."""

from collections.abc import Callable, Sequence

from roomgraph.core.tables import items
from roomgraph.query.sentences.parser import NOT_NAMES, NOUNS, VAGUE, Parser
from roomgraph.query.sentences.pieces import Piece
from roomgraph.query.sentences.readings import ANYTHING, FLOORS, Condition, Noun, Reading

OF_ANOTHER = frozenset(items("door, drawer, handle, knob"))
"""In "the fridge door", the fridge is where to go."""


def read(pieces: list[Piece], is_present: Callable[[str], int]) -> Reading | None:
    """`is_present` says how many of a thing the graph has. None if the sentence names nothing."""
    pieces, modifiers = _compounds(_with_any_room(pieces), is_present)
    nouns = [number for number, piece in enumerate(pieces) if piece.part in NOUNS]
    if not nouns:
        floors = places_named(pieces)  # "take me to the basement"
        return Reading(Noun("room", is_room=True, conditions=floors)) if floors and _asks_to_go(pieces) else None
    head = max(nouns, key=lambda number: _as_target(number, nouns, pieces, is_present))
    cue = _cue(head, pieces)
    if (
        cue and cue.part == "relation" and cue.meaning not in ("of", "for")
    ):  # it is a landmark, so the target has an unknown name
        first = next(number for number, piece in enumerate(pieces) if piece.part == "relation")
        words = [n for n in range(first) if pieces[n].part == "word" and pieces[n].meaning not in NOT_NAMES - VAGUE]
        words = [n for n in words if pieces[n].has_an_article or pieces[n].meaning in VAGUE or first == 1]
        if words and (pieces[head].part == "thing" or len(words) == 1 or pieces[words[-1]].meaning in VAGUE):
            head, name = words[-1], pieces[words[-1]].meaning
            pieces[head] = Piece("thing", ANYTHING if name in VAGUE else name)
    return Parser(pieces, modifiers, head).parse()


def places_named(pieces: Sequence[Piece]) -> list[Condition]:
    """The rooms and floors of a sentence, as conditions."""
    rooms = [Condition("in", [Noun(piece.meaning, is_room=True)]) for piece in pieces if piece.part == "room"]
    return rooms[-1:] + [
        Condition(piece.meaning) for piece in pieces if piece.part == "quality" and piece.meaning in FLOORS
    ]


def _asks_to_go(pieces: Sequence[Piece]) -> bool:
    return all(piece.part != "word" or piece.meaning in NOT_NAMES or piece.meaning == "take" for piece in pieces)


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


def _compounds(pieces: list[Piece], is_present: Callable[[str], int]) -> tuple[list[Piece], dict[int, Piece]]:
    """Of "kitchen table" and "computer monitor", the last word is the noun. Gives the others by its number."""
    kept: list[Piece] = []
    modifiers = {}
    for number, piece in enumerate(pieces):
        if piece.part == "part":
            is_named_with_one = (kept and kept[-1].part == "thing") or pieces[number + 1].meaning in ("of", "for")
            piece = Piece("thing" if is_named_with_one else "word", piece.meaning)
        if kept and piece.part in NOUNS and kept[-1].part in NOUNS and not kept[-1].is_plural:
            is_its_part = piece.meaning in OF_ANOTHER and kept[-1].part == "thing" and is_present(kept[-1].meaning)
            if not is_its_part and not kept[-1].part == piece.part == "room":  # the first of two rooms is the name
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
    if (cue and cue.meaning in ("of", "for")) or (
        number > 1 and pieces[number - 1].meaning == "to" and pieces[number - 2].part in NOUNS
    ):
        merit = 1.5 + piece.is_plural
    if cue and cue.meaning == "go":  # what is fetched from there, or looked for, comes first
        merit = 2.0
    if cue and cue.meaning == "for" and any(own.meaning == "go" for own in pieces[:number]):
        merit = 4.0  # "check the sofa for my phone"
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
