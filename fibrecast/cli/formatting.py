"""A response as text for a terminal. Diagnostics come last, beside the prompt, by severity."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeGuard

import orjson

from fibrecast.cli.files import write_output

WIDTH = 100
INDENT = "  "
MAX_CELL_WIDTH = 44
ESTIMATE_FIELDS = {"value", "lower", "upper"}
# Collected from any depth, and printed at the end.
STATUS_FIELDS = {"checks", "admissible", "in_domain", "warnings", "diagnostics"}
# Intermediate results, which only --json prints.
DETAIL_FIELDS = {"prediction", "plant_test", "steps", "grid"}
HIDDEN_FIELDS = STATUS_FIELDS | DETAIL_FIELDS
# What is printed of the prediction that comes with each option of a search.
HEADLINE_FIELDS = ("mc2010_class", "fcc_mpa", "ecc")
# A script's line must not be wrapped.
VERBATIM_FIELDS = {"tcl", "openseespy"}
# In the order of printing.
PREFIXES = {"info": "Note: ", "warning": "Warning: ", "error": "!! "}

type Fields = Mapping[str, Any]


def print_response(response: Fields, as_json: bool) -> None:
    """Print `response` as indented JSON or as text."""
    if as_json:
        options = orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
        write_output(None, orjson.dumps(response, option=options))
    else:
        print("\n".join([*format_fields(response), "", *format_status(response)]).strip("\n"))


def format_status(response: Fields) -> list[str]:
    """Return the lines for the diagnostics and failed checks at any depth of `response`."""
    entries = dict.fromkeys(_collect_status(response))
    lines = [
        line
        for severity, prefix in PREFIXES.items()
        for entry_severity, text in entries
        if entry_severity == severity
        for line in wrap_text(prefix + text)
    ]
    if response.get("admissible") and response.get("in_domain"):
        lines.insert(0, "It passed every physical check, and is within the model's domain.")
    return lines


def format_fields(fields: Fields) -> Iterator[str]:
    """Yield the lines for `fields`: estimates, then scalars, then each nested part."""
    visible = {
        name: value
        for name, value in fields.items()
        if name not in HIDDEN_FIELDS and value not in (None, [], {})
    }
    estimates = [
        [
            name,
            format_cell(each["value"]),
            f"{format_cell(each['lower'])} to {format_cell(each['upper'])}",
        ]
        for name, each in visible.items()
        if _is_estimate(each)
    ]
    if estimates:
        yield from [*format_table([["", "estimate", "90% interval"], *estimates]), ""]
    # A class or a dosage that is null is a result too.
    scalars = {
        name: format_cell(value)
        for name, value in fields.items()
        if _is_scalar(value) and (name in visible or name.endswith(("class", "dosage_kg_m3")))
    }
    width = max(map(len, scalars), default=0)
    for name, text in scalars.items():
        line = f"{name:{width}}  {text}"
        yield from [line] if name in VERBATIM_FIELDS else wrap_text(line, width + 2)
    for name, value in visible.items():
        if name == "model":
            yield from ["", f"model: {value['name']} {value['version']}"]
        elif not _is_scalar(value) and not _is_estimate(value):
            yield from ["", f"{name}:", *indent_lines(_format_collection(value))]


def format_table(rows: Iterable[Sequence[object]]) -> list[str]:
    """Return `rows` as left-aligned columns."""
    from tabulate import tabulate  # --json does not need it.

    cells = [list(map(format_cell, row)) for row in rows]
    return tabulate(cells, tablefmt="plain", disable_numparse=True).splitlines()


def format_cell(value: object) -> str:
    """Return a scalar or an estimate as text, with four significant figures."""
    if _is_estimate(value):
        central, lower, upper = (format_cell(value[name]) for name in ("value", "lower", "upper"))
        return f"{central} ({lower} to {upper})"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:.0f}"
    return "none" if value is None else str(value)


def wrap_text(text: str, hanging_indent: int = 2) -> list[str]:
    """Return `text` as lines of at most `WIDTH` characters."""
    return textwrap.wrap(
        text, WIDTH, subsequent_indent=" " * hanging_indent, break_on_hyphens=False
    )


def indent_lines(lines: Iterable[str]) -> list[str]:
    """Return `lines` indented, without leading or trailing empty ones."""
    return textwrap.indent("\n".join(lines).strip("\n"), INDENT).splitlines()


def _collect_status(part: object, label: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(part, list):
        for item in part:
            name = item.get("name") if isinstance(item, dict) and len(part) > 1 else None
            yield from _collect_status(item, f"{name}: " if name else label)
    elif isinstance(part, dict):
        for name, nested in part.items():
            if name not in STATUS_FIELDS:
                yield from _collect_status(nested, label)
        for diagnostic in part.get("diagnostics", ()):
            if diagnostic["code"] != "check_failed":
                yield diagnostic["severity"], label + diagnostic["message"]
        if part.get("in_domain") is False:
            yield "error", f"OUTSIDE THE DOMAIN: {label}the model has seen no test like this."
        for check in part.get("checks", ()):
            if not check["passed"]:
                yield (
                    "error",
                    f"FAILED CHECK {check['name']}: {label}{check['detail']} Do not use it.",
                )


def _format_collection(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        rows = list(value.values())
        if len(rows) > 1 and all(isinstance(row, dict) and _is_flat(row) for row in rows):
            return _format_records([{"": name, **row} for name, row in value.items()])
        return format_fields(value)
    if all(isinstance(item, dict) for item in value):
        return _format_records(value)
    return (line for item in value for line in wrap_text(f"- {format_cell(item)}"))


def _format_records(records: Sequence[Fields]) -> Iterator[str]:
    """Yield short values as a table, and below it, for each record, what does not fit a cell."""
    records = [
        {**record, **_select_headlines(record.get("prediction") or {})} for record in records
    ]
    names = [
        name
        for name in dict.fromkeys(name for record in records for name in record)
        if name not in HIDDEN_FIELDS and any(record.get(name) is not None for record in records)
    ]
    columns = [name for name in names if all(_fits_cell(record.get(name)) for record in records)]
    rows: list[Sequence[object]] = [
        columns,
        *([record.get(name) for name in columns] for record in records),
    ]
    lines = format_table(rows)
    if max(map(len, lines), default=0) > WIDTH and len(records) < len(columns):
        lines = format_table(zip(*rows, strict=True))
    yield from lines
    for number, record in enumerate(records, 1):
        remainder = {
            name: _join_flat_fields(record[name])
            for name in names
            if name not in columns and record.get(name)
        }
        if details := indent_lines(format_fields(remainder)):
            label = record.get(names[0])
            yield from ["", f"{label if isinstance(label, str) else f'row {number}'}:", *details]


def _select_headlines(prediction: Fields) -> Fields:
    return {name: prediction[name] for name in HEADLINE_FIELDS if name in prediction}


def _join_flat_fields(value: object) -> object:
    if isinstance(value, dict) and _is_flat(value):
        return ", ".join(f"{name}={format_cell(item)}" for name, item in value.items())
    return value


def _fits_cell(value: object) -> bool:
    return (_is_scalar(value) or _is_estimate(value)) and len(format_cell(value)) <= MAX_CELL_WIDTH


def _is_flat(fields: Fields) -> bool:
    return all(map(_is_scalar, fields.values()))


def _is_scalar(value: object) -> bool:
    return not isinstance(value, dict | list)


def _is_estimate(value: object) -> TypeGuard[Fields]:
    return isinstance(value, dict) and value.keys() == ESTIMATE_FIELDS
