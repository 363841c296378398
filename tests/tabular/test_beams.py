"""Tables of results, with one beam in each row or column."""

import random
from statistics import fmean, stdev

import pandas as pd
import polars as pl
import pytest

import fibrecast
from fibrecast.core.errors import InputError
from fibrecast.materials.sfrc.characterise import EXAMPLE_BEAMS
from fibrecast.tabular.beams.reading import inspect_beams, read_beams
from fibrecast.tabular.options import ReadOptions
from tests.support.beams import build_named_sheets, get_codes, read_strengths

ROWS = "".join(f"B{index};{fr1};{fr3}\n" for index, (fr1, fr3) in enumerate(EXAMPLE_BEAMS, 1))
TABLE = f"beam;fr1_mpa;fr3_mpa\n{ROWS}"
UNNAMED = "fr1_mpa;fr3_mpa\n" + "".join(f"{fr1};{fr3}\n" for fr1, fr3 in EXAMPLE_BEAMS)
EXPECTED = [pytest.approx(pair, abs=1e-3) for pair in EXAMPLE_BEAMS]


def read_pairs(source, **columns):
    return [(beam["fr1_mpa"], beam["fr3_mpa"]) for beam in read_strengths(source, **columns)]


def add_column(header, cells):
    lines = zip([header, *cells], TABLE.splitlines(), strict=True)
    return "".join(f"{cell};{line}\n" for cell, line in lines)


def build_load_table(header, size_cells="", factor=1 / 0.32):
    rows = (f"{size_cells}{fr1 * factor:.5f};{fr3 * factor:.5f}" for fr1, fr3 in EXAMPLE_BEAMS)
    return "\n".join([header, *rows])


@pytest.mark.parametrize(
    "header",
    [
        "Specimen No.;fR,1 [N/mm²];fR,3 [N/mm²]",
        "Probe;f_R1;f_R3\n;MPa;MPa",
        "ID;fR1 (CMOD = 0.5 mm) [MPa];fR3 (CMOD = 2.5 mm) [MPa]",
        "Beam;Residual strength at CMOD 0,5 mm (MPa);Residual strength at CMOD 2,5 mm (MPa)",
        "Report 17;;\nClient:;A\n\n;Residual flexural strength (MPa);\nBeam;fR1;fR3",
        "Beam;fR0.5 (MPa);fR2.5 (MPa)",
        "Belka;f1 (MPa);f3 (MPa)",
        ";fR1;fR3",
    ],
)
def test_headers_of_strengths(header):
    beams = read_beams(f"{header}\n{ROWS}")["beams"]
    assert beams == [
        {"name": f"B{index}", "fr1_mpa": fr1, "fr3_mpa": fr3}
        for index, (fr1, fr3) in enumerate(EXAMPLE_BEAMS, 1)
    ]


@pytest.mark.parametrize(
    "text",
    [
        build_load_table("FR1 (kN);FR3 (kN)"),
        build_load_table("Load (kN);\nFR1;FR3"),
        build_load_table("Load at CMOD 0.5 mm [N];Load at CMOD 2.5 mm [N]", factor=1000 / 0.32),
        build_load_table("L (mm);l (mm);h (mm);F1 (kN);F3 (kN)", "550;500;151;"),
        build_load_table("Length (mm);Slump (mm);F1 (kN);F3 (kN)", "600;90;"),
        build_load_table("Breite [cm];F1 [kN];F3 [kN]", "30;", 1 / 0.16),
        build_load_table("h (mm);Notch (mm);F1 (kN);F3 (kN)", "280;30;", 1 / 0.08),
        build_load_table("L (mm);550\nBeams 150 x 150 x 550\n\nF1 (kN);F3 (kN)"),
        build_load_table("F1 (kN);F3 (kN)", factor=1 / 0.16) + "\n\nWidth: 300 mm",
        build_load_table("Span:;250 mm\n\nF1 (kN);F3 (kN)", factor=1 / 0.16),
    ],
)
def test_loads_and_sizes(text):
    assert read_pairs(text) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        TABLE + "n;6;6\nMean;5.67;5.42\nSD;0.85;0.9\nCoV;15%;17%\nk;2.18;2.18",
        TABLE + "\nMittelwert 1-6;5.67;5.42\nfR,k;3.84;3.43",
        TABLE + "Required (4c);4;3.6",
        TABLE + "Keskiarvo;5.67;5.42\nHajonta;0.85;0.9",
        TABLE + ";5.7;5.4",
        TABLE + "No. of beams;6;6\nClass 4;4;3.6",
        TABLE + "n = 6;6;6\nx;5.67;5.42\ns;0.85;0.9\n5%;3.8;3.4",
        UNNAMED.replace("fr3_mpa", "fr3_mpa;Remark") + "4;3.6;Required",
        TABLE + "\nTested to EN 14651",
        f"beam;fr1_mpa;fr3_mpa\nSollwert;4;3.6\n{ROWS}",
        UNNAMED + "5.67;5.42",
        UNNAMED + "6;6\n5.7;5.4\n0.8;0.9\n3.8;3.4",
    ],
)
def test_summary_rows_are_reported_and_not_counted(text):
    roles = [each["role"] for each in read_beams(text)["mapping"]["rows"]]
    assert read_pairs(text) == EXPECTED
    assert {"summary", "note"} & set(roles)


