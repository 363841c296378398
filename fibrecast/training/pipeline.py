"""A training run: build a version, store it, and promote it unless it is a regression."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fibrecast.core.errors import FibrecastError, InputError, build_error_detail
from fibrecast.evaluation.protocol import get_protocol
from fibrecast.evaluation.tables import TableSource
from fibrecast.storage.loader import load_predictor
from fibrecast.storage.manifest import REPORT, RESULTS, Version
from fibrecast.storage.store import Store
from fibrecast.training.building import build_version
from fibrecast.training.promotion import VersionComparison, compare_versions
from fibrecast.training.results import TrainingResults
from fibrecast.training.tables import TrainingTables, load_tables
from fibrecast.training.trainer import create_trainer

MAX_SEED = 2**32 - 1


@dataclass(frozen=True)
class TrainingRun:
    """The outcome of training. The version is stored whether or not it was `promoted`."""

    material: str
    version: str
    report_path: Path
    results: TrainingResults
    warnings: list[str]
    # Against the version that was current before the run. Empty if they were not compared.
    comparisons: list[VersionComparison]
    promoted: bool
    # Why the version does not qualify for automatic promotion, or None if it does.
    rejection_reason: str | None


def train_version(
    material: str,
    store: Store,
    user_table: TableSource | None = None,
    *,
    with_bundled: bool = False,
    seed: int = 0,
    full: bool = False,
    quick: bool = False,
    force_promotion: bool = False,
    on_tables_loaded: Callable[[TrainingTables[Any]], None] = lambda tables: None,
) -> TrainingRun:
    """Add a version to `store`. `on_tables_loaded` is called before the slow steps."""
    if not 0 <= seed <= MAX_SEED:
        raise InputError(build_error_detail("seed", f"{seed} is outside 0 to {MAX_SEED}"))
    trainer = create_trainer(material, quick=quick)
    store.verify_writable(material)
    tables = load_tables(trainer, user_table, with_bundled=with_bundled)
    on_tables_loaded(tables)
    version = build_version(trainer, tables, seed, full=full)
    store.add_version(version)
    comparisons, rejection_reason = assess_promotion(store, version, quick=quick)
    if promoted := force_promotion or rejection_reason is None:
        store.promote(material, version.id)
    return TrainingRun(
        material=material,
        version=version.id,
        report_path=store.get_version_path(material, version.id) / REPORT,
        results=TrainingResults.model_validate_json(version.files[RESULTS]),
        warnings=version.manifest.warnings,
        comparisons=comparisons,
        promoted=promoted,
        rejection_reason=rejection_reason,
    )


def assess_promotion(
    store: Store, version: Version, *, quick: bool
) -> tuple[list[VersionComparison], str | None]:
    """Return the comparisons with the current version, and any reason not to promote `version`."""
    material = version.manifest.name
    if not store.read_history(material):
        return [], None
    if not version.manifest.validation["validated"]:
        return [], "it could not be validated"
    try:
        comparisons = compare_versions(
            get_protocol(material),
            load_predictor(version),
            load_predictor(store.load_version(material)),
        )
    except FibrecastError as error:
        return [], f"it cannot be compared with the current version: {error}"
    if targets := dict.fromkeys(each.target for each in comparisons if each.is_regression):
        return comparisons, f"it is worse for {' and '.join(targets)}, beyond the bootstrap's noise"
    return comparisons, "it was trained with --quick" if quick else None
