"""The names, symbols and designations under which tables describe FRP-confined concrete."""

import re

from fibrecast.core.column_names import (
    Ambiguity,
    ColumnNames,
    Designation,
    DesignationValues,
    Difference,
    GroupAmbiguity,
    OptionalResults,
    Requirement,
    combine_names,
)
from fibrecast.materials.concrete_names import build_strength_names

FRP = "FRP; CFRP; GFRP; fibre; jacket; sheet; wrap"
PLY = "ply; layer"
PLIES = "plies; layers; wraps"
PARTIAL_WRAP = re.compile(
    r"\b(strips?|partial(ly)?|PW|discontinuous|rings?|bands?|spirals?|helical|streifen)\b", re.I
)
FULL_COVERAGE = re.compile(r"(100|1)([.,]0*)? ?%?|full.*", re.IGNORECASE)
# Angles are measured from the hoop direction in some papers and from the axis in others.
HOOP_ORIENTATION = re.compile(r"(0|90)([.,]0*)? ?°?|(hoop|circumferential|horizontal).*", re.I)
STRIP_SIZES = dict.fromkeys(("strip_width_mm", "clear_spacing_mm"), Requirement.REQUIRED)
FULL_WRAP = re.compile(r"full|^FW$|continuous|complete|voll|unconfined|control|plain", re.I)
NONCIRCULAR = re.compile(r"squar|rect|rechteck|quadrat|ellip|oval|hollow", re.IGNORECASE)


def parse_section_shape(text: str) -> DesignationValues:
    """Reject a section whose side length would otherwise be read as a diameter."""
    if NONCIRCULAR.search(text[:200]):
        raise ValueError(f"{text[:40]!r} is not a solid circular section, which the model requires")
    return {}


def parse_wrap_layout(text: str) -> DesignationValues | None:
    """Require the strips' size for a partial wrap, which would otherwise be read as a full one."""
    if PARTIAL_WRAP.search(text[:200]):
        return STRIP_SIZES
    return {} if FULL_WRAP.search(text[:200]) else None


def parse_wrap_coverage(text: str) -> DesignationValues | None:
    """Require the strips' size for a coverage other than 1 or 100%."""
    if FULL_COVERAGE.fullmatch(text[:200]):
        return {}
    return STRIP_SIZES if text[:1].isdigit() else parse_wrap_layout(text)


def parse_fibre_orientation(text: str) -> DesignationValues | None:
    """Reject inclined fibres, which would otherwise be read as hoop fibres."""
    if HOOP_ORIENTATION.fullmatch(text[:200]):
        return {}
    if re.search(r"\d|inclined", text[:200], re.IGNORECASE):
        raise ValueError(f"{text[:40]!r} is not the hoop direction, which the model requires")
    return None


def list_fibre_synonyms(fibre: str, abbreviation: str) -> str:
    """Return names such as `CFRP`, `carbon fibre sheet` and `Carbon (CFRP)`."""
    names = f"{fibre}; {abbreviation}; {fibre} fibre; {fibre} FRP"
    return combine_names(names, f"; sheet; fabric; wrap; jacket; {fibre}; {abbreviation}")


