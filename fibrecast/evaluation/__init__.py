"""Scoring predictions against tests: shared by `fibrecast evaluate` and by training."""
