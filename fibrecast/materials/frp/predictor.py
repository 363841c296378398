"""Strength and ultimate strain of FRP-confined concrete, with intervals and checks."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from operator import add, mul
from statistics import NormalDist
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fibrecast.core.arrays import Floats
from fibrecast.core.batch import RequestBatch, Requests, to_batch
from fibrecast.core.elementwise import (
    Column,
    broadcast,
    call_on_matrix,
    call_on_row,
    is_not_none,
    round_to,
    stack_columns,
    where,
)
from fibrecast.core.model import InferenceFunction, Model
from fibrecast.core.predictions import Predictions
from fibrecast.core.predictor import Predictor
from fibrecast.core.serialisation import serialise_shared
from fibrecast.core.variance import Z_90
from fibrecast.materials.frp import checks, curve, law, limits, uncertainty
from fibrecast.materials.frp.design_values import compute_code_results
from fibrecast.materials.frp.diagnostics import add_request_diagnostics
from fibrecast.materials.frp.parameters import FrpParameters
from fibrecast.materials.frp.requests import WrapRequest
from fibrecast.materials.frp.responses import FrpResponse
from fibrecast.materials.frp.specimens import (
    Specimen,
    build_specimen,
    build_wrap,
)

# The decimal places of the ratios that are compared with the codes' limits.
LIMIT_DECIMALS = 9


@dataclass(slots=True)
class FrpPredictions(Predictions):
    """`log_sd` is the standard error of the logarithm of each ratio."""

    specimen: Specimen
    log_sd: Sequence[Column]

    def compute_lower_bounds(self, confidence: float) -> Floats:
        """Return the ratios [specimen, ratio] that are each reached with `confidence`."""
        z_score = NormalDist().inv_cdf(1 - confidence)
        bounds = uncertainty.compute_bounds(self.estimate_columns[:2], self.log_sd, z_score)
        return stack_columns(bounds, self.row_count)


class FrpPredictor(Predictor[WrapRequest, FrpPredictions, FrpResponse]):
    """A confinement law times a bounded, monotone correction by boosted trees."""

    name = "frp"
    request = WrapRequest
    response = FrpResponse
    example = MappingProxyType(
        {
            "diameter_mm": 150,
            "height_mm": 300,
            "fco_mpa": 32,
            "fibre_type": "carbon",
            "frp_modulus_gpa": 230,
            "frp_thickness_mm": 0.334,
            "coupon_strain": 0.015,
        }
    )
    outputs = (*law.RATIOS, "fcc_mpa", "ecc")
    decimals = (4, 4, 2, 6)
    optional_sections = ("explanation", "nearest_tests", "curve")
    domain_names = tuple(uncertainty.DOMAIN)

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.parameters = FrpParameters.model_validate(model.parameters)
        self._run_trees = partial(_run_trees, model.inference_function)
        self._errors = uncertainty.ErrorModel(model, self.parameters)

    def describe_rules(self) -> Mapping[str, str]:
        return checks.RULES

    @staticmethod
    def build_domain_inputs(requests: Requests[WrapRequest]) -> Floats:
        batch = to_batch(requests)
        specimen = build_specimen(batch.columns)
        columns = uncertainty.select_domain_inputs(specimen, uncertainty.DOMAIN)
        return stack_columns(columns, batch.row_count)

    def get_domain_columns(self, predictions: FrpPredictions) -> list[Column]:
        return uncertainty.select_domain_inputs(
            predictions.specimen, self.model.domain.record.names
        )

    def estimate_batch(self, batch: RequestBatch[WrapRequest]) -> FrpPredictions:
        """Return both ratios, fcc and εcc of each specimen."""
        request, row_count = batch.columns, batch.row_count
        specimen = build_specimen(request)
        features = law.compute_features(specimen)
        thicker_features = list(map(add, features, checks.PROBE_SHIFT, strict=True))
        probes = [*features, *thicker_features]
        corrections = call_on_matrix(self._run_trees, probes, row_count, 2 * len(law.RATIOS))
        confinement, constants = specimen.confinement_ratio, self.parameters.law
        gains = [
            *law.compute_gain_columns(features, confinement, constants),
            *law.compute_gain_columns(
                thicker_features, checks.PROBE_THICKNESS_FACTOR * confinement, constants
            ),
        ]
        probed_ratios = [1 + gain * factor for gain, factor in zip(gains, corrections, strict=True)]
        ratios = probed_ratios[:2]
        passed = checks.run_checks(specimen, probed_ratios, corrections)

        diagnostics = self.start_diagnostics(passed, row_count)
        in_domain, log_sd = self._errors.assess_specimens(
            specimen, request.fibre_type, ratios, row_count, diagnostics
        )
        add_request_diagnostics(diagnostics, request, specimen)
        lower = uncertainty.compute_bounds(ratios, log_sd, -Z_90)
        upper = uncertainty.compute_bounds(ratios, log_sd, Z_90)
        plain = specimen.fco_mpa, specimen.eco
        estimates = [
            column
            for end in (ratios, lower, upper)
            for column in (*end, *map(mul, end, plain, strict=True))
        ]
        return FrpPredictions(
            row_count, estimates, passed, in_domain, diagnostics, specimen, log_sd
        )

    def serialise(
        self, request: WrapRequest, predictions: FrpPredictions, include: Collection[str]
    ) -> FrpResponse:
        specimen = predictions.specimen
        response: FrpResponse = serialise_shared(self, request, predictions, include)
        response["fco_mpa"] = fco_mpa = round_to(specimen.fco_mpa, 3)
        response["eco"] = eco = round_to(specimen.eco, 7)
        response["hoop_rupture_strain"] = round_to(specimen.hoop_strain, 6)
        response["confining_pressure_mpa"] = round_to(specimen.pressure_mpa, 4)
        response["lightly_confined"] = is_light = limits.is_lightly_confined(specimen)
        strength_gain, strain_gain = law.compute_gain_columns(
            law.compute_features(specimen),
            specimen.confinement_ratio,
            self.parameters.explicit.constants,
        )
        response["explicit_equations"] = {
            "strength_ratio": round_to(1 + strength_gain, 3),
            "strain_ratio": round_to(1 + strain_gain, 3),
        }
        ratios = specimen.confinement_ratio, specimen.stiffness_ratio, specimen.spacing_ratio
        rounded_ratios = [round_to(ratio, LIMIT_DECIMALS) for ratio in ratios]
        response["code_limits"] = limits.check_code_limits(*rounded_ratios)
        response["codes"] = codes = call_on_row(compute_code_results, request)
        response["codes_note"] = where(is_not_none(codes), None, limits.NEEDS_DESIGN)
        if "curve" in include:
            fcc_mpa, ecc = self.round_columns(predictions)[2:4]
            response["curve"] = call_on_row(
                _build_curve, fco_mpa, eco, fcc_mpa, ecc, is_light, predictions.is_admissible
            )
        return response

    def build_material_columns(self, predictions: FrpPredictions) -> dict[str, NDArray[Any]]:
        is_light = limits.is_lightly_confined(predictions.specimen)
        return {"lightly_confined": broadcast(is_light, predictions.row_count, bool)}

    def build_variations(self, request: WrapRequest) -> dict[tuple[str, str], WrapRequest]:
        """Return each input 10% higher, under its canonical name, with every other input held."""
        specimen = build_specimen(request)
        strain = "coupon_strain" if request.hoop_rupture_strain is None else "hoop_rupture_strain"
        inputs = {
            "frp_thickness_mm": build_wrap(request).thickness_mm,
            "frp_modulus_gpa": request.frp_modulus_gpa,
            strain: request.hoop_rupture_strain or specimen.coupon_strain,
            "fco_mpa": specimen.fco_mpa,
            "diameter_mm": request.diameter_mm,
        }
        if request.strip_width_mm and request.clear_spacing_mm:
            inputs["strip_width_mm"] = request.strip_width_mm
            inputs["clear_spacing_mm"] = request.clear_spacing_mm
        canonical = request.replace_fields(inputs)  # These take precedence over their alternatives.
        return {
            (name, "10% more"): canonical.replace_fields({name: 1.1 * value})
            for name, value in inputs.items()
        }


def _run_trees(inference_function: InferenceFunction, probes: Floats) -> Floats:
    """Return both corrections for each specimen, and then both for thicker FRP."""
    features = probes.astype(np.float32).reshape(2 * len(probes), -1)
    return inference_function(features).reshape(len(probes), -1)


def _build_curve(
    fco_mpa: float, eco: float, fcc_mpa: float, ecc: float, is_light: bool, is_admissible: bool
) -> curve.StressStrain:
    if is_light:
        return curve.build_plain_curve(fco_mpa, "lightly confined concrete softens after its peak")
    if not is_admissible:
        return curve.build_plain_curve(fco_mpa, "the prediction fails a physical check")
    return curve.build_curve(fco_mpa, eco, fcc_mpa, ecc)
