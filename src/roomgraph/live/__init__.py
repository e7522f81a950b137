"""A graph that is kept current, and what differs between two graphs."""
