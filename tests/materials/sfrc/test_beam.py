"""One beam, from each form of input to its strengths."""

import numpy as np
import pytest

from fibrecast.core.errors import InputError
from fibrecast.materials.sfrc.beam import MAX_RECORD_POINTS, Beam
from fibrecast.materials.sfrc.codes import en14651
from fibrecast.materials.sfrc.load_record import find_restarts
from tests.support.beams import CMOD_MM, LOAD_KN, RECORD_STRENGTHS, build_record, sample_record

CMOD, LOAD = sample_record(0.002)


def evaluate_beam(fields):
    """Return the strengths, and the codes of the diagnostics other than assumed sizes."""
    result = Beam.parse(fields).result
    codes = [each["code"] for each in result.diagnostics if each["code"] != "beam_size_assumed"]
    return result.strengths_mpa, codes


@pytest.mark.parametrize(
    "fields",
    [
        RECORD_STRENGTHS,
        {"fl_kn": 14, "f1_kn": 12.5, "f2_kn": 13, "f3_kn": 12, "f4_kn": 11},
        RECORD_STRENGTHS | {"f1_kn": 12.6, "width_mm": 151},
        build_record(),
        build_record(CMOD, -LOAD),
        build_record(-CMOD, LOAD),
        build_record(CMOD * 155 / 150, LOAD) | {"gauge_distance_mm": 5},
        {
            "deflection_mm": np.where(CMOD > 0.05, 0.85 * CMOD + 0.04, CMOD).tolist(),
            "load_kn": LOAD.tolist(),
        },
    ],
)
def test_input_forms_give_equal_strengths(fields):
    assert evaluate_beam(fields) == (pytest.approx(RECORD_STRENGTHS), [])


@pytest.mark.parametrize(
    ("cmod_mm", "load_kn"),
    [
        pytest.param(CMOD + 0.045, LOAD, id="offset"),
        pytest.param(12.3 - CMOD, -LOAD, id="reversed with offset"),
        pytest.param(CMOD[20:] + 0.7, LOAD[20:], id="logged from a preload"),
        pytest.param(np.r_[-3, -3, 1.2, CMOD + 1.2], np.r_[0, 0, 0, LOAD], id="attached late"),
        pytest.param(np.r_[2, 2.001, CMOD[5:] + 0.3], np.r_[0, 0.4, LOAD[5:]], id="tared late"),
    ],
)
def test_gauge_is_zeroed_at_start_of_loading(cmod_mm, load_kn):
    expected = pytest.approx(RECORD_STRENGTHS, abs=1e-3), ["gauge_zeroed"]
    assert evaluate_beam(build_record(cmod_mm, load_kn)) == expected


@pytest.mark.parametrize("seed", range(5))
def test_noise_and_unloading_cycle_do_not_change_strengths(seed):
    generator = np.random.default_rng(seed)
    index = np.searchsorted(CMOD, 1.6)
    cycle_mm, cycle_kn = np.linspace(1.6, 1.3, 50), np.linspace(LOAD[index], 0, 50)
    cmod_mm = np.r_[CMOD[:index], cycle_mm, cycle_mm[::-1], CMOD[index:], 3.4, 0]
    load_kn = np.r_[LOAD[:index], cycle_kn, cycle_kn[::-1], LOAD[index:], 0, 0]
    cmod_mm += generator.normal(0, 0.002, cmod_mm.size)
    load_kn += generator.normal(0, 0.03, load_kn.size)
    strengths_mpa, _ = evaluate_beam(build_record(cmod_mm, load_kn))
    assert strengths_mpa == pytest.approx(RECORD_STRENGTHS, abs=0.04)


def test_loads_use_beam_sizes():
    assert evaluate_beam({"f1_kn": 12.5, "hsp_mm": 120})[0] == pytest.approx(
        {"fr1_mpa": 4.3403}, 1e-4
    )
    expected = pytest.approx({"fr1_mpa": 6}), ["nonstandard_beam_size"]
    assert evaluate_beam({"f1_kn": 12.5, "width_mm": 100}) == expected


def test_broken_beam_counts_as_zero():
    strengths_mpa, codes = evaluate_beam(build_record([*CMOD_MM[:6], 1.2], [*LOAD_KN[:6], 0.2]))
    assert (list(strengths_mpa.values()), codes) == ([4.48, 4, 0, 0, 0], ["beam_broke"])


def test_beam_unloaded_early_has_no_later_strengths():
    strengths_mpa, codes = evaluate_beam(build_record([*CMOD_MM[:7], 1.2], [*LOAD_KN[:7], 0]))
    assert (list(strengths_mpa), codes) == (["fl_mpa", "fr1_mpa", "fr2_mpa"], ["record_ends_early"])


