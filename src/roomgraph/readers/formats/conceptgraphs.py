"""ConceptGraphs' object JSON. Its extents are along axes that it doesn't store, so only the centres are kept."""

from msgspec import Struct

from roomgraph.core import files
from roomgraph.core.scene import Id, SceneData, SceneObject, Vec3
from roomgraph.readers.source import Source


class _Object(Struct):
    object_tag: str
    bbox_center: Vec3
    id: Id | None = None


def read(source: Source) -> SceneData:
    data = {str(i): o for i, o in enumerate(source.json)} if isinstance(source.json, list) else source.json
    found = files.convert(data, dict[str, _Object])
    own = [o.id for o in found.values() if o.id is not None]
    ids: list[Id] = own if len(set(own)) == len(found) else list(found)
    objects = (SceneObject(id, o.object_tag, o.bbox_center) for id, o in zip(ids, found.values(), strict=True))
    return SceneData(id=source.name, objects=tuple(objects))
