"""The fewest plies that carry the load by one code, or the check of a provided wrap."""

from bisect import bisect_left
from functools import cached_property
from math import floor
from typing import NamedTuple

from fibrecast.materials.frp.codes.base import Code, Confinement, Loads, Member
from fibrecast.materials.frp.codes.calculation import (
    DERIVED,
    PROVIDED,
    Calculation,
    Check,
    Equation,
    Rule,
    cite_own_rule,
)
from fibrecast.materials.frp.codes.section import record_section
from fibrecast.materials.frp.column.requests import ColumnRequest
from fibrecast.materials.frp.mechanics import Wrap
from fibrecast.materials.frp.requests import MAX_THICKNESS_MM

MAX_SLENDERNESS = 22

SLENDERNESS = Equation("slenderness", "Slenderness", "λ", "", "{l0} / {i}", DERIVED)
COMBINED_LOAD = Equation("design_load_kn", "Design load", "NEd", "kN", "{Nc}", DERIVED)
PROVIDED_LOAD = COMBINED_LOAD._replace(formula="{Nu}", clause=PROVIDED)
LARGER_LOAD = COMBINED_LOAD._replace(formula="max({Nc}, {Nu})", clause=cite_own_rule())
THICKNESS = Equation("frp_thickness_mm", "Thickness of the wrap", "tf", "mm", "{n} × {t}", DERIVED)
NO_GAIN_CAPACITY = Equation(
    "capacity_kn", "Capacity, with no gain from a wrap", "NR", "kN", "{NR0}", DERIVED
)
UTILISATION = Equation("utilisation", "Utilisation", "u", "", "{NEd} / {NR}", DERIVED)

SLENDERNESS_RULE = Rule(
    "slenderness",
    "λ",
    "≤",
    cite_own_rule("after ACI 318"),
    "effective_length_mm",
    "A slender column can buckle before a wrap adds anything. Check it by a second-order analysis",
)
CAPACITY_RULE = Rule(
    "capacity", "NEd/NR", "≤", DERIVED, "plies", "Use more plies or a stiffer sheet"
)
# The limits that more plies can satisfy.
PLY_DEPENDENT_RULES = frozenset({"min_confinement", CAPACITY_RULE.identifier})


class Trial(NamedTuple):
    """The column with one number of plies. `confinement` is None unless the code counts a gain.

    `concrete_mpa` is the concrete stress that `capacity_kn` rests on.
    """

    plies: int
    calculation: Calculation
    confinement: Confinement | None
    concrete_mpa: float
    capacity_kn: float


class Outcome(NamedTuple):
    """What one code concludes. `trial` is the wrap that the steps describe.

    `plies` is the adequate wrap, or None. `failures` are the checks that deny one.
    """

    plies: int | None
    trial: Trial | None
    failures: list[Check]


