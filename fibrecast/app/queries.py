"""Query parameter models. A route declares `query: Annotated[VersionQuery, Query()]`."""

from functools import cache
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, create_model, model_validator
from pydantic.json_schema import SkipJsonSchema

from fibrecast.core.material import Material
from fibrecast.storage.manifest import VERSION_PATTERN


class QueryModel(BaseModel):
    """Rejects unknown parameters, since a misspelt `version` would change the result."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _drop_empty_values(cls, parameters: dict[str, object]) -> dict[str, object]:
        """Treat `name=` as an omitted parameter."""
        return {
            name: value
            for name, value in parameters.items()
            if value not in ("", [""]) or name not in cls.model_fields
        }


class VersionQuery(QueryModel):
    """Pins a model version."""

    # The pattern is only documented: any unknown version is a 404.
    version: str | SkipJsonSchema[None] = Field(
        None,
        description="A version from `/models`. Default: the current one.",
        json_schema_extra={"pattern": f"^{VERSION_PATTERN}$"},
    )


class FormatQuery(QueryModel):
    """Selects the format of a returned table."""

    format: Literal["csv", "xlsx"] | SkipJsonSchema[None] = Field(
        None, description="Default: the format of the uploaded file, otherwise csv."
    )


class TableQuery(QueryModel):
    """Controls how an uploaded table is read."""

    map: list[str] = Field(
        [],
        max_length=1000,
        description="`HEADER=FIELD` or `HEADER=FIELD:UNIT`; repeatable. `HEADER` may be `#3`, the "
        "third column, and `FIELD` may be `ignore`.",
    )
    encoding: str | SkipJsonSchema[None] = Field(
        None, description="The encoding of a text file, such as `cp1250`."
    )


class PredictionQuery(VersionQuery):
    """Pins a version and selects the optional sections of a prediction."""

    include: list[str] = []


@cache
def create_prediction_query(material: Material) -> type[PredictionQuery]:
    """Return the query model whose `include` accepts the optional sections of `material`."""
    section = Literal[material.predictor.optional_sections]  # type: ignore[name-defined]
    include = Annotated[
        list[section],
        BeforeValidator(_split_on_commas),
        Field(description="Optional sections of the response; repeated or comma-separated."),
    ]
    name = f"{material.name.title()}Query"
    return create_model(name, __base__=PredictionQuery, include=(include, []))


def _split_on_commas(values: list[str]) -> list[str]:
    return [part.strip() for value in values for part in value.split(",") if part.strip()]
