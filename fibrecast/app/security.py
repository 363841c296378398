"""Access control: the optional API key, the Host header and cross-origin requests."""

import hashlib
import hmac
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated

from fastapi import Request, Security
from fastapi.security import APIKeyHeader, HTTPAuthorizationCredentials, HTTPBearer

from fibrecast.app.error_handlers import HttpError
from fibrecast.app.settings import Settings
from fibrecast.core.errors import build_error_detail

LOOPBACK_ADDRESS = re.compile(r"localhost|127\.[\d.]+|::1")
# An IP address, or a name that public DNS cannot resolve.
LOCAL_HOST_NAME = re.compile(r"[\d.]+|\[.*\]|[^.]*|.*\.(localhost|internal)")
API_KEY_SCHEME = APIKeyHeader(name="X-API-Key", scheme_name="ApiKey", auto_error=False)
BEARER_SCHEME = HTTPBearer(scheme_name="Bearer", auto_error=False)


class AccessPolicy:
    """The access rules of one application."""

    def __init__(self, settings: Settings) -> None:
        key = settings.api_key
        self._key_digest = None if key is None else _hash_key(key.get_secret_value().encode())
        self._allowed_hosts = set(settings.allowed_hosts.lower().replace(",", " ").split())
        # DNS rebinding: any site can resolve its own name to 127.0.0.1 and become same-origin.
        is_open_loopback = key is None and LOOPBACK_ADDRESS.fullmatch(settings.host)
        self._restricts_hosts = bool(self._allowed_hosts or is_open_loopback)
        self._is_host_allowed = lru_cache(16)(self._match_host)

    def find_origin_error(self, method: str, headers: Mapping[bytes, bytes]) -> HttpError | None:
        """Return the 403 error for an unlisted host name or a cross-origin POST."""
        if self._restricts_hosts and not self._is_host_allowed(headers.get(b"host", b"")):
            message = "to serve under this host name, list it in FIBRECAST_ALLOWED_HOSTS"
            return HttpError(403, build_error_detail("Host", message, "forbidden"))
        if headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site") and method == "POST":
            message = "pages of another origin may not call this service"
            return HttpError(403, build_error_detail("Origin", message, "forbidden"))
        return None

    def accepts_key(self, key: bytes) -> bool:
        """Return whether `key` is the API key, or no key is required."""
        return self._key_digest is None or hmac.compare_digest(_hash_key(key), self._key_digest)

    def _match_host(self, header: bytes) -> bool:
        name = re.sub(r":\d*$", "", header.decode("latin-1").lower())
        return name in self._allowed_hosts or bool(LOCAL_HOST_NAME.fullmatch(name))


async def require_api_key(
    request: Request,
    header_key: Annotated[str | None, Security(API_KEY_SCHEME)],
    bearer: Annotated[HTTPAuthorizationCredentials | None, Security(BEARER_SCHEME)],
) -> None:
    """Raise a 401 error unless the request has the API key or is a scrape of `metrics_port`."""
    service, scope = request.app.state.service, request.scope
    _, local_port = scope.get("server") or (None, None)
    if local_port and local_port == service.settings.metrics_port and scope["path"] == "/metrics":
        return
    key = header_key or (bearer.credentials if bearer else "")
    if not service.access_policy.accepts_key(key.encode("latin-1")):
        message = "send the service's API key in this header, or as a Bearer token"
        detail = build_error_detail("X-API-Key", message, "unauthorised")
        raise HttpError(401, detail, {"WWW-Authenticate": "Bearer"})


def _hash_key(key: bytes) -> bytes:
    """Digests have a fixed length, so the comparison time does not reveal the key's length."""
    return hashlib.sha256(key).digest()
