"""ACI 440.2R-17: confinement (section 12.1) and the strengthening limit (eq. 9.2)."""

from math import hypot, sqrt

from fibrecast.materials.frp import mechanics
from fibrecast.materials.frp.codes.base import (
    ADD_JACKET,
    ECO,
    MAX_FRP_STRAIN,
    MAX_STEEL_STRESS_MPA,
    Code,
    Confinement,
    Loads,
    Member,
    Unwrapped,
    Wrapped,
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
    cite_own_rule,
)
from fibrecast.materials.frp.codes.factors import ACI_STRAIN_EFFICIENCY
from fibrecast.materials.frp.codes.section import RectangleLimits, Section

CONFINEMENT = Clause("section 12.1", "secondary")
BENDING = Clause("axial load with bending", "secondary")
STRENGTHENING = Clause("eq. 9.2", "secondary")

PSI_F = 0.95
MIN_CONFINEMENT_RATIO = 0.08
MAX_ECU = 0.01
MAX_FC_MPA = 70
# An own rule for a factored load alone. Eq. 9.2 is stricter the smaller the live load is.
ASSUMED_LIVE_TO_DEAD_RATIO = 1 / 4

# The strength reduction factor and the allowance for accidental eccentricity.
TIED_FACTORS = (
    Factor("phi", "Strength reduction factor, ties", "φ", 0.65, CONFINEMENT),
    Factor("eccentricity_factor", "Allowance for eccentricity, ties", "ξ", 0.80, CONFINEMENT),
)
SPIRAL_FACTORS = (
    Factor("phi", "Strength reduction factor, spiral", "φ", 0.75, CONFINEMENT),
    Factor("eccentricity_factor", "Allowance for eccentricity, spiral", "ξ", 0.85, CONFINEMENT),
)

STRENGTH = Equation("fc_mpa", "Specified strength of the concrete", "f'c", "MPa", "{fck}", DERIVED)
DIAGONAL = Equation(
    "equivalent_diameter_mm", "Equivalent diameter", "D", "mm", "√({b}^2 + {h}^2)", CONFINEMENT
)
AREA_RATIO = Equation(
    "effective_area_ratio",
    "Effectively confined fraction",
    "Ae/Ac",
    "",
    "(1 − ({b} / {h} × ({h} − 2 × {r})^2 + {h} / {b} × ({b} − 2 × {r})^2) / (3 × {Ag}) − {ρg})"
    " / (1 − {ρg})",
    CONFINEMENT,
)
KA = Equation("ka", "Shape factor for strength", "κa", "", "{Ae/Ac} × ({b} / {h})^2", CONFINEMENT)
KB = Equation("kb", "Shape factor for strain", "κb", "", "{Ae/Ac} × √({h} / {b})", CONFINEMENT)
CIRCLE_KA, CIRCLE_KB = KA._replace(formula="1"), KB._replace(formula="1")
FRP_STRAIN = Equation(
    "frp_strain", "Effective strain of the FRP", "εfe", "", "{κε} × {CE} × {εfk}", CONFINEMENT
)
BENDING_FRP_STRAIN = FRP_STRAIN._replace(formula="min({κε} × {CE} × {εfk}, 0.004)", clause=BENDING)
PRESSURE = Equation(
    "pressure_mpa", "Confining pressure", "fl", "MPa", "2 × {Ef} × {tf} × {εfe} / {D}", CONFINEMENT
)
FCC = Equation(
    "fcc_mpa",
    "Nominal confined strength",
    "f'cc",
    "MPa",
    "{f'c} + {ψf} × 3.3 × {κa} × {fl}",
    CONFINEMENT,
)
ECU = Equation(
    "ecu",
    "Ultimate strain",
    "εccu",
    "",
    "{εco} × (1.5 + 12 × {κb} × {fl} / {f'c} × ({εfe} / {εco})^0.45)",
    CONFINEMENT,
)
UNCAPPED_FCC = FCC._replace(
    name="fcc_before_cap_mpa", title="Confined strength before the strain cap", symbol="f'cc,0"
)
UNCAPPED_ECU = ECU._replace(
    name="ecu_before_cap", title="Ultimate strain before its cap", symbol="εccu,0"
)
CAPPED_ECU = ECU._replace(formula="min({εccu,0}, 0.01)")
CAPPED_FCC = FCC._replace(
    formula="{f'c} + ({f'cc,0} − {f'c}) × {εccu} / {εccu,0}",
    clause=cite_own_rule("the stress at the strain cap"),
)
LOAD = Equation(
    "combined_load_kn",
    "Factored load",
    "Nc",
    "kN",
    "max(1.2 × {DL} + 1.6 × {LL}, 1.4 × {DL})",
    Clause("ACI 318; 1.4 DL is an own rule", "secondary"),
)
STEEL_STRESS = Equation(
    "steel_stress_mpa", "Stress in the bars", "fy", "MPa", "min({fyk}, 550)", cite_own_rule()
)
UNWRAPPED_CAPACITY = Equation(
    "unstrengthened_capacity_kn",
    "Axial capacity without the wrap, φPn",
    "NR0",
    "kN",
    "{ξ} × {φ} × (0.85 × {f'c} × ({Ag} − {As}) + {fy} × {As}) / 1000",
    CONFINEMENT,
)
WRAPPED_CAPACITY = Equation(
    "capacity_kn",
    "Axial capacity with the wrap, φPn",
    "NR",
    "kN",
    UNWRAPPED_CAPACITY.formula.replace("{f'c}", "{f'cc}"),
    CONFINEMENT,
)
RESIDUAL_LOAD = Equation(
    "load_without_frp_kn",
    "Load to carry if the FRP is lost",
    "Na",
    "kN",
    "1.1 × {DL} + 0.75 × {LL}",
    STRENGTHENING,
)
SUSTAINED_RESIDUAL_LOAD = RESIDUAL_LOAD._replace(formula="1.1 × {DL} + 1.0 × {LL}")
UNSPLIT = cite_own_rule("eq. 9.2 with a live load of a quarter of the dead load")
UNSPLIT_RESIDUAL_LOAD = RESIDUAL_LOAD._replace(
    formula="(1.1 + 0.75 / 4) / (1.2 + 1.6 / 4) × {NEd}", clause=UNSPLIT
)
SUSTAINED_UNSPLIT_RESIDUAL_LOAD = RESIDUAL_LOAD._replace(
    formula="(1.1 + 1.0 / 4) / (1.2 + 1.6 / 4) × {NEd}", clause=UNSPLIT
)

