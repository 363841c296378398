"""Interpreting the header of one column: the fields that it names, and the unit that it states."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from fibrecast.core.column_names import Ambiguity
from fibrecast.tabular.names import MAX_NAME_LENGTH, normalise_name, split_names, split_words
from fibrecast.tabular.schema import Schema, split_unit_suffix
from fibrecast.tabular.units import PLAIN_RATIO, Unit, find_unit

BRACKETS = re.compile(r"[(\[{]([^()\[\]{}]*)[)\]}]")
# The braces of a TeX subscript, and a footnote's letter directly after a unit.
MARKUP = re.compile(r"_\{([^{}]*)\}|(?<=[)\]])[a-eᵃᵇᶜᵈᵉ]$")
# Words that do not change what a name means.
NEUTRAL_WORDS = re.compile(r"\b(of|the|nominal|value|at|28 ?(d|days?)?)\b")
MAX_UNIT_LENGTH = 12
MAX_QUALIFIED_WORDS = 6

Words = tuple[str, ...]


@dataclass(frozen=True)
class HeaderMeaning:
    """What a column's header states.

    Attributes:
        words: The name without its unit.
        targets: The fields or designations that the name may mean.
        unknown_unit: Text in the position of a unit that is not a known unit.
        is_exact: Whether the header is a field's own name.
        qualifier: The rest of the header, such as the `2` of `load_kn 2` or a group's label.
    """

    words: Words = ()
    targets: tuple[str, ...] = ()
    unit: Unit | None = None
    unknown_unit: str = ""
    is_exact: bool = False
    ambiguity: Ambiguity | None = None
    qualifier: str = ""

    @property
    def candidates(self) -> tuple[str, ...]:
        """The targets, and the fields of an ambiguous name."""
        return tuple(
            dict.fromkeys(self.targets + (self.ambiguity.fields if self.ambiguity else ()))
        )

    @property
    def is_recognised(self) -> bool:
        """Whether the header is a known name."""
        return bool(self.targets or self.ambiguity)


@lru_cache(maxsize=4096)
def interpret_header(schema: Schema, labels: tuple[str, ...], unit_cell: str = "") -> HeaderMeaning:
    """Interpret a column's header cells, from top to bottom, and its cell in a row of units."""
    meaning = _interpret_labels(
        schema, [MARKUP.sub(r"\1", label[:MAX_NAME_LENGTH]) for label in labels]
    )
    unit = find_unit(unit_cell)
    if unit and not (unit is PLAIN_RATIO and meaning.unit):  # A dash may be only a placeholder.
        meaning = replace(meaning, unit=unit, unknown_unit="")
    elif not unit and normalise_name(unit_cell):
        meaning = replace(meaning, unknown_unit=unit_cell[:40])
    if meaning.unit and meaning.unit.symbol == "vol%":  # It is part of the name too.
        by_volume = _match_words(schema, (*meaning.words, "vol"))
        meaning = replace(meaning, targets=by_volume.targets or meaning.targets)
    if meaning.unit is None or meaning.is_exact:
        return meaning
    return _filter_by_unit(schema, meaning, meaning.unit)


def _filter_by_unit(schema: Schema, meaning: HeaderMeaning, unit: Unit) -> HeaderMeaning:
    """Drop the meanings that `unit` excludes, so that `t (s)` is not a thickness."""
    if unit is PLAIN_RATIO and all(
        schema.targets[name].base_unit.dimension != "ratio" for name in meaning.targets
    ):
        return replace(meaning, unit=None)
    targets = tuple(name for name in meaning.targets if schema.targets[name].accepts_unit(unit))
    ambiguity = meaning.ambiguity
    if ambiguity and not any(schema.targets[name].accepts_unit(unit) for name in ambiguity.fields):
        ambiguity = None
    is_symbol = len("".join(meaning.words)) <= 3
    if not targets and not ambiguity and not is_symbol:
        return meaning  # The mapping reports the incompatible unit.
    numeric_targets = tuple(name for name in targets if schema.targets[name].is_numeric)
    return replace(meaning, targets=numeric_targets or targets, ambiguity=ambiguity)


