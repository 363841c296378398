"""What all requests share: strict fields with units, and errors that name field and cause."""

from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import Any, ClassVar, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from fibrecast.core.compilation import compile_function
from fibrecast.core.elementwise import Mask, unite_masks
from fibrecast.core.errors import ErrorDetail, InputError
from fibrecast.core.fields import get_scalar_fields, trace_fields
from fibrecast.core.tracing import Symbol

# Raises a field error if its second argument returns True for the rows that break a rule.
type FieldCheck[R] = Callable[[R, Callable[[Mask], bool]], None]

MAX_ERROR_DETAILS = 20

# The unit that someone probably used when a value is (too small, too large), by the end of the
# field's name. The first match counts.
LIKELY_UNITS = {
    "volume_fraction_pct": ("a fraction", "kg/m³"),
    "dosage_kg_m3": ("per cent by volume", "g/m³"),
    "strength_mpa": ("GPa or ksi", "psi or kPa"),
    "thickness_mm": ("metres", "micrometres"),
    "fibre_diameter_mm": ("metres or inches", "micrometres"),
    "_mpa": ("ksi or GPa", "psi or kPa"),
    "_gpa": ("TPa", "MPa"),
    "_mm": ("metres or inches", ""),
    "_kn": ("MN", "newtons"),
    ("strain", "eco", "ecc"): ("", "per cent, per mille or microstrain"),
    ("efficiency", "confidence", "cov"): ("", "per cent"),
}


class Request(BaseModel):
    """Input that rejects unknown fields, non-finite numbers and silent conversions."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)
    has_compiled_checks: ClassVar[bool] = False

    def __init_subclass__(cls, *, has_compiled_checks: bool = False, **options: Any) -> None:
        """With `has_compiled_checks`, `check_fields` runs only if its trace finds a violation.

        That is for requests that arrive at a high rate, and is not inherited.
        """
        super().__init_subclass__(**options)
        cls.has_compiled_checks = has_compiled_checks

    @classmethod
    def parse(cls, data: object) -> Self:
        """Validate a mapping or the bytes of a JSON document; raise `InputError` if invalid."""
        try:
            if isinstance(data, bytes):
                return cls.model_validate_json(data)
            return cls.model_validate(data)
        except ValidationError as error:
            details = error.errors(include_url=False)[:MAX_ERROR_DETAILS]
            raise InputError(*(_convert_error(cls, detail) for detail in details)) from None

    def check_fields(self, is_violated: Callable[[Mask], bool]) -> None:
        """Apply the rules between fields, each as `if is_violated(mask): raise ...`.

        For one request `is_violated` is `bool`. For a `RequestBatch` the fields hold columns, and
        it records the rows of `mask` and returns False. An override calls `super()` first.
        """

    @model_validator(mode="after")
    def _apply_field_checks(self) -> Self:
        if not self.has_compiled_checks or _compile_field_checks(type(self))(self):
            self.check_fields(bool)
        return self

    def replace_fields(self, values: Mapping[str, object]) -> Self:
        """Return an unvalidated copy with `values` in place of its own."""
        return self.model_copy(update=values)

    def select_fields(self, base: type[Request]) -> dict[str, Any]:
        """The values of the fields that a base class defines, to build another request from."""
        return {name: getattr(self, name) for name in base.model_fields}


def find_violations[R](check: FieldCheck[R], columns: R) -> Mask:
    """Return the rows that break any rule of `check`, without raising its errors."""
    masks: list[Mask] = []

    def record_mask(mask: Mask) -> bool:
        masks.append(mask)
        return False

    check(columns, record_mask)
    return unite_masks(masks)


@cache
def _compile_field_checks(request_type: type[Request]) -> Callable[[Request], bool]:
    """Return a function that is true if a request breaks a rule, or has a nested field."""

    def requires_checks(request: Symbol) -> Mask:
        scalar_fields = get_scalar_fields(request_type)
        nested_fields = [name for name in request_type.model_fields if name not in scalar_fields]
        fields, has_nested_field = trace_fields(request_type, request, nested_fields)
        columns = request_type.model_construct().replace_fields(fields)
        return has_nested_field | find_violations(request_type.check_fields, columns)

    return compile_function(requires_checks)


def define_quantity(title: str, unit: str, low: float, high: float, note: str = "") -> Any:
    """Metadata for a number, as in `Annotated[float, quantity("Diameter", "mm", 50, 5000)]`."""
    limits = f"{low:g} to {high:g} {unit}".strip()
    return Field(
        title=title,
        description=f"{title}, {limits}. {note}".strip(),
        ge=low,
        le=high,
        json_schema_extra={"x-unit": unit},
    )


def build_field_error(field: str, message: str) -> PydanticCustomError:
    """Return the error that a rule between fields raises, which names `field`."""
    return PydanticCustomError("value_error", "{message}", {"field": field, "message": message})


def format_unit_hint(field: str, value: float, *, too_large: bool) -> str:
    """A question about the likely unit of a value that is out of range, or nothing."""
    for ending, units in LIKELY_UNITS.items():
        if value > 0 and field.endswith(ending):  # type: ignore[arg-type]
            unit = units[too_large]
            return f". Is it in {unit}? Provide it in the unit of the field's name" if unit else ""
    return ""


def _convert_error(model: type[BaseModel], detail: ErrorDetails) -> ErrorDetail:
    context, value = detail.get("ctx", {}), detail["input"]
    loc = [*detail["loc"], *(context["field"].split(".") if "field" in context else [])]
    name = str(loc[-1]) if loc else ""
    match detail["type"]:
        case "greater_than_equal" | "less_than_equal" as error_type:
            too_large = error_type == "less_than_equal"
            side, limit = ("above", context["le"]) if too_large else ("below", context["ge"])
            hint = format_unit_hint(name, value, too_large=too_large)
            message = f"{str(value)[:24]} is {side} the limit of {limit:g}{hint}"
        case "extra_forbidden":
            loc[-1] = name = name[:80]
            message = _describe_unknown_field(model, name)
        case "missing":
            message = "this field is required"
        case _:
            message = detail["msg"]
    field = ".".join(map(str, loc)) or "body"
    return {"loc": loc, "field": field, "msg": message, "type": detail["type"]}


@lru_cache(256)  # Every item of a batch tends to repeat one misspelling.
def _describe_unknown_field(model: type[BaseModel], name: str) -> str:
    matches = get_close_matches(name.lower(), _get_field_names(model) - {name}, n=1)
    return "unknown field" + (f"; did you mean {matches[0]}?" if matches else "")


@cache
def _get_field_names(model: type[BaseModel]) -> frozenset[str]:
    return frozenset(_iterate_field_names(model))


def _iterate_field_names(annotation: object) -> Iterator[str]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield name
            yield from _iterate_field_names(field.annotation)
    for argument in get_args(annotation):
        yield from _iterate_field_names(argument)
