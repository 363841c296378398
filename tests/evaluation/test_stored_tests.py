"""Which series of two tables are the same test."""

import pytest

from fibrecast.evaluation.frp import PROTOCOL
from fibrecast.evaluation.stored_tests import NO_MATCH, match_series
from fibrecast.evaluation.tables import load_tests
from tests.support.training import CYLINDER_TEST, build_table


@pytest.mark.parametrize(
    ("test_id", "changes", "expected"),
    [
        ("", {"diameter_mm": 152, "ecc": ""}, 0),
        ("", {"frp_thickness_mm": 0.4}, 0),
        ("C1", {"fcc_mpa": 58}, 0),
        ("", {"fcc_mpa": 58}, NO_MATCH),
        ("", {"frp_thickness_mm": 0.4, "ecc": ""}, NO_MATCH),
    ],
    ids=["rounded", "corrected input", "corrected result", "new batch", "equal result by chance"],
)
def test_match_series(test_id, changes, expected):
    original = CYLINDER_TEST | {"id": test_id}
    data, reference = (
        load_tests(PROTOCOL, [build_table([row])], 1).data for row in (original | changes, original)
    )
    assert match_series(PROTOCOL, data, reference).tolist() == [expected]
