"""The one error that the project raises for bad input, and two ways to say where it came from."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class RoomgraphError(ValueError):
    """Input that can't be used. The message is one line that names the cause.

    Where an option would help, the message gives its keyword in backticks, as in `up="y"` or `labels=`. The command
    line prints those as its flags.
    """


@contextmanager
def blaming(source: object) -> Iterator[None]:
    """Put the name of a file or a line in front of any error from the block."""
    try:
        yield
    except RoomgraphError as error:
        raise RoomgraphError(f"{source}: {error}") from None
    except OSError as error:
        raise RoomgraphError(f"{source}: {error.strerror or error}") from None


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import in the block into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise RoomgraphError(
            f"this needs {error.name}, from the '{extra}' extra: run pip install \".[{extra}]\" in roomgraph's folder "
            f'(or pip install "roomgraph[{extra}]" where roomgraph is already installed)'
        ) from None


def unknown_choice(what: str, given: object, choices: Iterable[object]) -> RoomgraphError:
    return RoomgraphError(f"unknown {what} {given!r}; choose from {', '.join(map(str, choices))}")
