"""The strengths that a mix must reach: a class, characteristic strengths or mean strengths."""

from typing import Annotated

from fibrecast.core.validation import Request, define_quantity
from fibrecast.core.variance import Confidence
from fibrecast.materials.sfrc.codes import mc2010

STRENGTH_LABELS = {
    "fr1k_mpa": "fR1k",
    "fr3k_mpa": "fR3k",
    "fr1_mpa": "mean fR1",
    "fr3_mpa": "mean fR3",
    "fr4_mpa": "mean fR4",
}

TargetStrength = Annotated[float, define_quantity("Target strength", "MPa", 0.1, 30)]


class TargetStrengths(Request):
    """A class, characteristic strengths (`…k_mpa`) or mean strengths. All that are set apply."""

    target_class: mc2010.ClassName | None = None
    target_fr1k_mpa: TargetStrength | None = None
    target_fr3k_mpa: TargetStrength | None = None
    target_fr1_mpa: TargetStrength | None = None
    target_fr3_mpa: TargetStrength | None = None
    target_fr4_mpa: TargetStrength | None = None

    @property
    def has_target(self) -> bool:
        """Whether any target field is set."""
        return any(self.select_fields(TargetStrengths).values())

    def get_minimum_strengths(self) -> dict[str, float]:
        """Return the minimum of each targeted strength, by the keys of `STRENGTH_LABELS`."""
        minimums = {name: getattr(self, f"target_{name}") or 0.0 for name in STRENGTH_LABELS}
        if self.target_class:
            fr1k_mpa, fr3k_mpa = mc2010.get_target_strengths(self.target_class)
            minimums["fr1k_mpa"] = max(minimums["fr1k_mpa"], fr1k_mpa)
            minimums["fr3k_mpa"] = max(minimums["fr3k_mpa"], fr3k_mpa)
        return {name: minimum for name, minimum in minimums.items() if minimum}

    def get_minimum_ratio(self) -> float:
        """Return the fR3k/fR1k at which the letter of `target_class` starts, or 0 without one."""
        if not self.target_class:
            return 0.0
        return mc2010.RATIOS[mc2010.LETTERS.index(self.target_class[-1])]

    def format_target(self) -> str:
        """Return the targeted strengths as text, such as "fR1k ≥ 4 MPa and fR3k ≥ 3.6 MPa"."""
        return " and ".join(
            f"{STRENGTH_LABELS[name]} ≥ {minimum:g} MPa"
            for name, minimum in self.get_minimum_strengths().items()
        )


class Target(TargetStrengths):
    """Target strengths, and the probability with which a search must reach them."""

    confidence: Confidence = 0.9
