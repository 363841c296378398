"""Building a version in memory: cross-validate, refit on all series, export and verify."""

from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import distributions

import numpy as np

from fibrecast.core.arrays import Floats
from fibrecast.core.errors import StoreError
from fibrecast.core.model import STORED_TESTS, Model, StoredTest, open_graph
from fibrecast.core.validation import Request
from fibrecast.evaluation.dataset import Dataset
from fibrecast.evaluation.protocol import MODEL_NAME, EvaluationProtocol
from fibrecast.storage.manifest import (
    DOMAIN,
    GRAPH,
    REPORT,
    RESULTS,
    TESTS,
    Manifest,
    Version,
    finalise_version,
)
from fibrecast.training.calibration import MIN_VALIDATION_LABORATORIES, apply_fallback_variance
from fibrecast.training.cross_validation import cross_validate
from fibrecast.training.report.page import render_training_report
from fibrecast.training.scoring import STORED_DECIMALS, build_results
from fibrecast.training.splits import PRIMARY_SCHEME
from fibrecast.training.tables import TrainingTables
from fibrecast.training.trainer import Trainer

EXPORT_TOLERANCE = 1e-4
QUICK_WARNING = (
    "This version was trained with --quick, which truncates fitting: do not design with it."
)
RECORDED_LIBRARIES = {
    *("fibrecast", "keras", "numpy", "onnx", "onnxruntime", "optuna"),
    *("scikit-learn", "scipy", "tensorflow", "tf2onnx", "xgboost"),
}


def build_version[R: Request](
    trainer: Trainer[R], tables: TrainingTables[R], seed: int, *, full: bool
) -> Version:
    """Train a version on `tables`. Nothing is written."""
    protocol, data = trainer.protocol, tables.data
    material = protocol.predictor.name
    can_validate = data.laboratory_count >= MIN_VALIDATION_LABORATORIES
    schemes = cross_validate(trainer, data, seed, full=full) if can_validate else {}
    results = build_results(trainer, tables, schemes)
    held_out = dict.fromkeys(protocol.input_scenarios, np.full_like(data.measured, np.nan))
    if can_validate:
        primary = schemes[PRIMARY_SCHEME]
        held_out = {scenario: primary.predicted[scenario, MODEL_NAME] for scenario in held_out}
        results.ablations = trainer.tabulate_probes(data, primary)
        results.ablations |= trainer.run_ablations(data, seed)
    variance_components, warnings = apply_fallback_variance(
        material, trainer.calibrate(data, held_out)
    )
    if trainer.quick:
        warnings.append(QUICK_WARNING)

    fitted = trainer.fit(data, seed)
    files = fitted.export()
    native = trainer.assemble_model(data, fitted, variance_components)
    tests = _build_stored_tests(protocol, data, held_out[protocol.design_scenario])
    exported = replace(native, inference_function=open_graph(files[GRAPH]), tests=tests)
    _verify_export(protocol, data, native, exported)
    results.model_tables = trainer.describe_model(protocol.predictor(exported))
    manifest = Manifest(
        name=material,
        created=datetime.now(UTC),
        seed=seed,
        data_sha256=tables.sha256,
        libraries=_get_library_versions(),
        input_ranges=exported.domain.ranges,
        validation=results.build_summary(),
        variance_components=variance_components,
        parameters=fitted.parameters,
        warnings=warnings,
        files={},
    )
    files |= {
        DOMAIN: exported.domain.record.model_dump_json(by_alias=True).encode(),
        TESTS: STORED_TESTS.dump_json(tests, by_alias=True),
        RESULTS: results.model_dump_json().encode(),
    }
    report = render_training_report(finalise_version(manifest, files))
    return finalise_version(manifest, files | {REPORT: report.encode()})


def _build_stored_tests[R: Request](
    protocol: EvaluationProtocol[R], data: Dataset[R], held_out: Floats
) -> list[StoredTest]:
    def key_by_target(values: Floats) -> dict[str, float]:
        pairs = zip(protocol.targets, values.tolist(), strict=True)
        return {target: round(v, STORED_DECIMALS) for target, v in pairs if np.isfinite(v)}

    return [
        StoredTest(
            id=str(data.ids[index]),
            group=str(data.groups[index]),
            source=str(data.sources[index]),
            inputs=item.model_dump(exclude_none=True),
            measured=key_by_target(data.measured[index]),
            held_out=key_by_target(held_out[index]),
        )
        for index, item in enumerate(data.items)
    ]


def _verify_export[R: Request](
    protocol: EvaluationProtocol[R], data: Dataset[R], native: Model, exported: Model
) -> None:
    for transform in protocol.input_scenarios.values():
        items = data.apply_scenario(transform).items
        expected, actual = (protocol.predictor(m).estimate(items).value for m in (native, exported))
        difference = np.abs(actual - expected)[:, : len(protocol.targets)].max()
        if not difference <= EXPORT_TOLERANCE:
            raise StoreError(f"the exported model differs from the trained one by {difference:.2g}")


def _get_library_versions() -> dict[str, str]:
    return {
        distribution.name: distribution.version
        for distribution in sorted(distributions(), key=lambda distribution: distribution.name)
        if distribution.name.removesuffix("-cpu") in RECORDED_LIBRARIES
    }
