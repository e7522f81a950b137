"""The floor plan as a picture, and the colours that every picture shares."""
