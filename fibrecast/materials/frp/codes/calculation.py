"""The record of a code calculation: each factor, step and limit, with its clause.

Equations and rules are constants of the code modules. A calculation stores only their values, and
text is formatted when it is serialised, so that a search or a schedule does not pay for it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import isclose
from operator import ge, gt, le
from typing import Literal, NamedTuple, TypedDict

from fibrecast.materials.frp.codes.limit import Limit

# How a value was confirmed: in the document itself, only in a paper or program that cites it, not
# at all (a conservative choice of fibrecast's), by plain arithmetic, or by the user.
Source = Literal["primary", "secondary", "own rule", "derived", "provided"]

COMPARISONS: Mapping[str, Callable[[float, float], bool]] = {">": gt, "≥": ge, "≤": le}


class Clause(NamedTuple):
    """Where a rule comes from, and how it was confirmed."""

    reference: str
    source: Source


def cite_own_rule(basis: str = "") -> Clause:
    """Return the clause of a conservative rule that is not put forward as a code's."""
    return Clause("fibrecast's own rule" + (f", {basis}" if basis else ""), "own rule")


DERIVED = Clause("", "derived")
PROVIDED = Clause("", "provided")


class Factor(NamedTuple):
    """A safety factor or constant. `name` is the request field that overrides it, if any."""

    name: str
    title: str
    symbol: str
    value: float
    clause: Clause


class Equation(NamedTuple):
    """One line of a calculation. In `formula`, `{x}` is an input, factor or earlier step."""

    name: str
    title: str
    symbol: str
    unit: str
    formula: str
    clause: Clause


class Rule(NamedTuple):
    """A limit on `quantity`. `field` is the request field that `remedy` concerns."""

    identifier: str
    quantity: str
    sign: Literal[">", "≥", "≤"]
    clause: Clause
    field: str | None = None
    remedy: str = ""


class Check(NamedTuple):
    """A rule applied to one value. `governs` marks a cap that reduced the value to `bound`."""

    rule: Rule
    value: float
    bound: float
    passed: bool
    governs: bool = False

    @property
    def name(self) -> str:
        """The condition as text, such as `fl/f'c ≥ 0.08`."""
        return f"{self.rule.quantity} {self.rule.sign} {format_number(self.bound)}"


@dataclass(slots=True)
class Calculation:
    """The steps and checks of a calculation, in order."""

    steps: list[tuple[Equation, float]] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)

    def record(self, equation: Equation, value: float) -> float:
        """Append a step, and return its `value`."""
        self.steps.append((equation, value))
        return value

    def check(self, rule: Rule, value: float, bound: float) -> None:
        """Append a check. A value within floating-point noise of `bound` counts as equal to it."""
        passed = COMPARISONS[rule.sign](bound if isclose(value, bound) else value, bound)
        self.checks.append(Check(rule, value, bound, passed))

    def cap(self, rule: Rule, value: float, bound: float) -> float:
        """Return `value` reduced to at most `bound`, and append the cap as a check."""
        capped = min(value, bound)
        self.checks.append(Check(rule, capped, bound, passed=True, governs=value > bound))
        return capped

    def copy(self) -> Calculation:
        """Return a copy that can be continued independently."""
        return Calculation(self.steps.copy(), self.checks.copy())

    @property
    def failed_checks(self) -> list[Check]:
        """The checks that did not pass."""
        return [check for check in self.checks if not check.passed]


class CodeLimit(Limit):
    """One limit of a code. `governs` is true for a cap that reduced `value` to `bound`."""

    id: str
    bound: float
    governs: bool
    source: Source


class CodeFactor(TypedDict):
    """One factor, with where it came from."""

    name: str
    title: str
    symbol: str
    value: float
    clause: str
    source: Source


class CodeStep(TypedDict):
    """One line of a calculation: `symbol` = `formula` = `substitution` = `value` `unit`."""

    name: str
    title: str
    symbol: str
    formula: str
    substitution: str
    value: float
    unit: str
    clause: str
    source: Source


def format_number(value: float) -> str:
    """Return `value` to five significant figures, without a positive exponent."""
    return f"{value:.5g}" if abs(value) < 99_999 else f"{value:.0f}"


def describe_failure(check: Check) -> str:
    """Return the condition of a failed check, with the value that misses it."""
    return f"{check.name} is required, but the value is {format_number(check.value)}"


def serialise_check(check: Check) -> CodeLimit:
    """Return `check` as it appears in a response."""
    return {
        "id": check.rule.identifier,
        "name": check.name,
        "clause": check.rule.clause.reference,
        "source": check.rule.clause.source,
        "value": check.value,
        "bound": check.bound,
        "passed": check.passed,
        "governs": check.governs,
    }


def serialise_factor(factor: Factor) -> CodeFactor:
    """Return `factor` as it appears in a response."""
    return {
        "name": factor.name,
        "title": factor.title,
        "symbol": factor.symbol,
        "value": factor.value,
        "clause": factor.clause.reference,
        "source": factor.clause.source,
    }


def serialise_steps(calculation: Calculation, inputs: Mapping[str, float]) -> list[CodeStep]:
    """Return each step, with `inputs` (by symbol) and earlier steps substituted in its formula."""
    numbers = {symbol: format_number(value) for symbol, value in inputs.items()}
    steps: list[CodeStep] = []
    for equation, value in calculation.steps:
        steps.append(
            {
                "name": equation.name,
                "title": equation.title,
                "symbol": equation.symbol,
                "formula": equation.formula.replace("{", "").replace("}", ""),
                "substitution": equation.formula.format_map(numbers),
                "value": value,
                "unit": equation.unit,
                "clause": equation.clause.reference,
                "source": equation.clause.source,
            }
        )
        numbers[equation.symbol] = format_number(value)
    return steps