COLUMN_NAMES = build_strength_names("fco_mpa") | ColumnNames(
    aliases={
        "diameter_mm": "D; dia; Ø; Dc; Durchmesser; "
        + combine_names("column; specimen; cylinder; section", "diameter"),
        "height_mm": "H; L; length; Höhe; "
        + combine_names("column; specimen; cylinder", "height; length"),
        "eco": "εco; εc0; ec0; unconfined strain; unconfined peak strain",
        "fibre_type": "FRP; fibre; material; type of FRP; type of fibre; Faser; Fasertyp; "
        + combine_names("FRP; fibre; sheet", "type; material"),
        "frp_modulus_gpa": "Ef; Efrp; Ej; E; modulus; elastic modulus; tensile modulus; "
        "modulus of elasticity; modulus elasticity; Young's modulus; E-Modul; "
        + combine_names(FRP, "modulus; elastic modulus; tensile modulus; modulus elasticity; E"),
        "coupon_strain": "εf; εfu; εfrp; εu,frp; εfrp,u; ef; efu; elongation; "
        "ultimate elongation; elongation break; ultimate tensile strain; Bruchdehnung; "
        "coupon rupture strain; coupon ultimate strain; "
        + combine_names(FRP, "ultimate strain; elongation; ultimate tensile strain"),
        "frp_strength_mpa": "ff; ffu; ffrp; fu,frp; ffrp,u; fj; tensile strength; Zugfestigkeit; "
        + combine_names(FRP, "strength; tensile strength"),
        "hoop_rupture_strain": "εh,rup; εh; εhu; εh,u; εju; εrup; eh,rup; hoop strain; "
        "εfrp,h; εh,frp; εf,h; measured hoop rupture strain; ultimate hoop strain",
        "strain_efficiency": "kε; k_eps; strain efficiency factor; strain reduction factor; "
        "efficiency factor",
        "frp_thickness_mm": "tf; t; tfrp; tj; thickness; total thickness; ntf; Dicke; "
        + combine_names(FRP, "thickness; total thickness")
        + ";"
        + combine_names("total", "FRP thickness; jacket thickness; tf"),
        "plies": f"n; nf; nL; Lagen; Lagenzahl; {PLIES}; "
        + combine_names("number; number of; no.; no. of; n; FRP; number FRP; no. FRP", PLIES),
        "ply_thickness_mm": "t1; tf1; tply; "
        + combine_names(PLY, "thickness")
        + ";"
        + combine_names("thickness per; thickness one; tf per; t per", PLY),
        "strip_width_mm": "w; wf; bf; ws; bs; "
        "bfrp; wfrp; Streifenbreite; width strip; width strips; "
        + combine_names("strip; strips; FRP; FRP strip; band", "width"),
        "clear_spacing_mm": "gap; clear gap; net spacing; clear distance; lichter Abstand; "
        + combine_names("strip; strips", "gap; clear spacing; clear gap")
        + "; clear strip spacing; clear gap between strips; clear spacing between strips",
        "strip_pitch_mm": "pitch; pf; c/c; spacing c/c; Achsabstand; "
        + combine_names("centre; center; centre-to-centre; center-to-center", "spacing; distance"),
        "fcc_mpa": "confined strength; confined compressive strength; peak stress",
        "ecc": "εcc; εcu; ultimate axial strain",
    },
    keywords={
        "strip_width_mm": "strip; width; band; breite",
        "clear_spacing_mm": "spac; gap; pitch; abstand; distance",
        "plies": "layer; plies; lagen",
        "frp_thickness_mm": "thick",
        "frp_modulus_gpa": "modul",
        "hoop_rupture_strain": "hoop; rupture",
        "strain_efficiency": "efficien",
    },
    choices={
        "fibre_type": {
            "carbon": "C; CF; CFK; " + list_fibre_synonyms("carbon", "CFRP"),
            "hm-carbon": "HM-CFRP; HM CFRP; HMC; UHM-CFRP; high-modulus carbon; carbon HM",
            "glass": "G; GF; GFK; E-glass; S-glass; " + list_fibre_synonyms("glass", "GFRP"),
            "aramid": "A; AF; Kevlar; " + list_fibre_synonyms("aramid", "AFRP"),
            "basalt": "B; BF; " + list_fibre_synonyms("basalt", "BFRP"),
        }
    },
    ambiguities=(
        Ambiguity(
            "s; sf; sc; ss; sp; sfrp; spacing; strip spacing; strips spacing; FRP spacing; Abstand",
            ("clear_spacing_mm", "strip_pitch_mm"),
            "it is the clear gap in some papers and the centre-to-centre pitch in others",
        ),
        Ambiguity(
            "tf; t; tfrp; tj; thickness; Dicke; " + combine_names(FRP, "thickness"),
            ("frp_thickness_mm", "ply_thickness_mm"),
            "beside a number of plies, it may be the thickness of one ply or of all",
            when_present="plies",
        ),
        Ambiguity(
            "rupture strain; ultimate strain; εu; " + combine_names(FRP, "rupture strain; strain"),
            ("coupon_strain", "hoop_rupture_strain"),
            "it may be the strain of a flat coupon or the hoop strain of the wrap",
        ),
        Ambiguity(
            "εl; εlu; εfe; lateral strain",
            ("hoop_rupture_strain",),
            "it may be the hoop strain at rupture, or a strain at another load or for design",
        ),
        Ambiguity(
            "fcu",
            ("fc_cube_mpa",),
            "it may be a cube strength or the confined concrete's ultimate stress",
        ),
    ),
    group_ambiguities=(
        GroupAmbiguity(
            "E; modulus; elastic modulus; modulus of elasticity; Young's modulus; tensile modulus; "
            "tensile strength; elongation; elongation at break; t; thickness; material",
            "concrete; steel; resin; epoxy; adhesive; matrix; bar; rebar",
        ),
    ),
    designations=(
        Designation(
            "wrap_coverage",
            "Wrapped share of the height",
            "coverage; "
            + combine_names("coverage; wrapping; wrap", "ratio; rate; percentage")
            + ";"
            + combine_names("FRP; wrap; strip", "coverage; coverage ratio"),
            ("strip_width_mm", "clear_spacing_mm"),
            parse_wrap_coverage,
            needs_header=True,
        ),
        Designation(
            "fibre_orientation",
            "Fibre orientation",
            "orientation; " + combine_names("fibre; ply; wrap; winding", "orientation; angle"),
            ("fibre_type",),
            parse_fibre_orientation,
            needs_header=True,
        ),
        Designation(
            "wrap_layout",
            "Full or partial wrap",
            "wrapping; layout; configuration; confinement; "
            + combine_names("wrap; wrapping; confinement", "scheme; layout; configuration")
            + "; wrap; wrap type; wrapping type; confinement type",
            ("strip_width_mm", "clear_spacing_mm"),
            parse_wrap_layout,
        ),
        # Only the predictor's cylinders have a height; the design of a column accepts rectangles.
        Designation(
            "cylinder_shape",
            "Section shape",
            "shape; section; section shape; section type; cross-section; Querschnitt",
            ("height_mm",),
            parse_section_shape,
        ),
    ),
    differences=(
        Difference(
            "strip_pitch_mm", "Strip pitch, centre to centre", "clear_spacing_mm", "strip_width_mm"
        ),
    ),
    optional_results=(
        OptionalResults(
            "guaranteed_rupture_strain", "fibrecast.materials.frp.design_values:build_code_columns"
        ),
    ),
    critical=(
        "strip_width_mm",
        "clear_spacing_mm",
        "plies",
        "hoop_rupture_strain",
        "strain_efficiency",
    ),
    required=(("coupon_strain", "frp_strength_mpa", "hoop_rupture_strain"),),
    depends_on={"plies": "ply_thickness_mm", "exposure": "guaranteed_rupture_strain"},
)
