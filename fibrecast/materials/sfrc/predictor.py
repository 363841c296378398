"""Residual flexural strengths of steel-fibre concrete."""

from collections.abc import Callable, Collection, Mapping
from math import nan
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fibrecast.core.arrays import Floats
from fibrecast.core.batch import RequestBatch, Requests
from fibrecast.core.elementwise import (
    Column,
    Mask,
    broadcast,
    compute_weighted_sum,
    fill_missing,
    look_up,
    maximum,
    minimum,
    negate,
    split_columns,
    stack_columns,
    to_column,
)
from fibrecast.core.model import Model
from fibrecast.core.predictor import Predictor
from fibrecast.core.row_diagnostics import RowDiagnostics
from fibrecast.core.serialisation import serialise_shared
from fibrecast.core.validation import build_field_error
from fibrecast.materials.sfrc import checks, features, serialisation
from fibrecast.materials.sfrc.classes import assess_classes, compute_tests_beam_cov
from fibrecast.materials.sfrc.diagnostics import (
    CLASS_WITHHELD,
    add_default_diagnostics,
    add_rupture_diagnostic,
)
from fibrecast.materials.sfrc.parameters import SfrcParameters
from fibrecast.materials.sfrc.plant_posterior import PlantPosterior, build_adjustment_diagnostic
from fibrecast.materials.sfrc.predictions import SfrcPredictions
from fibrecast.materials.sfrc.probes import ProbedNetwork
from fibrecast.materials.sfrc.requests import STAGES, FibreFields, MixRequest
from fibrecast.materials.sfrc.responses import SfrcResponse
from fibrecast.materials.sfrc.rupture import compute_transition
from fibrecast.materials.sfrc.uncertainty import (
    DEFAULT_BEAM_COV,
    ErrorDistribution,
    ErrorModel,
)

# A heuristic: above this factor, two standard deviations outside the domain, no class is given.
MAX_CLASS_INFLATION = 1.5


