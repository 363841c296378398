"""The value of a plant's own tests, measured on laboratories that the model never saw."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fibrecast.evaluation.dataset import Dataset
from fibrecast.evaluation.metrics import compute_bootstrap_interval
from fibrecast.materials.sfrc.predictor import SfrcPredictor
from fibrecast.materials.sfrc.requests import STAGES, Mix, MixRequest, TestedMix
from fibrecast.training.sfrc.trials import TrialProbe, probe_search, tabulate_trials
from fibrecast.training.trainer import Tables

KNOWN_SERIES_COUNT = 3
# Random choices of the known series: for each laboratory's errors, and for each series' search.
ERROR_DRAW_COUNT = 30
SEARCH_DRAW_COUNT = 3
SCORED_STAGES = (0, 2)


@dataclass(frozen=True)
class UpdateProbe:
    """One stage of one series: its absolute error alone, and averaged over the draws of tests."""

    group: str
    stage: str
    error_before_mpa: float
    error_after_mpa: float
    coverage_after: float


type PlantProbe = UpdateProbe | TrialProbe


def probe_fold(predictor: SfrcPredictor, held: Dataset[MixRequest], seed: int) -> list[PlantProbe]:
    """Predict and search for each held-out series, alone and given others of its laboratory."""
    rng, probes = np.random.default_rng(seed), list[PlantProbe]()
    for group in np.unique(held.groups):
        laboratory = held.take(held.groups == group)
        tests = [
            TestedMix.model_construct(**item.select_fields(Mix), fr1_mpa=fr1_mpa, fr3_mpa=fr3_mpa)
            for item, (fr1_mpa, fr3_mpa) in zip(
                laboratory.items, laboratory.measured[:, ::2].tolist(), strict=True
            )
        ]
        if len(tests) > KNOWN_SERIES_COUNT:
            probes += _probe_updates(predictor, laboratory, tests, rng)
        probes += filter(None, _probe_searches(predictor, laboratory, tests, rng))
    return probes


def tabulate_probes(probes: Sequence[PlantProbe]) -> Tables:
    """Return the tables of the error and of the dosage search, before and after plant tests."""
    updates = [probe for probe in probes if isinstance(probe, UpdateProbe)]
    trials = [probe for probe in probes if isinstance(probe, TrialProbe)]
    return _tabulate_updates(updates) | tabulate_trials(trials)


def _probe_updates(
    predictor: SfrcPredictor,
    laboratory: Dataset[MixRequest],
    tests: list[TestedMix],
    rng: np.random.Generator,
) -> list[UpdateProbe]:
    measured = laboratory.measured
    errors, covered = np.full((2, ERROR_DRAW_COUNT, *measured.shape), np.nan)
    for draw in range(ERROR_DRAW_COUNT):
        known = rng.choice(len(tests), KNOWN_SERIES_COUNT, replace=False)
        fields = {"plant_tests": [tests[row] for row in known]}
        updated = predictor.estimate([item.replace_fields(fields) for item in laboratory.items])
        errors[draw] = np.abs(updated.value - measured)
        covered[draw] = (updated.lower <= measured) & (measured <= updated.upper)
        errors[draw, known] = covered[draw, known] = np.nan
    errors_before = np.abs(predictor.estimate(laboratory.items).value - measured)
    return [
        UpdateProbe(
            str(laboratory.groups[row]),
            STAGES[stage],
            float(errors_before[row, stage]),
            float(np.nanmean(errors[:, row, stage])),
            float(np.nanmean(covered[:, row, stage])),
        )
        for stage in SCORED_STAGES
        for row in np.flatnonzero(np.isfinite(errors[:, :, stage]).any(axis=0))
    ]


def _probe_searches(
    predictor: SfrcPredictor,
    laboratory: Dataset[MixRequest],
    tests: list[TestedMix],
    rng: np.random.Generator,
) -> Iterator[TrialProbe | None]:
    is_comparable = len(tests) > KNOWN_SERIES_COUNT
    for row, (mix, measured) in enumerate(zip(laboratory.items, laboratory.measured, strict=True)):
        yield probe_search(predictor, mix, measured, None, is_comparable=is_comparable)
        others = np.delete(np.arange(len(tests)), row)
        for _ in range(SEARCH_DRAW_COUNT if is_comparable else 0):
            known = [
                tests[index] for index in rng.choice(others, KNOWN_SERIES_COUNT, replace=False)
            ]
            yield probe_search(predictor, mix, measured, known, is_comparable=True)


def _tabulate_updates(probes: Sequence[UpdateProbe]) -> Tables:
    tables: Tables = {}
    for stage in STAGES:
        if not (subset := [probe for probe in probes if probe.stage == stage]):
            continue
        errors = np.array([(probe.error_before_mpa, probe.error_after_mpa) for probe in subset])
        groups = np.array([probe.group for probe in subset])
        reduction, lower, upper = compute_bootstrap_interval(
            errors, groups, lambda before, after: 100 * (1 - after / before)
        )
        by_laboratory = sum(errors[groups == name].mean(axis=0) for name in np.unique(groups))
        before, after = np.asarray(by_laboratory)
        tables.setdefault("Learning from three series of the same laboratory", []).append(
            {
                "target": stage,
                "series": len(subset),
                "MAE before": float(errors[:, 0].mean()),
                "MAE after": float(errors[:, 1].mean()),
                "error saved": f"{reduction:.0f}% ({lower:.0f} to {upper:.0f})",
                "saved, each laboratory counted once": f"{1 - after / before:.0%}",
                "coverage after": f"{np.mean([probe.coverage_after for probe in subset]):.0%}",
            }
        )
    return tables
