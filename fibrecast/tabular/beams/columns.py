"""The columns of beam tables and of load records, under the names that laboratories use."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

import numpy as np

from fibrecast.core.arrays import Floats
from fibrecast.core.column_names import ColumnNames, combine_names
from fibrecast.core.diagnostics import build_diagnostic
from fibrecast.materials.sfrc.beam import MAX_DISPLACEMENT_MM, MAX_LOAD_KN, Beam
from fibrecast.materials.sfrc.codes.en14651 import CMOD_MM, LOAD_FIELDS, STANDARD_BEAM
from fibrecast.tabular.grid import Grid, format_cell
from fibrecast.tabular.header_text import interpret_header
from fibrecast.tabular.mapping import ColumnMapping
from fibrecast.tabular.names import split_words
from fibrecast.tabular.options import ReadOptions
from fibrecast.tabular.schema import FieldSpec, Schema, build_schema
from fibrecast.tabular.table import Table, inspect_table
from fibrecast.tabular.units import Unit

RESULT_FIELDS = (*LOAD_FIELDS, *LOAD_FIELDS.values())
SIZE_FIELDS = (*STANDARD_BEAM, "depth_mm", "notch_mm", "gauge_distance_mm")
DISPLACEMENT_FIELDS = ("cmod_mm", "deflection_mm")
CHANNEL_FIELDS = ("load_kn", *DISPLACEMENT_FIELDS)
MAX_MAGNITUDE = 1e12  # Above every field's limit, and low enough that sums cannot overflow.

SPECIMEN = "beam; specimen; prism; test piece; Probe; Probekörper; Prüfkörper; Balken; éprouvette"
IDENTIFIER = "; id; name; no; nr; number; label; ref; reference; code; mark"
SPECIMEN_NAMES = (
    combine_names(f"{SPECIMEN}; sample", IDENTIFIER)
    + "; Probennummer; Probenbezeichnung; probeta; viga; provino; proefstuk; próbka"
)
SIZED = "; beam; specimen; sample; average; mean; measured"
SHARED_ALIASES = {
    "name": SPECIMEN_NAMES,
    "mix": combine_names("mix; mixture; concrete mix; series; test series; recipe", IDENTIFIER)
    + "; mix design; Mischung; Rezeptur; Serie; Betonsorte; formule; mezcla; miscela; mengsel",
    "width_mm": combine_names(SIZED, "width; breadth")
    + "; b; b0; Breite; Probenbreite; largeur; ancho; larghezza; breedte",
    "hsp_mm": "h sp; ligament; ligament height; ligament depth; net height; net depth; "
    "effective depth; effective height; Resthöhe; "
    + combine_names("depth; height", "above notch; over notch; at notch; above the notch"),
    "span_mm": "l; ls; span length; support span; test span; loading span; support distance; "
    "distance between supports; Stützweite; Spannweite; Auflagerabstand; portée; luz; luce",
    "depth_mm": combine_names(f"{SIZED}; total; overall", "depth; height; thickness")
    + "; h; Höhe; Probenhöhe; hauteur; altura; canto; altezza; hoogte",
    "notch_mm": "a; a0; notch depth; notch height; notch length; Kerbe; Kerbtiefe; entaille",
    "gauge_distance_mm": "knife edge thickness; knife edge height",
}
SHARED_FIELDS = (
    FieldSpec("mix", "text", title="Mix name"),
    FieldSpec("depth_mm", minimum=30, maximum=500, title="Overall depth"),
    FieldSpec("notch_mm", minimum=0, maximum=250, title="Notch depth"),
)
RESULT_ALIASES = {
    "fl_mpa": "LOP; fctL; ffctL; fLOP; fctLf; limit of proportionality",
    "fl_kn": "LOP; FLOP; LOP load; load at LOP",
}

BEAM_SCHEMA = build_schema(
    Beam,
    ColumnNames(
        aliases=SHARED_ALIASES
        | RESULT_ALIASES
        | {"width_mm": f"{SHARED_ALIASES['width_mm']}; w"}
        | {"name": f"{SPECIMEN_NAMES}; id; no; nr; number; label; test; test no; test id"},
        required=(RESULT_FIELDS,),
        repeatable=("name", "mix"),
        assumed_units=tuple(LOAD_FIELDS),
    ),
    extra_fields=SHARED_FIELDS,
)

LOAD = "load; force"
RECORD_SCHEMA = build_schema(
    None,
    ColumnNames(
        aliases=SHARED_ALIASES
        | {
            "load_kn": combine_names(
                "; applied; axial; standard; total; flexure; flexural; compressive; vertical", LOAD
            )
            + "; F; P; load cell; Kraft; Last; Standardkraft; Prüfkraft; charge; effort; carga; "
            "fuerza; força; carico; forza; kracht; belasting; siła; síla; "
            + combine_names("F; P", "1; 2; 3; 4; 5; 6; 7; 8; 9"),
            "cmod_mm": "COD; crack opening; crack mouth opening; crack opening displacement; "
            "crack mouth opening displacement; clip gauge; clip gage; CMOD gauge; Rissöffnung; "
            "Rissöffnungsweite; ouverture de fissure; "
            + combine_names("average; avg; mean; axial; displacement", "CMOD; COD"),
            "deflection_mm": combine_names(
                "; net; midspan; central; centre; center; average; avg; mean", "deflection"
            )
            + "; δ; Durchbiegung; flèche; flecha; deflexión; freccia; doorbuiging; ugięcie; průhyb",
            "time_s": "t; test time; elapsed time; running time; total time; Zeit; Prüfzeit; "
            "temps; tiempo; tempo",
        },
        required=(("load_kn",), DISPLACEMENT_FIELDS),
        repeatable=CHANNEL_FIELDS,
    ),
    extra_fields=[
        FieldSpec("load_kn", minimum=-MAX_LOAD_KN, maximum=MAX_LOAD_KN, title="Load readings"),
        *(
            FieldSpec(name, minimum=-MAX_DISPLACEMENT_MM, maximum=MAX_DISPLACEMENT_MM, title=title)
            for name, title in zip(
                DISPLACEMENT_FIELDS, ("CMOD readings", "Deflection readings"), strict=True
            )
        ),
        FieldSpec("time_s", title="Time of the readings"),
        *(BEAM_SCHEMA.fields[name] for name in ("name", "mix", *SIZE_FIELDS)),
    ],
)

# Both kinds of table, for finding a file's delimiter before its kind is known.
COMBINED_SCHEMA = build_schema(
    Beam,
    RECORD_SCHEMA.names | BEAM_SCHEMA.names,
    extra_fields=RECORD_SCHEMA.fields.values(),
)

# These match the normalised words of a header, joined by spaces.
STAGE_SYMBOL = re.compile(r"\b(?:f ?r? ?|cmod ?)([1-4])\b(?! 5\b)")
STAGE_OPENING = re.compile(r"(?:\b|cmod|\bfr)([0-3]) 50?(?:mm)?\b")
LIMIT_SYMBOL = re.compile(r"\b(?:f ?l|lop|(?:f ?){1,2}ct ?l)\b|proportionalit")
DERIVED_VALUE = re.compile(
    r"\b(?:[kmd]|min|max|sd|cov|ratio|mittelwert|soll\w*|mean|average|target|limit(?! of)"
    r"|(?:char|req|spec|design|pred|dev)\w*)\b"
)
# A column with one of these diagnostics was recognised, and is unread for another reason.
KEPT_CODES = ("column_holds_predictions", "column_duplicate", "column_superseded")

ColumnMatcher = Callable[[Table], Mapping[int, str]]


def find_stage(header: str) -> str | None:
    """Return the strength, such as "fr1_mpa", whose stage `header` names for single beams."""
    text = " ".join(split_words(header))
    numbers = {int(number) for number in STAGE_SYMBOL.findall(text)}
    numbers |= {int(number) + 1 for number in STAGE_OPENING.findall(text)}
    numbers |= {0} if LIMIT_SYMBOL.search(text) else set()
    is_single = len(numbers) == 1 and not DERIVED_VALUE.search(text)
    return list(CMOD_MM)[numbers.pop()] if is_single else None


def find_stated_unit(table: Table, column: ColumnMapping) -> Unit | None:
    """Return the unit in a column's header, or else in the label of its group of columns."""
    if (unit := table.header.meanings[column.index].unit) or not table.header.main_row:
        return unit
    cells_above = table.grid.get_row(table.header.main_row - 1)[: column.index + 1]
    group_label = next(filter(None, map(format_cell, reversed(cells_above))), "")
    return interpret_header(table.schema, (group_label,)).unit


