"""The models that one worker serves: the store's current versions, and recently pinned ones."""

import asyncio
import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from fibrecast.core.errors import StoreError
from fibrecast.core.predictor import Predictor
from fibrecast.materials.registry import MATERIALS
from fibrecast.storage.loader import load_predictor
from fibrecast.storage.manifest import REPORT, Manifest
from fibrecast.storage.store import Store

MAX_PINNED_VERSIONS = 8

logger = logging.getLogger("fibrecast")


class LoadedModel(NamedTuple):
    """A version that has been verified on a known input."""

    predictor: Predictor[Any]
    manifest: Manifest
    report: bytes | None


class ModelCache:
    """A new version is loaded and verified before it atomically replaces the previous one."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.current: dict[str, LoadedModel] = {}
        # By material, why the store's current version is not being served.
        self.errors: dict[str, str] = {}
        self._load_pinned_model = lru_cache(MAX_PINNED_VERSIONS)(self._load_model)
        self._loader = ThreadPoolExecutor(1, "model-loader")

    def refresh_models(self) -> None:
        """Load each current version that has changed. This blocks on file reads."""
        for name in MATERIALS:
            try:
                self._activate_version(name, self.store.get_current_version(name))
                self.errors.pop(name, None)
            except StoreError as error:
                if self.errors.get(name) != str(error):
                    logger.error(error)
                self.errors[name] = str(error)
                # A new worker must agree with the workers that kept the previous version.
                for version in self._iterate_previous_versions(name):
                    if name not in self.current:
                        with suppress(StoreError):
                            self._activate_version(name, version)

    def get_current_model(self, name: str) -> LoadedModel:
        """Return the current version; raise `StoreError` with the cause if there is none."""
        if model := self.current.get(name):
            return model
        raise StoreError(self.errors[name])

    async def get_model(self, name: str, version: str | None) -> LoadedModel:
        """Return `version`, or the current version for None."""
        if version is None:
            return self.get_current_model(name)
        if (model := self.current.get(name)) and model.predictor.model.version == version:
            return model
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._loader, self._load_pinned_model, name, version)

    def get_versions(self) -> dict[str, str]:
        """Return the version being served, for each material that has one."""
        return {name: model.predictor.model.version for name, model in self.current.copy().items()}

    def _activate_version(self, name: str, version: str) -> None:
        if self.get_versions().get(name) != version:
            self.current[name] = self._load_model(name, version)
            logger.info("serving %s version %s", name, version)

    def _iterate_previous_versions(self, name: str) -> Iterator[str]:
        with suppress(StoreError):
            yield from reversed(self.store.read_history(name)[:-1])

    def _load_model(self, name: str, version: str) -> LoadedModel:
        stored = self.store.load_version(name, version)
        return LoadedModel(load_predictor(stored), stored.manifest, stored.files.get(REPORT))
