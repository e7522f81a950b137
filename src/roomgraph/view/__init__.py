"""The floor plan and the 3D viewer. Both need the `view` extra."""
