"""Generated scenes, written as each format that there is a reader for."""

import json
import math
from collections.abc import Callable
from pathlib import Path

import numpy as np

from roomgraph import export
from roomgraph.api.graph import build
from roomgraph.api.scene import Scene
from roomgraph.core.scene import SceneObject
from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.frames import vec3
from roomgraph.research.benchmark import bags, model_files
from roomgraph.research.generator import places


def building(objects: int, rooms_given: bool = False) -> Scene:
    """Flats on a grid, three storeys high once there are enough, cut off at so many objects."""
    flats = [places.building(seed, "flat", scanned=False) for seed in range(min(objects // 200 + 1, 40))]
    pitch = np.ptp([o.center for flat in flats for room in flat for o in room.scene.objects], axis=0) + 1
    side, placed, number = math.ceil(math.sqrt(objects / 900)), list[SceneObject](), 0
    while len(placed) < objects:
        storey, spot = divmod(number, side * side)
        shift = np.array([spot % side * pitch[0], spot // side * pitch[1], storey * 3.0])
        for room in flats[number % len(flats)]:
            name = f"{number}-{room.scene.id}" if rooms_given else None
            for o in room.scene.objects:
                x, y, z = (shift + o.center).round(3).tolist()
                placed.append(SceneObject(len(placed) + 1, o.label, (x, y, z), o.size, o.yaw, room=name))
        number += 1
    return Scene(id="building", objects=tuple(placed[:objects]))


def _walls_around(width: float, depth: float) -> list[tuple[tuple[float, float, float], tuple[float, float, float]]]:
    """The centres and sizes of four walls."""
    along_x = [((width / 2, y, 1.25), (width, 0.1, 2.5)) for y in (0, depth)]
    return along_x + [((x, depth / 2, 1.25), (0.1, depth, 2.5)) for x in (0, width)]


def repeated_walls(copies: int) -> Scene:
    """One room, whose walls are listed again for each frame that saw them, each time a little elsewhere."""
    rng, furniture = np.random.default_rng(0), places.rooms(1, scanned=False)[0].scene.objects
    walls = [
        SceneObject(f"wall {number}", "wall", vec3(rng.normal(center, 0.02)), size, yaw=0)
        for number, (center, size) in enumerate(_walls_around(6, 6) * copies)
    ]
    return Scene(objects=(*furniture, *walls), up_known=True, units_known=True)


def heap(objects: int, rooms_given: bool) -> Scene:
    """Rooms that each stay in their own frame, as when many scans are put in one list."""
    rng, placed = np.random.default_rng(0), list[SceneObject]()
    for number, room in enumerate(places.rooms(objects // 20 + 1, scanned=False)):
        boxes = [(o.label, o.center, o.size) for o in room.scene.objects] + [("door", (0, 1, 1), (0.1, 0.9, 2))]
        if not rooms_given:
            boxes += [("wall", *wall) for wall in _walls_around(*rng.uniform(3, 7, 2))]
        shift = np.append(rng.uniform(-2, 2, 2), 0)
        for label, center, size in boxes:
            placed.append(
                SceneObject(len(placed), label, vec3(shift + center), size, room=number if rooms_given else None)
            )
    return Scene(objects=tuple(placed[:objects]), up_known=True, units_known=True)


def cloud(scene: Scene, points: int) -> tuple[np.ndarray, dict[str, str]]:
    """Points that fill each box to its corners, in no order, and the names of their classes."""
    names = sorted({o.label for o in scene.objects})
    rng = np.random.default_rng(0)
    owner = np.arange(points) % len(scene.objects)
    within = rng.random((points, 3), np.float32) - 0.5
    within[: len(scene.objects)], within[len(scene.objects) : 2 * len(scene.objects)] = -0.5, 0.5
    boxes = Boxes.of(scene.objects)
    xyz = boxes.center[owner] + within * boxes.size[owner]
    table = np.empty(points, [("x", "<f4"), ("y", "<f4"), ("z", "<f4"), ("instance", "<i4"), ("label", "<i4")])
    table["x"], table["y"], table["z"] = xyz.T
    table["instance"] = np.array([o.id for o in scene.objects])[owner]
    table["label"] = np.array([names.index(o.label) for o in scene.objects])[owner]
    return rng.permutation(table), {str(number): name for number, name in enumerate(names)}


def write_ply(path: Path, table: np.ndarray, encoding: str = "binary_little_endian") -> Path:
    names = table.dtype.names or ()
    properties = "".join(f"property {table.dtype[name].name} {name}\n" for name in names)
    with path.open("wb") as stream:
        stream.write(f"ply\nformat {encoding} 1.0\nelement vertex {len(table)}\n{properties}end_header\n".encode())
        if encoding == "ascii":
            np.savetxt(stream, table, "%.7g")
        else:
            stream.write(table.astype(table.dtype.newbyteorder(">" if "big" in encoding else "<")).tobytes())
    return path


def _text(path: Path, content: object) -> Path:
    path.parent.mkdir(exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def _points(scene: Scene, folder: Path) -> np.ndarray:
    table, names = cloud(scene, 100 * len(scene.objects))
    _text(folder / "names.json", names)
    return table


def _size(o: SceneObject) -> tuple[float, float, float]:
    return o.size or (0, 0, 0)


def _table(scene: Scene, folder: Path) -> Path:
    rows = (",".join(map(str, (o.id, o.label, *o.center, *_size(o)))) + "\n" for o in scene.objects)
    return _text(folder / "scene.csv", "id,label,x,y,z,size_x,size_y,size_z\n" + "".join(rows))


def _npz(scene: Scene, folder: Path) -> Path:
    table = _points(scene, folder)
    xyz = np.column_stack([table[axis] for axis in "xyz"])
    np.savez_compressed(folder / "scene.npz", xyz=xyz, instance_ids=table["instance"], labels=table["label"])
    return folder / "scene.npz"


def _pcd(scene: Scene, folder: Path) -> Path:
    table = _points(scene, folder)
    header = (
        "VERSION 0.7\nFIELDS x y z instance label\nSIZE 4 4 4 4 4\nTYPE F F F I I\nCOUNT 1 1 1 1 1\n"
        f"WIDTH {len(table)}\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS {len(table)}\nDATA binary\n"
    )
    (folder / "scene.pcd").write_bytes(header.encode() + table.tobytes())
    return folder / "scene.pcd"


def _rscan(scene: Scene, folder: Path) -> Path:
    boxes = (
        {"centroid": o.center, "axesLengths": o.size, "normalizedAxes": [1, 0, 0, 0, 1, 0, 0, 0, 1]}
        for o in scene.objects
    )
    groups = [{"objectId": o.id, "label": o.label, "obb": box} for o, box in zip(scene.objects, boxes, strict=True)]
    scan = _text(folder / "rscan" / "semseg.v2.json", {"scan_id": "rscan", "segGroups": groups}).parent
    table = _points(scene, folder)
    table.dtype.names = ("x", "y", "z", "objectId", "globalId")
    return write_ply(scan / "labels.instances.annotated.v2.ply", table, "ascii").parent


def _scannet(scene: Scene, folder: Path) -> Path:
    table, scan = _points(scene, folder), folder / "scene0001_00"
    groups = [{"objectId": o.id, "label": o.label, "segments": [o.id]} for o in scene.objects]
    _text(scan / "scene0001_00.aggregation.json", {"segGroups": groups})
    _text(scan / "scene0001_00_vh_clean_2.0.010000.segs.json", {"segIndices": table["instance"].tolist()})
    _text(scan / "scene0001_00.txt", "axisAlignment = 1 0 0 -2 0 1 0 0 0 0 1 0 0 0 0 1\nsceneType = Bathroom\n")
    table["x"] += 2
    return write_ply(scan / "scene0001_00_vh_clean_2.ply", table).parent


def _matterport(scene: Scene, folder: Path) -> Path:
    lines = ["ASCII 1.1", f"H - - 0 0 0 0 0 {len(scene.objects)} 0 1 0 1", "R 0 0 0 0 a 0 0 0 0 0 0 9 9 3 3"]
    for i, o in enumerate(scene.objects):
        box = " ".join(map(str, (*o.center, 1, 0, 0, 0, 1, 0, *np.divide(_size(o), 2))))
        lines += [f"C {i} {i} {o.label.replace(' ', '#')} 40 misc", f"O {o.id} 0 {i} {box}"]
    return _text(folder / "scene.house", "\n".join(lines) + "\n")


def _roomplan(scene: Scene, folder: Path) -> Path:
    objects = []
    for o in scene.objects:
        (x, y, z), (width, depth, height) = o.center, _size(o)
        pose = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, z, -y, 1]
        objects.append(
            {
                "identifier": str(o.id),
                "category": {o.label: {}},
                "transform": pose,
                "dimensions": [width, height, depth],
            }
        )
    return _text(folder / "roomplan.json", {"objects": objects, "walls": [], "openings": []})


def _spatiallm(scene: Scene, folder: Path) -> Path:
    lines = (f"bbox_{o.id}=Bbox({','.join(map(str, (o.label, *o.center, 0, *_size(o))))})\n" for o in scene.objects)
    return _text(folder / "layout.txt", "".join(lines))


def _conceptgraphs(scene: Scene, folder: Path) -> Path:
    objects = {f"object_{o.id}": {"id": o.id, "object_tag": o.label, "bbox_center": o.center} for o in scene.objects}
    return _text(folder / "conceptgraphs.json", objects)


def _replica(scene: Scene, folder: Path) -> Path:
    half_turn, objects = {"rotation": [0, 0, 1, 0], "translation": [0, 0, 1]}, []
    for o in scene.objects:
        x, y, z = o.center
        box = {"abb": {"center": [-x, -y, z - 1], "sizes": o.size}, "orientation": half_turn}
        objects.append({"id": o.id, "class_name": o.label, "oriented_bbox": box})
    return _text(folder / "info_semantic.json", {"gravity_dir": [0, 0, -1], "objects": objects})


def _ai2thor(scene: Scene, folder: Path) -> Path:
    objects = []
    for o in scene.objects:
        box = {"center": dict(zip("xzy", o.center, strict=True)), "size": dict(zip("xzy", _size(o), strict=True))}
        objects.append(
            {"objectId": str(o.id), "objectType": o.label.title().replace(" ", ""), "axisAlignedBoundingBox": box}
        )
    return _text(folder / "event.json", {"objects": objects})


WRITERS: dict[str, Callable[[Scene, Path], Path]] = {
    "scene": lambda scene, folder: _text(folder / "scene.json", scene.to_dict()),
    "table": _table,
    "ply": lambda scene, folder: write_ply(folder / "scene.ply", _points(scene, folder)),
    "pcd": _pcd,
    "npz": _npz,
    "3rscan": _rscan,
    "scannet": _scannet,
    "matterport3d": _matterport,
    "spark-dsg": lambda scene, folder: _text(
        folder / "dsg.json", export.dumps(build(scene, True), "spark-dsg").decode()
    ),
    "roomplan": _roomplan,
    "spatiallm": _spatiallm,
    "conceptgraphs": _conceptgraphs,
    "replica": _replica,
    "ai2thor": _ai2thor,
    "bag": bags.of_a_scene,
    "frames": model_files.frames,
    "procthor": model_files.procthor,
    "quest": model_files.quest,
    "gltf": model_files.gltf,
    "usd": model_files.usd,
    "ifc": model_files.ifc,
    "gazebo": model_files.gazebo,
}
"""Each writes a scene into a folder, and gives the path to read. Clouds have 100 points an object, and a names.json."""
