"""fib Bulletin 14: confinement (6.2.5.2, 6.3.2) and the capacity of a member (6.3.3)."""

from math import sqrt

from fibrecast.materials.frp import curve, mechanics
from fibrecast.materials.frp.codes.base import (
    ECO,
    MAX_FRP_STRAIN,
    Confinement,
    EurocodeBasedCode,
    Loads,
    Member,
    Unwrapped,
    Wrapped,
    define_confinement_rule,
    define_strengthening_rule,
)
from fibrecast.materials.frp.codes.calculation import (
    Calculation,
    Clause,
    Equation,
    Factor,
    Rule,
    cite_own_rule,
)
from fibrecast.materials.frp.codes.section import RectangleLimits

# Eq. 6-16 gives no gain up to this ratio, where 0.2 + 3 √x = 1.
MIN_GAIN_RATIO = (0.8 / 3) ** 2
# Eq. 6-16 has no upper bound. At this ratio it gives 3.2 fcd; the bundled tests reach 3.5 fco.
MAX_CONFINEMENT_RATIO = 1
MAX_STEEL_STRESS_MPA = 400  # 200 GPa at the strain εco, where unconfined concrete fails.

CAPACITY_CLAUSE = Clause("6.3.3; the net area and ξ are own rules", "own rule")
BENDING = cite_own_rule("as ACI's for axial load with bending")

KE = Equation(
    "effective_area_ratio",
    "Confinement effectiveness",
    "ke",
    "",
    "1 − (({b} − 2 × {r})^2 + ({h} − 2 × {r})^2) / (3 × {Ag} × (1 − {ρg}))",
    Clause("eqs. 6-29 to 6-31", "primary"),
)
FRP_STRAIN = Equation(
    "frp_strain",
    "Design hoop strain of the FRP",
    "εju",
    "",
    "{ηe} × {εfk} / {γf}",
    cite_own_rule("γf on the hoop strain"),
)
BENDING_FRP_STRAIN = FRP_STRAIN._replace(formula="min({ηe} × {εfk} / {γf}, 0.004)", clause=BENDING)
CIRCLE_PRESSURE = Equation(
    "pressure_mpa",
    "Confining pressure",
    "fl",
    "MPa",
    "2 × {Ef} × {tf} × {εju} / {D}",
    Clause("eqs. 6-20 and 6-21", "primary"),
)
RECTANGLE_PRESSURE = CIRCLE_PRESSURE._replace(
    formula="{ke} × 2 × {Ef} × {tf} × {εju} / {h}",
    clause=cite_own_rule("the lower pressure of eqs. 6-29 to 6-31"),
)
CAPPED_PRESSURE = CIRCLE_PRESSURE._replace(
    name="capped_pressure_mpa",
    title="Confining pressure that is counted",
    formula="min({fl}, {fck})",
    clause=cite_own_rule(),
)
ELASTIC_MODULUS = Equation(
    "elastic_modulus_mpa",
    "Elastic modulus of the concrete",
    "Ec",
    "MPa",
    "4730 × √({fck})",
    cite_own_rule(),
)
RUPTURE_STRESS = Equation(
    "rupture_stress_mpa",
    "Design stress at rupture",
    "fcu",
    "MPa",
    "{fcd} × (0.2 + 3 × √({fl} / {fck}))",
    Clause("eq. 6-16; the gain on fck, applied to fcd, is an own rule", "own rule"),
)
FCCD = Equation(
    "fccd_mpa",
    "Confined design strength",
    "fccd",
    "MPa",
    "max({fcu}, {fcd})",
    Clause("6.2.5.2", "primary"),
)
ECU = Equation(
    "ecu",
    "Ultimate strain",
    "εcu",
    "",
    "{εco} × (2 + 1.25 × {Ec} / {fck} × {εju} × √({fl} / {fck}))",
    Clause("eqs. 6-17 and 6-18", "primary"),
)
STEEL_STRESS = Equation(
    "steel_stress_mpa",
    "Design stress in the bars",
    "fyd",
    "MPa",
    "min({fyk} / {γs}, 400)",
    cite_own_rule("no more than at a strain of 0.002"),
)
UNWRAPPED_CAPACITY = Equation(
    "unstrengthened_capacity_kn",
    "Axial capacity without the wrap",
    "NR0",
    "kN",
    "{ξ} × ({fcd} × ({Ag} − {As}) + {fyd} × {As}) / 1000",
    CAPACITY_CLAUSE,
)
WRAPPED_CAPACITY = Equation(
    "capacity_kn",
    "Axial capacity with the wrap",
    "NR",
    "kN",
    UNWRAPPED_CAPACITY.formula.replace("{fcd}", "{fccd}"),
    CAPACITY_CLAUSE,
)
ACCIDENTAL_CAPACITY = Equation(
    "capacity_without_frp_kn",
    "Capacity if the FRP is lost, with material factors of 1",
    "NRa",
    "kN",
    "{ξ} × ({αcc} × {fck} × ({Ag} − {As}) + min({fyk}, 400) × {As}) / 1000",
    cite_own_rule("after the accidental check of 3.1.2.5"),
)
RESIDUAL_LOAD = Equation(
    "load_without_frp_kn",
    "Load to carry if the FRP is lost",
    "Na",
    "kN",
    "{DL} + {LL}",
    cite_own_rule("the whole unfactored load"),
)
UNSPLIT_RESIDUAL_LOAD = RESIDUAL_LOAD._replace(
    formula="{NEd} / 1.35", clause=cite_own_rule("as if all of it were dead load")
)

