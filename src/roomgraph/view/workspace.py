"""One graph under correction, and its file: following that, saving to it, and losing nothing."""

import os
import tempfile
from itertools import count
from pathlib import Path

from roomgraph.api.editor import Editor
from roomgraph.api.graph import SceneGraph, load
from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError, blaming
from roomgraph.core.outputs import WouldOverwrite
from roomgraph.view.unsaved import Unsaved, Work, discard, read_work


def check_writable(path: Path) -> None:
    with blaming(f"{path} can't be written"):
        folder = next(own for own in path.resolve().parents if own.exists())
        tempfile.TemporaryFile(dir=folder).close()
        if path.is_dir() or (path.exists() and not os.access(path, os.W_OK)):
            raise RoomgraphError("it is a folder" if path.is_dir() else "it is read-only")


def _keys(graph: SceneGraph) -> list[str]:
    return [edit.key for edit in graph.corrections]


class Workspace:
    """The first save replaces whatever is there if `force` is set."""

    def __init__(self, graph: SceneGraph, path: Path, model: str | None = None, force: bool = False) -> None:
        self.editor, self.path, self.model, self.force = Editor(graph), path, model, force
        self._saved_keys, self._stamp, self._unsaved = _keys(graph), files.stamp(path), Unsaved(path)
        self.notices = self._restore()
        """What the user should be told at the start."""

    @property
    def is_saved(self) -> bool:
        return _keys(self.editor.graph) == self._saved_keys

    def remember(self) -> None:
        """After each change."""
        if self.is_saved:
            self._unsaved.clear()
        else:
            self._unsaved.keep(Work(self.editor.graph, self._saved_keys))

    def close(self) -> None:
        self._unsaved.close()

    def follow(self) -> None:
        """Go on from what another program has written, unless that would bring back what was undone here."""
        stamp = files.stamp(self.path)
        if stamp == self._stamp or not set(self._saved_keys) <= set(_keys(self.editor.graph)):
            return
        try:
            graph = load(self.path, model=self.model)
        except RoomgraphError:  # it is gone, or is being written in place
            return
        self.editor.rebase(graph, saved=self._saved_keys)
        self._saved_keys, self._stamp = _keys(graph), stamp

    def save(self) -> str:
        """Gives what to tell the user. If another program's corrections can't be joined with these, both files stay."""
        self.follow()
        try:
            self.editor.save(self.path, force=self.force)
            message = f"Saved to {self.path}."
        except WouldOverwrite:
            names = (self.path.with_stem(f"{self.path.stem}-{number}") for number in count(2))
            taken, other = self.path, next(name for name in names if not name.exists())
            self.editor.save(other)
            self._unsaved.clear()
            self.path, self._unsaved = other, Unsaved(other)
            message = f"{taken} has changed since it was opened, and stays as it is. Your graph is in {other}."
        self._saved_keys, self._stamp, self.force = _keys(self.editor.graph), files.stamp(self.path), False
        self.remember()
        return message

    def _restore(self) -> list[str]:
        notices = []
        for path in list(self._unsaved.left_behind()):
            try:
                work, before = read_work(path), self.editor.graph
                self.editor.restore(work.graph, saved=work.saved_keys)
                self.remember()
            except RoomgraphError as error:
                notices.append(f"Unsaved corrections could not be brought back: {error}")
                continue
            discard(path)
            if self.editor.graph is not before:
                notices.append("Your unsaved corrections from last time are back. Undo drops them.")
        return list(dict.fromkeys(notices))
