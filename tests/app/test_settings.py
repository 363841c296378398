"""An invalid setting stops the service at start-up, with a one-line error."""

import os
import socket
import subprocess
import sys

import pytest

from fibrecast.app.settings import load_settings
from fibrecast.cli import main
from fibrecast.core.errors import InputError


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("FIBRECAST_API_KEY", " "),
        ("FIBRECAST_API_KEY", "\t\r\n"),
        ("FIBRECAST_API_KEY", "\N{NO-BREAK SPACE}"),
        ("FIBRECAST_PORT", "http"),
        ("FIBRECAST_METRICS_PORT", "8000"),
    ],
)
def test_invalid_variable_is_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError) as error:
        load_settings()
    assert error.value.problems[0]["field"] == name


@pytest.mark.parametrize(
    "arguments", [["-m", "fibrecast", "serve", "--port", "0"], ["-c", "import fibrecast.app.main"]]
)
def test_blank_api_key_stops_every_entry_point(arguments):
    env = os.environ | {"FIBRECAST_API_KEY": "  "}
    result = subprocess.run([sys.executable, *arguments], env=env, capture_output=True, timeout=60)
    assert result.returncode != 0
    assert b"FIBRECAST_API_KEY" in result.stderr


def test_invalid_option_and_bound_port_are_named(capsys):
    assert main(["serve", "--workers", "0"]) == 2
    assert capsys.readouterr().err.startswith("fibrecast: --workers: ")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert main(["serve", "--port", str(listener.getsockname()[1])]) == 2
    assert "--port" in capsys.readouterr().err
