"""The base class of the JSON objects in a stored version."""

from pydantic import BaseModel, ConfigDict


class StoredRecord(BaseModel):
    """A field's alias is its stored key."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)
