"""What the words of a query ask for."""

from collections.abc import Container
from functools import cache

from roomgraph.core.classes import areas
from roomgraph.vocabulary.labels import normalize
from roomgraph.vocabulary.things import aliases, all_things, singulars, thing_named
from roomgraph.vocabulary.word_vectors import WordVectors

_FILLER = """
a an the my our your his her their its some any i we me you is are am be was s m d ll do does did can could should
would will may might where wheres what which to for of on in at with and please find locate need want like somewhere
someplace place spot area good have has there it this that oneself myself left put
"""
FILLER = frozenset(_FILLER.split())


def content_words(text: str, words: WordVectors) -> list[str]:
    return [word for word in words.read(text).words if word not in FILLER]


@cache
def _known_tasks() -> frozenset[str]:
    return frozenset(task for area in areas().values() for task in area.tasks)


@cache
def _verbs() -> frozenset[str]:
    """Words that begin a task."""
    tasks = {task.split()[0] for task in _known_tasks()}
    gerunds = {use.split()[0] for thing in all_things().values() for use in thing.affordances}
    stems = {word.removesuffix("ing") for word in gerunds if word.endswith("ing")}
    return frozenset(
        tasks | gerunds | stems | {stem + "e" for stem in stems} | {s[:-1] for s in stems if s[-1] == s[-2]}
    )


def subject(query: str, labels: Container[str]) -> str:
    """ "Where is my shampoo?" is about shampoo. A label of the graph, or a thing's name, stays as it is."""

    def is_name(words: list[str]) -> bool:
        return " ".join(words) in labels or thing_named(" ".join(words)) is not None

    words = normalize(query).split()
    if not is_name(words):
        # "can" starts a question more often than it is asked for.
        while words and words[0] in FILLER and not (len(words) < 3 and is_name(words)):
            words.pop(0)
        while words and words[-1] in FILLER and not is_name(words):
            words.pop()
    return " ".join(words)


def is_task(query: str, name: str) -> bool:
    """ "wash my hands" and "somewhere to paint" are tasks. "paint", "work boots" and "cooking chocolate" are things."""
    words = name.split()
    if words[0] not in _verbs():
        return False
    if {"to", "somewhere"} & set(normalize(query).split()) or name in _known_tasks():
        return True
    if thing_named(name):
        return False
    thing = len(words) > 1 and not FILLER & set(words) and thing_named(words[-1])
    if not thing:
        return True
    return not words[0].endswith("ing") and any(use.startswith(words[0].removesuffix("e")) for use in thing.affordances)


def name_fit(name: str, label: str, words: WordVectors) -> float:
    """How surely an object with this label is what was asked for; 0 if it isn't."""
    if label == name or label in singulars(name) or name in singulars(label):
        return 1.0
    if name in aliases() and label in aliases():  # nutmeg and paprika are both read as spices
        return 0
    asked, own = " ".join(words.read(name).words), " ".join(words.read(label).words)
    wanted, it = thing_named(asked), thing_named(own)
    if asked == own or (wanted and wanted is it):
        return 0.95
    # An office chair is a chair, but toilet paper is not paper: two known things must have a use in common.
    if wanted and it and not set(wanted.affordances) & set(it.affordances):
        return 0
    if any(own.endswith(f" {synonym}") for synonym in (wanted.names if wanted else [asked])):
        return 0.8
    is_one_name = FILLER.isdisjoint(asked.split())  # a door may be the front door, but is not the key of the door
    if it and is_one_name and any(asked.endswith(f" {synonym}") for synonym in it.names):
        return 0.7
    return 0
