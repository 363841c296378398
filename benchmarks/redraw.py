"""Time from a user's action on each view of the page to the frame that shows its result.

python -m benchmarks.redraw [--samples N]
"""

import argparse
from functools import partial
from pathlib import Path
from statistics import median, quantiles

from tests.support.browser import DESKTOP, launch_chromium
from tests.support.page import User
from tests.support.servers import start_server

WARM_UP_COUNT = 5
PAUSE_MS = 150
EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
CURRENT_RESULT = "[data-state=current]"
MIX_TABLE = "fc_mpa,fibre_length_mm,aspect_ratio,dosage_kg_m3\n" + "45,60,80,30\n" * 100
TRIAL_BEAMS = "fr1_mpa\tfr3_mpa\n5.1\t4.9\n6.3\t6.0\n4.6\t4.1\n5.8\t5.9\n6.9\t6.6\n5.3\t5.0"
# Times the next `eventName` until `selector` has stopped matching and matches again. A task posted
# from an animation frame runs after that frame is painted.
START_TIMER_SCRIPT = """([eventName, selector]) => {
  window.elapsedMs = new Promise((resolve) => {
    addEventListener(eventName, ({ timeStamp }) => {
      let wasPending = false;
      new MutationObserver((_, observer) => {
        const isShown = document.querySelector(selector) !== null;
        wasPending ||= !isShown;
        if (!(wasPending && isShown)) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
      }).observe(document.body, { subtree: true, childList: true, attributes: true });
    }, { once: true, capture: true });
  });
}"""


def measure_action_ms(page, action, event_name, selector=CURRENT_RESULT):
    page.wait_for_timeout(PAUSE_MS)
    page.evaluate(START_TIMER_SCRIPT, [event_name, selector])
    action()
    page.locator(selector).wait_for()
    return page.evaluate("window.elapsedMs")


def measure_keystroke_ms(field_name, user, sample_index):
    """Type over the last digit of `field_name`."""
    if sample_index == 0:
        user.confirm_examples()
    user.get_field(field_name).press("End")
    user.page.keyboard.press("Shift+ArrowLeft")
    action = partial(user.page.keyboard.press, str((sample_index + 1) % 10))
    return measure_action_ms(user.page, action, "keydown")


def measure_upload_ms(data, selector, user, _sample_index):
    file = {"name": "table.csv", "mimeType": "text/csv", "buffer": data}
    action = partial(user.page.locator("[type=file]").set_input_files, file)
    return measure_action_ms(user.page, action, "change", selector)


def measure_trial_submission_ms(user, sample_index):
    """Submit one trial mix's beams, which opens the dosage view with the confirmed dosage."""
    if sample_index == 0:
        user.open_tab("dosage")
        user.confirm_examples()
    user.page.get_by_role("button", name="Enter results").first.click()
    user.page.locator(".trial-fields textarea").first.fill(TRIAL_BEAMS)
    return measure_action_ms(user.page, partial(user.click_button, "Confirm the dosage"), "submit")


# View id: (description of the action, function of (user, sample_index) that times it).
ACTIONS = {
    "mix": ("Keystroke", partial(measure_keystroke_ms, "dosage_kg_m3")),
    "dosage": ("Keystroke", partial(measure_keystroke_ms, "fck_mpa")),
    "trials": ("Submit six beams", measure_trial_submission_ms),
    "series": ("Keystroke", partial(measure_keystroke_ms, "mix.dosage_kg_m3")),
    "plant": (
        "Upload the example log",
        partial(
            measure_upload_ms, (EXAMPLES / "simulated-plant-log.csv").read_bytes(), CURRENT_RESULT
        ),
    ),
    "column": ("Keystroke", partial(measure_keystroke_ms, "live_load_kn")),
    "wrap": ("Keystroke", partial(measure_keystroke_ms, "fco_mpa")),
    "design": ("Keystroke", partial(measure_keystroke_ms, "fco_mpa")),
    "batch": ("Upload 100 mixes", partial(measure_upload_ms, MIX_TABLE.encode(), ".download")),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--samples", type=int, default=40, help="timed actions for each view")
    sample_count = parser.parse_args().samples
    print("| View | Action | Median, ms | 95th percentile, ms |\n|---|---|--:|--:|")
    with start_server() as server, launch_chromium() as browser:
        with browser.new_page() as page:
            tab_labels = User(page, server.url).list_tabs()
        for view_id, tab_label in tab_labels.items():
            description, measure_ms = ACTIONS[view_id]
            # A new page has no stored plant tests.
            with browser.new_page(viewport=DESKTOP) as page:
                user = User(page, server.url)
                user.open_link(view_id)
                times_ms = [
                    measure_ms(user, index) for index in range(WARM_UP_COUNT + sample_count)
                ]
            times_ms = times_ms[WARM_UP_COUNT:]
            p95_ms = quantiles(times_ms, n=20, method="inclusive")[-1]
            print(
                f"| {tab_label} | {description} | {median(times_ms):.0f} | {p95_ms:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
