"""Reading a plant's log: one beam a row. Any invalid row rejects the log, since each one counts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from unicodedata import normalize

import numpy as np

from fibrecast.core.arrays import Flags, Floats, Indices
from fibrecast.core.batch import RequestBatch
from fibrecast.core.diagnostics import Diagnostic, build_diagnostic
from fibrecast.core.errors import ErrorDetail, InputError, build_error_detail
from fibrecast.core.validation import Request
from fibrecast.materials.sfrc import beam, features
from fibrecast.materials.sfrc.codes.en14651 import LOAD_FIELDS, STANDARD_BEAM, compute_strength_mpa
from fibrecast.materials.sfrc.plant.log import MAX_LOG_BEAMS, PlantLog
from fibrecast.materials.sfrc.requests import Mix
from fibrecast.materials.sfrc.targets import TargetStrengths
from fibrecast.tabular.beams.columns import RESULT_FIELDS
from fibrecast.tabular.beams.sizes import resolve_sizes
from fibrecast.tabular.designations import is_present
from fibrecast.tabular.frame_input import convert_cell
from fibrecast.tabular.grid import Grid, build_grid
from fibrecast.tabular.options import (
    DEFAULT_OPTIONS,
    Limits,
    ReadOptions,
    build_file_error,
    check_limit,
)
from fibrecast.tabular.plant.columns import BEAM_FIELDS, LOG_SCHEMA, inspect_log_table
from fibrecast.tabular.plant.rows import (
    describe_rows,
    diagnose_unread_columns,
    exclude_summary_rows,
    find_previous_rows,
    raise_row_errors,
)
from fibrecast.tabular.table import RowRole, Source, Table, check_table
from fibrecast.tabular.values import Values

type Columns = dict[str, Values]

# The fields that state one input of a mix. A row that has none of a group takes the group from an
# earlier row of its mix, so that a mix needs describing only once.
REQUIRED_GROUPS = (
    ("fc_mpa", "fck_mpa", "fc_cube_mpa"),
    ("fibre_length_mm",),
    ("aspect_ratio", "fibre_diameter_mm"),
    ("dosage_kg_m3", "volume_fraction_pct"),
)
OPTIONAL_GROUPS = (("hooks", "fibre_shape"), ("fibre_strength_mpa",), ("concrete_type",))


def read_plant_log(
    source: Source, options: ReadOptions = DEFAULT_OPTIONS, target_class: str | None = None
) -> PlantLog:
    """Read a file's bytes, a data frame or a grid. `target_class` applies to mixes with no target.

    Raises:
        InputError: If the table or any of its beams is invalid.
    """
    default_target = TargetStrengths.parse({"target_class": target_class})
    table = check_table(inspect_log_table(source, options))
    check_limit(len(table), MAX_LOG_BEAMS, "beams")
    table = exclude_summary_rows(table)
    raise_row_errors(table, table.errors.items())
    columns = dict(table.values)
    for name, value in table.read_metadata().items():
        columns.setdefault(name, np.full(len(table), value, object if type(value) is str else None))
    is_beam = _has_any(columns, RESULT_FIELDS)
    if not is_beam.any():
        raise build_file_error("no row has a strength or a load")
    summary_numbers = (
        np.flatnonzero(table.row_roles == RowRole.SUMMARY) + table.grid.first_row_number
    )
    diagnostics = [
        *describe_rows(summary_numbers, "summary_rows", "Rows of statistics, which are not beams"),
        *describe_rows(
            table.row_numbers[~is_beam],
            "rows_without_results",
            "Rows left out, as they have no results",
        ),
        *diagnose_unread_columns(table),
    ]
    if "mix" not in columns:
        message = "no column holds mix; add one, map a column to it, or state it above the header"
        raise InputError(build_error_detail("file", message, "column_missing"))
    for name in "date", "mix":
        diagnostics += _fill_down(table, columns, name, is_beam)
    mix_names, name_indices = _encode_texts(columns["mix"])
    for group in REQUIRED_GROUPS + OPTIONAL_GROUPS:
        _fill_within_mixes(columns, group, name_indices)
    _resolve_depths(table, columns)
    strengths_mpa = _compute_strengths(table, columns)
    physical = _resolve_mixes(table, columns, is_beam)
    series_texts = columns.get("series", np.full(len(table), "", object))
    series_texts = series_texts[
        find_previous_rows(is_present(series_texts) | _has_any(table.values, ["date"]))
    ]
    return PlantLog(
        dates=np.asarray(columns["date"][is_beam], "datetime64[D]"),
        mix_names=mix_names,
        name_indices=name_indices[is_beam],
        series_indices=_encode_texts(series_texts)[1][is_beam],
        physical=physical[is_beam],
        strengths_mpa=strengths_mpa[is_beam],
        targets=_read_targets(table, columns, mix_names, name_indices, default_target),
        descriptors={
            name: np.asarray(columns[name][is_beam], object)
            for name in ("fibre_shape", "concrete_type")
            if name in columns
        },
        has_stated_units=not any(
            each["code"] == "unit_assumed" and each["field"] in LOAD_FIELDS
            for each in table.diagnostics
        ),
        diagnostics=[*table.diagnostics, *diagnostics, *_describe_sizes(columns, is_beam)],
    )


def build_row_grid(rows: Sequence[Mapping[str, object]], limits: Limits) -> Grid:
    """Return mappings from header to cell as a grid, in which the first of `rows` is row 1."""
    headers = list(dict.fromkeys(chain.from_iterable(rows)))
    limits.check_extent(len(rows), len(headers))
    cells = (
        [value if type(value) is str else convert_cell(value) for value in map(row.get, headers)]
        for row in rows
    )
    grid = build_grid(chain([list(map(str, headers))], cells), limits)
    return replace(grid, format="frame", first_row_number=0)


def _has_any(columns: Mapping[str, Values], names: Iterable[str]) -> Flags:
    """Return the rows that have a value for any of `names`."""
    masks = [is_present(columns[name]) for name in names if name in columns]
    return np.any(masks, axis=0) if masks else np.zeros(len(columns["date"]), bool)


def _get_numbers(columns: Columns, name: str) -> Floats:
    """Return the numeric column `name`, or NaN for each row if there is none."""
    return np.asarray(columns.get(name, np.full(len(columns["date"]), np.nan)), float)


def _fill_down(table: Table, columns: Columns, name: str, is_beam: Flags) -> list[Diagnostic]:
    """Give an empty cell the value above it, as sheets state a date or a mix once for a series."""
    is_empty = is_beam & ~is_present(columns[name])
    columns[name] = columns[name][find_previous_rows(is_present(columns[name]))]
    missing_rows = np.flatnonzero(is_beam & ~is_present(columns[name]))[:1].tolist()
    detail = build_error_detail(name, "this field is required", "missing")
    raise_row_errors(table, ((row, (detail,)) for row in missing_rows))
    subject = f"Rows without a {name}, which took the one above"
    return describe_rows(table.row_numbers[is_empty], "filled_down", subject)


def _fill_within_mixes(columns: Columns, group: Sequence[str], name_indices: Indices) -> None:
    """Give rows without any field of `group` the fields of the last row of their mix with one."""
    order = np.argsort(name_indices, kind="stable")
    has_value = _has_any(columns, group)[order]
    sources = np.arange(len(order))
    # The second assignment takes precedence; the first serves rows above a mix's first value.
    following = len(order) - 1 - find_previous_rows(has_value[::-1])[::-1]
    for candidates in following, find_previous_rows(has_value):
        is_usable = has_value[candidates] & (name_indices[order[candidates]] == name_indices[order])
        sources[order[is_usable]] = order[candidates[is_usable]]
    for name in columns.keys() & group:
        columns[name] = columns[name][sources]


def _normalise_text(text: str) -> str:
    return " ".join(normalize("NFKC", text).casefold().split()).removesuffix(".")


def _encode_texts(texts: Values) -> tuple[list[str], Indices]:
    """Return the distinct texts and each row's index into them. Case and spacing do not count."""
    cells: list[str] = texts.tolist()
    names: dict[str, tuple[int, str]] = {}
    indices = {
        text: names.setdefault(_normalise_text(text), (len(names), text))[0]
        for text in dict.fromkeys(cells)
    }
    return [text[: beam.MAX_NAME_LENGTH] for _, text in names.values()], np.array(
        [indices[text] for text in cells]
    )