PRESSURE_RULE = Rule("positive_pressure", "fl/fck", ">", cite_own_rule())
PRESSURE_CAP = Rule("pressure_cap", "fl/fck", "≤", CAPPED_PRESSURE.clause)
GAIN_RULE = define_confinement_rule("fl/fck", ">", Clause("eq. 6-16, for any gain", "primary"))
FRP_STRAIN_CAP = Rule("frp_strain_cap", "εju", "≤", BENDING)
STRENGTHENING_RULE = define_strengthening_rule("Na in kN", ACCIDENTAL_CAPACITY.clause)


class Fib14(EurocodeBasedCode):
    """The equations of Spoelstra and Monti, on design strengths."""

    identifier = "fib-14"
    name = "fib Bulletin 14"
    short_name = "fib"
    clause = "eqs. 6-16 to 6-18, 6-20, 6-21 and 6-23"
    strength_kind = "design"
    factor_names = ("gamma_c", "alpha_cc", "fib_gamma_f", "fib_strain_efficiency")
    member_factor_names = ("gamma_s", "fib_eccentricity_factor")
    constants = (Factor("eco", "Strain at the unconfined peak", "εco", ECO, cite_own_rule()),)
    rectangle_limits = RectangleLimits(2, cite_own_rule("as CNR-DT 200 4.5.2"))

    def confine(
        self, calculation: Calculation, member: Member, wrap: mechanics.Wrap, concrete_mpa: float
    ) -> Confinement:
        section, factors, fck = member.section, member.factors, member.fck_mpa
        area_ratio = 1.0
        if not section.is_circular:
            net_area_mm2 = section.gross_area_mm2 - section.steel_area_mm2
            area_ratio = calculation.record(KE, 1 - section.unconfined_area_mm2 / net_area_mm2)
        strain = factors["fib_strain_efficiency"] * member.guaranteed_strain
        strain /= factors["fib_gamma_f"]
        if member.with_bending:
            strain = calculation.cap(FRP_STRAIN_CAP, strain, MAX_FRP_STRAIN)
        calculation.record(BENDING_FRP_STRAIN if member.with_bending else FRP_STRAIN, strain)
        pressure_mpa = area_ratio * float(
            mechanics.compute_pressure_mpa(wrap._replace(diameter_mm=section.long_side_mm), strain)
        )
        equation = CIRCLE_PRESSURE if section.is_circular else RECTANGLE_PRESSURE
        ratio = calculation.record(equation, pressure_mpa) / fck
        if not ratio:
            calculation.check(PRESSURE_RULE, ratio, 0)
        elif ratio > MAX_CONFINEMENT_RATIO:
            ratio = calculation.cap(PRESSURE_CAP, ratio, MAX_CONFINEMENT_RATIO)
            pressure_mpa = calculation.record(CAPPED_PRESSURE, ratio * fck)

        rupture_mpa = calculation.record(RUPTURE_STRESS, concrete_mpa * (0.2 + 3 * sqrt(ratio)))
        fccd = calculation.record(FCCD, max(rupture_mpa, concrete_mpa))
        modulus_mpa = calculation.record(ELASTIC_MODULUS, curve.compute_elastic_modulus_mpa(fck))
        ecu = calculation.record(ECU, ECO * (2 + 1.25 * modulus_mpa / fck * strain * sqrt(ratio)))
        return Confinement(fccd, ecu, strain, pressure_mpa, area_ratio)

    def check_gain(self, calculation: Calculation, member: Member, result: Confinement) -> None:
        calculation.check(GAIN_RULE, result.pressure_mpa / member.fck_mpa, MIN_GAIN_RATIO)

    def assess_unwrapped(self, calculation: Calculation, member: Member) -> Unwrapped:
        concrete_mpa = self.compute_concrete_strength(calculation, member)
        steel_mpa = min(member.fyk_mpa / member.factors["gamma_s"], MAX_STEEL_STRESS_MPA)
        calculation.record(STEEL_STRESS, steel_mpa)
        capacity_kn = _compute_capacity_kn(member, concrete_mpa, steel_mpa)
        return Unwrapped(
            concrete_mpa, steel_mpa, calculation.record(UNWRAPPED_CAPACITY, capacity_kn)
        )

    def assess_wrapped(
        self, calculation: Calculation, member: Member, unwrapped: Unwrapped, fcc_mpa: float
    ) -> Wrapped:
        capacity_kn = _compute_capacity_kn(member, fcc_mpa, unwrapped.steel_mpa)
        return Wrapped(fcc_mpa, calculation.record(WRAPPED_CAPACITY, capacity_kn))

    def check_strengthening(
        self, calculation: Calculation, member: Member, unwrapped: Unwrapped, loads: Loads
    ) -> None:
        concrete_mpa = member.factors["alpha_cc"] * member.fck_mpa
        steel_mpa = min(member.fyk_mpa, MAX_STEEL_STRESS_MPA)
        capacity_kn = _compute_capacity_kn(member, concrete_mpa, steel_mpa)
        calculation.record(ACCIDENTAL_CAPACITY, capacity_kn)
        if loads.dead_kn is None or loads.live_kn is None:
            equation, load_kn = UNSPLIT_RESIDUAL_LOAD, loads.design_kn / self.DEAD_LOAD_FACTOR
        else:
            equation, load_kn = RESIDUAL_LOAD, loads.dead_kn + loads.live_kn
        calculation.check(STRENGTHENING_RULE, calculation.record(equation, load_kn), capacity_kn)


def _compute_capacity_kn(member: Member, concrete_mpa: float, steel_mpa: float) -> float:
    gross_mm2, steel_mm2 = member.section.gross_area_mm2, member.section.steel_area_mm2
    squash_load_n = concrete_mpa * (gross_mm2 - steel_mm2) + steel_mpa * steel_mm2
    return member.factors["fib_eccentricity_factor"] * squash_load_n / 1000
