"""Assigning the load and displacement columns of a record to beams."""

import re
from dataclasses import dataclass

from fibrecast.tabular.beams.columns import (
    DISPLACEMENT_FIELDS,
    RECORD_SCHEMA,
    SIZE_FIELDS,
    find_stated_unit,
    inspect_with_matchers,
    list_fields,
    mark_unresolved,
    pass_through,
    pass_through_unresolved,
    replace_columns,
)
from fibrecast.tabular.grid import Grid
from fibrecast.tabular.header_text import BRACKETS
from fibrecast.tabular.mapping import ColumnMapping
from fibrecast.tabular.names import split_words
from fibrecast.tabular.options import ReadOptions
from fibrecast.tabular.samples import take_sample
from fibrecast.tabular.table import Table

# These match the normalised words of a header or a qualifier, joined by spaces.
SPECIMEN_LABEL = re.compile(
    r"(?!(?:ch|channel|kanal|ai|lc|cell|load|f|p) ?\d)(?:[a-z]+ ?\d+[a-z]?(?: \d+)*"
    r"|(?:beam|specimen|sample|probe|balken) \w+)"
)
SIDE = re.compile(r"\b(?:left|right|front|back|l|r|links|rechts)\b")
COMBINED = re.compile(r"\b(?:average|avg|mean|total)\b")
OTHER_FORCE = re.compile(rf"{COMBINED.pattern}|\b(?:peak|max|min|command|set|target|soll|error)")


@dataclass(frozen=True)
class Channels:
    """The columns of one record. The loads are summed, and the displacements averaged."""

    name: str
    loads: list[ColumnMapping]
    displacements: list[ColumnMapping]

    @property
    def columns(self) -> list[ColumnMapping]:
        """The loads, then the displacements."""
        return [*self.loads, *self.displacements]


def inspect_channels(grid: Grid, options: ReadOptions) -> Table:
    """Resolve the columns of `grid` as readings, with one kind of displacement."""
    table = inspect_with_matchers(grid, RECORD_SCHEMA, options, _match_specimen_loads)
    table = pass_through_unresolved(table, ("time_s", "name", "mix"))
    cmods, deflections = (table.get_columns(name) for name in DISPLACEMENT_FIELDS)
    if any(each.is_explicit for each in deflections) and not any(c.is_explicit for c in cmods):
        table = pass_through_unresolved(pass_through(table, cmods), ["cmod_mm"])
    elif "cmod_mm" in list_fields(table):
        table = pass_through_unresolved(pass_through(table, deflections), ["deflection_mm"])
    for columns in table.get_columns("load_kn"), _get_displacements(table):
        table = pass_through(table, _find_redundant_channels(table, columns))
    # A logger's one-letter channel, such as `a (mm)`, is no size.
    symbols = [
        column
        for column in table.columns
        if column.field in SIZE_FIELDS
        and len(set(table.get_texts(column.index))) > len(table) / 2 > 2
    ]
    table = pass_through(table, symbols)
    if group_channels(table) is not None:
        return _reject_unread_loads(table)
    reason = (
        "is one of several load columns. Columns that are mapped to load_kn are summed; for "
        "separate beams, name them as in 'B1 load (kN)' and 'B2 load (kN)'"
    )
    unresolved = [
        mark_unresolved(column, "column_duplicate", reason, ["load_kn"])
        for column in table.get_columns("load_kn")
        if not column.is_explicit
    ]
    return replace_columns(table, unresolved)


