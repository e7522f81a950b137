"""A labelled point cloud in any container: finding its fields, and making objects of them."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import structs

from roomgraph.core.errors import RoomgraphError, unknown_choice
from roomgraph.core.scene import SceneData
from roomgraph.core.text import squeezed
from roomgraph.readers.names import name_of
from roomgraph.readers.options import Options
from roomgraph.readers.points.reduction import Coded, coded, labelled, reduce
from roomgraph.readers.source import Source

# Patterns for the usual names, best first.
INSTANCE_FIELDS = [r"ins(t(ance)?)?(id|label|gt)?", r"obj(ect)?(id)?", r"(segment|cluster)(id)?"]
CLASS_FIELDS = [r"class(id)?", r"sem(antic)?(id|label|class|gt\d*)?", r"category(id)?", r"label(id)?", "classification"]
LINK = 0.3  # metres: cells of this size that touch belong to one object

Fields = Mapping[str, np.ndarray]


def _key(name: str) -> str:
    return squeezed(name).removeprefix("scalar")


def field_named(fields: Fields, usual: Sequence[str], chosen: str | None = None) -> np.ndarray | None:
    """Names are compared without case, punctuation, CloudCompare's "scalar" or a plural's s."""
    by_key = {_key(name): column for name, column in fields.items()}
    if chosen is None:
        matches = (column for name in usual for key, column in by_key.items() if re.fullmatch(f"({name})(e?s)?", key))
        return next(matches, None)
    if _key(chosen) not in by_key:
        raise unknown_choice("field", chosen, fields)
    return fields.get(chosen, by_key[_key(chosen)])


def axes_of(fields: Fields) -> list[np.ndarray]:
    axes = [axis for name in "xyz" if (axis := field_named(fields, [name])) is not None]
    if len(axes) < 3 or any(a.dtype.kind not in "iuf" or a.ndim != 1 or a.shape != axes[0].shape for a in axes):
        raise RoomgraphError(f"the points have no numbers x, y and z; the fields are {', '.join(fields)}")
    if not len(axes[0]):
        raise RoomgraphError("the cloud has no points")
    return axes


def has_labels(fields: Fields, options: Options) -> bool:
    chosen = [re.escape(_key(name)) for name in (options.instance_field, options.class_field) if name]
    return field_named(fields, chosen or INSTANCE_FIELDS + CLASS_FIELDS) is not None


def _instance_and_class(fields: Fields, options: Options) -> tuple[np.ndarray | None, np.ndarray | None]:
    instance = field_named(fields, INSTANCE_FIELDS, options.instance_field)
    label = field_named(fields, CLASS_FIELDS, options.class_field)
    if label is None and field_named(fields, INSTANCE_FIELDS[:1]) is instance:  # Pointcept's class is `segment`
        label = field_named(fields, [r"segment(20|200)?"])
    return instance, label


def _class_names(source: Source, instance: np.ndarray | None, label: np.ndarray | None) -> Mapping[str, str]:
    """ScanNet's *.labels.ply, which has no instances, holds NYU40's numbers. ScanNet200's hold the table's own."""
    names = source.options.names
    if names.by_nyu40 and instance is None and label is not None and label.dtype.kind in "iuf":
        is_nyu40 = source.path.name.lower().endswith(".labels.ply") or label.max() <= 40
        return names.by_nyu40 if is_nyu40 else names.by_key
    return names.by_key


def scene_from_fields(source: Source, fields: Fields, own_names: Mapping[str, str] | None = None) -> SceneData:
    options, axes = source.options, axes_of(fields)
    instance, label = _instance_and_class(fields, options)
    names = _class_names(source, instance, label) or own_names or {}
    first = label if instance is None else instance
    if first is None:
        raise RoomgraphError(
            f"the points have no labels (the fields are {', '.join(fields)}). A 3D instance segmentation or detection "
            "tool, such as Mask3D, SpatialLM or ConceptGraphs, makes them; if a field holds them, name it with "
            "`instance_field=` or `class_field=`"
        )
    if first.shape != axes[0].shape:
        raise RoomgraphError(f"there are {len(axes[0]):,} points, but the labels have the shape {first.shape}")
    instances = coded(first)
    if instance is None or label is None:
        classes = [str(value) for value in instances.values]
    else:
        instances, classes = labelled(instances, label, names)
    labels = [name_of(text, names) for text in classes]
    if instance is None:
        instances, parents = _separate(axes, instances, LINK / (options.unit or 1))
        labels = [labels[parent] for parent in parents]
    scene = reduce(axes, instances, labels, source.name, options)
    if instance is not None and label is not None:
        return scene
    missing = "instance" if instance is None else "class"
    outcome = "classes were split by distance" if instance is None else "the instances' own numbers were named"
    note = f"no {missing} field was found among {', '.join(fields)}, so {outcome}"
    return structs.replace(scene, notes=(*scene.notes, note))


def _separate(axes: Sequence[np.ndarray], classes: Coded, cell: float) -> tuple[Coded, list[int]]:
    """With one field only, two chairs may share a number. Split each number's points into large, distant parts."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import cKDTree

    key = classes.codes.astype(np.int64)
    for axis in axes:  # 14 bits each, which wrap after 5 km
        key = key << 14 | (np.floor(np.nan_to_num(axis / cell, posinf=0, neginf=0)).astype(np.int64) + 8192) & 16383
    cells, cell_of, weight = np.unique(key, return_inverse=True, return_counts=True)
    if len(cells) > max(len(key) // 2, 1000) or len(cells) > 2_000_000:  # too sparse to tell, as in other units
        return classes, list(range(len(classes.values)))
    owner = cells >> 42
    grid = np.column_stack([owner * 100_000, *(cells >> shift & 16383 for shift in (28, 14, 0))])
    touching = cKDTree(grid).query_pairs(1, p=np.inf, output_type="ndarray").T
    _, part = connected_components(coo_array((np.ones(touching.shape[1]), tuple(touching)), (len(cells),) * 2))
    mass, heaviest = np.bincount(part, weight)[part], np.zeros(len(classes.values))
    np.maximum.at(heaviest, owner, mass)
    large = mass >= np.maximum(0.1 * heaviest[owner], 20)
    whole = np.bincount(owner, large)[owner] == 0
    part[whole] = part.max() + 1 + owner[whole]
    if (crumbs := ~large & ~whole).any():
        part[crumbs] = part[large][cKDTree(grid[large]).query(grid[crumbs])[1]]
    _, first, codes = np.unique(part, return_index=True, return_inverse=True)
    parents = owner[first].tolist()
    shared, values = np.bincount(parents), [classes.values[parent] for parent in parents]
    ids = [v if shared[p] == 1 or v == -1 else f"{v}.{n}" for n, (v, p) in enumerate(zip(values, parents, strict=True))]
    return Coded(codes[cell_of], ids), parents
