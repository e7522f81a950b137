"""TB-HSU as published, and its baselines."""
