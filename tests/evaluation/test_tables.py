"""Reading tables of tests: laboratories, replicates and excluded rows."""

import pytest

from fibrecast.core.errors import InputError, TooLargeError
from fibrecast.evaluation.frp import PROTOCOL
from fibrecast.evaluation.tables import load_tests
from tests.support.training import CYLINDER_TEST, build_table


def load_rows(rows, max_series=100):
    return load_tests(PROTOCOL, [build_table(rows)], max_series)


def load_studies(studies):
    return load_rows(
        [CYLINDER_TEST | {"study": study, "fco_mpa": 30 + i} for i, study in enumerate(studies)]
    )


def test_spellings_of_one_name_are_one_laboratory():
    studies = ["Müller et al. 2001", "MU\u0308LLER et al (2001)", "Muller  et al., 2001", "Wu 2001"]
    assert list(load_studies(studies).data.groups) == [studies[0]] * 3 + ["Wu 2001"]


def test_unnamed_row_among_named_rows_is_excluded():
    tests = load_studies(["Wu 2001", "", "〃"])
    assert list(tests.data.groups) == ["Wu 2001"]
    assert [excluded["row"] for excluded in tests.excluded_rows] == [3, 4]


def test_table_without_names_is_one_laboratory():
    assert list(load_studies(["", ""]).data.groups) == ["unnamed", "unnamed"]


def test_replicates_are_averaged():
    data = load_rows([CYLINDER_TEST | {"fcc_mpa": fcc} for fcc in (50, 60)]).data
    assert data.row_counts.tolist() == [2]
    assert data.measured[0, 0] == pytest.approx(55 / 30.1)


def test_copy_under_another_laboratory_is_excluded():
    tests = load_rows([CYLINDER_TEST | {"group": group} for group in ("first", "second")])
    assert list(tests.data.groups) == ["first"]
    assert [excluded["row"] for excluded in tests.excluded_rows] == [3]


def test_error_names_field_when_all_rows_are_invalid():
    with pytest.raises(InputError, match="row 2 is excluded: fco_mpa"):
        load_rows([CYLINDER_TEST | {"fco_mpa": 4000}])


def test_series_limit_is_enforced():
    with pytest.raises(TooLargeError):
        load_rows([CYLINDER_TEST | {"fco_mpa": fco} for fco in (30, 31, 32)], max_series=2)
