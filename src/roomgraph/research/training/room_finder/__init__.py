"""The network that says which neighbouring objects share a room."""
