"""Physically admissible predictions for steel-fibre and FRP-confined concrete."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from fibrecast.core.errors import FibrecastError, InputError, StoreError

# ONNX Runtime reads this when it is first imported. Without it, it stores a device identifier and
# an upload queue in the home directory (see Privacy.md in that package).
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from fibrecast.api.exports import to_structuralcodes
    from fibrecast.api.mixes import assess_plant, dosage
    from fibrecast.api.models import evaluate_model, list_versions, promote_version, train_model
    from fibrecast.api.predictions import predict
    from fibrecast.api.series import characterise, read_beams
    from fibrecast.api.wraps import design, design_column

__version__ = "0.2.0"

__all__ = [
    "FibrecastError",
    "InputError",
    "StoreError",
    "assess_plant",
    "characterise",
    "design",
    "design_column",
    "dosage",
    "evaluate_model",
    "list_versions",
    "predict",
    "promote_version",
    "read_beams",
    "to_structuralcodes",
    "train_model",
]

_API_MODULES = {
    "assess_plant": "mixes",
    "characterise": "series",
    "design": "wraps",
    "design_column": "wraps",
    "dosage": "mixes",
    "evaluate_model": "models",
    "list_versions": "models",
    "predict": "predictions",
    "promote_version": "models",
    "read_beams": "series",
    "to_structuralcodes": "exports",
    "train_model": "models",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import NumPy and ONNX Runtime only when a function is first used."""
        if name not in _API_MODULES:
            raise AttributeError(f"module 'fibrecast' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"fibrecast.api.{_API_MODULES[name]}"), name)
        return globals()[name]


def __dir__() -> list[str]:
    return __all__
