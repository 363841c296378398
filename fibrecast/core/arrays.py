"""Type aliases for arrays."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]
Labels = NDArray[np.str_]

# A formula written with this takes one value or a whole batch.
Numbers = TypeVar("Numbers", float, Floats)
