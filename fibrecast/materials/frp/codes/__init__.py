"""The design codes for FRP-confined concrete, one module a code. See `docs/clauses.md`."""

from fibrecast.materials.frp.codes.inputs import CodeInputs
from fibrecast.materials.frp.codes.material_values import CodeResult

__all__ = ["CodeInputs", "CodeResult"]
