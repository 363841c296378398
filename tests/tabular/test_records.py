"""Raw records, as testing machines and loggers export them."""

import random
from itertools import zip_longest

import pandas as pd
import pytest

from fibrecast.core.errors import InputError
from fibrecast.tabular.beams.reading import read_beams
from tests.support.beams import (
    RECORD_STRENGTHS,
    build_named_sheets,
    get_codes,
    read_strengths,
    sample_record,
)

CMOD, LOAD = sample_record()
TIME = [index / 5 for index in range(len(CMOD))]


def join_columns(header, *columns, delimiter=";"):
    rows = zip_longest(*columns, fillvalue="")
    cells = ([cell if isinstance(cell, str) else f"{cell:.10g}" for cell in row] for row in rows)
    return "".join(f"{line}\n" for line in [header, *map(delimiter.join, cells)] if line)


def expect_beam(factor=1, name=None):
    strengths = {stage: value * factor for stage, value in RECORD_STRENGTHS.items()}
    return pytest.approx({"name": name, **strengths}, abs=2e-3)


RECORD = join_columns("cmod_mm;load_kn", CMOD, LOAD)


@pytest.mark.parametrize(
    "text",
    [
        join_columns("Standardkraft;Rissöffnung\nN;µm", LOAD * 1000, CMOD * 1000),
        join_columns("Ch 1 Force (kip);Ch 1 CMOD (in)", LOAD / -4.448222, CMOD / 25.4),
        join_columns("Load(kN) CMOD(mm)", LOAD, CMOD, delimiter=" "),
        join_columns("Time;Load [kN];Deflection;CMOD [mm]", ["9:30"] * 99, LOAD, CMOD * 2, CMOD),
        join_columns("Sample;F (kN);Stroke (mm);CMOD (mm)", range(99), LOAD, CMOD * 2, CMOD),
        join_columns("Load (kN);CMOD 1 (mm);CMOD 2 (mm)", LOAD, CMOD * 0.9, CMOD * 1.1),
        join_columns("CMOD (mm);Load (kN);Stress (MPa)", CMOD, LOAD, LOAD * 0.32),
        "fR1 (MPa);4.0\nfR3 (MPa);3.84\nThickness;150;mm\nLength (mm);550\n\n" + RECORD,
        RECORD.replace("\n0.5;", "\n\nData acquisition;12.5 s\ncmod_mm;load_kn\n0.5;"),
        RECORD + "\nMax. load (kN);14\nEnd of test",
    ],
)
def test_exports_give_clean_result(text):
    assert read_strengths(text) == [expect_beam()]


def test_metadata_sets_name_and_sizes():
    text = "Specimen ID: K-7\nWidth;10;cm\nSupport span (mm);500\n" + RECORD
    assert read_strengths(text) == [expect_beam(1.5, "K-7")]


def test_specimen_table_above_readings_sets_name_and_sizes():
    preamble = ";Specimen label;Max. force;Width\n;;(kN);(mm)\n1;A7;14;100\n\n"
    assert read_strengths(preamble + RECORD) == [expect_beam(1.5, "A7")]


def test_results_table_above_readings_sets_name():
    preamble = "Specimen;fL (MPa);fR1 (MPa)\nA7;4;4\n\n"
    assert read_strengths(preamble + RECORD) == [expect_beam(1, "A7")]


def test_weak_second_test_is_not_dropped():
    assert read_strengths(RECORD + join_columns("", CMOD, LOAD / 8))[1] == expect_beam(1 / 8, "2")


def test_data_frame_of_readings():
    assert read_strengths(pd.DataFrame({"Load (kN)": LOAD, "CMOD (mm)": CMOD})) == [expect_beam()]


def test_mapped_loads_are_summed_and_gauges_averaged():
    text = join_columns("a;b;c;d", LOAD * 400, LOAD * 600, CMOD * 1.1, CMOD * 0.9)
    columns = {"a": "load_kn:N", "b": "load_kn:N", "c": "cmod_mm", "d": "cmod_mm"}
    assert read_strengths(text, **columns) == [expect_beam()]


def test_record_without_header_can_be_mapped():
    columns = {"#1": "cmod_mm", "#2": "load_kn"}
    assert read_strengths(join_columns("", CMOD, LOAD), **columns) == [expect_beam()]


HALF = LOAD / 2
TWO_BEAMS = CMOD, LOAD, CMOD[:-1], HALF[:-1]


