"""The model cards in docs/: the short form of the bundled versions' reports."""

from fibrecast.core.document import render_template
from fibrecast.storage.manifest import Version
from fibrecast.training.report import ablations, behaviour, comparisons, scores, training_data
from fibrecast.training.report.context import ReportContext
from fibrecast.training.report.plotting import FigureSpec, ReportElement, render_png


def render_card_files(version: Version) -> dict[str, bytes]:
    """Return the card of a validated version and its figures, by path relative to docs/."""
    material, context = version.manifest.name, ReportContext(version)
    results = context.results
    sections: dict[str, list[ReportElement]] = {
        "Tested ranges": [
            training_data.describe_size(context),
            training_data.build_range_table(context),
        ],
        "Accuracy on held-out laboratories": [
            *scores.describe_method(context),
            "The model's form was chosen on these same folds, so the scores are slightly "
            "optimistic (selection bias).",
            scores.build_model_table(context),
            comparisons.build_parity_figure(context),
        ],
        "Accuracy by band": scores.build_band_section(context),
        "Baselines": [
            comparisons.build_error_reduction_figure(context),
            *(scores.build_baseline_table(context, name) for name in results.input_scenarios),
            scores.build_scheme_table(context),
            scores.build_method_note_table(context),
        ],
        "Intervals": [scores.build_coverage_table(context)],
        "Constraint audit": [scores.build_violation_table(context)],
        "The fitted model": [
            *behaviour.build_sweep_figures(context)[-1:],
            *ablations.build_trainer_tables(context, results.model_tables),
        ],
        "Further results": ablations.build_trainer_tables(context, results.ablations),
    }
    figures = [e for elements in sections.values() for e in elements if isinstance(e, FigureSpec)]
    paths = {figure.name: f"figures/{material}-{figure.name}.png" for figure in figures}
    card = render_template(
        __package__,
        f"{material}-card.md",
        version=version,
        tests=context.predictor.model.tests,
        full=len(results.schemes) > 1,
        sections={heading: elements for heading, elements in sections.items() if elements},
        paths=paths,
    )
    files = {paths[figure.name]: render_png(figure) for figure in figures}
    return files | {f"{material}-model-card.md": card.encode()}
