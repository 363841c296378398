"""One server and one browser for each module, and a new page for each test."""

from contextlib import ExitStack

import httpx
import pytest
from playwright.sync_api import Error

from tests.support.browser import DESKTOP, launch_chromium
from tests.support.page import User
from tests.support.programs import skip_outside_ci
from tests.support.servers import start_server

# The browser logs every 4xx response as an error, including those for invalid input.
REJECTION_LOGS = tuple(f"status of {status}" for status in (401, 404, 422))


@pytest.fixture(scope="module")
def server():
    with start_server() as instance:
        yield instance


@pytest.fixture(scope="module")
def browser():
    with ExitStack() as stack:
        try:
            instance = stack.enter_context(launch_chromium())
        except Error as error:
            skip_outside_ci(f"Chromium does not start; see docs/page.md ({error})")
        yield instance


@pytest.fixture
def api(server):
    """Return a function that posts to the service, for the values that the page must display."""
    with httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client:
        yield lambda route, request: client.post(route, json=request).raise_for_status().json()


@pytest.fixture
def user(browser, server):
    """Yield a page object. A console error or a request to another origin fails the test."""
    permissions = ["clipboard-read", "clipboard-write"]
    with browser.new_context(viewport=DESKTOP, permissions=permissions) as context:
        user, errors, requests = User(context.new_page(), server.url), [], []
        context.on("request", lambda request: requests.append(request.url.removeprefix("blob:")))
        context.on("weberror", lambda web_error: errors.append(web_error.error.message))
        context.on("console", lambda line: line.type == "error" and errors.append(line.text))
        yield user
    expected = (*REJECTION_LOGS, *user.expected_errors)
    assert [error for error in errors if not any(text in error for text in expected)] == []
    assert [url for url in requests if not url.startswith(f"{user.url}/")] == []
