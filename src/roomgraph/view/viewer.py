"""The 3D viewer's panel: search, details and corrections."""

import contextlib
import html
import io
import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import count
from pathlib import Path
from threading import RLock
from typing import Any

from roomgraph.api.editor import Editor
from roomgraph.api.graph import SceneGraph
from roomgraph.core.classes import areas, room_types
from roomgraph.core.errors import RoomgraphError, needs_extra
from roomgraph.core.nodes import Node, Object, Region, Room
from roomgraph.core.outputs import WouldOverwrite
from roomgraph.core.scene import Id
from roomgraph.core.text import one_line
from roomgraph.query.tree import on_or_in, tally, titled
from roomgraph.view.points import Cloud

with needs_extra("view"):
    import viser

    from roomgraph.view.layers import COLORINGS, Layers

LOOPBACK = "127.0.0.1"
NOTHING, ALL_FLOORS = "…", "all"
MOST_CHOICES = 300


def _server(host: str, port: int) -> viser.ViserServer:
    with contextlib.redirect_stdout(io.StringIO()):  # its banner
        server = viser.ViserServer(host, port, "roomgraph", verbose=False)
    server.gui.configure_theme(control_width="large", show_logo=False, show_share_button=False)
    server.gui.main_panel.dock_right()
    return server


def as_html(graph: SceneGraph, cloud: Cloud | None = None) -> str:
    """The 3D picture as one page that needs no network."""
    server = _server(LOOPBACK, 0)
    try:
        Layers(server, graph, cloud).draw()
        return server.scene.as_html()
    finally:
        with contextlib.redirect_stdout(io.StringIO()):
            server.stop()


def _paragraphs(lines: Iterable[str]) -> str:
    """Users' words reach the page only through this, or as plain option and label texts."""
    return "".join(f'<p style="margin:0 .8em .4em;font-size:.8em">{html.escape(one_line(line))}</p>' for line in lines)


