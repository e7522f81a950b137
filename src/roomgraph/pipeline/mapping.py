"""Which storey an occupancy map shows."""

from collections.abc import Sequence

import numpy as np
import shapely
from msgspec import structs

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.occupancy import Occupancy
from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.maps import MapShapes
from roomgraph.geometry.storeys import StoreyConfig
from roomgraph.pipeline.spaces import Floor, PlacedMap
from roomgraph.pipeline.standing import footing
from roomgraph.vocabulary.things import role

NEAR_FREE_FLOOR, LEAST_SHARE = 1.5, 0.1
"""A map of which fewer objects than this share lie so many metres from free floor is not of this place."""
TOUCHING = 0.3


def place_map(floors: Sequence[Floor], occupancy: Occupancy | None, config: StoreyConfig) -> Sequence[Floor]:
    """The floors, with the map on the storey whose walls and furniture it shows best, or else the lowest."""
    if occupancy is None:
        return floors
    shapes = MapShapes(occupancy)
    shapely.prepare(shapes.free)
    centers = np.concatenate([floor.objects.boxes.center[:, :2] for floor in floors])
    if shapely.dwithin(shapes.free, shapely.points(centers), NEAR_FREE_FLOOR).mean() < LEAST_SHARE:
        spans = (_span(shapely.total_bounds(shape)) for shape in (shapes.free, shapely.points(centers)))
        raise RoomgraphError("the map and the objects are not in one frame: it spans {}, and they {}".format(*spans))
    fits = []
    for number, floor in enumerate(floors):
        feet, footprints = footing(floor.objects), shapely.polygons(floor.objects.boxes.corners())
        is_mapped = shapely.dwithin(shapes.free, footprints, TOUCHING)
        agreement = is_mapped * (1 - 2 * _free_share(floor.objects.boxes, shapes.free))
        is_wall = floor.objects.are({"wall"})
        for level in feet.levels(config).tolist():
            stands = feet.stand_at(level, config) & ~floor.objects.are({"floor", *role("door")})
            fit = sum(agreement[stands & kind].sum() / ((stands & kind).sum() + 2) for kind in (is_wall, ~is_wall))
            fits.append((round(fit, 2), -number, -level))
    _, number, level = max(fits)
    return [floor._replace(map=PlacedMap(shapes, -level)) if n == -number else floor for n, floor in enumerate(floors)]


def _free_share(boxes: Boxes, free: shapely.Geometry) -> np.ndarray:
    """How much of each footprint the map shows as free, by its middle and four points around that."""
    corners = boxes.corners(0)
    middles = corners.mean(1, keepdims=True)
    x, y = np.concatenate([middles, middles + 0.7 * (corners - middles)], 1).transpose(2, 0, 1)
    return shapely.contains_xy(free, x, y).mean(1)


def _span(bounds: np.ndarray) -> str:
    return "x {:.1f} to {:.1f} and y {:.1f} to {:.1f}".format(*bounds[[0, 2, 1, 3]])


def numbered_map(occupancy: Occupancy | None, floors: Sequence[Floor], levels: dict[int, float]) -> Occupancy | None:
    """The map as the graph keeps it, with its floor's number. `levels` are the floors' heights."""
    for floor in floors:
        if occupancy and floor.map:
            apart = {number: abs(level - floor.map.level) for number, level in levels.items()}
            number = min(apart, key=apart.__getitem__, default=0) if floor.number is None else floor.number
            return structs.replace(occupancy, floor=number)
    return None
