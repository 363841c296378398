"""A page object: the actions of a user, and the values that the page displays."""

import csv
from dataclasses import dataclass, field
from io import StringIO

from playwright.sync_api import Locator, Page, expect
from pytest import approx  # noqa: PT013

from tests.support.browser import wait_for_result

expect.set_options(timeout=30_000)


def approx_displayed(value: float, decimals: int = 2):
    """Match a number that is `value` rounded to `decimals`."""
    return approx(value, abs=0.51 / 10**decimals)


@dataclass
class User:
    """`expected_errors` lists substrings of console errors that do not fail the test."""

    page: Page
    url: str
    expected_errors: list[str] = field(default_factory=list)

    def open_link(self, fragment: str = "") -> None:
        """Open `#fragment` in a new document, so that no earlier input is carried over."""
        self.page.goto("about:blank")
        self.page.goto(f"{self.url}/#{fragment}")
        self.page.locator("main[data-view]:not(:has([data-state=pending]))").wait_for()

    def list_tabs(self) -> dict[str, str]:
        """Open the page, and return each tab's label by view id."""
        self.open_link()
        script = "tabs => tabs.map(tab => [tab.hash.slice(1), tab.textContent])"
        return dict(self.page.locator("nav a").evaluate_all(script))

    def open_tab(self, view_id: str) -> None:
        self.page.locator(f'nav a[href="#{view_id}"]').click()
        self.page.locator(f'[data-view="{view_id}"]:not(:has([data-state=pending]))').wait_for()

    def follow_link(self, name: str, expected_heading: str) -> None:
        self.page.get_by_role("link", name=name).first.click()
        expect(self.page.locator("h1")).to_contain_text(expected_heading)
        wait_for_result(self.page)

    def click_button(self, name: str) -> None:
        self.page.get_by_role("button", name=name).click()

    def get_field(self, name: str) -> Locator:
        return self.page.locator(f'[name="{name}"]')

    def get_message(self, name: str) -> Locator:
        return self.page.locator(f'.field:has([name="{name}"]) .message')

    def fill_fields(self, values: dict[str, object]) -> None:
        for name, value in values.items():
            self.get_field(name).fill(str(value))

    def enter_values(self, values: dict[str, object]) -> None:
        """Fill in `values`, and wait for the result."""
        self.fill_fields(values)
        wait_for_result(self.page)

    def confirm_examples(self) -> None:
        """Confirm the remaining example values, in the notice if it has a button."""
        if self.page.locator("[data-example=mixed]").count():
            self.click_button("Confirm these values")
        else:
            self.page.evaluate("window.print = () => {}; null")
            self.click_button("Print calculation note")
            self.click_button("Confirm and print")
        self.page.locator("[data-example=none][data-state=current]").wait_for()

    def read_text(self, name: str) -> str:
        """Return the value of the tile for the response field `name`."""
        return self.page.locator(f'[data-result="{name}"] .value').inner_text()

    def read_number(self, name: str) -> float:
        return float(self.read_text(name))

    def get_panel(self, key: str) -> Locator:
        return self.page.locator(f'[data-panel="{key}"]')

    def read_rows(self, key: str) -> list[list[str]]:
        script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
        return self.get_panel(key).locator("tbody tr").evaluate_all(script)

    def read_curve(self, key: str, label: str) -> list[tuple[float, float]]:
        """Return the points of the series `label` in the chart of panel `key`."""
        # An off-screen chart is redrawn 30 ms after the next frame. This timer fires later.
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done, 50)))")
        script = "canvas => Chart.getChart(canvas).data.datasets.map(set => [set.label, set.data])"
        series = dict(self.get_panel(key).locator("canvas").evaluate(script))
        return [(point["x"], point["y"]) for point in series[label]]

    def download_csv(self, key: str) -> list[list[str]]:
        """Return the rows of the CSV file of panel `key`, header first."""
        with self.page.expect_download() as download:
            self.get_panel(key).get_by_role("button", name="Download CSV").click()
        return list(csv.reader(StringIO(download.value.path().read_text(encoding="utf-8-sig"))))

    def get_notices(self, severity: str) -> Locator:
        return self.page.locator(f".notice.{severity}:visible")

    def copy_text(self, button_name: str, panel_key: str | None = None) -> str:
        """Click a copy button, and return the clipboard's text."""
        scope = self.get_panel(panel_key) if panel_key else self.page
        button = scope.get_by_role("button", name=button_name).element_handle()
        button.click()
        self.page.wait_for_function("button => button.textContent === 'Copied'", arg=button)
        return self.page.evaluate("navigator.clipboard.readText()")

    def read_note(self) -> str:
        """Return the printed text, with whitespace collapsed."""
        self.page.emulate_media(media="print")
        text = self.page.locator("body").inner_text()
        self.page.emulate_media(media="screen")
        return " ".join(text.split())