def _resolve_depths(table: Table, columns: Columns) -> None:
    """Derive `hsp_mm` from `depth_mm` and `notch_mm` where a load needs it."""
    names = [name for name in ("depth_mm", "notch_mm") if name in columns]
    needs_depth = _has_any(columns, LOAD_FIELDS.values()) & ~_has_any(columns, ["hsp_mm"])
    if not len(rows := np.flatnonzero(needs_depth & _has_any(columns, names))):
        return
    sizes_mm = np.column_stack([np.nan_to_num(columns[name][rows], nan=-1) for name in names])
    _, first, inverse = np.unique(sizes_mm, axis=0, return_index=True, return_inverse=True)
    depths_mm = []
    for row in rows[first].tolist():
        try:
            depths_mm.append(resolve_sizes(_get_fields(columns, names, row)).get("hsp_mm"))
        except InputError as error:
            raise_row_errors(table, [(row, error.problems)])
    columns["hsp_mm"] = _get_numbers(columns, "hsp_mm").astype(np.float64)
    columns["hsp_mm"][rows] = np.array(depths_mm, float)[inverse]


def _compute_strengths(table: Table, columns: Columns) -> Floats:
    """Return each row's strengths, as `Beam` does for one; raise `InputError` where it would."""
    sizes = {
        name: np.nan_to_num(_get_numbers(columns, name), nan=size)
        for name, size in STANDARD_BEAM.items()
    }
    reported = np.column_stack([_get_numbers(columns, name) for name in LOAD_FIELDS])
    with np.errstate(all="ignore"):  # The sizes are not yet validated.
        computed = np.column_stack(
            [
                compute_strength_mpa(_get_numbers(columns, name), **sizes)
                for name in LOAD_FIELDS.values()
            ]
        )
        tolerances_mpa = beam.ROUNDING_MPA + beam.MEASURED_SIZE_AGREEMENT * np.minimum(
            computed, reported
        )
        is_suspect = (np.abs(reported - computed) > tolerances_mpa) | (
            computed > beam.MAX_STRENGTH_MPA
        )
    suspects = is_suspect.any(axis=1) | _is_out_of_range(columns, BEAM_FIELDS)
    _validate_rows(table, columns, beam.Beam, suspects & _has_any(columns, RESULT_FIELDS))
    return np.where(np.isnan(reported), computed, reported)


