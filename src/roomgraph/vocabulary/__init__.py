"""From a label's words to a thing."""
