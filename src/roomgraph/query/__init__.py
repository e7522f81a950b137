"""Using a graph: search, text for people and for language models, and questions."""
