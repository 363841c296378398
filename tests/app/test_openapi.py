"""The OpenAPI document describes the service, and a generated client can call every route."""

import importlib
import io
import json
import sys
from typing import get_args

from uv import find_uv_bin

from fibrecast.materials.registry import MATERIALS
from tests.support.deployment import run_command

# It pins an older httpx, so it runs in an environment of its own.
GENERATOR = "openapi-python-client==0.29.1"
SCHEMATHESIS_CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_schema_conformance"
)
BEAM_TABLE = b"fr1_mpa,fr3_mpa\n5.1,4.9\n6.3,6.0\n4.6,4.1\n"


def iterate_list_schemas(schema, path):
    """Yield the path and the pydantic core schema of each list within `schema`."""
    if isinstance(schema, dict):
        if schema.get("type") == "list":
            yield path, schema
        for key, value in schema.items():
            if key != "metadata":
                is_field = isinstance(value, dict) and value.get("type") == "model-field"
                yield from iterate_list_schemas(value, f"{path}.{key}" if is_field else path)
    elif isinstance(schema, list):
        for value in schema:
            yield from iterate_list_schemas(value, path)


def test_document_has_units_and_ranges(client):
    schemas = client.get("/openapi.json").json()["components"]["schemas"]
    diameter = schemas["WrapRequest"]["properties"]["diameter_mm"]
    assert (diameter["x-unit"], diameter["minimum"]) == ("mm", 40)


def test_schema_names_are_unique(client):
    schemas = client.get("/openapi.json").json()["components"]["schemas"]
    assert [name for name in schemas if name != schemas[name].get("title", name)] == []


def test_request_lists_have_maximum_length():
    request_types = [material.predictor.request for material in MATERIALS.values()]
    request_types += [
        entry.operation.request for material in MATERIALS.values() for entry in material.operations
    ]
    lists = [
        pair
        for request_type in request_types
        for pair in iterate_list_schemas(
            request_type.__pydantic_core_schema__, request_type.__name__
        )
    ]
    assert lists
    assert [path for path, schema in lists if "max_length" not in schema] == []


def test_generated_client_calls_every_route(server, client, tmp_path, monkeypatch):
    document = client.get("/openapi.json").json()
    (tmp_path / "openapi.json").write_text(json.dumps(document))
    (tmp_path / "config.json").write_text('{"post_hooks": []}')
    options = ["--path", "openapi.json", "--config", "config.json", "--meta", "none"]
    options += ["--output-path", "generated_client", "--fail-on-warning"]
    run_command(find_uv_bin(), "tool", "run", GENERATOR, "generate", *options, cwd=tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    package = importlib.import_module("generated_client")
    file_type = importlib.import_module("generated_client.types").File

    def build_arguments(path, operation, annotations):
        if "{name}" in path:
            return {"name": annotations["name"]("frp")}
        content = operation.get("requestBody", {}).get("content", {})
        if body := content.get("application/json"):
            body_type = (get_args(annotations["body"]) or [annotations["body"]])[0]
            return {"body": body_type.from_dict(body["example"])}
        if not content:
            return {}
        template = client.get(path.removesuffix("/mapping").replace("/file", "/template"))
        table = template.content if template.is_success else BEAM_TABLE
        return {"body": file_type(io.BytesIO(table))}

    with package.Client(server.url, httpx_args={"trust_env": False}) as generated_client:
        for path, operations in document["paths"].items():
            for operation in operations.values():
                name = f"generated_client.api.default.{operation['operationId']}"
                call_route = importlib.import_module(name).sync_detailed
                arguments = build_arguments(path, operation, call_route.__annotations__)
                response = call_route(client=generated_client, **arguments)
                assert response.status_code == 200, (path, response.content)
                assert response.parsed is not None, path
                if hasattr(response.parsed, "to_dict") and path.count("/models") == 0:
                    assert response.parsed.to_dict() == json.loads(response.content), path


def test_fuzzing_finds_no_server_error_or_undocumented_response(server, tmp_path):
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
    command += ["--checks", SCHEMATHESIS_CHECKS, "--phases", "examples,fuzzing", "--mode", "all"]
    command += ["--seed", "1", "--max-examples", "15", "--generation-database", "none"]
    command += ["--suppress-health-check", "all", "--no-shrink"]
    assert "generated" in run_command(*command, cwd=tmp_path)
