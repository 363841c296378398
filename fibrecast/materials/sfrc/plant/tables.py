"""A log's response as rows of text, for the terminal and for the report."""

from math import floor

from fibrecast.materials.sfrc.plant.responses import MixSummary, PeriodSummary, PlantResponse
from fibrecast.materials.sfrc.targets import STRENGTH_LABELS

TARGET_MET_LABELS = {True: "met", False: "NOT MET", None: "–"}


def format_extent(response: PlantResponse) -> str:
    """Return the size and the dates of the log as a sentence."""
    return (
        f"{response['n_beams']:,} beams in {response['n_series']:,} series, from "
        f"{response['first_date']} to {response['last_date']}."
    )


def build_mix_rows(response: PlantResponse) -> list[dict[str, str]]:
    """Return a row for each mix's overall results, and one for its latest if they differ."""
    rows = []
    for mix in response["mixes"]:
        rows.append(_build_period_row(mix, "overall", mix["overall"]))
        if mix["latest"]["n_series"] < mix["n_series"]:
            rows.append(
                _build_period_row(mix, f"from {mix['latest']['first_date']}", mix["latest"])
            )
    return rows


def build_alarm_rows(response: PlantResponse) -> list[dict[str, str]]:
    """Return a row for each drop and each rise, by date."""
    changes = [("ALARM", each) for each in response["alarms"]]
    changes += [("rise", each) for each in response["rises"]]
    return [
        {
            "date": change["date"],
            "signal": signal,
            "mix": ", ".join(change["mixes"]),
            "strength": STRENGTH_LABELS[change["strength"]],
            "change": f"{change['change_pct']:+.0f}%",
            "since": change["since"],
        }
        for signal, change in sorted(changes, key=lambda pair: pair[1]["date"])
    ]


def _build_period_row(mix: MixSummary, title: str, period: PeriodSummary) -> dict[str, str]:
    return {
        "mix": mix["label"],
        "results": title,
        "beams": str(period["n_beams"]),
        "fR1k (MPa)": _format_rounded_down(period["fr1k_mpa"]),
        "fR3k (MPa)": _format_rounded_down(period["fr3k_mpa"]),
        "CoV": "–" if period["beam_cov"] is None else f"{period['beam_cov']:.2f}",
        "class": period["mc2010_class"] or "none",
        "target": f"{mix['target_class'] or ''} {TARGET_MET_LABELS[period['target_met']]}".strip(),
        "margin (MPa)": _format_rounded_down(period["margin_mpa"], "+"),
    }


def _format_rounded_down(value_mpa: float | None, sign: str = "") -> str:
    """Round down, so that a value below a limit is never shown as reaching it."""
    return "–" if value_mpa is None else f"{floor(round(100 * value_mpa, 6)) / 100:{sign}.2f}"
