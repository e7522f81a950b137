"""Building many scenes. A journal beside the output lets a run that was stopped go on where it was."""

import glob
import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec import structs
from tqdm import tqdm

from roomgraph.cli.console import STANDARD_OUTPUT, complain, print_bytes, with_flags
from roomgraph.cli.job import Job
from roomgraph.cli.workers import in_order
from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError, blaming
from roomgraph.core.outputs import GRAPH, STANDARD_INPUT, Output, WouldOverwrite, is_graph
from roomgraph.core.text import one_line
from roomgraph.core.version import __version__
from roomgraph.readers.options import Options
from roomgraph.readers.source import JSONL_SUFFIXES, Source, name_of_path

CHUNK_BYTES = 100_000
FAILED = b"!"
Item = Source | RoomgraphError


class Result(NamedTuple):
    name: str | Path
    """The id of a line's scene, or the path of a file that is one scene."""
    line: bytes
    """The graph, its tree, or FAILED and the error."""


def _failure(error: RoomgraphError) -> bytes:
    return FAILED + one_line(error).encode() + b"\n"


def _work(job: Job, as_tree: bool, chunk: list[Item]) -> list[Result]:
    results = []
    for item in chunk:
        try:
            graph = job.build(item)
            name = item.path if isinstance(item, Source) and item.is_whole_file else str(graph.id)
            results.append(Result(name, f" {graph}\n".encode() if as_tree else graph.to_json()))
        except RoomgraphError as error:
            results.append(Result("", _failure(error)))
    return results


def _file_name(name: str, taken: Counter[str]) -> str:
    """A safe name that no earlier scene has."""
    name = re.sub(r"[^\w.-]", "_", name).lstrip(".")[:60] or "scene"
    taken[name.casefold()] += 1
    return f"{name}~{number}" if (number := taken[name.casefold()]) > 1 else name


def _chunks(items: Iterable[Item]) -> Iterator[list[Item]]:
    """Lines of a file travel together, since one room takes less time than sending it. A stream's can't wait."""
    chunk, size = [], 0
    for item in items:
        chunk.append(item)
        size += (
            len(item.content or b"") + 100
            if isinstance(item, Source) and item.number and item.path != STANDARD_INPUT
            else CHUNK_BYTES
        )
        if size >= CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


@dataclass
class Batch:
    job: Job
    options: Options
    paths: list[Path]
    inputs: list[Path]
    """The scenes' paths, and the other files that are read."""
    out: Path | None
    to_folder: bool
    force: bool
    built: int = 0
    failed: int = 0

    def run(self, items: Iterable[Item], jobs: int | None) -> int:
        """Gives the number of scenes that failed."""
        if self.out is None or self.out == STANDARD_OUTPUT:
            for _, line in self._results(items, jobs):
                if not self._count(line):
                    continue
                if self.out is None:
                    print(with_flags(line[1:].decode()), end="", flush=True)
                else:
                    print_bytes(line)
        else:
            with blaming(self.out):
                journal = self._journal(self.out)
                self._record(journal, self.out, items, jobs)
            if self.built and not self.to_folder:
                with Output(self.out, GRAPH, self.inputs, self.force).open() as stream, journal.open("rb") as lines:
                    stream.writelines(line for line in lines if not line.startswith(FAILED))
            journal.unlink()
        if self.failed or self.out not in (None, STANDARD_OUTPUT):
            complain(f"{self.built:,} built, {self.failed:,} failed")
        return self.failed

    def _results(self, items: Iterable[Item], jobs: int | None) -> Iterator[Result]:
        chunks = in_order(partial(_work, self.job, self.out is None), _chunks(items), jobs)
        results = (result for chunk in chunks for result in chunk)
        done = self.built + self.failed
        return iter(tqdm(results, unit=" scenes", initial=done, disable=None if self.out else True, leave=False))

    def _count(self, line: bytes) -> bool:
        if line.startswith(FAILED):
            self.failed += 1
            with tqdm.external_write_mode():
                complain(line[1:].decode().strip())
            return False
        self.built += 1
        return True

    def _journal(self, out: Path) -> Path:
        """Its name is a digest of everything that the results depend on. Those of other runs are removed."""
        within = [file for path in self.inputs for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
        # A scan's folder may also be where the graphs go.
        read = [file for file in within if file.is_file() and not file.name.startswith(".") and not is_graph(file)]
        states = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in read]
        settings = __version__, self.job, self.job.occupancy and structs.astuple(self.job.occupancy), self.options
        digest = hashlib.sha256(ascii((settings, self.inputs, states)).encode()).hexdigest()[:16]
        folder, stem = (out, "build") if self.to_folder else (out.parent, out.name[:100])
        folder.mkdir(parents=True, exist_ok=True)
        files.remove_drafts(folder, "*.graph.json" if self.to_folder else glob.escape(stem))
        journal = folder / f".{stem}.{digest}.journal"
        for other in folder.glob(f".{glob.escape(stem)}.{'?' * 16}.journal"):
            if other != journal or not all(path.is_file() or path.is_dir() for path in self.inputs):
                other.unlink()
        return journal

    def _record(self, journal: Path, out: Path, items: Iterable[Item], jobs: int | None) -> None:
        """A line for each scene: its graph (for a folder, only the name that a line's scene took), or its error."""
        # Files are named beforehand, so that one which fails doesn't pass its name to the next.
        taken: Counter[str] = Counter()
        own = [path for path in self.paths if path.suffix.lower() not in JSONL_SUFFIXES]
        names = {path: _file_name(name_of_path(path), taken) for path in own if self.to_folder}
        with journal.open("a+b") as stream:
            stream.seek(0)
            whole = 0
            for line in stream:
                if line.endswith(b"\n"):
                    whole += len(line)
                    if self._count(line) and self.to_folder and line.strip():
                        _file_name(line.decode().strip(), taken)
            stream.truncate(whole)
            for name, line in self._results(islice(items, self.built + self.failed, None), jobs):
                if self.to_folder and not line.startswith(FAILED):
                    file = names[name] if isinstance(name, Path) else _file_name(name, taken)
                    note = "" if isinstance(name, Path) else file.partition("~")[0]
                    line = self._save(out / f"{file}.graph.json", line) or f"{note}\n".encode()
                self._count(line)
                stream.write(line)
                stream.flush()

    def _save(self, path: Path, graph: bytes) -> bytes | None:
        """Gives the failure, if it may not be written."""
        output = Output(path, GRAPH, self.inputs if path.exists() and not is_graph(path) else (), self.force)
        try:
            output.write(graph)
        except WouldOverwrite as error:
            return _failure(error)
        return None
