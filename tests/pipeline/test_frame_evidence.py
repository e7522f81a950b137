import numpy as np
import pytest
from support import thing

from roomgraph import RoomgraphError, build
from roomgraph.geometry.boxes import Boxes
from roomgraph.pipeline.frame_evidence import FrameEvidence
from roomgraph.vocabulary.sizes import Usual

X, _, Z = np.eye(3)
SIZES = np.array([[2, 1.5, 0.5], [1, 0.6, 2], [0.5, 0.5, 0.9], [1.4, 0.8, 0.75], [0.4, 0.4, 1.6]])
USUAL = [Usual(np.linalg.norm(size), size[2], size[2] / 2, 0.1) for size in SIZES]


def standing(sizes, usual=USUAL):
    centers = np.array([[n, n % 2, size[2] / 2] for n, size in enumerate(sizes)])
    return FrameEvidence(Boxes([""] * len(sizes), centers, sizes, np.zeros(len(sizes)), centers), usual)


@pytest.mark.parametrize("scale", [0.25, 1, 39])
def test_usual_things_fit_exactly_at_their_scale_and_axis(scale):
    evidence = standing(SIZES * scale)
    assert evidence.size_ratios(Z) == pytest.approx([scale] * 3)
    assert evidence.rough_scale() == pytest.approx(1 / scale)
    for misfit in (evidence.height_misfit, evidence.shape_misfit):
        assert misfit(Z, 1 / scale) == pytest.approx(0)
        assert misfit(X, 1 / scale) > 1


def test_heights_count_where_loose_boxes_stretch_the_diagonals():
    low, _, high = standing(SIZES * [4, 4, 1]).size_ratios(Z)
    assert low == pytest.approx(1)
    assert high > 2


def test_a_misfit_grows_with_the_evidence():
    few, many = standing(SIZES), standing(np.tile(SIZES, (4, 1)), USUAL * 4)
    assert many.shape_misfit(X, 1) > few.shape_misfit(X, 1)


LABELS = ["bed", "wardrobe", "chair", "desk", "picture", "ceiling light", "rug", "nightstand", "mirror", "pillow"]
HEIGHTS = [0.3, 1, 0.45, 0.38, 1.55, 2.5, 0.01, 0.28, 1.4, 0.6]


def bedroom(heights, scale=1):
    return [thing(n, label, [scale * (n % 3), scale * (n % 4), scale * heights[n]]) for n, label in enumerate(LABELS)]


def test_a_floor_plan_without_heights_is_upright():
    assert len(build({"objects": bedroom([0] * 10)}).objects) == 10


def test_centres_alone_show_feet():
    with pytest.raises(RoomgraphError, match='units="ft"'):
        build({"objects": bedroom(HEIGHTS, 3.28)})


def test_a_stated_axis_is_believed():
    objects = bedroom([-height for height in HEIGHTS])
    with pytest.raises(RoomgraphError, match="upside down"):
        build({"objects": objects})
    assert len(build({"objects": objects}, up="z").objects) == 10
