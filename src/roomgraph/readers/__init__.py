"""From a file or a folder to a scene. `registry` has the table of formats."""
