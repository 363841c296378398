"""How compression tests of FRP-confined cylinders are read and scored."""

from fibrecast.evaluation.frp.formulas import FORMULAS
from fibrecast.evaluation.frp.rows import TestedWrap, hide_measured_strain
from fibrecast.evaluation.protocol import Breakdown, EvaluationProtocol, define_bands
from fibrecast.materials.frp.law import RATIOS
from fibrecast.materials.frp.predictor import FrpPredictor
from fibrecast.materials.frp.requests import WrapRequest
from fibrecast.materials.frp.specimens import build_specimen_batch
from fibrecast.materials.frp.uncertainty import INPUT_SCENARIOS

COUPON_SCENARIO, MEASURED_SCENARIO = INPUT_SCENARIOS

PROTOCOL = EvaluationProtocol[WrapRequest, TestedWrap](
    predictor=FrpPredictor,
    row_type=TestedWrap,
    split_row=lambda row: (row.build_request(), row.compute_ratios()),
    targets=RATIOS,
    metric="rmse",
    primary_targets=RATIOS,
    input_scenarios={COUPON_SCENARIO: hide_measured_strain, MEASURED_SCENARIO: lambda item: item},
    formulas=FORMULAS,
    breakdowns=(
        Breakdown("Fibre type", lambda items: [item.fibre_type for item in items]),
        define_bands(
            "Concrete strength fco (MPa)",
            lambda items: build_specimen_batch(items).fco_mpa,
            (35, 50),
        ),
        define_bands(
            "Confinement ratio fl/fco",
            lambda items: build_specimen_batch(items).confinement_ratio,
            (0.15, 0.3),
        ),
    ),
    labels={
        "strength_ratio": "fcc/fco",
        "strain_ratio": "εcc/εco",
        "diameter_mm": "Diameter (mm)",
        "fco_mpa": "fco (MPa)",
        "confining_pressure_mpa / fco_mpa": "Pressure / fco",
        "hoop_rupture_strain": "Hoop rupture strain",
        "coupon_strain": "Coupon strain",
        "frp_thickness_mm": "FRP thickness (mm)",
        "frp_modulus_gpa": "FRP modulus (GPa)",
        "frp_strength_mpa": "FRP strength (MPa)",
        "strip_width_mm": "Strip width (mm)",
        "clear_spacing_mm": "Clear spacing (mm)",
    },
)
