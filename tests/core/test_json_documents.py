"""The JSON decoder's limits."""

import json

import pytest

from fibrecast.core.errors import InputError, TooLargeError
from fibrecast.core.json_documents import MAX_DEPTH, MAX_OBJECT_FIELDS, load_json


def test_large_document_equals_standard_decoding():
    data = json.dumps({"values": [0.1, -2, 1e300, "[{", None] * 20_000}).encode()
    assert repr(load_json(data)) == repr(json.loads(data))


def test_limits_are_inclusive():
    assert load_json(b"[" * MAX_DEPTH + b'"[[["' + b"]" * MAX_DEPTH)
    fields = dict.fromkeys(map(str, range(MAX_OBJECT_FIELDS)))
    assert load_json(json.dumps(fields).encode()) == fields


@pytest.mark.parametrize(
    ("data", "field", "error_type"),
    [
        (b"[" * (MAX_DEPTH + 1) + b"]" * (MAX_DEPTH + 1), "request.json", "json_invalid"),
        (b"\xff{}", "request.json", "json_invalid"),
        (b'[{"a":1,"a":1}]', "a", "duplicate"),
    ],
)
def test_invalid_document_names_source_or_key(data, field, error_type):
    with pytest.raises(InputError) as error:
        load_json(data, "request.json")
    assert (error.value.problems[0]["field"], error.value.problems[0]["type"]) == (
        field,
        error_type,
    )


@pytest.mark.parametrize(
    ("character", "limit"), [(b"{", 250_000), (b":", 10**6), (b",", 2 * 10**6)]
)
def test_element_counts_are_checked_before_decoding(character, limit):
    with pytest.raises(TooLargeError):
        load_json(character * (limit + 1))


def test_wide_characters_lower_the_size_limit():
    text = "x" * 8_000_000
    assert load_json(f'"é{text}"'.encode()) == f"é{text}"
    with pytest.raises(TooLargeError):
        load_json(f'"\N{GRINNING FACE}{text}"'.encode())
