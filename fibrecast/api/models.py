"""Evaluating, training, listing and promoting model versions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fibrecast.core.errors import FibrecastError, InputError, StoreError, build_error_detail
from fibrecast.evaluation.assessment import EvaluationResponse, evaluate_predictor
from fibrecast.evaluation.report import render_evaluation_report
from fibrecast.evaluation.tables import TableSource
from fibrecast.materials.registry import get_material
from fibrecast.storage.loader import StorePath, load_predictor, open_predictor
from fibrecast.storage.manifest import Manifest
from fibrecast.storage.store import Store
from fibrecast.tabular.frame_input import DataFrame
from fibrecast.tabular.options import ReadOptions, check_limit

if TYPE_CHECKING:
    from fibrecast.training.pipeline import TrainingRun
    from fibrecast.training.tables import TrainingTables

type Tests = str | Path | DataFrame


@dataclass(frozen=True)
class VersionRecord:
    """A version in a store. If it cannot be read, `manifest` is None and `error` has the cause."""

    material: str
    version: str
    current: bool
    manifest: Manifest | None
    error: str | None = None


def evaluate_model(
    material: str,
    tests: Tests,
    *,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    report: str | Path | None = None,
    store: StorePath = None,
    version: str | None = None,
) -> EvaluationResponse:
    """Score a version on `tests`: the path of a table, or a pandas or polars data frame.

    `scores` covers only the tests that the version was not trained on. If `report` is set, an HTML
    report is written to that path.
    """
    predictor = open_predictor(material, store, version)
    source = _build_source(tests, columns, encoding)
    if report is not None and Path(report).suffix.lower() not in (".html", ".htm"):
        raise InputError(build_error_detail("report", f"{report} must end in .html"))
    response = evaluate_predictor(predictor, source)
    if report is not None:
        Path(report).write_text(render_evaluation_report(response), "utf-8")
    return response


def train_model(
    material: str,
    tests: Tests | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    with_bundled: bool = False,
    store: StorePath = None,
    seed: int = 0,
    full: bool = False,
    quick: bool = False,
    promote: bool = False,
    on_tables_loaded: Callable[[TrainingTables[Any]], None] = lambda tables: None,
) -> TrainingRun:
    """Train a version on `tests`, by default the bundled table, and add it to the store.

    It becomes current unless it is worse than the current version; `promote` makes it current
    regardless. `on_tables_loaded` is called before the slow steps. Requires the `train` extra.
    """
    if tests is None and (columns or encoding):
        message = "columns and encoding apply to your own table, and none was provided"
        raise InputError(build_error_detail("tests", message))
    try:
        from fibrecast.training.pipeline import train_version

        return train_version(
            material,
            Store(store),
            None if tests is None else _build_source(tests, columns, encoding),
            with_bundled=with_bundled,
            seed=seed,
            full=full,
            quick=quick,
            force_promotion=promote,
            on_tables_loaded=on_tables_loaded,
        )
    except ModuleNotFoundError as error:
        raise FibrecastError(
            f"training requires {error.name}, which comes with the train extra: "
            'run pip install ".[train]" in the source directory'
        ) from None


def list_versions(material: str, *, store: StorePath = None) -> list[VersionRecord]:
    """Return the versions of `material` in the store, oldest first."""
    name, model_store = get_material(material).name, Store(store)
    current = model_store.read_history(name)[-1:]
    records = []
    for version in sorted({*model_store.list_versions(name), *current}):
        try:
            manifest, message = model_store.load_version(name, version).manifest, None
        except StoreError as error:
            manifest, message = None, str(error)
        records.append(VersionRecord(name, version, version in current, manifest, message))
    return records


def promote_version(material: str, version: str, *, store: StorePath = None) -> VersionRecord:
    """Make `version` current; raise `StoreError` unless it loads and predicts its example."""
    name, model_store = get_material(material).name, Store(store)
    stored_version = model_store.load_version(name, version)
    load_predictor(stored_version)
    model_store.promote(name, stored_version.id)
    return VersionRecord(name, stored_version.id, True, stored_version.manifest)


def _build_source(
    tests: Tests, columns: Mapping[str, str] | None, encoding: str | None
) -> TableSource:
    options = ReadOptions(columns or {}, encoding)
    if isinstance(tests, str | Path):
        path = Path(tests)
        check_limit(path.stat().st_size, options.limits.max_bytes, "bytes")
        return TableSource(path.name, path.read_bytes(), options)
    if isinstance(tests, DataFrame):
        return TableSource("the data frame", tests, options)
    message = f"expected a path or a data frame, not {type(tests).__name__}"
    raise InputError(build_error_detail("tests", message))
