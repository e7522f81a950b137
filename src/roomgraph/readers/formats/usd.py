"""USD and USDZ, through usd-core. The stage states its up axis and its unit."""

from collections.abc import Iterator
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from roomgraph.core import limits
from roomgraph.core.errors import RoomgraphError, needs_extra
from roomgraph.core.scene import SceneData
from roomgraph.geometry.frames import as_transform, shifted, vec3
from roomgraph.geometry.solids import box_corners, yaw_of
from roomgraph.readers.beside import Nearby
from roomgraph.readers.formats.roomplan import rooms_of_sections
from roomgraph.readers.hierarchy import Node, check_depth, objects_in
from roomgraph.readers.measures import scaled_scene
from roomgraph.readers.source import Source, with_its_suffix

STARTS = {".usda": rb"#usda ", ".usdc": rb"PXR-USDC", ".usdz": rb"(?s:PK\x03\x04.{26}[^\0]{0,250}?\.usd)"}
START = b"|".join(STARTS.values())
SUFFIXES = (".usd", *STARTS)
SECTIONS = "Section_grp"


def read(source: Source) -> SceneData:
    with needs_extra("usd"):
        from pxr import Tf, Usd, UsdGeom, UsdUtils
    warnings = UsdUtils.CoalescingDiagnosticDelegate()  # while it lives, USD prints none
    try:
        with with_its_suffix(source.path, STARTS, also=".usd") as path:
            layers = _Layers(path, Nearby([source.path.parent, path.parent, *source.options.model_path]))
            stage = Usd.Stage.Open(str(path))
            turn = source.options.turn(UsdGeom.GetStageUpAxis(stage).lower().replace("x", "z") or "y")
            reader = _Stage(np.array(as_transform(turn)))
            root = reader.node(stage.GetPseudoRoot(), 0)
            unit = source.options.unit or _unit_of(stage, root)
            objects = objects_in(root, source.options, unit)
    except (Tf.ErrorException, UnicodeError, LookupError, TypeError) as error:
        raise RoomgraphError(f"not a USD that can be read: {_words_of(error)}") from None
    finally:
        warnings.TakeCoalescedDiagnostics()
    missing = ", ".join(list(layers.missing)[:10])
    notes = (f"it refers to files that are missing: {missing}",) if missing else ()
    rooms = rooms_of_sections(reader.sections)
    scene = SceneData(id=source.name, objects=objects, rooms=rooms, transform=as_transform(turn), notes=notes)
    return scaled_scene(scene, unit)


def _words_of(error: Exception) -> str:
    try:
        return " ".join(str(error).split())[-200:]
    except UnicodeError:  # it quotes the file
        return "it is damaged"


def _unit_of(stage: Any, root: Node) -> float:
    """A stage that states none is in centimetres by the rule, but most such are written in metres."""
    from pxr import UsdGeom

    is_small = len(root.all_points) and np.ptp(root.all_points, axis=0).max() < 100
    unit = 1 if is_small and not UsdGeom.StageHasAuthoredMetersPerUnit(stage) else UsdGeom.GetStageMetersPerUnit(stage)
    if not 1e-9 < unit < 1e9:
        raise RoomgraphError(f"its metersPerUnit is {unit}")
    return unit


