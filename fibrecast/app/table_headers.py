"""The response headers that say how an uploaded table was read and written."""

import json
from collections.abc import Sequence
from urllib.parse import quote

from fibrecast.core.diagnostics import Diagnostic
from fibrecast.tabular.table import Table

# Leaves room for the other headers in the 4 kB that proxies commonly allow.
MAX_TOTAL_BYTES = 3_000


def build_table_headers(table: Table, output_diagnostics: Sequence[Diagnostic]) -> dict[str, str]:
    """Return `X-Rows`, `X-Column-Mapping`, `X-Output-Diagnostics`, `X-Encoding` and `X-Notes`."""
    mapped = [
        f"#{column.index + 1}={column.field}" + (f":{column.unit.symbol}" if column.unit else "")
        for column in table.columns
        if column.status == "mapped"
    ]
    headers = {
        "X-Rows": str(len(table)),
        "X-Column-Mapping": quote(",".join(mapped[: len(table.schema.targets)]), safe="#=:,/"),
        "X-Output-Diagnostics": json.dumps(output_diagnostics, separators=(",", ":")),
    }
    if table.grid.dialect:
        headers["X-Encoding"] = table.grid.dialect.encoding
    notes = " ".join(each["message"] for each in [*table.diagnostics, *output_diagnostics])
    available_bytes = max(0, MAX_TOTAL_BYTES - sum(map(len, headers.values())))
    # Percent-encoding at most triples the size.
    truncated = notes.encode(errors="replace")[: available_bytes // 3].decode(errors="ignore")
    return headers | {"X-Notes": quote(truncated)}
