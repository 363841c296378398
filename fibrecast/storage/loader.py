"""The one loader: from a stored version to a predictor that has been verified on a known input."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from fibrecast.core.applicability import Domain, DomainRecord
from fibrecast.core.errors import StoreError
from fibrecast.core.model import STORED_TESTS, Model, open_graph
from fibrecast.core.predictor import Predictor
from fibrecast.materials.registry import MATERIALS, get_material
from fibrecast.storage.manifest import DOMAIN, GRAPH, TESTS, Version, read_version
from fibrecast.storage.store import LOCATION_VARIABLES, Store

StorePath = str | Path | None

MAX_CACHED_VERSIONS = 8


def load_predictor(version: Version) -> Predictor[Any]:
    """Return the predictor of `version`; raise `StoreError` if it cannot predict its example.

    Nothing in a version is unpickled or executed as code.
    """
    manifest = version.manifest
    rejection = f"{manifest.name} version {version.id} is rejected"
    try:
        model = Model(
            inference_function=open_graph(version.files[GRAPH]),
            parameters=manifest.parameters,
            domain=Domain(DomainRecord.model_validate_json(version.files[DOMAIN])),
            variance_components=manifest.variance_components,
            tests=STORED_TESTS.validate_json(version.files[TESTS]),
            warnings=manifest.warnings,
            version=version.id,
        )
        predictor = MATERIALS[manifest.name].predictor(model)
        request = predictor.request.parse(dict(predictor.example))
        predictions = predictor.predict([request])
        predictor.serialise(request, predictions, ())
    except Exception as error:  # ONNX Runtime's errors share no narrower base class.
        raise StoreError(f"{rejection}: it cannot be loaded ({error!r})") from error
    if not np.isfinite(predictor.round_estimates(predictions)).all():
        raise StoreError(f"{rejection}: its estimate for the example input is not finite")
    return predictor


def open_predictor(
    material: str, store: StorePath = None, version: str | None = None
) -> Predictor[Any]:
    """Return the predictor of `version`, by default the current one. Each is loaded once."""
    name = get_material(material).name
    location = os.fspath(store) if store else None
    environment = tuple(map(os.environ.get, LOCATION_VARIABLES))
    # A relative location depends on the working directory.
    models = _get_store(location, environment, os.getcwd() if location or environment[0] else None)  # noqa: PTH109
    if version:
        return _load_version(models, name, version)
    return _load_current(models, name, models.get_pointer_state(name))


@lru_cache(MAX_CACHED_VERSIONS)
def _get_store(location: str | None, *cache_key: object) -> Store:
    return Store(location)


@lru_cache(MAX_CACHED_VERSIONS)
def _load_current(store: Store, name: str, pointer_state: object) -> Predictor[Any]:
    return _load_version(store, name, store.get_current_version(name))


@lru_cache(MAX_CACHED_VERSIONS)
def _load_version(store: Store, name: str, version: str) -> Predictor[Any]:
    return _load_directory(store.get_version_path(name, version).resolve())


@lru_cache(MAX_CACHED_VERSIONS)
def _load_directory(directory: Path) -> Predictor[Any]:
    return load_predictor(read_version(directory))
