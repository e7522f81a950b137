"""From labelled points to objects."""
