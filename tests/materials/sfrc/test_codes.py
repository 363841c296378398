"""Worked values of the fibre-concrete clauses."""

import pytest
from structuralcodes.codes import mc2010 as reference

from fibrecast.core.concrete import compute_mean_strength_mpa
from fibrecast.core.errors import InputError
from fibrecast.core.validation import Request
from fibrecast.materials.sfrc.codes import annex_l, en1990, en14651, mc2010

BEAMS = [3.1, 3.6, 4.0, 4.2, 4.5, 5.2]
TABLE_D1 = {  # n: kn with the CoV (known, unknown)
    1: (2.31, None),
    2: (2.01, None),
    3: (1.89, 3.37),
    4: (1.83, 2.63),
    5: (1.80, 2.33),
    6: (1.77, 2.18),
    8: (1.74, 2.00),
    10: (1.72, 1.92),
    20: (1.68, 1.76),
    30: (1.67, 1.73),
    10**6: (1.64, 1.64),
}


@pytest.mark.parametrize(
    ("load", "hsp", "strength"),
    [(1, 125, 0.32), (12.5, 125, 4), (12.5, 120, 4.34), (14, 125, 4.48)],
)
def test_flexural_strength(load, hsp, strength):
    assert en14651.compute_strength_mpa(load, 150, hsp, 500) == pytest.approx(strength, abs=5e-4)


@pytest.mark.parametrize("n", TABLE_D1)
def test_kn_matches_table_d1(n):
    known, unknown = TABLE_D1[n]
    assert en1990.compute_kn(n, cov_known=True) == pytest.approx(known, abs=0.02)
    if unknown:
        assert en1990.compute_kn(n, cov_known=False) == pytest.approx(unknown, abs=0.02)


def test_characteristic_values():
    result = en1990.compute_statistics(BEAMS, None, "lower")
    names = "mean_mpa", "sd_mpa", "kn", "normal_mpa", "lognormal_mpa", "characteristic_mpa"
    assert [result[name] for name in names] == pytest.approx(
        [4.1, 0.727, 2.177, 2.518, 2.740, 2.518], abs=1e-3
    )


def test_characteristic_values_with_known_cov():
    result = en1990.compute_statistics(BEAMS, 0.25, "lognormal")
    assert result["normal_mpa"] == pytest.approx(2.279, abs=1e-3)
    # The geometric mean is 4.0462, kn 1.7766 and sy 0.24622.
    assert result["characteristic_mpa"] == pytest.approx(2.613, abs=1e-3)


@pytest.mark.parametrize(
    ("fr1k", "fr3k", "model_code", "eurocode"),
    [
        (4.4, 3.8, "4b", "4.0c"),
        (3.0, 3.3, "3d", "3.0d"),
        (3.0, 3.299, "3c", "3.0c"),
        (0.1 + 0.7 + 0.2, 0.5, "1a", "1.0a"),
        (2.7, 2.0, "2.5b", "2.5b"),
        (3.7, 3.2, "3b", "3.5c"),
        (4.9, 2.3, None, "4.5a"),
        (12, 20, "8e", "8.0e"),
        (0.99, 1, None, None),
        (4, 1.99, None, None),
        (0, 0, None, None),
    ],
)
def test_classes(fr1k, fr3k, model_code, eurocode):
    classes = mc2010.classify_strengths(fr1k, fr3k), annex_l.classify_strengths(fr1k, fr3k)
    assert [each and each.name for each in classes] == [model_code, eurocode]


def test_annex_l_caps_strength_at_fraction_of_mean():
    result = annex_l.assess_strengths(3.2, 2.0, 4.1, 4.1)
    assert (result["fr1k_mpa"], result["fr3k_mpa"]) == pytest.approx((2.46, 2.0))
    assert (result["name"], result["name_without_cap"]) == ("2.0c", "3.0a")


def test_target_strengths_round_trip_to_class():
    assert mc2010.get_target_strengths("4.0C") == (4.0, 3.6)
    for strength in mc2010.STRENGTHS_MPA:
        for letter in mc2010.LETTERS:
            name = f"{strength:g}{letter}"
            assert mc2010.classify_strengths(*mc2010.get_target_strengths(name)).name == name


class Target(Request):
    target_class: mc2010.ClassName


def test_class_name_is_normalised():
    assert Target.parse({"target_class": "4.0C"}).target_class == "4c"


@pytest.mark.parametrize("name", ["", "4", "4f", "3.5c", "9a", "4c\n", "٤c", "c4"])
def test_invalid_class_name_is_rejected(name):
    with pytest.raises(InputError, match="target_class: a Model Code class is one of"):
        Target.parse({"target_class": name})


@pytest.mark.parametrize(
    ("strengths", "statuses"),
    [
        ((4.4, 3.8, 4.5), ["met", "met"]),
        ((4.4, 3.8, None), ["not checked", "met"]),
        ((2.2, 1.1, 5.5), ["not met", "not met"]),  # Both exactly on their limits.
        ((0, 0, 4.5), ["not met", "not met"]),
    ],
)
def test_minimum_requirements(strengths, statuses):
    assert [each["status"] for each in mc2010.check_minimum_requirements(*strengths)] == statuses


def test_minimum_requirements_include_ratios():
    values = [each["value"] for each in mc2010.check_minimum_requirements(4.4, 3.8, 4.5)]
    assert values == pytest.approx([0.98, 0.86], abs=5e-3)


def get_stresses(law, kind="characteristic_mpa"):
    return [point[kind] for point in law]


def test_tensile_laws():
    laws = mc2010.build_tensile_laws(4.4, 3.8, mc2010.LawFactors())
    assert laws["factors"] == {"wu_mm": 2.5, "gamma_f": 1.5, "orientation_factor": 1}
    assert get_stresses(laws["rigid_plastic"]) == pytest.approx([1.267, 1.267], abs=5e-4)
    assert get_stresses(laws["rigid_plastic"], "design_mpa") == pytest.approx(
        [0.844, 0.844], abs=5e-4
    )
    assert get_stresses(laws["linear"]) == pytest.approx([1.980, 1.020])


def test_linear_law_with_other_factors():
    factors = mc2010.LawFactors(wu_mm=1.5, gamma_f=1.2, orientation_factor=2)
    law = mc2010.build_tensile_laws(4.4, 3.8, factors)["linear"]
    assert get_stresses(law, "w_mm") == [0, 1.5]
    assert get_stresses(law) == pytest.approx([1.980, 1.404])
    assert get_stresses(law, "design_mpa") == pytest.approx([0.825, 0.585])


def test_annex_l_orientation_factor_cannot_double_the_stress():
    with pytest.raises(InputError, match=r"orientation_factor: 0\.5 is below the limit of 1"):
        mc2010.LawFactors.parse({"orientation_factor": 0.5})


def test_linear_law_is_never_negative():
    assert get_stresses(mc2010.build_tensile_laws(5, 1, mc2010.LawFactors())["linear"]) == [2.25, 0]


@pytest.mark.parametrize("fck", [12, 30, 50, 90])
def test_mean_strength_matches_structuralcodes(fck):
    assert compute_mean_strength_mpa(None, fck, None) == reference.fcm(fck)
