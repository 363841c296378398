"""The page's files and Swagger UI."""

import re

import pytest

from fibrecast.app.routes.static import PAGE_DIRECTORY
from tests.support.clients import get_error

SCRIPT = next(PAGE_DIRECTORY.rglob("*.js")).relative_to(PAGE_DIRECTORY).as_posix()


@pytest.mark.parametrize(
    ("path", "media_type"), [("/", "text/html"), (f"/page/{SCRIPT}", "text/javascript")]
)
def test_page_is_restricted_to_its_origin_and_revalidated(client, path, media_type):
    headers = client.head(path).headers
    assert headers["content-type"].startswith(media_type)
    assert headers["content-security-policy"].startswith("default-src 'self';")
    assert "unsafe" not in headers["content-security-policy"]
    assert headers["cache-control"] == "no-cache"
    assert client.get(path, headers={"If-None-Match": headers["etag"]}).status_code == 304


@pytest.mark.parametrize("path", ["%2e%2e/main.py", "%00", "x" * 5000], ids=lambda path: path[:9])
def test_path_outside_page_returns_404(client, path):
    assert get_error(client.get(f"/page/{path}"), 404)["field"] == "path"


def test_docs_load_no_external_resource(client):
    page = client.get("/docs").text
    assert "//" not in re.sub(r"<!--.*?-->", "", page)
    assert '"validatorUrl": null' in page
    links = re.findall(r'(?:src|href)="(.*?)"', page)
    assert {client.get(link).status_code for link in links} == {200}
