"""Which nodes of a 3D scene are objects. One is a named node with its children, and a group is looked into."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
from msgspec import structs

from roomgraph.core import limits
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.lazy import lazy
from roomgraph.core.scene import SceneObject
from roomgraph.core.text import counted, folded
from roomgraph.geometry.frames import vec3
from roomgraph.geometry.solids import box_around, box_faces, cut_walls, is_one_wall
from roomgraph.readers.options import Options
from roomgraph.vocabulary import english
from roomgraph.vocabulary.labels import is_structure, normalize, word_class
from roomgraph.vocabulary.room_names import room_type_named
from roomgraph.vocabulary.spans import words_of
from roomgraph.vocabulary.things import is_small, role
from roomgraph.vocabulary.vocabulary import plain_name

DEEPEST = 100
FURNITURE_SHARE = 0.35
"""A group with an unknown name is one object if it spans less than this share of the scene."""
LEAST_SHARE_OF_PARENT = 0.3
"""A smaller child whose name only hints at a thing, such as a remote's "temperature_screen", is a part."""


@dataclass
class Node:
    """Its coordinates are the scene's, with z up."""

    name: str
    points: np.ndarray | None = None
    """(n, 3): the corners of its own shape's box. One point is a thing of no known size."""
    yaw: float = 0
    children: list["Node"] = field(default_factory=list)
    triangles: Callable[[], np.ndarray | None] | None = None
    """Gives its own mesh (n, 3, 3), which only walls need."""
    id: str | None = None
    is_group: bool = False
    """Whether the file says so."""

    def family(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.family()

    @lazy
    def all_points(self) -> np.ndarray:
        own = np.zeros((0, 3)) if self.points is None else self.points
        return np.concatenate([own, *(child.all_points for child in self.children)]) if self.children else own

    @lazy
    def span(self) -> float:
        return float(np.linalg.norm(np.ptp(self.all_points, axis=0)))


def check_depth(depth: int) -> None:
    limits.check(depth, DEEPEST, "levels of nodes")


def objects_in(root: Node, options: Options, scale: float = 1) -> tuple[SceneObject, ...]:
    """A unit of the scene is `scale` metres."""
    if not len(root.all_points):
        raise RoomgraphError("it has no named objects: there are no shapes in it")
    chooser = _Chooser(root.span, options)
    found = list(chooser.look_into(root, None))
    limits.check(len(found), limits.SCENE_OBJECTS, "objects in a scene")
    names = [node.name for node, _ in found]
    is_named = any(chooser.meaning(name) and not is_structure(chooser.meaning(name) or "") for name in names)
    if not is_named and sum(not _says_nothing(name) and not is_structure(name) for name in names) < 2:
        raise RoomgraphError(
            f"it has no named objects, only {counted(len(names), 'shape')} such as {names[0]!r}. roomgraph doesn't "
            "segment a mesh: name the objects where you made it, or say what the names mean with `labels=`"
        )
    uses, objects = Counter[str](), []
    for node, room in found:
        id = node.id or node.name
        while uses[id]:
            uses[id] += 1
            id = f"{id} ({uses[id]})"
        uses[id] = 1
        objects += [structs.replace(o, room=room) for o in _boxes(node, id, chooser.meaning(node.name), scale)]
    return tuple(objects)


def _boxes(node: Node, id: str, meaning: str | None, scale: float) -> list[SceneObject]:
    if not np.ptp(node.all_points, axis=0).any():
        return [SceneObject(id, node.name, vec3(node.all_points[0]))]
    box = box_around(id, node.name, node.all_points, next(own.yaw for own in node.family() if own.points is not None))
    in_metres = structs.replace(box, size=vec3(np.multiply(box.size or 0, scale)))
    if meaning != "wall" or is_one_wall(in_metres):
        return [box]
    solid = [own for own in node.family() if own.points is not None and len(own.points) > 1]
    found = (own.triangles() if own.triangles else box_faces(np.asarray(own.points)) for own in solid)
    meshes = [mesh for mesh in found if mesh is not None and len(mesh) and np.abs(mesh).max() < limits.COORDINATE]
    return cut_walls(box, np.concatenate(meshes), scale) if meshes else [box]


def _says_nothing(name: str) -> bool:
    return all(map(english.is_placeholder, words_of(name))) or normalize(name) in ("", "unnamed")


class _Chooser:
    def __init__(self, span: float, options: Options) -> None:
        self.span = span
        self.users_own = {
            key(name): thing for name, thing in options.names.by_name.items() for key in (folded, normalize)
        }

    def meaning(self, name: str) -> str | None:
        return self.users_own.get(folded(name)) or self.users_own.get(normalize(name)) or plain_name(name)

    def look_into(self, node: Node, room: str | None) -> Iterator[tuple[Node, str | None]]:
        """A group's own shape, and then the objects under it, each with the room that a group's name gives."""
        if node.points is not None:
            yield replace(node, children=[]), room
        for child in node.children:
            if len(child.all_points):
                yield from self._objects(child, room)

    def _objects(self, node: Node, room: str | None) -> Iterator[tuple[Node, str | None]]:
        meaning = self.meaning(node.name)
        meanings = {self.meaning(own.name) for child in node.children for own in child.family()}
        holds_things = any(meanings)
        is_a_room = holds_things and not meaning and room_type_named(node.name) is not None
        is_large = node.span > FURNITURE_SHARE * self.span
        is_a_storey = meaning == "floor" and any(not is_structure(own or "floor") for own in meanings)
        is_a_collection = not meaning and (holds_things or is_large or _says_nothing(node.name))
        if node.is_group or is_a_room or is_a_storey or is_a_collection:
            is_only_wrapping = not holds_things and sum(own.points is not None for own in node.family()) == 1
            if is_only_wrapping and not _says_nothing(node.name) and not node.is_group:
                yield node, room
            else:
                yield from self.look_into(node, node.name if is_a_room else room)
            return
        others = [child for child in node.children if len(child.all_points) and self._is_apart(child, node, meaning)]
        if others:
            apart = set(map(id, others))
            node = replace(node, children=[own for own in node.children if id(own) not in apart])
        if len(node.all_points):
            yield node, room
        for child in others:
            yield from self._objects(child, room)

    def _is_apart(self, child: Node, parent: Node, meaning: str | None) -> bool:
        """A mug on a desk and a chair among "Chairs" are objects of their own. A cabinet's door is a part."""
        own = self.meaning(child.name)
        is_whole_name = english.whole_match(child.name) is not None or is_structure(child.name)
        if not own or not meaning or normalize(child.name) in word_class("part") | word_class("material"):
            return False
        if own == meaning:
            is_plural = is_structure(meaning) or re.search(r"(s|grp|group|set)$", normalize(parent.name))
            twins = islice((other for other in parent.children if self.meaning(other.name) == own), 2)
            return parent.points is None and bool(is_plural) and len(list(twins)) == 2
        if is_structure(meaning):
            return is_whole_name or own in role("door") | role("window")
        if own in role("part"):
            return False
        is_furniture = not is_small(own) and child.span > LEAST_SHARE_OF_PARENT * parent.span
        return is_whole_name or (is_furniture and meaning.split()[-1] not in normalize(child.name))
