"""Scenes and graphs as data, with the errors, limits and files that every layer shares."""
