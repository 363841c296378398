"""Prediction tables, their mappings and their templates, for every material."""

from contextlib import ExitStack
from tempfile import SpooledTemporaryFile
from typing import Annotated

from fastapi import Query, Response

from fibrecast.app.dependencies import Context, RequestContext
from fibrecast.app.queries import FormatQuery, TableQuery, VersionQuery
from fibrecast.app.responses import build_download_response, build_json_response
from fibrecast.app.routing import create_router, describe_body, describe_download
from fibrecast.app.table_headers import build_table_headers
from fibrecast.core.errors import InputError, build_error_detail
from fibrecast.core.json_documents import load_json
from fibrecast.core.material import Material
from fibrecast.materials.registry import MATERIALS
from fibrecast.tabular.options import OutputFormat, check_limit
from fibrecast.tabular.output import MEDIA_TYPES, select_format
from fibrecast.tabular.prediction import (
    TablePrediction,
    detect_material,
    inspect_prediction_table,
)
from fibrecast.tabular.report import TableMapping, describe_table
from fibrecast.tabular.template import build_template

MAX_BUFFERED_BYTES = 256_000
# The request fields that a form may set for every row, with their descriptions.
SHARED_FIELDS = {"plant_tests": "A JSON list of series from the same plant, applied to every row."}

router = create_router()


class MappingQuery(VersionQuery, TableQuery):
    """The query parameters of a mapping route."""


class FileQuery(MappingQuery, FormatQuery):
    """The query parameters of a file route."""


class PredictionTableMapping(TableMapping):
    """A table's mapping, and the material whose fields its header names best."""

    detected_material: str


def _add_routes(material: Material) -> None:
    name = material.name
    request_fields = material.predictor.request.model_fields
    form_fields = {key: text for key, text in SHARED_FIELDS.items() if key in request_fields}

    @router.post(
        f"{material.route}/file",
        summary="Predict each row of a CSV, XLSX, XLS or ODS file",
        response_class=Response,
        responses=describe_download(*MEDIA_TYPES.values()),
        **describe_body(upload=True, form_fields=form_fields),
    )
    async def predict_file(query: Annotated[FileQuery, Query()], context: Context) -> Response:
        """The same table with result columns added. The headers `X-Rows`, `X-Failed-Rows`,
        `X-Out-Of-Domain-Rows` and `X-Inadmissible-Rows` hold row counts. In percent-encoding,
        `X-Column-Mapping` lists the columns that were read, and `X-Notes` holds the start of the
        messages about the whole table. `X-Encoding` names a text file's encoding, and
        `X-Output-Diagnostics` is a JSON list of the diagnostics about the returned file.
        """
        predictor = await context.get_predictor(name, query.version)

        def handle_file(data: bytes) -> Response:
            options = context.build_read_options(query)
            table = inspect_prediction_table(predictor, data, options)
            description = "rows; `fibrecast predict` accepts more"
            check_limit(len(table), context.settings.max_file_rows, description)
            prediction = TablePrediction(predictor, table, _parse_shared_fields(context))
            format = select_format(table, query.format)
            with ExitStack() as stack:
                file = stack.enter_context(SpooledTemporaryFile(MAX_BUFFERED_BYTES))
                summary = prediction.write_file(format, file, options.limits)
                stack.pop_all()
            context.service.metrics.count_predictions(
                name, summary.success_count, summary.out_of_domain_count, summary.inadmissible_count
            )
            response = _build_table_response(b"", f"{name}-results", format)
            response.headers.update(
                build_table_headers(table, summary.output_diagnostics)
                | {
                    "X-Failed-Rows": str(summary.error_count),
                    "X-Out-Of-Domain-Rows": str(summary.out_of_domain_count),
                    "X-Inadmissible-Rows": str(summary.inadmissible_count),
                    "X-Model-Version": predictor.model.version,
                }
            )
            return context.service.spool.create_file_response(response, file)

        return await context.process_upload(handle_file)

    @router.post(
        f"{material.route}/file/mapping",
        summary="Show how each column and row of a file is read",
        response_model=PredictionTableMapping,
        **describe_body(upload=True),
    )
    async def map_file(query: Annotated[MappingQuery, Query()], context: Context) -> Response:
        """The mapping and a preview, without predictions. A column that the file route would
        reject has the status `unresolved`, and a diagnostic of severity `error`.
        """
        predictor = await context.get_predictor(name, query.version)

        def handle_file(data: bytes) -> Response:
            table = inspect_prediction_table(predictor, data, context.build_read_options(query))
            detected_material = detect_material(table, name)
            return build_json_response(
                {**describe_table(table), "detected_material": detected_material}
            )

        return await context.process_upload(handle_file)

    @router.get(
        f"{material.route}/template",
        summary="Download a table to fill in",
        response_class=Response,
        responses=describe_download(*MEDIA_TYPES.values()),
    )
    async def get_template(query: Annotated[FormatQuery, Query()], context: Context) -> Response:
        """Every input column, and one example row."""
        format = query.format or "csv"
        data = await context.service.executors.cheap.run_task(
            lambda: build_template(material.predictor, format)
        )
        return _build_table_response(data, f"{name}-template", format)


def _parse_shared_fields(context: RequestContext) -> dict[str, object]:
    fields = {}
    for name, text in context.form_fields.items():
        if name in SHARED_FIELDS and text.strip():
            try:
                fields[name] = load_json(text.encode(errors="replace"))
            except InputError as error:
                raise InputError(build_error_detail(name, error.problems[0]["msg"])) from None
        elif name in TableQuery.model_fields:
            raise InputError(build_error_detail(name, "it is a query parameter, not a form field"))
    return fields


def _build_table_response(data: bytes, stem: str, format: OutputFormat) -> Response:
    return build_download_response(data, f"{stem}.{format}", MEDIA_TYPES[format])


for material in MATERIALS.values():
    _add_routes(material)