@pytest.mark.parametrize(
    "names",
    [
        ["STD-1", "STD-2", "Max-1", "Max-2", "N-1", "N-2"],
        ["Target 1", "Target 2", "Target 3", "Target 4", "Target 5", "Target 6"],
        ["1", "2", "3", "3a", "4", "5*"],
        ["A", "B", "C", "D", "E", "F"],
        ["I", "II", "III", "IV", "V", "VI"],
        ["North", "South", "East", "West", "Top", "Mittel"],
        ["I", "J", "K", "L", "M", "N"],
    ],
)
def test_names_are_kept(names):
    text = add_column("Specimen", names).replace(";beam;", ";Mould;")
    assert [beam["name"] for beam in read_beams(text)["beams"]] == names


def test_named_beam_that_equals_mean_is_counted():
    assert len(read_beams(TABLE + "B7;5.7;5.4")["beams"]) == 7


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (TABLE.replace("B3;", "B0;-;\nB3;"), "beam_without_results"),
        (TABLE + "B7;;", "beam_without_results"),
        (TABLE.replace("B4;", "\nB4;"), "beams_in_groups"),
        (add_column("Cast on", ["3 May"] * 3 + ["4 May"] * 3), "beams_in_groups"),
        (TABLE.replace("_mpa", ""), "unit_assumed"),
        (UNNAMED.partition("\n")[2].replace(".", ",").replace(";", "\t"), "header_assumed"),
        (ROWS, "header_assumed"),
    ],
)
def test_assumptions_are_reported(text, code):
    assert read_pairs(text) == EXPECTED
    assert set(get_codes(read_beams(text), "warning")) == {code}


def test_four_columns_without_header_are_four_stages():
    (beam,) = read_beams("5,1\t5,3\t4,9\t4,2")["beams"]
    assert beam == {"fr1_mpa": 5.1, "fr2_mpa": 5.3, "fr3_mpa": 4.9, "fr4_mpa": 4.2}


def test_single_column_keeps_decimal_commas():
    assert read_beams("fr1_mpa\n5,1\n6,3")["beams"] == [{"fr1_mpa": 5.1}, {"fr1_mpa": 6.3}]


def test_beams_in_columns():
    text = (
        "Specimen;Unit;B1;B2;B3;B4;B5;B6;Mean\n"
        "LOP;MPa;5;5;5;5;5;5;5\n"
        "fR1;MPa;5.1;6.3;4.6;5.8;6.9;5.3;5.67\n"
        "fR3;MPa;4.9;6.0;4.1;5.9;6.6;5.0;5.42\n"
    )
    assert read_pairs(text) == EXPECTED
    assert read_beams(text)["beams"][0] == {
        "name": "B1",
        "fl_mpa": 5,
        "fr1_mpa": 5.1,
        "fr3_mpa": 4.9,
    }


