"""CNR-DT 200 R1/2013: confinement by hoop fibres (4.5), and existing members (3.3.3, 3.3.4)."""

from math import sqrt

from fibrecast.materials.frp import mechanics
from fibrecast.materials.frp.codes.base import (
    CONCRETE_DESIGN_STRENGTH,
    MAX_FRP_STRAIN,
    MAX_STEEL_STRESS_MPA,
    Confinement,
    EurocodeBasedCode,
    Loads,
    Member,
    Unwrapped,
    Wrapped,
    compute_fcd_mpa,
    define_confinement_rule,
    define_strengthening_rule,
)
from fibrecast.materials.frp.codes.calculation import (
    DERIVED,
    Calculation,
    Clause,
    Equation,
    Factor,
    Rule,
)
from fibrecast.materials.frp.codes.section import RectangleLimits, Section


def _cite(reference: str) -> Clause:
    return Clause(reference, "primary")


GAMMA_RD = 1.1
MIN_CONFINEMENT_RATIO = 0.05
MAX_SPACING_RATIO = 0.5
MAX_CAPACITY_RATIO = 1.5

GAIN_CLAUSE = _cite("3.3.4(2)")
MEAN_FCD = CONCRETE_DESIGN_STRENGTH._replace(
    formula="{αcc} × {fcm} / ({FC} × {γc})", clause=_cite("3.3.3(3) and (6), with αcc and γc")
)
LOWER_FCD = CONCRETE_DESIGN_STRENGTH._replace(
    formula="{αcc} × min({fck}, {fcm} / {FC}) / {γc}",
    clause=Clause("3.3.3(3) and (6); the lower of the two is an own rule", "own rule"),
)
CHARACTERISTIC_FCD = CONCRETE_DESIGN_STRENGTH._replace(
    clause=Clause("3.3.3 takes a tested mean; without one, fck is an own rule", "own rule")
)
CHARACTERISTIC_FYD = Equation(
    "steel_stress_mpa",
    "Design stress in the bars",
    "fyd",
    "MPa",
    "min({fyk} / {γs}, 550)",
    Clause("3.3.3 takes a tested mean; without one, fyk is an own rule", "own rule"),
)
MEAN_FYD = CHARACTERISTIC_FYD._replace(
    formula="min({fym} / ({FC} × {γs}), 550)", clause=_cite("3.3.3(3) and (6), with γs")
)
LOWER_FYD = CHARACTERISTIC_FYD._replace(
    formula="min(min({fyk}, {fym} / {FC}) / {γs}, 550)", clause=LOWER_FCD.clause
)
CIRCLE_FRP_RATIO = Equation(
    "frp_ratio", "Volumetric ratio of the FRP", "ρf", "", "4 × {tf} / {D}", _cite("eq. 4.38")
)
RECTANGLE_FRP_RATIO = CIRCLE_FRP_RATIO._replace(
    formula="2 × {tf} × ({b} + {h}) / ({b} × {h})", clause=_cite("eq. 4.39")
)
KH = Equation(
    "effective_area_ratio",
    "Horizontal efficiency",
    "kH",
    "",
    "1 − (({b} − 2 × {r})^2 + ({h} − 2 × {r})^2) / (3 × {Ag})",
    _cite("eq. 4.40"),
)
CIRCLE_KH = KH._replace(formula="1", clause=_cite("4.5.2"))
FRP_STRAIN = Equation(
    "frp_strain",
    "Reduced design strain of the FRP",
    "εfd,rid",
    "",
    "min({ηa} × {εfk} / {γf}, 0.004)",
    _cite("eq. 4.37"),
)
PRESSURE = Equation(
    "pressure_mpa",
    "Effective confining pressure",
    "fl,eff",
    "MPa",
    "{kH} × 0.5 × {ρf} × {Ef} × {εfd,rid}",
    _cite("eqs. 4.32 to 4.34"),
)
FCCD = Equation(
    "fccd_mpa",
    "Confined design strength, before γRd",
    "fccd",
    "MPa",
    "{fcd} × (1 + 2.6 × ({fl,eff} / {fcd})^(2 / 3))",
    _cite("eq. 4.31"),
)
FRP_STRAIN_FOR_ECU = Equation(
    "frp_strain_for_ecu",
    "Strain of the FRP, for the ultimate strain",
    "εfd,u",
    "",
    "min({ηa} × {εfk} / {γf}, 0.6 × {εfk})",
    _cite("eq. 4.42"),
)
PRESSURE_FOR_ECU = PRESSURE._replace(
    name="pressure_for_ecu_mpa",
    title="Pressure, for the ultimate strain",
    symbol="fl,u",
    formula=PRESSURE.formula.replace("εfd,rid", "εfd,u"),
)
ECU = Equation(
    "ecu", "Ultimate strain", "εccu", "", "0.0035 + 0.015 × √({fl,u} / {fcd})", _cite("eq. 4.41")
)
UNWRAPPED_CAPACITY = Equation(
    "unstrengthened_capacity_kn",
    "Axial capacity without the wrap",
    "NR0",
    "kN",
    "({Ag} × {fcd} + {As} × {fyd}) / 1000",
    Clause("eq. 4.30 without confinement", "derived"),
)
UNCAPPED_CAPACITY = Equation(
    "capacity_before_cap_kn",
    "Confined capacity",
    "NRcc,d",
    "kN",
    "({Ag} × {fccd} / {γRd} + {As} × {fyd}) / 1000",
    _cite("eq. 4.30"),
)
WRAPPED_CAPACITY = Equation(
    "capacity_kn",
    "Axial capacity with the wrap",
    "NR",
    "kN",
    "min({NRcc,d}, 1.5 × {NR0})",
    GAIN_CLAUSE,
)
PLAIN_CAPACITY = WRAPPED_CAPACITY._replace(name="concrete_resistance_kn")
CONCRETE_STRESS = Equation(
    "concrete_stress_mpa",
    "Concrete stress at that capacity",
    "σc",
    "MPa",
    "(1000 × {NR} − {As} × {fyd}) / {Ag}",
    DERIVED,
)