FULL_WRAP_RULE = Rule("full_wrap", "clear spacing in mm (full wraps only)", "≤", CONFINEMENT)
CONFINEMENT_RULE = define_confinement_rule("fl/f'c", "≥", CONFINEMENT)
STRENGTH_RULE = Rule("concrete_strength", "f'c in MPa", "≤", cite_own_rule(), "fck_mpa", ADD_JACKET)
FRP_STRAIN_CAP = Rule("frp_strain_cap", "εfe", "≤", BENDING)
ECU_CAP = Rule("strain_cap", "εccu", "≤", CONFINEMENT)
STRENGTHENING_RULE = define_strengthening_rule("Na in kN", STRENGTHENING)


class Aci440(Code):
    """Nominal strengths, with a strength reduction factor on the member."""

    identifier = "aci-440.2r-17"
    name = "ACI 440.2R-17"
    short_name = "ACI"
    clause = CONFINEMENT.reference
    strength_kind = "nominal"
    factor_names = ("aci_ce",)
    member_factor_names = ()
    constants = (
        Factor("strain_efficiency", "Strain efficiency", "κε", ACI_STRAIN_EFFICIENCY, CONFINEMENT),
        Factor("psi_f", "Reduction factor of the FRP", "ψf", PSI_F, CONFINEMENT),
        Factor("eco", "Strain at the unconfined peak", "εco", ECO, cite_own_rule()),
    )
    rectangle_limits = RectangleLimits(
        1.5, Clause("section 12.1; the sources give h/b ≤ 1.5 or 2", "secondary")
    )

    def compute_concrete_strength(self, calculation: Calculation, member: Member) -> float:
        return calculation.record(STRENGTH, member.fck_mpa)

    def confine(
        self, calculation: Calculation, member: Member, wrap: mechanics.Wrap, concrete_mpa: float
    ) -> Confinement:
        diameter_mm, area_ratio, ka, kb = _compute_shape_factors(calculation, member.section)
        strain = ACI_STRAIN_EFFICIENCY * member.factors["aci_ce"] * member.guaranteed_strain
        if member.with_bending:
            strain = calculation.cap(FRP_STRAIN_CAP, strain, MAX_FRP_STRAIN)
        calculation.record(BENDING_FRP_STRAIN if member.with_bending else FRP_STRAIN, strain)
        pressure_mpa = float(
            mechanics.compute_pressure_mpa(wrap._replace(diameter_mm=diameter_mm), strain)
        )
        ratio = calculation.record(PRESSURE, pressure_mpa) / concrete_mpa
        if wrap.clear_spacing_mm:
            calculation.check(FULL_WRAP_RULE, float(wrap.clear_spacing_mm), 0)
        calculation.check(CONFINEMENT_RULE, ratio, MIN_CONFINEMENT_RATIO)
        calculation.check(STRENGTH_RULE, concrete_mpa, MAX_FC_MPA)

        fcc = concrete_mpa * (1 + PSI_F * mechanics.compute_lam_teng_strength_gain(ka * ratio))
        uncapped_ecu = ECO * (
            1.5 + mechanics.compute_lam_teng_strain_gain(kb * ratio, strain / ECO)
        )
        ecu = calculation.cap(ECU_CAP, uncapped_ecu, MAX_ECU)
        if ecu < uncapped_ecu:
            calculation.record(UNCAPPED_FCC, fcc)
            calculation.record(UNCAPPED_ECU, uncapped_ecu)
            calculation.record(CAPPED_ECU, ecu)
            slope_mpa = (fcc - concrete_mpa) / uncapped_ecu
            fcc = calculation.record(CAPPED_FCC, concrete_mpa + slope_mpa * ecu)
        else:
            calculation.record(FCC, fcc)
            calculation.record(ECU, ecu)
        return Confinement(fcc, ecu, strain, pressure_mpa, area_ratio)

    def combine_loads(self, calculation: Calculation, dead_kn: float, live_kn: float) -> float:
        return calculation.record(LOAD, max(1.2 * dead_kn + 1.6 * live_kn, 1.4 * dead_kn))

    def get_member_constants(self, member: Member) -> tuple[Factor, ...]:
        return SPIRAL_FACTORS if member.has_spiral else TIED_FACTORS

    def assess_unwrapped(self, calculation: Calculation, member: Member) -> Unwrapped:
        concrete_mpa = self.compute_concrete_strength(calculation, member)
        steel_mpa = calculation.record(STEEL_STRESS, min(member.fyk_mpa, MAX_STEEL_STRESS_MPA))
        capacity_kn = self._compute_capacity_kn(member, concrete_mpa, steel_mpa)
        return Unwrapped(
            concrete_mpa, steel_mpa, calculation.record(UNWRAPPED_CAPACITY, capacity_kn)
        )

    def assess_wrapped(
        self, calculation: Calculation, member: Member, unwrapped: Unwrapped, fcc_mpa: float
    ) -> Wrapped:
        capacity_kn = self._compute_capacity_kn(member, fcc_mpa, unwrapped.steel_mpa)
        return Wrapped(fcc_mpa, calculation.record(WRAPPED_CAPACITY, capacity_kn))

    def check_strengthening(
        self, calculation: Calculation, member: Member, unwrapped: Unwrapped, loads: Loads
    ) -> None:
        is_sustained = loads.is_live_sustained
        if loads.dead_kn is None or loads.live_kn is None:
            dead_kn = loads.design_kn / (1.2 + 1.6 * ASSUMED_LIVE_TO_DEAD_RATIO)
            live_kn = ASSUMED_LIVE_TO_DEAD_RATIO * dead_kn
            equation = SUSTAINED_UNSPLIT_RESIDUAL_LOAD if is_sustained else UNSPLIT_RESIDUAL_LOAD
        else:
            dead_kn, live_kn = loads.dead_kn, loads.live_kn
            equation = SUSTAINED_RESIDUAL_LOAD if is_sustained else RESIDUAL_LOAD
        load_kn = 1.1 * dead_kn + (1.0 if is_sustained else 0.75) * live_kn
        calculation.record(equation, load_kn)
        calculation.check(STRENGTHENING_RULE, load_kn, unwrapped.capacity_kn)

    def _compute_capacity_kn(self, member: Member, concrete_mpa: float, steel_mpa: float) -> float:
        phi, eccentricity = self.get_member_constants(member)
        gross_mm2, steel_mm2 = member.section.gross_area_mm2, member.section.steel_area_mm2
        nominal_n = 0.85 * concrete_mpa * (gross_mm2 - steel_mm2) + steel_mpa * steel_mm2
        return eccentricity.value * phi.value * nominal_n / 1000


def _compute_shape_factors(
    calculation: Calculation, section: Section
) -> tuple[float, float, float, float]:
    """Return the equivalent diameter in mm, Ae/Ac, κa and κb."""
    b, h = section.short_side_mm, section.long_side_mm
    if section.is_circular:
        return b, 1.0, calculation.record(CIRCLE_KA, 1.0), calculation.record(CIRCLE_KB, 1.0)
    diameter_mm = calculation.record(DIAGONAL, hypot(b, h))
    flat_b, flat_h = section.flat_sides_mm
    unconfined = (b / h * flat_h**2 + h / b * flat_b**2) / (3 * section.gross_area_mm2)
    area_ratio = (1 - unconfined - section.steel_ratio) / (1 - section.steel_ratio)
    calculation.record(AREA_RATIO, area_ratio)
    ka = calculation.record(KA, area_ratio * (b / h) ** 2)
    return diameter_mm, area_ratio, ka, calculation.record(KB, area_ratio * sqrt(h / b))
