"""A table to fill in: every column that a predictor reads, and one example row."""

import io
from typing import Any

from fibrecast.core.fields import get_scalar_fields
from fibrecast.core.predictor import Predictor
from fibrecast.core.validation import Request
from fibrecast.tabular.options import OutputFormat
from fibrecast.tabular.output import write_rows

VALIDATED_ROWS = 10_000


def build_template(predictor: type[Predictor[Any]], format: OutputFormat) -> bytes:
    """Return the file. A workbook also has lists of choices, and a sheet of descriptions."""
    request_type: type[Request] = predictor.request
    fields = get_scalar_fields(request_type)
    names = [name for name in dict.fromkeys([*predictor.example, *fields]) if name in fields]
    example = [predictor.example.get(name, "") for name in names]
    if format != "xlsx":
        return write_rows([names, example], format)

    import xlsxwriter  # Slow to import.

    file, properties = io.BytesIO(), predictor.request.model_json_schema()["properties"]
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet, guide = book.add_worksheet(predictor.name), book.add_worksheet("Columns")
        bold = book.add_format({"bold": True, "bottom": 1})
        sheet.set_column(0, len(names) - 1, max(map(len, names)) + 2)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, names, bold)
        sheet.write_row(1, 0, example)
        guide.set_column(0, 0, 24)
        guide.set_column(1, 1, 110)
        guide.write_row(0, 0, ["Column", "Description"], bold)
        for index, name in enumerate(names):
            choices = list(fields[name].choices)
            guide.write_row(index + 1, 0, [name, _describe_column(properties[name], choices)])
            if choices:
                rule = {"validate": "list", "source": choices}
                sheet.data_validation(1, index, VALIDATED_ROWS, index, rule)
    return file.getvalue()


def _describe_column(json_schema: dict[str, Any], choices: list[str]) -> str:
    json_schema = json_schema.get("anyOf", [{}])[0] | json_schema
    description = str(json_schema.get("description", ""))
    if not choices:
        return description
    return f"{json_schema['title']}: {', '.join(choices)}. {description}".strip()
