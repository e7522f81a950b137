"""Applying edits. Each makes sure of its result, so it does no harm to a graph that already shows it."""

from collections import Counter
from collections.abc import Callable, Sequence

import shapely
from msgspec import structs

from roomgraph.core.edits import Edit, as_removed
from roomgraph.core.nodes import Object, Region
from roomgraph.core.scene import Id
from roomgraph.editing.draft import Draft
from roomgraph.editing.rooms import merge, reshaping, retype, shape_of, split
from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.tiles import nearest
from roomgraph.models.model import Model
from roomgraph.pipeline.assembly import meaning_of
from roomgraph.pipeline.identity import LEAST_SHARED, SAME_LEVEL


def apply(edit: Edit, draft: Draft, model: Callable[[], Model]) -> Edit | None:
    """Gives the edit with the ids that it came to mean, or None if what it is about is not in the graph."""
    match edit.kind:
        case "room type" | "room name":
            return _describe_room(edit, draft)
        case "affordance":
            return _set_affordance(edit, draft)
        case "move":
            return _move(edit, draft) if edit.text is None else _make_region(edit, draft)
        case "merge":
            return _merge(edit, draft)
        case "split":
            return _split(edit, draft, model())
        case "relabel":
            return _relabel(edit, draft, model())
        case "remove":
            return _remove(edit, draft)


def _describe_room(edit: Edit, draft: Draft) -> Edit | None:
    id = _find_room(edit, draft)
    if id is None:
        return None
    if edit.kind == "room name":
        draft.rooms[id] = structs.replace(draft.rooms[id], name=edit.text)
    else:
        room = structs.replace(draft.rooms[id], type=edit.text, confidence=1.0, alternatives=(), corrected=True)
        draft.rooms[id] = room
    return structs.replace(edit, room=id)


def _set_affordance(edit: Edit, draft: Draft) -> Edit | None:
    id = _find_region(edit.region, edit.beside, draft)
    if id is None:
        return None
    draft.put_region(structs.replace(draft.regions[id], affordance=edit.text, confidence=1.0, corrected=True))
    return structs.replace(edit, region=id)


def _move(edit: Edit, draft: Draft) -> Edit | None:
    id = _find_region(edit.region, edit.beside, draft)
    if id is None or not draft.objects.among(edit.objects):
        return None
    members = draft.members(id)
    if edit.region and edit.region not in draft.regions and {o.id for o in members} <= {*edit.beside, *edit.objects}:
        draft.put_region(structs.replace(draft.regions[id], id=edit.region))  # its own objects may since have left it
        draft.put_objects(structs.replace(o, region=edit.region) for o in members)
        id = edit.region
    _gather(draft.objects.among(edit.objects), draft.regions[id], draft)
    return structs.replace(edit, region=id)


def _make_region(edit: Edit, draft: Draft) -> Edit | None:
    objects, room = draft.objects.among(edit.objects), _find_room(edit, draft)
    if not objects or room is None:
        return None
    is_own = edit.region not in draft.regions or any(o.region == edit.region for o in objects)
    id = edit.region if edit.region and is_own else draft.issuer.region(room)
    draft.issuer.note(regions=[id])
    _gather(objects, Region(id, room, edit.text or "", 1.0, objects[0].center, corrected=True), draft)
    return structs.replace(edit, room=room, region=id)


def _gather(objects: Sequence[Object], region: Region, draft: Draft) -> None:
    origins = [draft.room_of(o) for o in objects if draft.room_of(o) != region.room]
    with reshaping(draft, [*origins, region.room] if origins else [], heir=region.room):
        draft.put_region(region)
        draft.put_objects(structs.replace(o, region=region.id, corrected=True) for o in objects)


def _merge(edit: Edit, draft: Draft) -> Edit | None:
    """Every room that is mostly of the two rooms' objects becomes part of the one."""
    counts = Counter(map(draft.room_of, draft.objects.among([*edit.beside, *edit.objects])))
    parts = [id for id, count in counts.most_common() if 2 * count > len(draft.objects_in(id))]
    if edit.room in draft.rooms and (edit.room in counts or not edit.beside):
        parts.insert(0, edit.room)
    if not edit.objects:
        parts += _rooms_at(edit, draft)[:1]
    if not parts:
        return None
    stayed = Counter(map(draft.room_of, draft.objects.among(edit.beside)))
    said = draft.rooms[max(parts, key=stayed.__getitem__)]  # the id may have gone to the other part, if that is larger
    if edit.room is not None and edit.room not in draft.rooms:  # a later merge has done away with it
        draft.rooms[edit.room] = structs.replace(said, id=edit.room, connections=())
        parts.insert(0, edit.room)
    for other in list(dict.fromkeys(parts))[1:]:
        merge(draft, parts[0], other)
    facts = {key: getattr(said, key) for key in ("type", "confidence", "alternatives", "corrected", "name")}
    draft.rooms[parts[0]] = structs.replace(draft.rooms[parts[0]], **facts)
    return structs.replace(edit, room=parts[0])


