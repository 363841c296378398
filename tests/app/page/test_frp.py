"""The wrap and design views, compared with the service's responses."""

from playwright.sync_api import expect
from pytest import approx  # noqa: PT013

from fibrecast.materials.frp.design import DESIGN
from tests.support.page import approx_displayed


def test_design_lists_options_with_note(user, api):
    user.open_link("design")
    response = api("/frp/design", dict(DESIGN.example))
    best = response["options"][0]
    assert user.read_number("plies") == best["plies"]
    assert [float(row[1]) for row in user.read_rows("options")] == [
        approx_displayed(option["sheet_m2_per_m"]) for option in response["options"]
    ]
    for row, code in zip(user.read_rows("codes")[1:], best["prediction"]["codes"], strict=True):
        assert code["code"] in row[0]
        kind = code["strength_kind"].replace("gamma_rd", "γRd")
        assert row[1] == f"{code['fcc_mpa']:.1f}{kind}"
    assert user.copy_text("Copy Tcl") == best["prediction"]["curve"]["opensees"]["tcl"]
    user.confirm_examples()
    note = user.read_note()
    for text in (
        "this is an extrapolation",
        "Exposure Interior",
        "12.1",
        response["model"]["version"],
    ):
        assert text in note

    user.enter_values({"target_fcc_mpa": 500})
    expect(user.get_notices("error")).to_contain_text("No wrap found")
    expect(user.get_panel("codes")).to_have_count(0)
    user.enter_values({"target_fcc_mpa": 40})
    user.follow_link("Open ", "wrapped column")
    assert user.read_number("fcc_mpa") == approx_displayed(
        best["prediction"]["fcc_mpa"]["value"], 1
    )


def test_wrap_is_drawn_to_scale_and_codes_require_factors(user):
    user.open_link("wrap")
    user.confirm_examples()
    before = user.copy_text("Copy Python")
    user.enter_values({"diameter_mm": 400})
    assert user.read_text("confining_pressure_mpa") == "3.17"
    assert user.read_curve("curve", "Confined")[-1][1] == approx_displayed(
        user.read_number("fcc_mpa"), 1
    )
    assert (
        before
        != user.copy_text("Copy Python")
        == user.get_panel("opensees").locator("code").last.inner_text()
    )

    user.enter_values({"strip_width_mm": 100, "clear_spacing_mm": 100})
    user.get_field("design.exposure").select_option("")
    expect(user.get_panel("codes")).to_contain_text("Needs ACI environmental factor")
    assert user.read_text("confining_pressure_mpa") == "1.21"
    expect(user.get_panel("summary")).to_contain_text("Count on no gain")
    expect(user.get_panel("opensees")).to_have_count(0)
    column = user.page.locator("rect.concrete").evaluate("rect => rect.width.baseVal.value")
    strips = user.page.locator('rect[fill="url(#hoops)"]').evaluate_all(
        "rects => rects.map(rect => [rect.y.baseVal.value, rect.height.baseVal.value])"
    )
    assert (strips[0][1], strips[1][0] - strips[0][0]) == approx((column / 4, column / 2))
