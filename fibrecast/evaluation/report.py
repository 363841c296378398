"""An evaluation as tables, for the terminal and for the HTML report."""

from collections.abc import Mapping

from fibrecast.core.document import Cell, Element, Table, format_fixed, render_report
from fibrecast.core.validation import Request
from fibrecast.evaluation.assessment import EvaluatedSeries, EvaluationResponse
from fibrecast.evaluation.breakdowns import ACCURACY_LEGEND, build_band_tables, format_coverage
from fibrecast.evaluation.metrics import Accuracy, Errors
from fibrecast.evaluation.parity import build_parity_figure
from fibrecast.evaluation.protocol import MODEL_NAME, EvaluationProtocol, get_protocol

SCORE_LEGEND = (
    f"Bias is the mean of prediction − test. {ACCURACY_LEGEND} The interval is for the mean of a "
    "series, so single specimens fall outside it more often."
)


def describe_evaluation(response: EvaluationResponse) -> str:
    """Return one sentence that names the version and counts the series."""
    return (
        f"{response['model']['name']} version {response['model']['version']} on "
        f"{response['table']}: {response['held_out_count']:,} held-out series, and "
        f"{response['trained_on_count']:,} that it was trained on."
    )


def build_score_tables(response: EvaluationResponse) -> list[Table]:
    """Return the held-out scores under each input scenario, and then any in-sample scores."""
    protocol = get_protocol(response["model"]["name"])
    tables = [
        Table(
            f"Held-out series; {scenario['input_scenario']}.",
            _build_score_rows(protocol, scenario["scores"], scenario["formulas"]),
        )
        for scenario in (response, *response["other_scenarios"])
    ]
    caption = "Series that the version was trained on. These scores are not held out."
    tables.append(Table(caption, _build_score_rows(protocol, response["training_scores"], {})))
    return [table for table in tables if table.rows]


def render_evaluation_report(response: EvaluationResponse) -> str:
    """Return the evaluation as one self-contained HTML page."""
    protocol = get_protocol(response["model"]["name"])
    titles = {target: protocol.get_label(target) for target in protocol.targets}
    formula_notes = [
        {"Method": formula.name, "Note": formula.note}
        for formula in protocol.formulas
        if formula.name in response["formulas"]
    ]
    excluded_rows: list[dict[str, Cell]] = [
        {"Row": excluded["row"], "Reason": excluded["reason"]}
        for excluded in response["excluded_rows"]
    ]
    columns: list[dict[str, Cell]] = [
        {
            "Column": column["number"],
            "Header": column["header"],
            "Field": column["field"] if column["status"] == "mapped" else "not read",
            "Unit": column["unit"] or "",
        }
        for column in response["mapping"]["columns"]
    ]
    series_caption = (
        "Rows of one laboratory with the same inputs are averaged. Each prediction has its 90% "
        f"interval; {response['input_scenario']}."
    )
    series_rows = [_build_series_row(protocol, series) for series in response["series"]]
    scores: list[Element] = [*build_score_tables(response), SCORE_LEGEND]
    return render_report(
        f"{response['model']['name'].upper()} evaluation report",
        describe_evaluation(response),
        response["warnings"],
        {
            "Scores": scores,
            "Parity plot": [build_parity_figure(response["series"], titles)],
            "Accuracy by band": build_band_tables(protocol, response["bands"]),
            "Published formulas": [Table("Notes.", formula_notes)] if formula_notes else [],
            "Series": [Table(series_caption, series_rows)],
            "Excluded rows": [Table("Not scored.", excluded_rows)] if excluded_rows else [],
            "Column mapping": [Table(f"How {response['table']} was read.", columns)],
        },
    )


def _build_score_rows[R: Request](
    protocol: EvaluationProtocol[R],
    scores: Mapping[str, Accuracy],
    formulas: Mapping[str, Mapping[str, Errors]],
) -> list[dict[str, Cell]]:
    rows: list[dict[str, Cell]] = []
    for target, accuracy in scores.items():
        label = protocol.get_label(target)
        rows.append(_format_errors(label, MODEL_NAME, accuracy) | format_coverage(accuracy))
        rows += [
            _format_errors(label, name, errors[target])
            for name, errors in formulas.items()
            if target in errors
        ]
    return rows


def _format_errors(target_label: str, method: str, errors: Errors) -> dict[str, Cell]:
    return {
        "Target": target_label,
        "Method": method,
        "Series": errors["n"],
        "MAE": format_fixed(errors["mae"]),
        "RMSE": format_fixed(errors["rmse"]),
        "Bias": format_fixed(errors["bias"]),
        "Test / prediction": format_fixed(errors["median_ratio"], 2),
    }


def _build_series_row[R: Request](
    protocol: EvaluationProtocol[R], series: EvaluatedSeries
) -> dict[str, Cell]:
    row: dict[str, Cell] = {
        "Series": series["id"],
        "Laboratory": series["laboratory"],
        "Rows": series["row_count"],
        "Status": series["status"].replace("_", " ")
        + ("" if series["in_domain"] else ", out of domain"),
    }
    for target in protocol.primary_targets:
        estimate = series["predicted"][target]
        row[protocol.get_label(target)] = format_fixed(series["measured"].get(target), 2)
        row[f"Predicted {protocol.get_symbol(target)}"] = (
            f"{estimate['value']:.2f} ({estimate['lower']:.2f} to {estimate['upper']:.2f})"
        )
    return row
