"""A plant's log as typed columns, and its grouping into mixes and series."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from fibrecast.core.arrays import Floats, Indices
from fibrecast.core.diagnostics import Diagnostic
from fibrecast.core.errors import TooLargeError, build_error_detail
from fibrecast.materials.sfrc import features
from fibrecast.materials.sfrc.codes.en14651 import CMOD_MM
from fibrecast.materials.sfrc.targets import TargetStrengths

Dates = NDArray[np.datetime64]

MAX_LOG_BEAMS = 1_000_000
MAX_LOG_MIXES = 2000

STRENGTH_NAMES = tuple(CMOD_MM)
# The strengths that set the class. Only these are monitored for changes.
MONITORED_NAMES = ("fr1_mpa", "fr3_mpa")
MONITORED_COLUMNS = [STRENGTH_NAMES.index(name) for name in MONITORED_NAMES]

# Beams with one mix name belong to different mixes if the sorted values of one of these inputs have
# a relative gap above this heuristic limit. The concrete strength is absent: logs record its
# measured value, and a fall in it must not hide a fall in the residual strengths.
MAX_RELATIVE_GAPS = {
    features.DOSAGE: 0.08,
    features.LENGTH: 0.08,
    features.ASPECT: 0.08,
    features.WIRE: 0.15,
    features.HOOKS: 0.1,
}


@dataclass(frozen=True)
class PlantLog:
    """One row for each beam, in any order."""

    dates: Dates
    # Each distinct name, and each beam's index into them.
    mix_names: list[str]
    name_indices: Indices
    # Distinguishes the series of one mix on one date.
    series_indices: Indices
    # The `features.PHYSICAL` columns; NaN where the log does not describe the mix.
    physical: Floats
    # The `STRENGTH_NAMES` columns; NaN where a strength was not measured.
    strengths_mpa: Floats
    # By mix name.
    targets: Mapping[str, TargetStrengths]
    # Text fields of the mix, such as `fibre_shape`, with "" for a missing value.
    descriptors: Mapping[str, NDArray[np.object_]] = field(default_factory=dict)
    # False if the strengths were assumed to be in MPa.
    has_stated_units: bool = True
    # From reading the table.
    diagnostics: Sequence[Diagnostic] = ()


@dataclass(frozen=True)
class SeriesTable:
    """One row for each series, by date. Statistics have a column for each monitored strength."""

    dates: Dates
    mix_indices: Indices
    beam_counts: Indices
    result_counts: Floats
    means_mpa: Floats
    # The sum of squared deviations from the series mean, in MPa².
    square_sums: Floats


@dataclass(frozen=True)
class LoggedMix:
    """The beams of one mix, by series. A `start` is an index into the mix's own series."""

    name: str
    # The name, with the fibre and the dosage where several mixes share the name.
    label: str
    target: TargetStrengths | None
    # The text fields of the latest beam.
    descriptors: Mapping[str, str]
    # Rows of the `SeriesTable`, ascending.
    series_rows: Indices
    dates: Dates
    # The index of each series' first beam, and last the beam count.
    beam_offsets: Indices
    physical: Floats
    strengths_mpa: Floats

    def find_series_index(self, series_row: int) -> int:
        """Return the index of the first own series at or after `series_row` of the table."""
        return int(np.searchsorted(self.series_rows, series_row))

    def select_strengths(self, start: int, stop: int | None = None) -> Floats:
        """Return the strengths of the beams in the series from `start` up to `stop`."""
        last_beam = None if stop is None else self.beam_offsets[stop]
        return self.strengths_mpa[self.beam_offsets[start] : last_beam]