class SfrcPredictor(Predictor[MixRequest, SfrcPredictions, SfrcResponse]):
    """The HardPINN, with its intervals, checks and classes."""

    name = "sfrc"
    request = MixRequest
    response = SfrcResponse
    example = MappingProxyType(
        {
            "fc_mpa": 45,
            "fibre_length_mm": 60,
            "aspect_ratio": 80,
            "dosage_kg_m3": 30,
            "hooks": 1,
            "fibre_strength_mpa": 1225,
            "concrete_type": "CC",
        }
    )
    outputs = STAGES
    decimals = (3, 3, 3, 3)
    optional_sections = ("explanation", "nearest_tests", "tensile_laws")
    domain_names = features.PHYSICAL
    untraced_fields = ("plant_tests",)

    def __init__(self, model: Model) -> None:
        self.parameters = SfrcParameters.model_validate(model.parameters)
        super().__init__(model)
        self.errors = ErrorModel(model.variance_components, self.parameters)
        self._network = ProbedNetwork(model.inference_function, self.errors.rupture_offset)
        self._supported_shapes = dict.fromkeys(self.parameters.shapes, 1.0)

    def describe_rules(self) -> Mapping[str, str]:
        return checks.describe_rules(self.parameters.step_bound_mpa)

    @staticmethod
    def build_domain_inputs(requests: Requests[MixRequest]) -> Floats:
        return features.build_physical_matrix(requests)

    def get_domain_columns(self, predictions: SfrcPredictions) -> features.PhysicalInputs:
        return predictions.inputs

    def check_support(self, request: FibreFields, is_violated: Callable[[Mask], bool]) -> None:
        """Reject a fibre shape that this version has no tests of."""
        shape = features.resolve_shape(request)
        if is_violated(look_up(self._supported_shapes, shape, 0.0) == 0):
            is_implied = request.fibre_shape != shape and request.hooks is not None
            cause = f"hooks={request.hooks:g} means a {shape} fibre, and " if is_implied else ""
            raise build_field_error(
                "hooks" if is_implied else "fibre_shape",
                f"{cause}this model version has no tests of {shape} fibres, only of "
                f"{' and '.join(sorted(self.parameters.shapes))}; train a version on such tests",
            )

    def estimate_batch(self, batch: RequestBatch[MixRequest]) -> SfrcPredictions:
        """Return the mean fR1 to fR4 of each mix."""
        mix, row_count, domain = batch.columns, batch.row_count, self.model.domain
        inputs = features.resolve_inputs(mix)
        rupture = self.parameters.rupture
        rupture_probability = rupture.compute_probability(inputs) if rupture else 0.0
        plant_diagnostics = RowDiagnostics(row_count)
        errors, beam_cov, rupture_probability = self._apply_plant_tests(
            batch, inputs, rupture_probability, plant_diagnostics
        )
        type_effects = features.compute_type_effects(self.parameters.concrete_type_effects, mix)
        offsets = [
            offset + compute_weighted_sum(weights, type_effects)
            for offset, weights in zip(
                split_columns(errors.offset), self.parameters.blend, strict=True
            )
        ]
        probed = self._network.predict_strengths(
            features.compute_network_inputs(inputs, offsets),
            compute_transition(rupture_probability),
            row_count,
        )
        passed = checks.run_checks(probed, inputs, self.parameters.step_bound_mpa)

        assessment = domain.assess_inputs(inputs, row_count)
        is_classifiable = assessment.inflation_factor <= MAX_CLASS_INFLATION
        diagnostics = self.start_diagnostics(passed, row_count)
        domain.add_diagnostics(diagnostics, inputs, assessment)
        diagnostics.add(negate(is_classifiable), CLASS_WITHHELD)
        add_rupture_diagnostic(diagnostics, rupture_probability)
        add_default_diagnostics(diagnostics, mix, inputs)
        diagnostics.extend(plant_diagnostics)
        sd = [stage_sd * assessment.inflation_factor for stage_sd in split_columns(errors.sd)]
        value_mpa = probed.requested
        lower, upper = self.errors.compute_interval(probed.pull_out, sd, rupture_probability)
        # An interval contains the central estimate, even where that has moved towards rupture.
        lower = list(map(minimum, lower, value_mpa, strict=True))
        upper = list(map(maximum, upper, value_mpa, strict=True))
        return SfrcPredictions(
            row_count,
            [*value_mpa, *lower, *upper],
            passed,
            assessment.in_domain,
            diagnostics,
            sd,
            to_column(errors.correlation),
            inputs,
            features.resolve_shape(mix),
            beam_cov,
            fill_missing(mix.flk_mpa, nan),
            is_classifiable,
            self.errors,
            probed.pull_out,
            rupture_probability,
        )

    def serialise(
        self, request: MixRequest, predictions: SfrcPredictions, include: Collection[str]
    ) -> SfrcResponse:
        classes = assess_classes(predictions, self.round_columns(predictions))
        response: SfrcResponse = serialise_shared(self, request, predictions, include)
        serialisation.add_class_fields(response, predictions, classes)
        if "tensile_laws" in include:
            serialisation.add_design_fields(response, request, predictions, classes)
        return response

    def build_material_columns(self, predictions: SfrcPredictions) -> dict[str, NDArray[Any]]:
        classes = assess_classes(predictions, self.round_columns(predictions))
        return serialisation.build_class_columns(classes, predictions.row_count)

    def build_variations(self, request: MixRequest) -> dict[tuple[str, str], MixRequest]:
        """Return each input 10% higher, and the next hook family, with every other input held."""
        inputs = features.resolve_inputs(request)._asdict()
        changes = {(name, "+10%"): 1.1 * value for name, value in inputs.items() if name != "hooks"}
        if hooks := inputs["hooks"]:
            step = 0.5 if hooks < 2 else -0.5
            changes["hooks", f"{step:+g}"] = hooks + step
        alternatives = "fck_mpa", "fc_cube_mpa", "fibre_diameter_mm", "volume_fraction_pct"
        canonical = request.replace_fields(inputs | dict.fromkeys(alternatives))
        return {key: canonical.replace_fields({key[0]: value}) for key, value in changes.items()}

    def _apply_plant_tests(
        self,
        batch: RequestBatch[MixRequest],
        inputs: features.PhysicalInputs,
        prior_probability: Column,
        diagnostics: RowDiagnostics,
    ) -> tuple[ErrorDistribution, Column, Column]:
        """Return each row's errors, beam scatter and rupture probability, given `plant_tests`."""
        row_count, prior = batch.row_count, self.errors.prior
        if not (groups := list(batch.group_rows("plant_tests"))):
            return prior, fill_missing(batch.columns.beam_cov, DEFAULT_BEAM_COV), prior_probability
        physical = stack_columns(inputs, row_count)
        probability = broadcast(prior_probability, row_count)
        errors = ErrorDistribution(*(part.repeat(row_count, axis=0) for part in prior))
        stated_cov = broadcast(fill_missing(batch.columns.beam_cov, nan), row_count)
        beam_cov = np.nan_to_num(stated_cov, nan=DEFAULT_BEAM_COV)
        has_tests, test_diagnostics = np.zeros(row_count, bool), RowDiagnostics(row_count)
        for tests, rows in groups:
            has_tests[rows] = True
            beam_cov[rows] = np.nan_to_num(stated_cov[rows], nan=compute_tests_beam_cov(tests))
            for cov in np.unique(beam_cov[rows]).tolist():
                mask = np.zeros(row_count, bool)
                mask[rows] = beam_cov[rows] == cov
                plant = PlantPosterior(tests, cov, self.model, self.errors, self.parameters)
                posterior, probability[mask] = plant.compute_distribution(physical[mask])
                for part, values in zip(errors, posterior, strict=True):
                    part[mask] = values
                for diagnostic in plant.diagnostics:
                    test_diagnostics.add(to_column(mask), diagnostic)
        before, after = map(
            self.errors.compute_central_offset, (prior_probability, to_column(probability))
        )
        changes = np.expm1(errors.offset + after - before)
        fr1_change, fr3_change = split_columns(changes[:, ::2].round(2) + 0.0)
        diagnostics.add_formatted(
            to_column(has_tests), build_adjustment_diagnostic, fr1_change, fr3_change
        )
        diagnostics.extend(test_diagnostics)
        return errors, to_column(beam_cov), to_column(probability)
