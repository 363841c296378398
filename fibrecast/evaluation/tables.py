"""Reading tables of tests: invalid and repeated rows are reported, and replicates averaged."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from fibrecast.core.arrays import Labels
from fibrecast.core.column_names import ColumnNames
from fibrecast.core.errors import InputError, TooLargeError, build_error_detail
from fibrecast.core.predictions import BOUND_SUFFIXES
from fibrecast.core.validation import Request
from fibrecast.evaluation.dataset import Dataset
from fibrecast.evaluation.protocol import EvaluationProtocol
from fibrecast.materials.registry import get_material
from fibrecast.tabular.frame_input import DataFrame
from fibrecast.tabular.names import normalise_name
from fibrecast.tabular.options import DEFAULT_OPTIONS, ReadOptions
from fibrecast.tabular.report import TableMapping, describe_table
from fibrecast.tabular.schema import FieldSpec, Schema, build_schema
from fibrecast.tabular.table import Table, read_table

# The first of these that a row fills in names its laboratory. Names are compared normalised,
# because one laboratory under two spellings would be scored by a model that had seen it.
GROUP_FIELDS = ("group", "laboratory", "lab", "study")
LABEL_FIELDS = ("id", "source", "flag", *GROUP_FIELDS)
UNNAMED_LABORATORY = "unnamed"
GENERATED_ID_PREFIX = "row "
# Labels are held in fixed-width arrays, so one long cell would otherwise cost memory in every row.
MAX_LABEL_LENGTH = 300


@dataclass(frozen=True)
class TableSource:
    """A table of tests, the name under which it is reported, and how to read it."""

    name: str
    content: bytes | DataFrame
    options: ReadOptions = DEFAULT_OPTIONS


class ExcludedRow(TypedDict):
    """A row that is not used. `row` is its number as a spreadsheet shows it."""

    table: str
    row: int
    reason: str


@dataclass(frozen=True)
class LoadedTests[R: Request]:
    """The usable series of some tables, and an account of the other rows."""

    data: Dataset[R]
    excluded_rows: list[ExcludedRow]
    # The name of each table, and how it was read.
    mappings: list[tuple[str, TableMapping]]

    def list_notes(self) -> list[str]:
        """Return one line for each diagnostic of a table and for each excluded row."""
        return [
            *(
                f"{name}: {diagnostic['message']}"
                for name, mapping in self.mappings
                for diagnostic in mapping["diagnostics"]
            ),
            *map(format_excluded_row, self.excluded_rows),
        ]


@dataclass(frozen=True)
class _TestRow[R]:
    item: R
    measured: list[float]
    group: str
    id: str
    source: str


def load_tests[R: Request](
    protocol: EvaluationProtocol[R],
    sources: Sequence[TableSource],
    max_series: int,
    validate_request: Callable[[R], object] = lambda request: None,
) -> LoadedTests[R]:
    """Read `sources` as one table; raise `InputError` if no row is usable.

    A row is also excluded if `validate_request` raises `InputError` for it.
    """
    schema = _build_schema(protocol)
    excluded_rows: list[ExcludedRow] = []
    mappings = []
    series: dict[tuple[str, str], list[_TestRow[R]]] = defaultdict(list)
    origins: dict[tuple[str, str], tuple[int, str]] = {}
    for source_index, source in enumerate(sources):
        table = read_table(source.content, schema, source.options)
        reasons: dict[int, str] = {}
        for index, row in enumerate(_parse_rows(protocol, table, source.name, validate_request)):
            if isinstance(row, str):
                reasons[index] = row
                continue
            inputs, group = row.item.model_dump_json(exclude_none=True), normalise_name(row.group)
            # One test under two laboratories would be in the training set of its own fold.
            origin = source_index, group
            if origins.setdefault((inputs, repr(row.measured)), origin) != origin:
                reasons[index] = "it repeats a test of another table or laboratory"
                continue
            series[group, inputs].append(row)
            if len(series) > max_series:
                message = f"the number of distinct series exceeds the limit of {max_series:,}"
                raise TooLargeError(build_error_detail("file", message))
        mappings.append((source.name, describe_table(table, list(reasons))))
        excluded_rows += [
            {"table": source.name, "row": int(table.row_numbers[index]), "reason": reason}
            for index, reason in reasons.items()
        ]
    if not series:
        causes = "; ".join(map(format_excluded_row, excluded_rows[:3]))
        raise InputError(build_error_detail("file", f"no row is a usable test. {causes}"))
    return LoadedTests(_average_replicates(list(series.values())), excluded_rows, mappings)


def format_excluded_row(excluded: ExcludedRow) -> str:
    """Return one line that names the table, the row and the reason."""
    return f"{excluded['table']}: row {excluded['row']} is excluded: {excluded['reason']}"


def _build_schema[R: Request](protocol: EvaluationProtocol[R]) -> Schema:
    names = get_material(protocol.predictor.name).column_names
    return build_schema(
        protocol.row_type,
        names | ColumnNames(required=(protocol.primary_targets,)),
        extra_fields=[FieldSpec(name, "text") for name in LABEL_FIELDS],
        # Predictions that an earlier run added to the table must not be read as measurements.
        result_names=[
            *(
                output + suffix
                for output in protocol.predictor.outputs
                for suffix in BOUND_SUFFIXES
            ),
            *("admissible", "in_domain", "model_version"),
        ],
    )


def _parse_rows[R: Request](
    protocol: EvaluationProtocol[R],
    table: Table,
    table_name: str,
    validate_request: Callable[[R], object],
) -> Iterator[_TestRow[R] | str]:
    """Yield each data row as a test, or the reason for excluding it."""
    labels = {
        name: table.values[name].tolist() if name in table.values else [""] * len(table)
        for name in LABEL_FIELDS
    }
    groups = [
        next(filter(normalise_name, names), "")
        for names in zip(*(labels[name] for name in GROUP_FIELDS), strict=True)
    ]
    has_groups = any(groups)
    for index, (number, row) in enumerate(table.iter_requests(protocol.row_type)):
        if isinstance(row, InputError):
            yield str(row)
        elif reason := protocol.get_exclusion_reason(labels["flag"][index]):
            yield reason
        elif has_groups and not groups[index]:
            yield "it names no laboratory or study, as other rows do; repeat the name on each"
        else:
            item, measured = protocol.split_row(row)
            try:
                validate_request(item)
            except InputError as error:
                yield str(error)
                continue
            references = filter(None, (labels["study"][index], labels["source"][index]))
            yield _TestRow(
                item,
                measured,
                group=groups[index] or UNNAMED_LABORATORY,
                id=labels["id"][index] or f"{GENERATED_ID_PREFIX}{number}",
                source=", ".join(dict.fromkeys(references)) or table_name,
            )


def _average_replicates[R: Request](series: list[list[_TestRow[R]]]) -> Dataset[R]:
    row_counts = np.array([len(rows) for rows in series])
    starts = np.cumsum(row_counts) - row_counts
    measured = np.array([row.measured for rows in series for row in rows])
    with np.errstate(invalid="ignore"):  # 0 / 0 is the NaN of an unreported target.
        means = np.add.reduceat(np.nan_to_num(measured), starts) / np.add.reduceat(
            np.isfinite(measured), starts
        )
    first_rows = [rows[0] for rows in series]
    spellings = {normalise_name(row.group): row.group for row in reversed(first_rows)}
    return Dataset(
        items=[row.item for row in first_rows],
        measured=means,
        groups=_build_labels([spellings[normalise_name(row.group)] for row in first_rows]),
        ids=_build_labels([row.id for row in first_rows]),
        sources=_build_labels([row.source for row in first_rows]),
        row_counts=row_counts,
    )


def _build_labels(texts: list[str]) -> Labels:
    return np.array([text[:MAX_LABEL_LENGTH] for text in texts])