def _resolve_mixes(table: Table, columns: Columns, is_beam: Flags) -> Floats:
    """Return the `features.PHYSICAL` columns, with NaN for an input that a row's mix lacks."""
    arrays = {name: np.full(len(table), np.nan) for name in chain(*REQUIRED_GROUPS)}
    arrays |= {name: columns[name] for name in Mix.model_fields if name in columns}
    batch = RequestBatch.from_columns(Mix, arrays, len(table))
    is_described = np.all([_has_any(columns, group) for group in REQUIRED_GROUPS], axis=0)
    is_invalid = np.where(
        is_described, batch.find_invalid_rows(), _is_out_of_range(columns, arrays)
    )
    _validate_rows(table, columns, Mix, is_beam & is_invalid)
    inputs = features.resolve_inputs(Mix.model_construct().replace_fields(arrays))
    return np.column_stack(np.broadcast_arrays(*inputs))


def _is_out_of_range(columns: Columns, names: Iterable[str]) -> Flags:
    is_outside = np.zeros(len(columns["date"]), bool)
    for name in columns.keys() & names:
        if (spec := LOG_SCHEMA.fields[name]).is_numeric:
            values = _get_numbers(columns, name)
            is_outside |= (values < spec.minimum) | (values > spec.maximum)
    return is_outside


def _read_targets(
    table: Table,
    columns: Columns,
    names: list[str],
    name_indices: Indices,
    default: TargetStrengths,
) -> dict[str, TargetStrengths]:
    """Return the most recently stated target of each mix name, or else `default`."""
    rows = np.flatnonzero(_has_any(columns, TargetStrengths.model_fields))
    rows = rows[np.argsort(columns["date"][rows], kind="stable")]
    last_rows = dict(zip(name_indices[rows].tolist(), rows.tolist(), strict=True))
    is_last = np.isin(np.arange(len(table)), list(last_rows.values()))
    _validate_rows(table, columns, TargetStrengths, is_last)
    targets = dict.fromkeys(names, default) if default.has_target else {}
    for index, row in last_rows.items():
        targets[names[index]] = TargetStrengths.parse(
            _get_fields(columns, TargetStrengths.model_fields, row)
        )
    return targets


def _get_fields(columns: Columns, names: Iterable[str], row: int) -> dict[str, object]:
    return {
        name: columns[name].item(row)
        for name in names
        if name in columns and is_present(columns[name][row : row + 1])[0]
    }


def _validate_rows(
    table: Table, columns: Columns, request_type: type[Request], rows: Flags
) -> None:
    """Parse each of `rows` as `request_type`; raise `InputError` for those that are invalid."""

    def iter_errors() -> Iterator[tuple[int, Sequence[ErrorDetail]]]:
        for row in np.flatnonzero(rows).tolist():
            try:
                request_type.parse(_get_fields(columns, request_type.model_fields, row))
            except InputError as error:
                yield row, error.problems

    raise_row_errors(table, iter_errors())


def _describe_sizes(columns: Columns, is_beam: Flags) -> Iterator[Diagnostic]:
    """Report sizes that were assumed for loads, and beams that are not of the standard size."""
    needs_sizes = np.any(
        [
            _has_any(columns, [load]) & ~_has_any(columns, [name])
            for name, load in LOAD_FIELDS.items()
        ],
        axis=0,
    )
    for name, size_mm in STANDARD_BEAM.items():
        sizes_mm = _get_numbers(columns, name)
        if (needs_sizes & np.isnan(sizes_mm)).any():
            message = f"{name} was assumed to be {size_mm:g}."
            yield build_diagnostic("beam_size_assumed", "info", name, message)
        if count := np.count_nonzero(
            is_beam & (np.abs(sizes_mm / size_mm - 1) > beam.SIZE_TOLERANCE)
        ):
            message = f"{name} is not {size_mm:g} in {count:,} beams; no size effect is applied."
            yield build_diagnostic("nonstandard_beam_size", "warning", name, message)
