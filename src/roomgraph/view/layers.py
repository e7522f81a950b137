"""The graph in 3D: boxes on the ground, and the region, room and building nodes in layers above."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import viser
from scipy.spatial import ConvexHull

from roomgraph.api.graph import SceneGraph
from roomgraph.core.nodes import DOUBT, Node, Object, Region, Room
from roomgraph.drawing import colors
from roomgraph.drawing.lettering import shortened
from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.outlines import CENTER_HEIGHT
from roomgraph.query.places import Place
from roomgraph.view.points import Cloud

COLORINGS = ("region", "room", "confidence")
FOUND, CHOSEN, INK = (255, 0, 60), (20, 20, 20), (90, 95, 105)
MOST_EDGED = 500  # the edges of more objects would hide a house and slow the page; one floor of it has fewer


def _solid(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    faces = ConvexHull(points).simplices
    inward = np.linalg.det(points[faces]) < 0
    faces[inward] = faces[inward, ::-1]
    return points.astype(np.float32), faces


_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
_turns, _heights = np.arange(42) * 2.39996, np.linspace(-1, 1, 42)
CUBE = _solid(_CORNERS)
BALL = _solid(np.column_stack([*(np.sqrt(1 - _heights**2) * [np.cos(_turns), np.sin(_turns)]), _heights]) / 2)
GEM = _solid(np.concatenate([np.eye(3), -np.eye(3)]) / 2)
_EDGES = np.array([(a, b) for a in _CORNERS for b in _CORNERS if (b - a).sum() == 1 == np.abs(b - a).sum()])


@dataclass
class Layers:
    server: viser.ViserServer
    graph: SceneGraph
    cloud: Cloud | None = None
    on_click: Callable[[Node], None] | None = None
    coloring: str = "region"
    floor: int | None = None
    handles: dict[str, list[Any]] = field(default_factory=dict)
    spots: dict[Node, np.ndarray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        centers = np.array([o.center for o in self.graph.objects] or [(0, 0, 0)])
        self.origin = np.append(
            (centers.min(0) + centers.max(0))[:2] / 2, centers[:, 2].min()
        )  # browsers draw in float32
        self.span = max(float(np.linalg.norm(np.ptp(centers, axis=0)[:2])), 4.0)
        self.gap, self.ball = 0.8 + self.span / 10, 0.12 + self.span / 120
        height = float(np.ptp(centers[:, 2])) + 3 * self.gap
        distance = max(self.span * 1.75, height * 2.6)
        self.server.initial_camera.fov = 0.6
        self.server.initial_camera.look_at = (0, 0, height * 0.36)
        self.server.initial_camera.position = (0.3 * distance, -0.85 * distance, height * 0.36 + 0.45 * distance)
        self.server.scene.configure_default_lights(cast_shadow=False)
        self.server.scene.configure_environment_map(None)  # without a GPU, it takes seconds to prepare
        self.server.scene.add_light_ambient("/light", intensity=1.6)

    def draw(self) -> None:
        graph = self.graph
        rooms = [r for r in graph.rooms if self.floor in (None, r.floor) and (r.center or graph.objects_in(r))]
        regions = [region for room in rooms for region in graph.children(room)]
        objects = [o for region in regions for o in graph.children(region)]
        top = max((o.center[2] for o in objects), default=0) - self.origin[2]
        self.numbers = {room.id: number for number, room in enumerate(graph.rooms)}
        self.spots = {o: o.center - self.origin for o in objects}
        for region in regions:
            self.spots[region] = np.append((region.centroid - self.origin)[:2], top + self.gap)
        for room in rooms:
            center = room.center or graph.objects_in(room)[0].center
            self.spots[room] = np.append((center - self.origin)[:2], top + 2 * self.gap)
        building = np.array([0, 0, top + 3 * self.gap])
        with self.server.atomic():
            self._clear("graph")
            self.handles["graph"] += self._ground(objects, rooms)
            self.handles["graph"] += self._nodes(objects, regions, rooms, building)
            self.handles["graph"] += self._names(regions, rooms, building)

    def _ground(self, objects: list[Object], rooms: list[Room]) -> Iterator[Any]:
        if objects:
            sizes, turns = _poses(objects)
            sizes[[not colors.is_filled(o, self.graph) for o in objects]] = 0.25  # something to click, inside its edges
            yield self._batch("/objects", CUBE, objects, sizes, turns, 0.35 if self.cloud else 0.6)
        if edged := [o for o in objects if len(objects) <= MOST_EDGED or not colors.is_filled(o, self.graph)]:
            yield self._lines("/outlines", self._edges(edged), np.repeat(self._colors(edged) * 0.75, 12, 0), 1)
        if rooms:
            yield self._lines("/floors", self._floor_lines(rooms), np.array([INK]), 2)
        if self.cloud:
            yield self._points(self.cloud, objects)

    def _nodes(self, objects: list[Object], regions: list[Region], rooms: list[Room], top: np.ndarray) -> Iterator[Any]:
        yield self.server.scene.add_icosphere("/top", self.ball, color=INK, position=top)
        if regions:
            yield self._batch(
                "/regions", BALL if len(objects) <= MOST_EDGED else GEM, regions, np.full((len(regions), 3), self.ball)
            )
            children: list[Any] = [*regions, *(objects if len(objects) <= MOST_EDGED else [])]
            links = np.array([(self.spots[child], self.spots[self.graph.parent(child)]) for child in children])
            yield self._lines("/edges", links, self._colors(children), 1)
        if rooms:
            yield self._batch("/rooms", BALL, rooms, np.full((len(rooms), 3), 1.7 * self.ball))
            yield self._lines("/trunk", np.array([(self.spots[room], top) for room in rooms]), np.array([[170] * 3]), 1)

    def _names(self, regions: list[Region], rooms: list[Room], top: np.ndarray) -> Iterator[Any]:
        """Larger nodes first. One that stands too near a named one stays nameless."""
        label, lift = partial(self.server.scene.add_label, anchor="bottom-center"), np.array([0, 0, self.ball])
        yield label("/building", shortened(self.graph.id), position=top + lift)
        nodes: list[Room | Region] = [*sorted(rooms, key=lambda room: -len(self.graph.objects_in(room)))]
        nodes += sorted(regions, key=lambda region: -len(self.graph.children(region))) if len(rooms) == 1 else []
        named: list[np.ndarray] = []
        for node in nodes:
            if not named or np.linalg.norm(named - self.spots[node], axis=1).min() > self.span / 9:
                named.append(self.spots[node])
                text = shortened(node.type if isinstance(node, Room) else node.area) + "?" * (node.confidence < DOUBT)
                size = 1.0 if isinstance(node, Room) else 0.8
                yield label(f"/names/{len(named)}", text, position=named[-1] + lift, font_screen_scale=size)

    def light_up(self, places: Sequence[Place]) -> None:
        self._mark("found", [self.graph.object(place.object) for place in places], FOUND)
        for rank, place in enumerate(places, 1):
            if (spot := self.spots.get(o := self.graph.object(place.object))) is not None:
                at = spot + np.array([0, 0, (o.size[2] if o.size else 0) / 2 + 0.1])
                label = self.server.scene.add_label(f"/ranks/{rank}", str(rank), position=at, anchor="bottom-center")
                self.handles["found"].append(label)

    def outline(self, objects: Collection[Object]) -> None:
        self._mark("chosen", objects, CHOSEN)

    def _mark(self, name: str, objects: Collection[Object], color: tuple[int, int, int]) -> None:
        self._clear(name)
        if shown := [o for o in objects if o in self.spots]:
            self.handles[name].append(self._lines(f"/{name}", self._edges(shown, 0.04), np.array([color]), 4))

    def _clear(self, name: str) -> None:
        for handle in self.handles.get(name, ()):
            handle.remove()
        self.handles[name] = []

    def _batch(
        self,
        name: str,
        solid: Any,
        nodes: Sequence[Node],
        sizes: np.ndarray,
        turns: np.ndarray | None = None,
        opacity: float | None = None,
    ) -> Any:
        """One draw call for a whole layer, which keeps a large house responsive."""
        turns = np.tile([1.0, 0, 0, 0], (len(nodes), 1)) if turns is None else turns
        spots, tints = np.array([self.spots[node] for node in nodes]), self._colors(nodes).astype(np.uint8)
        handle = self.server.scene.add_batched_meshes_simple(
            name,
            solid[0],
            solid[1],
            turns,
            spots,
            batched_scales=sizes,
            batched_colors=tints,
            opacity=opacity,
            lod="off",
            flat_shading=solid is not BALL,
            cast_shadow=False,
            receive_shadow=False,
        )
        if on_click := self.on_click:
            handle.on_click(lambda event: on_click(nodes[event.instance_index or 0]))
        return handle

    def _lines(self, name: str, ends: np.ndarray, tints: np.ndarray, thickness: float) -> Any:
        rgb = np.broadcast_to(tints[:, None], ends.shape).astype(np.uint8)
        return self.server.scene.add_line_segments(name, ends, rgb, thickness=thickness, thickness_units="screen")

    def _edges(self, objects: Sequence[Object], margin: float = 0) -> np.ndarray:
        boxes = Boxes.of(objects)
        ends = _EDGES * (_poses(objects)[0] + margin)[:, None, None]
        xy = (ends[..., 0] + 1j * ends[..., 1]) * np.exp(1j * boxes.yaw)[:, None, None]
        return (np.stack([xy.real, xy.imag, ends[..., 2]], -1) + (boxes.center - self.origin)[:, None, None]).reshape(
            -1, 2, 3
        )

    def _floor_lines(self, rooms: Sequence[Room]) -> np.ndarray:
        rings = [[(*point, room.center[2] - CENTER_HEIGHT) for point in room.outline] for room in rooms if room.center]
        return (
            np.reshape([(ring[i - 1], ring[i]) for ring in rings for i in range(len(ring))], (-1, 2, 3)) - self.origin
        )

    def _points(self, cloud: Cloud, objects: Sequence[Object]) -> Any:
        """Cut off at the height of a shoulder, since walls and ceilings would hide the room."""
        floor = Boxes.of(objects).floor_height() if objects else -np.inf
        is_one_storey = self.floor is not None or len(self.graph.floors) == 1
        shown = (
            (cloud.xyz[:, 2] > floor - 0.4) & (cloud.xyz[:, 2] < floor + 1.35)
            if is_one_storey and objects
            else slice(None)
        )
        return self.server.scene.add_point_cloud(
            "/points",
            cloud.xyz[shown] - self.origin,
            cloud.rgb[shown],
            point_size=0.018,
            precision="float32",
            point_shading="flat",
        )

    def _colors(self, nodes: Sequence[Node]) -> np.ndarray:
        def color(node: Node) -> colors.Color:
            node = self.graph.parent(node) if isinstance(node, Object) else node
            if self.coloring == "confidence":
                return colors.of_confidence(node.confidence)
            if isinstance(node, Region) and self.coloring == "region":
                return colors.of_affordance(node.affordance)
            return colors.of_number(self.numbers[node.room if isinstance(node, Region) else node.id])

        return np.array([color(node) for node in nodes]) * 255


def _poses(objects: Sequence[Object]) -> tuple[np.ndarray, np.ndarray]:
    """Sizes, of which none is too thin to see, and turns as quaternions wxyz."""
    boxes = Boxes.of(objects)
    sizes = np.maximum(boxes.size, np.where(boxes.size.any(1), 0.03, 0.25)[:, None])
    return sizes, np.column_stack([np.cos(boxes.yaw / 2), 0 * boxes.yaw, 0 * boxes.yaw, np.sin(boxes.yaw / 2)])