class _Layers:
    """The files of a stage, opened before USD puts them together, to refuse one from elsewhere or too many."""

    def __init__(self, path: Path, nearby: Nearby) -> None:
        self.nearby, self.missing = nearby, dict[str, None]()
        self._opened: list[Any] = []  # while they are held, USD needn't read them again
        self._uses: dict[str, int] = {}
        self._is_file: dict[str, bool] = {}
        if not self._count(str(path.absolute()), 0):
            raise RoomgraphError("not a USD that can be read")

    def _count(self, name: str, depth: int) -> int:
        """How many layers it brings in, with itself, once each reference is followed; or 0 if it is missing."""
        from pxr import Ar, Sdf

        check_depth(depth)
        if name in self._uses:
            return self._uses[name]
        file = Ar.SplitPackageRelativePathOuter(name)[0]
        if file not in self._is_file:
            self._is_file[file] = self._admit(file)
        was_open = self._is_file[file] and Sdf.Layer.Find(name)
        layer = Sdf.Layer.FindOrOpen(name) if self._is_file[file] else None
        if was_open and not was_open.dirty:  # its file may have changed since
            was_open.Reload()
        self._uses[name] = total = int(bool(layer))
        if layer and layer.GetCompositionAssetDependencies():
            arcs = (arc.assetPath for spec in _specs(layer.pseudoRoot, 0) for arc in _arcs(spec))
            for asset in filter(None, [*layer.subLayerPaths, *arcs]):
                found = self._count(asset if "://" in asset else layer.ComputeAbsolutePath(asset), depth + 1)
                self.missing |= {} if found else {asset: None}
                total += found
        limits.check(total, limits.NODES // 10, "or more references")
        self._opened.append(layer)
        self._uses[name] = total
        return total

    def _admit(self, name: str) -> bool:
        """A name in backticks is worked out later, and could be any."""
        path = Path(name)
        if "://" in name or "`" in name or (path.is_absolute() and not self.nearby.allows(path)):
            raise RoomgraphError(f"it refers to {name!r:.100}, which is not beside it; `model_path=` allows a folder")
        if not path.is_absolute() or not path.is_file():
            return False
        self.nearby.count(path.stat().st_size)
        return True


def _specs(spec: Any, depth: int) -> Iterator[Any]:
    check_depth(depth)
    yield spec
    variants = (
        [variant.primSpec for own in spec.variantSets.values() for variant in own.variants.values()] if depth else []
    )
    for child in [*spec.nameChildren, *variants]:
        yield from _specs(child, depth + 1)


def _arcs(spec: Any) -> list[Any]:
    if not spec.hasReferences and not spec.hasPayloads:
        return []
    return [arc for arcs in (spec.referenceList, spec.payloadList) for arc in arcs.GetAddedOrExplicitItems()]


class _Stage:
    def __init__(self, turn: np.ndarray) -> None:
        from pxr import Usd, UsdGeom

        self.turn, self.time = turn, Usd.TimeCode.EarliestTime()
        self.frames = UsdGeom.XformCache(self.time)
        self.bounds = UsdGeom.BBoxCache(self.time, [UsdGeom.Tokens.default_, UsdGeom.Tokens.render])
        self.children = Usd.TraverseInstanceProxies()
        self.sections: list[tuple[str, Any]] = []
        self.count = 0

    def node(self, prim: Any, depth: int) -> Node:
        from pxr import UsdGeom

        check_depth(depth)
        self.count += 1
        limits.check(self.count, limits.NODES, "or more prims")
        name = prim.GetName() if depth else ""
        node = Node(
            prim.GetDisplayName() or name if depth else "", id=str(prim.GetPath()), is_group=name.endswith("_grp")
        )
        if name == SECTIONS:
            self.sections += [(own.GetName(), vec3(self._frame(own)[:3, 3])) for own in prim.GetChildren()]
        elif prim.IsA(UsdGeom.PointInstancer):
            node.children, node.is_group = self._instances(UsdGeom.PointInstancer(prim)), True
        else:
            if prim.IsA(UsdGeom.Gprim):
                self._shape(node, prim)
            shown = [own for own in prim.GetFilteredChildren(self.children) if self._is_shown(own)]
            node.children = [self.node(own, depth + 1) for own in shown]
        return node

    def _is_shown(self, prim: Any) -> bool:
        from pxr import UsdGeom

        if not prim.IsA(UsdGeom.Imageable):
            return not prim.GetTypeName()
        own = UsdGeom.Imageable(prim)
        return own.GetVisibilityAttr().Get(self.time) != "invisible" and own.GetPurposeAttr().Get() not in (
            "guide",
            "proxy",
        )

    def _frame(self, prim: Any) -> np.ndarray:
        return self.turn @ np.array(self.frames.GetLocalToWorldTransform(prim)).T

    def _shape(self, node: Node, prim: Any) -> None:
        from pxr import UsdGeom

        extent = UsdGeom.Boundable(prim).ComputeExtent(self.time) if prim.IsA(UsdGeom.Mesh) else None
        extent = extent or UsdGeom.Boundable.ComputeExtentFromPlugins(UsdGeom.Boundable(prim), self.time)
        if extent and extent[0][0] <= extent[1][0]:
            frame = self._frame(prim)
            node.points, node.yaw = shifted(box_corners(*np.array(extent, float)[:2]), frame), yaw_of(frame)
            node.triangles = partial(self._triangles, UsdGeom.Mesh(prim), frame) if prim.IsA(UsdGeom.Mesh) else None

    def _instances(self, instancer: Any) -> list[Node]:
        """Each is named after its prototype."""
        names = [path.name for path in instancer.GetPrototypesRel().GetTargets()]
        kinds = list(instancer.GetProtoIndicesAttr().Get(self.time) or ())
        self.count += len(kinds)
        limits.check(self.count, limits.NODES, "or more prims")
        boxes = self.bounds.ComputePointInstanceWorldBounds(instancer, list(range(len(kinds)))) or ()
        nodes = []
        shown = instancer.ComputeMaskAtTime(self.time) or [True] * len(kinds)
        for kind, box in compress(zip(kinds, boxes, strict=False), shown):
            frame, own = self.turn @ np.array(box.GetMatrix()).T, box.GetRange()
            if not own.IsEmpty():
                nodes.append(Node(names[kind], shifted(box_corners(np.array(own.min), own.max), frame), yaw_of(frame)))
        return nodes

    def _triangles(self, mesh: Any, frame: np.ndarray) -> np.ndarray | None:
        """Each face as a fan."""
        attributes = mesh.GetPointsAttr(), mesh.GetFaceVertexCountsAttr(), mesh.GetFaceVertexIndicesAttr()
        points, counts, order = (np.array(attribute.Get(self.time) or []) for attribute in attributes)
        if (
            not len(order)
            or counts.sum() != len(order)
            or counts.min() < 3
            or not 0 <= order.min() <= order.max() < len(points)
        ):
            return None
        first = np.repeat(np.cumsum(counts) - counts, counts - 2)
        second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(counts - 2) - (counts - 2), counts - 2)
        return shifted(points[order[np.column_stack([first, second, second + 1])]], frame)
