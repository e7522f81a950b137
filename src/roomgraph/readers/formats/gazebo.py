"""Gazebo's worlds and models, in SDF: z up, in metres. Meshes are read with trimesh."""

import io
import os
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from roomgraph.core import limits
from roomgraph.core.errors import RoomgraphError, blaming, needs_extra
from roomgraph.core.scene import SceneData, check_finite
from roomgraph.geometry.frames import as_transform, rotation, shifted
from roomgraph.geometry.solids import box_corners, yaw_of
from roomgraph.readers.beside import Nearby
from roomgraph.readers.hierarchy import Node, check_depth, objects_in
from roomgraph.readers.source import Source
from roomgraph.vocabulary.vocabulary import plain_name

START = rb"(?s)(?=<).*?<sdf\b"
PATH_VARIABLES = ("GZ_SIM_RESOURCE_PATH", "IGN_GAZEBO_RESOURCE_PATH", "GAZEBO_MODEL_PATH")
NO_THINGS = ("sun", "ground_plane", "ground plane")
NOT_READ = ("population", "polyline", "heightmap")
MESHES = ("dae", "stl", "obj", "glb", "ply")


def read(source: Source) -> SceneData:
    world, turn = _World(source), source.options.turn()
    top = _parsed(source.text.encode())
    top = next(top.iterfind("world"), top)
    root = Node("", children=world.models_in(top, np.array(as_transform(turn)), source.path.parent, 0))
    objects = objects_in(root, source.options, source.options.unit or 1)
    missing = ", ".join(list(world.missing)[:20])
    notes = [f"its <{tag}> elements were not read" for tag in NOT_READ if top.find(f".//{tag}") is not None]
    if missing:
        notes.append(f"not found, and kept at their poses with no size: {missing}; `model_path=` says where models are")
    return SceneData(id=source.name, objects=objects, transform=as_transform(turn), notes=tuple(notes))


def _parsed(content: bytes) -> Element:
    """Gazebo's own parser allows blank space and comments before the declaration, and any prefix in a tag."""
    text = content.decode(errors="replace")
    start = text.find("<sdf") if "<sdf" in text[:5000] and "<model>" not in text[:200] else text.find("<model")
    try:
        return ElementTree.fromstring(re.sub(r"(</?|\s)(\w+):(\w+(?=[\s>/=]))", _without_prefix, text[max(start, 0) :]))
    except (ElementTree.ParseError, ValueError) as error:
        raise RoomgraphError(f"not valid SDF: {error}") from None


def _without_prefix(name: re.Match[str]) -> str:
    return f"{name[1]}{name[2]}_{name[3]}"


def _numbers(element: Element, tag: str, default: list[float]) -> list[float]:
    text = element.findtext(tag) or ""
    try:
        numbers = [float(word) for word in text.split()] or default
    except ValueError:
        numbers = []
    if len(numbers) != len(default) and (tag, len(numbers)) != ("pose", 7):
        raise RoomgraphError(
            f"the <{tag}> of {element.get('name', element.tag)!r} is not {len(default)} numbers: {text!r:.60}"
        )
    return numbers


def _own_pose(element: Element) -> np.ndarray:
    from scipy.spatial.transform import Rotation  # slow to import

    numbers, frame, pose = _numbers(element, "pose", [0.0] * 6), np.eye(4), element.find("pose")
    check_finite(element.get("name", element.tag), "pose", numbers)
    frame[:3, 3] = numbers[:3]
    if len(numbers) == 7:
        frame[:3, :3] = rotation((numbers[3], numbers[4], numbers[5], numbers[6]))
    elif any(numbers[3:]):
        degrees = pose is not None and pose.get("degrees") in ("true", "1")
        frame[:3, :3] = Rotation.from_euler("xyz", numbers[3:], degrees=degrees).as_matrix()
    return frame


