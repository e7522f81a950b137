"""From points to objects, in a few vectorised passes."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from roomgraph.core import limits
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import Id, SceneData, SceneObject
from roomgraph.geometry.frames import as_transform, vec3
from roomgraph.readers.names import name_of
from roomgraph.readers.options import NO_OPTIONS, Options
from roomgraph.readers.points.wall_lines import wall_traces
from roomgraph.vocabulary.labels import kind_of
from roomgraph.vocabulary.vocabulary import names_a_wall

CLEAR = 0.7  # the share of an instance's points that makes a class its own
LEAST_SHARE, FEWEST_POINTS = 0.03, 20  # of a further class in an instance, to be an object of its own
NONE = 2**32 - 1  # -1, in an unsigned field
CHUNK = 65_536  # points at a time, so that the passes over them stay in the cache


class Coded(NamedTuple):
    """A column as small numbers. `values[codes]` is the column, and some values may not be used."""

    codes: np.ndarray
    values: list[Any]


@np.errstate(all="ignore")
def coded(column: np.ndarray) -> Coded:
    if column.dtype.kind in "iuf" and len(column):
        whole = column.astype(np.int32)
        low, high = int(whole.min()), int(whole.max())
        if high - low < 100_000 and (np.can_cast(column.dtype, np.int32) or (whole == column).all()):
            whole -= low
            return Coded(whole, list(range(low, high + 1)))
    values, codes = np.unique(column if column.dtype.kind in "iufS" else column.astype(str), return_inverse=True)
    limits.check(len(values), limits.SCENE_OBJECTS, "different ids or labels")
    return Coded(codes, [_plain(value) for value in values.tolist()])


def _plain(value: float | bytes | str) -> Id:
    if isinstance(value, float):  # CloudCompare stores every field as a float, with NaN for none
        return _plain(int(value)) if value.is_integer() else str(value) if np.isfinite(value) else -1
    return value.decode(errors="replace") if isinstance(value, bytes) else -1 if value == NONE else value


def text_of(column: np.ndarray) -> list[str]:
    return [str(_plain(value)) for value in column.tolist()]


def classify(instances: Coded, classes: Coded, names: Mapping[str, str]) -> tuple[Coded, list[str]]:
    """The objects and their classes. An instance takes its commonest class, unless it has no clear one.

    Then it is several objects: its ids start again for each class, or it is the 0 that walls and floors share. In
    ScanNet200, 0 is both the first object and every unlabelled point, which are parted however few either are.
    """
    count, width = len(instances.values), len(classes.values)
    pairs = instances.codes.astype(np.int32 if count * width < 2**31 else np.int64) * width + classes.codes
    found, votes = np.unique(pairs, return_counts=True)
    instance, kind = np.divmod(found, width)
    is_zero = np.array([instances.values[i] == 0 for i in instance.tolist()], bool)
    is_leftover = is_zero.copy()
    is_leftover[is_zero] = [_is_unlabelled(classes.values[k], names) for k in kind[is_zero].tolist()]
    is_leftover &= (is_zero & ~is_leftover & (votes >= FEWEST_POINTS)).any()
    votes = np.where(is_leftover, 0, votes)

    best, most, fewest_first = np.zeros(count, int), np.zeros(count), np.argsort(votes, kind="stable")
    best[instance[fewest_first]], most[instance[fewest_first]] = kind[fewest_first], votes[fewest_first]
    is_mixed = most < CLEAR * np.bincount(instance, votes, count)
    is_large = votes >= np.maximum(LEAST_SHARE * most[instance], FEWEST_POINTS)
    apart = is_leftover | (is_mixed[instance] & is_large & (kind != best[instance]))
    apart &= np.array([instances.values[i] != -1 for i in instance.tolist()], bool)
    if apart.any():
        renumbered = np.where(apart, count + np.cumsum(apart) - 1, instance)
        more = [f"{instances.values[i]}.{classes.values[k]}" for i, k in zip(instance[apart], kind[apart], strict=True)]
        instances = Coded(renumbered[np.searchsorted(found, pairs)], instances.values + more)
    return instances, [str(classes.values[code]) for code in (*best, *kind[apart])]


def _is_unlabelled(value: Id, names: Mapping[str, str]) -> bool:
    return value == -1 or kind_of(name_of(str(value), names)) == "unlabelled"


def scene_from_points(
    xyz: ArrayLike, instance_ids: ArrayLike, labels: Mapping[Any, str] | ArrayLike, id: Id
) -> SceneData:
    try:
        points, ids = np.asarray(xyz), np.asarray(instance_ids)
    except ValueError as error:
        raise RoomgraphError(f"the points must be an array: {error}") from None
    if points.ndim != 2 or points.shape[1] != 3 or points.dtype.kind not in "iuf" or ids.shape != points.shape[:1]:
        raise RoomgraphError(
            f"expected points of shape (n, 3) and ids of shape (n,), not {points.shape} and {ids.shape}"
        )
    limits.check(len(points), limits.POINTS, "points")
    if not len(points):
        raise RoomgraphError("there are no points")
    return reduce(list(points.T), *labelled(coded(ids), labels), id, NO_OPTIONS)


def labelled(
    instances: Coded, labels: Mapping[Any, str] | ArrayLike, names: Mapping[str, str] | None = None
) -> tuple[Coded, list[str]]:
    """The objects and a label for each, from a mapping, a list by instance id, or a list by point."""
    if not isinstance(labels, Mapping):
        listed = np.asarray(labels)
        if listed.shape == instances.codes.shape:
            return classify(instances, coded(listed), names or {})
        used = [instances.values[code] for code in np.flatnonzero(np.bincount(instances.codes))]
        used = [value for value in used if not (isinstance(value, int) and value < 0)]
        if listed.ndim != 1 or not (len(listed) == len(used) or set(used) <= set(range(len(listed)))):
            raise RoomgraphError(
                f"{listed.size} labels fit neither {len(instances.codes)} points nor {len(used)} instances"
            )
        labels = dict(zip(used if len(listed) == len(used) else range(len(listed)), text_of(listed), strict=True))
    named = {str(key): label for key, label in labels.items()}
    return instances, [str(named.get(str(value), "")) for value in instances.values]


@np.errstate(all="ignore")
def reduce(axes: Sequence[np.ndarray], instances: Coded, labels: Sequence[str], id: Id, options: Options) -> SceneData:
    """A box and a centroid for each instance of the points `axes` (x, y, z), turned so that z is up."""
    turn = options.turn()
    count = len(instances.values)
    low, high, total = np.full((3, count), np.inf), np.full((3, count), -np.inf), np.zeros((3, count))
    members = np.zeros(count, int)
    for start in range(0, len(instances.codes), CHUNK):
        codes = instances.codes[start : start + CHUNK].astype(np.intp)
        chunk = np.array([axis[start : start + CHUNK] for axis in axes], np.float64)
        if not np.isfinite(chunk.sum()):
            finite = np.isfinite(chunk).all(0)
            codes, chunk = codes[finite], chunk[:, finite]
        if options.up is not None:
            chunk = turn @ chunk
        members += np.bincount(codes, minlength=count)
        for i, values in enumerate(chunk):
            np.minimum.at(low[i], codes, values)
            np.maximum.at(high[i], codes, values)
            total[i] += np.bincount(codes, values, count)
    is_object = (members > 0) & [not (isinstance(value, int) and value < 0) for value in instances.values]
    mapped = options.names.by_name
    walls = {label for label in set(labels) if names_a_wall(mapped.get(label, label))}
    is_wall = is_object & np.array([label in walls for label in labels], bool)
    traces = wall_traces(axes, instances.codes, is_wall, turn * (options.unit or 1))
    center, size, centroid = (low + high).T / 2, (high - low).T, (total / np.maximum(members, 1)).T
    objects = (
        SceneObject(
            instances.values[i], labels[i], vec3(center[i]), vec3(size[i]), None, vec3(centroid[i]), None, traces.get(i)
        )
        for i in np.flatnonzero(is_object).tolist()
    )
    dropped = len(instances.codes) - members.sum()
    reasons = {"with NaN or infinite coordinates": dropped, "of no instance": members[~is_object].sum()}
    notes = (f"{number:,} points {reason} were dropped" for reason, number in reasons.items() if number)
    return SceneData(id=id, objects=tuple(objects), transform=as_transform(turn), notes=tuple(notes))
