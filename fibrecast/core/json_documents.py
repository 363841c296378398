"""The one JSON decoder for requests. It rejects duplicate keys: either value could be intended."""

import json
from collections import Counter
from collections.abc import Callable

from fibrecast.core.errors import InputError, TooLargeError, build_error_detail

MAX_DEPTH = 16
MAX_OBJECT_FIELDS = 100
# Decoded, each of these costs many times its bytes, so they are counted before decoding:
# by name, the characters that mark one, and the limit.
ELEMENT_LIMITS = {
    "objects and lists": (b"{[", 250_000),
    "fields": (b":", 1_000_000),
    "values": (b",", 2_000_000),
}
LARGE_DOCUMENT_BYTES = 200_000
# One character above U+FFFF makes Python store the whole text at four bytes a character.
MAX_WIDE_DOCUMENT_BYTES = 8_000_000
WIDE_LEAD_BYTES = range(0xF0, 0xF5)

type Pairs = list[tuple[str, object]]


def build_object(pairs: Pairs) -> dict[str, object]:
    """Return one JSON object; raise `InputError` if it has a duplicate key or too many fields."""
    if len(pairs) > MAX_OBJECT_FIELDS:
        message = f"an object has {len(pairs):,} fields; the limit is {MAX_OBJECT_FIELDS}"
        raise InputError(build_error_detail("body", message))
    if len(fields := dict(pairs)) < len(pairs):
        name = Counter(name for name, _ in pairs).most_common(1)[0][0]
        raise InputError(build_error_detail(name[:80], "this field is given twice", "duplicate"))
    return fields


def load_json(
    data: bytes, source: str = "body", object_hook: Callable[[Pairs], object] = build_object
) -> object:
    """Decode `data`; raise `InputError` for the field `source` if it is invalid or too large."""
    is_large = len(data) > LARGE_DOCUMENT_BYTES
    if is_large:
        _check_element_counts(data, source)
    try:
        document = json.loads(
            data,
            object_pairs_hook=object_hook,
            # The C decoder holds the GIL throughout, unless it calls Python functions.
            parse_float=(lambda text: float(text)) if is_large else None,
            parse_int=(lambda text: int(text)) if is_large else None,
        )
        if not _exceeds_max_depth(document):
            return document
        message = f"nesting exceeds {MAX_DEPTH} levels"
    except InputError:
        raise
    except RecursionError:
        message = f"nesting exceeds {MAX_DEPTH} levels"
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        message = str(error)
    except ValueError:
        message = "a number has too many digits"
    raise InputError(build_error_detail(source, f"Invalid JSON: {message}", "json_invalid"))


def _check_element_counts(data: bytes, source: str) -> None:
    if len(data) > MAX_WIDE_DOCUMENT_BYTES and any(byte in data for byte in WIDE_LEAD_BYTES):
        message = f"a document with an emoji is limited to {MAX_WIDE_DOCUMENT_BYTES:,} bytes"
        raise TooLargeError(build_error_detail(source, message, "too_big"))
    for name, (characters, limit) in ELEMENT_LIMITS.items():
        count = sum(
            data.count(character, start, start + LARGE_DOCUMENT_BYTES)  # Each call holds the GIL.
            for character in characters
            for start in range(0, len(data), LARGE_DOCUMENT_BYTES)
        )
        if count > limit:
            message = f"the document exceeds the limit of {limit:,} {name}"
            raise TooLargeError(build_error_detail(source, message, "too_big"))


def _exceeds_max_depth(document: object) -> bool:
    containers = [document] if isinstance(document, dict | list) else []
    for _ in range(MAX_DEPTH):
        containers = [
            child
            for container in containers
            for child in (container.values() if isinstance(container, dict) else container)
            if type(child) is dict or type(child) is list
        ]
    return bool(containers)
