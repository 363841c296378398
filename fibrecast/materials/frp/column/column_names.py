"""The names and symbols under which a schedule describes reinforced columns."""

from fibrecast.core.column_names import Ambiguity, ColumnNames, combine_names
from fibrecast.materials.frp.column.designations import DESIGNATIONS
from fibrecast.materials.frp.column_names import COLUMN_NAMES as WRAP_NAMES

BARS = "bar; bars; rebar; rebars; longitudinal bar; longitudinal bars"
SHARED_FIELDS = (
    "diameter_mm",
    "fck_mpa",
    "fc_cube_mpa",
    "fibre_type",
    "frp_modulus_gpa",
    "ply_thickness_mm",
)

SCHEDULE_NAMES = ColumnNames(
    aliases={
        **{name: WRAP_NAMES.aliases[name] for name in SHARED_FIELDS},
        "code": "design code; standard; Norm",
        "width_mm": "b; Breite; " + combine_names("column; section", "width"),
        "depth_mm": "Tiefe; " + combine_names("column; section", "depth"),
        "corner_radius_mm": "r; rc; Eckradius",
        "effective_length_mm": "l0; le; leff; kl; klu; buckling length; Knicklänge",
        "fco_mpa": "fcm; fc0; mean strength; mean cylinder strength; core strength",
        "bar_count": f"nb; {BARS}; " + combine_names("number of; no.; no. of", BARS),
        "bar_diameter_mm": "db; " + combine_names(BARS, "diameter; dia; Ø; size"),
        "fyk_mpa": "fy; yield strength; steel yield strength; characteristic yield strength",
        "fym_mpa": "mean yield strength",
        "transverse_steel": "transverse reinforcement; ties or spiral",
        "dead_load_kn": "D; DL; G; Gk; PD; NG; dead; permanent load",
        "live_load_kn": "L; LL; Q; Qk; PL; NQ; live; imposed load; variable load",
        "design_load_kn": "NEd; Nd; NSd; Pu; Nu; factored load; ultimate load",
        "with_bending": "bending",
        "sustained_live_load": "sustained",
        "exposure": "exposure condition; environment",
        "guaranteed_rupture_strain": "εfk; efk; guaranteed strain; characteristic rupture strain",
        "plies": "layers; Lagen; " + combine_names("number of; no. of", "plies; layers"),
    },
    keywords={
        "plies": "layer; plies",
        "design_load_kn": "factored",
        "sustained_live_load": "sustain",
        "with_bending": "bending",
    },
    choices={
        "fibre_type": WRAP_NAMES.choices["fibre_type"],
        "code": {
            "aci-440.2r-17": "ACI; ACI 440; ACI 440.2R",
            "cnr-dt-200-r1": "CNR; CNR-DT 200; CNR-DT 200 R1/2013",
            "fib-14": "fib; fib Bulletin 14",
        },
        "exposure": {"interior": "internal; indoor", "exterior": "external; outdoor"},
        "transverse_steel": {"ties": "tie; tied; links; stirrups", "spiral": "spirals"},
    },
    ambiguities=(
        Ambiguity(
            "fc; strength; concrete strength; compressive strength",
            ("fck_mpa", "fco_mpa"),
            "it may be a specified or characteristic strength, or a tested mean",
        ),
        Ambiguity(
            "h; height; length; column height; column length; storey height",
            ("effective_length_mm", "depth_mm"),
            "it may be a side of the section or a length, and only the effective length is used",
        ),
        Ambiguity(
            "N; P; load; axial load; axial force",
            ("design_load_kn", "dead_load_kn", "live_load_kn"),
            "it may be factored or unfactored",
        ),
        Ambiguity(
            "SDL; G2; Gk2; Sk; Wk; Lr; "
            + combine_names("snow; wind; seismic; roof; roof live; superimposed dead", "; load"),
            ("design_load_kn",),
            "it is a further load. Add it to the dead or live load, or provide the factored total",
        ),
        Ambiguity(
            "εfu; εf; εu; rupture strain; ultimate strain; elongation",
            ("guaranteed_rupture_strain", "coupon_strain"),
            "it may be the guaranteed strain or the mean",
        ),
        Ambiguity(
            "tf; t; thickness; FRP thickness",
            ("ply_thickness_mm",),
            "it may be the thickness of one ply or of all",
        ),
        Ambiguity("fck,cube; Rck; fcu", ("fck_mpa",), "fck_mpa is a cylinder strength"),
    ),
    designations=WRAP_NAMES.designations + DESIGNATIONS,
    critical=("plies", "design_load_kn", "sustained_live_load"),
    required=(
        ("diameter_mm", "width_mm"),
        ("fck_mpa", "fco_mpa", "fc_cube_mpa"),
        ("fyk_mpa", "fym_mpa"),
        ("dead_load_kn", "design_load_kn"),
    ),
)
