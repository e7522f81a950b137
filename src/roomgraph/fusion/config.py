"""The settings of fusion. Lengths are metres, and costs are on the scale of a negative log likelihood."""

from typing import NamedTuple

MIN_SIGHTINGS = 3
MEMORY = 16
"""A track's box is the mean of about so many of its latest sightings, and it keeps their times."""


class MatchConfig(NamedTuple):
    first_noise: float = 0.1
    least_noise: float = 0.02
    most_noise: float = 0.5
    """Where the estimate of a detection's error along one axis starts, and its bounds."""
    noise_of_length: float = 0.08
    """Views of a part of a thing move its centre too, by this share of its length."""
    new_track: float = 11.0
    """A detection starts a track unless a match costs less."""
    same_name_reach: float = 0.3
    """Within this, one of the same name always does."""
    other_name: float = 5.0
    size_noise: float = 0.15
    """The usual error in the logarithm of a side."""
    other_size: float = 4.0
    """The most that sizes add where the names agree."""
    unconfirmed: float = 1.0
    same_alias: float = 4.0
    """What a tracker's id takes off."""


class AbsenceConfig(NamedTuple):
    unlikely: float = 1e-3
    """A thing has gone once the misses in a row are less likely than this, at the rate at which it was detected."""
    usual_rate: float = 0.6
    usual_weight: float = 10
    """That rate starts as if from so many looks."""
    fewest_misses: float = 5
    least_interval: float = 0.09
    """In seconds. Frames that come faster mostly miss the same things, so they count as one look."""
    same_view: float = 0.3
    """A view is the one from which a thing was last seen if it is this near, and as much more for each metre away."""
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
    forgotten_after: int = 500
    """An unconfirmed track is dropped after so many frames without a sighting."""
    remembered_gone: int = 1000
    well_seen: int = 6
    """A thing that turns up beside one with so many sightings was probably not there before."""
    near_move: float = 3.0
    """A thing that turns up this near to where one like it has gone is that one."""
    trust: float = 0.8
    """A tracker's ids are believed while this share of them agree with the places."""
