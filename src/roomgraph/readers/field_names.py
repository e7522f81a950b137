"""What people call the fields of an object, in tables, JSON and YAML alike."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from roomgraph.core.errors import RoomgraphError, unknown_choice
from roomgraph.core.text import squeezed
from roomgraph.geometry.frames import UNITS

AXES = "xyz"
_PLACE = (
    "center centre position pos location loc translation coordinates coordinate coords coord point xyz centerposition p"
)
_SIZE = "size s d dim dims dimension dimensions length lengths whd lwh"
_TURN = "q quat quaternion orientation rotation rot centerorientation"
_SCENE = "{0} {0}id {0}name {0}no {0}number"
_STOREY = "buildingstorey ifcbuildingstorey etage étage geschoss stockwerk verdieping planta piso piano andar этаж"


def _along(axis: str, words: str) -> str:
    """Each of the words, before the axis and after it."""
    return " ".join(f"{word}{axis} {axis}{word}" for word in words.split())


_NAMES = {
    "id": "id objectid instanceid objid instance identifier uuid guid trackid trackingid no number",
    "label": "label objectlabel class classname objectclass category categoryname semanticlabel semanticclass "
    "labelname name objectname tag type object item cls classid categoryid labelid",
    **{axis: f"{axis} {_along(axis, _PLACE + ' c centroid')}" for axis in AXES},
    **{f"size_{axis}": _along(axis, _SIZE) for axis in AXES},
    **{f"extent_{axis}": _along(axis, "extent extents") for axis in AXES},
    **{f"half_{axis}": _along(axis, "halfsize halfextent halfextents half") for axis in AXES},
    **{f"scale_{axis}": _along(axis, "scale localscale") for axis in AXES},
    **{f"min_{axis}": _along(axis, "min minimum mins lower low mincorner minpoint minbound") for axis in AXES},
    **{f"max_{axis}": _along(axis, "max maximum maxs upper high maxcorner maxpoint maxbound") for axis in AXES},
    **{f"q{axis}": _along(axis, _TURN + " euler rpy eulerangles rotationeuler rotations") for axis in "xyzw"},
    **{
        name: " ".join(f"{word}{name} {word}{name[0]}" for word in ("", "size", "dimensions", "dims", "extent"))
        for name in ("length", "width", "depth", "height")
    },
    "yaw": "yaw heading rotation angle theta rz rot headingangle orientation rotationyaw orientationyaw",
    "score": "score confidence conf probability prob",
    "room": "room roomid roomname roomno roomnumber regionid",
    "floor": " ".join(map(_SCENE.format, ["floor", "storey", "story", "level"])) + " floorindex floorlevel " + _STOREY,
    "scene": " ".join(map(_SCENE.format, ["scene", "scan", "flat", "apartment", "house", "building", "map", "site"])),
    # These hold many numbers or names, and so are only in JSON and YAML.
    "corners": "corners vertices points cornerpoints bounds bbox box boundingbox aabb",
    "box": "bbox box boundingbox aabb bounds bbox3d box3d",
    "matrix": "transform matrix pose transformation",
    "axes": "rotation r rotationmatrix orientation rot",
    "classes": "results scores classscores classes labels probabilities classprobabilities probs classprobs votes "
    "hypotheses predictions",
}
FIELD_NAMES = {field: names.split() for field, names in _NAMES.items()}
"""Each field's names, best first, without case, spaces or punctuation."""
COMPOUND = ("corners", "box", "matrix", "axes", "classes")
VECTORS = {"center": "{}", "size": "size_{}", "half": "half_{}", "min": "min_{}", "max": "max_{}", "rotation": "q{}"}
"""What `fields=` may also name, for three or four fields at once."""

_WRAPPERS = re.compile(
    "object|obj|bbox|box|bounding|bounds|obb|aabb|oriented|pose|transform|world|map|global|geometry|shape|attributes"
    "|properties|props|data|metadata|info|detection|det|raw|semantic|hypothesis|3d|m"
)
_SOMEONE_ELSES = re.compile("camera|cam|robot|sensor|agent|ego|view|viewpoint|image|pixel|2d|local|velocity|parent")
UNIT = re.compile(r"[\s_(\[/]+(m|dm|cm|mm|in|ft|deg|degrees|°|rad|radians|%)[)\]]?(?=$|\.[xyz]$)", re.IGNORECASE)
"""At the end of a name, as in "x (cm)" and "yaw_deg"."""
SCALES = UNITS | dict.fromkeys(["deg", "degrees", "°"], math.pi / 180) | {"%": 0.01}
_GROUPS = [[pattern.format(axis) for axis in AXES] for pattern in ("{}", "size_{}", "min_{}", "max_{}")]
_SIDES = ("length", "width", "depth", "height")

Columns = dict[str, int]
"""Where each field is among the names."""


