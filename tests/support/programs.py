"""External programs that some tests need and that pip cannot install."""

import os
import shutil

import pytest


def skip_outside_ci(reason):
    """Skip the test, or fail it in CI, which must provide every dependency."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def find_program(name):
    return shutil.which(name) or skip_outside_ci(f"{name} is not on the PATH; conda-forge has it")
