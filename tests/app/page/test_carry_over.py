"""Changing tabs carries the user's inputs, project and author, and no example value."""

from playwright.sync_api import expect


def assert_values(user, expected_values):
    for name, expected in expected_values.items():
        expect(user.get_field(name)).to_have_value(str(expected))


def test_inputs_are_carried_between_views_of_one_material(user):
    user.open_link("mix")
    user.enter_values({"fc_mpa": 61, "fibre_length_mm": 50})
    user.open_tab("dosage")
    assert_values(user, {"fc_mpa": 61, "fibres.0.fibre_length_mm": 50})
    expect(user.get_field("fibres.1.name")).to_have_count(0)
    expect(user.get_notices("example")).to_contain_text("1225 MPa")

    user.page.get_by_label("Concrete strength is given as").select_option("fck_mpa")
    user.enter_values({"fck_mpa": 40})
    user.open_tab("series")
    assert_values(user, {"mix.fck_mpa": 40, "mix.fibre_length_mm": 50})
    user.open_tab("mix")
    assert_values(user, {"fck_mpa": 40, "fibre_length_mm": 50})
    user.open_tab("wrap")
    expect(user.page.locator("[data-example=all]")).to_be_visible()


def test_project_and_author_are_carried_to_every_material(user):
    note = {"note.project": "Car park B", "note.author": "Ø. N."}
    user.open_link("mix")
    user.page.get_by_text("For the printed note").click()
    user.enter_values(note)
    user.open_tab("wrap")
    assert_values(user, note)
    expect(user.page.locator("[data-example=all]")).to_be_visible()


def test_linked_list_is_carried_and_its_removal_too(user):
    mix = {"fc_mpa": 45, "fibre_length_mm": 60, "aspect_ratio": 80, "dosage_kg_m3": 30}
    test = {f"plant_tests.0.{name}": value for name, value in (mix | {"fr1_mpa": 5}).items()}
    user.open_link("mix?" + "&".join(f"{name}={value}" for name, value in (mix | test).items()))
    user.open_tab("dosage")
    assert_values(user, test)
    user.click_button("Remove Plant test 1")
    user.open_tab("mix")
    expect(user.get_field("plant_tests.0.fc_mpa")).to_have_count(0)


def test_shared_state_survives_reload_and_exceeded_quota(user):
    load = "const state = (await import('./page/core/shared-state.js')).getSharedState('sfrc');"
    user.open_link("batch")
    write = "state.set('log', {n: 3}); state.set('big', 'x'); state.set('big', 'x'.repeat(2e7));"
    assert (
        user.page.evaluate(f"async () => {{{load} {write} return state.get('big').length}}") == 2e7
    )
    user.page.reload()
    read = "return [state.get('log'), state.get('big')]"
    assert user.page.evaluate(f"async () => {{{load} {read}}}") == [{"n": 3}, None]
