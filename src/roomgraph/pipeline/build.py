"""From a scene to its graph."""

from roomgraph.core.graph import GraphData
from roomgraph.core.occupancy import Occupancy
from roomgraph.core.scene import SceneData
from roomgraph.models.model import Model
from roomgraph.pipeline.assembly import assemble
from roomgraph.pipeline.config import Config
from roomgraph.pipeline.floors import number_floors, split_floors
from roomgraph.pipeline.frame_check import check_frame
from roomgraph.pipeline.history import NO_HISTORY, History
from roomgraph.pipeline.holders import find_holders
from roomgraph.pipeline.identity import assign_ids
from roomgraph.pipeline.mapping import numbered_map, place_map
from roomgraph.pipeline.overview import SEVERAL_ROOMS
from roomgraph.pipeline.passages import find_passages
from roomgraph.pipeline.regions import find_regions, settled_regions
from roomgraph.pipeline.room_types import steady_type, weigh_types
from roomgraph.pipeline.rooms import find_rooms
from roomgraph.pipeline.selection import check_any, select_objects


def build_graph(
    scene: SceneData, model: Model, config: Config, occupancy: Occupancy | None = None, history: History = NO_HISTORY
) -> GraphData:
    """No stage keeps state. With the `history` of an earlier graph, each leans to what that said, and ids go on."""
    objects, skipped = select_objects(scene, model.vocabulary, config.min_score, model.card)
    check_any(objects, skipped)
    objects.before = history.of(objects.items)
    overview = SEVERAL_ROOMS if history.settled else check_frame(scene, objects, model, config.frame)
    floors = place_map(split_floors(objects, config.storeys), occupancy, config.storeys)
    spaces, layouts = find_rooms(floors, scene.rooms, overview.several_rooms, model, config)
    levels = number_floors(spaces, config.storeys)
    regions = [
        settled_regions(space, history) or find_regions(space, model, config.regions, overview.prediction_for(space))
        for space in spaces
    ]
    regions = weigh_types(spaces, regions, model.network_for("room types"), config.regions)
    ids = assign_ids(spaces, regions, history)
    regions = [steady_type(own, room, config.regions) for own, room in zip(regions, ids.earlier, strict=True)]
    passages = find_passages(spaces, layouts, regions, config.passages)
    holders = [find_holders(space.objects, config.holders) for space in spaces]
    occupancy = numbered_map(occupancy, floors, levels)
    return assemble(scene, model, objects, skipped, floors, spaces, ids, passages, regions, holders, occupancy)
