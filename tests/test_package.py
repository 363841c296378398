"""What importing and running the package does to its environment."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import fibrecast

ROOT = Path(fibrecast.__file__).parents[1]
PREDICT = (
    "import fibrecast; fibrecast.predict('sfrc', "
    "dict(fc_mpa=45, fibre_length_mm=60, aspect_ratio=80, dosage_kg_m3=30))"
)
# Records the switch at the moment of the import, and stops before ONNX Runtime can initialise.
IMPORT_GUARD = """
import os, sys
def check_import(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        os._exit(0 if os.environ.get("ORT_DISABLE_TELEMETRY") == "1" else 3)
sys.addaudithook(check_import)
"""
GLOBAL_STATE = """
import gc, logging, mimetypes, os, sys, warnings
import fastapi, numpy, onnxruntime, pydantic
def get_state():
    return (
        dict(os.environ), list(warnings.filters), gc.get_threshold(), sys.getswitchinterval(),
        numpy.geterr(), list(logging.root.handlers), logging.root.level, mimetypes.inited,
    )
before = get_state()
import fibrecast
for name in fibrecast.__all__:
    getattr(fibrecast, name)
assert get_state() == before
"""


def run_python(code, home, **variables):
    """Run `code` with a clean environment: ONNX Runtime also disables telemetry if CI is set."""
    environment = {"HOME": str(home), "PYTHONPATH": str(ROOT), **variables}
    environment |= {name: os.environ[name] for name in ["SYSTEMROOT"] if name in os.environ}
    return subprocess.run([sys.executable, "-c", code], env=environment, cwd=home).returncode


@pytest.mark.parametrize(
    "code",
    [
        PREDICT,
        "from fibrecast.cli import main; main(['models', 'verify'])",
        "import fibrecast.app.main, fibrecast.storage.loader",
        "import fibrecast.training.pipeline",
    ],
    ids=["python", "command line", "service", "training"],
)
def test_telemetry_is_disabled_before_onnx_runtime_is_imported(code, tmp_path):
    assert run_python(f"{IMPORT_GUARD}\n{code}\nsys.exit(4)", tmp_path) == 0


def test_prediction_leaves_home_directory_empty(tmp_path):
    assert run_python(PREDICT, tmp_path) == 0
    assert list(tmp_path.iterdir()) == []


def test_import_changes_no_other_global_state(tmp_path):
    assert run_python(GLOBAL_STATE, tmp_path, ORT_DISABLE_TELEMETRY="1") == 0


def test_import_loads_no_slow_library(tmp_path):
    code = "import sys, fibrecast; sys.exit(len({'numpy', 'pydantic'} & set(sys.modules)))"
    assert run_python(code, tmp_path) == 0


def test_public_names_are_importable():
    assert all(callable(getattr(fibrecast, name)) for name in fibrecast.__all__)
