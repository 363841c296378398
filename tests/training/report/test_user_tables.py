"""Training renders a valid report for any table that a user supplies."""

from dataclasses import replace

import orjson
from lxml import html

from fibrecast.storage.manifest import REPORT, RESULTS, TESTS
from fibrecast.storage.store import BUNDLED_STORE, Store
from fibrecast.training.building import build_version
from fibrecast.training.frp.trainer import FrpTrainer
from fibrecast.training.report.page import render_training_report
from fibrecast.training.tables import load_tables
from tests.support.reports import get_figure_ids, get_table_rows
from tests.support.training import CYLINDER_TEST, build_table

SPECIAL_NAMES = [r"$\frac{$ lab", "<script>alert(1)</script>", "同济大学 & Co", "_" + "long " * 40]


def train_and_parse_report(rows):
    trainer = FrpTrainer(quick=True)
    version = build_version(trainer, load_tables(trainer, build_table(rows)), 0, full=False)
    return html.fromstring(version.files[REPORT])


def test_only_bundled_table_is_called_model_transcribed():
    tables = load_tables(FrpTrainer(), build_table([CYLINDER_TEST], "mine.csv"), with_bundled=True)
    bundled, user = tables.provenance
    assert "model-transcribed" in bundled
    assert "Lam and Teng" in bundled
    assert "mine.csv" in user
    assert "transcribed" not in user


def test_single_series_gets_no_score():
    document = train_and_parse_report(
        [CYLINDER_TEST, CYLINDER_TEST | {"diameter_mm": "<b>wide</b>"}]
    )
    text = document.text_content()
    assert "not validated, and has no score" in text
    assert "RMSE" not in text
    assert "model-transcribed" not in text
    assert get_figure_ids(document) == {"histograms"}
    assert "row 3 is excluded" in text
    assert not document.xpath("//b")


def test_constant_columns_and_special_characters_in_names():
    rows = [
        CYLINDER_TEST
        | {"group": name, "frp_thickness_mm": 0.1 * plies, "fcc_mpa": 30 + 8 * plies + number}
        | {"ecc": "" if number == 1 else 0.005 * plies}
        for number, name in enumerate(SPECIAL_NAMES)
        for plies in (1, 2, 3)
    ]
    document = train_and_parse_report(rows)
    assert not document.xpath("//script")
    by_name = {
        row["Laboratory"]: row for row in get_table_rows(document, "The error, and the mean")
    }
    assert list(by_name) == [name.strip() for name in SPECIAL_NAMES]
    assert by_name[SPECIAL_NAMES[1]]["RMSE εcc/εco"] == "–"
    statistics = {
        row["Quantity"]: row for row in get_table_rows(document, "Inputs as the model sees")
    }
    assert (statistics["fco (MPa)"]["SD"], statistics["fco (MPa)"]["VIF"]) == ("0", "–")
    assert "Few laboratories have results: 4 for fcc/fco, 3 for εcc/εco" in document.text_content()


def test_many_laboratories_and_unreported_target():
    version = Store(BUNDLED_STORE).load_version("sfrc")
    tests = orjson.loads(version.files[TESTS])
    for number, test in enumerate(tests):
        test["group"] = f"plant {number}"
        test["measured"].pop("fr2_mpa", None)
    results = orjson.loads(version.files[RESULTS])
    results["laboratories"] = len(tests)
    for name in "scores", "coverage":
        results[name] = [row for row in results[name] if row["target"] != "fr2_mpa"]
    changed = {TESTS: orjson.dumps(tests), RESULTS: orjson.dumps(results)}
    document = html.fromstring(
        render_training_report(replace(version, files={**version.files, **changed}))
    )
    assert len(get_table_rows(document, "The error, and the mean")) == len(tests)
    text = document.text_content()
    assert "of the 25 largest laboratories" in text
    assert "held out in 25 groups" in text
    assert "No test reports fR2" in text
