"""Reading a laboratory's table of beams, or a testing machine's records."""

from typing import Annotated

from fastapi import Query, Response

from fibrecast.app.dependencies import Context
from fibrecast.app.queries import TableQuery
from fibrecast.app.responses import build_json_response
from fibrecast.app.routing import create_router, describe_body
from fibrecast.tabular.beams.reading import BeamTable, inspect_beams, read_beams
from fibrecast.tabular.options import check_limit
from fibrecast.tabular.report import TableMapping

# Each reading is two JSON values, and `/sfrc/characterise` must be able to take them all back.
MAX_READINGS = 750_000

router = create_router()


@router.post(
    "/sfrc/beams",
    summary="Read beams from pasted cells, a text file or a workbook",
    response_model=BeamTable,
    **describe_body(upload=True),
)
async def read_beam_table(query: Annotated[TableQuery, Query()], context: Context) -> Response:
    """Strengths, loads or load–CMOD records, as the `beams` that `/sfrc/characterise` takes."""
    options = context.build_read_options(query)

    def handle_file(data: bytes) -> Response:
        table = read_beams(data, options)
        records = (beam.get("load_kn") for beam in table["beams"])
        reading_count = sum(len(record) for record in records if isinstance(record, list))
        check_limit(reading_count, MAX_READINGS, "readings; `fibrecast characterise` takes more")
        return build_json_response(table)

    return await context.process_upload(handle_file)


@router.post(
    "/sfrc/beams/mapping",
    summary="Show how a file of beams is read",
    response_model=TableMapping,
    **describe_body(upload=True),
)
async def inspect_beam_table(query: Annotated[TableQuery, Query()], context: Context) -> Response:
    """The columns and row roles, also of a file that `/sfrc/beams` rejects for them."""
    options = context.build_read_options(query)
    return await context.process_upload(
        lambda data: build_json_response(inspect_beams(data, options))
    )
