"""The paper's experiments: their protocol, running them, and the report."""
