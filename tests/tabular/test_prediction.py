"""Predicting whole tables: the reference files, and the results in text files and data frames."""

from dataclasses import replace

import pandas as pd
import polars as pl
import pytest

import fibrecast
from fibrecast.core.errors import InputError
from fibrecast.materials.registry import MATERIALS
from fibrecast.tabular.prediction import predict_file
from fibrecast.tabular.template import build_template
from tests.support.tables import (
    FIXTURES,
    HEADER,
    MIX,
    ROW,
    STRIPS,
    WRAP,
    open_bundled_predictor,
    open_workbook,
    predict_case,
    predict_source,
    read_cases,
    read_records,
)

FIELDS = [
    "fc_mpa",
    "fibre_length_mm",
    "aspect_ratio",
    "dosage_kg_m3",
    "hooks",
    "fibre_strength_mpa",
]
MIXES = [
    dict(zip(FIELDS, values, strict=True))
    for values in (
        [35, 50, 50, 25, 1, 1100],
        [58, 60, 80, 40, 1, 1225],
        [45, 60, 65, 30, 1.5, 1600],
    )
]
FIBRE = {"fibre_length_mm": 60, "aspect_ratio": 80}
PAPER_FIELDS = {"height_mm": 300, "eco": 0.002}
PLANT_TESTS = [MIX | {"fr1_mpa": 6.5, "fr3_mpa": 7.0}]

# Each reference file's material, options and cases.
REFERENCE_FILES = {
    "two-row-header-strips.xlsx": ("frp", {}, [WRAP, STRIPS]),
    "two-row-header-hooks.xlsx": ("sfrc", {}, MIXES),
    "mixes-units-row.xlsx": ("sfrc", {}, MIXES),
    "paper-symbols.csv": (
        "frp",
        {"columns": {"sf": "clear_spacing_mm"}},
        [STRIPS | PAPER_FIELDS, WRAP | PAPER_FIELDS],
    ),
    "percent-strain.csv": ("frp", {}, [WRAP] * 3),
    "units-row-inches.csv": ("frp", {}, [WRAP | {"frp_thickness_mm": 1.016}]),
    "percent-volume.xlsx": (
        "sfrc",
        {},
        [
            {name: mix[name] for name in mix if name != "dosage_kg_m3"}
            | {"volume_fraction_pct": pct}
            for mix, pct in zip(MIXES, (0.5, 2, 4), strict=True)
        ],
    ),
    "fibre-type-straight.xlsx": (
        "sfrc",
        {},
        [{name: mix[name] for name in FIELDS[:4]} | {"fibre_shape": "straight"} for mix in MIXES],
    ),
    "us-units.csv": (
        "sfrc",
        {},
        [FIBRE | {"fc_mpa": 44.81592, "fibre_length_mm": 59.944, "dosage_kg_m3": 29.66382}],
    ),
    "class-names.csv": (
        "sfrc",
        {},
        [FIBRE | {"fck_mpa": 35, "hooks": 1.5, "aspect_ratio": 65, "dosage_kg_m3": 30}],
    ),
    "strict-ooxml.xlsx": (
        "sfrc",
        {},
        [dict(zip(FIELDS[:4], row, strict=True)) for row in ([45, 60, 80, 30], [40, 50, 50, 40])],
    ),
    "one-point-typo-thousands.csv": (
        "sfrc",
        {},
        [
            MIX | {"fc_mpa": fc_mpa, "dosage_kg_m3": 21.5 + index}
            for index, fc_mpa in enumerate((41.5, 42.5, 45.5, 44.5, 45.5, 46.5))
        ],
    ),
}


@pytest.mark.parametrize("name", REFERENCE_FILES)
def test_reference_file_gives_expected_cases(name):
    material, options, expected = REFERENCE_FILES[name]
    data = (FIXTURES / name).read_bytes()
    assert read_cases(data, material, **options) == [pytest.approx(case) for case in expected]
    # The result is valid input for a second run, in the input's format and as a workbook.
    for format in None, "xlsx":
        result = predict_source(data, format, material, **options).data
        assert read_cases(result, material, **options) == read_cases(data, material, **options)


def test_stray_decimal_point_does_not_change_output_separator():
    result = predict_source((FIXTURES / "one-point-typo.csv").read_bytes())
    rows = read_records(result.data, delimiter=";")
    expected = predict_case(FIBRE | {"fc_mpa": 43, "dosage_kg_m3": 32.5})["fr1_mpa"]["value"]
    assert (rows[2]["dosage_kg_m3"], rows[2]["fr1_mpa"]) == (
        "32.5",
        str(expected).replace(".", ","),
    )


def test_explicit_encoding_keeps_labels_in_workbook():
    result = predict_source((FIXTURES / "windows-1250.csv").read_bytes(), "xlsx", encoding="cp1250")
    assert open_workbook(result.data).active["A2"].value == "Železobeton č.1 Plzeň"
    assert result.mapping["encoding"] == "cp1250"


def test_row_has_results_of_single_request():
    (row,) = read_records(predict_source(f"{HEADER}\n{ROW}").data)
    expected = predict_case()
    for output in open_bundled_predictor().outputs:
        estimates = [float(row[output + suffix]) for suffix in ("", "_lower", "_upper")]
        assert estimates == pytest.approx(list(expected[output].values()), abs=0.0011)
    assert (row["admissible"], row["in_domain"], row["error"]) == ("true", "true", "")
    assert row["warnings"] == " ".join(expected["warnings"])
    assert row["model_version"] == expected["model"]["version"]
    assert all(row[name] for name in ("fr1k_mpa", "fr3k_mpa", "mc2010_class", "class_probability"))


