"""Behaviour shared by all calculation views: invalid input, stale results and notices."""

from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.support.browser import wait_for_result

PREDICTION = "**/sfrc/residual-strength?*"
MIX = {"fc_mpa": 45, "fibre_length_mm": 60, "aspect_ratio": 80, "dosage_kg_m3": 30}


def build_link(**changes):
    return f"mix?{urlencode(MIX | changes)}"


def assert_withheld(user):
    expect(user.page.locator(".blocking-notices")).to_contain_text("No result")
    expect(user.page.locator(".results-body")).to_have_attribute("inert", "")
    expect(user.page.get_by_role("status")).to_contain_text("No result")
    expect(user.page.get_by_role("button", name="Print")).to_be_disabled()
    assert "Estimated class" not in user.read_note()


def test_invalid_input_is_marked_and_withholds_result(user):
    user.open_link()
    user.confirm_examples()
    for name, text in (
        ("fc_mpa", "4000"),
        ("fc_mpa", "4o"),
        ("fc_mpa", ""),
        ("fibre_strength_mpa", "1,225"),
        ("compare.1.aspect_ratio", "5"),
    ):
        valid_text = user.get_field(name).input_value()
        user.get_field(name).fill(text)
        expect(user.get_message(name)).not_to_be_empty()
        expect(user.get_field(name)).to_have_attribute("aria-invalid", "true")
        assert_withheld(user)
        user.enter_values({name: valid_text})
        expect(user.get_message(name)).to_be_empty()


def test_parse_number_rejects_ambiguous_text(user):
    cases = {
        ("0,167", 10): 0.167,
        ("1,016", 10): 1.016,
        ("1.2250", 5000): 1.225,
        ("1 225", 5000): 1225,
        ("1'225.5", 5000): 1225.5,
        (",5", 10): 0.5,
        ("1,5e-2", 1): 0.015,
        **{(text, 5000): None for text in ("1,225", "1.225", "1.225,5", "1,2,3", "3 0")},
        **{(text, 5000): None for text in ("1e999", "0x10", "Infinity", "1.5%", "-")},
    }
    user.open_link("batch")
    script = """async cases => {
      const { parseNumber } = await import("./page/core/numbers.js");
      return cases.map(([text, maximum]) => parseNumber(text, maximum).value ?? null);
    }"""
    assert user.page.evaluate(script, [list(case) for case in cases]) == list(cases.values())


def test_slow_response_does_not_overwrite_newer_result(user):
    user.open_link(build_link(dosage_kg_m3=60))
    newest = user.read_text("fr1_mpa")
    pending_routes = []
    user.page.route(PREDICTION, lambda route: pending_routes.append(route), times=1)
    user.get_field("dosage_kg_m3").fill("20")
    expect(user.page.locator(".results-body")).to_have_css("opacity", "0.25")
    assert "Estimated class" not in user.read_note()

    user.enter_values({"dosage_kg_m3": 60})
    pending_routes[0].fulfill(response=pending_routes[0].fetch())
    user.page.evaluate("fetch('health/live').then(response => response.text())")
    assert user.read_text("fr1_mpa") == newest
    expect(user.page.locator(".results-body")).to_have_css("opacity", "1")


def test_connection_error_withholds_result_until_retry(user):
    user.open_link(build_link())
    user.expected_errors.append("ERR_INTERNET_DISCONNECTED")
    user.page.context.set_offline(True)
    user.get_field("dosage_kg_m3").fill("40")
    assert_withheld(user)
    user.page.context.set_offline(False)
    user.click_button("Try again")
    wait_for_result(user.page)
    assert "Fibre dosage 40 kg/m³" in user.read_note()


def test_extrapolation_and_failed_check_precede_results(user):
    user.open_link(build_link())
    expect(user.get_notices("success")).to_be_visible()
    user.enter_values({"fc_mpa": 190})
    expect(user.get_notices("success")).to_have_count(0)
    expect(user.get_notices("warning")).to_be_in_viewport()
    expect(user.get_message("fc_mpa")).to_contain_text("MPa")
    expect(user.page.get_by_role("status")).to_contain_text("extrapolation")
    assert user.read_note().index("extrapolation") < user.read_note().index("Inputs")

    extreme_fibre = {"fibre_length_mm": 120, "aspect_ratio": 200, "fibre_strength_mpa": 5000}
    user.open_link(build_link(fc_mpa=200, hooks=3, dosage_kg_m3=400, **extreme_fibre))
    expect(user.get_notices("error").first).to_be_in_viewport()
    assert user.read_note().index("A physical check failed") < user.read_note().index("Inputs")


def test_diagnostics_are_placed_by_severity_and_field(user):
    diagnostics = [
        {"code": "a", "severity": "info", "field": "hooks", "message": "First."},
        {"code": "b", "severity": "warning", "field": "fc_mpa", "message": "It was assumed."},
        {"code": "c", "severity": "error", "field": None, "message": "Third."},
    ]

    def replace_diagnostics(route):
        route.fulfill(json=route.fetch().json() | {"diagnostics": diagnostics})

    user.page.route(PREDICTION, replace_diagnostics)
    user.open_link(build_link())
    expect(user.get_panel("assumptions")).to_contain_text("First.")
    expect(user.get_message("hooks")).to_be_empty()
    expect(user.get_notices("warning").first).to_contain_text("It was assumed.")
    expect(user.get_message("fc_mpa")).to_have_text("It was assumed.")
    expect(user.get_notices("error")).to_contain_text("Third.")
    expect(user.get_notices("success")).to_have_count(0)


def test_format_message_adds_no_unit_and_keeps_fields_distinct(user):
    user.open_link()
    script = "async text => (await import('./page/core/text.js')).formatMessage(text)"
    assert user.page.evaluate(script, "height_mm / diameter_mm is 7.5, which is high") == (
        "Height / diameter is 7.5, which is high."
    )
    loads = user.page.evaluate(script, "provide f1_kn and f3_kn").removesuffix(".")
    first, second = loads.removeprefix("Provide ").split(" and ")
    assert first != second