def _pose(element: Element, siblings: dict[str, Element], depth: int = 0) -> np.ndarray:
    """In the frame of its parent. It may be given in that of a sibling."""
    check_depth(depth)
    pose = element.find("pose")
    name = (pose.get("relative_to") if pose is not None else None) or element.get("attached_to") or ""
    first, *inner = name.split("::")
    base, frame = siblings.get(first), np.eye(4)
    if base is not None:
        frame = _pose(base, siblings, depth + 1)
    for step in inner if base is not None else ():
        members = _by_name(base)
        base = members.get(step, Element("frame"))  # one inside an included model is taken to be at its origin
        frame = frame @ _pose(base, members, depth + 1)
    return frame @ _own_pose(element)


def _by_name(parent: Iterable[Element] | None) -> dict[str, Element]:
    return {
        name: own for own in (() if parent is None else parent) if (name := own.get("name") or own.findtext("name"))
    }


class _World:
    def __init__(self, source: Source) -> None:
        here = source.path.absolute().parent
        stated = [Path(own) for name in PATH_VARIABLES for own in os.environ.get(name, "").split(os.pathsep) if own]
        self.search = [*source.options.model_path, *stated, here, here / "models", here.parent / "models"]
        self.nearby, self.here = Nearby(self.search), here
        self.missing: dict[str, None] = {}
        self._models: dict[Path, tuple[Element, Path] | None] = {}
        self._meshes: dict[Path, np.ndarray | None] = {}
        self._count = 0

    def models_in(self, parent: Element, frame: np.ndarray, folder: Path, depth: int) -> list[Node]:
        """Its models and its links. A world that Gazebo has saved gives the latest poses in its <state>."""
        check_depth(depth)
        siblings = _by_name(parent)
        saved = {own.get("name"): own for own in parent.iterfind("state/model") if own.find("pose") is not None}
        nodes = []
        for own in parent:
            if own.tag not in ("model", "include", "link"):
                continue
            self._count += 1
            limits.check(self._count, limits.NODES // 10, "or more models and links")
            pose = frame @ _pose(saved.get(own.get("name"), own), siblings)
            if own.tag == "include":
                nodes += self._included(own, pose, folder, depth)
            elif own.tag == "link":
                nodes.append(Node(own.get("name", ""), children=self._shapes(own, pose, frame, folder)))
            elif own.get("name") not in NO_THINGS:
                nodes.append(_model(own.get("name", ""), self.models_in(own, pose, folder, depth + 1)))
        return nodes

    def _included(self, include: Element, pose: np.ndarray, folder: Path, depth: int) -> list[Node]:
        uri = (include.findtext("uri") or "").strip()
        kind = re.sub(r"/(\d+|tip)$", "", unquote(uri).rstrip("/")).rpartition("/")[2]
        name = (include.findtext("name") or kind).strip()
        if kind.lower() in NO_THINGS:
            return []
        path = self._find(f"model://{kind}" if uri.startswith("http") else uri, folder)
        found = self._model_in(path) if path else None
        if found is None:
            self.missing[kind] = None
            return [_model(name, [Node(kind, pose[None, :3, 3])])]
        model, own_folder = found
        pose = pose if include.find("pose") is not None else pose @ _own_pose(model)
        return [_model(name, [_model(model.get("name", kind), self.models_in(model, pose, own_folder, depth + 1))])]

    def _find(self, uri: str, folder: Path) -> Path | None:
        scheme, _, name = uri.rpartition("://")
        folders = (
            [folder, *self.search] if scheme in ("", "file") else self.search if scheme in ("model", "package") else []
        )
        found = (self.nearby.find(name, own) for own in folders)
        own = next(filter(None, found), None)
        if (
            own is None and scheme == "model" and name.startswith(f"{self.here.name}/")
        ):  # a model that is read on its own
            return self.nearby.find(name.partition("/")[2], self.here)
        return own

    def _model_in(self, path: Path) -> tuple[Element, Path] | None:
        """With the folder of its file."""
        if path not in self._models:
            config = self.nearby.find("model.config", path)
            names = (
                re.findall(r"<sdf\b[^>]*>\s*([^<]+?)\s*</sdf>", self.nearby.read(config).decode(errors="replace"))
                if config
                else []
            )
            file = self.nearby.find(names[-1] if names else "model.sdf", path) if path.is_dir() else path
            with blaming(path.name):
                model = _parsed(self.nearby.read(file)).find("model") if file else None
            self._models[path] = None if model is None or file is None else (model, file.parent)
        return self._models[path]

    def _shapes(self, link: Element, frame: np.ndarray, model: np.ndarray, folder: Path) -> list[Node]:
        """Those that it collides with, or else those that are drawn."""
        nodes: list[Node] = []
        for own in link.findall("collision") or link.findall("visual"):
            pose = (frame if own.find("pose[@relative_to='__model__']") is None else model) @ _own_pose(own)
            for shape in own.iterfind("geometry/*"):
                if shape.tag == "mesh":
                    nodes.append(self._mesh(shape, pose, folder))
                elif size := _size_of(shape):
                    nodes.append(
                        Node("", shifted(box_corners(np.divide(size, -2), np.divide(size, 2)), pose), yaw_of(pose))
                    )
        return nodes

    def _mesh(self, shape: Element, pose: np.ndarray, folder: Path) -> Node:
        uri = (shape.findtext("uri") or "").strip()
        path = self._find(uri, folder)
        if path and path not in self._meshes:
            self._meshes[path] = _triangles(self.nearby.read(path), path.suffix.lower().lstrip("."))
        triangles = self._meshes[path] if path else None
        if triangles is None:
            self.missing[uri.rpartition("/")[2]] = None
            return Node("", pose[None, :3, 3])
        frame = pose @ np.diag([*_numbers(shape, "scale", [1.0] * 3), 1])
        self.nearby.count(triangles.nbytes // 10)
        points = triangles.reshape(-1, 3)
        return Node(
            "",
            shifted(box_corners(points.min(0), points.max(0)), frame),
            yaw_of(frame),
            [],
            partial(shifted, triangles, frame),
        )


def _model(name: str, parts: list[Node]) -> Node:
    """One that only wraps another is that one, under the name that says more."""
    if len(parts) != 1:
        return Node(name, children=parts, id=name)
    inner = parts[0]
    is_inner_better = not plain_name(name) and (plain_name(inner.name) or not name)
    return replace(inner, name=inner.name if is_inner_better else name, id=name)


def _size_of(shape: Element) -> list[float] | None:
    if shape.tag == "box":
        return _numbers(shape, "size", [1.0] * 3)
    if shape.tag == "ellipsoid":
        return [2 * radius for radius in _numbers(shape, "radii", [1.0] * 3)]
    if shape.tag not in ("cylinder", "cone", "capsule", "sphere"):
        return None
    (radius,), (length,) = _numbers(shape, "radius", [0.5]), _numbers(shape, "length", [1.0])
    return [2 * radius, 2 * radius, {"sphere": 2 * radius, "capsule": length + 2 * radius}.get(shape.tag, length)]


def _triangles(content: bytes, kind: str) -> np.ndarray | None:
    """(n, 3, 3) in metres, or None if it can't be read. From bytes, a mesh can't pull in other files."""
    with needs_extra("formats"):
        import collada  # noqa: F401
        import trimesh
    if kind not in MESHES:
        return None
    try:
        scene = trimesh.load_scene(io.BytesIO(content), file_type=kind, process=False, skip_materials=True)
        unit = re.search(rb"<unit\b[^>]*\bmeter=[\"']([^\"']+)", content[:20_000]) if kind == "dae" else None
        triangles = np.asarray(scene.triangles, float) * (float(unit[1]) if unit else 1)
    except Exception:  # each of trimesh's loaders has errors of its own
        return None
    return triangles if len(triangles) and np.isfinite(triangles).all() else None
