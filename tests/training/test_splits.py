import numpy as np
import pytest

from fibrecast.training import splits

GROUPS = np.repeat(list("abcdefg"), [9, 1, 2, 5, 3, 3, 4])


@pytest.mark.parametrize("scheme", splits.SCHEMES)
def test_series_are_held_out_once_and_only_random_split_leaks(scheme):
    masks = splits.SCHEMES[scheme](GROUPS)
    indices = np.arange(len(GROUPS))
    assert np.array_equal(splits.merge_folds(masks, [indices[mask] for mask in masks]), indices)
    assert any(set(GROUPS[mask]) & set(GROUPS[~mask]) for mask in masks) == ("leaks" in scheme)
