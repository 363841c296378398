"""The N–M diagram of a wrapped column by CNR-DT 200, in structuralcodes."""

import json
from pathlib import Path

from structuralcodes.geometry import CircularGeometry, add_reinforcement_circle
from structuralcodes.materials.reinforcement import ReinforcementEC2_2004
from structuralcodes.sections import BeamSection

import fibrecast

BAR_CIRCLE_RADIUS_MM = 150

request = json.loads(Path(__file__).with_name("reinforced-column.json").read_text())
column = fibrecast.design_column(
    request | {"code": "cnr-dt-200-r1", "with_bending": True, "plies": 2}
)

concrete = fibrecast.to_structuralcodes(column)
fyk_mpa = request["fyk_mpa"]
steel = ReinforcementEC2_2004(fyk=fyk_mpa, Es=200_000, ftk=fyk_mpa, epsuk=0.05)
geometry = add_reinforcement_circle(
    CircularGeometry(request["diameter_mm"], concrete, n_points=72),
    center=(0, 0),
    radius=BAR_CIRCLE_RADIUS_MM,
    diameter=request["bar_diameter_mm"],
    material=steel,
    n=request["bar_count"],
)
diagram = BeamSection(geometry).section_calculator.calculate_nm_interaction_domain()

# structuralcodes takes tension as positive.
points = [(-n / 1e3, abs(m) / 1e6) for n, m in zip(diagram.n, diagram.m_y, strict=True)]
print("N (kN)  M (kNm)")
for axial_kn, moment_knm in points:
    print(f"{axial_kn:6.0f}  {moment_knm:7.1f}")
