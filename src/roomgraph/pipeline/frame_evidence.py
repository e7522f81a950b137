"""How well a scene's objects agree with the usual sizes and heights of such things, in one frame or another."""

import math
from collections.abc import Sequence

import numpy as np

from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.frames import turn_to_z
from roomgraph.geometry.tiles import patches, typical_gap
from roomgraph.vocabulary.sizes import Usual

PATCHES, PATCH_OBJECTS, CLOSE_UP_OBJECTS = 24, 20, 5
"""A house is judged by patches of near neighbours, each of which may stand on a floor of its own."""
SCAN_NOISE, FOOT_NOISE = 0.15, 0.12
"""In metres: how far a scan moves the height of a centre, and that of an underside on the floor."""
ON_THE_FLOOR = 0.08
LOWEST_TO_MEASURE = 0.3
"""In metres. The heights of flatter things say more about the scanner than about the scale."""
REPEATS = -0.65
SETTLED = 0.004  # a slope of a quarter of a degree
USUAL_GAP = 0.7
STEADY, CLEAR_RISE, FEWEST_RISES = 0.25, 0.5, 8


def _loss(error: np.ndarray) -> np.ndarray:
    """Cauchy's, under which a few wild boxes count for little."""
    return np.log1p(error * error)


class FrameEvidence:
    """Objects whose usual sizes are known. A misfit is a sum of losses over the square root of their number.

    A difference between two misfits therefore grows with the evidence, as a z-score does.
    """

    def __init__(self, boxes: Boxes, usual: Sequence[Usual], patch_objects: int = PATCH_OBJECTS) -> None:
        self.boxes, self.usual = boxes, usual
        self.center, self.size = boxes.center, boxes.size
        self.diagonal, self.height, self.usual_center, self.spread = np.array(usual).T
        self.has_size = boxes.size.any(1) & np.ptp(boxes.size, axis=0).any()  # one size for all is a placeholder
        self.is_measured = self.has_size & (self.diagonal > 0)
        # Ten chairs tell less than ten different things, so each of n alike weighs n^REPEATS.
        _, kind, alike = np.unique(self.diagonal + 1000 * self.usual_center, return_inverse=True, return_counts=True)
        self.kinds = len(alike)
        self.weight = alike[kind] ** REPEATS
        is_few = len(boxes) <= 2 * patch_objects
        count = min(PATCHES, len(boxes) * 4 // patch_objects)
        self.patches = np.arange(len(boxes))[None] if is_few else patches(self.center, count, patch_objects)
        overlap = max(self.patches.size / len(boxes), 1)
        self.patch_weight = np.array([np.bincount(own)[own] ** REPEATS for own in kind[self.patches]]) / overlap
        self.total_weight = float(self.patch_weight.sum())

    def close_up(self) -> "FrameEvidence":
        """The same objects, in patches of next neighbours."""
        return FrameEvidence(self.boxes, self.usual, CLOSE_UP_OBJECTS)

    def rough_scale(self) -> float:
        """The unit's length in metres, near enough to look for up. With centres only, it takes a far smaller unit."""
        ratios = np.linalg.norm(self.size, axis=1)[self.is_measured] / self.diagonal[self.is_measured]
        if len(ratios):
            return 1 / max(float(np.median(ratios)), 1e-9)
        gap = typical_gap(self.center)
        return USUAL_GAP / gap if gap > 5 * USUAL_GAP else 1

    def size_ratios(self, up: np.ndarray) -> list[float]:
        """How many times its usual size a small, a typical and a large box is.

        Heights count beside diagonals, since a loose box doesn't stretch them.
        """
        by_diagonal, by_height = self.is_measured, self.has_size & (self.height > LOWEST_TO_MEASURE)
        diagonals = np.linalg.norm(self.size[by_diagonal], axis=1) / self.diagonal[by_diagonal]
        ratios = np.append(diagonals, self._extent(up)[by_height] / self.height[by_height])
        weights = np.append(self.weight[by_diagonal], self.weight[by_height])
        if not len(ratios):
            return [1, 1, 1]
        return np.quantile(ratios.clip(1e-9), [0.2, 0.5, 0.8], weights=weights, method="inverted_cdf").tolist()

    def rise_ratio(self, up: np.ndarray) -> float:
        """The same from centres: how many times the usual rise from a low thing to a high neighbour there is."""
        heights, usual = (self.center @ up)[self.patches], self.usual_center[self.patches]
        rise, usual_rise = (values[:, :, None] - values[:, None, :] for values in (heights, usual))
        is_steady = (self.spread < STEADY)[self.patches]  # a "lamp" may be on a table or on the ceiling
        is_clear = (usual_rise > CLEAR_RISE) & is_steady[:, :, None] & is_steady[:, None, :]
        return float(np.median(rise[is_clear] / usual_rise[is_clear])) if is_clear.sum() >= FEWEST_RISES else 1

    def height_misfit(self, up: np.ndarray, scale: float) -> float:
        """How far the objects are from their usual heights, if `up` is up and the unit is `scale` metres."""
        floor, noise = self._floor_heights(up, scale)
        # Each object in turn says where its patch's floor is, and the one that the others agree with most is believed.
        disagreement = _loss((floor[:, :, None] - floor[:, None, :]) / noise[:, :, None])
        by_choice = (self.patch_weight[:, :, None] * disagreement).sum(1)
        return float(by_choice.min(1).sum()) / self.total_weight**0.5

    def shape_misfit(self, up: np.ndarray, scale: float) -> float:
        """How far the boxes' extents along `up` are from such things' usual heights."""
        error = np.log((self._extent(up) * scale + 0.1) / (self.height + 0.1)) / 0.35
        return float(np.average(_loss(error) * self.has_size, weights=self.weight)) * self.total_weight**0.5

    def level_up(self, up: np.ndarray, scale: float) -> np.ndarray:
        """The direction near `up` across which the floor is level, by reweighted least squares."""
        for _ in range(12):
            turn = turn_to_z(up)
            floor, noise = self._floor_heights(up, scale)
            xy = (self.center @ turn[:2].T * scale)[self.patches]
            weight = self.patch_weight / (noise**2 + (floor - np.median(floor, 1, keepdims=True)) ** 2)
            share = weight / weight.sum(1, keepdims=True)
            xy = xy - (xy * share[..., None]).sum(1, keepdims=True)
            weighted = (xy * weight[..., None]).reshape(-1, 2)
            slope = np.linalg.lstsq(weighted.T @ xy.reshape(-1, 2) + np.eye(2), weighted.T @ floor.ravel())[0]
            up = np.append(-slope, 1) @ turn
            up /= np.linalg.norm(up)
            if math.hypot(*slope) < SETTLED:
                break
        return up

    def _extent(self, up: np.ndarray) -> np.ndarray:
        return self.size[:, np.abs(up).argmax()]

    def _floor_heights(self, up: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
        """By patch: where each object says that the floor is, and how sure it is of that."""
        stands = self.has_size & (self.usual_center - self.height / 2 < ON_THE_FLOOR)
        above_floor = np.where(stands, self._extent(up) * scale / 2, self.usual_center)
        noise = np.where(stands, np.hypot(self.spread / 2, FOOT_NOISE), np.hypot(self.spread, SCAN_NOISE))
        return (self.center @ up * scale - above_floor)[self.patches], noise[self.patches]
