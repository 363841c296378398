"""No test, and no process that one starts, sees the user's own settings or data directory."""

import os
import uuid

import pytest

from fibrecast.storage.loader import load_predictor
from fibrecast.storage.store import BUNDLED_STORE, Store

# The smoke tests take these, to reach a service that is already running.
RETAINED_VARIABLES = {"FIBRECAST_BASE_URL", "FIBRECAST_API_KEY"}
# What platformdirs obeys on Linux and macOS, and on Windows.
DATA_DIRECTORY_VARIABLES = "XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"


def _isolate_environment(tmp_path_factory):
    directory = tmp_path_factory.getbasetemp() / "user-data" / uuid.uuid4().hex
    with pytest.MonkeyPatch.context() as patch:
        for name in {
            name for name in os.environ if name.startswith("FIBRECAST_")
        } - RETAINED_VARIABLES:
            patch.delenv(name)
        for name in DATA_DIRECTORY_VARIABLES:
            patch.setenv(name, str(directory))
        yield


@pytest.fixture(scope="session", autouse=True)
def _isolate_shared_fixtures(tmp_path_factory):
    yield from _isolate_environment(tmp_path_factory)


@pytest.fixture(autouse=True)
def _isolate_each_test(tmp_path_factory):
    yield from _isolate_environment(tmp_path_factory)


@pytest.fixture(scope="session")
def sfrc_predictor():
    return load_predictor(Store(BUNDLED_STORE).load_version("sfrc"))


@pytest.fixture(scope="session")
def frp_predictor():
    return load_predictor(Store(BUNDLED_STORE).load_version("frp"))
