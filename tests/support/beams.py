"""Beams and records with known strengths."""

from io import BytesIO

import numpy as np
from openpyxl import Workbook

from fibrecast.materials.sfrc.beam import Beam
from fibrecast.tabular.beams.reading import read_beams
from fibrecast.tabular.options import ReadOptions

CMOD_MM = [0, 0.02, 0.04, 0.05, 0.1, 0.5, 1.5, 2.5, 3.5, 4.0]
LOAD_KN = [0, 10, 14, 13.5, 12, 12.5, 13, 12, 11, 10.5]
RECORD_STRENGTHS = {"fl_mpa": 4.48, "fr1_mpa": 4, "fr2_mpa": 4.16, "fr3_mpa": 3.84, "fr4_mpa": 3.52}


def build_beams(*pairs_mpa):
    return [{"fr1_mpa": fr1_mpa, "fr3_mpa": fr3_mpa} for fr1_mpa, fr3_mpa in pairs_mpa]


def build_record(cmod_mm=CMOD_MM, load_kn=LOAD_KN):
    return {"cmod_mm": np.asarray(cmod_mm).tolist(), "load_kn": np.asarray(load_kn).tolist()}


def sample_record(step_mm=0.05):
    """Return the CMOD and load arrays of the same curve, with readings as a logger takes them."""
    cmod_mm = np.r_[np.arange(0, 0.1, step_mm / 10), np.arange(0.1, 4.001, step_mm)].round(6)
    return cmod_mm, np.interp(cmod_mm, CMOD_MM, LOAD_KN).round(4)


def format_untared_record():
    """Return the CSV text of a record whose load cell reads 1 kN too much."""
    cmod_mm, load_kn = sample_record()
    readings = zip(np.r_[0, 0, cmod_mm], np.r_[0, 0, load_kn] + 1, strict=True)
    return "cmod_mm,load_kn\n" + "".join(f"{mm},{kn:.4f}\n" for mm, kn in readings)


def get_codes(response, severity=None):
    return [
        diagnostic["code"]
        for diagnostic in response["diagnostics"]
        if severity in (None, diagnostic["severity"])
    ]


def read_strengths(source, **columns):
    """Return the name and the strengths of each beam in `source`."""
    beams = read_beams(source, ReadOptions(columns))["beams"]
    return [{"name": beam.get("name")} | Beam.parse(beam).result.strengths_mpa for beam in beams]


def build_named_sheets(rows_by_sheet):
    workbook, file = Workbook(), BytesIO()
    workbook.remove(workbook.active)
    for title, rows in rows_by_sheet.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(file)
    return file.getvalue()