def _interpret_labels(schema: Schema, labels: Sequence[str]) -> HeaderMeaning:
    """Match the longest run of labels that ends with the lowest one."""
    if not labels:
        return HeaderMeaning()
    own = _interpret_label(schema, labels[-1])
    if len(labels) == 1:
        return own
    upper = [_interpret_label(schema, label) for label in labels[:-1]]
    unit = own.unit or next((each.unit for each in reversed(upper) if each.unit), None)
    qualifier = " ".join([*labels[:-1], own.qualifier]).strip()
    all_words = tuple(word for each in [*upper, own] for word in each.words)
    contradiction = _find_contradiction(schema, own, "".join(all_words))
    if own.is_exact:
        return replace(own, qualifier=qualifier, ambiguity=contradiction)
    for start in range(len(upper)):
        words = tuple(word for each in [*upper[start:], own] for word in each.words)
        if (joined := _match_words(schema, words)).is_recognised:
            if own.unit is None and joined.targets and unit:
                unit = unit if schema.targets[joined.targets[0]].accepts_unit(unit) else None
            qualifier = " ".join(labels[:start])
            return replace(joined, unit=unit, unknown_unit=own.unknown_unit, qualifier=qualifier)
    if not own.is_recognised:
        return upper[-1] if upper[-1].is_exact else replace(own, words=all_words, unit=unit)
    if (
        own.unit is None
        and unit
        and not all(
            schema.targets[name].is_numeric and schema.targets[name].accepts_unit(unit)
            for name in own.targets
        )
    ):
        unit = None
    ambiguity = _find_group_ambiguity(schema, own, labels[:-1]) or own.ambiguity or contradiction
    return replace(own, unit=unit, qualifier=qualifier, ambiguity=ambiguity)


def _find_group_ambiguity(
    schema: Schema, meaning: HeaderMeaning, group_labels: Sequence[str]
) -> Ambiguity | None:
    """Detect a group label, such as `Concrete` above `E`, that names another subject."""
    for each in schema.names.group_ambiguities:
        if "".join(meaning.words) in split_names(each.aliases):
            for label in group_labels:
                words = split_words(label)
                if words and words[0].removesuffix("s") in split_names(each.groups):
                    reason = f"the label {label[:40]!r} above it suggests another quantity"
                    return Ambiguity("", meaning.candidates, reason)
    return None


def _find_contradiction(schema: Schema, meaning: HeaderMeaning, key: str) -> Ambiguity | None:
    """Detect a group label, such as `Cube tests` above `fc`, that suggests an alternative field."""
    for default, *alternatives in schema.names.exclusive:
        for alternative in alternatives if default in meaning.targets else ():
            keywords = split_names(schema.names.keywords.get(alternative, ""))
            if alternative in schema.fields and any(keyword in key for keyword in keywords):
                reason = f"the label above it suggests {alternative}"
                return Ambiguity("", (default, alternative), reason)
    return None


def _interpret_label(schema: Schema, label: str) -> HeaderMeaning:
    if (exact := _match_exact(schema, normalise_name(label))) is not None:
        return exact
    bracketed = [(text, find_unit(text)) for text in BRACKETS.findall(label)]
    # A bracketed symbol, as in `Plies (n)` or `Spacing (s) [mm]`, can equal a unit's key.
    units = [unit for text, unit in bracketed if unit and text.strip() not in ("n", "s")]
    unit = units[-1] if units else None
    name = BRACKETS.sub(lambda text: " " if find_unit(text[1]) in units else text[0], label)
    meaning = _match_name(schema, split_words(name))
    if not meaning.is_recognised and (remarks := [text for text, unit in bracketed if not unit]):
        bare = _match_name(schema, split_words(BRACKETS.sub(" ", label)))
        if not unit and len(remarks[-1]) <= MAX_UNIT_LENGTH:
            return replace(bare if bare.is_recognised else meaning, unknown_unit=remarks[-1])
        if bare.targets:
            reason = f"the remark {remarks[-1][:40]!r} may change its meaning"
            meaning = replace(bare, targets=(), ambiguity=Ambiguity("", bare.targets, reason))
    if not meaning.is_recognised and bracketed and not remarks:
        meaning = _match_name(schema, split_words(BRACKETS.sub(" ", label)))
        unit = unit or bracketed[-1][1]
    if unit is PLAIN_RATIO and meaning.unit:
        return meaning
    return replace(meaning, unit=unit or meaning.unit)


