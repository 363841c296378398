"""The fitted constants that a steel-fibre version stores outside its graph."""

from pydantic import BaseModel, field_serializer

from fibrecast.materials.sfrc.rupture import RuptureParameters


class SfrcParameters(BaseModel, frozen=True):
    """The manifest's `parameters`."""

    # The bound on the difference between consecutive stages.
    step_bound_mpa: float
    # The fibre shapes of the training tests.
    shapes: frozenset[str]
    # Each stage's error as a weighted sum of the errors of fR1 and fR3, and what that leaves.
    blend: list[tuple[float, float]]
    blend_sd: list[float]
    # The median of d ln fR1 / d ln dosage over the training tests.
    dosage_elasticity: float

    # Store format 1 has neither of the following.
    rupture: RuptureParameters | None = None
    # The log effects on fR1 and fR3 of each concrete type that the training table supported.
    concrete_type_effects: dict[str, tuple[float, float]] = {}

    @field_serializer("shapes")
    def _sort_shapes(self, shapes: frozenset[str]) -> list[str]:
        return sorted(shapes)
