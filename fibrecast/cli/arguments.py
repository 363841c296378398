"""A request from a command's arguments: files, and fields written as name=value."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fibrecast.cli.files import read_file
from fibrecast.core.errors import InputError, build_error_detail
from fibrecast.core.json_documents import load_json
from fibrecast.tabular.numbers import parse_number

FIELD = re.compile(r"(?P<name>[\w.-]+)=(?P<value>.*)", re.DOTALL)
# In any encoding that JSON allows.
JSON_START = re.compile(rb"[\s\0\xef\xbb\xbf\xfe\xff]*\{")
MAX_PATH_LENGTH = 255


def parse_inputs(arguments: Sequence[str]) -> tuple[dict[str, Any], dict[str, bytes]]:
    """Return the request of the JSON files, overridden by the fields, and other files by name."""
    request: dict[str, Any] = {}
    fields, tables = dict[str, object](), dict[str, bytes]()
    for argument in arguments:
        field = FIELD.fullmatch(argument)
        if field and not Path(argument[:MAX_PATH_LENGTH]).is_file():
            _add_once(fields, field["name"], _parse_value(field["name"], field["value"]))
        elif JSON_START.match(data := read_file(argument)) or argument.lower().endswith(".json"):
            request |= _parse_object(argument, data)
        else:
            _add_once(tables, argument, data)
    for name, value in fields.items():
        *parents, key = name.split(".")
        nested = request
        for parent in parents:
            nested = nested.setdefault(parent, {})
            if not isinstance(nested, dict):
                raise InputError(build_error_detail(name, f"{parent} has no fields to set"))
        nested[key] = value
    return request, tables


def parse_request(arguments: Sequence[str], table_hint: str = "") -> dict[str, object]:
    """Return the request of a command that takes no table. `table_hint` ends the error for one."""
    request, tables = parse_inputs(arguments)
    if tables:
        message = f"this command reads JSON, not a table{table_hint}"
        raise InputError(build_error_detail(next(iter(tables)), message))
    return request


def _add_once[T](values: dict[str, T], name: str, value: T) -> None:
    if name in values:
        raise InputError(build_error_detail(name, "duplicate argument", "duplicate"))
    values[name] = value


def _parse_object(file_name: str, data: bytes) -> dict[str, object]:
    if not isinstance(document := load_json(data, file_name), dict):
        raise InputError(build_error_detail(file_name, "the file must hold one JSON object"))
    return document


def _parse_value(name: str, text: str) -> object:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if text.startswith(("[", "{")):
        return load_json(text.encode(errors="replace"), name)
    try:
        number = parse_number(text, None if "," in text else ".")
    except ValueError as error:
        raise InputError(build_error_detail(name, str(error))) from None
    if number is None:
        return text
    return int(number) if number.is_integer() and abs(number) < 1e15 else number
