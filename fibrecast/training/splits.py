"""Splitting schemes. Each returns one mask of held-out series for each fold."""

from collections.abc import Callable

import numpy as np
from sklearn.model_selection import GroupKFold, KFold

from fibrecast.core.arrays import Flags, Floats, Labels
from fibrecast.core.validation import Request
from fibrecast.evaluation.dataset import Dataset

# With more laboratories, several share a fold, so that training time is linear in the table.
MAX_FOLDS = 25


def split_grouped(groups: Labels, fold_count: int = 5) -> list[Flags]:
    """Return folds of similar size that never split a laboratory; none for one laboratory."""
    fold_count = min(fold_count, len(set(groups)))
    return _build_masks(GroupKFold(fold_count), len(groups), groups) if fold_count > 1 else []


def split_by_laboratory(groups: Labels) -> list[Flags]:
    """Return leave-one-laboratory-out folds."""
    return split_grouped(groups, MAX_FOLDS)


def split_randomly(groups: Labels) -> list[Flags]:
    """Return five folds that ignore laboratories, and therefore leak correlated series."""
    splitter = KFold(min(5, len(groups)), shuffle=True, random_state=0)
    return _build_masks(splitter, len(groups), None)


PRIMARY_SCHEME = "one laboratory out"
SCHEMES: dict[str, Callable[[Labels], list[Flags]]] = {
    PRIMARY_SCHEME: split_by_laboratory,
    "five grouped folds": split_grouped,
    "random split (leaks)": split_randomly,
}


def cross_predict[R: Request](
    data: Dataset[R], folds: list[Flags], fit_predict: Callable[[Dataset[R], Dataset[R]], Floats]
) -> Floats:
    """Predict each fold from the others: the inner loop of tuning and calibration."""
    return merge_folds(folds, [fit_predict(data.take(~mask), data.take(mask)) for mask in folds])


def merge_folds(folds: list[Flags], fold_rows: list[Floats]) -> Floats:
    """Concatenate `fold_rows` in dataset order."""
    indices = np.concatenate([np.flatnonzero(mask) for mask in folds])
    return np.concatenate(fold_rows)[np.argsort(indices)]


def _build_masks(splitter: KFold, series_count: int, groups: Labels | None) -> list[Flags]:
    indices = np.arange(series_count)
    return [np.isin(indices, held_out) for _, held_out in splitter.split(indices, groups=groups)]
