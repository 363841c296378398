"""The application under plain uvicorn, and mounted in another application."""

import os
import re
import sys

import pytest
from fastapi import FastAPI

from fibrecast.app.factory import create_app
from fibrecast.app.settings import Settings
from tests.support.clients import MIX, SFRC, create_asgi_client, create_client, get_error
from tests.support.servers import (
    BUNDLED_STORE,
    find_free_port,
    is_live,
    start_process,
    wait_until,
)


def test_uvicorn_serves_app_with_settings_from_environment(client):
    port, env = find_free_port(), os.environ | {"FIBRECAST_API_KEY": "key"}
    command = sys.executable, "-m", "uvicorn", "fibrecast.app.main:app", "--port", str(port)
    url = f"http://127.0.0.1:{port}"
    with start_process(*command, env=env) as process, create_client(url) as uvicorn_client:
        wait_until(lambda: is_live(url) or process.poll() is not None)
        assert get_error(uvicorn_client.post(SFRC, json=MIX), 401)
        response = uvicorn_client.post(SFRC, json=MIX, headers={"X-API-Key": "key"})
        assert response.json() == client.post(SFRC, json=MIX).json()


@pytest.mark.anyio
async def test_app_works_under_a_prefix_without_lifespan():
    parent = FastAPI()
    settings = Settings(store=BUNDLED_STORE, api_key="key", access_log=False, max_body_bytes=999)
    parent.mount("/concrete", create_app(settings))
    async with create_asgi_client(parent, "/concrete") as client:
        for path in "/", "/page/main.js", "/health/ready":
            assert (await client.get(path)).status_code == 200
        for link in re.findall(r'(?:src|href)="(.*?)"', (await client.get("/docs")).text):
            assert (await client.get(f"http://localhost{link}")).status_code == 200
        assert (await client.get("/openapi.json")).json()["servers"] == [{"url": "/concrete"}]
        assert get_error(await client.post(SFRC, json=MIX), 401)
        client.headers["X-API-Key"] = "key"
        assert (await client.post(SFRC, json=MIX)).json()["admissible"]
        assert get_error(await client.post(SFRC, content=b" " * 1000), 413)["field"] == "body"
        assert get_error(await client.get("/unknown"), 404)["field"] == "path"
        exposition = (await client.get("/metrics")).text
    assert f'fibrecast_requests_total{{route="{SFRC}",status="200"}} 1.0' in exposition
    assert 'fibrecast_requests_total{route="other",status="404"} 1.0' in exposition