def test_rejected_blank_and_summary_rows_keep_their_positions():
    rows = [
        "a,4x,60,80,30,",
        ",,,,,",
        "c,45,5,60,80,30,1225",
        "d,190,60,80,30,",
        "e,4000,60,80,30,",
    ]
    result = predict_source("\n".join([f"id,{HEADER}", *rows, "Mean,80,60,80,30,"]))
    records = read_records(result.data)
    assert [(row["error"] or "")[:7] for row in records] == [
        "fc_mpa:",
        "",
        "row: th",
        "",
        "fc_mpa:",
        "",
    ]
    assert [bool(row["fr1_mpa"]) for row in records] == [False, False, False, True, False, False]
    summary = result.summary
    assert (summary.success_count, summary.out_of_domain_count, list(summary.errors)) == (
        1,
        1,
        [2, 4, 6],
    )
    roles = [each["role"] for each in result.mapping["rows"]]
    assert roles == ["header", "error", "blank", "error", "data", "error", "summary"]
    assert summary.output_diagnostics[0]["code"] == "rows_skipped"


def test_rows_stay_aligned_across_blocks():
    dosages = [("x" if index % 997 == 0 else 10 + index % 50) for index in range(9_000)]
    lines = [
        f"45,60,80,{dosage},1225" + "\n" * (index % 1500 == 0)
        for index, dosage in enumerate(dosages)
    ]
    records = read_records(predict_source("\n".join([HEADER, *lines])).data)
    results = {
        (row["dosage_kg_m3"], row["fr1_mpa"] and round(float(row["fr1_mpa"]), 1)) for row in records
    }
    assert len(records) == 9_000
    assert ("x", "") in results
    assert len({dosage for dosage, _ in results}) == len(results) == 51


def test_failed_check_is_reported():
    predictor = open_bundled_predictor()
    negated = replace(
        predictor.model, inference_function=lambda x: -predictor.model.inference_function(x)
    )
    result = predict_file(type(predictor)(negated), f"{HEADER}\n{ROW}".encode())
    (row,) = read_records(result.data)
    assert (row["admissible"], result.summary.inadmissible_count) == ("false", 1)


@pytest.mark.parametrize("format", ["csv", "tsv", "xlsx"])
@pytest.mark.parametrize("material", MATERIALS)
def test_template_is_valid_input(material, format):
    result = predict_source(build_template(MATERIALS[material].predictor, format), None, material)
    assert (result.summary.success_count, result.summary.error_count) == (1, 0)
    assert result.mapping["diagnostics"] == []


@pytest.mark.parametrize("library", [pd, pl])
def test_frame_gains_typed_columns_and_replaces_them(library):
    columns = {name: [value, value, None] for name, value in MIX.items()}
    columns = columns | {"x": [6500, -1, None], "id": ["a", "b", "c"]}
    del columns["fc_mpa"]
    frame, options = library.DataFrame(columns), {"columns": {"x": "fc_mpa:psi"}}
    result = fibrecast.predict("sfrc", frame, **options)
    expected = predict_case(MIX | {"fc_mpa": 44.815922})["fr1_mpa"]["value"]
    is_null = (
        (lambda name: result[name].isna()) if library is pd else lambda name: result[name].is_null()
    )
    assert (result["fr1_mpa"][0], result["admissible"][0]) == (expected, True)
    assert list(is_null("admissible")) == list(is_null("mc2010_class")) == [False, True, True]
    assert list(is_null("error")) == [True, False, False]
    assert list(frame.columns) == list(columns)
    assert fibrecast.predict("sfrc", result, **options).equals(result)


def test_pandas_index_and_single_precision_are_kept():
    frame = pd.DataFrame([STRIPS, WRAP], index=["x", "x"]).astype({"frp_thickness_mm": "float32"})
    result = fibrecast.predict("frp", frame)
    assert list(result.index) == ["x", "x"]
    assert list(result["fcc_mpa"]) == [
        predict_case(case, "frp")["fcc_mpa"]["value"] for case in (STRIPS, WRAP)
    ]
    assert result["lightly_confined"].dtype == "boolean"


def test_plant_tests_apply_to_every_row(tmp_path):
    expected = predict_case(MIX | {"plant_tests": PLANT_TESTS})["fr1_mpa"]["value"]
    assert expected > predict_case()["fr1_mpa"]["value"]
    frame = fibrecast.predict("sfrc", pl.DataFrame([MIX] * 2), plant_tests=PLANT_TESTS)
    (path := tmp_path / "mixes.csv").write_text(f"{HEADER}\n{ROW}")
    (row,) = read_records(fibrecast.predict("sfrc", path, plant_tests=PLANT_TESTS).data)
    assert [*frame["fr1_mpa"], float(row["fr1_mpa"])] == pytest.approx([expected] * 3, abs=0.0011)
    with pytest.raises(InputError, match="plant_tests"):
        fibrecast.predict("sfrc", path, plant_tests=[{"fr1_mpa": 4}])


def test_code_values_are_added_only_with_their_inputs():
    case = WRAP | {"exposure": "interior", "guaranteed_rupture_strain": 0.013}
    del case["fco_mpa"]
    result = fibrecast.predict("frp", pl.DataFrame([case | {"fck_mpa": 25}]))
    assert result["aci_nominal_fcc_mpa"][0] > 25
    rerun = fibrecast.predict("frp", result.drop("guaranteed_rupture_strain"))
    assert rerun["aci_nominal_fcc_mpa"][0] is None
    plain = fibrecast.predict("frp", pl.DataFrame([WRAP | {"exposure": "XC3"}]))
    assert ("aci_nominal_fcc_mpa" in plain.columns, plain["error"][0]) == (False, None)
