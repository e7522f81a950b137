"""The networks that say where a thing is kept."""
