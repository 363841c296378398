"""The description of a material, from which every interface builds its routes and commands.

Code is referenced as `module:name` and imported on first use, so that `fibrecast --help` imports
no NumPy and one material's command does not import the other material.
"""

from dataclasses import dataclass
from functools import cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fibrecast.core.column_names import ColumnNames
    from fibrecast.core.operation import Operation
    from fibrecast.core.predictor import Predictor


@dataclass(frozen=True)
class OperationEntry:
    """An operation, served as `POST /<material>/<name>` and as `fibrecast <name>`."""

    name: str
    summary: str
    example_arguments: str
    reference: str

    @cached_property
    def operation(self) -> Operation[Any, Any]:
        """The imported operation."""
        return resolve_name(self.reference)


@dataclass(frozen=True)
class Material:
    """One material: its name in the store, its prediction route, predictor and operations."""

    name: str
    title: str
    route: str
    predictor_reference: str
    operations: tuple[OperationEntry, ...]

    @cached_property
    def predictor(self) -> type[Predictor[Any]]:
        """The imported predictor class."""
        return resolve_name(self.predictor_reference)

    @cached_property
    def column_names(self) -> ColumnNames:
        """The names of the fields in tables: `COLUMN_NAMES` in the package of the predictor."""
        package = self.predictor_reference.rpartition(".")[0]
        return resolve_name(f"{package}.column_names:COLUMN_NAMES")
