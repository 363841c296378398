"""EN 1992-1-1:2023 Annex L: the class of Table L.2."""

from typing import TypedDict

from fibrecast.materials.sfrc.codes.mc2010 import LETTERS, RATIOS, FibreClass, find_step_index

STRENGTHS_MPA = (1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 6.0, 7.0, 8.0)
MAX_MEAN_FRACTION = 0.6
NOTE = (
    "The letter compares fR3k with the strength class, not with fR1k, so it can differ from "
    f"Model Code's. As fibrecast's own rule, the capped class counts at most {MAX_MEAN_FRACTION} "
    "of each mean strength; check that cap against the annex and your national annex."
)


class AnnexLClass(TypedDict):
    """The class from the capped strengths shown, and from the uncapped ones. Null: no class."""

    name: str | None
    fr1k_mpa: float
    fr3k_mpa: float
    name_without_cap: str | None
    note: str


def classify_strengths(fr1k_mpa: float, fr3k_mpa: float) -> FibreClass | None:
    """Return the highest strength class SC that fR1k reaches, with the letter of fR3k/SC."""
    if (strength_index := find_step_index(STRENGTHS_MPA, fr1k_mpa)) < 0:
        return None
    strength_mpa = STRENGTHS_MPA[strength_index]
    if (letter_index := find_step_index(RATIOS, ratio := fr3k_mpa / strength_mpa)) < 0:
        return None
    letter = LETTERS[letter_index]
    return FibreClass(strength_mpa, letter, ratio, f"{strength_mpa:.1f}{letter}")


def assess_strengths(
    fr1k_mpa: float, fr3k_mpa: float, fr1m_mpa: float, fr3m_mpa: float
) -> AnnexLClass:
    """Return the class, with each characteristic value capped at a fraction of its mean."""
    fr1k, fr3k = (
        min(fr1k_mpa, MAX_MEAN_FRACTION * fr1m_mpa),
        min(fr3k_mpa, MAX_MEAN_FRACTION * fr3m_mpa),
    )
    capped, uncapped = classify_strengths(fr1k, fr3k), classify_strengths(fr1k_mpa, fr3k_mpa)
    return {
        "name": capped.name if capped else None,
        "fr1k_mpa": fr1k,
        "fr3k_mpa": fr3k,
        "name_without_cap": uncapped.name if uncapped else None,
        "note": NOTE,
    }
