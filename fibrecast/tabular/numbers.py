"""Parsing numbers from text, under either decimal separator."""

import re
from math import isnan, nan
from typing import Literal, NamedTuple

DecimalSeparator = Literal[".", ","]

MISSING_VALUES = frozenset({"", "-", "--", "–", "—", "na", "n/a", "n.a.", "null", "none"})
MAX_NUMBER_LENGTH = 400
TYPOGRAPHY = str.maketrans("−–．，０１２３４５６７８９", "--.,0123456789")
PLAIN = re.compile(r"-?(?:[0-9]+|(?![1-9][0-9]{0,2}[.,][0-9]{3}$)[0-9]+([.,])[0-9]+)")
NUMBER_AND_UNIT = re.compile(
    r"([+-]?[.,]?[0-9](?:[0-9.,]|[\s'’](?=[0-9]{3}))*(?:[eE][+-]?[0-9]+)?)\s*([^\W\d_].*|[%‰\"″])?"
)
DIGIT_GROUPS = re.compile(r"[+-]?[0-9]{1,3}([\s'’][0-9]{3})+([.,][0-9]*)?")
SYNTAX = {
    decimal: re.compile(
        rf"[+-]?(([1-9]\d{{0,2}}([{group}]\d{{3}})+|\d+)([{decimal}]\d*)?|[{decimal}]\d+)"
        r"([eE][+-]?\d+)?"
    )
    for decimal, group in (".,", ",.")
}


class NumberReadings(NamedTuple):
    """The value of a text under each decimal separator, NaN where invalid, and its unit's text.

    `45` has equal readings, `45.5` has one, and `1.225` has two that differ.
    """

    with_point: float
    with_comma: float
    unit: str = ""

    @property
    def is_number(self) -> bool:
        """Whether there is a reading."""
        return not (isnan(self.with_point) and isnan(self.with_comma))


NOT_A_NUMBER = NumberReadings(nan, nan)


def parse_readings(text: str) -> NumberReadings:
    """Parse a number with optional digit grouping, exponent and trailing unit."""
    if len(text) > MAX_NUMBER_LENGTH:
        return NOT_A_NUMBER
    if plain := PLAIN.fullmatch(text):
        value = float(text.replace(",", "."))
        return NumberReadings(nan if plain[1] == "," else value, nan if plain[1] == "." else value)
    parts = NUMBER_AND_UNIT.fullmatch(text.strip().translate(TYPOGRAPHY))
    if not parts:
        return NOT_A_NUMBER
    digits = re.sub(r"[\s'’]", "", parts[1]) if DIGIT_GROUPS.fullmatch(parts[1]) else parts[1]
    with_point, with_comma = (
        float(digits.replace(group, "").replace(decimal, "."))
        if SYNTAX[decimal].fullmatch(digits)
        else nan
        for decimal, group in (".,", ",.")
    )
    return NumberReadings(with_point, with_comma, parts[2] or "")


def parse_number(text: str, decimal_separator: DecimalSeparator | None = None) -> float | None:
    """Return the number without a unit that `text` holds, or None if it holds something else.

    `decimal_separator` decides only between two valid readings, as of `1,225`. Without it, such
    text raises `ValueError`.
    """
    with_point, with_comma, unit = readings = parse_readings(text)
    if unit or not readings.is_number:
        return None
    if isnan(with_point) or isnan(with_comma) or with_point == with_comma:
        return with_comma if isnan(with_point) else with_point
    if decimal_separator is None:
        raise ValueError(describe_ambiguity(text))
    return with_point if decimal_separator == "." else with_comma


def describe_ambiguity(text: str) -> str:
    """Return the message for a number whose separator may be a decimal or a thousands separator."""
    digits = text.strip()[:40]
    return (
        f"{digits} is ambiguous, because the decimal separator is unknown; remove a thousands "
        "separator, or append a 0 to the decimals"
    )


def is_missing_value(text: str) -> bool:
    """Return whether `text` is empty or a placeholder such as `n/a`."""
    return text.strip().casefold() in MISSING_VALUES