CONFINEMENT_RULE = define_confinement_rule("fl,eff/fcd", ">", _cite("section 4.5.2"))
SPACING_RULE = Rule("strip_spacing", "clear spacing/D", "≤", _cite("section 4.5.2"))
FRP_STRAIN_CAP = Rule("frp_strain_cap", "εfd,rid", "≤", FRP_STRAIN.clause)
GAIN_CAP = Rule("gain_cap", "capacity / unstrengthened capacity", "≤", GAIN_CLAUSE)
STRENGTHENING_RULE = define_strengthening_rule("NEd/NR0", GAIN_CLAUSE)


class Cnr200(EurocodeBasedCode):
    """Design strengths, with a model factor γRd on the confined concrete."""

    identifier = "cnr-dt-200-r1"
    name = "CNR-DT 200 R1/2013"
    short_name = "CNR"
    clause = "eqs. 4.30 to 4.38, 4.41 and 4.42"
    strength_kind = "design before gamma_rd"
    factor_names = ("gamma_c", "alpha_cc", "cnr_confidence_factor", "cnr_eta_a", "cnr_gamma_f")
    member_factor_names = ("gamma_s",)
    constants = (Factor("gamma_rd", "Model factor", "γRd", GAMMA_RD, _cite("Table 3-1")),)
    rectangle_limits = RectangleLimits(2, _cite("section 4.5.2"), _cite("4.8.2.2"))
    accepts_mean_strength = True

    def compute_concrete_strength(self, calculation: Calculation, member: Member) -> float:
        strength_mpa = _select_strength_mpa(member, member.fck_mpa, member.fcm_mpa)
        equation = LOWER_FCD if member.fck_mpa else MEAN_FCD
        return calculation.record(
            equation if member.fcm_mpa else CHARACTERISTIC_FCD,
            compute_fcd_mpa(member, strength_mpa),
        )

    def confine(
        self, calculation: Calculation, member: Member, wrap: mechanics.Wrap, concrete_mpa: float
    ) -> Confinement:
        area_ratio, frp_ratio = _compute_shape_factors(calculation, member.section, wrap)
        efficiency = area_ratio * float(mechanics.compute_arching(wrap))
        stiffness_mpa = efficiency * 0.5 * frp_ratio * float(wrap.modulus_mpa)
        guaranteed_strain, factors = member.guaranteed_strain, member.factors
        design_strain = factors["cnr_eta_a"] * guaranteed_strain / factors["cnr_gamma_f"]

        strain = calculation.cap(FRP_STRAIN_CAP, design_strain, MAX_FRP_STRAIN)
        calculation.record(FRP_STRAIN, strain)
        pressure_mpa = calculation.record(PRESSURE, stiffness_mpa * strain)
        ratio = pressure_mpa / concrete_mpa
        calculation.check(CONFINEMENT_RULE, ratio, MIN_CONFINEMENT_RATIO)
        if spacing_ratio := float(wrap.clear_spacing_mm / wrap.diameter_mm):
            calculation.check(SPACING_RULE, spacing_ratio, MAX_SPACING_RATIO)
        fccd = calculation.record(FCCD, concrete_mpa * (1 + 2.6 * ratio ** (2 / 3)))

        # The cap of 0.004 does not apply to the ultimate strain.
        ultimate_strain = min(design_strain, 0.6 * guaranteed_strain)
        calculation.record(FRP_STRAIN_FOR_ECU, ultimate_strain)
        ultimate_mpa = calculation.record(PRESSURE_FOR_ECU, stiffness_mpa * ultimate_strain)
        ecu = calculation.record(ECU, 0.0035 + 0.015 * sqrt(ultimate_mpa / concrete_mpa))
        return Confinement(fccd, ecu, strain, pressure_mpa, area_ratio)

    def assess_unwrapped(self, calculation: Calculation, member: Member) -> Unwrapped:
        concrete_mpa = self.compute_concrete_strength(calculation, member)
        yield_mpa = _select_strength_mpa(member, member.fyk_mpa, member.fym_mpa)
        equation = LOWER_FYD if member.fyk_mpa else MEAN_FYD
        steel_mpa = calculation.record(
            equation if member.fym_mpa else CHARACTERISTIC_FYD,
            min(yield_mpa / member.factors["gamma_s"], MAX_STEEL_STRESS_MPA),
        )
        capacity_kn = _compute_capacity_kn(member.section, concrete_mpa, steel_mpa)
        return Unwrapped(
            concrete_mpa, steel_mpa, calculation.record(UNWRAPPED_CAPACITY, capacity_kn)
        )

    def assess_wrapped(
        self, calculation: Calculation, member: Member, unwrapped: Unwrapped, fcc_mpa: float
    ) -> Wrapped:
        wrapped = _cap_capacity(calculation, member.section, unwrapped, fcc_mpa)
        calculation.record(WRAPPED_CAPACITY, wrapped.capacity_kn)
        calculation.record(CONCRETE_STRESS, wrapped.concrete_mpa)
        return wrapped

    def limit_plain_strength(
        self, calculation: Calculation, member: Member, concrete_mpa: float, fcc_mpa: float
    ) -> float:
        capacity_kn = _compute_capacity_kn(member.section, concrete_mpa, 0.0)
        unwrapped = Unwrapped(concrete_mpa, 0.0, capacity_kn)
        wrapped = _cap_capacity(calculation, member.section, unwrapped, fcc_mpa)
        calculation.record(PLAIN_CAPACITY, wrapped.capacity_kn)
        return GAMMA_RD * wrapped.concrete_mpa

    def check_strengthening(
        self, calculation: Calculation, member: Member, unwrapped: Unwrapped, loads: Loads
    ) -> None:
        ratio = loads.design_kn / unwrapped.capacity_kn
        calculation.check(STRENGTHENING_RULE, ratio, MAX_CAPACITY_RATIO)


