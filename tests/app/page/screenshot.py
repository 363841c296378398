"""Draw docs/screenshot.png: `python -m tests.app.page.screenshot`."""

from pathlib import Path

from tests.support.browser import launch_chromium, wait_for_result
from tests.support.servers import start_server

SCREENSHOT_PATH = Path(__file__).resolve().parents[3] / "docs" / "screenshot.png"

if __name__ == "__main__":
    with start_server() as server, launch_chromium() as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 1025}, device_scale_factor=1.5)
        page.goto(server.url)
        wait_for_result(page)
        page.screenshot(path=SCREENSHOT_PATH)
