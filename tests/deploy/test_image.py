"""The Dockerfile's steps, and the services of docker-compose.yml on their result."""

import subprocess
import sys
from contextlib import contextmanager
from importlib.metadata import distributions

import pytest
from packaging.utils import canonicalize_name

from tests.support.clients import create_client
from tests.support.deployment import (
    ROOT,
    assert_has_no_training_library,
    assert_passes_smoke_tests,
    assert_serves_bundled_models,
    load_compose_config,
    run_command,
)
from tests.support.image import build_image
from tests.support.servers import find_free_port, is_live, start_process, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the image's steps need Linux")


@pytest.fixture(scope="module")
def image():
    with build_image("serve") as image:
        yield image


@contextmanager
def start_container(image, service, **env):
    """Start `service` on loopback; yield its URL and a function that runs its health check."""
    port = str(find_free_port())
    options = image.get_process_options(**env, FIBRECAST_HOST="127.0.0.1", FIBRECAST_PORT=port)

    def is_healthy():
        return subprocess.run(image.stage.commands["HEALTHCHECK"], **options).returncode == 0

    with start_process(*image.get_command(service), **options) as process:
        url = f"http://127.0.0.1:{port}"
        wait_until(lambda: is_live(url) or process.poll() is not None)
        yield url, is_healthy
    assert process.returncode == 0


def read_modification_times(image):
    """Return the modification time of each file outside /tmp."""
    paths = (path for directory in ("opt", "var") for path in (image.root / directory).rglob("*"))
    return {path: path.lstat().st_mtime_ns for path in paths}


def test_image_has_no_source_tree_or_training_library(image):
    assert [path.name for path in (image.root / "opt").iterdir()] == ["fibrecast"]
    assert_has_no_training_library(image.root / "opt/fibrecast")


def test_image_packages_match_constraints(image):
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = [line.partition(";")[0].strip().split("==") for line in lines if "==" in line]
    (directory,) = image.root.glob("opt/fibrecast/lib/*/site-packages")
    installed = {
        (canonicalize_name(package.name), package.version)
        for package in distributions(path=[str(directory)])
    }
    unpinned = installed - {(canonicalize_name(name), version) for name, version, *_ in pins}
    assert [name for name, _ in unpinned] == ["fibrecast"]


def test_image_serves_as_non_root_user_and_writes_only_to_tmp(image):
    assert int(run_command("id", "-u", **image.get_process_options())) != 0
    initial_times = read_modification_times(image)
    with start_container(image, {}, FIBRECAST_WORKERS="2") as (url, is_healthy):
        assert is_healthy()
        assert_passes_smoke_tests(url)
    assert read_modification_times(image) == initial_times


def test_replica_follows_store_through_init_training_and_rollback(image):
    services = load_compose_config("--profile", "train")["services"]
    api, models, train = (services[name] for name in ("api", "models", "train"))
    store = image.relocate_paths(api["environment"]["FIBRECAST_STORE"])
    options = image.get_process_options(FIBRECAST_STORE=store)

    with (
        start_container(image, api, FIBRECAST_STORE=store) as (url, is_healthy),
        create_client(url) as client,
    ):

        def get_versions():
            return client.get("/health/ready").json()["models"]

        assert not is_healthy()
        run_command(*image.get_command(models), **options)
        wait_until(is_healthy)
        assert_serves_bundled_models(url)
        bundled = get_versions()

        with build_image(train["build"]["target"]) as trainer:
            assert trainer.stage.env["FIBRECAST_STORE"].endswith(train["volumes"][0]["target"])
            for name in bundled:
                command = trainer.get_command({"command": [name, "--quick", "--promote"]})
                run_command(*command, **trainer.get_process_options(FIBRECAST_STORE=store))
        wait_until(lambda: not get_versions().items() & bundled.items())

        trained = get_versions()
        init_output = run_command(*image.get_command(models), **options)
        assert all(version in init_output for version in trained.values())

        run_command(*image.get_command(models | {"command": ["rollback", "frp"]}), **options)
        wait_until(lambda: get_versions() == trained | {"frp": bundled["frp"]})
