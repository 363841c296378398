"""The service's settings, each read from the environment variable FIBRECAST_<NAME>."""

from pathlib import Path

from pydantic import (
    Field,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_core import PydanticCustomError
from pydantic_settings import BaseSettings, SettingsConfigDict

from fibrecast.core.errors import InputError, build_error_detail

MAX_PREDICTION_BYTES = 256_000


class Settings(BaseSettings):
    """docs/operation.md describes each setting."""

    model_config = SettingsConfigDict(env_prefix="FIBRECAST_", env_ignore_empty=True, frozen=True)

    host: str = Field("127.0.0.1", min_length=1)
    port: int = Field(8000, ge=0, le=65535)
    metrics_port: int | None = Field(None, ge=1, le=65535)
    workers: int = Field(1, ge=1, le=256)
    store: Path | None = None
    api_key: SecretStr | None = None
    allowed_hosts: str = ""
    access_log: bool = True
    fast_path: bool = True
    poll_seconds: PositiveFloat = 1
    linger_seconds: int = Field(0, ge=0)
    drain_seconds: PositiveInt = 25
    upload_seconds: PositiveFloat = 120
    max_body_bytes: PositiveInt = 32_000_000
    max_batch_items: PositiveInt = 20_000
    max_file_rows: PositiveInt = 250_000

    @field_validator("api_key")
    @classmethod
    def _strip_api_key(cls, api_key: SecretStr | None) -> SecretStr | None:
        """HTTP strips header values, so a blank key would equal a missing header."""
        if api_key is None:
            return None
        if not (stripped := api_key.get_secret_value().strip()):
            message = "the key is only whitespace; set a key, or unset the variable to require none"
            raise PydanticCustomError("value_error", message)
        return SecretStr(stripped)

    @field_validator("metrics_port")
    @classmethod
    def _check_metrics_port(cls, metrics_port: int | None, info: ValidationInfo) -> int | None:
        if metrics_port is not None and metrics_port == info.data.get("port"):
            raise PydanticCustomError("value_error", "it must differ from the service's port")
        return metrics_port

    @property
    def max_prediction_bytes(self) -> int:
        """The body size limit of a single prediction."""
        return min(MAX_PREDICTION_BYTES, self.max_body_bytes)


def load_settings(**options: object) -> Settings:
    """Return the environment's settings, overridden by the `options` that are not None.

    Raise `InputError`, naming the variable or the option, if a value is invalid.
    """
    overrides = {name: value for name, value in options.items() if value is not None}
    try:
        return Settings(**overrides)  # type: ignore[arg-type]
    except ValidationError as error:
        first_error = error.errors()[0]
        name = str(first_error["loc"][0])
        source = f"--{name}" if name in overrides else f"FIBRECAST_{name.upper()}"
        raise InputError(build_error_detail(source, first_error["msg"])) from None
