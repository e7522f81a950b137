"""Is the scene in metres, with z up? If it clearly is not, the error says which options would make it so."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import SceneData
from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.frames import UNITS, UP_TURNS, axis_name, scale_of
from roomgraph.geometry.tiles import typical_gap
from roomgraph.models.model import Model
from roomgraph.models.room_network import RoomNetwork
from roomgraph.pipeline.config import FrameConfig
from roomgraph.pipeline.frame_evidence import FrameEvidence
from roomgraph.pipeline.overview import Overview, overview_of
from roomgraph.pipeline.selection import Objects
from roomgraph.vocabulary.sizes import Usual

Z = UP_TURNS["z"][2]
NEAR_A_UNIT = 1.55
"""A scale within this factor of a unit's is taken for that unit. Inches and centimetres are 2.54 apart."""
LARGEST_OBJECT, LARGEST_OF_A_FEW, WIDEST_GAP = 6, 25, 30
"""In metres, for things of no usual size: the limits on a typical one's length, and on the way to its neighbours."""
TYPICAL_LENGTH, MOST_LENGTHS_APART = 1.0, 30
MOST_IN_A_STAIRWELL = 60


def check_frame(scene: SceneData, objects: Objects, model: Model, config: FrameConfig) -> Overview:
    """What the user has stated is not checked. Gives the network's first look, which later stages use too."""
    network = model.network_for("scene check")
    overview = overview_of(objects.shown_to(network.card), network)
    known = [(row, reading.usual) for row, reading in enumerate(objects.readings) if reading.usual]
    if (scene.up_known and scene.units_known) or _is_plainly_right(objects, known, overview, config):
        return overview

    scale, up = 1.0, Z
    if sum(usual.diagonal > 0 for _, usual in known) >= config.fewest_things:
        if not scene.units_known:
            _check_one_unit(objects.boxes)
        rows, usual = zip(*known, strict=True)
        evidence = FrameEvidence(objects.boxes[np.array(rows)], usual)
        if not scene.up_known and np.ptp(objects.boxes.center[:, 2]) > 0:  # a floor plan has no heights
            rough_scale = evidence.rough_scale()
            if scene.units_known or abs(math.log(rough_scale)) < config.wrong_size:
                rough_scale = 1
            up = _fitting_axis(evidence, rough_scale, objects.shown_to(network.card), network, overview.tipped, config)
            up = up if _is_stairwell(objects) else _levelled(evidence, up, rough_scale, config)
        if not scene.units_known:
            scale = _fitting_scale(evidence, up, config)
    if scale == 1 and not scene.units_known:
        scale = _scale_of_anything(objects.without_structure().boxes)
    if scale != 1 or up is not Z:
        raise RoomgraphError(_advice(scene, scale, up))
    return overview


def _check_one_unit(boxes: Boxes) -> None:
    """Objects lie about their own length apart, in any unit."""
    if max(boxes.size.max(), np.ptp(boxes.center)) < WIDEST_GAP or not boxes.size.any():
        return
    lengths = boxes.size.max(1)
    length, span = np.median(lengths[lengths > 0]), np.ptp(boxes.center, axis=0).max()
    if typical_gap(boxes.center) > MOST_LENGTHS_APART * length or 0 < span < length / 3:
        raise RoomgraphError(
            "the objects' centres and sizes seem to be in different units: convert one of them, "
            'or give `units="m"` if they are right as they are'
        )


