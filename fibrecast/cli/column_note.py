"""A column's response as a calculation note for a terminal. The conclusion comes last."""

from collections.abc import Iterator

from fibrecast.cli.formatting import format_status, format_table, indent_lines, wrap_text
from fibrecast.materials.frp.codes.calculation import CodeFactor, CodeLimit, CodeStep, format_number
from fibrecast.materials.frp.column.responses import ColumnResponse

SUMMARY_FIELDS = (
    "code_name",
    "plies",
    "design_load_kn",
    "unstrengthened_capacity_kn",
    "capacity_kn",
    "utilisation",
)


def format_column(response: ColumnResponse) -> Iterator[str]:
    """Yield the inputs, factors, steps, limits, comparison, diagnostics and conclusion."""
    inputs = [
        [f"{entry['symbol']} = {format_number(entry['value'])} {entry['unit']}", entry["title"]]
        for entry in response["inputs"]
    ]
    factors = [
        [f"{factor['symbol']} = {factor['value']:g}", factor["title"], _format_clause(factor)]
        for factor in response["factors"]
    ]
    limits = [
        [limit["name"], format_number(limit["value"]), _format_result(limit), _format_clause(limit)]
        for limit in response["limits"]
    ]
    steps = [line for step in response["steps"] for line in _format_step(step)]
    for title, lines in (
        ("inputs", format_table(inputs)),
        ("factors", format_table(factors)),
        (f"steps, by {response['code_name']}", steps),
        ("limits", format_table(limits)),
        ("confined concrete", list(_format_concrete(response))),
        ("the three codes", list(_format_comparison(response))),
        ("notes", [line for note in response["notes"] for line in wrap_text(f"- {note}")]),
    ):
        if lines:
            yield from [f"{title}:", *indent_lines(lines), ""]
    yield from format_status({"diagnostics": response["diagnostics"]})
    yield _format_conclusion(response)


def _format_clause(entry: CodeFactor | CodeLimit | CodeStep) -> str:
    suffixes = {"secondary": " (secondary source)", "provided": "provided"}
    return entry["clause"] + suffixes.get(entry["source"], "")


def _format_result(limit: CodeLimit) -> str:
    return "capped" if limit["governs"] else "met" if limit["passed"] else "NOT MET"


def _format_step(step: CodeStep) -> Iterator[str]:
    clause, value = _format_clause(step), format_number(step["value"])
    yield f"{step['title']} [{clause}]" if clause else step["title"]
    expressions = dict.fromkeys((step["symbol"], step["formula"], step["substitution"], value))
    yield from wrap_text(f"  {' = '.join(expressions)} {step['unit']}", hanging_indent=6)


def _format_concrete(response: ColumnResponse) -> Iterator[str]:
    concrete, estimate, curve = (
        response["confined_concrete"],
        response["estimate"],
        response["curve"],
    )
    if concrete is None:
        return
    rows: list[list[object]] = [
        ["source", "kind of strength", "fcc_mpa", "ultimate strain"],
        [response["code_name"], concrete["strength_kind"], concrete["fcc_mpa"], concrete["ecu"]],
    ]
    if estimate:
        source = "model" if estimate["in_domain"] else "model, extrapolated"
        rows.append([source, "mean (90% interval)", estimate["fcc_mpa"], estimate["ecc"]])
    yield from format_table(rows)
    if curve and curve["opensees"]:
        yield curve["opensees"]["tcl"]


def _format_comparison(response: ColumnResponse) -> Iterator[str]:
    summaries = [dict(summary) for summary in (response, *response["other_codes"])]
    rows = [[summary[name] for name in SUMMARY_FIELDS] for summary in summaries]
    yield from format_table([["code", *SUMMARY_FIELDS[1:]], *rows])
    for other in response["other_codes"]:
        if other["reason"] and other["reason"] != response["reason"]:
            yield from wrap_text(f"{other['code_name']}: {other['reason']}")


def _format_conclusion(response: ColumnResponse) -> str:
    plies, code = response["plies"], response["code_name"]
    if plies is None:
        state = "was not checked" if response["adequate"] is None else "is NOT adequate"
        return f"Result: no plies. The member {state} by {code}."
    wrap = {0: "no wrap is needed", 1: "1 ply"}.get(plies, f"{plies} plies")
    return f"Result: {wrap} by {code}; utilisation {response['utilisation']:.3f}."