class ColumnCheck:
    """One column under one code, whose inputs `request.find_missing_input` has accepted."""

    def __init__(self, request: ColumnRequest, code: Code) -> None:
        self.request, self.code = request, code
        resolved = request.resolve_factors(code)
        self.member = member = Member(
            request.build_section(),
            request.fck_mpa or 0.0,
            request.mean_strength_mpa,
            request.guaranteed_rupture_strain,
            request.with_bending,
            {name: factor.value for name, factor in resolved.items()},
            request.fyk_mpa or 0.0,
            request.fym_mpa or 0.0,
            request.transverse_steel == "spiral",
        )
        if not (member.fcm_mpa or member.fym_mpa):
            resolved.pop("cnr_confidence_factor", None)  # It applies only to tested means.
        self.factors = (*resolved.values(), *code.constants, *code.get_member_constants(member))

        self.calculation = calculation = Calculation()
        record_section(calculation, member.section)
        self.slenderness = request.effective_length_mm / member.section.gyration_radius_mm
        calculation.record(SLENDERNESS, self.slenderness)
        calculation.check(SLENDERNESS_RULE, self.slenderness, MAX_SLENDERNESS)
        self.loads = self._combine_loads()
        # The capacity of the section would overstate that of a slender column.
        self.unwrapped = (
            None if calculation.failed_checks else code.assess_unwrapped(calculation, member)
        )
        self._trials: dict[int, Trial] = {}

    @property
    def max_plies(self) -> int:
        """The largest number of plies that a search tries."""
        return min(self.request.max_plies, floor(MAX_THICKNESS_MM / self.request.ply_thickness_mm))

    @cached_property
    def outcome(self) -> Outcome:
        """The result of the search, or of the check if the request has `plies`."""
        if self.unwrapped is None:
            return Outcome(None, None, self.calculation.failed_checks)
        if self.request.plies is not None:
            trial = self.evaluate(self.request.plies)
        elif self.request.with_bending or self.evaluate(0).calculation.failed_checks:
            trial = self._search()
        else:
            trial = self.evaluate(0)
        failures = trial.calculation.failed_checks
        if self.request.with_bending:
            return Outcome(None, trial, _select_causes(failures))
        if not failures:
            return Outcome(trial.plies, trial, [])
        if self.evaluate(0).calculation.failed_checks:
            return Outcome(None, trial, _select_causes(failures))
        return Outcome(0, trial, [])  # The provided wrap does not count, but none is needed.

    def evaluate(self, plies: int) -> Trial:
        """Return the calculation of a short column with `plies` plies."""
        if plies not in self._trials:
            self._trials[plies] = self._compute_trial(plies)
        return self._trials[plies]

    def _search(self) -> Trial:
        """Return the thinnest wrap that more plies cannot improve, or else the thickest one.

        Confinement and capacity never fall with more plies, so the search can bisect.
        """

        def is_final(plies: int) -> bool:
            failed = {
                check.rule.identifier for check in self.evaluate(plies).calculation.failed_checks
            }
            # Past the strengthening limit, the wrap that would carry the load is still reported.
            failed.discard("strengthening_limit")
            return not failed or not failed <= PLY_DEPENDENT_RULES

        return self.evaluate(1 + bisect_left(range(1, self.max_plies), True, key=is_final))

    def _combine_loads(self) -> Loads:
        request = self.request
        dead_kn, live_kn = request.dead_load_kn, request.live_load_kn
        design_kn, equation = request.design_load_kn or 0.0, PROVIDED_LOAD
        if dead_kn is not None and live_kn is not None:
            equation = LARGER_LOAD if design_kn else COMBINED_LOAD
            design_kn = max(design_kn, self.code.combine_loads(self.calculation, dead_kn, live_kn))
        self.calculation.record(equation, design_kn)
        return Loads(design_kn, dead_kn, live_kn, request.sustained_live_load)

    def _compute_trial(self, plies: int) -> Trial:
        code, member, unwrapped = self.code, self.member, self.unwrapped
        if unwrapped is None:
            raise ValueError("a slender column has no trials")
        calculation = self.calculation.copy()
        confinement = self._confine(calculation, plies, unwrapped.concrete_mpa) if plies else None
        if confinement is None:
            concrete_mpa = unwrapped.concrete_mpa
            capacity_kn = calculation.record(NO_GAIN_CAPACITY, unwrapped.capacity_kn)
        else:
            concrete_mpa, capacity_kn = code.assess_wrapped(
                calculation, member, unwrapped, confinement.fcc_mpa
            )
        if not member.with_bending:
            utilisation = calculation.record(UTILISATION, self.loads.design_kn / capacity_kn)
            calculation.check(CAPACITY_RULE, utilisation, 1)
            if plies:
                code.check_strengthening(calculation, member, unwrapped, self.loads)
        return Trial(plies, calculation, confinement, concrete_mpa, capacity_kn)

    def _confine(
        self, calculation: Calculation, plies: int, concrete_mpa: float
    ) -> Confinement | None:
        code, member, request = self.code, self.member, self.request
        code.rectangle_limits.check(calculation, member.section)
        if calculation.failed_checks:
            return None
        thickness_mm = calculation.record(THICKNESS, plies * request.ply_thickness_mm)
        wrap = Wrap(member.section.short_side_mm, 1000 * request.frp_modulus_gpa, thickness_mm)
        confinement = code.confine(calculation, member, wrap, concrete_mpa)
        code.check_gain(calculation, member, confinement)
        return None if calculation.failed_checks else confinement


def _select_causes(failures: list[Check]) -> list[Check]:
    """Return the failures that no number of plies can remedy, or else the first failure."""
    causes = [check for check in failures if check.rule.identifier not in PLY_DEPENDENT_RULES]
    return causes or failures[:1]