def _match_exact(schema: Schema, key: str) -> HeaderMeaning | None:
    if key not in schema.targets_by_name:
        return None
    spec = schema.targets[schema.targets_by_name[key]]
    unit = spec.base_unit if spec.needs_unit else None
    return HeaderMeaning((spec.stem,), (spec.name,), unit, is_exact=True)


def _match_name(schema: Schema, words: Words) -> HeaderMeaning:
    """Match a name that may end with a unit, or carry a qualifier if its field is repeatable."""
    meaning = _match_with_unit(schema, words)
    is_area = meaning.unit is not None and meaning.unit.dimension == "area"  # As in `cmod_mm 2`.
    if (
        (meaning.is_recognised and not is_area)
        or not schema.names.repeatable
        or len(words) > MAX_QUALIFIED_WORDS
    ):
        return meaning
    words = tuple(part for word in words for part in re.findall(r"^\D{3,}(?=\d+$)|.+", word))
    for length in range(len(words) - 1, 0, -1):
        for start in range(len(words) - length + 1):
            rest, unit = split_unit_suffix(("", *words[:start], *words[start + length :]))
            qualifier = " ".join(rest).strip()
            candidate = _match_with_unit(schema, words[start : start + length])
            is_identifier = re.search(r"\d|\b\w$|^(left|right|front|back)$", qualifier)
            if is_identifier and set(candidate.targets) & set(schema.names.repeatable):
                unit = candidate.unit or unit
                return replace(candidate, unit=unit, is_exact=False, qualifier=qualifier)
    return meaning


def _match_with_unit(schema: Schema, words: Words) -> HeaderMeaning:
    meaning = _match_exact(schema, "".join(words)) or _match_words(schema, words)
    if meaning.is_recognised:
        return meaning
    name_words, unit = split_unit_suffix(words)
    if unit is None:
        return meaning
    meaning = _match_exact(schema, "".join(name_words)) or _match_words(schema, name_words)
    return replace(meaning, unit=unit)


def _match_words(schema: Schema, words: Words) -> HeaderMeaning:
    """Match an alias, or a description and a symbol that agree, such as `Diameter, D`."""
    if key := _find_alias(schema, words):
        targets = schema.targets_by_alias.get(key, ())
        return HeaderMeaning(words, targets, ambiguity=schema.ambiguities.get(key))
    for index in range(1, len(words)):
        keys = _find_alias(schema, words[:index]), _find_alias(schema, words[index:])
        first, second = (_list_meanings(schema, key) for key in keys)
        if common := tuple(name for name in first if name in second):
            ambiguities = [schema.ambiguities.get(key) for key in keys]
            if all(ambiguities):
                return HeaderMeaning(words, ambiguity=ambiguities[0])
            return HeaderMeaning(words, common)
    return HeaderMeaning(words)


def _find_alias(schema: Schema, words: Words) -> str:
    """Return the known key that `words` spell, or "". `Length of fibre` is `fibre length`."""
    text = " ".join(words)
    quantity, _, subject = text.rpartition(" of ")
    for name in text, NEUTRAL_WORDS.sub("", text), NEUTRAL_WORDS.sub("", f"{subject} {quantity}"):
        if (key := name.replace(" ", "")) in schema.targets_by_alias or key in schema.ambiguities:
            return key
    return ""


def _list_meanings(schema: Schema, key: str) -> tuple[str, ...]:
    ambiguity = schema.ambiguities.get(key)
    names = schema.targets_by_alias.get(key, ()) + (ambiguity.fields if ambiguity else ())
    return tuple(dict.fromkeys(names))
