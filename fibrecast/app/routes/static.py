"""The web page's static files: index.html at `/`, and the others under `/page/`."""

from pathlib import Path, PurePath

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

PAGE_DIRECTORY = Path(__file__).resolve().parents[1] / "page"
PAGE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
        "form-action 'self'; frame-ancestors 'none'"
    ),
    # The browser revalidates every file, so an upgrade never mixes old and new ones.
    "Cache-Control": "no-cache",
    # The page's URL holds the user's inputs.
    "Referrer-Policy": "no-referrer",
}
# The Windows registry may map these to text/plain, which browsers reject.
MEDIA_TYPES = {".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8"}


class PageFiles(StaticFiles):
    """Static files with the page's headers."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(PAGE_HEADERS)
        if media_type := MEDIA_TYPES.get(PurePath(path).suffix):
            response.headers["Content-Type"] = media_type
        return response


router = APIRouter(include_in_schema=False)
_page_files = PageFiles(directory=PAGE_DIRECTORY)


@router.get("/")
async def get_index(request: Request) -> Response:
    return await _page_files.get_response("index.html", request.scope)


def mount_page(app: FastAPI) -> None:
    """Serve the page's files under `/page/`."""
    app.mount("/page", _page_files)
