"""JSON responses and file downloads."""

import json

import orjson
from fastapi import Response

JSON_MEDIA_TYPE = "application/json"


def encode_json(content: object) -> bytes:
    """Return `content` as JSON, with NaN as null."""
    try:
        return orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY)
    except orjson.JSONEncodeError:  # An error message quotes an unpaired surrogate.
        return json.dumps(content, ensure_ascii=False).encode(errors="replace")


def build_json_response(content: object) -> Response:
    """Return a 200 response from a document or from its encoded bytes."""
    body = content if isinstance(content, bytes) else encode_json(content)
    return Response(body, media_type=JSON_MEDIA_TYPE)


def build_download_response(data: bytes, filename: str, media_type: str) -> Response:
    """Return `data` as an attachment. `filename` must be a constant, never a client's text."""
    # `Response(media_type=…)` would add charset=utf-8, but a table keeps its original encoding.
    disposition = f'attachment; filename="{filename}"'
    return Response(data, headers={"Content-Type": media_type, "Content-Disposition": disposition})
