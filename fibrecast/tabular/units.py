"""The units that a table may state, and conversion between them.

The factors of the US customary units are exact by definition (NIST SP 811, appendix B).
"""

from dataclasses import dataclass
from typing import Literal

from fibrecast.tabular.names import normalise_name, split_names

Dimension = Literal[
    "length", "area", "stress", "force", "density", "ratio", "time", "date", "other"
]

INCH_MM = 25.4
POUND_KG = 0.45359237
KILOGRAM_FORCE_N = 9.80665
POUND_FORCE_N = POUND_KG * KILOGRAM_FORCE_N
PSI_MPA = POUND_FORCE_N / INCH_MM**2
FOOT_M = 0.3048
YARD_M = 0.9144


@dataclass(frozen=True)
class Unit:
    """`factor` converts to the dimension's base: mm, mm², MPa, N, kg/m³, a plain ratio or s."""

    symbol: str
    dimension: Dimension
    factor: float
    aliases: str = ""


PLAIN_RATIO = Unit("-", "ratio", 1, "mm/mm; in/in; fraction; dimensionless; unitless")
UNITS = (
    Unit("mm", "length", 1, "millimetre; millimetres; millimeter; millimeters; мм"),
    Unit("µm", "length", 1e-3, "micron; microns; micrometre; micrometer"),
    Unit("cm", "length", 10),
    Unit("m", "length", 1000, "metre; metres; meter; meters"),
    Unit("in", "length", INCH_MM, "inch; inches"),
    Unit("mil", "length", INCH_MM / 1000, "mils; thou"),
    Unit("ft", "length", 12 * INCH_MM, "foot; feet"),
    Unit("mm²", "area", 1),
    Unit("cm²", "area", 100),
    Unit("m²", "area", 1e6),
    Unit("in²", "area", INCH_MM**2, "sq in"),
    Unit("MPa", "stress", 1, "N/mm²; MN/m²; МПа"),
    Unit("GPa", "stress", 1000, "kN/mm²; ГПа"),
    Unit("kPa", "stress", 1e-3, "kN/m²"),
    Unit("Pa", "stress", 1e-6, "N/m²"),
    Unit("psi", "stress", PSI_MPA, "lb/in²; lbf/in²"),
    Unit("ksi", "stress", 1e3 * PSI_MPA, "kip/in²; kips/in²"),
    Unit("Msi", "stress", 1e6 * PSI_MPA),
    Unit("kgf/cm²", "stress", KILOGRAM_FORCE_N / 100, "kg/cm²; kp/cm²"),
    Unit("kN/cm²", "stress", 10),
    Unit("kN", "force", 1000, "кН"),
    Unit("N", "force", 1, "newton; newtons"),
    Unit("daN", "force", 10),
    Unit("MN", "force", 1e6),
    Unit("lbf", "force", POUND_FORCE_N, "lb; lbs"),
    Unit("kip", "force", 1000 * POUND_FORCE_N, "kips"),
    Unit("kgf", "force", KILOGRAM_FORCE_N),
    Unit("kg/m³", "density", 1, "kg per m3; kg/cum; kg/cbm; kg/mc; кг/м³"),
    Unit("lb/yd³", "density", POUND_KG / YARD_M**3, "lbs/yd³; pcy; lb/cy; lbs/cy; lb/cu yd"),
    Unit("lb/ft³", "density", POUND_KG / FOOT_M**3, "lbs/ft³; pcf"),
    PLAIN_RATIO,
    Unit("%", "ratio", 1e-2, "percent; per cent"),
    Unit("vol%", "ratio", 1e-2, "% vol; % by volume; % by vol; % v/v"),
    Unit("‰", "ratio", 1e-3, "per mil; promille; mm/m; millistrain; mε; 10^-3; x10^-3"),
    Unit("µε", "ratio", 1e-6, "microstrain; microstrains; µstrain; µm/m; ue; 10^-6; x10^-6"),
    Unit("s", "time", 1, "sec; seconds"),
    Unit("ms", "time", 1e-3),
    Unit("DMY", "date", 1, "dd/mm/yyyy; dd/mm/yy; d/m/y; TT.MM.JJJJ"),
    Unit("MDY", "date", 1, "mm/dd/yyyy; mm/dd/yy; m/d/y"),
    Unit("YMD", "date", 1, "yyyy-mm-dd; yy-mm-dd"),
    # No field has these units. They identify a row of units, and columns that hold no field.
    Unit("°C", "other", 1, "degC"),
    Unit("days", "other", 1),
    Unit("kg", "other", 1),
    Unit("m³", "other", 1),
    Unit("V", "other", 1),
    Unit("bar", "other", 1),
)
# Symbols that have no letters, or whose letters alone are another word.
UNITS_BY_SYMBOL = {unit.symbol: unit for unit in UNITS}
UNITS_BY_SYMBOL |= dict.fromkeys([*"–—−/", "m/m"], PLAIN_RATIO)
UNITS_BY_SYMBOL |= dict.fromkeys('"″', UNITS_BY_SYMBOL["in"])
UNITS_BY_KEY = {
    key: unit
    for unit in UNITS
    for key in split_names(f"{unit.symbol};{unit.aliases}")
    if key not in ("c", "v")
}


def find_unit(text: str) -> Unit | None:
    """Return the unit that `text` consists of, with or without brackets, or None."""
    symbol = text.strip().strip("()[]{}").strip()
    if unit := UNITS_BY_SYMBOL.get(symbol):
        return unit
    key = normalise_name(symbol.removeprefix("in "))
    is_number = key.isdigit() and not symbol.strip("0123456789.,+")
    return None if is_number else UNITS_BY_KEY.get(key)


def list_unit_symbols(dimension: Dimension) -> list[str]:
    """Return the symbols of all units of `dimension`."""
    return [unit.symbol for unit in UNITS if unit.dimension == dimension]
