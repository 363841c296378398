"""Small tables for the tests, and readers of the files that fibrecast writes."""

import csv
import io
import subprocess
import zipfile
from pathlib import Path

import openpyxl
import xlsxwriter

from fibrecast.core.errors import InputError
from fibrecast.storage.loader import open_predictor
from fibrecast.storage.store import BUNDLED_STORE
from fibrecast.tabular.options import ReadOptions
from fibrecast.tabular.prediction import inspect_prediction_table, predict_file
from fibrecast.tabular.table import check_table
from tests.support.programs import find_program

FIXTURES = Path(__file__).parents[1] / "fixtures" / "tables"
HEADER = "fc_mpa,fibre_length_mm,aspect_ratio,dosage_kg_m3,fibre_strength_mpa"
ROW = "45.5,60,80,30,1225"
MIX = dict(zip(HEADER.split(","), [45.5, 60, 80, 30, 1225], strict=True))
WRAP = {
    "diameter_mm": 150,
    "fco_mpa": 32,
    "fibre_type": "carbon",
    "frp_modulus_gpa": 230,
    "frp_thickness_mm": 0.334,
    "coupon_strain": 0.015,
}
STRIPS = WRAP | {"strip_width_mm": 30, "clear_spacing_mm": 45}


def open_bundled_predictor(material="sfrc"):
    return open_predictor(material, BUNDLED_STORE, None)


def predict_case(fields=MIX, material="sfrc"):
    predictor = open_bundled_predictor(material)
    return predictor.predict_responses([predictor.request.parse(fields)])[0]


def encode_source(source):
    return source.encode() if isinstance(source, str) else source


def inspect_source(source, material="sfrc", **options):
    predictor = open_bundled_predictor(material)
    return inspect_prediction_table(predictor, encode_source(source), ReadOptions(**options))


def read_cases(source, material="sfrc", **options):
    """Return the fields of each data row, or the message of its unreadable cells."""
    table = check_table(inspect_source(source, material, **options))
    return [
        str(InputError(*table.errors[index])) if index in table.errors else table.get_fields(index)
        for index in range(len(table))
    ]


def predict_source(source, format=None, material="sfrc", **options):
    predictor = open_bundled_predictor(material)
    return predict_file(predictor, encode_source(source), format, ReadOptions(**options))


def list_codes(diagnostics):
    return [diagnostic["code"] for diagnostic in diagnostics]


def build_workbook(*sheets, edit=None):
    """Return an XLSX file. Each sheet is a list of rows; `edit` receives the open workbook."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"strings_to_formulas": False}) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
        if edit:
            edit(book)
    return file.getvalue()


def edit_part(data, edit, part="xl/worksheets/sheet1.xml"):
    """Return the archive `data` with the text of `part` passed through `edit`."""
    file = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(data)) as source,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as target,
    ):
        for name in source.namelist():
            content = source.read(name)
            target.writestr(name, edit(content.decode()) if name == part else content)
    return file.getvalue()


def open_workbook(data, **options):
    return openpyxl.load_workbook(io.BytesIO(data), **options)


def read_records(data, encoding="utf-8", delimiter=","):
    return list(csv.DictReader(io.StringIO(data.decode(encoding), ""), delimiter=delimiter))


def convert_with_libreoffice(directory, files, format):
    """Open each of `files`, given by name, in LibreOffice; return them saved as `format`."""
    for name, data in files.items():
        (directory / name).write_bytes(data)
    profile = f"-env:UserInstallation={(directory / 'profile').as_uri()}"
    command = [find_program("soffice"), profile, "--headless", "--convert-to", format]
    command += ["--outdir", "converted", *files]
    subprocess.run(command, cwd=directory, check=True, capture_output=True, timeout=300)
    paths = {name: (directory / "converted" / name).with_suffix(f".{format}") for name in files}
    return {name: path.read_bytes() for name, path in paths.items()}