class Viewer:
    """Serves until `server.stop()`. Save writes the graph to `path`, the first time with `force`."""

    def __init__(
        self,
        graph: SceneGraph,
        path: Path,
        cloud: Cloud | None = None,
        host: str = LOOPBACK,
        port: int = 8080,
        force: bool = False,
    ) -> None:
        self.server, self.editor, self.path, self.saved = _server(host, port), Editor(graph), path, graph
        self.url = f"http://{host}:{self.server.get_port()}"
        self.force = force
        self.lock = RLock()
        self.node: Node | None = None
        self.picked: list[Id] = []
        self.doubts: dict[str, Node] = {}
        self.moves: dict[str, Callable[[], object]] = {}
        self.layers = Layers(self.server, graph, cloud, lambda node: self._handler(lambda: self.select(node))(None))
        self._add_panel(graph)
        self._refresh()

    def follow(self, current: Callable[[], SceneGraph]) -> None:
        """Show each newer graph that this gives, with the corrections that it lacks. It returns only on Ctrl-C."""
        shown = current()
        with contextlib.suppress(KeyboardInterrupt):
            while True:
                time.sleep(0.5)
                if (graph := current()) is not shown:
                    shown = graph
                    self._handler(partial(self._show_newer, graph), changes=True)(None)

    def _show_newer(self, graph: SceneGraph) -> None:
        self.editor.rebase(graph)
        self.saved, self.picked = graph, [id for id in self.picked if id in {o.id for o in self.editor.graph.objects}]

    def _add_panel(self, graph: SceneGraph) -> None:
        gui = self.server.gui
        self.query = gui.add_text("Find", "", hint="A thing or a task")
        self.results = gui.add_html("")
        self.coloring = gui.add_dropdown("Colour by", COLORINGS)
        self.floor = gui.add_dropdown("Floor", [ALL_FLOORS, *map(str, graph.floors)], visible=len(graph.floors) > 1)
        with gui.add_folder("Correct"):
            self.doubt = gui.add_dropdown("Least confident", [NOTHING])
            self.details = gui.add_html("")
            self.name = gui.add_dropdown("It is", [NOTHING])
            self.own_name: Any = gui.add_text("Or your own", "")
            self.apply = gui.add_button("Apply")
            self.several = gui.add_checkbox("Pick several", False)
            self.target = gui.add_dropdown("Move to", [NOTHING])
            self.move = gui.add_button("Move")
        undo, save = gui.add_button("Undo", color="gray"), gui.add_button("Save", color="green")
        self.status = gui.add_html("")
        self.query.on_update(self._handler(self._search))
        for control in (self.coloring, self.floor):
            control.on_update(self._handler(self._refresh))
        self.doubt.on_update(self._handler(self._select_doubt))
        self.apply.on_click(self._handler(self._rename, changes=True))
        self.move.on_click(self._handler(lambda: self.moves.get(self.target.value, bool)(), changes=True))
        undo.on_click(self._handler(self.editor.undo, changes=True))
        save.on_click(self._handler(self._save))

    def _handler(self, action: Callable[[], object], changes: bool = False) -> Callable[[Any], None]:
        def handle(event: Any) -> None:
            if event is not None and event.client is None:  # the panel itself set that value
                return
            with self.lock:
                try:
                    action()
                    if changes:
                        self._refresh()
                except RoomgraphError as error:
                    self.status.content = _paragraphs([str(error)])

        return handle

    def select(self, node: Node) -> None:
        if isinstance(node, Object) and self.several.value and isinstance(self.node, Object):
            self.picked = (
                [id for id in self.picked if id != node.id] if node.id in self.picked else [*self.picked, node.id]
            )
        else:
            members = self.editor.graph.children(node) if isinstance(node, Region) else [node]
            self.picked = [o.id for o in members if isinstance(o, Object)]
        self.node = node
        self._show_selection()

    def _select_doubt(self) -> None:
        if node := self.doubts.get(self.doubt.value):
            self.select(node)

    def _refresh(self) -> None:
        graph = self.layers.graph = self.editor.graph
        self.layers.coloring = self.coloring.value
        self.layers.floor = None if self.floor.value == ALL_FLOORS else int(self.floor.value)
        self.layers.draw()
        self.doubts = {f"{titled(node)} [{node.id}]": node for node in self.editor.least_confident()[:MOST_CHOICES]}
        _offer(self.doubt, self.doubts)
        nodes: list[Node] = [*graph.rooms, *graph.regions, *graph.objects]
        self.node = next((n for n in nodes if self.node and type(n) is type(self.node) and n.id == self.node.id), None)
        self._show_selection()
        self._search()
        self.status.content = _paragraphs([] if graph == self.saved else ["There are unsaved corrections."])

    def _search(self) -> None:
        graph, query = self.editor.graph, self.query.value.strip()
        places = graph.find(query) if query else []
        self.layers.light_up(places)
        lines = [
            f"{n}. {graph.object(p.object).label}, {graph.room(p.room).type}: {'seen' if p.seen else f'{p.score:.0%}'}"
            for n, p in enumerate(places, 1)
        ]
        if query and not places:
            lines = ["I don't know where that is."]
        self.results.content = _paragraphs(lines)

    def _show_selection(self) -> None:
        graph, node = self.editor.graph, self.node
        picked = [graph.object(id) for id in self.picked] if node else []
        self.layers.outline(graph.objects_in(node) if isinstance(node, Room) else picked)
        self.details.content = _paragraphs(_details(graph, node, picked))
        if isinstance(node, Room):
            _offer(self.name, dict.fromkeys([*room_types(), *(room.type for room in graph.rooms)]), node.type)
        elif isinstance(node, Region):
            _offer(self.name, dict.fromkeys([*areas(), *(r.affordance for r in graph.regions)]), node.affordance)
        self.own_name.value = ""
        self.name.visible = self.own_name.visible = self.apply.visible = isinstance(node, Room | Region)
        self.moves = self._moves(picked[0]) if picked else {}
        _offer(self.target, self.moves)
        self.several.visible = self.target.visible = self.move.visible = bool(picked)

    def _moves(self, first: Object) -> dict[str, Callable[[], object]]:
        """Regions of its own room, then a new region, then other rooms, then their regions."""
        editor, graph, home = self.editor, self.editor.graph, self.editor.graph.room_of(first)
        others = [room for room in graph.rooms if room is not home][:MOST_CHOICES]

        def into(regions: Iterable[Region]) -> dict[str, Callable[[], object]]:
            return {f"{r.area} [{r.id}]": partial(editor.move_to_region, self.picked, r.id) for r in regions}

        affordances = dict.fromkeys([*areas(), *(region.affordance for region in graph.regions)])
        return (
            into(graph.children(home))
            | {f"new region: {name}": partial(editor.move_to_new_region, self.picked, name) for name in affordances}
            | {f"room: {room.type} [{room.id}]": partial(editor.move_to_room, self.picked, room.id) for room in others}
            | into([region for room in others for region in graph.children(room)][:MOST_CHOICES])
        )

    def _rename(self) -> None:
        if not (name := self.own_name.value.strip() or self.name.value.removeprefix(NOTHING)):
            raise RoomgraphError("Choose what it is first.")
        if isinstance(self.node, Room):
            self.editor.set_room_type(self.node.id, name)
        elif isinstance(self.node, Region):
            self.editor.set_affordance(self.node.id, name)

    def _save(self) -> None:
        """If another program's corrections are in the file, both are kept: these go to a file beside it."""
        try:
            self.editor.save(self.path, force=self.force)
            lines = [f"Saved to {self.path}."]
        except WouldOverwrite:
            names = (self.path.with_stem(f"{self.path.stem}-{number}") for number in count(2))
            taken, self.path = self.path, next(name for name in names if not name.exists())
            self.editor.save(self.path)
            lines = [f"{taken} has changed since it was opened, and stays as it is.", f"Your graph is in {self.path}."]
        self.saved, self.force = self.editor.graph, False
        self.status.content = _paragraphs(lines)


def _offer(dropdown: Any, choices: Mapping[str, object], chosen: str = NOTHING) -> None:
    dropdown.options = list(dict.fromkeys([NOTHING, *choices]))
    dropdown.value = chosen


def _details(graph: SceneGraph, node: Node | None, picked: list[Object]) -> list[str]:
    if isinstance(node, Room):
        others = [f"or {a.type} {a.confidence:.0%}" for a in node.alternatives]
        return [f"Room {node.id}: {', '.join([titled(node), *others])}", tally(graph.objects_in(node), graph)]
    if isinstance(node, Region):
        return [
            f"Region {node.id}: {titled(node)}",
            f"in the {graph.parent(node).type}",
            tally(graph.children(node), graph),
        ]
    if node is None:
        return ["Click a box or a node, or pick from the list."]
    lines = [
        f"Object {node.id}: {node.label}",
        f"in the {titled(graph.parent(node))}, in the {graph.room_of(node).type}",
    ]
    if holder := graph.holder(node):
        lines.append(f"{on_or_in(node, holder)} the {holder.label}")
    if node.affordances:
        lines.append(f"for {', '.join(node.affordances)}")
    if node.common_rooms:
        lines.append(f"common in: {', '.join(node.common_rooms)}")
    if len(picked) > 1:
        lines.append(f"Picked: {tally(picked, graph)}")
    return lines
