"""The interface of a design code, and the rules that CNR-DT 200 and fib Bulletin 14 share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar, Literal, NamedTuple

from fibrecast.materials.frp.codes.calculation import (
    Calculation,
    Clause,
    Equation,
    Factor,
    Rule,
    cite_own_rule,
)
from fibrecast.materials.frp.codes.section import RectangleLimits, Section
from fibrecast.materials.frp.mechanics import Wrap

CodeIdentifier = Literal["aci-440.2r-17", "cnr-dt-200-r1", "fib-14"]
StrengthKind = Literal["nominal", "design", "design before gamma_rd"]

ECO = 0.002  # The strain at the peak of plain concrete, in the equations of ACI and fib.
MAX_FRP_STRAIN = 0.004  # With bending for ACI and fib, and always for CNR.
MAX_STEEL_STRESS_MPA = 550

ADD_PLIES = "Use more plies or a stiffer sheet"
ADD_JACKET = "Reduce the load, or enlarge the section with a concrete or steel jacket"

CONCRETE_DESIGN_STRENGTH = Equation(
    "fcd_mpa",
    "Design strength of the concrete",
    "fcd",
    "MPa",
    "{αcc} × {fck} / {γc}",
    Clause("EN 1992-1-1, eq. 3.15", "secondary"),
)
EUROCODE_LOAD = Equation(
    "combined_load_kn",
    "Factored load",
    "Nc",
    "kN",
    "1.35 × {DL} + 1.5 × {LL}",
    cite_own_rule("after EN 1990"),
)


class Loads(NamedTuple):
    """The design load, and the unfactored loads if they are known."""

    design_kn: float
    dead_kn: float | None
    live_kn: float | None
    is_live_sustained: bool


class Member(NamedTuple):
    """What a code reads of a column and its sheet. A strength that is not known is 0."""

    section: Section
    fck_mpa: float
    fcm_mpa: float
    guaranteed_strain: float
    with_bending: bool
    factors: Mapping[str, float]
    fyk_mpa: float = 0.0
    fym_mpa: float = 0.0
    has_spiral: bool = False


class Confinement(NamedTuple):
    """The result of a code's equations. It counts only if every check has passed."""

    fcc_mpa: float
    ecu: float
    frp_strain: float
    pressure_mpa: float
    effective_area_ratio: float


class Unwrapped(NamedTuple):
    """The strengths of the existing column on the code's basis, and its capacity."""

    concrete_mpa: float
    steel_mpa: float
    capacity_kn: float


class Wrapped(NamedTuple):
    """The capacity of the wrapped column, and the concrete stress that it rests on."""

    concrete_mpa: float
    capacity_kn: float


class Code(ABC):
    """One design code. Each method records its steps and checks in `calculation`."""

    identifier: ClassVar[CodeIdentifier]
    name: ClassVar[str]
    short_name: ClassVar[str]
    clause: ClassVar[str]
    strength_kind: ClassVar[StrengthKind]
    # The request fields that hold the factors of the material, and those of the member.
    factor_names: ClassVar[tuple[str, ...]]
    member_factor_names: ClassVar[tuple[str, ...]]
    constants: ClassVar[tuple[Factor, ...]]
    rectangle_limits: ClassVar[RectangleLimits]
    accepts_mean_strength: ClassVar[bool] = False

    @abstractmethod
    def compute_concrete_strength(self, calculation: Calculation, member: Member) -> float:
        """Return the unconfined strength in MPa on the code's basis: f'c or fcd."""

    @abstractmethod
    def confine(
        self, calculation: Calculation, member: Member, wrap: Wrap, concrete_mpa: float
    ) -> Confinement:
        """Apply the confinement equations to concrete of unconfined strength `concrete_mpa`."""

    @abstractmethod
    def combine_loads(self, calculation: Calculation, dead_kn: float, live_kn: float) -> float:
        """Return the factored load in kN."""

    @abstractmethod
    def assess_unwrapped(self, calculation: Calculation, member: Member) -> Unwrapped:
        """Return the strengths and the axial capacity of the existing column."""

    @abstractmethod
    def assess_wrapped(
        self, calculation: Calculation, member: Member, unwrapped: Unwrapped, fcc_mpa: float
    ) -> Wrapped:
        """Return the axial capacity with confined strength `fcc_mpa`."""

    @abstractmethod
    def check_strengthening(
        self, calculation: Calculation, member: Member, unwrapped: Unwrapped, loads: Loads
    ) -> None:
        """Check how far the column may rely on the FRP."""

    def get_member_constants(self, member: Member) -> tuple[Factor, ...]:
        """Return the fixed factors of the capacity equation."""
        return ()

    def check_gain(self, calculation: Calculation, member: Member, result: Confinement) -> None:
        """Check any further condition under which a member gains capacity."""
        return

    def limit_plain_strength(
        self, calculation: Calculation, member: Member, concrete_mpa: float, fcc_mpa: float
    ) -> float:
        """Return `fcc_mpa` after any limit on the gain of a section without bars."""
        return fcc_mpa


class EurocodeBasedCode(Code, ABC):
    """A code with partial factors on the materials, and the loads of the Eurocodes."""

    DEAD_LOAD_FACTOR = 1.35
    LIVE_LOAD_FACTOR = 1.5

    def compute_concrete_strength(self, calculation: Calculation, member: Member) -> float:
        return calculation.record(CONCRETE_DESIGN_STRENGTH, compute_fcd_mpa(member, member.fck_mpa))

    def combine_loads(self, calculation: Calculation, dead_kn: float, live_kn: float) -> float:
        load_kn = self.DEAD_LOAD_FACTOR * dead_kn + self.LIVE_LOAD_FACTOR * live_kn
        return calculation.record(EUROCODE_LOAD, load_kn)


def compute_fcd_mpa(member: Member, strength_mpa: float) -> float:
    """Return αcc × `strength_mpa` / γc."""
    return member.factors["alpha_cc"] * strength_mpa / member.factors["gamma_c"]


def define_confinement_rule(quantity: str, sign: Literal[">", "≥"], clause: Clause) -> Rule:
    """Return the rule for the minimum confinement ratio of a code."""
    return Rule("min_confinement", quantity, sign, clause, "ply_thickness_mm", ADD_PLIES)


def define_strengthening_rule(quantity: str, clause: Clause) -> Rule:
    """Return the rule that limits how far a column may rely on the FRP."""
    return Rule("strengthening_limit", quantity, "≤", clause, None, ADD_JACKET)
