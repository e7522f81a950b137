"""Correcting a graph."""
