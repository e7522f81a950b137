"""From frames of detections to lasting objects."""