def _split(edit: Edit, draft: Draft, model: Model) -> Edit | None:
    """If one room has most of both sides, it is cut. What is new since the edit goes with the nearest object."""
    leaving, staying = draft.objects.among(edit.objects), draft.objects.among(edit.beside)
    if not leaving or not staying:
        return edit if leaving or staying else None
    id, other = (Counter(map(draft.room_of, side)).most_common(1)[0][0] for side in (leaving, staying))
    if id != other and (id == edit.room or 2 * len(leaving) > len(draft.objects_in(id))):
        return structs.replace(edit, room=id, was=other)
    if id != other:  # a third room has taken them in
        staying = [o for o in draft.objects_in(id) if o.id not in edit.objects]
    leaving, staying = ([o for o in side if draft.room_of(o) == id] for side in (leaving, staying))
    known = {o.id for o in leaving + staying}
    if newer := [o for o in draft.objects_in(id) if o.id not in known]:
        rows, count = nearest(Boxes.of(leaving + staying).center, Boxes.of(newer).center).tolist(), len(leaving)
        for o, row in zip(newer, rows, strict=True):
            (leaving if row < count else staying).append(o)
    is_swapped = id == edit.room  # the whole has the id of the part that left
    wanted = edit.was if is_swapped else edit.room
    new = draft.issuer.room() if wanted is None or wanted in draft.rooms else wanted
    draft.issuer.note(rooms=[new])
    split(draft, id, staying if is_swapped else leaving, new)
    for part in (id, new):
        retype(draft, part, model)
    return structs.replace(edit, room=id if is_swapped else new, was=new if is_swapped else other)


def _relabel(edit: Edit, draft: Draft, model: Model) -> Edit | None:
    objects = draft.objects.among(edit.objects)
    thing, affordances, common_rooms = meaning_of(model.vocabulary.read(edit.text or ""), model)
    facts = {"thing": thing, "affordances": affordances, "common_rooms": common_rooms}
    draft.put_objects(structs.replace(o, label=edit.text, corrected=True, **facts) for o in objects)
    return edit if objects else None


def _remove(edit: Edit, draft: Draft) -> Edit:
    objects, ids = draft.objects.among(edit.objects), set(edit.objects)
    rooms = [draft.room_of(o) for o in objects]
    held = [o for o in draft.objects if o.holder in ids and o.id not in ids] if objects else []
    with reshaping(draft, rooms):
        draft.put_objects(structs.replace(o, holder=None) for o in held)
        draft.drop_objects(ids)
    for o in objects:
        draft.skipped.put(as_removed(o))
    return edit


def _find_region(id: str | None, members: Sequence[Id], draft: Draft) -> str | None:
    """That with the id while it has any of the objects, or else the one that has most of them."""
    counts = Counter(o.region for o in draft.objects.among(members))
    if id in counts or (not members and id in draft.regions):
        return id
    return next((own for own, count in counts.most_common(1) if 2 * count >= len(draft.members(own))), None)


def _find_room(edit: Edit, draft: Draft) -> Id | None:
    """By its id while that has any of its objects, or else by those objects. With none of them, by its place."""
    counts = Counter(map(draft.room_of, draft.objects.among(edit.beside)))
    if edit.room in counts:
        return edit.room
    if counts:
        id, count = counts.most_common(1)[0]
        return id if count >= LEAST_SHARED * len(draft.objects_in(id)) else None
    there = _rooms_at(edit, draft)
    if edit.room in draft.rooms and (edit.room in there or not there):
        return edit.room
    return there[0] if there else None


def _rooms_at(edit: Edit, draft: Draft) -> list[Id]:
    """The rooms whose outlines hold the edit's position, from the smallest."""
    if edit.position is None:
        return []
    x, y, z = edit.position
    level = [room for room in draft.rooms.values() if room.center and abs(room.center[2] - z) < SAME_LEVEL]
    around = [room for room in level if shapely.contains_xy(shape_of(room), x, y)]
    return [room.id for room in sorted(around, key=lambda room: shape_of(room).area)]
