"""Classes, alarms and plant tests of a log, and the predictions that follow from them."""

from xml.etree import ElementTree

import numpy as np
import pytest
from pydantic import TypeAdapter

import fibrecast
from fibrecast.materials.sfrc.plant.report import render_plant_report
from fibrecast.materials.sfrc.plant.responses import PlantResponse
from tests.support.plant_logs import MIX, Scenario, build_rows

DROPPED_MPA = [7.6] * 30 + [4.5] * 6
FLOOR = {
    "name": "B",
    "fck_mpa": 30,
    "aspect_ratio": 65,
    "dosage_kg_m3": 30,
    "first_day": 1,
    "seed": 1,
}
FLOOR_MIX = MIX | {name: FLOOR[name] for name in FLOOR.keys() & MIX.keys()}


def predict_with_log(response, mix=MIX):
    return fibrecast.predict("sfrc", mix | {"plant_tests": response["plant_tests"]})


def list_codes(response):
    return [diagnostic["code"] for diagnostic in response["diagnostics"]]


def test_stable_mix_has_the_class_of_all_its_beams():
    rows = build_rows([6.0] * 20, target_class="4b")
    response = fibrecast.assess_plant(rows)
    TypeAdapter(PlantResponse).validate_python(response, extra="forbid")
    beams = [{name: row[name] for name in ("fr1_mpa", "fr3_mpa")} for row in rows]
    (mix,) = response["mixes"]
    assert (mix["name"], mix["n_beams"], mix["n_series"], mix["basis"]) == ("A", 120, 20, "overall")
    for period, sample in (mix["overall"], beams), (mix["latest"], beams[-60:]):
        series = fibrecast.characterise({"beams": sample})
        assert period["mc2010_class"] == series["mc2010_class"]
        assert period["fr1k_mpa"] == pytest.approx(series["fr1k_mpa"])
        assert period["margin_mpa"] == pytest.approx(series["fr1k_mpa"] - 4)
    assert (mix["mc2010_class"], mix["target_met"], response["alarms"]) == ("4c", True, [])


def test_drop_raises_an_alarm_and_sets_the_class_and_the_predictions():
    rows = build_rows(DROPPED_MPA, target_class="4c")
    response = fibrecast.assess_plant(rows)
    (alarm,), (mix,), (test,) = response["alarms"], response["mixes"], response["plant_tests"]
    onset = rows[180]["date"]
    assert (alarm["mix"], alarm["date"], alarm["since"], mix["changed_on"]) == ("A", *[onset] * 3)
    assert (mix["n_beams"], mix["mc2010_class"][0], mix["target_met"]) == (216, "3", False)
    assert mix["chart"]["alarm_indices"] == [30]
    assert {"strength_dropped", "target_missed"} <= set(list_codes(response))
    assert (test["n_series"], test["n_beams"]) == (6, 36)
    assert test["fr1_mpa"] == pytest.approx(
        np.mean([row["fr1_mpa"] for row in rows[180:]]), abs=1e-3
    )
    prediction = predict_with_log(response)
    assert prediction["fr1_mpa"]["value"] == pytest.approx(test["fr1_mpa"], rel=0.04)
    assert prediction["mc2010_class"][0] == "3"


def test_recovery_restores_the_class():
    response = fibrecast.assess_plant(build_rows(DROPPED_MPA + [7.6] * 6))
    assert (len(response["alarms"]), len(response["rises"])) == (1, 1)
    assert response["mixes"][0]["mc2010_class"] >= "4c"
    assert "strength_dropped" not in list_codes(response)


def test_two_high_series_do_not_raise_the_class():
    stable, high = (fibrecast.assess_plant(build_rows([5.0] * 30 + [last] * 2)) for last in (5, 9))
    assert high["rises"] == []
    assert high["mixes"][0]["mc2010_class"][0] == stable["mixes"][0]["mc2010_class"][0]


def build_single_series_mixes(factors, rng):
    """Return a log with a new mix in every series, at `factors` times the model."""
    rows = []
    for index, factor in enumerate(factors):
        dosage = {"dosage_kg_m3": float(rng.integers(20, 60))}
        level_mpa = factor * fibrecast.predict("sfrc", MIX | dosage)["fr1_mpa"]["value"]
        seed = rng.integers(10**6)
        rows += build_rows([level_mpa], name=f"M{index}", first_day=index, seed=seed, **dosage)
    return rows


def test_drop_is_found_in_a_log_whose_every_mix_is_new():
    rows = build_single_series_mixes([1.2] * 30 + [0.8] * 3, np.random.default_rng(0))
    response = fibrecast.assess_plant(rows)
    assert [alarm["since"] for alarm in response["alarms"]] == [rows[180]["date"]]
    ratio = (
        predict_with_log(response)["fr1_mpa"]["value"]
        / fibrecast.predict("sfrc", MIX)["fr1_mpa"]["value"]
    )
    assert ratio == pytest.approx(0.8, abs=0.1)


def test_model_error_of_new_mixes_rarely_raises_an_alarm():
    rng = np.random.default_rng(0)
    rows = build_single_series_mixes(np.exp(0.2 * rng.standard_normal(800)), rng)
    assert len(fibrecast.assess_plant(rows)["alarms"]) < 800 / 200