def match_result_columns(table: Table) -> dict[int, str]:
    """Match free-form headers by their stage and unit, such as `Load at CMOD 0.5 mm (kN)`."""
    present = {column.field for column in table.columns if column.status == "mapped"}
    targets = {}
    for column in table.columns:
        is_settled = column.status == "mapped" and not column.diagnostic
        stage = None if is_settled or column.is_explicit else find_stage(column.header)
        if stage is None or (column.diagnostic and column.diagnostic["code"] in KEPT_CODES):
            continue
        unit = find_stated_unit(table, column)
        if unit and unit.dimension in ("force", "stress"):
            field = LOAD_FIELDS[stage] if unit.dimension == "force" else stage
            if field not in present or field == column.field:
                targets[column.index] = f"{field}:{unit.symbol}"
        elif stage == "fl_mpa" and not unit and "fr1_mpa" in present and "f1_kn" not in present:
            targets[column.index] = stage
    return targets


def inspect_with_matchers(
    grid: Grid, schema: Schema, options: ReadOptions, *matchers: ColumnMatcher
) -> Table:
    """Inspect `grid`, with the targets that `matchers` find beyond the schema's names."""
    table = inspect_table(grid, schema, options)
    if not (targets := dict(item for match in matchers for item in match(table).items())):
        return table
    overrides = {**options.columns, **{f"#{index + 1}": each for index, each in targets.items()}}
    table = inspect_table(grid, schema, replace(options, columns=overrides))
    columns = [
        replace(column, is_explicit=False, qualifier=column.qualifier or column.header)
        if column.index in targets
        else column
        for column in table.columns
    ]
    return replace(table, columns=columns)