@pytest.mark.parametrize(
    "text",
    [
        add_column("Mix ID", ["M1", "M2"] * 3),
        add_column("Series", ["A", "", "", "B", "", ""]),
        add_column("Mieszanka", "AAABBB"),
        add_column("Batch", "111222"),
        add_column("Dosage (kg/m³)", [30, 30, 40, 40, 50, 60]),
        TABLE.replace("B", "M1-", 3).replace("B", "M2-"),
        TABLE.replace("B1;", "M1\nB1;").replace("B4;", "M2\nB4;"),
        add_column("Dosage (kg/m³)", [30] * 3 + [40] * 3),
        add_column("Age (days)", [7] * 3 + [28] * 3),
        TABLE.replace("B4", "B1").replace("B5", "B2").replace("B6", "B3"),
        TABLE.replace("B4;", "Mean;5.33;5\nB4;"),
        TABLE.replace("B4;", "Mix 2\nB4;"),
        TABLE.replace("B4;", "C50/60 with 40 kg\nB4;"),
        TABLE.replace("B4;", "beam;fr1_mpa;fr3_mpa\nB4;"),
    ],
)
def test_several_series_are_not_pooled(text):
    with pytest.raises(InputError) as raised:
        read_beams(text)
    assert raised.value.problems[0]["type"] == "several_series"


def test_ignoring_mix_column_pools_beams():
    assert read_pairs(add_column("Series", "AAABBB"), Series="ignore") == EXPECTED


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("5,1\n6,3", "needs a header"),
        ("1\t5,1\n2\t6,3\n3\t4,6", "needs a header"),
        ("5\t4\t3", "needs a header"),
        ("0\t0\n0,5\t16", "needs a header"),
        ("5,1\t4,9\n6,3\tx", "row 2: fr3_mpa: 'x'"),
        ("fr1_mpa;fr3_mpa", "no data rows"),
        (TABLE.replace("4.1", "broke"), "row 4: fr3_mpa: 'broke'"),
        (TABLE + "Wymagane;4;3.6", "row 8: its label 'Wymagane'"),
        (TABLE + "P5;3.8;3.4", "row 8: its label 'P5'"),
        (add_column("Status", ["ok"] * 5 + ["invalid"]), "row 7: it is marked 'invalid'"),
        (build_load_table("b x h (mm);F1 (kN);F3 (kN)", "100 x 100;"), "may hold a size"),
        (build_load_table("Prisms 100x100x500\n\nF1 (kN);F3 (kN)"), "not the standard beam"),
        (build_load_table("L (mm);450\n\nF1 (kN);F3 (kN)"), "L may be the span"),
        (TABLE + ";4;3.6", "row 8: its label ''"),
        (TABLE + "B7;5.667;5.417", "row 8: it equals the mean"),
        (UNNAMED + "5.7;5.4", "row 8: it equals the mean"),
        (build_load_table("fR1;fR3"), "may be strengths or loads"),
        (build_load_table("F1;F3"), "states no unit"),
        (build_load_table("L (mm);F1 (kN);F3 (kN)", "450;"), "span or the specimen's length"),
        (build_load_table("Szerokość (mm);F1 (kN);F3 (kN)", "100;"), "may hold a size"),
        (build_load_table("h (mm);F1 (kN);F3 (kN)", "100;"), "add hsp_mm or notch_mm"),
        ("F1 (kN);fR1 (MPa)\n12.5;4.5", "row 2: fr1_mpa: 4.5 MPa disagrees with f1_kn"),
        ("fr1_mpa\n" + "5\n" * 1001, "limit of 1,000 beams"),
    ],
)
def test_unsafe_table_is_rejected_with_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_beams(text)


def test_mapping_of_rejected_table_marks_row():
    mapping = inspect_beams(TABLE + "Wymagane;4;3.6")
    assert mapping["rows"][-1] == {"first": 8, "last": 8, "role": "error"}
    assert len(get_codes(mapping, "error")) == 1
    assert {"fr1_mpa", "cmod_mm"} <= {field["name"] for field in mapping["fields"]}


def test_sheets_of_results_are_not_pooled():
    rows = [["fr1_mpa", "fr3_mpa"], *EXAMPLE_BEAMS]
    table = read_beams(build_named_sheets({"Cover": [["Report"]], "M1": rows, "M2": rows}))
    assert (len(table["beams"]), table["mapping"]["sheet"]) == (6, "M1")
    assert get_codes(table, "warning") == ["sheet_not_read"]