def _is_plainly_right(
    objects: Objects, known: Sequence[tuple[int, Usual]], overview: Overview, config: FrameConfig
) -> bool:
    """Most rooms pass this, which is quick: things have their usual sizes, over one level floor."""
    if len(known) < config.fewest_things or overview.tipped > config.plainly_upright:
        return False
    ratios, values = [], list[float]()
    for row, usual in known:
        o = objects.items[row]
        values += (*o.center, usual.center)
        if o.size and usual.diagonal:
            ratios.append(math.hypot(*o.size) / usual.diagonal)
    if ratios and not 1 / config.plainly_sized < sorted(ratios)[len(ratios) // 2] < config.plainly_sized:
        return False
    table = np.array(values).reshape(-1, 4)
    table -= table.sum(0) / len(table)
    # Sums of products of x, y, z and h, the usual height. The floor under an object is at f = z - h.
    (xx, xy, xz, xh), (_, yy, yz, yh), (_, _, zz, zh), (_, _, _, hh) = (table.T @ table).tolist()
    xf, yf = xz - xh, yz - yh
    explained = (yy * xf * xf - 2 * xy * xf * yf + xx * yf * yf) / max(xx * yy - xy * xy, 1e-9)  # by a sloping plane
    heights_agree = zh > config.plainly_high * math.sqrt(zz * hh) and (bool(ratios) or zh < config.plainly_sized * hh)
    return heights_agree and explained / len(known) < config.plainly_level**2


def _fitting_scale(evidence: FrameEvidence, up: np.ndarray, config: FrameConfig) -> float:
    """The unit's length in metres, or exactly 1 if nothing clearly speaks against that."""
    if evidence.has_size.any():
        low, ratio, high = evidence.size_ratios(up)
        # A warehouse has large shelves and lamps, but a desk of the usual size.
        all_agree = low > config.least_off or high < 1 / config.least_off
        return 1 / ratio if all_agree and abs(math.log(ratio)) - evidence.kinds**-0.5 > config.wrong_size else 1
    ratio = evidence.rise_ratio(up)
    return 1 / ratio if ratio > config.wrong_rise else 1  # a small one may as well come from mixed-up floors


def _fitting_axis(
    evidence: FrameEvidence, scale: float, boxes: Boxes, network: RoomNetwork, tipped: float, config: FrameConfig
) -> np.ndarray:
    """The axis that points up, or Z itself if nothing clearly speaks against that."""
    heights = {axis: evidence.height_misfit(turn[2], scale) for axis, turn in UP_TURNS.items()}
    misfit = {axis: heights[axis] + evidence.shape_misfit(turn[2], scale) for axis, turn in UP_TURNS.items()}
    axis = "-z" if heights["z"] - config.handicap * heights["-z"] > config.upside_down else "z"
    sideways = min(("y", "-y", "x", "-x"), key=misfit.__getitem__)
    if tipped > config.plainly_upright or misfit[sideways] < misfit[axis]:
        # The network knows what stands beside what, which the heights alone don't. It can't tell up from down.
        odds = {way: _odds_of_tipped(boxes, UP_TURNS[way] * scale, network) for way in (axis, sideways)}
        by_network = min((odds[axis] - odds[sideways]) / 2, config.most_from_network)
        if misfit[axis] - misfit[sideways] + by_network > config.on_its_side + config.few_kinds / evidence.kinds:
            axis = sideways
    return Z if axis == "z" else UP_TURNS[axis][2]


def _levelled(evidence: FrameEvidence, axis: np.ndarray, scale: float, config: FrameConfig) -> np.ndarray:
    """The direction across which the floor is level, or the axis itself if the scene doesn't clearly lean."""
    if evidence.total_weight < config.least_weight:
        return axis
    up = evidence.level_up(axis, scale)
    least, most = config.lean_range
    gain = evidence.height_misfit(axis, scale) - config.lean_handicap * evidence.height_misfit(up, scale)
    if not least < _degrees_between(up, axis) < most or gain <= config.leaning:
        return axis
    close_up = evidence.close_up()  # rooms that step up a hill are each level
    return up if close_up.height_misfit(up, scale) < close_up.height_misfit(axis, scale) else axis


def _is_stairwell(objects: Objects) -> bool:
    """Its pictures and lamps rise with its steps, as if it leaned."""
    names = {reading.thing.names[0] for reading in objects.readings if reading.thing}
    return len(objects) <= MOST_IN_A_STAIRWELL and not names.isdisjoint(["stairs", "step", "railing", "banister"])


def _degrees_between(a: np.ndarray, b: np.ndarray) -> float:
    return math.degrees(math.acos(np.clip(a @ b, -1, 1)))


def _odds_of_tipped(boxes: Boxes, frame: np.ndarray, network: RoomNetwork) -> float:
    """As a logarithm."""
    center = boxes.center @ frame.T
    chance = overview_of(
        replace(boxes, center=center, size=boxes.size @ np.abs(frame).T, centroid=center), network
    ).tipped
    return math.log((chance + 1e-3) / (1.001 - chance))


def _scale_of_anything(boxes: Boxes) -> float:
    """For objects that are not known things, only a far smaller unit shows."""
    sides = boxes.size.max(1, initial=0)
    sides = sides[sides > 0]
    if len(sides):
        typical, limit = np.median(sides), LARGEST_OBJECT if len(sides) > 4 else LARGEST_OF_A_FEW
        if np.median(boxes.size[boxes.size.any(1), 2]) < LARGEST_OBJECT:  # as with boxes around whole rows of seats
            return 1
    elif len(boxes) > 2:
        typical, limit = typical_gap(boxes.center), WIDEST_GAP
    else:
        return 1
    if typical <= limit:
        return 1
    return min((UNITS[name] for name in ("in", "cm", "mm")), key=lambda u: abs(math.log(u * typical / TYPICAL_LENGTH)))


def _advice(scene: SceneData, scale: float, up: np.ndarray) -> str:
    """The options are about the source's own coordinates, which its reader may already have turned."""
    to_scene = np.array(scene.transform)[:3, :3]
    faults, options, as_it_is = [], [], []
    if up is not Z:
        angle = _degrees_between(up, Z)
        faults.append({180: "are upside down", 90: "lie on their side"}.get(round(angle), f"lean by {angle:.0f}°"))
        options.append(_up_option(up @ to_scene))
        as_it_is.append(_up_option(Z @ to_scene))
    if scale != 1:
        faults.append(f"are about {_round(1 / scale):g} times their usual size")
        options.append(_units_option(scale * scale_of(to_scene)))
        as_it_is.append(_units_option(scale_of(to_scene), 1.001))
    what, fix, keep = " and ".join(faults), " ".join(options), " ".join(as_it_is)
    return f"the objects {what}: try {fix}, or {keep} if they are right as they are"


def _up_option(direction: np.ndarray) -> str:
    direction = direction / (np.linalg.norm(direction) or 1)
    if np.abs(direction).max() > 0.9999:
        return f'`up="{axis_name(direction)}"`'
    return "`up=({:g}, {:g}, {:g})`".format(*direction.round(3) + 0.0)


def _units_option(metres: float, within: float = NEAR_A_UNIT) -> str:
    near = [name for name, length in UNITS.items() if 1 / within < metres / length < within]
    return f'`units="{near[0]}"`' if near else f"`units={_round(metres):g}`"


def _round(number: float) -> float:
    return float(f"{number:.2g}")