def test_mix_that_is_unchanged_after_another_mixs_drop_keeps_its_level():
    response = fibrecast.assess_plant(build_rows(DROPPED_MPA) + build_rows([4.0] * 36, **FLOOR))
    assert [alarm["mix"] for alarm in response["alarms"]] == ["A"]
    assert response["plant_tests"][1]["fr1_mpa"] == pytest.approx(4, rel=0.06)


def test_mix_that_is_untested_since_a_drop_is_lowered_by_it():
    response = fibrecast.assess_plant(build_rows(DROPPED_MPA) + build_rows([4.0] * 25, **FLOOR))
    assert "mix_untested_since_drop" in list_codes(response)
    fr1_mpa = predict_with_log(response, FLOOR_MIX)["fr1_mpa"]["value"]
    assert fr1_mpa == pytest.approx(4 * 4.5 / 7.6, rel=0.1)


@pytest.mark.parametrize("beam_cov", [0.12, 0.31])
@pytest.mark.parametrize("level_mpa", [2.5, 6.0, 11.0])
def test_prediction_has_the_plants_level_and_scatter(level_mpa, beam_cov):
    scenario = Scenario(beam_cov=beam_cov, batch_cov=0.0)
    response = fibrecast.assess_plant(build_rows([level_mpa] * 40, scenario=scenario))
    prediction, latest = predict_with_log(response), response["mixes"][0]["latest"]
    assert prediction["inputs"]["beam_cov"] == pytest.approx(beam_cov, rel=0.12)
    mean_mpa = latest["strengths"]["fr1_mpa"]["mean_mpa"]
    assert prediction["fr1_mpa"]["value"] == pytest.approx(mean_mpa, rel=0.045)


def test_few_similar_beams_do_not_narrow_the_scatter():
    response = fibrecast.assess_plant(build_rows([6.0], scenario=Scenario(beam_cov=0.03)))
    assert response["plant_tests"][0]["beam_cov"] == 0.2


def test_shared_name_with_two_dosages_is_not_pooled():
    rows = build_rows([7.0] * 8) + build_rows([4.0] * 8, first_day=70, dosage_kg_m3=20)
    response = fibrecast.assess_plant(rows)
    assert [(mix["name"], mix["n_beams"]) for mix in response["mixes"]] == [("A", 48)] * 2
    assert len({mix["label"] for mix in response["mixes"]}) == 2
    assert (response["alarms"], "mix_name_shared" in list_codes(response)) == ([], True)


def test_measured_concrete_strength_and_dosage_do_not_split_a_mix():
    rng, rows = np.random.default_rng(0), build_rows([6.0] * 20, fck_mpa=None)
    for row in rows:
        row |= {"fc_mpa": rng.normal(58, 5), "dosage_kg_m3": rng.normal(40, 2)}
    (test,) = fibrecast.assess_plant(rows)["plant_tests"]
    assert (test["fc_mpa"], test["dosage_kg_m3"]) == pytest.approx((58, 40), rel=0.04)


def test_row_order_does_not_matter():
    rows = build_rows(DROPPED_MPA)
    forward, backward = fibrecast.assess_plant(rows), fibrecast.assess_plant(rows[::-1])
    assert (backward["alarms"], backward["plant_tests"]) == (
        forward["alarms"],
        forward["plant_tests"],
    )


def test_rare_zero_strength_does_not_remove_the_class():
    rows = build_rows([6.5] * 40)
    rows[20]["fr3_mpa"] = 0
    assert fibrecast.assess_plant(rows)["mixes"][0]["mc2010_class"] == "4c"


@pytest.mark.parametrize(
    "rows",
    [
        build_rows([6.0])[:1],
        build_rows([0.0] * 5),
        build_rows([6.0] * 10 + [0.0] * 3),
        build_rows([0.3] * 3, dosage_kg_m3=0),
        [row | {"fr3_mpa": None} for row in build_rows([6.0] * 4)],
    ],
)
def test_degenerate_log_has_a_reason_in_place_of_a_class(rows):
    response = fibrecast.assess_plant(rows, target_class="2b")
    assert response["mixes"][0]["mc2010_class"] is None
    assert response["mixes"][0]["reason"]
    assert not response["mixes"][0]["target_met"]
    assert "<svg" in render_plant_report(response)


def test_plant_tests_are_the_200_most_recent_mixes():
    rows = [
        row
        for index in range(205)
        for row in build_rows([5.0], name=f"M{index}", first_day=-index, fck_mpa=20 + index / 4)
    ]
    response = fibrecast.assess_plant(rows)
    assert [test["fc_mpa"] for test in response["plant_tests"]] == [28 + n / 4 for n in range(200)]
    assert "plant_tests_limited" in list_codes(response)


def test_report_has_a_chart_with_the_alarm_and_escapes_names():
    name = "<script>alert(1)</script>"
    html = render_plant_report(fibrecast.assess_plant(build_rows(DROPPED_MPA, name=name)))
    assert "<script" not in html
    chart = ElementTree.fromstring(html[html.index("<svg") : html.index("</svg>") + len("</svg>")])
    assert name in chart.get("aria-label")
    (alarm,) = chart.findall("path[@class='alarm']")
    means = chart.find("g").findall("polyline")[-1].get("points").split()
    x, y = np.array([point.split(",") for point in means], float).T
    assert alarm.get("d").startswith(f"M{x[30]} ")
    assert y[30:].min() > y[:30].max()
