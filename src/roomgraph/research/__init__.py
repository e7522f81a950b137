"""Data sets, scoring, training and timing. The product imports none of it; only the command line does."""
