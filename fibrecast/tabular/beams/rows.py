"""Deciding which rows of a table are beams, beyond the statistics that `row_roles` recognises."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto

import numpy as np

from fibrecast.core.arrays import Flags, Floats, Indices
from fibrecast.tabular.names import split_words
from fibrecast.tabular.row_roles import SHORT_STATISTIC, STATISTIC

# Matches a word of a label that describes a statistic or a requirement.
SUMMARY_WORD = re.compile(
    r"means?|averages?|avg|mittelwerte?|durchschnitt|moyenne|promedio|gemiddelde|srednia|prumer"
    r"|deviation|stdev|fra[ck]til\w*|quantil\w*|chara[ck]t\w*|count|anzahl"
    r"|requir\w+|target|specified|specification|declared|limits?|soll(werte?)?|anforderung|vorgabe"
    r"|exigence|requis\w*|class|klasse|pct"
)
STATISTIC_SYMBOL = re.compile(r"[xmsvνk]\s*([(\[].*)?$|n\s*=", re.IGNORECASE)
# Labels of a statistic that also name a beam among `Oben` and `Unten`, or after `L` and `M`.
BEAM_LIKE_STATISTIC = re.compile(r"N|Mittel|M[eé]dia")
ROMAN_NUMERAL = re.compile(r"[IVX]+")
SHORT_LABEL_LENGTH = 2
MAX_SUMMARY_ROWS = 8
MIN_MEAN_BEAMS = 3
MAX_DECIMALS = 6


class RowKind(Enum):
    """`UNRECOGNISED` is labelled unlike the beams; `POSSIBLE_MEAN` equals the mean above it."""

    BEAM = auto()
    SUMMARY = auto()
    UNRECOGNISED = auto()
    POSSIBLE_MEAN = auto()


def has_summary_word(label: str) -> bool:
    """Return whether `label` describes a statistic or a requirement, as `Required (4c)` does."""
    return any(map(SUMMARY_WORD.fullmatch, split_words(label)))


def get_label_stem(label: str) -> str:
    """Return the letters before the first digit of a label: `b` for `B-12`."""
    return re.split(r"\d", "".join(split_words(label)))[0]


def get_label_pattern(label: str) -> str:
    """Return the form of a label: `B1`, `C12` and `B3*` are all `a0`."""
    return re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "0", "".join(split_words(label))))


def classify_rows(
    labels: Sequence[str], values: Floats, is_summary: Sequence[bool]
) -> list[RowKind]:
    """Return the kind of each row of one series.

    Args:
        labels: Each row's name, or "".
        values: The results [row, column], with NaN where missing.
        is_summary: Whether a row is already known to be a statistic.
    """
    has_word = list(map(has_summary_word, labels))
    if 2 * sum(has_word) > len(labels) and not any(is_summary):
        has_word = [False] * len(labels)  # The word is part of the beams' own names.
    kinds = [
        RowKind.SUMMARY if any(flags) else RowKind.BEAM
        for flags in zip(is_summary, has_word, strict=True)
    ]
    candidates = [index for index, kind in enumerate(kinds) if kind is RowKind.BEAM]
    last = candidates[-1] + 1 if candidates else len(labels)
    is_numbered = any(re.search(r"\d", labels[index]) for index in candidates)
    if last == len(labels) - 1 and not is_numbered and BEAM_LIKE_STATISTIC.fullmatch(labels[last]):
        candidates.append(last)  # Its values decide, below.
        kinds[last] = RowKind.SUMMARY if _is_count(values, kinds, last) else RowKind.BEAM
    for position in _find_unlike_labels([labels[index] for index in candidates]):
        index = candidates[position]
        is_statistic = STATISTIC.match(labels[index]) or SHORT_STATISTIC.match(labels[index])
        is_statistic = is_statistic or STATISTIC_SYMBOL.match(labels[index])
        kinds[index] = (
            RowKind.SUMMARY
            if is_statistic or _is_count(values, kinds, index)
            else RowKind.UNRECOGNISED
        )
    candidates = [index for index in candidates if kinds[index] is not RowKind.SUMMARY]
    for position, kind in _find_statistics(values[candidates]).items():
        index = candidates[position]
        if kinds[index] is RowKind.UNRECOGNISED:
            kinds[index] = RowKind.SUMMARY
        elif not re.search(r"\d", labels[index]) and not 0 < len(labels[index]) <= 1:
            kinds[index] = kind
        elif kind is RowKind.SUMMARY:
            kinds[index] = RowKind.POSSIBLE_MEAN
    for index in range(1, len(kinds)):
        follows_summary = kinds[index - 1] is RowKind.SUMMARY and RowKind.BEAM in kinds[:index]
        if follows_summary and kinds[index] is RowKind.UNRECOGNISED:
            kinds[index] = RowKind.SUMMARY
    return kinds


def _find_unlike_labels(labels: Sequence[str]) -> list[int]:
    """Return the indices of the labels that do not follow the naming of the majority."""

    def is_majority(flags: Sequence[bool]) -> bool:
        return sum(flags) >= 2 and 2 * sum(flags) >= len(flags)

    patterns = list(map(get_label_pattern, labels))
    is_numbered = ["0" in pattern for pattern in patterns]
    is_short = [
        0 < len(label) <= SHORT_LABEL_LENGTH or bool(ROMAN_NUMERAL.fullmatch(label))
        for label in labels
    ]
    if is_majority(is_numbered):
        is_like = _match_numbered_labels(labels, patterns)
    elif is_majority(is_short):
        is_like = [short or numbered for short, numbered in zip(is_short, is_numbered, strict=True)]
    else:
        is_named = list(map(bool, labels))
        is_like = is_named if is_majority(is_named) else [not label for label in labels]
    return [index for index, like in enumerate(is_like) if not like and any(is_like)]


def _match_numbered_labels(labels: Sequence[str], patterns: list[str]) -> list[bool]:
    """Return whether each label shares its stem, or its form and numbering, with the others."""
    stems = list(map(get_label_stem, labels))
    numbers = [int(re.findall(r"\d{1,9}", f"0 {label}")[-1]) for label in labels]
    pattern_counts, stem_counts = Counter(patterns), Counter(stems)
    has_form = 2 * max(pattern_counts.values()) > len(labels)
    has_stem = 2 * max(stem_counts.values()) > len(labels) > 3
    return [
        "0" in pattern
        and (
            stem_counts[stem] > 1
            or (
                (pattern_counts[pattern] > 1 or not has_form)
                and (number in (1, previous + 1) or not has_stem)
            )
        )
        for pattern, stem, number, previous in zip(
            patterns, stems, numbers, [0, *numbers], strict=False
        )
    ]


def _is_count(values: Floats, kinds: list[RowKind], index: int) -> bool:
    """Return whether several values of a row all equal the number of beams above it."""
    row = values[index][~np.isnan(values[index])]
    return len(row) > 1 and bool(np.all(row == kinds[:index].count(RowKind.BEAM)))


def _find_statistics(values: Floats) -> dict[int, RowKind]:
    """Find statistics by their values: a mean of the rows above it, and the rows around it.

    A mean is certain if it has more decimals than the beams, or a standard deviation follows it.
    """
    values = values[:, ~np.isnan(values[:2]).any(axis=0)] if len(values) > 2 else values[:0]
    decimals = _count_decimals(values)
    for beam_count in range(2, len(values) if values.size else 0):
        beams, has_count = values[:beam_count], bool(np.all(values[beam_count] == beam_count))
        mean_index = min(beam_count + has_count, len(values) - 1)
        beam_decimals = decimals[:beam_count].max(axis=0, initial=1)
        rounding = np.maximum(
            0.51 * 10.0 ** -np.maximum(decimals[mean_index], beam_decimals.clip(max=2)),
            0.3 * 10.0**-beam_decimals,
        )
        mean, sd = np.nanmean(beams, axis=0), np.nanstd(beams, axis=0, ddof=1)
        if not (np.all(abs(values[mean_index] - mean) <= rounding + 1e-3 * mean) and sd.any()):
            continue
        rest = values[mean_index + 1 :]
        is_spread = _match_spreads(rest, mean, sd, beam_count)
        is_extreme = (rest <= np.nanmin(beams, axis=0)) | (rest == np.nanmax(beams, axis=0))
        is_statistic = is_spread | (is_extreme | (rest == beam_count)).all(axis=1)
        ends_table = len(rest) <= MAX_SUMMARY_ROWS and is_statistic.all()
        has_evidence = is_spread[:2].any() or np.any(decimals[mean_index] > beam_decimals)
        if ends_table and has_evidence:
            return dict.fromkeys(range(beam_count, len(values)), RowKind.SUMMARY)
        if beam_count >= MIN_MEAN_BEAMS and (has_evidence or not len(rest)):
            return {mean_index: RowKind.POSSIBLE_MEAN}
    return {}


def _match_spreads(rows: Floats, mean: Floats, sd: Floats, beam_count: int) -> Flags:
    """Return whether each of `rows` is the standard deviation or the CoV, in any usual form."""
    sds = np.array([sd, sd * np.sqrt(1 - 1 / beam_count)])
    covs = sds / np.maximum(abs(mean), 1e-9)
    spreads = np.concatenate([sds, covs, 100 * covs])
    is_close = abs(rows[:, None] - spreads) <= 0.051 + 0.05 * spreads
    return np.any(is_close.all(axis=2), axis=1)


def _count_decimals(values: Floats) -> Indices:
    is_longer = [abs(values - values.round(count)) > 1e-9 for count in range(MAX_DECIMALS)]
    return np.sum(is_longer, axis=0)
