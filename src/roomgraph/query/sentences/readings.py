"""What a sentence says: its target, and what must hold of it."""

from dataclasses import dataclass, field

ANYTHING = "anything"
"""The target of "what is on the table"."""
FLOORS = frozenset(["upstairs", "downstairs", "basement", "top floor", "ground floor"])
FLOORS |= {"first floor", "second floor", "third floor", "high floor"}
ADJECTIVES = frozenset(["large", "small", "tall", "short", "long", "narrow", "square", "alone", "empty", "high", "low"])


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
