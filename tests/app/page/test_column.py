"""The column view, compared with the service's responses."""

import csv
from pathlib import Path

from playwright.sync_api import expect
from pytest import approx  # noqa: PT013

from tests.support.browser import PHONE, wait_for_result
from tests.support.columns import CNR, SQUARE, build_column

SCHEDULE_PATH = Path(__file__).parents[3] / "examples" / "column-schedule.csv"


def select_option(user, name, value):
    user.get_field(name).select_option(value)
    wait_for_result(user.page)


def build_link(request):
    return "column?" + "&".join(f"{name}={str(value).lower()}" for name, value in request.items())


def test_example_shows_plies_chart_and_note(user, api):
    user.open_link("column")
    response = api("/frp/column", build_column())
    assert (user.read_number("plies"), user.read_number("capacity_kn")) == (2, 2191)
    assert user.read_text("utilisation") == "0.97"
    assert user.read_curve("capacity", "Capacity") == list(
        enumerate(response["capacity_by_plies_kn"])
    )
    assert {load for _, load in user.read_curve("capacity", "Design load")} == {2120}
    assert [row[1] for row in user.read_rows("comparison")] == ["2", "3", "0"]
    expect(user.get_panel("steps").locator("li")).to_have_count(len(response["steps"]))

    header, *rows = user.download_csv("curve")
    assert header == ["curve", "strain", "nominal_stress_mpa"]
    assert [float(row[1]) for row in rows if row[0] == "confined"] == approx(
        [point["strain"] for point in response["curve"]["confined"]]
    )
    user.confirm_examples()
    note = user.read_note()
    for text in "22 + 0.95 × 3.3 × 1 × 2.609", "Table 9.4, carbon, interior Secondary source":
        assert text in note


def test_partly_edited_example_has_no_result(user):
    user.open_link("column")
    user.fill_fields({"diameter_mm": 450})
    user.page.locator("[data-state=stale]").wait_for()
    assert "Capacity" not in user.read_note()


def test_rectangle_is_drawn_to_scale_on_phone(user):
    user.page.set_viewport_size(PHONE)
    changes = {"code": CNR, "depth_mm": 600, "bar_count": 11, "live_load_kn": 3300}
    user.open_link(build_link(build_column(**SQUARE | changes)))
    section = user.get_panel("section")
    width, height, radius = section.locator("rect.concrete").evaluate(
        "rect => [rect.width, rect.height, rect.rx].map(length => length.baseVal.value)"
    )
    assert (height / width, radius / width) == approx((600 / 400, 25 / 400))
    expect(section.locator("circle.bar")).to_have_count(11)
    expect(section.locator("path.confined")).to_have_count(1)
    expect(user.get_panel("estimate")).to_have_count(0)
    assert user.page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    user.enter_values({"corner_radius_mm": 10})
    assert user.read_text("plies") == "–"
    expect(user.get_message("corner_radius_mm")).not_to_be_empty()
    expect(section.locator("path.confined")).to_have_count(0)


def test_bending_shows_material_law_and_no_capacity(user, api):
    user.open_link(build_link(build_column(plies=4)))
    select_option(user, "with_bending", "true")
    response = api("/frp/column", build_column(plies=4, with_bending=True))
    assert user.read_text("fcc_mpa") == "31.6"
    expect(user.page.locator('[data-result="utilisation"]')).to_have_count(0)
    assert user.copy_text("Copy Tcl") == response["curve"]["opensees"]["tcl"]


def test_schedule_is_mapped_sized_and_downloaded(user):
    user.open_link("column")
    data = SCHEDULE_PATH.read_bytes().replace(b"fck_mpa", b"f'c (MPa)")
    file = {"name": "schedule.csv", "mimeType": "text/csv", "buffer": data}
    user.get_panel("schedule").locator("input").set_input_files(file)
    dialog = user.page.locator("dialog")
    dialog.locator(".unresolved select").first.select_option("fck_mpa")
    expect(dialog).to_contain_text("Not adequate: 1")
    with user.page.expect_download() as download:
        user.click_button("Download the results")
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [row["plies"] for row in rows] == ["2", "4", "0", "3", ""]