def list_fields(table: Table) -> set[str]:
    """Return the fields of the mapped columns, and those that unresolved columns may hold."""
    return {
        field
        for column in table.columns
        if column.status in ("mapped", "unresolved")
        for field in ((column.field,) if column.field else column.candidates)
    }


def has_loads(table: Table) -> bool:
    """Return whether a column may hold one of the loads FL and F1 to F4."""
    return not list_fields(table).isdisjoint(LOAD_FIELDS.values())


def read_numbers(table: Table, column: ColumnMapping) -> Floats:
    """Return the values of a numeric column, with NaN for a cell that is empty or unreadable."""
    return np.asarray(table.read_column(column).values, float).clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)


def replace_columns(table: Table, columns: Collection[ColumnMapping]) -> Table:
    """Return `table` with `columns` in place of those at their indices."""
    by_index = {column.index: column for column in columns}
    return replace(table, columns=[by_index.get(each.index, each) for each in table.columns])


def pass_through(table: Table, columns: Collection[ColumnMapping]) -> Table:
    """Return `table` without reading `columns`."""
    return replace_columns(table, [ColumnMapping(each.index, each.header) for each in columns])


def pass_through_unresolved(table: Table, fields: Collection[str]) -> Table:
    """Return `table` without the errors of columns that can hold only the unneeded `fields`."""
    unneeded = [
        column
        for column in table.columns
        if column.status != "mapped"
        and column.candidates
        and not column.is_explicit
        and all(name in fields for name in column.candidates)
    ]
    return pass_through(table, unneeded)


def mark_unresolved(
    column: ColumnMapping, code: str, reason: str, targets: Collection[str]
) -> ColumnMapping:
    """Return `column` as an error, which the user resolves by mapping it to one of `targets`."""
    overrides = " or ".join(f"#{column.index + 1}={name}" for name in [*targets, "ignore"])
    message = f"{column.title} {reason}. Map it as {overrides}."
    candidates = tuple(target.partition(":")[0] for target in targets)
    return ColumnMapping(
        column.index,
        column.header,
        "unresolved",
        candidates=candidates,
        diagnostic=build_diagnostic(code, "error", next(iter(candidates), None), message),
    )