def group_beams(log: PlantLog) -> tuple[list[LoggedMix], SeriesTable]:
    """Group beams into mixes, in order of first appearance, and into series of one mix and date."""
    mix_indices = _assign_mixes(log)
    series_rows = _number_groups(log.dates.astype(np.intp), mix_indices, log.series_indices)
    first_beams = np.unique(series_rows, return_index=True)[1]
    # Series of one date keep the order of the log.
    order = np.lexsort((first_beams, log.dates[first_beams]))
    series_rows, first_beams = np.argsort(order)[series_rows], first_beams[order]
    series = _summarise_series(log, series_rows, first_beams, mix_indices)

    beams_by_mix = np.split(
        np.lexsort((series_rows, mix_indices)), np.cumsum(np.bincount(mix_indices))[:-1]
    )
    name_counts = Counter(log.name_indices[beams[0]] for beams in beams_by_mix)
    mixes = []
    for beams in beams_by_mix:
        name_index = log.name_indices[beams[0]]
        name, physical = log.mix_names[name_index], log.physical[beams]
        rows, offsets = np.unique(series_rows[beams], return_index=True)
        mixes.append(
            LoggedMix(
                name=name,
                label=name if name_counts[name_index] == 1 else _format_label(name, physical),
                target=log.targets.get(name),
                descriptors={
                    key: texts[beams[-1]]
                    for key, texts in log.descriptors.items()
                    if texts[beams[-1]]
                },
                series_rows=rows,
                dates=series.dates[rows],
                beam_offsets=np.append(offsets, len(beams)),
                physical=physical,
                strengths_mpa=log.strengths_mpa[beams],
            )
        )
    return mixes, series


def _assign_mixes(log: PlantLog) -> Indices:
    """Return each beam's mix: its name, split where the fibre or the dosage changes."""
    mix_indices = log.name_indices
    for column, max_gap in MAX_RELATIVE_GAPS.items():
        values = np.nan_to_num(log.physical[:, column])
        order = np.lexsort((values, mix_indices))
        ordered = values[order]
        is_new = (np.diff(mix_indices[order]) != 0) | (ordered[1:] > ordered[:-1] * (1 + max_gap))
        mix_indices = np.empty_like(order)
        mix_indices[order] = np.append(0, np.cumsum(is_new))
    first_beams = np.unique(mix_indices, return_index=True)[1]
    if len(first_beams) > MAX_LOG_MIXES:
        message = (
            f"the log has {len(first_beams):,} mixes, which exceeds the limit of "
            f"{MAX_LOG_MIXES:,}; the mix column must name the mix, not the beam or the batch"
        )
        raise TooLargeError(build_error_detail("mix", message))
    return np.argsort(np.argsort(first_beams))[mix_indices]


def _number_groups(*keys: Indices) -> Indices:
    """Return an index for each row that is equal exactly where all `keys` are equal."""
    order = np.lexsort(keys)
    is_new = np.any([np.diff(key[order]) != 0 for key in keys], axis=0)
    group_indices = np.empty_like(order)
    group_indices[order] = np.append(0, np.cumsum(is_new))
    return group_indices


def _summarise_series(
    log: PlantLog, series_rows: Indices, first_beams: Indices, mix_indices: Indices
) -> SeriesTable:
    def sum_by_series(values: Floats) -> Floats:
        return np.column_stack([np.bincount(series_rows, column) for column in values.T])

    strengths = log.strengths_mpa[:, MONITORED_COLUMNS]
    counts = sum_by_series(np.isfinite(strengths).astype(float))
    means = sum_by_series(np.nan_to_num(strengths)) / np.where(counts, counts, np.nan)
    return SeriesTable(
        dates=log.dates[first_beams],
        mix_indices=mix_indices[first_beams],
        beam_counts=np.bincount(series_rows),
        result_counts=counts,
        means_mpa=means,
        square_sums=sum_by_series(np.nan_to_num(strengths - means[series_rows]) ** 2),
    )


def _format_label(name: str, physical: Floats) -> str:
    _, length_mm, aspect_ratio, wire_mpa, hooks, dosage_kg_m3 = physical.mean(axis=0).tolist()
    parts = (
        f"{dosage_kg_m3:.3g} kg/m³",
        f"{2 * hooks + 1:.0f}D",
        f"{aspect_ratio:.0f}/{length_mm:.0f}",
        f"{wire_mpa:.0f} MPa",
    )
    return f"{name} ({', '.join(part for part in parts if 'nan' not in part)})"