def test_record_must_reach_4_mm():
    expected = pytest.approx(RECORD_STRENGTHS), ["record_ends_early"]
    assert evaluate_beam(build_record(CMOD_MM[:-1], LOAD_KN[:-1])) == expected


@pytest.mark.parametrize(("min_load_kn", "codes"), [(3.7, ["unstable_test"]), (3.8, [])])
def test_load_under_30_percent_of_f1_indicates_instability(min_load_kn, codes):
    load_kn = [*LOAD_KN[:4], min_load_kn, *LOAD_KN[5:]]
    assert evaluate_beam(build_record(CMOD_MM, load_kn))[1] == codes


def test_gap_after_peak_takes_lower_load():
    record = build_record([0, 0.02, 0.04, 0.9, 1.5, 2.5, 3.5, 4], [0, 10, 14, 5, 5, 5, 5, 5])
    strengths_mpa, codes = evaluate_beam(record)
    assert (strengths_mpa["fr1_mpa"], codes) == (pytest.approx(1.6), ["record_gap"])


@pytest.mark.parametrize(
    "record",
    [
        build_record([0, *CMOD_MM[4:]], [0, *LOAD_KN[4:]]),
        build_record([0, 0.04, 0.2, *CMOD_MM[5:]], [0, 3, 14, *LOAD_KN[5:]]),
    ],
)
def test_unresolved_first_peak_withholds_fl(record):
    strengths_mpa, codes = evaluate_beam(record)
    assert ("fl_mpa" in strengths_mpa, strengths_mpa["fr1_mpa"]) == (False, 4)
    assert codes == ["fl_not_readable"]


def test_restart_is_found_after_complete_and_broken_beams():
    broken_mm, broken_kn = [0, 0.04, 0.5, 0.8, 1.2], [0, 14, 5, 2, 0.1]
    cmod_mm, load_kn = np.r_[CMOD, broken_mm, CMOD + 0.1], np.r_[LOAD, broken_kn, LOAD]
    assert find_restarts(cmod_mm, load_kn) == [len(CMOD), len(CMOD) + 5]


@pytest.mark.parametrize(
    ("initial_step_s", "later_step_s", "expected"), [(0.2, 1, True), (1, 1, False), (0.1, 2, False)]
)
def test_sampling_rate_of_clause_8_2(initial_step_s, later_step_s, expected):
    time_s = np.r_[np.arange(0, 120, initial_step_s), np.arange(120, 1300, later_step_s)]
    assert en14651.meets_sampling_rate(time_s) is expected


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"name": "B1"}, "fr1_mpa: strengths, loads"),
        ({"fr1_mpa": -1}, "fr1_mpa: -1 is below"),
        ({"fr1_mpa": 4.3, "f1_kn": 12.5}, "fr1_mpa: 4.3 MPa disagrees with f1_kn"),
        ({"fr1_mpa": 4, "f1_kn": 12.5, "hsp_mm": 110}, "fr1_mpa: 4 MPa disagrees with f1_kn"),
        (build_record() | {"f3_kn": 9}, "f3_kn: cannot be combined"),
        (build_record() | {"deflection_mm": CMOD_MM}, "deflection_mm: cannot be combined"),
        ({"deflection_mm": CMOD_MM, "load_kn": LOAD_KN, "span_mm": 400}, "deflection_mm: EN 14651"),
        ({"f1_kn": 12500}, "f1_kn: .* newtons"),
        ({"f1_kn": 12.5, "hsp_mm": 25}, "f1_kn: gives fr1_mpa = 100"),
        ({"cmod_mm": CMOD_MM}, "load_kn: .* must be equal"),
        ({"load_kn": LOAD_KN}, "cmod_mm: .* must be equal"),
        (build_record([1, 2, 3], [9, 9, 9]), "cmod_mm: .* zero is unknown"),
        (build_record([0, 1], [0, 0]), "cmod_mm: load_kn is 0 throughout"),
        (build_record(CMOD / 1000, LOAD), "cmod_mm: .* unit is mm"),
        (build_record([0, 0.04, 3, 0.06, 4], [0, 14, 14, 14, 5]), "cmod_mm: .* index 2 jumps"),
        (build_record(CMOD_MM * 2, LOAD_KN * 2), "cmod_mm: a second test starts at index 10"),
        ({"cmod_mm": [0] * (MAX_RECORD_POINTS + 1)}, "cmod_mm: .* at most"),
    ],
)
def test_invalid_beam_names_field_and_cause(fields, message):
    with pytest.raises(InputError, match=f"^{message}"):
        Beam.parse(fields)


@pytest.mark.parametrize(("resting_kn", "is_reported"), [(0.1, False), (1.0, True)])
def test_resting_load_is_reported(resting_kn, is_reported):
    record = build_record(np.r_[0, 0, CMOD], np.r_[0, 0, LOAD] + resting_kn)
    assert ("preload_assumed" in evaluate_beam(record)[1]) == is_reported
