import pytest

from tests.support.clients import create_client
from tests.support.servers import start_server


@pytest.fixture(scope="session")
def server():
    with start_server() as server:
        yield server


@pytest.fixture
def client(server):
    with create_client(server) as client:
        yield client


@pytest.fixture
def anyio_backend():
    return "asyncio"
