"""The mix view, compared with the service's responses."""

from fibrecast.materials.sfrc.predictor import SfrcPredictor
from tests.support.browser import wait_for_result
from tests.support.page import approx_displayed

PREDICT = "/sfrc/residual-strength"
MIX = dict(SfrcPredictor.example)
STAGES = {"fr1_mpa": 0.5, "fr2_mpa": 1.5, "fr3_mpa": 2.5, "fr4_mpa": 3.5}


def test_default_view_updates_while_typing(user, api):
    user.open_link()
    assert user.read_number("fr1_mpa") == approx_displayed(api(PREDICT, MIX)["fr1_mpa"]["value"])
    user.confirm_examples()
    user.get_field("dosage_kg_m3").select_text()
    user.page.keyboard.type("42,5")
    wait_for_result(user.page)

    mix = MIX | {"dosage_kg_m3": 42.5}
    response = api(f"{PREDICT}?include=nearest_tests", mix)
    assert user.read_text("mc2010_class") == response["mc2010_class"]
    for name in STAGES:
        assert user.read_number(name) == approx_displayed(response[name]["value"])
    for label, end in ("Prediction", "value"), ("90% interval", "upper"):
        assert user.read_curve("curve", label) == [
            (x, response[name][end]) for name, x in STAGES.items()
        ]
    assert user.read_curve("dosage", "fR1 tests") == [
        (test["inputs"]["dosage_kg_m3"], test["measured"]["fr1_mpa"])
        for test in response["nearest_tests"]
    ]
    dosage, strength = user.read_curve("dosage", "fR3")[3]
    assert strength == approx_displayed(
        api(PREDICT, mix | {"dosage_kg_m3": dosage})["fr3_mpa"]["value"]
    )
    short_fibre = {"fibre_length_mm": 35, "aspect_ratio": 65, "fibre_strength_mpa": 1345}
    comparison = api(PREDICT, mix | short_fibre)
    assert float(user.read_rows("fibres")[1][1][:4]) == approx_displayed(
        comparison["fr1_mpa"]["value"]
    )
