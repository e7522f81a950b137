"""IFC, through IfcOpenShell, which gives every mesh in metres with z up."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from msgspec import structs

from roomgraph.core import limits
from roomgraph.core.errors import RoomgraphError, needs_extra
from roomgraph.core.scene import Id, SceneData, SceneObject, SceneRoom
from roomgraph.core.tables import items, read_table
from roomgraph.geometry.frames import shifted
from roomgraph.geometry.outlines import center_and_corners
from roomgraph.geometry.solids import box_around, cut_walls, footprint, is_one_wall, yaw_of
from roomgraph.geometry.storeys import StoreyConfig, storey_levels
from roomgraph.readers.source import Source
from roomgraph.vocabulary.labels import TABLES, is_structure, normalize
from roomgraph.vocabulary.things import role
from roomgraph.vocabulary.vocabulary import plain_name

START = rb"ISO-10303-21\s*;"
LEFT_OUT, ROOFS = "-", ("roof", "dach", "dachflache", "toit", "toiture", "tetto", "cubierta", "tejado", "dak")
LOWEST_DOORWAY = 1.7
APART = StoreyConfig(least_height=0.4, least_for_many=1)
"""Two wings may each have their own storeys. Those within a metre of each other are one floor."""
WHOLES = ("IfcWall", "IfcCurtainWall", "IfcStair", "IfcRamp")
"""Their parts make one object."""


class _Mesh(NamedTuple):
    points: np.ndarray
    faces: Any
    yaw: float

    def triangles(self) -> np.ndarray:
        return self.points[np.frombuffer(self.faces, np.int32).reshape(-1, 3)]


def read(source: Source) -> SceneData:
    with needs_extra("ifc"):
        import ifcopenshell
    limits.check(source.path.stat().st_size, limits.MODEL_BYTES, "bytes of a model")
    _check_whole(source)
    try:
        file = ifcopenshell.open(source.path, format=".ifc")
        wanted = {own: _whole_of(own) for own in file.by_type("IfcElement") if _is_wanted(own)}
        spaces = [own for own in file.by_type("IfcSpace") if _is_a_room(own)]
        meshes = _meshes(file, [*wanted, *spaces])
        parts: dict[Any, list[_Mesh]] = defaultdict(list)
        for own, whole in wanted.items():
            parts[whole] += [meshes[own.id()]] if own.id() in meshes else []
        names = _names_by_type(parts)
        objects = _with_own_ids([o for own, shapes in parts.items() if shapes for o in _objects(own, shapes, names)])
        rooms = _rooms([(own, meshes[own.id()]) for own in spaces if own.id() in meshes])
    except RoomgraphError:
        raise
    except Exception as error:  # a wrong value anywhere in the file reaches here as an error of any kind
        raise RoomgraphError(f"not an IFC that can be read: {' '.join(str(error).split())[:200]}") from None
    if not objects:
        raise RoomgraphError("it has no named objects: none of its walls, doors or furnishings has a shape")
    shapeless = sum(not shapes and own.Representation is not None for own, shapes in parts.items())
    notes = (f"{shapeless:,} of its elements have shapes that could not be made",) if shapeless else ()
    return SceneData(id=source.name, objects=objects, rooms=rooms, notes=notes)


def _check_whole(source: Source) -> None:
    """IfcOpenShell reads a file that is cut short as a smaller building."""
    with source.open() as stream:
        stream.seek(max(stream.seek(0, os.SEEK_END) - 65_536, 0))
        if not re.match(START, source.start) or b"END-ISO-10303-21" not in stream.read():
            raise RoomgraphError("not an IFC, or cut short")


@cache
def _classes() -> dict[str, str]:
    return {name.lower(): thing for thing, names in read_table(TABLES / "ifc.txt") for name in items(names)}


@cache
def _thing_of_class(schema: str, name: str) -> str | None:
    """By the class, or the nearest that it is a kind of."""
    import ifcopenshell

    own: Any = ifcopenshell.schema_by_name(schema).declaration_by_name(name)
    while own and own.name().lower().removesuffix("type") not in _classes():
        own = own.supertype()
    return _classes()[own.name().lower().removesuffix("type")] if own else None


def _by_class(element: Any) -> str | None:
    """What its class and its predefined type say that it is, or those of its type."""
    for own in filter(None, (element, _type_of(element))):
        schema, _, name = own.is_a(True).partition(".")
        kind = f"{name.removesuffix('Type')}.{getattr(own, 'PredefinedType', None)}".lower()
        if thing := _classes().get(kind) or _thing_of_class(schema, name):
            return thing
    return None


def _type_of(element: Any) -> Any:
    from ifcopenshell.util.element import get_type

    return get_type(element)


def _whole_of(element: Any) -> Any:
    parents = [own.RelatingObject for own in element.Decomposes]
    is_its_own = element.is_a("IfcDoor") or element.is_a("IfcWindow") or element.is_a("IfcRailing")
    return next((own for own in parents if any(map(own.is_a, WHOLES)) and not is_its_own), element)


def _is_wanted(element: Any) -> bool:
    """An opening counts if it is in a wall and has no door or window in it."""
    if element.is_a("IfcOpeningElement"):
        return not element.HasFillings and any(
            own.RelatingBuildingElement.is_a("IfcWall") for own in element.VoidsElements
        )
    return _by_class(element) != LEFT_OUT or (not element.is_a("IfcMember") and _whole_of(element) != element)


def _is_a_room(space: Any) -> bool:
    """Not a roof, a site, or the area of a whole storey."""
    is_an_area = getattr(space, "PredefinedType", None) in ("GFA", "EXTERNAL") or space.CompositionType == "COMPLEX"
    return not is_an_area and normalize(space.LongName or space.Name or "") not in ROOFS


def _meshes(file: Any, elements: list[Any]) -> dict[int, _Mesh]:
    """By each one's number. Openings are not cut out of walls, which is slow, since doors stand for them."""
    import ifcopenshell.geom

    settings = ifcopenshell.geom.settings()
    settings.set("disable-opening-subtractions", True)
    settings.set("no-normals", True)
    shaped = [own for own in elements if own.Representation]
    iterator: Any = ifcopenshell.geom.iterator(settings, file, os.cpu_count() or 1, include=shaped) if shaped else None
    meshes, count = {}, 0
    for shape in iterator or ():
        frame = np.reshape(shape.transformation.matrix, (4, 4)).T
        points = np.frombuffer(shape.geometry.verts_buffer).reshape(-1, 3)
        count += len(points)
        limits.check(count, limits.POINTS, "or more points")
        if len(points):
            meshes[shape.id] = _Mesh(shifted(points, frame), shape.geometry.faces_buffer, yaw_of(frame))
    return meshes