@pytest.mark.parametrize("library", [pd, pl])
def test_data_frames(library):
    fr1_mpa, fr3_mpa = zip(*EXAMPLE_BEAMS, strict=True)
    frame = library.DataFrame({"Beam": list("ABCDEF"), "first": fr1_mpa, "fR3 (MPa)": fr3_mpa})
    columns = {"first": "fr1_mpa"}
    table = fibrecast.read_beams(frame, columns=columns)
    assert table["beams"][0] == {"name": "A", "fr1_mpa": 5.1, "fr3_mpa": 4.9}
    assert fibrecast.characterise(frame, columns=columns)["mc2010_class"] == "3b"
    request = {"beams": frame, "target_class": "4b"}
    assert fibrecast.characterise(request, columns=columns)["target_met"] is False
    assert fibrecast.characterise({**table, "target_class": "3b"})["target_met"] is True


def test_encoding_keeps_names():
    data = TABLE.replace("B", "Trámec č. ").encode("cp1250")
    assert read_beams(data, ReadOptions(encoding="cp1250"))["beams"][0]["name"] == "Trámec č. 1"


UNITS = {"MPa": 1, "N/mm²": 1, "psi": 145.03774, "kN": 1 / 0.32, "N": 1000 / 0.32}
SUMMARIES = {
    "n": len,
    "Mean": fmean,
    "Ø": fmean,
    "Ortalama": fmean,
    "": fmean,
    "Std. dev.": stdev,
    "Min": min,
    "Required": lambda values: 0.8 * min(values),
    "Eis": lambda values: 0.8 * min(values),
}


def build_layout(generator):
    """Return a table in a random layout, and the strengths that it holds."""
    count = generator.randint(3, 12)
    strengths = {stage: [round(generator.uniform(2, 8), 2) for _ in range(count)] for stage in "13"}
    unit, summaries = generator.choice(list(UNITS)), generator.sample(list(SUMMARIES), 3)
    del summaries[generator.randint(0, 3) :]
    name_format = generator.choice(["B{}", "{}", "Mittel-{}", "24/117-{}"])
    names = [name_format.format(number) for number in range(1, count + 1)]
    columns = [("Specimen", "", names + summaries), ("b", "mm", [150.0] * count)]
    for stage, values in strengths.items():
        symbol = generator.choice(["F{}", "FR,{}"] if "N" in unit[-1] else ["fR{}", "f_R,{}"])
        numbers = [value * UNITS[unit] for value in values]
        numbers += [float(SUMMARIES[label](numbers)) for label in summaries]
        columns.append((symbol.format(stage), unit, numbers))
    columns[1:] = generator.sample(columns[1:], 3)
    has_unit_row = generator.random() < 0.5
    rows = [
        *generator.choice([[], [["Test report"], []], [["Client", "A"], ["Date", "3 May"]]]),
        [name if has_unit_row or not unit else f"{name} [{unit}]" for name, unit, _ in columns],
        *[[unit for _, unit, _ in columns]] * has_unit_row,
        *(
            [cells[index] if index < len(cells) else "" for *_, cells in columns]
            for index in range(count + len(summaries))
        ),
    ]
    expected = list(zip(*strengths.values(), strict=True))
    if generator.random() < 0.2:
        return build_named_sheets({"Results": rows}), expected, summaries
    delimiter, separator = generator.choice([",.", ";,", "\t,", "\t.", ";."])

    def format_cell(cell):
        return f"{cell:.4f}".replace(".", separator) if isinstance(cell, float) else f'"{cell}"'

    return "\n".join(delimiter.join(map(format_cell, row)) for row in rows), expected, summaries


@pytest.mark.parametrize("seed", range(6))
def test_any_layout_gives_clean_result_or_names_unknown_row(seed):
    generator = random.Random(seed)
    for _ in range(25):
        source, expected, summaries = build_layout(generator)
        try:
            outcome = read_pairs(source)
        except InputError as error:
            outcome = error.problems[0]["field"]
        is_unknown = {"Eis", "Ortalama", ""}.intersection(summaries)
        if not (is_unknown and str(outcome).startswith("row ")):
            assert outcome == [pytest.approx(pair, abs=1e-3) for pair in expected], source
