"""The settings of fusion. Lengths are metres, and costs are on the scale of a negative log likelihood."""

from typing import NamedTuple

MIN_SIGHTINGS = 3
MEMORY = 16
"""A track's box is the mean of about so many of its latest sightings, and it keeps their times."""


class MatchConfig(NamedTuple):
    new_track: float = 9.0
    """A detection starts a track unless a match costs less."""
    same_name_reach: float = 0.2
    """Within this, one of the same name always does."""
    other_name: float = 5.0
    other_size: float = 8.0
    """The most that sizes add where the names agree."""
    each_miss: float = 0.5
    missing: float = 2.0
    """The most that misses add. So if one of two twins is taken away, the other keeps getting the detections."""
    same_alias: float = 4.0
    """What a tracker's id takes off."""


class AbsenceConfig(NamedTuple):
    unlikely: float = 2e-4
    """A thing has gone once the misses in a row are less likely than this, at the rate at which it was detected."""
    usual_rate: float = 0.6
    usual_weight: float = 30
    """That rate starts as if from so many looks."""
    fewest_misses: float = 9
    least_interval: float = 0.09
    """In seconds. Frames that come faster mostly miss the same things, so they count as one look."""
    same_view: float = 0.3
    same_view_share: float = 0.1
    """A view is the one from which a thing was last seen if it is this near, and this share of the distance more."""
    beside: float = 0.5
    """A thing this near to one that was seen could be seen too."""
    flank: float = 1.75
    """And so could one with detections to its left and its right, within so many radians."""
    blind_weight: float = 0.3
    """How much a miss counts when several things are missed and nothing is seen, as in the dark."""
    in_the_way: float = 0.6
    """A person hides what lies this near to the line of sight behind them."""


class FusionConfig(NamedTuple):
    match: MatchConfig = MatchConfig()
    absence: AbsenceConfig = AbsenceConfig()
    sweep: int = 17
    sweeps_survived: int = 3
    """Every so many frames, the unconfirmed tracks among the detections are swept. One lasts so many sweeps unseen,"""
    forgotten_after: int = 20_000
    """and where the sensor doesn't come back, so many frames."""
    scattered: int = 4
    """A track is seen now and then if its sightings are so many frames apart."""
    remembered_gone: int = 1000
    well_seen: int = 10
    """A thing that turns up among others that have been known for so many frames was probably not there before."""
    blur: float = 4
    """Two of one name that are nearer than so many times the noise may have been taken for one."""
    near_move: float = 3.0
    """A thing that turns up this near to where one like it is being missed is that one."""
    trust: float = 0.8
    """A tracker's ids are believed while this share of them agree with the places."""
