"""The names and classes under which tables state a concrete's strength, for every material."""

import re

from fibrecast.core.column_names import (
    Ambiguity,
    ColumnNames,
    Designation,
    DesignationValues,
    combine_names,
)

# EN 206 names a class by the characteristic cylinder and cube strengths. `C35` alone is a cube
# strength in some codes and a cylinder strength in others, and is not read.
STRENGTH_CLASS = re.compile(r"(?<![A-Za-z])(L?)C ?(\d{1,3}) ?/ ?(\d{1,3})(?![\d.])", re.IGNORECASE)
MAX_CUBE_RATIO = 1.35


def parse_strength_class(text: str) -> DesignationValues | None:
    """Return fck of a class such as `C35/45`."""
    classes = STRENGTH_CLASS.findall(text[:200])
    if len(classes) != 1:
        return None
    lightweight, cylinder_mpa, cube_mpa = classes[0]
    if lightweight:
        raise ValueError(f"{text[:40]!r} is lightweight concrete, which the model does not cover")
    if not int(cylinder_mpa) < int(cube_mpa) <= MAX_CUBE_RATIO * int(cylinder_mpa):
        raise ValueError(f"{text[:40]!r} is not a strength class such as C35/45")
    return {"fck_mpa": float(cylinder_mpa)}


def build_strength_names(mean_field: str) -> ColumnNames:
    """Return the names of the three strengths. `mean_field` is the mean cylinder strength."""
    strengths = (mean_field, "fck_mpa", "fc_cube_mpa")
    return ColumnNames(
        aliases={
            mean_field: "fc; fc'; fcm; fco; fc0; fcm,cyl; fc,cyl; fcyl; fc28; strength; "
            "Druckfestigkeit; Zylinderdruckfestigkeit; cylinder fc; comp. strength; "
            + combine_names(
                "; mean; average; concrete; cylinder; mean cylinder; unconfined; "
                "unconfined concrete",
                "strength; compressive strength",
            ),
            "fck_mpa": "fck,cyl; "
            + combine_names(
                "characteristic; characteristic cylinder; specified",
                "strength; compressive strength",
            ),
            "fc_cube_mpa": "fcm,cube; fcube; fcu; Rcm; cube; cube fc; cube fcm; "
            "Würfeldruckfestigkeit; compressive strength cube; "
            + combine_names("cube; mean cube", "strength; compressive strength"),
        },
        keywords={
            mean_field: "compress; cylinder",
            "fck_mpa": "characteristic; specified",
            "fc_cube_mpa": "cube; Würfel",
        },
        ambiguities=(
            Ambiguity(
                "fck,cube; Rck",
                ("fck_mpa",),
                "it is a characteristic cube strength, and fck_mpa is the cylinder's",
            ),
        ),
        designations=(
            Designation(
                "concrete_class",
                "Strength class",
                "concrete; grade; concrete grade; strength class; strength grade; class; Beton; "
                "Betonklasse; Betongüte; Festigkeitsklasse; compressive strength class",
                ("fck_mpa",),
                parse_strength_class,
            ),
        ),
        required=(strengths,),
        exclusive=(strengths,),
    )
