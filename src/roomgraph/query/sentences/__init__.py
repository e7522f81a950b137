"""Sentences that pick an object or a room by its relations to others."""
