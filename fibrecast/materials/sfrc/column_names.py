"""The names, symbols and designations under which tables describe steel-fibre concrete."""

import re

from fibrecast.core.column_names import (
    Ambiguity,
    ColumnNames,
    Designation,
    DesignationValues,
    GroupAmbiguity,
    Requirement,
    combine_names,
)
from fibrecast.materials.concrete_names import build_strength_names

FIBRE = "fibre; fibres; steel fibre; steel fibres; SF"
HOOKS_BY_FAMILY = {"3": 1.0, "4": 1.5, "5": 2.0}
FAMILY = re.compile(r"(?<![\d.])([345]) ?D(?![a-z])", re.IGNORECASE)
# Dramix products are named by aspect ratio and length: 4D 65/60 BG, RC-80/60-BN. Other makers put
# the length first, or the diameter, so the pair is read only after one of these prefixes.
DRAMIX_SIZE = re.compile(
    r"(?:[345] ?D|\bR[CL]|\bZP|Dramix®?)[\s_-]*(\d{2,3}) ?/ ?(\d{2,3})(?![\d.,/])", re.IGNORECASE
)
SHAPE_WORDS = {
    "hooked-end": r"(?<!un)(?<!no.)(?<!no[nt].)(?<!non)(?<!without )hook|(?<!ohne )haken|gekröpft",
    "straight": r"(un|no[nt]?.?|without )hook|ohne haken|straight|smooth|gerade|glatt|\bOL\b",
    "crimped": r"crimp|corrugat|undulat|wav[ey]|gewellt",
    "twisted": r"twist",
    "flat-end": r"flat[\s-]?end|flattened|paddle",
}
# Papers call both 4D and 5D fibres double-hooked, so these words give no number of hooks.
SEVERAL_HOOKS = re.compile(r"double|triple|multi|doppel|(two|three|[23])[\s-](hook|bend)", re.I)
OTHER_MATERIAL = re.compile(
    r"poly(?!carb)|synth|\bplastic\b|kunststoff|glass?\b|basalt|carbon(?![\s-]*steel)|aramid"
    r"|cellulose|hybrid|\b(?:PP|PVA|PE|PET)\b",
    re.IGNORECASE,
)
NO_DETAIL = re.compile(
    r"(steel|stahl)?\s*(fib(re|er)s?|fasern?)?|plain( concrete)?|control|ref(erence)?|none"
    r"|concrete|S?FRC",
    re.IGNORECASE,
)


def parse_fibre(text: str) -> DesignationValues | None:
    """Return the fields that a fibre's product name or description determines."""
    text = text.strip()[:200]
    if OTHER_MATERIAL.search(text):
        raise ValueError(f"{text[:40]!r} is not a steel fibre, and the model covers only steel")
    values: dict[str, float | str | Requirement] = {}
    families = set(FAMILY.findall(text))
    shapes = [shape for shape, words in SHAPE_WORDS.items() if re.search(words, text, re.I)]
    if len(families) > 1 or len(shapes) > 1 or len(DRAMIX_SIZE.findall(text)) > 1:
        raise ValueError(f"{text[:40]!r} names several fibres, and the model covers one")
    if shapes:
        values["fibre_shape"] = shapes[0]
    if families:
        values["hooks"] = HOOKS_BY_FAMILY[families.pop()]
    elif shapes in ([], ["hooked-end"]) and SEVERAL_HOOKS.search(text):
        values["hooks"] = Requirement.REQUIRED
    if size := DRAMIX_SIZE.search(text):
        values["aspect_ratio"], values["fibre_length_mm"] = float(size[1]), float(size[2])
    return values if values or NO_DETAIL.fullmatch(text) else None


# Vf is a mass or a volume, according to its unit.
QUALIFIED_VF = combine_names(f"{FIBRE}; dosage; content; fibre dosage; fibre content", "Vf")

