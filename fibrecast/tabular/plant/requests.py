"""A plant's log as a JSON document, or as a table file."""

import re
from typing import Annotated

from pydantic import Field

from fibrecast.core.json_documents import load_json
from fibrecast.core.validation import Request
from fibrecast.materials.sfrc.codes.mc2010 import ClassName
from fibrecast.materials.sfrc.plant.log import MAX_LOG_BEAMS, PlantLog
from fibrecast.tabular.options import ReadOptions
from fibrecast.tabular.plant.reading import build_row_grid, read_plant_log

# An object, or a list of objects. A table's header may start with a bracket too.
JSON_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:\{|\[\s*[{\]])")

EXAMPLE_REQUEST = {
    "beams": [
        {
            "date": date,
            "mix": "S40",
            "fck_mpa": 40,
            "fibre_length_mm": 60,
            "aspect_ratio": 80,
            "dosage_kg_m3": 30,
            "fr1_mpa": fr1_mpa,
            "fr3_mpa": fr3_mpa,
        }
        for date, fr1_mpa, fr3_mpa in [
            ("2026-03-02", 5.1, 4.9),
            ("2026-03-02", 6.3, 6.0),
            ("2026-03-09", 4.6, 4.1),
            ("2026-03-09", 5.8, 5.9),
        ]
    ],
    "target_class": "3b",
}


class PlantRequest(Request):
    """A log as rows. Each has the columns of a table: `date`, `mix`, its fields and strengths."""

    beams: Annotated[
        list[dict[str, float | str | None]],
        Field(min_length=1, max_length=MAX_LOG_BEAMS, fail_fast=True),
    ]
    target_class: ClassName | None = None


def read_log_document(data: bytes, options: ReadOptions, target_class: str | None) -> PlantLog:
    """Read a table file, a JSON `PlantRequest`, or a JSON list of its `beams`."""
    if not JSON_START.match(data):
        return read_plant_log(data, options, target_class)
    document = load_json(data)
    request = PlantRequest.parse({"beams": document} if isinstance(document, list) else document)
    grid = build_row_grid(request.beams, options.limits)
    return read_plant_log(grid, options, target_class or request.target_class)
