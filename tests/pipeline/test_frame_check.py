import re

import numpy as np
import pytest
from support import bathroom, thing

from roomgraph import RoomgraphError, build


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        (lambda v: [v[0], v[2], v[1]], 'up="y"'),
        (lambda v: [v[2], v[1], v[0]], 'up="x"'),
        (lambda v: np.multiply(v, 100), 'units="cm"'),
        (lambda v: np.multiply(v, 1000), 'units="mm"'),
    ],
)
def test_a_wrong_frame_is_refused(flat, change, advice):
    objects = [thing(o.id, o.label, change(o.center), change(o.size)) for o in flat.objects]
    with pytest.raises(RoomgraphError, match=re.escape(f"try `{advice}`")):
        build({"objects": objects})


def test_a_few_wild_boxes_are_normal():
    wild = [thing(9, "lamp", [900, 3, -40], [1, 1, 1]), thing(10, "rug", [1, 1, 0], [300, 200, 1])]
    assert len(build({"objects": bathroom() + wild}).objects) == 7