@pytest.mark.parametrize(
    ("source", "names"),
    [
        (join_columns("CMOD (mm);Load (kN);CMOD (mm);Load (kN)", *TWO_BEAMS), "1 2"),
        (join_columns("CMOD1 (mm);F1 (kN);CMOD2 (mm);F2 (kN)", *TWO_BEAMS), "1 2"),
        (join_columns("B-1;;B-2;\nCMOD;Load;CMOD;Load\nmm;kN;mm;kN", *TWO_BEAMS), "B-1 B-2"),
        (join_columns("CMOD (mm);B1 load (kN);B2 load (kN)", CMOD, LOAD, HALF), "B1 B2"),
        (join_columns("CMOD (mm);B1 (kN);B2 (kN)", CMOD, LOAD, HALF), "B1 B2"),
        (
            join_columns(
                "Specimen;A;Specimen;B\nb (mm);150;b (mm);300\ncmod_mm;load_kn;cmod_mm;load_kn",
                *[CMOD, LOAD] * 2,
            ),
            "A B",
        ),
        (RECORD + join_columns("", CMOD + 0.1, HALF), "1 2"),
        (RECORD + join_columns("cmod_mm;load_kn", CMOD, HALF), "1 2"),
        (RECORD + "Second test\n" + join_columns("", CMOD, HALF), "1 2"),
        (f"Specimen;A\n{RECORD}\nSpecimen;B\nWidth (mm);300\n{RECORD}", "A B"),
        (
            join_columns("Probe;cmod_mm;load_kn", ["A"], CMOD, LOAD)
            + join_columns("", ["B"], CMOD, HALF),
            "A B",
        ),
        (
            build_named_sheets(
                {
                    "Cover": [["Report 17"]],
                    "A": [["CMOD (mm)", "Load (kN)"], *zip(CMOD, LOAD, strict=True)],
                    "B": [["Load (N)", "CMOD (mm)"], *zip(HALF * 1000, CMOD, strict=True)],
                }
            ),
            "A B",
        ),
    ],
    ids=lambda value: repr(value[:30]) if isinstance(value, str) else "workbook",
)
def test_several_beams_are_separated(source, names):
    first_name, second_name = names.split()
    assert read_strengths(source) == [expect_beam(1, first_name), expect_beam(0.5, second_name)]


@pytest.mark.parametrize(("step_s", "codes"), [(0.2, []), (0.5, ["sampling_rate_low"])])
def test_sampling_rate_is_checked(step_s, codes):
    time_s = [index * step_s for index in range(len(CMOD))]
    table = read_beams(join_columns("Time (s);cmod_mm;load_kn", time_s, CMOD, LOAD))
    assert get_codes(table) == codes


def test_incomplete_readings_are_reported():
    assert get_codes(read_beams(RECORD.replace("\n0.15;", "\n;"))) == ["readings_incomplete"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (join_columns("CMOD;Load", CMOD, LOAD), "states no unit"),
        (join_columns("Stroke (mm);Load (kN)", CMOD, LOAD), "no column holds cmod_mm"),
        (join_columns("cmod_mm;load_kn", CMOD, LOAD * 1000), "row 3: load_kn: 2500.0 is above"),
        (join_columns("cmod_mm;Load 1 (kN);Load 2 (kN)", CMOD, HALF, HALF), "several load columns"),
        (join_columns("load_kn;CMOD 1 (mm);CMOD 2 (mm)", LOAD, CMOD, CMOD * 0), "does not follow"),
        (join_columns("cmod_mm;load_kn;B2 (kN)", CMOD, LOAD, HALF), "may be another beam"),
        (join_columns("cmod_mm;load_kn", [0, 0, *CMOD], [5, 5, *LOAD + 5]), "rests at 5 kN"),
        (RECORD.replace("\n0.15;", "\nERR;"), "row 23: cmod_mm: 'ERR'"),
        (RECORD.replace("0.5;12.5", "0.5;OVER"), "row 30: load_kn: 'OVER'"),
        (f"Mix;M1\n{RECORD}Mix;M2\n{RECORD}", "the mixes 'M1', 'M2'"),
        ("cmod_mm,load_kn,width_mm\n0,0,150\n3.5,12,100", "row 3: width_mm changes"),
        ("cmod_mm;load_kn\n0.5;12\n1.5;13\n2.5;12", "rows 2-4: cmod_mm: .* zero is unknown"),
    ],
    ids=lambda value: value[:30],
)
def test_unsafe_record_is_rejected_with_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_beams(text)


def build_export(generator):
    """Return records in a random layout, and the factor on each one's load."""
    factors = [generator.uniform(0.4, 2) for _ in range(generator.randint(1, 3))]
    load_unit, load_scale = generator.choice([("kN", 1), ("N", 1000), ("lbf", 224.8089)])
    cmod_unit, cmod_scale = generator.choice([("mm", 1), ("µm", 1000), ("in", 1 / 25.4)])
    load_scale, cmod_scale = (each * generator.choice([1, -1]) for each in (load_scale, cmod_scale))
    order, has_unit_row = generator.sample(range(3), 3), generator.random() < 0.5
    names = [["Time", generator.choice(["Load", "Force", "Kraft"]), "CMOD"][each] for each in order]
    units = [["s", load_unit, cmod_unit][each] for each in order]
    records = []
    for factor in factors:
        offset_mm = generator.choice([0, 0.045, -0.3])
        columns = TIME, LOAD * factor * load_scale, (CMOD + offset_mm) * cmod_scale
        records.append([columns[each] for each in order])
    layout = generator.choice(["side by side", "repeated header", "unmarked"])
    if layout == "side by side":
        names, units = names * len(records), units * len(records)
        records = [[column for record in records for column in record]]
    header = f"{';'.join(names)}\n{';'.join(units)}"
    if not has_unit_row:
        header = ";".join(f"{name} ({unit})" for name, unit in zip(names, units, strict=True))
    header = generator.choice(["", "Operator;JK\nRate (mm/min);0.05\n\n"]) + header
    text = "".join(
        join_columns(header * (not index or layout != "unmarked"), *columns)
        for index, columns in enumerate(records)
    )
    for old, new in generator.choice([[], [".,"], [";,"], [";\t", ".,"]]):
        text = text.replace(old, new)
    return text, factors


@pytest.mark.parametrize("seed", range(4))
def test_any_layout_gives_clean_result(seed):
    generator = random.Random(seed)
    for _ in range(15):
        text, factors = build_export(generator)
        beams = [beam | {"name": None} for beam in read_strengths(text)]
        assert beams == list(map(expect_beam, factors)), text[:300]
