"""The batch view, compared with the service's responses."""

from io import BytesIO

import openpyxl
from playwright.sync_api import expect

from tests.support.tables import HEADER, ROW, STRIPS, read_records

PREDICT = "/sfrc/residual-strength"


def upload_table(user, text, encoding="utf-8"):
    file = {"name": "table.csv", "mimeType": "text/csv", "buffer": text.encode(encoding)}
    user.page.locator("[type=file]").set_input_files(file)


def download_results(user):
    with user.page.expect_download() as download:
        user.page.locator(".download").click()
    return download.value.path().read_bytes()


def test_workbook_is_returned_with_predictions(user, api):
    book = openpyxl.Workbook()
    book.active.append(["Rezepturen, Werk Süd"])
    book.active.append(["Kunde", "fc_mpa", "fibre_length_mm", "aspect_ratio", "dosage_kg_m3"])
    for row in range(2000):
        book.active.append([f"Müller {row}", "4o" if row in (7, 70) else 45, 60, 80, 20 + row % 40])
    book.save(saved := BytesIO())
    user.open_link("batch")
    pending_routes = []
    user.page.route("**/file", lambda route: pending_routes.append(route))
    name = "<b>Süd.xlsx"
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": saved.getvalue()}
    with user.page.expect_request("**/file"):
        user.page.locator("[type=file]").set_input_files(file)
    expect(user.page.get_by_role("progressbar")).to_be_visible()
    pending_routes[0].continue_()

    expect(user.get_notices("error")).to_contain_text("2 rows could not be predicted")
    expect(user.page.locator(".batch-result h2")).to_have_text(name)
    assert user.read_text("X-Rows") == "2000"
    with user.page.expect_download() as download:
        user.page.keyboard.press("Enter")
    assert download.value.suggested_filename.endswith("Süd-results.xlsx")
    _, header, *rows = openpyxl.load_workbook(
        BytesIO(download.value.path().read_bytes())
    ).active.values
    first, bad = (dict(zip(header, rows[index], strict=True)) for index in (0, 7))
    mix = {name: first[name] for name in header[1:5]}
    assert (first["Kunde"], first["fr1_mpa"]) == ("Müller 0", api(PREDICT, mix)["fr1_mpa"]["value"])
    assert "fc_mpa" in bad["error"]


def test_dropped_template_selects_its_material(user):
    user.open_link("batch")
    user.page.get_by_label("FRP-wrapped columns").check()
    with user.page.expect_download() as download:
        user.click_button("CSV template")
    user.page.get_by_label("Steel-fibre mixes").check()
    transfer = user.page.evaluate_handle(
        """text => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([text], "wraps.csv"));
          return transfer;
        }""",
        download.value.path().read_text(encoding="utf-8"),
    )
    user.page.locator(".drop-zone").dispatch_event("drop", {"dataTransfer": transfer})
    expect(user.page.locator('[data-result="X-Failed-Rows"] .value')).to_have_text("0")
    expect(user.page.get_by_label("FRP-wrapped columns")).to_be_checked()
    user.page.get_by_label("Steel-fibre mixes").check()
    expect(user.get_notices("error")).to_contain_text("dosage_kg_m3")


def test_user_resolves_ambiguous_column_and_changes_unit(user, api):
    user.open_link("batch")
    header = "Specimen,D (mm),fco (MPa),FRP,Ef (GPa),tf (mm),eps_f (%),w (mm),sf (mm)"
    upload_table(user, f"{header}\n<i>P1,150,32,CFRP,230,0.334,1.5,30,4.5\n")
    expect(user.get_notices("error")).to_contain_text("sf (mm)")
    expect(user.page.locator(".mapping-editor .data-row")).to_contain_text("<i>P1")
    expect(user.page.locator(".download")).to_have_count(0)

    user.page.get_by_label("Field of column 9").select_option("clear_spacing_mm")
    expect(user.page.locator(".download")).to_be_visible()
    with user.page.expect_response(lambda response: "/file?" in response.url):
        user.page.get_by_label("Unit of column 9").select_option("cm")
    (row,) = read_records(download_results(user))
    assert float(row["fcc_mpa"]) == api("/frp/confinement", STRIPS)["fcc_mpa"]["value"]


def test_result_and_version_pin_survive_back(user):
    user.open_link("batch")
    upload_table(user, f"{HEADER}\n{ROW}\n")
    expect(user.page.locator(".batch-result .caption")).to_contain_text("unchanged")
    with user.page.expect_request(lambda request: "/file?version=" in request.url):
        user.page.get_by_label("Pin model").check()
    version = read_records(download_results(user))[0]["model_version"]
    user.open_tab("mix")
    user.page.go_back()
    assert read_records(download_results(user))[0]["model_version"] == version
    user.page.reload()
    expect(user.page.get_by_label(f"Pinned to model {version}")).to_be_checked()


def test_escaped_formula_and_unread_column_are_reported(user):
    user.open_link("batch")
    upload_table(user, f"{HEADER},note,hook remark\n{ROW},=A1,double\n")
    expect(user.get_notices("warning")).to_contain_text("hook remark")
    expect(user.get_notices("info")).to_contain_text("apostrophe")
    expect(user.page.locator(".batch-result .caption")).not_to_contain_text("unchanged")
    expect(user.get_notices("success")).to_have_count(0)


def test_user_selects_encoding(user):
    user.open_link("batch")
    upload_table(user, f"směs,{HEADER}\nPlzeň,{ROW}\n", "cp1250")
    user.page.get_by_label("Encoding").select_option("cp1250")
    expect(user.page.locator(".mapping-editor .data-row")).to_contain_text("Plzeň")
