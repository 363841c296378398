"""Steel-fibre concrete."""

from fibrecast.core.material import Material, OperationEntry

SFRC = Material(
    name="sfrc",
    title="steel-fibre concrete",
    route="/sfrc/residual-strength",
    predictor_reference=f"{__name__}.predictor:SfrcPredictor",
    operations=(
        OperationEntry(
            name="dosage",
            summary="Find the minimum fibre dosage for a class or for target strengths",
            example_arguments="fck_mpa=35 fibre_length_mm=60 aspect_ratio=80 target_class=3c",
            reference=f"{__name__}.dosage:DOSAGE",
        ),
        OperationEntry(
            name="characterise",
            summary="Compute the characteristic values and the class of a series of beams",
            example_arguments="beams.xlsx distribution=lognormal",
            reference=f"{__name__}.assessment:CHARACTERISE",
        ),
    ),
)
