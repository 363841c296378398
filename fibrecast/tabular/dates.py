"""Parsing a column of dates. The order of day and month is decided for the whole column."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta

from fibrecast.tabular.grid import Cell, format_cell

# Day 0 of the 1900 date system (ECMA-376 part 1, 18.17.4.1), for dates from March 1900 on.
SERIAL_EPOCH = datetime(1899, 12, 30)
# As in POSIX strptime, a two-digit year from 69 on is in the 20th century.
CENTURY_PIVOT = 69
YEARS = range(1950, 2100)
MONTH_COUNT = 12
# The start of each month's name in English, German, French, Spanish, Italian, Dutch and Portuguese.
MONTH_PATTERNS = (
    *("jan|jän|ene|gen", "f[eé][bv]", "m[aä]r|mrz|maa|mrt", "a[pvb]r", "ma[yig]|mei"),
    *("jun|juin|giu", "jul|juil|lug", "aug|ao[uû]|ago", "se[pt]", "o[ckut]t", "nov", "d[eéi][cz]"),
)
TIME_SUFFIX = re.compile(r"(?:,?\s+|t)\d{1,2}:\d\d.*")
NUMERIC_DATE = re.compile(r"(\d{1,4}) ?([-./年]) ?(\d\d?) ?[-./月] ?(\d{1,4})[.日]?")
COMPACT_DATE = re.compile(r"(\d{4})(\d\d)(\d\d)")
SERIAL_DATE = re.compile(r"(\d{5})(?:[.,]\d+)?")
# The key of a reading that does not depend on the column's order.
ANY_ORDER = ""


class DateParser:
    """Parses `cells` in `order` (`DMY`, `MDY` or `YMD`), or in the order that they show."""

    def __init__(self, cells: Sequence[Cell], order: str | None) -> None:
        self._readings = {
            cell: _parse_readings(format_cell(cell), order)
            for cell in cells
            if not isinstance(cell, date)
        }
        undecided = [each for each in self._readings.values() if each and ANY_ORDER not in each]
        votes = Counter(name for readings in undecided for name in readings)
        self._orders = [name for name in votes if votes[name] == max(votes.values())]
        self._is_mixed = any(name not in each for name in self._orders for each in undecided)
        # A spreadsheet of the other order converts the dates that it can, with day and month
        # swapped, and leaves the others as text.
        converted = [cell for cell in cells if isinstance(cell, date)]
        self._may_be_swapped = (
            bool(undecided)
            and all(cell.day <= MONTH_COUNT for cell in converted)
            and all(value.day > MONTH_COUNT for each in undecided for value in each.values())
        )

    def parse_cell(self, cell: Cell) -> date:
        """Return the date of one of the cells; raise `ValueError` if it is invalid or ambiguous."""
        text = format_cell(cell).strip()[:40]
        if isinstance(cell, date):
            if self._may_be_swapped and cell.day != cell.month:
                raise ValueError(
                    f"{text} is ambiguous: dates after the 12th are text, so the spreadsheet may "
                    "have swapped the day and the month of the others; enter them as YYYY-MM-DD"
                )
            return date(cell.year, cell.month, cell.day)
        readings = self._readings[cell]
        if not readings:
            raise ValueError(f"{text!r} is not a date such as 2026-03-31")
        if ANY_ORDER in readings:
            return readings[ANY_ORDER]
        dates = {readings.get(order) for order in self._orders}
        if None in dates or (self._is_mixed and len(set(readings.values())) > 1):
            raise ValueError(
                f"{text!r} is in a column that mixes orders of day and month; write YYYY-MM-DD"
            )
        if len(dates) > 1:
            raise ValueError(
                f"{text!r} is ambiguous, because no date shows the order of its parts; write "
                f"YYYY-MM-DD, or map the column with the unit {' or '.join(self._orders)}"
            )
        return readings[self._orders[0]]


def _parse_readings(text: str, order: str | None) -> Mapping[str, date]:
    """Return the valid dates that `text` may mean, by order."""
    text = TIME_SUFFIX.sub("", text.strip()[:80].casefold())
    if serial := SERIAL_DATE.fullmatch(text):
        day = SERIAL_EPOCH + timedelta(int(serial[1]))
        candidates = {ANY_ORDER: (day.year, day.month, day.day)}
    elif parts := COMPACT_DATE.fullmatch(text):
        candidates = {ANY_ORDER: (int(parts[1]), int(parts[2]), int(parts[3]))}
    elif parts := NUMERIC_DATE.fullmatch(text):
        first, second, last = int(parts[1]), int(parts[3]), int(parts[4])
        by_order = {
            "DMY": (last, second, first),
            "MDY": (last, first, second),
            "YMD": (first, second, last),
        }
        # No locale writes the month first with points.
        order = "YMD" if len(parts[1]) == 4 else order or ("DMY" if parts[2] == "." else None)
        if parts[2] != "-" and order != "YMD":
            del by_order["YMD"]
        candidates = {ANY_ORDER: by_order[order]} if order else by_order
    else:
        candidates = _parse_named_month(text)
    dates = {name: _build_date(*candidate) for name, candidate in candidates.items()}
    return {name: value for name, value in dates.items() if value}


def _parse_named_month(text: str) -> dict[str, tuple[int, int, int]]:
    """Parse `5-Mar-24`, `5. März 2024` or `Tuesday, March 5th, 2024`."""
    numbers = re.findall(r"\d+", text)
    months = [
        month
        for word in re.findall(r"[^\W\d]{3,}", text)
        for month, pattern in enumerate(MONTH_PATTERNS, 1)
        if re.match(pattern, word)
    ]
    if len(numbers) != 2 or not months:
        return {}
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    return {
        ANY_ORDER: (int(year), months[-1], int(day))
    }  # A weekday, "martes", precedes the month.


def _build_date(year: int, month: int, day: int) -> date | None:
    if year < 100:
        year += 1900 if year >= CENTURY_PIVOT else 2000
    try:
        return date(year, month, day) if year in YEARS else None
    except ValueError, OverflowError:
        return None
