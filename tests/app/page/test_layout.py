"""Layout and accessibility of every registered view."""

from playwright.sync_api import expect

from benchmarks.redraw import ACTIONS
from tests.support.browser import PHONE, wait_for_result

FIND_UNLABELLED_SCRIPT = """controls => controls
  .filter(control => !control.labels.length && !control.ariaLabel)
  .map(control => control.outerHTML)"""


def test_views_fit_phone_and_label_controls(user):
    user.page.set_viewport_size(PHONE)
    for view_id in user.list_tabs():
        user.open_link(view_id)
        current_tab = user.page.locator("nav [aria-current]")
        expect(current_tab).to_have_attribute("href", f"#{view_id}")
        expect(current_tab).to_be_in_viewport(ratio=0.9)
        if user.page.locator(".calculation").count():
            wait_for_result(user.page)
            expect(user.page.locator(".status-bar")).to_be_in_viewport()
            user.page.locator(".status-bar").press("Enter")
            expect(user.page.locator(".results .notice:visible").first).to_be_in_viewport()
        assert user.page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], view_id
        controls = user.page.locator("input, select, textarea")
        assert controls.evaluate_all(FIND_UNLABELLED_SCRIPT) == []


def test_phone_switches_between_tab_groups(user):
    user.page.set_viewport_size(PHONE)
    user.open_link("mix")
    expect(user.page.locator('nav a[href="#wrap"]')).to_be_hidden()
    user.page.get_by_role("link", name="FRP wrap").click()
    user.open_tab("wrap")
    expect(user.page.locator('nav a[href="#mix"]')).to_be_hidden()


def test_redraw_benchmark_covers_every_view(user):
    assert set(user.list_tabs()) == set(ACTIONS)
