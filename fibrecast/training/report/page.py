"""The training report: the self-contained HTML page that is stored with each version."""

from base64 import b64encode

from markupsafe import Markup

from fibrecast.core.document import Element, Figure, Table, render_report
from fibrecast.storage.manifest import Version
from fibrecast.training.calibration import MIN_VALIDATION_LABORATORIES
from fibrecast.training.report import (
    ablations,
    behaviour,
    comparisons,
    laboratories,
    scores,
    training_data,
)
from fibrecast.training.report.context import ReportContext
from fibrecast.training.report.plotting import FigureSpec, ReportElement, render_png
from fibrecast.training.results import TrainingResults

NO_VARYING_INPUT = "No input varies among the series, so the tests show the effect of none."
IMAGE = Markup('<img alt="Figure: {}" src="data:image/png;base64,{}">')


def render_training_report(version: Version) -> str:
    """Return the page. It is hashed into the version id, so it holds neither the id nor a time."""
    context = ReportContext(version)
    manifest, results = context.manifest, context.results
    libraries = ", ".join(f"{name} {number}" for name, number in manifest.libraries.items())
    run_record = {
        "Seed": str(manifest.seed),
        "SHA-256 of the tables": manifest.data_sha256,
        "Libraries": libraries,
    }
    sweep_figures: list[ReportElement] = [*behaviour.build_sweep_figures(context)]
    sections: dict[str, list[ReportElement]] = {
        **(_build_validation_sections(context) if results.validated else {}),
        "The fitted model": [
            *(sweep_figures or [NO_VARYING_INPUT]),
            *ablations.build_trainer_tables(context, results.model_tables),
        ],
        "Sources of the tests": [*results.provenance, training_data.build_source_table(context)],
        "Statistics of the tests": training_data.build_statistics_section(context),
        "Excluded rows": [training_data.build_table_notes(context)],
        "Reproducibility": [
            Table(
                "The version's manifest.json has the full record.",
                [{"Item": item, "Value": value} for item, value in run_record.items()],
            )
        ],
    }
    return render_report(
        f"{manifest.name.upper()} training report",
        training_data.describe_size(context),
        [
            *([] if results.validated else [describe_missing_validation(results)]),
            *manifest.warnings,
        ],
        {heading: list(map(_embed_figure, elements)) for heading, elements in sections.items()},
    )


def describe_missing_validation(results: TrainingResults) -> str:
    """Return the reason that a version has no scores."""
    return (
        "This version is not validated, and has no score. Validation requires "
        f"{MIN_VALIDATION_LABORATORIES} laboratories, named in a group column, and its table has "
        f"{results.laboratory_count}."
    )


def _embed_figure(element: ReportElement) -> Element:
    if not isinstance(element, FigureSpec):
        return element
    image = IMAGE.format(element.name, b64encode(render_png(element)).decode())
    return Figure(element.name, element.caption, image)


def _build_validation_sections(context: ReportContext) -> dict[str, list[ReportElement]]:
    return {
        "Accuracy on held-out laboratories": [
            *scores.describe_method(context),
            scores.build_model_table(context),
            comparisons.build_parity_figure(context),
        ],
        "Accuracy by band": scores.build_band_section(context),
        "Baselines": [
            comparisons.build_error_reduction_figure(context),
            scores.build_baseline_table(context, context.protocol.design_scenario),
            scores.build_method_note_table(context),
            comparisons.build_taylor_figure(context),
            scores.build_scheme_table(context),
        ],
        "Intervals": [scores.build_coverage_table(context)],
        "Errors by laboratory": laboratories.build_laboratory_section(context),
        "Constraint audit": [scores.build_violation_table(context)],
        "Further results": ablations.build_trainer_tables(context, context.results.ablations),
        "All scores": [
            scores.build_full_table(context, scheme, scenario)
            for scheme in context.results.schemes
            for scenario in context.results.input_scenarios
            if context.results.select_scores(scheme, scenario)
        ],
    }
