"""The sample files of beams and records, on the command line, by upload and in Python."""

import json
from pathlib import Path

import pytest

import fibrecast
from fibrecast.cli import main
from fibrecast.storage.store import BUNDLED_STORE
from tests.support.beams import RECORD_STRENGTHS

FIXTURES = Path(__file__).parents[2] / "fixtures"
LOGGER_COLUMNS = {"#2": "load_kn", "#3": "load_kn", "#4": "cmod_mm", "#5": "cmod_mm"}


@pytest.fixture
def run_command(capsys):
    def run(*arguments):
        status = main(["characterise", *map(str, arguments), "--store", str(BUNDLED_STORE)])
        return status, *capsys.readouterr()

    return run


@pytest.fixture(params=["command line", "upload", "Python"])
def characterise_file(request, run_command, client):
    """Return a function that gives a file's response, or the text of its error."""

    def characterise(name, columns):
        path, entries = FIXTURES / name, [f"{header}={field}" for header, field in columns.items()]
        if request.param == "command line":
            status, output, errors = run_command(path, "--json", *(f"--map={x}" for x in entries))
            return errors if status else json.loads(output)
        if request.param == "upload":
            table = client.post("/sfrc/beams", content=path.read_bytes(), params={"map": entries})
            if table.is_client_error:
                return table.text
            return client.post("/sfrc/characterise", json={"beams": table.json()["beams"]}).json()
        try:
            return fibrecast.characterise(path, columns=columns)
        except fibrecast.InputError as error:
            return str(error)

    return lambda name, columns=None: characterise(name, columns or {})


@pytest.mark.parametrize(
    ("name", "beam_count", "class_name", "fr1_mpa"),
    [
        ("count-row-as-beam.xlsx", 6, "3b", 5.1),
        ("required-row-as-beam.xlsx", 6, "3b", 5.1),
        ("labels-like-statistics.csv", 6, "2.5c", 5.9),
        ("beam-sizes-b-l.xlsx", 6, "2.5b", 3.4425),
        ("beams-three-decimals.csv", 3, "2b", 5.123),
        ("loads-and-strengths.xlsx", 6, "3b", 5.1),
        ("strengths-and-sizes.xlsx", 6, "3b", 5.1),
    ],
)
def test_tables_of_beams(characterise_file, name, beam_count, class_name, fr1_mpa):
    response = characterise_file(f"beams/{name}")
    assert (len(response["beams"]), response["mc2010_class"]) == (beam_count, class_name)
    assert response["beams"][0]["fr1_mpa"] == pytest.approx(fr1_mpa)
    assert response["beams"][0]["name"] in ("B1", "Oben-1")


@pytest.mark.parametrize(
    "name",
    [
        "clean.csv",
        "preamble-newtons.csv",
        "negative-load.csv",
        "gauge-offset.csv",
        "frame-column.csv",
        "deflection.csv",
        "logger-channels.txt",
    ],
)
def test_records_give_clean_result(characterise_file, name):
    columns = LOGGER_COLUMNS if name.startswith("logger") else None
    (beam,) = characterise_file(f"records/{name}", columns)["beams"]
    beam.pop("name", None)
    assert beam == pytest.approx(RECORD_STRENGTHS, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "expected_mpa"),
    [
        ("record-units-row.csv", [5.12, 4.8]),
        ("records-side-by-side.csv", [5.12, 4.8, 3.072, 2.88]),
        ("specimen-column.csv", [1.6, 0, 4, 3.84]),
    ],
)
def test_records_give_each_beam(characterise_file, name, expected_mpa):
    beams = characterise_file(f"records/{name}")["beams"]
    strengths_mpa = [beam[stage] for beam in beams for stage in ("fr1_mpa", "fr3_mpa")]
    assert strengths_mpa == pytest.approx(expected_mpa)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("beams/two-mixes-pooled.xlsx", "one mix at a time"),
        ("beams/one-long-row.xlsx", "exceeds the limit"),
        ("records/logger-channels.txt", "states no unit for load_kn"),
    ],
)
def test_rejected_files_name_cause(characterise_file, name, cause):
    assert cause in characterise_file(name)


def test_files_make_one_series_with_default_sizes(run_command):
    paths = [FIXTURES / "records" / name for name in ("clean.csv", "preamble-newtons.csv")]
    response = json.loads(run_command(*paths, "width_mm=160", "--json")[1])
    beams = [(beam["name"], beam["fr1_mpa"]) for beam in response["beams"]]
    assert beams == [("clean", pytest.approx(3.75)), ("B1", pytest.approx(4))]
    assert list(response["mappings"]) == list(map(str, paths))


def test_files_of_different_mixes_are_not_pooled(run_command, tmp_path):
    for name in "M1", "M2":
        (tmp_path / name).write_text(f"Mix;{name}\n\nfr1_mpa;fr3_mpa\n5.1;4.9\n6.3;6")
    status, _, errors = run_command(tmp_path / "M1", tmp_path / "M2")
    assert (status, "the mixes 'M1', 'M2'" in errors) == (2, True)


def test_text_output_shows_mapping_and_row_roles(run_command):
    _, output, mapping = run_command(FIXTURES / "beams/count-row-as-beam.xlsx")
    assert "2-7 data, 8-10 summary" in mapping
    assert ["mc2010_class", "3b"] in map(str.split, output.splitlines())