def group_channels(table: Table) -> list[Channels] | None:
    """Return the columns of each beam, or None if the loads may be of one beam or of several."""
    loads, displacements = table.get_columns("load_kn"), _get_displacements(table)
    if len(loads) < 2 or not displacements or all(column.is_explicit for column in loads):
        name = loads[0].qualifier if len(loads) == 1 and _names_specimen(loads[0]) else ""
        return [Channels(name, loads, displacements)]
    if any(SIDE.search(_join_words(column.qualifier)) for column in loads):
        return None
    load_keys = [_join_words(column.qualifier) for column in loads]
    are_specimens = len(set(load_keys)) == len(loads) and all(map(_names_specimen, loads))
    partners = [
        [each for each in displacements if _join_words(each.qualifier) == key] for key in load_keys
    ]
    if are_specimens and len(displacements) == 1:
        partners = [displacements] * len(loads)
    elif not (are_specimens and all(partners) and sum(map(len, partners)) == len(displacements)):
        columns = sorted([*loads, *displacements], key=lambda column: column.index)
        pairs = zip(columns[::2], columns[1::2], strict=False)
        if len(loads) != len(displacements) or any(
            one.field == other.field for one, other in pairs
        ):
            return None
        partners = [[column] for column in displacements]
    return [
        Channels(_name_beam(load, partner[0]), [load], partner)
        for load, partner in zip(loads, partners, strict=True)
    ]


def _get_displacements(table: Table) -> list[ColumnMapping]:
    return [column for name in DISPLACEMENT_FIELDS for column in table.get_columns(name)]


def _join_words(text: str) -> str:
    return " ".join(split_words(BRACKETS.sub(" ", text)))


def _names_specimen(column: ColumnMapping) -> bool:
    return bool(SPECIMEN_LABEL.fullmatch(_join_words(column.qualifier)))


def _name_beam(load: ColumnMapping, displacement: ColumnMapping) -> str:
    """Return the qualifier as the header spells it, unless it is only a number."""
    for column in load, displacement:
        qualifier = BRACKETS.sub("", column.qualifier).strip()
        if re.search(r"[^\W\d]", qualifier):
            spelling = re.search(
                r"(?<![^\W_])" + r"[\W_]*".join(map(re.escape, qualifier.split())),
                column.header,
                re.I,
            )
            return spelling[0] if spelling else qualifier
    return ""


def _find_redundant_channels(table: Table, columns: list[ColumnMapping]) -> list[ColumnMapping]:
    """Return the empty channels, and those of which another column is the sum or the mean."""
    if any(column.is_explicit for column in columns):
        return []
    combined = [each for each in columns if COMBINED.search(_join_words(each.header))]
    return [
        column
        for column in columns
        if (len(combined) == 1 and column not in combined and not _names_specimen(column))
        or (
            len(columns) > 1
            and not table.grid.columns[column.index].filled[table.row_indices].any()
        )
    ]


def _reject_unread_loads(table: Table) -> Table:
    """Mark each unread column of forces that may be another beam's load."""
    if any(column.is_explicit for column in table.get_columns("load_kn")):
        return table
    has_total = any(
        COMBINED.search(_join_words(each.header)) for each in table.get_columns("load_kn")
    )
    reason = (
        "holds forces that were not read, and may be another beam; name it as in 'B2 load (kN)'"
    )
    unresolved = [
        mark_unresolved(column, "column_unrecognised", reason, [])
        for column in table.columns
        if column.status == "passed_through"
        and not has_total
        and (unit := table.header.meanings[column.index].unit)
        and unit.dimension == "force"
        and not OTHER_FORCE.search(_join_words(column.header))
        and len(take_sample(table.grid.columns[column.index], table.header.body_start).numbers) > 2
    ]
    return replace_columns(table, unresolved) if table.get_columns("load_kn") else table


def _match_specimen_loads(table: Table) -> dict[int, str]:
    """Match columns such as `B1 (kN)` and `B2 (kN)` in a table without a load column."""
    if "load_kn" in list_fields(table) or list_fields(table).isdisjoint(DISPLACEMENT_FIELDS):
        return {}
    return {
        column.index: f"load_kn:{unit.symbol}"
        for column in table.columns
        if not column.is_explicit
        and SPECIMEN_LABEL.fullmatch(_join_words(column.header))
        and (unit := find_stated_unit(table, column))
        and unit.dimension == "force"
    }
