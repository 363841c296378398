"""Tables of held-out scores, interval coverage and constraint violations."""

from fibrecast.core.document import MISSING, Cell, Table, format_fixed, format_percent
from fibrecast.evaluation.breakdowns import ACCURACY_LEGEND, build_band_tables
from fibrecast.evaluation.metrics import Scores
from fibrecast.evaluation.protocol import MODEL_NAME
from fibrecast.training.report.context import ReportContext
from fibrecast.training.report.formatting import capitalise_first, format_bootstrap_percent
from fibrecast.training.report.plotting import ReportElement
from fibrecast.training.splits import MAX_FOLDS, PRIMARY_SCHEME

RATIO_LEGEND = (
    "MEAN and CoV are those of prediction / test, and AAE is that ratio's mean distance from 1."
)
REDUCTION_LEGEND = (
    "Reduction is 1 − fibrecast's error / the method's error; where its interval spans 0, these "
    "tests do not distinguish the two."
)


def describe_method(context: ReportContext) -> list[str]:
    """Return paragraphs on how the scores were measured, and on any with little support."""
    paragraphs = [
        "Each series is predicted by a model that was tuned, fitted and calibrated without its "
        "laboratory. Published constants may have been fitted to these tests: the notes on the "
        "methods say which. Brackets hold 95% bootstrap intervals over whole laboratories."
    ]
    if context.results.laboratory_count > MAX_FOLDS:
        paragraphs.append(f"The laboratories are held out in {MAX_FOLDS} groups.")
    if counts := [
        f"{count} for {context.protocol.get_symbol(target)}"
        for target, count in context.sparse_targets.items()
    ]:
        paragraphs.append(
            f"Few laboratories have results: {', '.join(counts)}. Those scores are weak evidence, "
            "and their bootstrap intervals are unreliable."
        )
    return paragraphs


def build_model_table(context: ReportContext) -> Table:
    """Return fibrecast's own scores."""
    return Table(
        f"fibrecast, {PRIMARY_SCHEME}. {RATIO_LEGEND}",
        [
            _format_row_key(context, scores.input_scenario, scores.target) | _format_scores(scores)
            for scores in context.results.scores
            if (scores.scheme, scores.method) == (PRIMARY_SCHEME, MODEL_NAME)
        ],
    )


def build_band_section(context: ReportContext) -> list[ReportElement]:
    """Return the error, bias and coverage by band. A format 1 version has none."""
    tables = build_band_tables(context.protocol, context.results.band_accuracies)
    scope = f"{capitalise_first(PRIMARY_SCHEME)}; {context.protocol.design_scenario}."
    return [f"{scope} {ACCURACY_LEGEND}", *tables] if tables else []


def build_full_table(context: ReportContext, scheme: str, input_scenario: str) -> Table:
    """Return every score of every method, by target and ascending error."""
    protocol = context.protocol
    ranked = sorted(
        context.results.select_scores(scheme, input_scenario),
        key=lambda row: (protocol.targets.index(row.target), row.get_error(protocol.metric)),
    )
    return Table(
        f"{capitalise_first(scheme)}; {input_scenario}. {REDUCTION_LEGEND}",
        [
            {
                "Target": protocol.get_label(scores.target),
                "Method": scores.method,
                **_format_scores(scores),
                "Reduction": format_bootstrap_percent(scores.error_reduction),
            }
            for scores in ranked
        ],
    )


def build_baseline_table(context: ReportContext, input_scenario: str) -> Table:
    """Return one row for each method, with its error and fibrecast's reduction of it."""
    protocol = context.protocol
    selected = context.results.select_scores(PRIMARY_SCHEME, input_scenario)
    counts = {scores.target: scores.count for scores in selected if scores.method == MODEL_NAME}
    rows: dict[str, dict[str, Cell]] = {}
    for scores in selected:
        row = rows.setdefault(scores.method, {"Method": scores.method})
        subset = f" ({scores.count} series)" if scores.count < counts[scores.target] else ""
        error = format_fixed(scores.get_error(protocol.metric))
        row[protocol.get_label(scores.target)] = error + subset
        row[f"Reduction, {protocol.get_symbol(scores.target)}"] = format_bootstrap_percent(
            scores.error_reduction
        )
    caption = f"{context.metric_name}, {PRIMARY_SCHEME}; {input_scenario}. {REDUCTION_LEGEND}"
    return Table(caption, list(rows.values()))


def build_scheme_table(context: ReportContext) -> Table | str:
    """Return the error of each fitted method under each splitting scheme."""
    protocol, results = context.protocol, context.results
    if len(results.schemes) == 1:
        return "The full comparison, which adds two more splitting schemes, was not run."
    formula_names = {formula.name for formula in protocol.formulas}
    errors = {
        (scores.method, scheme, scores.target): format_fixed(scores.get_error(protocol.metric))
        for scheme in results.schemes
        for scores in results.select_scores(scheme)
        if scores.method not in formula_names
    }
    rows = [
        {"Method": method}
        | {
            capitalise_first(scheme): " / ".join(
                errors.get((method, scheme, target), MISSING) for target in context.measured
            )
            for scheme in results.schemes
        }
        for method in dict.fromkeys(method for method, _, _ in errors)
    ]
    caption = (
        f"{context.metric_name} of {', '.join(map(protocol.get_symbol, context.measured))}; "
        f"{protocol.design_scenario}. A random split leaks: it trains on other series of the "
        "laboratories that it scores, so it understates the error in a new laboratory."
    )
    return Table(caption, rows)


def build_method_note_table(context: ReportContext) -> Table:
    """Return the description of each baseline and formula."""
    scored = {scores.method for scores in context.results.scores}
    return Table(
        "Notes on the methods.",
        [
            {"Method": name, "Note": note + ("" if name in scored else " No score in this run.")}
            for name, note in context.results.method_notes.items()
        ],
    )


def build_coverage_table(context: ReportContext) -> Table:
    """Return the coverage and the width of the intervals."""
    return Table(
        "Held-out tests inside their 90% interval. Low and high are the halves on either side of "
        "the median prediction. A test below its interval is the unsafe miss; 5% are expected.",
        [
            {
                **_format_row_key(context, row.input_scenario, row.target),
                "Band": row.band,
                "Series": row.count,
                "Inside": format_bootstrap_percent(row.coverage),
                "Below": format_percent(row.below_interval, 0),
                "Mean width": format_fixed(row.mean_width, 2),
            }
            for row in context.results.coverage
        ],
    )


def build_violation_table(context: ReportContext) -> Table:
    """Return the number of series for which each method violates each physical rule."""
    return Table(
        f"Series, out of {len(context.data):,} held out, for which a method violates a rule "
        "anywhere in a sweep of the inputs. A missing prediction is not a violation.",
        [
            {"Method": method, **{capitalise_first(rule): count for rule, count in counts.items()}}
            for method, counts in context.results.violations.items()
        ],
    )


def _format_row_key(context: ReportContext, input_scenario: str, target: str) -> dict[str, Cell]:
    scenario = {"From": input_scenario} if len(context.results.input_scenarios) > 1 else {}
    return {**scenario, "Target": context.protocol.get_label(target)}


def _format_scores(scores: Scores) -> dict[str, Cell]:
    return {
        "Series": scores.count,
        "MAE": format_fixed(scores.mae),
        "RMSE": format_fixed(scores.rmse),
        "R²": format_fixed(scores.r2),
        "MEAN": format_fixed(scores.ratio_mean),
        "CoV": format_percent(scores.ratio_cov),
        "AAE": format_percent(scores.aae),
    }
