"""Links, version pins, path prefixes and API keys."""

from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import pytest
from playwright.sync_api import expect

from fibrecast.storage.manifest import REPORT
from tests.support.browser import wait_for_result
from tests.support.servers import start_server
from tests.support.stores import build_variant, create_store

MIX = {"fc_mpa": 45, "fibre_length_mm": 60, "aspect_ratio": 80, "dosage_kg_m3": 30}
# Copied from the page of release 0.1.0, one for each calculation view.
RELEASED_LINKS = Path(__file__).with_name("links-0.1.0.txt").read_text(encoding="utf-8").split()
MARKUP = '<img src=x onerror="document.title=1">'


def build_link(**changes):
    return f"mix?{urlencode(MIX | changes)}"


def test_link_restores_inputs_and_pinned_version(user, api):
    version = api("/sfrc/residual-strength", MIX)["model"]["version"]
    user.open_link()
    user.confirm_examples()
    user.page.get_by_label("Concrete strength is given as").select_option("fck_mpa")
    user.enter_values({"fck_mpa": "37,5", "compare.0.name": "A&B = 100% #1?"})
    user.page.get_by_label("Pin model").check()
    wait_for_result(user.page)
    copied_link, note = user.copy_text("Copy link"), user.read_note()
    user.page.wait_for_url(lambda url: url == copied_link)

    with user.page.expect_request(lambda request: f"version={version}" in request.url):
        user.open_link(copied_link.split("#")[1])
    assert user.read_note() == note
    expect(user.page.get_by_label(f"Pinned to model {version}")).to_be_checked()


@pytest.mark.parametrize("link", RELEASED_LINKS, ids=lambda link: link.split("?")[0])
def test_link_of_release_0_1_0_opens_with_all_values(user, link):
    user.open_link(link)
    values = dict(parse_qsl(link.split("?")[1]))
    assert values.pop("version") in user.read_note()
    assert {name: user.get_field(name).input_value() for name in values} == values | {
        name: "on" for name, value in values.items() if value == "true"
    }


def test_unknown_version_and_field_are_reported(user):
    user.open_link(build_link(version="gone", fibre_strenght_mpa=2000))
    expect(user.page.locator(".blocking-notices")).to_contain_text("gone")
    user.page.get_by_label("Pinned to model gone").click()
    wait_for_result(user.page)
    assert "no field for: fibre_strenght_mpa" in user.read_note()


def test_markup_in_link_is_displayed_as_text(user):
    fibre = {"name": MARKUP, "fibre_length_mm": 110, "aspect_ratio": 80}
    values = {f"compare.0.{name}": value for name, value in fibre.items()}
    user.open_link(build_link(**values, **{"note.project": MARKUP, MARKUP: 1, "__proto__.x": 1}))
    assert user.read_rows("fibres")[1][0] == MARKUP
    assert f"Project {MARKUP}" in user.read_note()
    assert user.page.locator("main img").count() == 0


def test_page_works_behind_path_prefix(user, server):
    def forward_request(route):
        route.fulfill(response=route.fetch(url=route.request.url.replace("/tools/", "/")))

    user.url = f"{server.url}/tools"
    user.page.route(f"{user.url}/**", forward_request)
    user.open_link(build_link())
    assert user.read_number("fr1_mpa") > 0
    assert user.copy_text("Copy link").startswith(f"{user.url}/#mix?")
    user.page.unroute_all(behavior="ignoreErrors")  # A late request would fail the next test.


def test_api_key_is_requested_and_not_in_link(user):
    key = "a-key-for-this-test"
    with start_server(api_key=key) as protected_server:
        user.url = protected_server.url
        user.page.goto(protected_server.url)
        for attempt, message in ("wrong", ""), (key, "The server rejected that key."):
            expect(user.page.get_by_role("dialog").locator(".message")).to_have_text(message)
            user.page.get_by_role("textbox", name="API key").fill(attempt)
            user.page.keyboard.press("Enter")
        wait_for_result(user.page)
        assert key not in user.copy_text("Copy link") + user.page.url + user.page.content()
        user.page.close()  # Before the server stops, or a late request logs an error.


@pytest.mark.parametrize("settings", [{}, {"api_key": "a-key-for-this-test"}], ids=["open", "key"])
def test_accuracy_link_opens_report_of_pinned_version(user, tmp_path, settings):
    report = b"<style>h1 { color: rgb(1, 2, 3) }</style><body><h1>Pinned report</h1>"
    store = create_store(tmp_path)
    store.add_version(pinned := build_variant("sfrc", files={REPORT: report}))
    store.add_version(without_report := build_variant("sfrc", 2, files={REPORT: None}))
    with start_server(tmp_path, **settings) as server:
        user.url = server.url
        user.page.goto(f"{server.url}/#{build_link(version=pinned.id)}")
        if settings:
            user.page.get_by_role("textbox", name="API key").fill(settings["api_key"])
            user.page.keyboard.press("Enter")
        accuracy_link = user.page.get_by_role("link", name="Accuracy")
        with user.page.context.expect_page() as report_page:
            accuracy_link.click()
        heading = report_page.value.get_by_role("heading", name="Pinned report")
        expect(heading).to_have_css("color", "rgb(1, 2, 3)")
        report_page.value.close()

        with user.page.expect_response("**/models/sfrc?*"):
            user.open_link(build_link(version=without_report.id))
        expect(accuracy_link).to_have_count(0)
        user.page.close()
