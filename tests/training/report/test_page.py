"""The report of each bundled version."""

import matplotlib
import orjson
import pytest
from lxml import html

from fibrecast.evaluation.protocol import get_protocol
from fibrecast.materials.registry import MATERIALS
from fibrecast.storage.manifest import RESULTS
from fibrecast.storage.store import BUNDLED_STORE, Store
from fibrecast.training.report.context import ReportContext
from fibrecast.training.report.page import render_training_report
from fibrecast.training.report.scores import build_model_table, build_scheme_table
from fibrecast.training.results import TrainingResults
from fibrecast.training.splits import PRIMARY_SCHEME
from tests.support.reports import get_figure_ids, get_table_rows


@pytest.fixture(scope="module", params=MATERIALS)
def version(request):
    return Store(BUNDLED_STORE).load_version(request.param)


@pytest.fixture(scope="module")
def report(version):
    return render_training_report(version)


def test_report_is_small_and_self_contained(report):
    document = html.fromstring(report)
    assert len(report) < 800_000
    assert not document.xpath("//script | //link")
    assert all(link.startswith(("#", "data:image/png")) for *_, link, _ in document.iterlinks())
    assert get_figure_ids(document) >= {
        *("parity", "baselines", "taylor", "laboratories"),
        *("importance", "dependence", "histograms", "correlations"),
    }


def test_report_ignores_matplotlib_settings(version, report):
    with matplotlib.rc_context({"font.size": 30, "text.usetex": True}):
        assert render_training_report(version) == report


def test_scores_equal_manifest_scores(version, report):
    rows = get_table_rows(html.fromstring(report), "fibrecast, one laboratory out")
    labels = get_protocol(version.manifest.name).labels
    for target, scores in version.manifest.validation["scores"].items():
        row = next(row for row in rows if row["Target"] == labels[target])
        assert (row["MAE"], row["RMSE"]) == (f"{scores['mae']:.3f}", f"{scores['rmse']:.3f}")


def test_report_shows_ablations_notes_laboratories_and_sources(version, report):
    document, results = html.fromstring(report), ReportContext(version).results
    for title, rows in (results.ablations | results.model_tables).items():
        assert len(get_table_rows(document, title)) == len(rows)
    notes = [*results.method_notes.values(), *results.table_notes, *results.provenance]
    assert all(note in document.text_content() for note in notes)
    for caption in "The error, and the mean", "The study and source":
        rows = get_table_rows(document, caption)
        assert len({row["Laboratory"] for row in rows}) == results.laboratory_count
        assert sum(int(row["Series"]) for row in rows) == results.series_count


def test_results_round_trip_under_stored_keys(version):
    stored = orjson.loads(version.files[RESULTS])
    results = TrainingResults.model_validate_json(version.files[RESULTS])
    assert orjson.loads(results.model_dump_json(exclude_unset=True)) == stored
    assert results.build_summary() == version.manifest.validation


def test_random_split_does_not_reach_headline_scores(version):
    context = ReportContext(version)
    expected = build_model_table(context)
    primary = [scores for scores in context.results.scores if scores.scheme == PRIMARY_SCHEME]
    changes = {"scheme": "random split (leaks)", "mae": 0.0, "rmse": 0.0}
    context.results.scores = primary + [scores.model_copy(update=changes) for scores in primary]
    row = build_scheme_table(context).rows[0]
    assert row["Random split (leaks)"].startswith("0.000 / 0.000")
    assert "0.000" not in row["One laboratory out"]
    assert build_model_table(context) == expected
