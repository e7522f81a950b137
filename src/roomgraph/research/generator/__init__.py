"""Invented rooms and buildings, with their labels: written rooms are mixed, placed, and seen as by a scanner."""
