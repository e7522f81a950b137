"""The command line: the only code that prints or exits. Commands import what they need when they run."""

import gc
import sys
from typing import Annotated

import typer

from roomgraph.cli import build, follow, learn, measure, route, use, view
from roomgraph.cli.console import complain, prepare_streams
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.version import __version__

app = typer.Typer(
    help="Turn labelled 3D objects into a scene graph: building → room → functional region → object.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (
    build.commands,
    follow.commands,
    use.commands,
    view.commands,
    route.commands,
    learn.commands,
    measure.commands,
):
    app.add_typer(commands)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"roomgraph {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    pass


def main() -> None:
    gc.freeze()  # what is imported by now lives to the end, and walking it takes a tenth of a short command
    prepare_streams()
    try:
        app()
    except (RoomgraphError, OSError, MemoryError) as error:
        complain(str(error) or "out of memory")
        sys.exit(1)
