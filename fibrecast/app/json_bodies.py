"""From the bytes of a JSON body to a valid request, or to the items of a batch."""

from fibrecast.core.errors import InputError
from fibrecast.core.json_documents import MAX_OBJECT_FIELDS, Pairs, build_object, load_json
from fibrecast.core.validation import Request

MAX_FLAT_BODY_BYTES = 4096
# `bytes.__contains__` first tries its argument as an integer, and is slow to reject `bytes`.
LEFT_BRACKET = ord("[")


def is_small_and_flat(body: bytes) -> bool:
    """Return whether `body` is short and has no list, so that a prediction for it is cheap."""
    return len(body) <= MAX_FLAT_BODY_BYTES and LEFT_BRACKET not in body


def parse_json_body[R: Request](request_type: type[R], body: bytes) -> R:
    """Return `body` validated as `request_type`; raise `InputError` if it is invalid."""
    if is_small_and_flat(body):
        return parse_flat_body(request_type, body)
    return request_type.parse(load_json(body))


def parse_flat_body[R: Request](request_type: type[R], body: bytes) -> R:
    """Return `parse_json_body` for a `body` that `is_small_and_flat`."""
    if (colon_count := body.count(b":")) <= MAX_OBJECT_FIELDS:
        # pydantic's own decoder is faster but ignores duplicate keys. With one colon for each
        # field there are none. Every other outcome is left to `load_json`.
        try:
            request = request_type.__pydantic_validator__.validate_json(body)
        except ValueError:
            pass
        else:
            if colon_count == len(request.__pydantic_fields_set__):
                return request
    return request_type.parse(load_json(body))


def load_batch_document(body: bytes) -> object:
    """Decode `{"items": […]}`. An item with a duplicate key is replaced by its `InputError`."""
    document = load_json(body, object_hook=_build_object_or_error)
    if isinstance(document, InputError):
        raise document
    return document


def _build_object_or_error(pairs: Pairs) -> dict[str, object] | InputError:
    """Propagate an error outwards through objects and lists, but not out of `items`."""
    for name, value in pairs:
        if type(value) is InputError:
            return value
        if type(value) is list and name != "items":
            for element in value:
                if type(element) is InputError:
                    return element
    try:
        return build_object(pairs)
    except InputError as error:
        return InputError(*error.problems)  # Without the traceback, which would retain `pairs`.
