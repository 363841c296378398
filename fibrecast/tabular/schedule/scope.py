"""The columns of a schedule that hold no field, but put a row outside the scope of the check."""

import re

from fibrecast.tabular.names import split_words
from fibrecast.tabular.table import Table

# Both patterns match a header's words, in lower case and separated by single spaces.
BENDING_HEADER = re.compile(
    r"\b(kn ?m|mnm|n ?mm|(kips?|k|lbf?) ?(ft|in)|(ft|in) ?(kips?|k)"  # The unit of a moment.
    r"|\w*moments?(?! of inertia)|eccentricity)\b"
    r"|^(m ?[xyz023]? ?(ed|sd|d|u)? ?[xyz]?|e[xyz0]? (mm|cm|m|in))$"  # MEd, Mux, e0 (mm).
)
STRIP_HEADER = re.compile(r"\bstrips?\b")
NONZERO_DIGIT = re.compile(r"[1-9]")


def find_nonzero_rows(table: Table, header_pattern: re.Pattern[str]) -> dict[int, str]:
    """Return, by data row index, the description of a matching column that is not zero there.

    Only passed-through columns count, so mapping one to `ignore` excludes it.
    """
    return {
        index: column.description
        for column in reversed(table.columns)
        if column.status == "passed_through"
        and header_pattern.search(" ".join(split_words(column.header)))
        for index, text in enumerate(table.get_texts(column.index))
        if NONZERO_DIGIT.search(text)
    }
