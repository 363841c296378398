"""The fields that a table may hold, with their types, units, limits and names."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import Literal, get_args

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from fibrecast.core.column_names import Ambiguity, ColumnNames, Designation, Difference
from fibrecast.core.fields import ScalarField, get_scalar_fields
from fibrecast.tabular.names import normalise_name, split_names, split_words
from fibrecast.tabular.units import PLAIN_RATIO, UNITS_BY_KEY, Unit, find_unit

FieldType = Literal["number", "integer", "text", "boolean", "date"]

FIELD_TYPES: dict[object, FieldType] = {
    float: "number",
    int: "integer",
    str: "text",
    bool: "boolean",
}
MAX_UNIT_WORDS = 3


@dataclass(frozen=True)
class FieldSpec:
    """A field that one cell can hold. `unit` defaults to the unit that `name` ends with."""

    name: str
    type: FieldType = "number"
    unit: str = ""
    minimum: float = -inf
    maximum: float = inf
    choices: tuple[str, ...] = ()
    title: str = ""

    @property
    def is_numeric(self) -> bool:
        """Whether the field holds a number or an integer."""
        return self.type in ("number", "integer")

    @cached_property
    def stem(self) -> str:
        """The key of the name without its unit."""
        words, _ = split_unit_suffix(split_words(self.name))
        return "".join(words) if self.is_numeric else normalise_name(self.name)

    @cached_property
    def base_unit(self) -> Unit:
        """The unit of the field's values. One that is not in the unit table is never converted."""
        if not self.is_numeric:
            return Unit("", "date" if self.type == "date" else "other", 1)
        if self.unit:
            return find_unit(self.unit) or Unit(self.unit, "other", 1)
        return split_unit_suffix(split_words(self.name))[1] or PLAIN_RATIO

    @property
    def needs_unit(self) -> bool:
        """Whether a number is meaningless for this field without a unit."""
        return self.is_numeric and self.base_unit is not PLAIN_RATIO

    def accepts_unit(self, unit: Unit) -> bool:
        """Return whether values in `unit` can be converted for this field."""
        if self.base_unit.dimension == "other":
            return not self.is_numeric or unit == self.base_unit
        return unit.dimension == self.base_unit.dimension


@dataclass(frozen=True, eq=False)
class Schema:
    """The fields of one kind of table. `result_names` are the columns that a run adds to it."""

    fields: Mapping[str, FieldSpec]
    names: ColumnNames
    required: tuple[tuple[str, ...], ...]
    result_names: tuple[str, ...] = ()

    @cached_property
    def designations(self) -> dict[str, Designation]:
        """The designations that apply to these fields, by name."""
        return {
            designation.name: designation
            for designation in self.names.designations
            if designation.fields[0] in self.fields
        }

    @cached_property
    def evident_designations(self) -> dict[str, Designation]:
        """The designations that are recognised by their text alone, by name."""
        return {name: each for name, each in self.designations.items() if not each.needs_header}

    @cached_property
    def differences(self) -> dict[str, Difference]:
        """The differences that apply to these fields, by name."""
        return {each.name: each for each in self.names.differences if each.field in self.fields}

    @cached_property
    def targets(self) -> dict[str, FieldSpec]:
        """All that a column can be mapped to: fields, differences and designations."""
        designations = {
            name: FieldSpec(name, "text", title=designation.title)
            for name, designation in self.designations.items()
        }
        differences = {
            name: replace(self.fields[each.field], name=name, title=each.title)
            for name, each in self.differences.items()
        }
        return {**self.fields, **differences, **designations}

    @cached_property
    def targets_by_name(self) -> dict[str, str]:
        """The target for the key of each full name, such as `fcmpa`."""
        return {normalise_name(name): name for name in self.targets}

    @cached_property
    def targets_by_alias(self) -> dict[str, tuple[str, ...]]:
        """The targets that the key of a name without a unit may mean."""
        aliases = {
            **{name: designation.aliases for name, designation in self.designations.items()},
            **self.names.aliases,
        }
        targets = defaultdict[str, list[str]](list)
        for name, spec in self.targets.items():
            for key in dict.fromkeys([spec.stem, *split_names(aliases.get(name, ""))]):
                targets[key].append(name)
        return {key: tuple(names) for key, names in targets.items()}

    @cached_property
    def ambiguities(self) -> dict[str, Ambiguity]:
        """The ambiguity of each key that has one, restricted to these fields."""
        return {
            key: replace(ambiguity, fields=fields)
            for ambiguity in self.names.ambiguities
            if (fields := tuple(name for name in ambiguity.fields if name in self.targets))
            for key in split_names(ambiguity.aliases)
        }

    def get_choices(self, field: str) -> dict[str, str]:
        """Return the choice of `field` for the key of each choice and of each synonym."""
        synonyms = self.names.choices.get(field, {})
        return {
            key: choice
            for choice in self.targets[field].choices
            for key in split_names(f"{choice};{synonyms.get(choice, '')}")
        }

    def get_alternatives(self, field: str) -> tuple[str, ...]:
        """Return the fields that state the same quantity as `field`, which is one of them."""
        return next((group for group in self.names.exclusive if field in group), (field,))


def build_schema(
    request_type: type[BaseModel] | None,
    names: ColumnNames | None = None,
    *,
    extra_fields: Iterable[FieldSpec] = (),
    result_names: Iterable[str] = (),
) -> Schema:
    """Return the schema of the scalar fields of `request_type` and of `extra_fields`."""
    names = names or ColumnNames()
    model_fields = request_type.model_fields if request_type else {}
    scalar_fields = get_scalar_fields(request_type) if request_type else {}
    specs = [
        _describe_field(name, each, model_fields[name]) for name, each in scalar_fields.items()
    ]
    fields = {spec.name: spec for spec in [*specs, *extra_fields]}
    required = [(name,) for name, info in model_fields.items() if info.is_required()]
    groups = (
        tuple(name for name in group if name in fields) for group in [*required, *names.required]
    )
    return Schema(fields, names, tuple(dict.fromkeys(filter(None, groups))), tuple(result_names))


def split_unit_suffix(words: tuple[str, ...]) -> tuple[tuple[str, ...], Unit | None]:
    """Split the longest trailing unit from `words`, leaving at least one word."""
    for start in range(max(1, len(words) - MAX_UNIT_WORDS), len(words)):
        key = "".join(words[start:])
        if not key.isdigit() and (unit := UNITS_BY_KEY.get(key)):
            has_preposition = start > 1 and words[start - 1] == "in"
            return words[: start - has_preposition], unit
    return words, None


def _describe_field(name: str, field: ScalarField, info: FieldInfo) -> FieldSpec:
    # In `Annotated[float, Field(...)] | None`, the title and the unit belong to a union's member.
    members = [each for member in get_args(info.annotation) for each in get_args(member)]
    infos = [info, *(each for each in members if isinstance(each, FieldInfo))]
    extras = [each.json_schema_extra for each in infos if isinstance(each.json_schema_extra, dict)]
    return FieldSpec(
        name,
        FIELD_TYPES[field.type],
        unit=next((str(extra["x-unit"]) for extra in extras if "x-unit" in extra), ""),
        minimum=field.minimum,
        maximum=field.maximum,
        choices=field.choices,
        title=next((each.title for each in infos if each.title), ""),
    )
