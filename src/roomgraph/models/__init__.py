"""A model: word vectors, the room network, the room finder and the search, all run as ONNX."""
