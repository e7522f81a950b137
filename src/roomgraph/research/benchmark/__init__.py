"""The speed benchmark."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from roomgraph.core.errors import needs_extra, unknown_choice


def table(only: Sequence[str], quick: bool, data: Path | None) -> Iterator[str]:
    """Lines of Markdown, each as soon as it is measured."""
    with needs_extra("train"):
        from roomgraph.research.benchmark import against_paper, growth, live

    parts = {
        "room": against_paper.one_room,
        "ply": growth.large_ply,
        "batch": growth.batch,
        "building": growth.large_building,
        "crowded": growth.crowded,
        "readers": growth.readers,
        "graphs": growth.graphs,
        "mapper": live.mapper,
        "frames": live.many_frames,
        "training": against_paper.training,
    }
    if unknown := set(only) - parts.keys():
        raise unknown_choice("part", unknown.pop(), parts)
    yield "| work | cost | baseline | its cost | ratio |"
    yield "| --- | --- | --- | --- | --- |"
    for name in only or parts:
        with TemporaryDirectory() as folder:
            yield from map(str, parts[name](Path(folder), 0.01 if quick else 1, data))