def _select_strength_mpa(member: Member, characteristic_mpa: float, mean_mpa: float) -> float:
    """Return the lower of the known values among `characteristic_mpa` and `mean_mpa` / FC."""
    candidates = characteristic_mpa, mean_mpa / member.factors["cnr_confidence_factor"]
    return min(filter(None, candidates))


def _compute_shape_factors(
    calculation: Calculation, section: Section, wrap: mechanics.Wrap
) -> tuple[float, float]:
    """Return kH and ρf. For strips, ρf includes the covered fraction of the height."""
    b, h = section.short_side_mm, section.long_side_mm
    frp_ratio = float(2 * wrap.thickness_mm * (b + h) / (b * h) * mechanics.compute_coverage(wrap))
    if section.is_circular:
        return calculation.record(CIRCLE_KH, 1.0), calculation.record(CIRCLE_FRP_RATIO, frp_ratio)
    area_ratio = calculation.record(KH, 1 - section.unconfined_area_mm2 / section.gross_area_mm2)
    return area_ratio, calculation.record(RECTANGLE_FRP_RATIO, frp_ratio)


def _compute_capacity_kn(section: Section, concrete_mpa: float, steel_mpa: float) -> float:
    return (section.gross_area_mm2 * concrete_mpa + section.steel_area_mm2 * steel_mpa) / 1000


def _cap_capacity(
    calculation: Calculation, section: Section, unwrapped: Unwrapped, fccd_mpa: float
) -> Wrapped:
    """Apply eq. 4.30, then the limit of 50% on the gain in capacity."""
    uncapped_kn = _compute_capacity_kn(section, fccd_mpa / GAMMA_RD, unwrapped.steel_mpa)
    calculation.record(UNCAPPED_CAPACITY, uncapped_kn)
    ratio = calculation.cap(GAIN_CAP, uncapped_kn / unwrapped.capacity_kn, MAX_CAPACITY_RATIO)
    capacity_kn = ratio * unwrapped.capacity_kn
    concrete_n = 1000 * capacity_kn - section.steel_area_mm2 * unwrapped.steel_mpa
    return Wrapped(concrete_n / section.gross_area_mm2, capacity_kn)
