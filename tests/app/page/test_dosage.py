"""The dosage view, compared with the service's responses."""

import re

from playwright.sync_api import expect

from fibrecast.materials.sfrc.dosage import DOSAGE
from tests.support.browser import wait_for_result
from tests.support.page import approx_displayed


def test_dosage_for_three_fibres_with_note(user, api):
    user.open_link()
    user.follow_link("Find a dosage", "Fibre dosage")
    response = api("/sfrc/dosage", dict(DOSAGE.example))
    assert user.read_number("dosage_kg_m3") == response["dosage_kg_m3"]
    expected_trials = ", ".join(f"{trial['dosage_kg_m3']:g}" for trial in response["trial_mixes"])
    assert user.page.locator(".tile .value").first.inner_text() == expected_trials
    for row, option in zip(user.read_rows("options"), response["options"], strict=True):
        dosage = f"{option['dosage_kg_m3']:g}" if option["dosage_kg_m3"] else "None"
        assert (row[0], row[4]) == (option["name"], dosage)
        assert abs(int(row[1].strip("over %")) - 100 * option["min_steel_probability"]) < 3
    design = [approx_displayed(point["design_mpa"]) for point in response["tensile_laws"]["linear"]]
    assert [float(cell) for cell in user.read_rows("laws")[0][3:]] == design

    user.page.get_by_text("For the printed note").click()
    user.enter_values({"note.project": "Tunnel ring 12"})
    user.confirm_examples()
    note = user.read_note()
    for text in (
        *("Tunnel ring 12", "Characteristic cylinder strength 50 MPa", "Target class 4c"),
        *("4D 65/60", "CoV of 0.2", "Physical checks", response["tensile_laws"]["clause"]),
        *("Trial plan", response["model"]["version"]),
    ):
        assert text in note

    user.follow_link("Open the mix with", "Residual strength")
    assert user.read_text("mc2010_class") == response["options"][0]["prediction"]["mc2010_class"]


def test_mean_fr4_target_has_its_own_chart(user, api):
    fibre = "fibres.0.fibre_length_mm=60&fibres.0.aspect_ratio=65"
    user.open_link(f"dosage?fck_mpa=30&target_fr4_mpa=2.2&{fibre}")
    request = {"fck_mpa": 30, "target_fr4_mpa": 2.2, "fibre_length_mm": 60, "aspect_ratio": 65}
    assert user.read_number("dosage_kg_m3") == api("/sfrc/dosage", request)["dosage_kg_m3"]
    assert {level for _, level in user.read_curve("stage-4", "Target")} == {2.2}


def test_fibres_are_added_removed_and_ranked_by_price(user):
    user.open_link("dosage")
    user.confirm_examples()
    user.click_button("Remove Fibre 1")
    user.click_button("Add a fibre")
    expect(user.get_field("fibres.2.name")).to_be_focused()
    expect(user.get_message("fibres.2.fibre_length_mm")).to_contain_text(re.compile("required"))
    prices = {f"fibres.{n}.price_per_kg": price for n, price in enumerate(("9", "9", "0,5"))}
    fibre = {"fibres.2.fibre_length_mm": 60, "fibres.2.aspect_ratio": 80}
    user.enter_values(fibre | prices | {"target_class": "3b"})
    user.page.get_by_label("Rank fibres by").select_option("price")
    wait_for_result(user.page)
    assert user.read_text("fibre") == "Fibre 3"
    assert {row[0] for row in user.read_rows("options")} == {"3D 65/35", "4D 65/60", "Fibre 3"}
