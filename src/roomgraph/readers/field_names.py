"""What people call the fields of an object, in tables and in JSON alike."""

_CENTER = (
    "{0} center{0} centre{0} {0}center {0}centre c{0} pos{0} position{0} {0}pos {0}position {0}coordinate centroid{0}"
)
_SIZE = "size{0} {0}size s{0} d{0} extent{0} {0}extent dim{0} dimension{0} dimensions{0} length{0}"
_SCENE = "{0} {0}id {0}name {0}no {0}number"
_STOREY = "buildingstorey ifcbuildingstorey etage étage geschoss stockwerk verdieping planta piso piano andar этаж"
_NAMES = {
    "id": "id objectid instanceid objid instance identifier uuid no number",
    "label": "label objectlabel class classname objectclass category name objectname type object item classid",
    **{axis: _CENTER.format(axis) for axis in "xyz"},
    **{f"size_{axis}": _SIZE.format(axis) for axis in "xyz"},
    **{name: f"{name} {name[0]}" for name in ("length", "width", "depth", "height")},
    "yaw": "yaw heading rotation angle theta rotz",
    "score": "score confidence conf probability prob",
    "room": "room roomid roomname roomno roomnumber",
    "floor": " ".join(map(_SCENE.format, ["floor", "storey", "story", "level"])) + " floorindex floorlevel " + _STOREY,
    "scene": " ".join(map(_SCENE.format, ["scene", "scan", "flat", "apartment", "house", "building", "map", "site"])),
}
FIELD_NAMES = {field: names.split() for field, names in _NAMES.items()}
"""Each field's names, best first, without case, spaces or punctuation."""
