"""FRP-confined concrete."""

from fibrecast.core.material import Material, OperationEntry

FRP = Material(
    name="frp",
    title="FRP-confined concrete",
    route="/frp/confinement",
    predictor_reference=f"{__name__}.predictor:FrpPredictor",
    operations=(
        OperationEntry(
            name="design",
            summary="Find the FRP wraps that reach a target strength or strain",
            example_arguments="diameter_mm=400 fco_mpa=30 fibre_type=carbon frp_modulus_gpa=230 "
            "ply_thickness_mm=0.167 coupon_strain=0.015 target_fcc_mpa=40",
            reference=f"{__name__}.design:DESIGN",
        ),
        OperationEntry(
            name="column",
            summary="Size or check the FRP wrap of a reinforced column by a design code",
            example_arguments="code=aci-440.2r-17 diameter_mm=400 effective_length_mm=2000 "
            "fck_mpa=22 bar_count=8 bar_diameter_mm=20 fyk_mpa=420 dead_load_kn=900 "
            "live_load_kn=650 with_bending=false exposure=interior fibre_type=carbon "
            "frp_modulus_gpa=230 ply_thickness_mm=0.167 guaranteed_rupture_strain=0.013",
            reference=f"{__name__}.column.operation:COLUMN",
        ),
    ),
)
