"""Tuning the garbage collector, in processes that fibrecast owns."""

import gc

# Requests and responses are trees of many small objects, with no cycles to collect.
THRESHOLD = 20_000


def tune_garbage_collector() -> None:
    """Call once the models are open: the objects loaded by then are never collected."""
    gc.freeze()
    gc.set_threshold(THRESHOLD)