def _names_by_type(elements: Iterable[Any]) -> dict[str, str]:
    """An element with no name may be of the same type as others that have one."""
    names: dict[str, Counter[str]] = defaultdict(Counter)
    for element in elements:
        kind = _type_of(element) if element.Name and plain_name(element.Name) else None
        if kind and kind.Name:
            names[kind.Name][element.Name] += 1
    return {kind: own.most_common(1)[0][0] for kind, own in names.items()}


def _objects(element: Any, meshes: Sequence[_Mesh], names: Mapping[str, str]) -> list[SceneObject]:
    kind, by_class = _type_of(element), _by_class(element)
    kind_name = kind.Name if kind else None
    called = [own for own in (element.Name, element.ObjectType, names.get(kind_name or ""), kind_name) if own]
    label = (called[0] if called else element.is_a())[: limits.LABEL_CHARACTERS]
    box = box_around(
        element.GlobalId or element.id(), label, np.concatenate([own.points for own in meshes]), meshes[0].yaw
    )
    by_name = next(filter(None, map(plain_name, called)), None)
    if element.is_a("IfcOpeningElement"):
        return [structs.replace(box, read_as="doorway")] if box.size and box.size[2] > LOWEST_DOORWAY else []
    thing = _likelier(by_name, by_class, element.is_a("IfcBuildingElementProxy"))
    box = structs.replace(box, read_as=None if thing == plain_name(label) else thing)
    if thing == "wall" and not is_one_wall(box):
        return cut_walls(box, np.concatenate([own.triangles() for own in meshes]))
    return [box]


def _likelier(by_name: str | None, by_class: str | None, is_a_proxy: bool) -> str | None:
    """A toilet that is called "Wall hung" is no wall, and a lamp that is called "Table top" no table."""
    if by_class and by_class.startswith("="):
        return by_class[1:]
    if by_name and is_structure(by_name) and not is_a_proxy:
        return by_class or "object"
    if by_name and by_class:
        are_fittings = role("makes a room").isdisjoint([by_name, by_class])
        return by_name if by_class in by_name or are_fittings else by_class
    return by_name or by_class


def _with_own_ids(objects: Sequence[SceneObject]) -> tuple[SceneObject, ...]:
    """Some exporters give two elements one GlobalId."""
    uses, own = Counter[Id](), []
    for o in objects:
        uses[o.id] += 1
        own.append(o if uses[o.id] == 1 else structs.replace(o, id=f"{o.id} ({uses[o.id]})"))
    return tuple(own)


def _rooms(spaces: Sequence[tuple[Any, _Mesh]]) -> tuple[SceneRoom, ...]:
    """The storeys that have spaces are numbered from the lowest."""
    from ifcopenshell.util.element import get_parent

    storeys, heights = [get_parent(space, ifc_class="IfcBuildingStorey") for space, _ in spaces], defaultdict(list)
    for storey, (_, mesh) in zip(storeys, spaces, strict=True):
        heights[storey].append(mesh.points[:, 2].min())
    level_of = {storey: float(np.median(own)) for storey, own in heights.items() if storey}
    levels = storey_levels(np.array(list(level_of.values())), np.ones(len(level_of)), APART) if level_of else None
    uses, rooms = Counter(space.Name for space, _ in spaces), []
    for storey, (space, mesh) in zip(storeys, spaces, strict=True):
        outline = footprint(mesh.triangles())
        if outline:
            center, corners = center_and_corners(outline, float(mesh.points[:, 2].min()), convex=False)
            floor = int(np.abs(levels - level_of[storey]).argmin()) if storey and levels is not None else None
            id = space.Name if space.Name and uses[space.Name] == 1 else space.GlobalId
            rooms.append(SceneRoom(id, center, corners, floor, space.LongName or space.Name or None))
    return tuple(rooms)
