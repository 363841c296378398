"""Properties that hold for any accepted input and any weights."""

import numpy as np
import pytest

from fibrecast.training.frp.audit import count_violations
from tests.support.wraps import (
    build_request,
    predict_ratios,
    randomise_weights,
    replace_fields,
    sample_requests,
)

ITEMS = sample_requests(120, seed=1)


@pytest.fixture(scope="module", params=["trained", 1, 2, 3, 4])
def predictor(request, frp_predictor):
    return (
        frp_predictor
        if request.param == "trained"
        else randomise_weights(frp_predictor, request.param)
    )


def test_estimates_are_finite_ordered_and_at_least_one(predictor):
    predictions = predictor.predict(sample_requests(2000, seed=2))
    assert np.isfinite([predictions.lower, predictions.upper]).all()
    assert (predictions.lower[:, :2] >= 1).all()
    assert (predictions.lower <= predictions.value).all()
    assert (predictions.value <= predictions.upper).all()
    assert predictions.passed[:, :3].all()


@pytest.mark.parametrize(
    "remove_confinement",
    [
        lambda item: {"frp_thickness_mm": 0},
        lambda item: {"clear_spacing_mm": 2 * item.diameter_mm},
        lambda item: {"clear_spacing_mm": 3.9 * item.diameter_mm},
    ],
    ids=["no FRP", "strips 2D apart", "strips nearly 4D apart"],
)
def test_zero_confinement_gives_exactly_one(predictor, remove_confinement):
    predictions = predictor.predict(
        [replace_fields(item, **remove_confinement(item)) for item in ITEMS]
    )
    assert (np.array([predictions.value, predictions.lower, predictions.upper])[..., :2] == 1).all()


@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("frp_thickness_mm", [0, *np.geomspace(0.01, 50, 30)]),
        ("frp_modulus_gpa", np.geomspace(1, 1000, 30)),
        ("coupon_strain", np.geomspace(0.001, 0.1, 30)),
        ("strip_width_mm", np.geomspace(2, 5000, 30)),
        ("clear_spacing_mm", [*np.geomspace(20000, 0.1, 40), 0]),
    ],
)
def test_more_confinement_never_lowers_ratios(predictor, field, values):
    items = [item.model_copy(update={field: float(v)}) for item in ITEMS for v in values]
    swept = predict_ratios(predictor, items).reshape(len(ITEMS), len(values), 2)
    assert (swept[:, 1:] >= swept[:, :-1] * (1 - 1e-6)).all()
    assert (swept[:, -1] > swept[:, 0]).any()


def test_estimates_are_continuous_as_spacing_reaches_zero(predictor):
    near, closed = (
        predictor.predict([replace_fields(item, clear_spacing_mm=gap) for item in ITEMS])
        for gap in (1e-7, 0)
    )
    for bound in "value", "lower", "upper":
        np.testing.assert_allclose(getattr(near, bound), getattr(closed, bound), rtol=1e-5)


def test_trained_tree_steps_are_under_one_percent(frp_predictor):
    swept = predict_ratios(
        frp_predictor,
        [build_request(frp_thickness_mm=t) for t in np.geomspace(0.01, 2, 3000).tolist()],
    )
    assert np.diff(np.log(swept), axis=0).max() < 0.01


def test_audit_finds_no_violation_in_model(predictor):
    counts = count_violations(lambda items: predict_ratios(predictor, items), ITEMS)
    assert set(counts.values()) == {0}


def test_audit_detects_each_violation():
    def predict_unphysically(items):
        return np.array(
            [
                [
                    0.5 - item.frp_thickness_mm - (item.strip_width_mm or 0) / 100,
                    1 + (item.clear_spacing_mm or 0) + bool(item.clear_spacing_mm),
                ]
                for item in items
            ]
        )

    assert set(count_violations(predict_unphysically, [build_request()] * 3).values()) == {3}
