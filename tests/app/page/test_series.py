"""The series view, compared with the service's responses."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from fibrecast.materials.sfrc.assessment import CHARACTERISE
from fibrecast.materials.sfrc.characterise import EXAMPLE_BEAMS
from tests.support.beams import format_untared_record, sample_record
from tests.support.browser import wait_for_result

TABLE = "beam;fr1_mpa;fr3_mpa\nA;3,1;2,9\nB;3,6;3,3\nC;2,9;3,0"


def build_record_text(factor=1, header="CMOD (mm),Load (kN)"):
    readings = zip(*sample_record(0.0028), strict=True)
    return "\n".join([header, *(f"{mm},{kn * factor:.4f}" for mm, kn in readings)])


def add_files(user, texts_by_name):
    user.get_field("files").set_input_files(
        [
            {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
            for name, text in texts_by_name.items()
        ]
    )
    expect(user.page.locator(".beam-files")).to_contain_text(list(texts_by_name)[-1])
    expect(user.page.locator(".beam-files [data-status=pending]")).to_have_count(0)


def read_fr1_values(user):
    wait_for_result(user.page)
    headings = user.get_panel("strengths").locator("thead th").all_text_contents()
    return [float(row[headings.index("fR1MPa")]) for row in user.read_rows("strengths")]


def test_series_pasted_with_decimal_commas(user, api):
    user.open_link("series")
    user.confirm_examples()
    user.get_field("beams").fill("")
    expect(user.get_message("beams")).to_contain_text("Paste")
    rows = [f"B{n}\t{a}\t{b}".replace(".", ",") for n, (a, b) in enumerate(EXAMPLE_BEAMS, 1)]
    user.enter_values({"beams": "\n".join(["Balken\tfR1 [MPa]\tfR3 [MPa]", *rows])})

    response = api("/sfrc/characterise", dict(CHARACTERISE.example))
    assert (user.read_text("mc2010_class"), user.read_text("fr1k_mpa")) == ("3b", "3.83")
    assert ["5% value, lognormal, MPa", "4.07", "3.67"] in user.read_rows("statistics")
    assert user.read_number("dosage_kg_m3") == response["dosage"]["dosage_kg_m3"]
    note = user.read_note()
    for text in "The series misses class 4b", "B5 6,9 6,6", "EN 1990 Annex D", "5.6-3":
        assert text in note

    user.enter_values({"target_class": "3b"})
    expect(user.get_notices("success")).to_contain_text("reaches class 3b")
    user.enter_values({"target_class": "4b"})
    user.follow_link("Try other fibres", "Fibre dosage")
    assert user.read_number("dosage_kg_m3") == response["dosage"]["dosage_kg_m3"]


def test_example_mix_is_discarded_when_beams_are_pasted(user):
    user.open_link("series")
    user.enter_values({"beams": "fr1_mpa;fr3_mpa\n3,1;2,9\n3,6;3,3\n2,9;3,0"})
    expect(user.page.get_by_label("The mix, for a dosage")).not_to_be_checked()
    assert "code formulas only" in user.read_note()


def test_records_add_up_and_are_restored_from_link_with_curves(user):
    user.open_link("series")
    add_files(user, {"B1.csv": build_record_text(1)})
    add_files(user, {"B2.csv": build_record_text(1.1), "B3.csv": build_record_text(1.2)})
    assert read_fr1_values(user) == [4, 4.4, 4.8]
    link = user.copy_text("Copy link")

    user.open_link(link.split("#")[1])
    assert read_fr1_values(user) == [4, 4.4, 4.8]
    assert user.read_curve("curve-1", "F3") == [pytest.approx((2.5, 13.2), abs=1e-3)]
    assert user.read_curve("curve-0", "")[-1][0] > 3.99
    note = user.read_note()
    for text in "B3.csv: 1 beam", "Beam 2: B2", "15.40 13.75 14.30 13.20 12.10":
        assert text in note

    user.click_button("Remove: B2.csv")
    assert read_fr1_values(user) == [4, 4.8]


def test_file_keeps_the_warning_of_an_untared_load_cell(user):
    user.open_link("series")
    add_files(user, {"B1.csv": format_untared_record()})
    expect(user.get_notices("warning").filter(has_text="B1.csv")).to_contain_text("not tared")


def test_rejected_file_keeps_beams_until_its_columns_are_mapped(user):
    user.open_link(f"series?{urlencode({'beams': TABLE})}")
    add_files(user, {"logger.csv": build_record_text(1000, "gauge,Force")})
    expect(user.page.locator("[data-status=rejected]")).to_contain_text("logger.csv")
    assert read_fr1_values(user) == [3.1, 3.6, 2.9]
    assert "are not in the series logger.csv" in user.read_note()

    user.click_button("Columns: logger.csv")
    user.get_field("mapping-field-1").select_option("cmod_mm")
    expect(user.get_field("mapping-unit-1")).to_have_value("mm")
    user.get_field("mapping-field-2").select_option("load_kn")
    user.get_field("mapping-unit-2").select_option("N")
    expect(user.page.locator("dialog .notice.success")).to_be_visible()
    user.click_button("Done")
    assert read_fr1_values(user) == [3.1, 3.6, 2.9, 4]


def test_same_file_is_not_counted_twice(user):
    user.open_link("series")
    for _ in range(2):
        add_files(user, {"beams.csv": TABLE})
    expect(user.page.locator("[data-status=rejected]")).to_contain_text("listed twice")
    assert read_fr1_values(user) == [3.1, 3.6, 2.9]


def test_pasted_record_moves_to_files_and_takes_beam_sizes(user):
    user.open_link("series?width_mm=100")
    user.page.evaluate("text => navigator.clipboard.writeText(text)", build_record_text())
    user.get_field("beams").press("ControlOrMeta+V")
    expect(user.page.locator("[data-status=read]")).to_contain_text("Pasted cells")
    expect(user.get_field("beams")).to_have_value("")
    assert read_fr1_values(user) == [6]


def test_files_of_different_mixes_are_not_pooled(user):
    user.open_link("series")
    add_files(user, {f"{mix}.csv": f"Mix;{mix}\n\n{TABLE}" for mix in ("north", "south")})
    expect(user.get_message("files")).to_contain_text("different mixes")


def test_target_strengths_need_no_mix(user):
    user.open_link(f"series?{urlencode({'beams': TABLE, 'target_fr3_mpa': 3.1})}")
    expect(user.get_notices("error")).to_contain_text("is 3.06 MPa and is below 3.1 MPa")


def test_broken_beam_shows_reason_in_place_of_dosage(user):
    mix = {f"mix.{name}": value for name, value in CHARACTERISE.example["mix"].items()}
    del mix["mix.concrete_type"]
    values = {"beams": TABLE + "\nD;3,2;0", "target_class": "3b", **mix}
    user.open_link(f"series?{urlencode(values)}")
    assert user.read_text("fr1k_mpa") == "2.35"
    assert "Dosage is withheld" in user.read_note()
