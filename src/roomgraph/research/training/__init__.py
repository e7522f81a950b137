"""Training: a folder for each network. It needs the `train` extra."""
