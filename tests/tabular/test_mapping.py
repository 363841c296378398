"""Headers, units and designations: each column is read correctly, or reported."""

from pathlib import Path

import pytest

import fibrecast
from fibrecast.core.errors import InputError
from fibrecast.materials.registry import MATERIALS
from fibrecast.tabular.names import split_names
from fibrecast.tabular.options import parse_column_overrides
from fibrecast.tabular.units import UNITS, find_unit
from tests.support.tables import (
    HEADER,
    MIX,
    ROW,
    STRIPS,
    WRAP,
    build_workbook,
    inspect_source,
    list_codes,
    predict_source,
    read_cases,
)

WRAP_HEADER, WRAP_ROW = ",".join(WRAP), ",".join(map(str, WRAP.values()))
PAPER = "D (mm),f'co (MPa),FRP,Ef (GPa),εfu (%)"
PAPER_ROW = "150,32,CFRP,230,1.5"

MIX_HEADERS = {
    "punctuation": " FC (MPa) ,Fibre length [mm],aspect-ratio,Dosage kg/m³,FIBRE_STRENGTH_MPA",
    "symbols": "fcm [N/mm²],lf [mm],l/d [-],Cf [kg/m3],fu [MPa]",
    "slash units": "fc / MPa,Lf / mm,λ,Fiber content / kg/m³,Rm / MPa",
    "words and symbols": '"Compressive strength, fc (MPa)",Length (lf) (mm),Aspect ratio (l/d),'
    "Steel fibres (kg/m³),Tensile strength of the wire in MPa",
    "age": "28-day compressive strength (MPa),lf (mm),lf/df,Dosage (kg m-3),fu (MPa)",
    "german": "Druckfestigkeit [N/mm²],Faserlänge [mm],Schlankheit,Fasergehalt [kg/m³],"
    "Drahtzugfestigkeit [N/mm²]",
    "units row": f"{HEADER}\nMPa,mm,-,kg/m³,MPa",
    "units row of ones": "fc,lf,l/d,dosage,fu\n[MPa],[mm],1,[kg/m³],[MPa]",
    "units above": "MPa,mm,,kg/m³,MPa\nfc,lf,l/d,dosage,fu",
    "units after blank row": "fc,lf,l/d,dosage,fu\n,,,,\nMPa,mm,,kg/m³,MPa",
    "groups": "Concrete,Fibre,,,\nStrength (MPa),Length (mm),Aspect ratio,Dosage (kg/m³),"
    "Strength (MPa)",
    "wrapped names": "Compressive,Fibre,Aspect,Fibre,Wire\nstrength,length,ratio,dosage,strength\n"
    "(MPa),(mm),,(kg/m³),(MPa)",
    "descriptions over symbols": "Concrete strength,Fibre length,Slenderness,Dosage,Wire strength\n"
    "fc,lf,l/d,Cf,fu\nMPa,mm,-,kg/m³,MPa",
    "line breaks": '"fc\n(MPa)","Fibre\nlength\n(mm)",aspect_ratio,dosage_kg_m3,"fu\n(MPa)"',
    "titles": f"Mixes, 2026\nfc_mpa is a mean\nOperator,Smith\n{HEADER}",
}


@pytest.mark.parametrize("header", MIX_HEADERS.values(), ids=MIX_HEADERS)
def test_header_layout_gives_clean_case(header):
    assert read_cases(f"{header}\n{ROW}\n") == [MIX]
    assert inspect_source(f"{header}\n{ROW}\n").diagnostics == []


@pytest.mark.parametrize(
    ("header", "cell", "field", "expected"),
    [
        ("fu (ksi)", "174", "fibre_strength_mpa", 1199.688),
        ("fu (GPa)", "1.2", "fibre_strength_mpa", 1200),
        ("fibre_strength_mpa (psi)", "174000", "fibre_strength_mpa", 1199.688),
        ("fu", "174 ksi", "fibre_strength_mpa", 1199.688),
        ("fu (psi)", "1200 MPa", "fibre_strength_mpa", 1200),
        ("df (in)", "0.03", "fibre_diameter_mm", 0.762),
        ("df (µm)", "750", "fibre_diameter_mm", 0.75),
        ("Vf (%)", "0.38", "volume_fraction_pct", 0.38),
        ("Vf (-)", "0.0038", "volume_fraction_pct", 0.38),
        ("Fibre content (vol%)", "0.38", "volume_fraction_pct", 0.38),
        ("beam_cov (%)", "25", "beam_cov", 0.25),
        ("hooks", "4D", "hooks", 1.5),
        ("Number of hooks (no.)", "2", "hooks", 2),
    ],
)
def test_stated_unit_is_converted(header, cell, field, expected):
    base = "fc_mpa,fibre_length_mm,aspect_ratio,dosage_kg_m3"
    (case,) = read_cases(f"{base},{header}\n45,60,80,30,{cell}")
    assert case[field] == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    "table",
    [
        "D (mm),fco (MPa),Fibre,Efrp (MPa),t (mm),ef (‰)\n150,32,C,230000,0.334,15",
        "Diameter (cm),f'c0 (MPa),FRP type,Ej (GPa),tj (mm),εfrp (µε)\n15,32,Carbon,230,.334,15000",
        f"{PAPER},Total thickness (mm),No. of layers\n{PAPER_ROW},0.334,2",
        "Geometry (mm),,Concrete,FRP,,\nD,tf,fco (MPa),Type,Modulus (GPa),Elongation (%)\n"
        "150,0.334,32,CFRP,230,1.5",
    ],
)
def test_paper_symbols_give_clean_wrap(table):
    assert read_cases(table, "frp") == [WRAP]


