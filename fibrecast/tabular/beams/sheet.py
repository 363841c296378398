"""What the readers of results and of records return for one sheet."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fibrecast.core.diagnostics import Diagnostic, format_list
from fibrecast.core.errors import ErrorDetail
from fibrecast.materials.sfrc.beam import Beam
from fibrecast.tabular.table import Table

ONE_MIX_ADVICE = "assess one mix at a time, or read the file as a plant's log"


@dataclass(frozen=True)
class BeamSheet:
    """A sheet's mapping and beams. `diagnostics` and `errors` are additional to the table's own."""

    table: Table
    diagnostics: list[Diagnostic] = field(default_factory=list)
    errors: list[ErrorDetail] = field(default_factory=list)
    beams: list[Beam] = field(default_factory=list)
    mix_names: list[str] = field(default_factory=list)


def format_names(names: Sequence[str]) -> str:
    """Return the first of `names` for a message, quoted and truncated."""
    return format_list([repr(name[:40]) for name in names])