def find_fields(names: Sequence[str], chosen: Mapping[str, str], compound: Iterable[int] = ()) -> Columns:
    """`names` are headers or paths, such as "bbox.center.x". Those at `compound` hold more than one value."""
    found = dict(_recognised(tuple(names), frozenset(compound)))
    keys = [squeezed(UNIT.sub("", name[:200])) for name in names]
    for field, name in chosen.items():
        name = UNIT.sub("", name)
        parts = {field: name}
        if field in VECTORS:
            parts = {VECTORS[field].format(axis): name + axis for axis in "xyzw" if squeezed(name + axis) in keys}
        if len(parts) < (3 if field in VECTORS else 1) or any(squeezed(own) not in keys for own in parts.values()):
            raise unknown_choice("field", name, names)
        columns = {part: keys.index(squeezed(own)) for part, own in parts.items()}
        found = {other: column for other, column in found.items() if column not in columns.values()} | columns
    return found


@lru_cache(maxsize=256)
def _recognised(names: tuple[str, ...], compound: frozenset[int]) -> Columns:
    """A name counts as it is; failing that, without words such as "bbox"; failing that, by its last words alone."""
    candidates: dict[str, dict[_Merit, int]] = defaultdict(dict)
    for column, name in enumerate(names):
        is_in_the_map = re.search(r"(?i)world|map|global", name) is not None
        for stripped, key in enumerate(_spellings(name)):
            for field, rank in _fields_by_name().get(key, ()):
                is_vague = stripped > 1 and (field not in AXES or len(key) < 4)
                if (field in COMPOUND) == (column in compound) and not is_vague:
                    first = stripped > 1, not (is_in_the_map and field in AXES)
                    candidates[field].setdefault(_Merit(*first, rank, stripped, name.rpartition(".")[0]), column)
    found = {field: own[min(own)] for field, own in candidates.items()}
    # A picture's box has an x and a y too. A vector's three numbers come from one field, if any has all three.
    flat = {merit.parent for merit in candidates["x"].keys() & candidates["y"].keys() - candidates["z"].keys()}
    for group in _GROUPS:
        whole = set.intersection(*(set(candidates[field]) for field in group))
        if whole:
            found |= {field: candidates[field][min(whole)] for field in group}
        elif group[0].startswith("m") and not candidates[group[2]]:
            found = {field: column for field, column in found.items() if field not in group}
    return {
        field: own for field, own in found.items() if field not in _SIDES or min(candidates[field]).parent not in flat
    }


class _Merit(NamedTuple):
    """The least is the best."""

    is_vague: bool
    may_be_local: bool
    rank: int
    stripped: int
    parent: str


def _spellings(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", UNIT.sub("", name[:200]))
    words = re.findall(r"[23]d(?![a-z])|[^\W\d_]+|\d+", spaced.casefold())
    if len(words) > 1 and words[-1] in ("0", "1", "2") and len(words[-2]) > 2:  # "center_0"
        words[-1] = AXES[int(words[-1])]
    own = [word for word in words if not _WRAPPERS.fullmatch(word)]
    may_be_prefixed = name.count(".") < 2 and not any(map(_SOMEONE_ELSES.fullmatch, words))
    return ["".join(words), "".join(own), *(["".join(own[-2:])] if may_be_prefixed else [])]


def scale_of_field(name: str) -> float | None:
    """That of the unit which its name gives."""
    unit = UNIT.search(name[:200])
    return SCALES.get(unit[1].lower(), 1) if unit else None


@lru_cache(maxsize=1)
def _fields_by_name() -> dict[str, list[tuple[str, int]]]:
    fields: dict[str, list[tuple[str, int]]] = {}
    for field, names in FIELD_NAMES.items():
        for rank, name in enumerate(names):
            fields.setdefault(name, []).append((field, rank))
    return fields


def is_a_length(field: str) -> bool:
    """Of a field that is a number: whether it is in the scene's unit, which an angle and a score are not."""
    return field not in ("yaw", "score") and field[0] != "q"


def has_a_place(fields: Mapping[str, object]) -> bool:
    has_corners = all(f"{end}_{axis}" in fields for end in ("min", "max") for axis in AXES)
    return has_corners or all(axis in fields for axis in AXES) or any(field in fields for field in COMPOUND[:3])


def lacking(fields: Mapping[str, object]) -> list[str]:
    """Which of the needed fields nothing gives."""
    label = [] if "label" in fields or "classes" in fields else ["label"]
    return label + ([] if has_a_place(fields) else [axis for axis in AXES if axis not in fields])


def cannot_tell(missing: Sequence[str], names: Iterable[str]) -> RoomgraphError:
    found, example = ", ".join(list(names)[:40]) or "none", ",".join(f"{field}=NAME" for field in missing)
    return RoomgraphError(
        f"no field is known to be the objects' {', '.join(missing)}. The fields are: {found}. "
        f'Say which is which with `fields="{example}"`'
    )


def chosen_fields(given: Mapping[str, str] | str) -> dict[str, str]:
    """From the option `fields=`, which may be text: "label=kind,center=where"."""
    pairs = [part.partition("=")[::2] for part in given.split(",")] if isinstance(given, str) else given.items()
    chosen = {str(field).strip().lower(): str(name).strip() for field, name in pairs}
    for field, name in chosen.items():
        if not name or field not in (*FIELD_NAMES, *VECTORS, "objects"):
            choices = ["objects", "id", "label", *VECTORS, *AXES, "size_x", "yaw", "qw", "score", "room", "floor"]
            raise unknown_choice("FIELD=NAME in `fields=`:", field, choices)
    return chosen
