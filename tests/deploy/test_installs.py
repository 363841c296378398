"""A wheel and a git URL, each installed without extras and run in a user's project directory."""

import shutil
import sys

import pytest
from uv import find_uv_bin

from tests.support.deployment import (
    ROOT,
    assert_has_no_training_library,
    assert_serves_bundled_models,
    copy_sources,
    run_command,
)
from tests.support.programs import find_program
from tests.support.servers import start_server

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it expects a POSIX environment")


def build_wheel(directory):
    run_command(find_uv_bin(), "build", "--python", sys.executable, "--out-dir", directory, ROOT)
    return next(directory.glob("*.whl"))


def create_git_url(directory):
    """Return the URL of a new repository of the working tree."""
    git = (
        find_program("git"),
        "-C",
        directory,
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@localhost",
    )
    copy_sources(directory)
    for name in ".gitignore", ".gitattributes":
        shutil.copy(ROOT / name, directory)
    for step in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "Sources"]:
        run_command(*git, *step)
    return f"git+{directory.as_uri()}"


@pytest.mark.parametrize("create_source", [build_wheel, create_git_url])
def test_installed_package_serves_beside_user_modules(create_source, tmp_path, monkeypatch):
    venv, project = tmp_path / "venv", tmp_path / "project"
    run_command(find_uv_bin(), "venv", "--python", sys.executable, venv)
    run_command(
        find_uv_bin(), "pip", "install", "--python", venv, create_source(tmp_path / "source")
    )
    assert_has_no_training_library(venv)
    (project / "training").mkdir(parents=True)
    for name in "app.py", "training/__init__.py":
        (project / name).write_text("raise SystemExit('the wrong module was imported')\n")
    monkeypatch.delenv("PYTHONPATH", raising=False)
    (store,) = venv.glob("lib/*/site-packages/fibrecast/models_store")

    # Only the second puts the user's directory first on the import path.
    for command in [venv / "bin/fibrecast"], [venv / "bin/python", "-m", "fibrecast"]:
        with start_server(store, cwd=project, command=command) as server:
            assert_serves_bundled_models(server.url)
