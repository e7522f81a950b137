"""Metrics and benchmarks, for any predictor."""
