"""The bending resistance of a fibre-concrete slab without bars, in structuralcodes."""

from structuralcodes.geometry import RectangularGeometry
from structuralcodes.sections import BeamSection

import fibrecast

WIDTH_MM, DEPTH_MM = 1000, 200
# fR1 and fR3 of six beams: an illustration, not test results.
STRENGTHS_MPA = (4.6, 4.4), (5.1, 4.7), (4.2, 3.9), (4.9, 4.8), (5.4, 5.0), (4.5, 4.1)

beams = [{"fr1_mpa": fr1, "fr3_mpa": fr3} for fr1, fr3 in STRENGTHS_MPA]
law_factors = {"characteristic_length_mm": DEPTH_MM, "fck_mpa": 35}
series = fibrecast.characterise({"beams": beams, "law_factors": law_factors})

concrete = fibrecast.to_structuralcodes(series, law="rigid_plastic")
section = BeamSection(RectangularGeometry(WIDTH_MM, DEPTH_MM, concrete))
resistance_knm = abs(section.section_calculator.calculate_bending_strength().m_y) / 1e6

fftud_mpa = series["tensile_laws"]["rigid_plastic"][-1]["design_mpa"]
upper_bound_knm = fftud_mpa * WIDTH_MM * DEPTH_MM**2 / 2 / 1e6
print(f"MRd = {resistance_knm:.1f} kNm/m; fFtud b h²/2 = {upper_bound_knm:.1f} kNm/m")
