"""The columns of a plant's log: a date, a mix, and the columns of a table of beams."""

import re
from dataclasses import replace

from fibrecast.core.column_names import ColumnNames, combine_names
from fibrecast.materials.sfrc import SFRC
from fibrecast.materials.sfrc.codes.en14651 import LOAD_FIELDS
from fibrecast.materials.sfrc.requests import Mix
from fibrecast.materials.sfrc.targets import TargetStrengths
from fibrecast.tabular.beams.columns import (
    BEAM_SCHEMA,
    IDENTIFIER,
    RESULT_FIELDS,
    SIZE_FIELDS,
    inspect_with_matchers,
    match_result_columns,
)
from fibrecast.tabular.beams.sizes import match_span_column, resolve_size_columns
from fibrecast.tabular.names import normalise_name
from fibrecast.tabular.options import ReadOptions
from fibrecast.tabular.schema import FieldSpec, build_schema
from fibrecast.tabular.table import Source, Table, load_grid

BEAM_FIELDS = (*RESULT_FIELDS, *(name for name in SIZE_FIELDS if name != "gauge_distance_mm"))
# Matches a normalised header. `Data` is a date in Italian, Polish and Portuguese.
CASTING_DATE = re.compile(
    r"(?:date(?:of)?)?(?:cast(?:ing)?|pour(?:ed|ing)?|produc(?:ed|tion)|sampl(?:ed|ing))(?:date|on)?"
    r"|sampledate|data|(?:herstell(?:ungs)?|betonier|stort)(?:datum|tag)"
)

LOG_NAMES = ColumnNames(
    aliases={
        **{name: BEAM_SCHEMA.names.aliases.get(name, "") for name in ("name", *BEAM_FIELDS)},
        "date": "test date; date tested; date of test; testing date; tested; tested on; Datum; "
        "Prüfdatum; fecha; fecha de ensayo; date d'essai; data prova; testdatum",
        "mix": combine_names("mix; mixture; concrete mix; recipe", IDENTIFIER)
        + "; mix design; Mischung; Rezeptur; Betonsorte; formule; mezcla; miscela; mengsel",
        "series": combine_names("series; test series; batch; lot", IDENTIFIER) + "; Serie; Charge",
        "target_class": "target; required class; specified class; design class; Sollklasse",
    },
    keywords={"date": "date; datum", "target_class": "target"},
    repeatable=("name",),
    assumed_units=tuple(LOAD_FIELDS),
)

LOG_SCHEMA = replace(
    build_schema(
        Mix,
        SFRC.column_names | LOG_NAMES,
        extra_fields=[
            FieldSpec("date", "date", title="Date of test"),
            FieldSpec("series", "text", title="Series or batch"),
            *(BEAM_SCHEMA.fields[name] for name in ("mix", "name", *BEAM_FIELDS)),
            *build_schema(TargetStrengths).fields.values(),
        ],
    ),
    # A log without the mix's fields still gives classes and alarms.
    required=(("date",), ("fr1_mpa", "fr3_mpa", "f1_kn", "f3_kn")),
)


def inspect_log_table(source: Source, options: ReadOptions) -> Table:
    """Map the columns of a log. Columns that cannot be resolved are the table's diagnostics."""
    grid = load_grid(source, LOG_SCHEMA, options)
    matchers = match_result_columns, match_span_column, _match_casting_date
    return resolve_size_columns(inspect_with_matchers(grid, LOG_SCHEMA, options, *matchers))


def _match_casting_date(table: Table) -> dict[int, str]:
    """Match the date of casting in a log without the date of the test."""
    indices = [
        column.index
        for column in table.columns
        if not column.is_explicit and CASTING_DATE.fullmatch(normalise_name(column.header))
    ]
    return {} if table.get_columns("date") else dict.fromkeys(indices[:1], "date")