@pytest.mark.parametrize(
    ("header", "cell", "code"),
    [
        ("hook", "2", "column_misspelt"),
        ("fibre_shap", "straight", "column_misspelt"),
        ("beam_cv", "0.3", "column_misspelt"),
        ("N", "2", "column_ambiguous"),
        ("bends per end", "2", "column_unrecognised"),
        ("Type", "straight", "column_unrecognised"),
        ("Mix", "5D-30", "column_unrecognised"),
        ("flk", "4", "unit_missing"),
        ("flk (furlong)", "4", "unit_unknown"),
        ("flk_mpa (mm)", "4", "unit_incompatible"),
        ("FC_MPA", "50", "column_duplicate"),
    ],
)
def test_possible_mix_field_is_error_until_mapped(header, cell, code):
    table = f"{HEADER},{header}\n{ROW},{cell}"
    with pytest.raises(InputError) as error:
        read_cases(table)
    assert {detail["type"] for detail in error.value.problems} == {code}
    assert read_cases(table, columns={"#6": "ignore"}) == [MIX]


@pytest.mark.parametrize(
    ("columns", "cells", "code"),
    [
        ("tf (mm),n", "0.167,2", "column_ambiguous"),
        ("tf (mm),No. of CFRP sheet layers", "0.167,2", "column_ambiguous"),
        ("tf (mm),bf (mm),s (mm)", "0.334,30,45", "column_ambiguous"),
        ("tf (mm),Width (mm),Band distance (mm)", "0.334,30,45", "column_unrecognised"),
        ("tf (mm),bf,gap", "0.334,30,45", "unit_missing"),
        ("tf (mm),Description", "0.334,strips", "column_unrecognised"),
        ("tf (mm),Rupture strain (%)", "0.334,1.1", "column_ambiguous"),
    ],
)
def test_possible_wrap_field_is_error_until_mapped(columns, cells, code):
    table = inspect_source(f"{PAPER},{columns}\n{PAPER_ROW},{cells}", "frp")
    assert code in [each["code"] for each in table.diagnostics if each["severity"] == "error"]


def test_unknown_column_that_fits_strip_size_gets_warning():
    table = inspect_source(f"{WRAP_HEADER},x (mm)\n{WRAP_ROW},30", "frp")
    assert [(each["code"], each["severity"]) for each in table.diagnostics] == [
        ("column_unrecognised", "warning")
    ]


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("Slump (mm)", "120"),
        ("Cement (kg/m³)", "350"),
        ("w/c", "0.45"),
        ("Splitting tensile strength (MPa)", "4.1"),
        ("Tensile strength (MPa)", "4.1"),
        ("Fibre price (€/kg)", "1.2"),
        ("Admixture", "superplasticizer"),
        ("Volume (m³)", "2"),
        ("Max aggregate diameter (mm)", "16"),
        ("N", "6"),
        ("No.", "1"),
        ("fR1 (MPa)", "4.2"),
        ("Fibre type", "steel"),
    ],
)
def test_unrelated_column_does_not_block_table(header, cell):
    base = "fc_mpa,fibre_length_mm,aspect_ratio,dosage_kg_m3"
    assert read_cases(f"{base},{header}\n45,60,80,30,{cell}") == read_cases(f"{base}\n45,60,80,30")


def test_unstated_unit_is_not_guessed():
    with pytest.raises(InputError, match=r"'fc'.*no unit.*to fc_mpa with its unit"):
        read_cases(f"{HEADER.replace('fc_mpa', 'fc')}\n{ROW}")


def test_unknown_unit_in_units_row_is_error():
    with pytest.raises(InputError, match="'furlong' is unknown"):
        read_cases(f"{HEADER}\n,furlong,,,\n{ROW}")


def test_group_label_that_changes_meaning_is_error():
    with pytest.raises(InputError, match="suggests fc_cube_mpa"):
        read_cases(f"Mix,Cube tests,Fibre\nid,{HEADER.replace('fc_mpa', 'fc (MPa)')}\nA,{ROW}")


