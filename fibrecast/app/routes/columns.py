"""Schedules of reinforced columns. The JSON route for one column is a generic operation."""

from typing import Annotated

from fastapi import Query, Response

from fibrecast.app.dependencies import Context
from fibrecast.app.queries import FormatQuery, TableQuery
from fibrecast.app.responses import build_download_response, build_json_response
from fibrecast.app.routing import create_router, describe_body, describe_download
from fibrecast.app.table_headers import build_table_headers
from fibrecast.materials.frp.column.operation import COLUMN
from fibrecast.tabular.output import MEDIA_TYPES, write_results, write_rows
from fibrecast.tabular.report import TableMapping, describe_table
from fibrecast.tabular.schedule.assessment import SCHEMA, assess_schedule, inspect_schedule

router = create_router()


class ScheduleQuery(TableQuery, FormatQuery):
    """The query parameters of the schedule route."""


@router.post(
    "/frp/column/file",
    summary="Size or check the wrap of each column in a schedule",
    response_class=Response,
    responses=describe_download(*MEDIA_TYPES.values()),
    **describe_body(upload=True),
)
async def size_schedule(query: Annotated[ScheduleQuery, Query()], context: Context) -> Response:
    """The same table with result columns added. The headers `X-Rows`, `X-Failed-Rows`,
    `X-Inadequate-Rows` and `X-Unchecked-Rows` hold row counts. `X-Column-Mapping` and `X-Notes`
    say how the table was read, as for a table of predictions.
    """

    def handle_file(data: bytes) -> Response:
        options = context.build_read_options(query)
        schedule = assess_schedule(inspect_schedule(data, options))
        written = write_results(schedule.table, schedule.columns, query.format, options.limits)
        response = build_download_response(
            written.data, f"column-results.{written.format}", MEDIA_TYPES[written.format]
        )
        response.headers.update(
            {
                **build_table_headers(schedule.table, written.diagnostics),
                "X-Failed-Rows": str(len(schedule.errors)),
                "X-Inadequate-Rows": str(schedule.count_rows(adequate=False)),
                "X-Unchecked-Rows": str(schedule.count_rows(adequate=None)),
            }
        )
        return response

    return await context.process_upload(handle_file)


@router.post(
    "/frp/column/file/mapping",
    summary="Show how each column and row of a schedule is read",
    response_model=TableMapping,
    **describe_body(upload=True),
)
async def map_schedule(query: Annotated[TableQuery, Query()], context: Context) -> Response:
    """The mapping and a preview, without results."""

    def handle_file(data: bytes) -> Response:
        table = inspect_schedule(data, context.build_read_options(query))
        return build_json_response(describe_table(table))

    return await context.process_upload(handle_file)


@router.get(
    "/frp/column/template",
    summary="Download a schedule of columns to fill in",
    response_class=Response,
    responses=describe_download(*MEDIA_TYPES.values()),
)
async def get_schedule_template(
    query: Annotated[FormatQuery, Query()], context: Context
) -> Response:
    """Every input column, and one example row."""
    table_format = query.format or "csv"
    row = dict(COLUMN.example) | {name: "" for name in SCHEMA.fields if name not in COLUMN.example}
    data = await context.service.executors.cheap.run_task(
        lambda: write_rows([list(row), list(row.values())], table_format)
    )
    return build_download_response(
        data, f"column-template.{table_format}", MEDIA_TYPES[table_format]
    )
