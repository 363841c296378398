import json
import subprocess
import sys
from pathlib import Path

import pytest

import fibrecast
from fibrecast.cli import formatting, main, operations
from fibrecast.storage.store import BUNDLED_STORE
from tests.support.tables import (
    HEADER,
    MIX,
    ROW,
    build_workbook,
    open_workbook,
    predict_case,
    read_records,
)

EXAMPLES = Path(__file__).parents[2] / "examples"
ARGUMENTS = [f"{name}={value}" for name, value in MIX.items()]


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("FIBRECAST_STORE", str(BUNDLED_STORE))
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(f"{HEADER}\n{ROW}\n")
    return lambda *arguments: (main(list(map(str, arguments))), *capsys.readouterr())


def test_help_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "fibrecast", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "predict" in done.stdout
    assert not {"numpy", "pydantic", "fastapi"} & set(done.stderr.split())


def test_version_option_prints_the_release(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"fibrecast {fibrecast.__version__}\n"


def test_arguments_override_json_file(run):
    Path("mix.json").write_text(json.dumps(MIX | {"fc_mpa": 30}), "utf-16")
    status, out, _ = run("predict", "sfrc", "mix.json", "fc_mpa=45,5", "--json")
    assert (status, json.loads(out)) == (0, predict_case())


def test_fields_may_follow_options(run):
    status, out, _ = run("predict", "sfrc", *ARGUMENTS[:2], "--json", *ARGUMENTS[2:])
    assert (status, json.loads(out)) == (0, predict_case())


def test_single_case_prints_table(run):
    _, out, _ = run("predict", "sfrc", *ARGUMENTS, "--include", "explanation,tensile_laws")
    value, lower, upper = (f"{number:.4g}" for number in predict_case()["fr1_mpa"].values())
    assert out.splitlines()[1].split() == ["fr1_mpa", value, lower, "to", upper]
    assert "explanation:" in out
    assert "!!" not in out


def test_errors_are_printed_last(capsys):
    failed = [{"name": "non_negative", "passed": False, "detail": "Not met."}]
    formatting.print_response(
        predict_case() | {"checks": failed, "admissible": False, "in_domain": False}, False
    )
    out = capsys.readouterr().out
    assert [line[:15] for line in out.splitlines()[-2:]] == ["!! OUTSIDE THE ", "!! FAILED CHECK"]
    assert "passed every" not in out


def test_invalid_workbook_row_sets_exit_status(run):
    Path("in.xlsx").write_bytes(build_workbook([list(MIX), list(MIX.values()), ["x", 60, 80, 30]]))
    status, out, err = run("predict", "sfrc", "in.xlsx")
    assert status == 1
    assert float(read_records(out.encode())[0]["fr1_mpa"]) == predict_case()["fr1_mpa"]["value"]
    assert "row 3: fc_mpa: 'x'" in err


def test_extension_selects_format(run):
    assert run("predict", "sfrc", "in.csv", "-o", "out.XLSX")[:2] == (0, "")
    assert (
        open_workbook(Path("out.XLSX").read_bytes()).active["F2"].value
        == predict_case()["fr1_mpa"]["value"]
    )


def test_failed_write_keeps_previous_output(run, monkeypatch):
    def raise_disk_full(*_):
        raise OSError(28, "No space left on device")

    Path("out.csv").write_text("old")
    monkeypatch.setattr(Path, "replace", raise_disk_full)
    status, _, err = run("predict", "sfrc", "in.csv", "-o", "out.csv")
    assert (status, err) == (2, "fibrecast: out.csv: No space left on device\n")
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "out.csv"]
    assert Path("out.csv").read_text() == "old"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("predict sfrc in.csv -o ./in.csv", "it is the input file"),
        ("predict sfrc in.csv -o link.csv", "it is the input file"),
        ("predict sfrc in.csv -o out.pdf", "must end in"),
        ("predict sfrc in.csv -o no/out.csv", "does not exist"),
        ("predict sfrc in.csv hooks=2", "one table alone"),
        ("predict sfrc gone.csv", "gone.csv: No such file"),
        ("predict sfrc in.csv --store empty", "no current sfrc version"),
        ("predict sfrc fc_mpa=1 fc_mpa=2", "duplicate"),
        ("predict sfrc fibre_strength_mpa=1,225", "ambiguous"),
        ("predict sfrc plant_tests=[{", "Invalid JSON"),
        ("predict sfrc duplicate.json", "fc_mpa: this field"),
        ("dosage in.csv", "reads JSON"),
        ("characterise in.csv", "in.csv: it needs a header"),
        ("template sfrc -o in.csv", "exists already"),
    ],
)
def test_error_is_one_line_and_input_is_unchanged(run, arguments, message):
    Path("duplicate.json").write_text('{"fc_mpa": 45, "fc_mpa": 90}')
    Path("link.csv").symlink_to("in.csv")
    status, out, err = run(*arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert Path("in.csv").read_text() == f"{HEADER}\n{ROW}\n"


@pytest.mark.parametrize("name", operations.OPERATIONS)
def test_help_example_runs(run, name):
    Path("beams.xlsx").write_bytes(
        build_workbook([["fr1_mpa", "fr3_mpa"], [5, 4], [6, 5], [5.5, 5]])
    )
    status, out, _ = run(name, *operations.OPERATIONS[name][1].example_arguments.split())
    assert status == 0
    assert "mc2010_class" in out or "plies" in out


def test_table_of_other_material_prints_mapping_and_missing_columns(run):
    status, out, err = run("predict", "frp", "in.csv")
    assert (status, out) == (2, "")
    assert "passed through" in err
    assert "diameter_mm" in err.splitlines()[-1]


def test_records_in_several_files_make_one_series(run):
    Path("other.csv").write_bytes((EXAMPLES / "record.csv").read_bytes())
    _, out, _ = run("characterise", EXAMPLES / "record.csv", "other.csv", "width_mm=160", "--json")
    assert [beam["fr1_mpa"] for beam in json.loads(out)["beams"]] == pytest.approx([4.8, 4.8])


def test_assumed_header_is_reported(run):
    Path("bare.txt").write_text("5,1\t4,9\n6,3\t6\n")
    assert "Warning: bare.txt: There is no header" in run("characterise", "bare.txt")[1]


def test_training_without_its_extra_says_what_to_install(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "fibrecast.training.pipeline", None)
    status, _, err = run("train", "frp")
    assert status == 2
    assert 'pip install ".[train]"' in err
