"""The type and limits of each request field that holds one value, read from its annotation."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from math import inf
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from fibrecast.core.elementwise import Mask, is_not_none, unite_masks
from fibrecast.core.tracing import Symbol


@dataclass(frozen=True)
class ScalarField:
    """`type` is float, int, bool or str. `choices` is empty for free text."""

    type: type
    is_required: bool
    default: object
    minimum: float
    maximum: float
    choices: tuple[str, ...]

    def accepts_text(self, text: str) -> bool:
        """Return whether `text` is a valid value."""
        return text in self.choices if self.choices else bool(text)

    def convert(self, value: float | str) -> object:
        """Return an array's element as the field's type, or the default if it is missing."""
        if value == "" or value != value:
            return self.default
        return self.type(value) if isinstance(value, float) and value.is_integer() else value


@cache
def get_scalar_fields(model: type[BaseModel]) -> dict[str, ScalarField]:
    """Return the fields of `model` that are neither lists nor nested requests."""
    fields = {}
    for name, info in model.model_fields.items():
        parts = [*info.metadata, *_flatten_annotation(info.annotation)]
        choices = tuple(c for part in parts if get_origin(part) is Literal for c in get_args(part))
        types = [part for part in parts if part in (float, int, bool, str)] or [str] * bool(choices)
        if types:
            low, high = (0, 1) if types[0] is bool else (-inf, inf)
            fields[name] = ScalarField(
                type=types[0],
                is_required=info.is_required(),
                default=None if info.is_required() else info.default,
                minimum=max([getattr(part, "ge", low) for part in parts]),
                maximum=min([getattr(part, "le", high) for part in parts]),
                choices=choices,
            )
    return fields


def trace_fields(
    model: type[BaseModel], request: Symbol, untraced_fields: Collection[str]
) -> tuple[dict[str, Any], Mask]:
    """Return a symbol for each field of `request`, and whether it has any of `untraced_fields`.

    Those are traced as None, so a request that has one must not use the trace's result.
    """
    trace, scalar_fields, symbols = request.trace, get_scalar_fields(model), {}
    values = trace.record("{}.__dict__", request, dtype=object)
    for name in model.model_fields:
        field = scalar_fields.get(name)
        is_number = field is not None and field.type is not str
        symbol = trace.record("{}[{}]", values, name, dtype=float if is_number else object)
        if field:
            symbol = trace.record_optional(symbol)
        symbols[name] = symbol
    has_untraced_field = unite_masks(is_not_none(symbols[name]) for name in untraced_fields)
    return symbols | dict.fromkeys(untraced_fields), has_untraced_field


def _flatten_annotation(annotation: object) -> Iterator[object]:
    """Yield the alternatives of a union, and the constraints on them."""
    if get_origin(annotation) in (Annotated, Union, UnionType):
        for argument in get_args(annotation):
            yield from _flatten_annotation(argument)
    elif isinstance(annotation, FieldInfo):
        yield from annotation.metadata
    else:
        yield annotation