def test_alias_replaces_empty_template_column():
    assert read_cases(f"{HEADER},hooks,number of hooks\n{ROW},,2") == [MIX | {"hooks": 2}]


def test_statement_above_header_gets_warning():
    table = inspect_source(f"Trials with Dramix 5D\n{HEADER}\n{ROW}")
    assert [(each["code"], each["field"]) for each in table.diagnostics] == [
        ("row_not_applied", "hooks")
    ]


@pytest.mark.parametrize(
    ("columns", "cell"),
    [
        ({"sf": "clear_spacing_mm"}, "4.5"),
        ({"sf (cm)": "clear_spacing_mm"}, "4.5"),
        ({"#8": "clear_spacing_mm:mm"}, "45"),
        ({"SF": "strip_pitch_mm"}, "7.5"),
    ],
)
def test_override_resolves_spacing(columns, cell):
    table = f"{WRAP_HEADER},w (mm),sf (cm)\n{WRAP_ROW},30,{cell}"
    assert read_cases(table, "frp", columns=columns) == [STRIPS]


def test_pitch_below_strip_width_is_row_error():
    (message,) = read_cases(f"{WRAP_HEADER},w (mm),pitch (mm)\n{WRAP_ROW},30,20", "frp")
    assert message == "strip_pitch_mm: it is less than strip_width_mm"


def test_overrides_read_table_with_unknown_or_no_header():
    by_number = {f"#{number}": name for number, name in enumerate(MIX, 1)}
    assert read_cases(f"{ROW}\n{ROW}", columns=by_number) == [MIX, MIX]
    assert read_cases(f"p,q,r,u,x\n{ROW}", columns=by_number) == [MIX]
    assert read_cases(f"Title\np,q,r,u,x\n{ROW}", columns=dict(zip("pqrux", MIX, strict=True))) == [
        MIX
    ]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("fc_mpa", "is not HEADER=FIELD"),
        ("#9=hooks", "not among the 5 columns"),
        ("absent=hooks", "no column has the header 'absent'"),
        ("#1=hook", "did you mean hooks"),
        ("#1=fc_mpa:mm", "'mm' is not a unit of fc_mpa"),
    ],
)
def test_invalid_override_names_cause(entry, message):
    with pytest.raises(InputError, match=message) as error:
        read_cases(f"{HEADER}\n{ROW}", columns=parse_column_overrides([entry]))
    assert error.value.problems[0]["field"] == "map"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("C30/37,Dramix 5D 65/60BG,,", {"fck_mpa": 30, "hooks": 2, "aspect_ratio": 65}),
        ("C 30/37 XC3,RC-80/60-BN,,62", {"fck_mpa": 30, "fibre_length_mm": 62, "aspect_ratio": 80}),
        ("C30/37,3D 65/60,41,", {"fc_mpa": 41, "hooks": 1, "fibre_length_mm": 60}),
    ],
)
def test_designations_fill_missing_fields(cells, expected):
    (case,) = read_cases(f"Grade,Fibre,fc_mpa,lf (mm),dosage_kg_m3\n{cells},30")
    assert expected.items() <= case.items()
    assert ("fc_mpa" in case) != ("fck_mpa" in case)


@pytest.mark.parametrize(
    ("fibre", "message"),
    [
        ("4D 65/35", "aspect_ratio: 80 contradicts the 65"),
        ("macro synthetic", "is not a steel fibre"),
        ("3D 80/60 + 4D 65/35", "several fibres"),
    ],
)
def test_contradictory_designation_is_row_error(fibre, message):
    assert message in read_cases(f"{HEADER},Fibre type\n{ROW},{fibre}")[0]


def test_unrecognised_designation_gets_warning():
    table = inspect_source(f"{HEADER},Fibre type\n{ROW},XY-12")
    assert list_codes(table.diagnostics) == ["designation_unrecognised"]


def test_partial_wrap_without_strip_size_is_row_error():
    full, partial = read_cases(
        f"{WRAP_HEADER},Wrapping\n{WRAP_ROW},full\n{WRAP_ROW},partial", "frp"
    )
    assert full == WRAP
    assert "strip_width_mm is required, since it cannot be read from 'partial'" in partial


def test_best_sheet_is_read_and_other_table_is_reported():
    first, second = [list(MIX), [30, 60, 80, 30]], [list(MIX), list(MIX.values())]
    data = build_workbook(
        [["Cover"]], first, second, edit=lambda book: book.worksheets()[2].activate()
    )
    assert read_cases(data) == [MIX]
    (diagnostic,) = inspect_source(data).diagnostics
    assert (diagnostic["code"], "'Sheet2'" in diagnostic["message"]) == ("sheet_not_read", True)


