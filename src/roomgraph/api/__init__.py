"""The thin public classes and functions, above the layers that they call."""
