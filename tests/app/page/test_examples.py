"""Unconfirmed example values reach neither a calculation note nor a code value."""

import pytest
from playwright.sync_api import expect

NO_NOTE = "No calculation note"


def test_example_has_no_note_until_confirmed_in_print_dialog(user):
    user.open_link("mix")
    user.page.evaluate("window.print = () => { window.printed = true; }; null")
    assert NO_NOTE in user.read_note()
    assert "MPa" not in user.read_note()

    user.click_button("Print calculation note")
    expect(user.page.get_by_role("dialog")).to_contain_text("1225 MPa")
    user.click_button("Cancel")
    assert NO_NOTE in user.read_note()

    user.click_button("Print calculation note")
    user.click_button("Confirm and print")
    user.page.wait_for_function("() => window.printed")
    assert "Wire strength 1225 MPa" in user.read_note()


@pytest.mark.parametrize("view", ["wrap", "design"])
def test_changing_diameter_discards_example_code_inputs(user, view):
    user.open_link(view)
    user.enter_values({"diameter_mm": 300})
    expect(user.get_field("design.fck_mpa")).to_have_value("")
    assert "MPa" not in user.read_note()

    user.confirm_examples()
    note = user.read_note()
    assert "300 mm" in note
    assert "22 MPa" not in note
    assert "factor CE" not in note


def test_code_inputs_are_not_sent_with_unconfirmed_values(user):
    user.open_link("wrap")
    with user.page.expect_request("**/frp/confinement*") as mixed:
        user.enter_values({"design.fck_mpa": 25})
    with user.page.expect_request("**/frp/confinement*") as confirmed:
        user.confirm_examples()
    assert "design" not in mixed.value.post_data_json
    assert confirmed.value.post_data_json["design"]["fck_mpa"] == 25


def test_editing_mix_discards_comparison_fibres_and_hides_code_values(user):
    user.open_link("mix")
    user.get_field("dosage_kg_m3").select_text()
    user.page.keyboard.type("42")
    expect(user.get_field("dosage_kg_m3")).to_have_value("42")
    expect(user.get_panel("fibres")).to_have_count(0)
    expect(user.get_panel("laws")).to_have_count(0)

    user.confirm_examples()
    expect(user.get_panel("laws")).to_be_visible()
    assert "65/35" not in user.read_note()


def test_code_calculation_is_withheld_with_unconfirmed_values(user):
    user.open_link("series")
    user.fill_fields({"target_class": "3b"})
    expect(user.page.locator(".results-body")).to_have_attribute("inert", "")
    user.confirm_examples()
    assert "Target class 3b" in user.read_note()


def test_values_stay_unconfirmed_after_reload(user):
    user.open_link("mix")
    user.enter_values({"dosage_kg_m3": 42})
    user.page.wait_for_url(lambda url: "dosage_kg_m3=42" in url)
    user.page.reload()
    expect(user.get_notices("example")).to_contain_text("1225 MPa")
    expect(user.get_notices("example")).not_to_contain_text("42")


def test_values_stay_unconfirmed_in_link_to_other_view(user):
    user.open_link("design")
    user.follow_link("Open ", "wrapped column")
    assert NO_NOTE in user.read_note()
