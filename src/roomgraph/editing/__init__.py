"""Corrections: applying them, and carrying them over to a new graph."""
