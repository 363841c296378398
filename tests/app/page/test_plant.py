"""The screens of the guide "Specify a mix": trial plan, trial results and plant log."""

import csv
from pathlib import Path

from playwright.sync_api import expect

import fibrecast
from fibrecast.materials.sfrc.dosage import DOSAGE
from fibrecast.materials.sfrc.predictor import SfrcPredictor
from fibrecast.tabular.plant.columns import LOG_SCHEMA
from fibrecast.tabular.table import load_grid
from tests.support.beams import format_untared_record
from tests.support.browser import wait_for_result
from tests.support.page import approx_displayed

EXAMPLES = Path(__file__).parents[3] / "examples"
LOG, TRIALS = EXAMPLES / "simulated-plant-log.csv", EXAMPLES / "simulated-trials.csv"


def load_log(user, path=LOG):
    user.open_link("plant")
    user.page.locator("input[type=file]").set_input_files(path)
    user.get_panel("mixes").wait_for()


def download_file(user, button_name):
    with user.page.expect_download() as download:
        user.click_button(button_name)
    return download.value.path()


def test_pasted_trial_results_confirm_the_dosage(user, api):
    user.open_link("dosage")
    user.confirm_examples()
    unaided_kg_m3 = user.read_number("dosage_kg_m3")
    workbook = download_file(user, "Download as a log to fill in").read_bytes()
    assert load_grid(workbook, LOG_SCHEMA).get_row(0)[:2] == ["date", "mix"]

    user.click_button("Enter results for 4D 65/60")
    fields = user.page.locator(".trial-fields textarea")
    expect(fields).to_have_count(3)
    user.click_button("Confirm the dosage")
    expect(user.get_notices("error")).to_be_visible()
    beams = list(csv.DictReader(TRIALS.read_text().splitlines()[1:]))
    for index, field in enumerate(fields.all()):
        series = beams[6 * index : 6 * index + 6]
        field.fill(
            "fr1_mpa\tfr3_mpa\n" + "".join(f"{b['fr1_mpa']}\t{b['fr3_mpa']}\n" for b in series)
        )
        user.page.get_by_label(f"Dosage of trial mix {index + 1}").fill(series[0]["dosage_kg_m3"])
    user.click_button("Confirm the dosage")
    expect(user.page.locator("h1")).to_contain_text("Fibre dosage")
    wait_for_result(user.page)

    tests = fibrecast.assess_plant(beams)["plant_tests"]
    expected = api("/sfrc/dosage", dict(DOSAGE.example) | {"plant_tests": tests})
    assert user.read_number("dosage_kg_m3") == expected["dosage_kg_m3"] < unaided_kg_m3
    assert "Trial results in use" in user.read_note()
    user.click_button("Enter results for 4D 65/60")
    expect(user.page.locator(".trial-fields textarea").filter(has_text="fr1_mpa")).to_have_count(3)
    user.open_tab("dosage")
    user.click_button("Stop using")
    expect(user.page.locator('[data-result="dosage_kg_m3"] .value')).to_have_text(
        f"{unaided_kg_m3:g}"
    )


def test_trial_results_show_the_warnings_of_their_beams(user):
    user.open_link("dosage")
    user.confirm_examples()
    user.click_button("Enter results for 4D 65/60")
    user.page.locator(".trial-fields textarea").first.fill(format_untared_record())
    user.click_button("Confirm the dosage")
    expect(user.get_notices("warning").filter(has_text="not tared")).to_contain_text("4D 65/60 at")


def test_log_shows_classes_alarm_charts_and_report(user):
    load_log(user)
    response = fibrecast.assess_plant(LOG)
    segment, floor = response["mixes"]
    assert [row[2] for row in user.read_rows("mixes")] == [
        mix[period]["mc2010_class"] for mix in (segment, floor) for period in ("overall", "latest")
    ]
    assert user.read_rows("alarms")[0][:3] == ["2025-10-27", "Alarm", "Segment"]
    expect(user.get_notices("error").first).to_contain_text("2025-10-27")
    means_mpa = segment["chart"]["strengths"]["fr1_mpa"]["mean_mpa"]
    assert user.read_curve("control-fr1_mpa", "Series mean") == list(enumerate(means_mpa, 1))
    assert user.read_curve("control-fr1_mpa", "Alarm") == [(31, means_mpa[30])]
    user.click_button("Floor")
    assert user.download_csv("control-fr3_mpa")[1][0] == floor["chart"]["dates"][0]
    assert download_file(user, "Download the report").read_text("utf-8").count("<svg") == 2


def test_loaded_log_applies_to_the_other_views_and_survives_a_reload(user, api):
    load_log(user)
    tests = {"plant_tests": fibrecast.assess_plant(LOG)["plant_tests"]}
    user.open_tab("mix")
    user.page.reload()
    wait_for_result(user.page)
    expected = api("/sfrc/residual-strength", dict(SfrcPredictor.example) | tests)
    assert user.read_number("fr1_mpa") == approx_displayed(expected["fr1_mpa"]["value"])
    assert len(user.read_rows("plant-tests")) == 2
    user.open_tab("dosage")
    expected = api("/sfrc/dosage", dict(DOSAGE.example) | tests)
    assert user.read_number("dosage_kg_m3") == expected["dosage_kg_m3"]
    for view_id in "series", "plant", "mix":
        user.open_tab(view_id)
        expect(user.get_notices("warning").filter(has_text="Plant log in use")).to_contain_text(
            "2025-10-27"
        )


def test_rejected_log_withdraws_the_earlier_one(user):
    load_log(user)
    user.get_field("log").fill("date\tmix\tfr1_mpa\n04/03/2025\tA\t5\n")
    user.click_button("Read the log")
    expect(user.get_notices("error").first).to_contain_text("ambiguous")
    expect(user.page.get_by_text("Plant log in use")).to_have_count(0)


def test_unrecognised_column_is_mapped_on_the_page(user):
    user.open_link("plant")
    user.get_field("log").fill("date\tProduct code\tfr1_mpa\n2025-03-04\tS40\t5\n")
    user.click_button("Read the log")
    expect(user.get_notices("error")).to_be_visible()
    user.get_field("mapping-field-2").select_option("mix")
    expect(user.get_panel("mixes")).to_contain_text("S40")