COLUMN_NAMES = build_strength_names("fc_mpa") | ColumnNames(
    aliases={
        "concrete_type": "type of concrete; Betonart",
        "fibre_length_mm": "lf; l; length; Faserlänge; Länge; " + combine_names(FIBRE, "length"),
        "fibre_diameter_mm": "df; d; diameter; dia; Ø; Øf; wire diameter; equivalent diameter; "
        "Faserdurchmesser; Durchmesser; " + combine_names(FIBRE, "diameter; dia"),
        "aspect_ratio": "l/d; lf/df; λ; λf; AR; slenderness; length/diameter; Schlankheit; "
        "l/d ratio; length-to-diameter ratio; slenderness ratio; "
        + combine_names(FIBRE, "aspect ratio; slenderness; l/d"),
        "hooks": "number of hooks; no. of hooks; no. hooks; number hooks; n hooks; hook count; "
        "hook number; hook type; hook ends; end hook; end hooks; hook geometry; hook shape; "
        "hook configuration; Haken; " + combine_names(FIBRE, "hooks"),
        "fibre_strength_mpa": "fu; fuf; ffu; fft; fts; fsu; Rm; σu; σfu; wire strength; "
        "σf; ffib; fyf; "
        "wire tensile strength; tensile strength fibre; tensile strength wire; Drahtzugfestigkeit; "
        "Faserzugfestigkeit; " + combine_names(FIBRE, "strength; tensile strength"),
        "fibre_shape": "shape; anchorage; end type; Faserform; "
        + combine_names(FIBRE, "shape; geometry; form"),
        "dosage_kg_m3": "Cf; Wf; Vf; content; dose; dosage rate; Fasergehalt; Dosierung; "
        f"Stahlfasergehalt; Faserdosierung; {QUALIFIED_VF}; "
        + combine_names(FIBRE, "dosage; content; dose; amount; quantity; mass")
        + f"; {FIBRE}",
        "volume_fraction_pct": "Vf; ρf; vol; volume; volume content; vol. fraction; "
        f"{QUALIFIED_VF}; "
        + combine_names(FIBRE, "volume; volume fraction; volume content; volume ratio")
        + ";"
        + combine_names(f"{FIBRE}; dosage; content; fibre dosage; fibre content", "vol"),
        "beam_cov": "scatter between beams",
        "flk_mpa": "fctLk; fct,L,k; fLk",
        "fl_mpa": "LOP; fctL; fct,L; ffct,L; fLOP; limit of proportionality",
        **{
            f"fr{stage}_mpa": f"fR{stage}m; fRm{stage}; mean fR{stage}; fR{stage} mean"
            for stage in range(1, 5)
        },
        "n_beams": "number of beams; no. of beams; beams; number of specimens; no. of specimens",
    },
    keywords={
        "fibre_length_mm": "length",
        "aspect_ratio": "aspect; slender",
        "hooks": "hook; haken; bends; anchor",
        "fibre_strength_mpa": "tensile; wire; strength; UTS; zugfest; yield",
        "fibre_shape": "shape",
        "dosage_kg_m3": "dosage; fibre content",
    },
    choices={
        "fibre_shape": {
            "hooked-end": "hooked; hook; hooked ends; end-hooked; hook-end; HE",
            "straight": "smooth",
            "crimped": "corrugated; undulated; wavy",
            "flat-end": "flattened end; flat-ended",
        },
        "concrete_type": {
            "CC": "NC; NSC; normal; conventional",
            "HSC": "high strength",
            "SCC": "self-compacting; self-consolidating",
        },
    },
    ambiguities=(
        Ambiguity(
            "ft; ff; fy; tensile strength; Zugfestigkeit",
            ("fibre_strength_mpa",),
            "it may be the strength of the wire, or of the concrete or the bars",
        ),
        Ambiguity("N; nh", ("hooks", "n_beams"), "it may count hooks, beams or rows"),
    ),
    group_ambiguities=(
        GroupAmbiguity(
            "l; length; d; diameter; dia; Ø; shape; fu",
            "beam; specimen; prism; cylinder; cube; slab; aggregate; bar; rebar",
        ),
    ),
    designations=(
        Designation(
            "fibre_designation",
            "Fibre product or shape",
            f"{FIBRE}; product; material; Faser; Fasertyp; Faserart; type of fibre; "
            + combine_names(FIBRE, "type; name; product; designation; family; material"),
            ("fibre_length_mm", "aspect_ratio", "hooks", "fibre_shape"),
            parse_fibre,
        ),
    ),
    critical=("hooks", "fibre_strength_mpa", "fibre_shape"),
    required=(
        ("aspect_ratio", "fibre_diameter_mm"),
        ("dosage_kg_m3", "volume_fraction_pct"),
    ),
)
