"""The names under which tables hold a material's fields. `fibrecast.tabular` interprets them.

A list of names is one string with `;` between the names. Case, accents, spaces and punctuation are
ignored, `ε` equals `eps`, and `fiber` equals `fibre`. A name excludes its unit.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum


class Requirement(Enum):
    """A designation's value for a field that another column must provide."""

    REQUIRED = "required"


DesignationValues = Mapping[str, float | str | Requirement]


@dataclass(frozen=True)
class Designation:
    """A text column that determines several fields, such as `4D 65/60` for a fibre.

    `parse` returns None for unrecognised text, and raises `ValueError` for text that excludes the
    row. The designation applies to a schema that has the first of `fields`. With `needs_header`,
    its text means nothing in a title or under another header, as for a plain number.
    """

    name: str
    title: str
    aliases: str
    fields: tuple[str, ...]
    parse: Callable[[str], DesignationValues | None]
    needs_header: bool = False


@dataclass(frozen=True)
class Difference:
    """A column from which `field` follows by subtracting `subtrahend`, which has the same unit."""

    name: str
    title: str
    field: str
    subtrahend: str


@dataclass(frozen=True)
class OptionalResults:
    """Result columns that a prediction table gains if it has a column for the field `trigger`.

    `reference` is the `module:name` of a function from a `RequestBatch` to the columns by name.
    """

    trigger: str
    reference: str


@dataclass(frozen=True)
class Ambiguity:
    """Names with several common meanings, which the user must map.

    With `when_present`, the names are ambiguous only in a table that has that field.
    """

    aliases: str
    fields: tuple[str, ...]
    reason: str
    when_present: str | None = None


@dataclass(frozen=True)
class GroupAmbiguity:
    """General names, such as `E`, that may mean no field below one of the labels `groups`."""

    aliases: str
    groups: str


@dataclass(frozen=True)
class ColumnNames:
    """How headers and cells are recognised. Entries for fields outside a schema are ignored.

    Attributes:
        aliases: The names of each field. Two fields may share one if their units tell them apart.
        keywords: Word stems that suggest a field. A column that has one is reported if not read.
        choices: The synonyms of each choice of a field.
        critical: Optional fields whose absence changes the result, so that a column which
            resembles one is an error rather than a warning.
        required: Groups of fields; a table needs a column for one field of each group.
        exclusive: Groups of fields that state one quantity, of which a row has at most one. A
            name without a qualifier means the first.
        depends_on: A field, and another without whose column it is not read.
        repeatable: Fields that may have several columns.
        assumed_units: Fields whose columns may omit the unit, with a warning.
    """

    aliases: Mapping[str, str] = field(default_factory=dict)
    keywords: Mapping[str, str] = field(default_factory=dict)
    choices: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    ambiguities: tuple[Ambiguity, ...] = ()
    group_ambiguities: tuple[GroupAmbiguity, ...] = ()
    designations: tuple[Designation, ...] = ()
    differences: tuple[Difference, ...] = ()
    optional_results: tuple[OptionalResults, ...] = ()
    critical: tuple[str, ...] = ()
    required: tuple[tuple[str, ...], ...] = ()
    exclusive: tuple[tuple[str, ...], ...] = ()
    depends_on: Mapping[str, str] = field(default_factory=dict)
    repeatable: tuple[str, ...] = ()
    assumed_units: tuple[str, ...] = ()

    def __or__(self, other: ColumnNames) -> ColumnNames:
        """Merge two sets of names. A field in both takes the entry of `other`."""
        return ColumnNames(
            aliases={**self.aliases, **other.aliases},
            keywords={**self.keywords, **other.keywords},
            choices={**self.choices, **other.choices},
            ambiguities=self.ambiguities + other.ambiguities,
            group_ambiguities=self.group_ambiguities + other.group_ambiguities,
            designations=self.designations + other.designations,
            differences=self.differences + other.differences,
            optional_results=self.optional_results + other.optional_results,
            critical=self.critical + other.critical,
            required=self.required + other.required,
            exclusive=self.exclusive + other.exclusive,
            depends_on={**self.depends_on, **other.depends_on},
            repeatable=self.repeatable + other.repeatable,
            assumed_units=self.assumed_units + other.assumed_units,
        )


def combine_names(prefixes: str, suffixes: str) -> str:
    """Return the list of each name in `prefixes` followed by each name in `suffixes`."""
    return ";".join(
        f"{prefix} {suffix}" for prefix in prefixes.split(";") for suffix in suffixes.split(";")
    )
