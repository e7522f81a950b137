"""Boxes, frames, outlines and walls. Lengths are metres, and z is up."""
