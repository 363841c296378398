"""A plant's log, its printable report, and a trial plan as a log to fill in."""

from collections.abc import Callable
from typing import Annotated, cast

from fastapi import Query, Response
from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from fibrecast.app.dependencies import Context, RequestContext
from fibrecast.app.queries import FormatQuery, TableQuery, VersionQuery
from fibrecast.app.responses import build_download_response, build_json_response
from fibrecast.app.routing import create_router, describe_body, describe_download
from fibrecast.materials.sfrc.codes.mc2010 import ClassName
from fibrecast.materials.sfrc.dosage import DOSAGE, DosageRequest, find_dosage
from fibrecast.materials.sfrc.plant.assessment import assess_log
from fibrecast.materials.sfrc.plant.responses import PlantResponse
from fibrecast.materials.sfrc.predictor import SfrcPredictor
from fibrecast.tabular.output import MEDIA_TYPES, write_rows
from fibrecast.tabular.plant.columns import inspect_log_table
from fibrecast.tabular.plant.requests import EXAMPLE_REQUEST, PlantRequest, read_log_document
from fibrecast.tabular.plant.template import build_trial_rows
from fibrecast.tabular.report import TableMapping, describe_table

HTML_MEDIA_TYPE = "text/html"

router = create_router()


class PlantQuery(VersionQuery, TableQuery):
    """Controls how a log is read and assessed."""

    target_class: ClassName | SkipJsonSchema[None] = Field(
        None, description="The target of each mix that has none in the log."
    )


class TrialLogQuery(VersionQuery, FormatQuery):
    """Pins a version and selects the format of the log."""


@router.post(
    "/sfrc/plant",
    summary="Classify the mixes of a plant's log, and detect drops in strength",
    response_model=PlantResponse,
    **describe_body(PlantRequest, EXAMPLE_REQUEST, upload=True),
)
async def assess_plant(query: Annotated[PlantQuery, Query()], context: Context) -> Response:
    """One beam a row, as a table file or as JSON. Nothing is stored."""
    return await _process_log(query, context, build_json_response)


@router.post(
    "/sfrc/plant/report",
    summary="Make the printable report of a plant's log, with control charts",
    response_class=Response,
    responses=describe_download(HTML_MEDIA_TYPE),
    **describe_body(PlantRequest, EXAMPLE_REQUEST, upload=True),
)
async def report_plant(query: Annotated[PlantQuery, Query()], context: Context) -> Response:
    """The body is that of `/sfrc/plant`."""

    def build_report(response: PlantResponse) -> Response:
        from fibrecast.materials.sfrc.plant.report import render_plant_report  # Slow to import.

        html = render_plant_report(response).encode()
        return build_download_response(html, "plant-report.html", HTML_MEDIA_TYPE)

    return await _process_log(query, context, build_report)


@router.post(
    "/sfrc/plant/mapping",
    summary="Show how a plant's log is read",
    response_model=TableMapping,
    **describe_body(upload=True),
)
async def inspect_plant_log(query: Annotated[TableQuery, Query()], context: Context) -> Response:
    """The columns and row roles, also of a file that `/sfrc/plant` rejects for them."""
    options = context.build_read_options(query)
    return await context.process_upload(
        lambda data: build_json_response(describe_table(inspect_log_table(data, options)))
    )


@router.post(
    "/sfrc/dosage/trial-log",
    summary="Make the trial mixes of a dosage search into a log to fill in",
    response_class=Response,
    responses=describe_download(*(MEDIA_TYPES[name] for name in ("csv", "xlsx"))),
    **describe_body(DosageRequest, DOSAGE.example),
)
async def make_trial_log(query: Annotated[TrialLogQuery, Query()], context: Context) -> Response:
    """The body is that of `/sfrc/dosage`. `/sfrc/plant` reads the log once it is filled in."""
    predictor = cast(SfrcPredictor, await context.get_predictor("sfrc", query.version))
    file_format = query.format or "csv"

    def build_log(request: DosageRequest) -> Response:
        data = write_rows(build_trial_rows(request, find_dosage(predictor, request)), file_format)
        file_name = f"trial-log.{file_format}"
        return build_download_response(data, file_name, MEDIA_TYPES[file_format])

    return await context.process_json(DosageRequest, build_log)


async def _process_log(
    query: PlantQuery, context: RequestContext, serialise: Callable[[PlantResponse], Response]
) -> Response:
    predictor = cast(SfrcPredictor, await context.get_predictor("sfrc", query.version))
    options = context.build_read_options(query)
    return await context.process_upload(
        lambda data: serialise(
            assess_log(predictor, read_log_document(data, options, query.target_class))
        )
    )
