"""Chromium for the page's tests, its benchmark and its screenshot."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright

DESKTOP = {"width": 1440, "height": 900}
PHONE = {"width": 360, "height": 740}


@contextmanager
def launch_chromium() -> Iterator[Browser]:
    """Launch FIBRECAST_CHROMIUM if set, else `chromium` on PATH, else Playwright's own build."""
    path = os.environ.get("FIBRECAST_CHROMIUM") or shutil.which("chromium")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path) as browser,
    ):
        yield browser


def wait_for_result(page: Page) -> None:
    """Wait until the displayed result matches the current inputs."""
    page.locator("[data-state=current]").wait_for()
