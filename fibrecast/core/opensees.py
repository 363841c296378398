"""OpenSees `uniaxialMaterial` commands, in Tcl and in Python."""

from typing import TypedDict


class OpenSeesMaterial(TypedDict):
    """One material with tag 1, in N, mm and MPa. Compression is negative."""

    tcl: str
    openseespy: str


def format_material(name: str, *arguments: float | str) -> OpenSeesMaterial:
    """Return the command that defines material `name`, with numbers to six significant figures."""
    tokens = (name, 1, *arguments)
    tcl = (token if isinstance(token, str) else f"{token:.6g}" for token in tokens)
    python = (repr(token) if isinstance(token, str) else f"{token:.6g}" for token in tokens)
    return {
        "tcl": f"uniaxialMaterial {' '.join(tcl)}",
        "openseespy": f"ops.uniaxialMaterial({', '.join(python)})",
    }
