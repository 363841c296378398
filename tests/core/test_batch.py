"""Whole columns, compiled rows and the rules on floats all give the same results."""

import gc
import weakref

import numpy as np
import pytest

from fibrecast.core.batch import RequestBatch
from fibrecast.core.errors import InputError
from fibrecast.core.fields import get_scalar_fields
from fibrecast.storage.loader import open_predictor
from fibrecast.storage.store import BUNDLED_STORE

ALTERNATIVES = {
    "sfrc": {
        "fck_mpa": 37,
        "fc_cube_mpa": 56,
        "fibre_diameter_mm": 0.75,
        "volume_fraction_pct": 0.38,
        "fibre_shape": "hooked-end",
        "beam_cov": 0.1,
        "flk_mpa": 5,
    },
    "frp": {
        "fck_mpa": 24,
        "frp_strength_mpa": 3450,
        "hoop_rupture_strain": 0.009,
        "strain_efficiency": 0.6,
        "eco": 0.002,
        "plies": 2,
        "ply_thickness_mm": 0.167,
        "strip_width_mm": 50,
        "clear_spacing_mm": 0,
    },
}


@pytest.fixture(params=ALTERNATIVES)
def predictor(request):
    return open_predictor(request.param, BUNDLED_STORE)


def generate_rows(predictor, row_count):
    """Return the example with fields added, removed and scaled at random. Many are invalid."""
    rng, fields = np.random.default_rng(0), get_scalar_fields(predictor.request)
    rows = []
    for _ in range(row_count):
        row = {name: value for name, value in predictor.example.items() if rng.random() < 0.93}
        row |= {name: v for name, v in ALTERNATIVES[predictor.name].items() if rng.random() < 0.12}
        for name in [name for name in row if rng.random() < 0.15]:
            if fields[name].type is str:
                row[name] = str(rng.choice([*fields[name].choices, "unknown"]))
            else:
                row[name] = row[name] * float(rng.choice([0, 0.02, 0.7, 1.25, 2, 6, -1, np.inf]))
                if np.isnan(row[name]):
                    row[name] = 0
                if fields[name].type is int and float(row[name]).is_integer():
                    row[name] = int(row[name])
        rows.append(row)
    return rows


def build_batch(predictor, rows):
    arrays = {
        name: np.array([row.get(name, "") for row in rows], object)
        if field.type is str
        else np.array([row.get(name) for row in rows], float)
        for name, field in get_scalar_fields(predictor.request).items()
        if any(name in row for row in rows)
    }
    return RequestBatch.from_columns(predictor.request, arrays, len(rows))


def is_rejected(predictor, row):
    try:
        predictor.parse_request(row)
    except InputError:
        return True
    return False


@pytest.mark.parametrize("block_size", [1, 2, 2000])
def test_column_validation_rejects_the_same_rows_as_parsing(predictor, block_size):
    rows = generate_rows(predictor, max(block_size, 300))
    expected = [is_rejected(predictor, row) for row in rows]
    blocks = [rows[start : start + block_size] for start in range(0, len(rows), block_size)]
    invalid = [predictor.find_invalid_rows(build_batch(predictor, block)) for block in blocks]
    assert 0.2 < np.mean(expected) < 0.9
    assert np.concatenate(invalid).tolist() == expected


def test_compiled_checks_reject_the_same_rows_as_the_rules(predictor, monkeypatch):
    rows = generate_rows(predictor, 1000)
    compiled = [is_rejected(predictor, row) for row in rows]
    monkeypatch.setattr(predictor.request, "has_compiled_checks", False)
    assert [is_rejected(predictor, row) for row in rows] == compiled


@pytest.mark.parametrize("has_sections", [False, True])
def test_compiled_responses_equal_those_of_the_rules(predictor, has_sections):
    include = predictor.optional_sections if has_sections else ()
    rows = [row for row in generate_rows(predictor, 400) if not is_rejected(predictor, row)]
    for request in map(predictor.parse_request, rows):
        (compiled,) = predictor.predict_responses([request], include)
        assert repr(compiled) == repr(predictor.predict_uncompiled(request, include))


def test_subclass_does_not_inherit_compiled_checks(predictor):
    class Subclass(predictor.request):
        pass

    assert predictor.request.has_compiled_checks
    assert not Subclass.has_compiled_checks


def test_compiled_predictor_is_freed_without_the_garbage_collector(predictor):
    copy, request = (
        type(predictor)(predictor.model),
        predictor.parse_request(dict(predictor.example)),
    )
    reference = weakref.ref(copy)
    gc.disable()
    try:
        copy.predict_responses([request], predictor.optional_sections)
        del copy
        assert reference() is None
    finally:
        gc.enable()


def test_responses_share_no_mutable_part(predictor):
    def list_containers(value):
        if not isinstance(value, dict | list):
            return []
        children = value.values() if isinstance(value, dict) else value
        return [value, *(each for child in children for each in list_containers(child))]

    request = predictor.parse_request(dict(predictor.example))
    responses = predictor.predict_responses([request, request], predictor.optional_sections)
    containers = list_containers(responses)
    assert len(set(map(id, containers))) == len(containers) > 40


def test_result_columns_match_single_responses(predictor):
    rows = generate_rows(predictor, 500)
    batch = build_batch(predictor, rows)
    is_valid = ~predictor.find_invalid_rows(batch)
    columns = predictor.build_result_columns(predictor.predict(batch.select_rows(is_valid)))
    requests = [predictor.parse_request(rows[row]) for row in np.flatnonzero(is_valid)]
    batched = predictor.predict_responses(requests)
    for index, request in enumerate(requests):
        (response,) = predictor.predict_responses([request])
        assert batched[index]["diagnostics"] == response["diagnostics"]
        assert batched[index]["checks"] == response["checks"]
        for name, column in columns.items():
            field, _, bound = name.rpartition("_") if name not in response else (name, "", "value")
            expected = response[field]
            if isinstance(expected, dict):
                expected = pytest.approx(expected[bound], abs=2e-3)
            elif name == "warnings":
                expected = " ".join(expected)
            elif name == "class_probability":
                expected = pytest.approx(
                    np.nan if expected is None else expected, 2e-3, nan_ok=True
                )
            assert column[index] == ("" if expected is None else expected), name