def test_many_unread_columns_are_reported_once_and_briefly():
    headers = "".join(f",hook remark {number}" for number in range(200))
    table = f"{HEADER}{headers}\n" + f"{ROW}{',x' * 200}\n" * 50
    prediction = predict_source(table)
    assert prediction.data.count(b"was not read") == 20
    assert len(prediction.data) < 2 * len(table) + 5_000


@pytest.mark.parametrize("material", MATERIALS)
def test_bundled_training_table_is_valid_input(material):
    path = Path(fibrecast.__file__).with_name("training") / material / "table.csv"
    table = inspect_source(path.read_bytes(), material)
    assert [each for each in table.diagnostics if each["severity"] != "info"] == []
    assert table.errors == {}


@pytest.mark.parametrize("unit", UNITS, ids=lambda unit: unit.symbol)
def test_unit_symbols_and_aliases_do_not_collide(unit):
    aliases = [alias for alias in unit.aliases.split(";") if split_names(alias)]
    assert {find_unit(text) for text in [unit.symbol, *aliases]} == {unit}


def test_unsupported_section_or_fibre_material_is_row_error():
    circular, square = read_cases(
        f"{WRAP_HEADER},Shape\n{WRAP_ROW},round\n{WRAP_ROW},square", "frp"
    )
    assert circular == WRAP
    assert "'square' is not a solid circular section" in square
    assert "not a steel fibre" in read_cases(f"{HEADER},Fibre material\n{ROW},polypropylene")[0]


@pytest.mark.parametrize(
    "header",
    [
        "f_{cm} (MPa),Length of fibre (mm),L/D ratio,Stahlfasergehalt [kg/m³],fyf (MPa)",
        "Comp. strength (MPa)a,lf (mm),l/d,Fibre content Vf (kg/m³),Strength of the fibre (MPa)",
    ],
)
def test_names_from_papers_give_clean_case(header):
    assert read_cases(f"{header}\n{ROW}") == [MIX]


def test_group_label_separates_beam_from_fibre():
    header = "Concrete,Beam,,Fibre,,\nfc (MPa),L (mm),d (mm),lf (mm),l/d,Vf (%)"
    expected = {"fc_mpa": 45, "fibre_length_mm": 60, "aspect_ratio": 65, "volume_fraction_pct": 0.5}
    assert read_cases(f"{header}\n45,550,125,60,65,0.5") == [expected]


def test_modulus_of_concrete_is_not_read_as_modulus_of_wrap():
    header = "Concrete,,,FRP,,,\nD (mm),fc (MPa),E (GPa),Type,t (mm),εfu (%)"
    row = "150,32,28,CFRP,0.334,1.5"
    assert list_codes(inspect_source(f"{header}\n{row}", "frp").diagnostics) == ["column_ambiguous"]
    assert read_cases(f"{header},Ef (GPa)\n{row},230", "frp") == [WRAP]


@pytest.mark.parametrize("cell", ["CFRP", "Carbon (CFRP)", "CFRP sheet"])
def test_fibre_type_is_found_by_its_cells(cell):
    header = "Diameter of specimen (mm),f'co (MPa),Type,Elastic modulus of FRP (GPa),tf (mm),εf (%)"
    assert read_cases(f"{header}\n150,32,{cell},230,0.334,1.5", "frp") == [WRAP]


@pytest.mark.parametrize(
    ("header", "supported", "unsupported", "field"),
    [
        ("Coverage (%)", "100", "40", "strip_width_mm"),
        ("Wrapping ratio", "1.0", "0.4", "strip_width_mm"),
        ("Wrapping", "FW", "Spiral", "strip_width_mm"),
        ("Fibre orientation (°)", "0", "±45", "fibre_orientation"),
    ],
)
def test_wrap_that_is_not_a_full_hoop_wrap_rejects_its_row(header, supported, unsupported, field):
    source = f"{WRAP_HEADER},{header}\n{WRAP_ROW},{supported}\n{WRAP_ROW},{unsupported}"
    case, message = read_cases(source, "frp")
    assert case == WRAP
    assert message.startswith(field)


@pytest.mark.parametrize(
    ("header", "cell", "field"),
    [
        ("Fibre type", "double hooked", "hooks"),
        ("Fibre type", "ditto", "fibre_designation"),
        ("Material", "polypropylene", "fibre_designation"),
    ],
)
def test_fibre_is_not_assumed_to_have_one_hook(header, cell, field):
    (message,) = read_cases(f"{HEADER},{header}\n{ROW},{cell}")
    assert message.startswith(field)


@pytest.mark.parametrize("cell", ["unhooked", "no hooks", "non-hooked", "without hooks"])
def test_negated_hook_is_a_straight_fibre(cell):
    assert read_cases(f"{HEADER},Fibre type\n{ROW},{cell}") == [MIX | {"fibre_shape": "straight"}]
