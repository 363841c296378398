"""The format of one stored model version: a directory of files, and a manifest of their hashes."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal, NotRequired, TypedDict

from pydantic import Field, JsonValue, ValidationError

from fibrecast.core.errors import StoreError
from fibrecast.core.stored_record import StoredRecord
from fibrecast.core.variance import VarianceComponents

# Format 2 has the files and keys of format 1, and `parameters` that release 0.1.0 would ignore.
FORMAT_VERSION = 2
VERSION_PATTERN = r"\d{8}-\d{6}-[0-9a-f]{8}"

MANIFEST = "manifest.json"
GRAPH = "model.onnx"
DOMAIN = "domain.json"
TESTS = "tests.json"
RESULTS = "results.json"
REPORT = "report.html"

Metric = Literal["mae", "rmse"]


class TargetSummary(TypedDict):
    """Held-out scores of one target over `n` series, with the coverage of the 90% interval."""

    n: int
    mae: float
    rmse: float
    r2: float | None
    coverage: float


class ValidationSummary(TypedDict):
    """The size of the training table and, if `validated`, the held-out scores by target."""

    validated: bool
    series: int
    laboratories: int
    metric: Metric
    scheme: NotRequired[str]
    # The input scenario of the scores.
    view: NotRequired[str]
    scores: NotRequired[dict[str, TargetSummary]]


class ManifestHeader(StoredRecord):
    """The one field that a manifest of any format has."""

    format_version: int = FORMAT_VERSION


class Manifest(ManifestHeader):
    """The provenance, scores and constants of a version. docs/versions.md lists the fields."""

    name: str
    created: datetime
    seed: int
    data_sha256: str
    libraries: dict[str, str]
    input_ranges: dict[str, tuple[float, float]]
    validation: ValidationSummary
    variance_components: Annotated[dict[str, VarianceComponents], Field(alias="scatter")]
    parameters: dict[str, JsonValue]
    warnings: Annotated[list[str], Field(alias="cautions")]
    files: dict[str, str]


@dataclass(frozen=True)
class Version:
    """A version whose bytes have been verified against their hashes."""

    id: str
    manifest: Manifest
    files: Mapping[str, bytes]


def compute_sha256(data: bytes) -> str:
    """Return the hexadecimal SHA-256 of `data`."""
    return hashlib.sha256(data).hexdigest()


def finalise_version(manifest: Manifest, files: Mapping[str, bytes]) -> Version:
    """Hash `files` into the manifest, and the manifest into the version id."""
    hashes = {name: compute_sha256(content) for name, content in sorted(files.items())}
    manifest = manifest.model_copy(update={"files": hashes})
    manifest_json = manifest.model_dump_json(indent=1).encode()
    version_id = f"{manifest.created:%Y%m%d-%H%M%S}-{compute_sha256(manifest_json)[:8]}"
    return Version(version_id, manifest, {**files, MANIFEST: manifest_json})


def read_version(directory: Path) -> Version:
    """Read and verify `<material>/<version>`; raise `StoreError` with the cause if invalid."""

    def build_error(cause: str) -> StoreError:
        return StoreError(f"{directory.parent.name} version {directory.name} is rejected: {cause}")

    def read_file(name: str) -> bytes:
        try:
            return (directory / Path(name).name).read_bytes()
        except OSError as error:
            raise build_error(f"{name} cannot be read ({error.strerror})") from None

    manifest_json = read_file(MANIFEST)
    try:
        format_version = ManifestHeader.model_validate_json(manifest_json).format_version
        if format_version > FORMAT_VERSION:
            raise build_error(
                f"its format, {format_version}, is newer than this release's {FORMAT_VERSION}; "
                "upgrade fibrecast"
            )
        manifest = Manifest.model_validate_json(manifest_json)
    except ValidationError as error:
        raise build_error(f"{MANIFEST} is corrupt ({error.errors()[0]['msg']})") from None
    if not directory.name.endswith(compute_sha256(manifest_json)[:8]):
        raise build_error(f"{MANIFEST} does not match the hash in the version's name")
    if manifest.name != directory.parent.name:
        raise build_error(f"it holds a model named {manifest.name}")
    files = {name: read_file(name) for name in manifest.files}
    for name, expected_hash in manifest.files.items():
        if compute_sha256(files[name]) != expected_hash:
            raise build_error(f"{name} is corrupt: its hash differs from the manifest's")
    return Version(directory.name, manifest, {**files, MANIFEST: manifest_json})
