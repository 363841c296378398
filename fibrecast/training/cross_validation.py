"""Nested cross-validation: a fold tunes, fits and calibrates without its held-out series."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from joblib import Parallel, cpu_count, delayed
from tqdm import tqdm

from fibrecast.core.arrays import Flags, Floats
from fibrecast.core.validation import Request
from fibrecast.evaluation.dataset import Dataset
from fibrecast.evaluation.protocol import MODEL_NAME, PredictFunction
from fibrecast.training.calibration import apply_fallback_variance
from fibrecast.training.splits import PRIMARY_SCHEME, SCHEMES, merge_folds
from fibrecast.training.trainer import CrossValidationResult, Trainer

# Each process holds its own TensorFlow, of about 700 MB.
MAX_PROCESSES = 4


def cross_validate[R: Request, Probe](
    trainer: Trainer[R, Probe],
    data: Dataset[R],
    seed: int,
    *,
    full: bool,
    process_count: int | None = None,
) -> dict[str, CrossValidationResult[Probe]]:
    """Return the result of each scheme. `full` adds the slow baselines and secondary schemes.

    `process_count` defaults to one for a quick trainer, and otherwise to one for each core.
    """
    masks = {
        scheme: split(data.groups)
        for scheme, split in SCHEMES.items()
        if full or scheme == PRIMARY_SCHEME
    }
    tasks = [
        delayed(_run_fold)(trainer, data, mask, seed, full, is_primary=scheme == PRIMARY_SCHEME)
        for scheme, scheme_masks in masks.items()
        for mask in scheme_masks
    ]
    process_count = process_count or (1 if trainer.quick else min(cpu_count(), MAX_PROCESSES))
    pending = Parallel(process_count, return_as="generator")(tasks)
    folds = iter(list(tqdm(pending, "Validating", len(tasks), unit="fold")))
    return {
        scheme: _merge_results(scheme_masks, list(islice(folds, len(scheme_masks))))
        for scheme, scheme_masks in masks.items()
    }


def _run_fold[R: Request, Probe](
    trainer: Trainer[R, Probe],
    data: Dataset[R],
    mask: Flags,
    seed: int,
    full: bool,
    *,
    is_primary: bool,
) -> CrossValidationResult[Probe]:
    """Score one fold. A secondary scheme has only the design scenario, and no audit or probes."""
    protocol, target_count = trainer.protocol, len(trainer.protocol.targets)
    train, test = data.take(~mask), data.take(mask)
    fitted = trainer.fit(train, seed)
    variance_components, _ = apply_fallback_variance(
        protocol.predictor.name, trainer.calibrate(train, fitted.held_out)
    )
    predictor = protocol.predictor(trainer.assemble_model(train, fitted, variance_components))

    def predict_values(items: Sequence[R]) -> Floats:
        return predictor.estimate(items).value[:, :target_count]

    predicted, estimates, violations = {}, {}, {}
    for scenario, transform in islice(protocol.input_scenarios.items(), None if is_primary else 1):
        items = test.apply_scenario(transform).items
        estimates[scenario] = predictor.estimate(items).estimates.swapaxes(0, 1)[..., :target_count]
        methods: dict[str, PredictFunction[R]] = {MODEL_NAME: predict_values}
        for baseline in trainer.get_baselines():
            if full or not baseline.slow:
                methods[baseline.name] = baseline.fit(train.apply_scenario(transform), seed)
        methods |= {formula.name: formula.predict for formula in protocol.formulas}
        for name, predict in methods.items():
            predicted[scenario, name] = predict(items)
            if is_primary and scenario == protocol.design_scenario:
                violations[name] = trainer.count_violations(predict, items)
    probes = trainer.probe_fold(predictor, test, seed) if is_primary else []
    return CrossValidationResult(predicted, estimates, violations, probes)


def _merge_results[Probe](
    masks: list[Flags], folds: list[CrossValidationResult[Probe]]
) -> CrossValidationResult[Probe]:
    violations: dict[str, Counter[str]] = {name: Counter() for name in folds[0].violations}
    for fold in folds:
        for name, counts in fold.violations.items():
            violations[name].update(counts)
    return CrossValidationResult(
        predicted={
            key: merge_folds(masks, [fold.predicted[key] for fold in folds])
            for key in folds[0].predicted
        },
        estimates={
            scenario: merge_folds(masks, [fold.estimates[scenario] for fold in folds])
            for scenario in folds[0].estimates
        },
        violations=violations,
        probes=[probe for fold in folds for probe in fold.probes],
    )
