"""Comparing and printing users' text."""

import unicodedata


def squeezed(name: str) -> str:
    """A name without case, spaces or punctuation, to compare with another."""
    return "".join(filter(str.isalnum, name.casefold()))


def one_line(text: object) -> str:
    """A user's text, without the line breaks and control codes that could pass for a terminal's or a prompt's own."""
    return "".join(c if c.isprintable() else " " for c in str(text))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def folded(name: str) -> str:
    """A name without case, and however its spaces, accents and widths are encoded, to compare with another."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
