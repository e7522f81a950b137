"""From a scene to its rooms, regions and affordances."""
