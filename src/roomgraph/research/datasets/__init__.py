"""Rooms with true labels, to train on and to score against."""
