"""Resolving each column to a field and a unit, or to a reason why it is not read."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache
from typing import Literal

from fibrecast.core.diagnostics import Diagnostic, Severity, build_diagnostic
from fibrecast.tabular.earlier_results import RESULT_SUFFIX, find_earlier_results
from fibrecast.tabular.grid import Grid
from fibrecast.tabular.header_rows import COLUMN_NUMBER, Header, list_label_keys
from fibrecast.tabular.header_text import HeaderMeaning
from fibrecast.tabular.names import MAX_NAME_LENGTH, normalise_name, split_names
from fibrecast.tabular.options import build_map_error
from fibrecast.tabular.samples import Sample, take_sample
from fibrecast.tabular.schema import FieldSpec, Schema
from fibrecast.tabular.units import Unit, find_unit, list_unit_symbols

ColumnStatus = Literal["mapped", "passed_through", "ignored", "result", "unresolved"]

IGNORE = "ignore"
# The similarity of two names, from 0 to 1, above which one is a misspelling of the other.
MISSPELLING_SIMILARITY = 0.85
# Shorter names differ by one letter on purpose: fl and flk, fco and fcu.
MIN_COMPARED_LENGTH = 5
# Shorter choices, such as `A` for aramid, also label series.
MIN_CHOICE_LENGTH = 3
COUNT_UNITS = frozenset({"no", "nr", "n", "pcs", "ea", "count", "number"})
MAX_LISTED_HEADERS = 30


@dataclass(frozen=True)
class ColumnMapping:
    """How one column is read.

    Attributes:
        index: The column's position, from 0.
        field: The field or designation of a `mapped` column, or the name of an earlier `result`.
        unit: The unit of the column's numbers, unless a cell states its own.
        is_explicit: Whether an override selected the field.
        is_exact: Whether the header is the field's own name.
        qualifier: The rest of the header, such as the `2` of `load_kn 2` or a group's label.
        candidates: The fields that a column which is not read may hold.
    """

    index: int
    header: str
    status: ColumnStatus = "passed_through"
    field: str | None = None
    unit: Unit | None = None
    is_explicit: bool = False
    is_exact: bool = False
    qualifier: str = ""
    candidates: tuple[str, ...] = ()
    diagnostic: Diagnostic | None = None

    @property
    def description(self) -> str:
        """The column as messages name it."""
        return f"column {self.index + 1}" + (f" ({self.header[:60]!r})" if self.header else "")

    @property
    def title(self) -> str:
        """`description` at the start of a sentence."""
        return "C" + self.description[1:]


def map_columns(
    grid: Grid, header: Header, schema: Schema, overrides: Mapping[str, str]
) -> tuple[list[ColumnMapping], list[Diagnostic]]:
    """Return the mapping of each column, and an error for each required field that has none."""
    mapper = _Mapper(grid, header, schema)
    return mapper.map_columns(overrides), list(mapper.iter_missing_fields())


class _Mapper:
    def __init__(self, grid: Grid, header: Header, schema: Schema) -> None:
        self.grid, self.header, self.schema = grid, header, schema
        self.columns = [
            ColumnMapping(index, " ".join(labels)[:MAX_NAME_LENGTH], qualifier=meaning.qualifier)
            for index, (labels, meaning) in enumerate(
                zip(header.labels, header.meanings, strict=True)
            )
        ]
        self.get_sample = cache(lambda index: take_sample(grid.columns[index], header.body_start))

    def map_columns(self, overrides: Mapping[str, str]) -> list[ColumnMapping]:
        for index, name in find_earlier_results(self.grid, self.header, self.schema).items():
            self.columns[index] = replace(self.columns[index], status="result", field=name)
        for reference, target in overrides.items():
            for index in self._find_columns(str(reference)):
                self.columns[index] = self._apply_override(self.columns[index], str(target))
        # Each step sees the fields that the steps before it have mapped.
        steps = self._map_exact_name, self._map_alias, self._map_choices, self._report_unmapped
        for step in steps:
            present = self._list_present_fields(with_empty=False)
            self.columns = [
                step(column, self.header.meanings[column.index], present)
                if column.status == "passed_through" and not column.diagnostic
                else column
                for column in self.columns
            ]
            self._reject_duplicates()
        self._drop_dependent_columns()
        return self.columns

    def iter_missing_fields(self) -> Iterator[Diagnostic]:
        present = self._list_present_fields(with_empty=True)
        for column in self.columns:
            if column.status == "unresolved":
                present.update(column.candidates)
            elif column.status == "mapped" and column.field in self.schema.designations:
                designation = self.schema.designations[column.field]
                present.update(*self.get_sample(column.index).list_designated_fields(designation))
        for group in self.schema.required:
            if present.isdisjoint(group):
                message = f"no column holds {' or '.join(group)}; add one, or map a column to it"
                yield build_diagnostic("column_missing", "error", group[0], message)

    def _list_present_fields(self, *, with_empty: bool) -> set[str]:
        present = {
            column.field
            for column in self.columns
            if column.field
            and column.status == "mapped"
            and (with_empty or self.get_sample(column.index).cells)
        }
        differences = self.schema.differences
        return present | {differences[name].field for name in present & differences.keys()}

    def _is_absent(self, field: str, present: set[str]) -> bool:
        return field in self.schema.names.repeatable or present.isdisjoint(
            self.schema.get_alternatives(field)
        )

    def _find_columns(self, reference: str) -> list[int]:
        """Return the columns that an override's header refers to, preferring the exact text."""
        if number := COLUMN_NUMBER.fullmatch(reference):
            if not 1 <= int(number[1]) <= len(self.columns):
                raise build_map_error(f"{reference} is not among the {len(self.columns)} columns")
            return [int(number[1]) - 1]
        key = normalise_name(reference)
        names = [
            (column.header, *labels, f"{column.header} {unit_cell}")
            for column, labels, unit_cell in zip(
                self.columns, self.header.labels, self.header.unit_cells, strict=True
            )
        ]
        for matches in (
            [reference in each for each in names],
            [
                any(reference == name.split("(")[0].split("[")[0].strip() for name in each)
                for each in names
            ],
            [any(key in list_label_keys(name) for name in each) for each in names],
            [bool(key) and key == "".join(meaning.words) for meaning in self.header.meanings],
        ):
            if any(matches):
                return [index for index, is_match in enumerate(matches) if is_match]
        headers = [repr(column.header[:40]) for column in self.columns[:MAX_LISTED_HEADERS]]
        raise build_map_error(
            f"no column has the header {reference[:80]!r}; the headers are {', '.join(headers)}"
        )

    def _apply_override(self, column: ColumnMapping, target: str) -> ColumnMapping:
        if column.is_explicit:
            raise build_map_error(f"{column.description} is mapped twice")
        name, _, unit_text = (part.strip() for part in target.partition(":"))
        column = replace(column, is_explicit=True)
        if name == IGNORE:
            return replace(column, status="ignored", field=None)
        if name not in self.schema.targets:
            similar = get_close_matches(name[:80], self.schema.targets, n=1)
            hint = f"did you mean {similar[0]}?" if similar else ", ".join(self.schema.targets)
            raise build_map_error(f"{name[:80]!r} is neither {IGNORE} nor a field: {hint}")
        spec, meaning = self.schema.targets[name], self.header.meanings[column.index]
        if not unit_text:
            unit = meaning.unit or (spec.base_unit if spec.is_numeric else None)
            return self._map_to_field(column, spec, replace(meaning, unit=unit))
        unit = find_unit(unit_text)
        if unit is None or not spec.accepts_unit(unit):
            raise build_map_error(
                f"{unit_text[:40]!r} is not a unit of {name}; {_describe_units(spec)}"
            )
        return replace(column, status="mapped", field=name, unit=unit)

    def _map_exact_name(
        self, column: ColumnMapping, meaning: HeaderMeaning, present: set[str]
    ) -> ColumnMapping:
        if not meaning.is_exact or not meaning.targets or meaning.ambiguity:
            return column
        name = meaning.targets[0]
        if name in present and name not in self.schema.names.repeatable:
            return _report(column, "column_superseded", "info", (name,), f"an override sets {name}")
        keys = {normalise_name(label) for labels in self.header.labels for label in labels}
        has_bounds = {normalise_name(f"{name}_lower"), normalise_name("model_version")} <= keys
        if has_bounds and normalise_name(name + RESULT_SUFFIX) not in keys:
            reason = "it holds predictions, and measured values are required"
            return _report(column, "column_holds_predictions", "error", (name,), reason)
        return self._map_to_field(
            replace(column, is_exact=True), self.schema.targets[name], meaning
        )

    def _map_alias(
        self, column: ColumnMapping, meaning: HeaderMeaning, present: set[str]
    ) -> ColumnMapping:
        if not meaning.targets or self._is_ambiguous(meaning):
            return column
        sample = self.get_sample(column.index)
        specs = [self.schema.targets[name] for name in meaning.targets]
        if not sample.cells:
            return column
        if not sample.numbers and any(spec.is_numeric for spec in specs):
            specs = self._find_text_targets(specs, sample) or specs
        elif len(specs) > 1:
            unit = meaning.unit or sample.unit
            numeric_specs = [spec for spec in specs if spec.is_numeric]
            specs = [
                spec for spec in numeric_specs or specs if not unit or spec.accepts_unit(unit)
            ] or specs
        if len(specs) > 1:
            return column
        (spec,) = specs
        if not self._is_absent(spec.name, present):
            source = next(
                name for name in self.schema.get_alternatives(spec.name) if name in present
            )
            reason = f"another column holds {source}"
            severity: Severity = "warning" if spec.name in self.schema.names.critical else "info"
            return _report(column, "column_superseded", severity, (spec.name,), reason)
        is_symbol = len("".join(meaning.words)) <= 2 and meaning.unit is None
        if is_symbol and spec.is_numeric and not sample.numbers:
            return column
        mapped = self._map_to_field(column, spec, meaning)
        is_redundant = spec.name not in self.schema.names.critical and any(
            spec.name in group and spec.name not in present and not present.isdisjoint(group)
            for group in self.schema.required
        )
        if is_redundant and (mapped.status != "mapped" or sample.excludes(spec, meaning.unit)):
            reason = f"its unit or its values do not fit {spec.name}"
            return _report(column, "column_unrecognised", "warning", (spec.name,), reason)
        return mapped

    def _map_choices(
        self, column: ColumnMapping, meaning: HeaderMeaning, present: set[str]
    ) -> ColumnMapping:
        """Map a column of a required field's choices, such as `CFRP` under `Type`."""
        for name, *alternatives in self.schema.required:
            if alternatives or name in present or not self.schema.fields[name].choices:
                continue
            sample, choices = self.get_sample(column.index), self.schema.get_choices(name)
            keys = [normalise_name(text) for text in sample.texts]
            if 0 < len(keys) == len(sample.cells) and all(
                key in choices and len(key) >= MIN_CHOICE_LENGTH for key in keys
            ):
                return replace(column, status="mapped", field=name)
        return column

    def _find_text_targets(self, specs: list[FieldSpec], sample: Sample) -> list[FieldSpec]:
        """Return what a column of text can be, such as strength classes under `Strength`."""
        if text_specs := [spec for spec in specs if not spec.is_numeric]:
            return text_specs
        fields = {name for spec in specs for name in self.schema.get_alternatives(spec.name)}
        return [
            self.schema.targets[name]
            for name, designation in self.schema.evident_designations.items()
            if any(fields & each for each in sample.list_designated_fields(designation))
        ]

    def _is_ambiguous(self, meaning: HeaderMeaning) -> bool:
        if meaning.ambiguity is None or (field := meaning.ambiguity.when_present) is None:
            return meaning.ambiguity is not None
        spec = self.schema.fields.get(field)
        return spec is not None and any(
            column.field == field
            if column.is_explicit
            else field in other.candidates
            or (not other.is_recognised and self._has_keyword("".join(other.words), spec))
            for column, other in zip(self.columns, self.header.meanings, strict=True)
        )

    def _map_to_field(
        self, column: ColumnMapping, spec: FieldSpec, meaning: HeaderMeaning
    ) -> ColumnMapping:
        mapped = replace(column, status="mapped", field=spec.name, unit=meaning.unit)
        if not spec.is_numeric:
            is_date_order = spec.type == "date" and meaning.unit and spec.accepts_unit(meaning.unit)
            return mapped if is_date_order else replace(mapped, unit=None)
        is_count = not spec.needs_unit and normalise_name(meaning.unknown_unit) in COUNT_UNITS
        is_own_unit = normalise_name(meaning.unknown_unit) == normalise_name(spec.unit)
        if meaning.unknown_unit and not is_count and not is_own_unit:
            reason = f"its unit {meaning.unknown_unit!r} is unknown; {_describe_units(spec)}"
            return _report(column, "unit_unknown", "error", (spec.name,), reason)
        if meaning.unit and not spec.accepts_unit(meaning.unit):
            reason = f"{meaning.unit.symbol} is not a unit of {spec.name}; {_describe_units(spec)}"
            return _report(column, "unit_incompatible", "error", (spec.name,), reason)
        if meaning.unit or not spec.needs_unit:
            return replace(mapped, unit=meaning.unit or spec.base_unit)
        sample = self.get_sample(column.index)
        if sample.unit or not sample.numbers:
            return mapped
        if spec.name in self.schema.names.assumed_units:
            message = (
                f"{column.title} states no unit, "
                f"and was read as {spec.name} in {spec.base_unit.symbol}."
            )
            diagnostic = build_diagnostic("unit_assumed", "warning", spec.name, message)
            return replace(mapped, unit=spec.base_unit, diagnostic=diagnostic)
        reason = f"it states no unit for {spec.name}; {_describe_units(spec)}"
        return _report(column, "unit_missing", "error", (spec.name,), reason)

    def _report_unmapped(
        self, column: ColumnMapping, meaning: HeaderMeaning, present: set[str]
    ) -> ColumnMapping:
        """Report a column that may hold a field which has no other column."""
        sample = self.get_sample(column.index)
        if not sample.cells:
            return column
        specs = [
            spec
            for name, spec in self.schema.fields.items()
            if self._is_absent(name, present) and not sample.excludes(spec, meaning.unit)
        ]
        if any(spec.name in meaning.candidates for spec in specs) and (
            meaning.ambiguity or len(meaning.targets) > 1
        ):
            reason = meaning.ambiguity.reason if meaning.ambiguity else "it states no unit"
            return _report(column, "column_ambiguous", "error", meaning.candidates, reason)
        key = "".join(meaning.words)
        specs = [spec for spec in specs if spec.name not in present]
        if name := self._find_misspelt_field(key, present):
            return _report(column, "column_misspelt", "error", (name,), f"it resembles {name}")
        critical = self.schema.names.critical
        if names := tuple(spec.name for spec in specs if self._has_keyword(key, spec)):
            is_error = any(
                name in critical and (sample.numbers or not self.schema.fields[name].is_numeric)
                for name in names
            )
            severity: Severity = "error" if is_error else "warning"
            reason = f"it may hold {' or '.join(names)}"
            return _report(column, "column_unrecognised", severity, names, reason)
        if names := self._find_fields_by_content(meaning, sample, specs, present):
            severity = "error" if names[0] in self.schema.designations else "warning"
            reason = f"its cells may be {' or '.join(names)}"
            return _report(column, "column_unrecognised", severity, names, reason)
        return column

    def _find_misspelt_field(self, key: str, present: set[str]) -> str | None:
        stems = {
            spec.stem: name
            for name, spec in self.schema.fields.items()
            if len(spec.stem) >= MIN_COMPARED_LENGTH
            and name not in present
            and self._is_absent(name, present)
        }
        matches = get_close_matches(key, stems, n=1, cutoff=MISSPELLING_SIMILARITY)
        return stems[matches[0]] if matches and key not in self.schema.targets_by_alias else None

    def _has_keyword(self, key: str, spec: FieldSpec) -> bool:
        keywords = split_names(self.schema.names.keywords.get(spec.name, ""))
        keywords += [spec.stem] if len(spec.stem) >= MIN_COMPARED_LENGTH else []
        return any(keyword in key for keyword in keywords)

    def _find_fields_by_content(
        self, meaning: HeaderMeaning, sample: Sample, specs: list[FieldSpec], present: set[str]
    ) -> tuple[str, ...]:
        """Return the critical fields and the designations that the sampled cells are valid for."""
        critical = {spec.name: spec for spec in specs if spec.name in self.schema.names.critical}
        if (unit := meaning.unit or sample.unit) and sample.numbers:
            return tuple(
                name
                for name, spec in critical.items()
                if spec.needs_unit and all(sample.list_in_range(spec, unit))
            )
        return tuple(
            name
            for name, designation in self.schema.evident_designations.items()
            if name not in present
            and any(
                fields & critical.keys() for fields in sample.list_designated_fields(designation)
            )
            and 2 * sample.count_designations(designation) >= len(sample.cells)
        )

    def _reject_duplicates(self) -> None:
        columns_by_field = defaultdict[str, list[ColumnMapping]](list)
        for column in self.columns:
            if column.status == "mapped" and column.field not in self.schema.designations:
                columns_by_field[str(column.field)].append(column)
        for name, columns in columns_by_field.items():
            if len(columns) < 2 or name in self.schema.names.repeatable:
                continue
            filled = [column for column in columns if self.get_sample(column.index).cells]
            for column in columns:
                if column not in (filled or columns[:1]):
                    self.columns[column.index] = ColumnMapping(column.index, column.header)
                elif len(filled) > 1:
                    other = filled[column is filled[0]]
                    reason = f"{other.description} also holds {name}"
                    self.columns[column.index] = _report(
                        column, "column_duplicate", "error", (name,), reason
                    )

    def _drop_dependent_columns(self) -> None:
        available = self._list_present_fields(with_empty=True).union(
            *(column.candidates for column in self.columns if column.status == "unresolved")
        )
        for column in self.columns:
            if column.is_explicit or column.status == "result":
                continue
            if column.is_exact and column.field in self.schema.names.critical:
                continue
            for name in (column.field,) if column.field else column.candidates[:1]:
                required = self.schema.names.depends_on.get(name)
                if required in self.schema.fields and required not in available:
                    reason = f"{name} is read only with a column for {required}"
                    self.columns[column.index] = _report(
                        column, "column_superseded", "info", (name,), reason
                    )


def _report(
    column: ColumnMapping,
    code: str,
    severity: Severity,
    candidates: tuple[str, ...],
    reason: str,
) -> ColumnMapping:
    """Return `column` as not read, with a diagnostic that gives `reason` and the overrides."""
    message = f"{column.title} was not read: {reason}."
    if severity != "info":
        unit = " with its unit" if code.startswith("unit_") else ""
        message += f" Map it to {' or '.join(candidates[:3])}{unit}, or to {IGNORE}."
    return replace(
        column,
        status="unresolved" if severity == "error" else "passed_through",
        field=None,
        unit=None,
        candidates=candidates,
        diagnostic=build_diagnostic(code, severity, candidates[0], message),
    )


def _describe_units(spec: FieldSpec) -> str:
    if spec.base_unit.dimension == "other":
        return f"its only unit is {spec.unit}" if spec.unit else "it has no unit"
    return f"the units are {', '.join(list_unit_symbols(spec.base_unit.dimension))}"
