"""Normalising names, so that spellings which differ in case or punctuation compare equal."""

import re
import unicodedata
from functools import lru_cache

MAX_NAME_LENGTH = 120

SYMBOLS = str.maketrans(
    {
        "%": " pct ",
        "‰": " permille ",
        "ε": " eps ",
        "ɛ": " eps ",
        "μ": "u",
        "λ": " lambda ",
        "ρ": " rho ",
        "σ": " sigma ",
        "δ": " delta ",
        "ø": " dia ",
        "⌀": " dia ",
        "φ": " dia ",
        "ʼ": "'",
    }
)
SPELLINGS = {"fiber": "fibre", "fibers": "fibres", "epsilon": "eps", "varepsilon": "eps"}
WORD = re.compile(r"[^\W_]+")


@lru_cache(maxsize=4096)
def _split_words(name: str) -> tuple[str, ...]:
    text = unicodedata.normalize("NFKD", name).casefold().translate(SYMBOLS)
    unaccented = "".join(character for character in text if not unicodedata.combining(character))
    return tuple(SPELLINGS.get(word, word) for word in WORD.findall(unaccented))


def split_words(name: str) -> tuple[str, ...]:
    """Return the words of `name` without case or accents, and with symbols written out."""
    return _split_words(name[:MAX_NAME_LENGTH])


def normalise_name(name: str) -> str:
    """Return the key by which names are compared: `Fc (MPa)` and `fc_mpa` are both `fcmpa`."""
    return "".join(split_words(name)).replace("fiber", "fibre")


def split_names(names: str) -> list[str]:
    """Return the keys of a `;`-separated list of names."""
    return [key for name in names.split(";") if (key := normalise_name(name))]
