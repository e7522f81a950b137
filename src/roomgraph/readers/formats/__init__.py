"""One module a format. `readers.registry` lists them."""
