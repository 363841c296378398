"""What the deployment tests share: commands, the source tree and assertions on a service."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pathspec import PathSpec

import fibrecast
from fibrecast.materials.registry import MATERIALS
from tests.support.clients import EXAMPLES, create_client
from tests.support.programs import find_program
from tests.support.servers import BUNDLED_STORE

ROOT = Path(__file__).resolve().parents[2]
IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
TRAINING_LIBRARIES = "keras", "sklearn", "tensorflow", "xgboost"


def run_command(*command, **options):
    """Assert that `command` succeeds, and return its output."""
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=900, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def load_compose_config(*arguments, **variables):
    """Return docker-compose.yml as Compose resolves it, with only these environment variables."""
    command = find_program("docker-compose"), "--env-file", os.devnull, *arguments
    return json.loads(run_command(*command, "config", "--format", "json", cwd=ROOT, env=variables))


def copy_sources(target_directory):
    """Copy the files that .dockerignore includes."""
    rules = (ROOT / ".dockerignore").read_text().split()
    # Docker anchors every pattern at the root, and the last match decides.
    anchored_rules = [f"!/{rule[1:]}" if rule.startswith("!") else f"/{rule}" for rule in rules]
    spec = PathSpec.from_lines("gitignore", anchored_rules)

    def list_ignored(directory, names):
        return [name for name in names if spec.match_file(Path(directory, name).relative_to(ROOT))]

    shutil.copytree(ROOT, target_directory, ignore=list_ignored, dirs_exist_ok=True)


def assert_serves_bundled_models(url):
    """Assert that the service gives this checkout's estimates, and serves the page."""
    with create_client(url) as client:
        for name, material in MATERIALS.items():
            example, output = EXAMPLES[material.route], material.predictor.outputs[0]
            result = client.post(material.route, json=example).raise_for_status().json()
            expected = fibrecast.predict(name, example, store=BUNDLED_STORE)
            assert result[output] == pytest.approx(expected[output], rel=1e-3)
        for path in "/", "/page/main.js":
            client.get(path).raise_for_status()


def assert_passes_smoke_tests(url):
    """Run the smoke tests as the workflow does."""
    env = os.environ | {"FIBRECAST_BASE_URL": url}
    run_command(sys.executable, "-m", "pytest", "--noconftest", "tests/smoke", cwd=ROOT, env=env)


def assert_has_no_training_library(venv):
    package_names = {path.name for path in venv.glob("lib/*/site-packages/*")}
    assert "onnxruntime" in package_names
    assert package_names.isdisjoint(TRAINING_LIBRARIES)
