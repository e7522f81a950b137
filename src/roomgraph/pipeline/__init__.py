"""The stages that make a graph of a scene. `build.build_graph` names them in order."""
