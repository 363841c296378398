"""Property: any layout of a table gives the clean result, or an error that names its cause."""

import csv
import io
import random
from dataclasses import dataclass

import pytest

from fibrecast.core.errors import InputError
from tests.support.tables import build_workbook, predict_source, read_cases

LAYOUT_COUNT = 300
# Independent of the product's table: the value of one unit, in the field's own unit.
MPA = {"MPa": 1, "N/mm²": 1, "psi": 0.00689475729, "ksi": 6.89475729, "GPa": 1000}
GPA = {unit: factor / 1000 for unit, factor in MPA.items()}
MM = {"mm": 1, "cm": 10, "m": 1000, "in": 25.4}
KG_M3 = {"kg/m³": 1, "kg/m3": 1, "lb/yd³": 0.593276421}
STRAIN = {"%": 0.01, "‰": 0.001, "µε": 1e-6, "mm/mm": 1}
# Each field's group label, names, units and values.
FIELDS = {
    "sfrc": {
        "fc_mpa": ("Concrete", ["fc", "f'c", "Compressive strength"], MPA, [32.5, 45, 61.25]),
        "fibre_length_mm": ("Fibre", ["lf", "Fiber length"], MM, [35, 50, 60]),
        "aspect_ratio": ("Fibre", ["l/d", "Aspect ratio"], {}, [45, 65, 80]),
        "dosage_kg_m3": ("Fibre", ["Dosage", "Fibre content"], KG_M3, [20, 32.5, 45]),
        "hooks": ("Fibre", ["Hooks", "No. of hooks"], {}, [1, 1.5, 2]),
        "fibre_strength_mpa": ("Fibre", ["fu", "Wire strength"], MPA, [1100, 1225, 2300]),
    },
    "frp": {
        "diameter_mm": ("Concrete", ["D", "Diameter"], MM, [150, 300, 1200]),
        "fco_mpa": ("Concrete", ["f'co", "Unconfined strength"], MPA, [25, 32.5, 48]),
        "fibre_type": ("FRP", ["Fibre type", "FRP type"], {}, ["carbon"]),
        "frp_modulus_gpa": ("FRP", ["Ef", "Modulus"], GPA, [230, 242.5]),
        "frp_thickness_mm": ("FRP", ["tf", "Total thickness"], MM, [0.167, 0.334, 1.169]),
        "coupon_strain": ("FRP", ["εfu", "eps_f"], STRAIN, [0.0125, 0.015]),
        "strip_width_mm": ("Strips", ["bf", "Strip width"], MM, [30, 50]),
        "clear_spacing_mm": ("Strips", ["Clear spacing", "gap"], MM, [20, 45]),
    },
}


@dataclass
class Layout:
    material: str
    cases: list[dict]
    source: bytes
    # A column that omits its unit, which must be reported.
    unitless_header: str | None


def draw_layout(seed):
    generator = random.Random(seed)
    material = generator.choice(list(FIELDS))
    fields = FIELDS[material]
    cases = [
        {name: generator.choice(entry[3]) for name, entry in fields.items()}
        for _ in range(generator.randint(1, 6))
    ]
    format = generator.choice(["xlsx", ",", ";", "\t"])
    separator = generator.choice(".,") if format in (";", "\t") else "."
    unit_position = generator.choice(["brackets", "square brackets", "row", "cells"])
    has_groups, has_grouping = generator.random() < 0.4, generator.random() < 0.3
    summary_labels = generator.choice([[], [], ["Mean"], ["n", "Average", "SD"]])
    unitless_header, columns = None, []

    def format_number(value, unit=""):
        if format == "xlsx" and not unit:
            return value
        text = f"{value:{',' * has_grouping}.9g}"
        if separator == ",":
            text = text.translate(str.maketrans(".,", ",."))
        return f"{text} {unit}".strip()

    for name in generator.sample(list(fields), len(fields)):
        group, aliases, units, _ = fields[name]
        header, unit = name, ""
        if generator.random() < 0.8:
            header, unit = generator.choice(aliases), generator.choice(list(units) or [""])
        factor = units.get(unit, 1)
        if unit and units is not STRAIN and unitless_header is None and generator.random() < 0.03:
            unitless_header, unit = header, ""
        cells = [
            value if isinstance(value := case[name], str)
            else format_number(value / factor, unit * (unit_position == "cells"))
            for case in cases
        ]  # fmt: skip
        if unit and "brackets" in unit_position:
            header += f" [{unit}]" if "square" in unit_position else f" ({unit})"
        top = [group, header]
        if has_groups and generator.random() < 0.2:
            top = [header, ""]
        statistics = ["" if name == "fibre_type" else cells[0]] * len(summary_labels)
        columns.append([*top, unit, *cells, *statistics])
    for header in generator.sample(["Slump (mm)", "Price", "Remarks"], generator.randint(0, 2)):
        cells = ["ok" if header == "Remarks" else format_number(101.5)] * len(cases)
        column = ["Other", header, "", *cells, *[""] * len(summary_labels)]
        columns.insert(generator.randint(0, len(columns)), column)
    columns.insert(
        0, ["", "ID", "", *(f"M{index}" for index in range(len(cases))), *summary_labels]
    )
    group_row, name_row, unit_row, *body = map(list, zip(*columns, strict=True))
    if summary_labels and generator.random() < 0.5:
        body.insert(len(cases), [])
    rows = generator.choice([[], [["Trial programme 2026"]], [["Laboratory", "North"], []]])
    rows += [group_row] * has_groups + [name_row] + [unit_row] * (unit_position == "row") + body
    if format == "xlsx":
        return Layout(material, cases, build_workbook(rows), unitless_header)
    csv.writer(text := io.StringIO(), delimiter=format).writerows(rows)
    encoding = generator.choice(["utf-8", "utf-8-sig", "utf-16"])
    return Layout(material, cases, text.getvalue().encode(encoding), unitless_header)


def check_layout(layout):
    """Assert the property, and return whether every row was read."""
    if layout.unitless_header:
        with pytest.raises(InputError, match="no unit") as error:
            read_cases(layout.source, layout.material)
        assert layout.unitless_header in str(error.value)
        return False
    cases = read_cases(layout.source, layout.material)
    for case, expected in zip(cases, layout.cases, strict=True):
        if isinstance(case, str):
            assert "is ambiguous" in case
        else:
            assert case == pytest.approx(expected)
    return not any(isinstance(case, str) for case in cases)


def test_layout_gives_clean_cases_or_named_error():
    clean_count = 0
    for seed in range(LAYOUT_COUNT):
        try:
            clean_count += check_layout(draw_layout(seed))
        except BaseException as error:
            error.add_note(f"seed {seed}")
            raise
    assert clean_count > 0.8 * LAYOUT_COUNT


@pytest.mark.parametrize("seed", range(30))
def test_second_run_of_layout_changes_no_result(seed):
    layout = draw_layout(seed)
    if check_layout(layout):
        first = predict_source(layout.source, None, layout.material)
        assert first.summary.success_count == len(layout.cases)
        results = [
            predict_source(data, "tsv", layout.material).data
            for data in (layout.source, first.data)
        ]
        assert results[0].split() == results[1].split()
