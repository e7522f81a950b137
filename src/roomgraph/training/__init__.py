"""Training, and the paper's experiments. Needs the `train` extra."""
