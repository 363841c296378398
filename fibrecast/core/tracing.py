"""Tracing: running a rule on symbols, which record each operation in place of computing it.

`core.compilation` turns the record into one Python function for a row. Whatever depends only on the
model version is computed while tracing, and no call to a rule or a primitive remains.
"""

from collections.abc import Callable, Hashable
from math import isfinite, nan
from typing import Any, NamedTuple, NoReturn

import numpy as np

from fibrecast.core.arrays import Floats

# From a matrix [row, input] to a matrix [row, output].
type MatrixFunction = Callable[[Floats], Floats]

# The only node that may skip an operand.
CONDITIONAL = "({1} if {0} else {2})"
ARITHMETIC_OPERATORS = "+", "-", "*", "/", "//"
ORDERING_OPERATORS = "<", "<=", ">", ">="


class Node(NamedTuple):
    """A Python expression, whose braces take the nodes at the indices `operands`."""

    template: str
    operands: tuple[int, ...]


class Trace:
    """The nodes of one function, each after its operands. Equal computations share a node."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        # The global name of each constant that has no literal.
        self.global_names: dict[Hashable, str] = {}
        # For each `yield` node, the function that receives its rows, and their length.
        self.matrix_calls: dict[int, tuple[MatrixFunction, int]] = {}
        self._indices: dict[Node, int] = {}

    def record(
        self, template: str, *operands: object, dtype: type = float, is_unique: bool = False
    ) -> Any:
        """Return the symbol of an expression. A mutable result must be `is_unique`."""
        node, index = Node(template, tuple(map(self.get_index, operands))), len(self.nodes)
        if is_unique or (index := self._indices.setdefault(node, index)) == len(self.nodes):
            self.nodes.append(node)
        return Symbol(self, index, dtype)

    def record_global(self, value: Hashable) -> Any:
        """Return the symbol of a constant that the function refers to by name."""
        return self.record(
            self.global_names.setdefault(value, f"constant_{len(self.global_names)}")
        )

    def record_call(
        self, function: Callable[..., object], *arguments: object, dtype: type = float
    ) -> Any:
        """Return the symbol of a call. A result of `dtype` object may be mutable."""
        template = f"{{}}({'{}, ' * len(arguments)})"
        return self.record(template, function, *arguments, dtype=dtype, is_unique=dtype is object)

    def record_conditional(self, mask: Symbol, if_true: object, if_false: object) -> Any:
        """Return the symbol of `if_true if mask else if_false`."""
        dtypes = {_get_dtype(if_true), _get_dtype(if_false)}
        dtype = dtypes.pop() if len(dtypes) == 1 else object
        return self.record(CONDITIONAL, mask, if_true, if_false, dtype=dtype)

    def record_optional(self, value: Symbol) -> Symbol:
        """Return the column of a `value` that may be None, and is never NaN."""
        presence = self.record("({} is not None)", value, dtype=bool)
        if value.dtype is not float:
            return self.record_conditional(presence, value, "")
        column = self.record_conditional(presence, value, nan)
        column.presence = presence
        # `is_set` compares the column with itself, which then gives this node.
        self._indices[Node("({} == {})", (column.index, column.index))] = presence.index
        return column

    def record_matrix_call(
        self, function: MatrixFunction, inputs: tuple[object, ...], output_count: int
    ) -> list[Any]:
        """Return the symbols of this row's outputs, from one call of `function` on all rows."""
        outputs = self.record("(yield {})", inputs, dtype=object, is_unique=True)
        self.matrix_calls[outputs.index] = function, len(inputs)
        return [self.record("{}[{}]", outputs, index) for index in range(output_count)]

    def get_index(self, value: Any) -> int:
        """Return the node of a symbol, of a constant, or of a dict, list or tuple of those."""
        match value:
            case Symbol():
                return value.index
            case np.generic():
                return self.get_index(value.item())
            case dict():
                items = [part for item in value.items() for part in item]
                symbol = self.record("{{" + "{}: {}, " * len(value) + "}}", *items, is_unique=True)
            case list():
                symbol = self.record(f"[{'{}, ' * len(value)}]", *value, is_unique=True)
            case tuple():
                symbol = self.record(f"({'{}, ' * len(value)})", *value)
            case _ if _has_literal(value):
                symbol = self.record(f"({value!r})".replace("{", "{{").replace("}", "}}"))
            case _:
                symbol = self.record_global(value)
        return symbol.index


def _define_operator(
    operator: str, *, identity: float | None = None, is_reflected: bool = False
) -> Callable[[Symbol, Any], Any]:
    def apply_operator(symbol: Symbol, other: Any) -> Any:
        if symbol.dtype is float and isinstance(other, int | float):
            if other == identity:
                return symbol
            other = float(other)  # The interpreter has fast instructions for two floats.
        operands = (other, symbol) if is_reflected else (symbol, other)
        result = symbol.trace.record(f"({{}} {operator} {{}})", *operands, dtype=bool)
        presence = symbol.presence
        if presence is True and type(other) is Symbol:
            presence = other.presence
        if operator in ORDERING_OPERATORS:
            return presence & result
        if operator in ARITHMETIC_OPERATORS:
            is_integer = {symbol.dtype, _get_dtype(other)} <= {int, bool} and operator != "/"
            result.dtype, result.presence = int if is_integer else float, presence
        return result

    return apply_operator


class Symbol:
    """A column whose value is not known yet. `dtype` is float, int, bool or object.

    `presence` is the mask of an optional field from which the value was computed, or True. Outside
    it the value is NaN, so a comparison there is false without being computed.
    """

    __slots__ = ("dtype", "index", "presence", "trace")
    __array_ufunc__ = None  # A NumPy scalar then defers to the reflected operators.

    def __init__(self, trace: Trace, index: int, dtype: type) -> None:
        self.trace, self.index, self.dtype = trace, index, dtype
        self.presence: Any = True

    __add__ = __radd__ = _define_operator("+", identity=0)
    __mul__ = __rmul__ = _define_operator("*", identity=1)
    __sub__, __rsub__ = _define_operator("-", identity=0), _define_operator("-", is_reflected=True)
    __truediv__ = _define_operator("/", identity=1)
    __rtruediv__ = _define_operator("/", is_reflected=True)
    __floordiv__ = _define_operator("//")
    __lt__, __le__, __gt__, __ge__ = map(_define_operator, ORDERING_OPERATORS)
    __eq__, __ne__ = map(_define_operator, ("==", "!="))

    def __pow__(self, power: float) -> Any:
        return self.trace.record("({} ** {})", self, power) if power else 1.0

    def __neg__(self) -> Any:
        return self.trace.record("(-{})", self, dtype=self.dtype)

    def __abs__(self) -> Any:
        result = self.trace.record_call(abs, self, dtype=self.dtype)
        result.presence = self.presence
        return result

    def __and__(self, other: object) -> Any:
        if type(other) is bool:
            return self if other else False
        return self.trace.record_conditional(self, other, False)

    def __or__(self, other: object) -> Any:
        if type(other) is bool:
            return True if other else self
        return self.trace.record_conditional(self, True, other)

    __rand__, __ror__ = __and__, __or__

    def __bool__(self) -> NoReturn:
        raise TypeError("a traced rule cannot branch on a column; use `where` or `call_on_row`")


def find_trace(*values: object) -> Trace | None:
    """Return the trace of the first symbol among `values`, if there is one."""
    for value in values:
        if type(value) is Symbol:
            return value.trace
    return None


def _get_dtype(value: object) -> type:
    if type(value) is Symbol:
        return value.dtype
    return next((dtype for dtype in (bool, int, float) if isinstance(value, dtype)), object)


def _has_literal(value: object) -> bool:
    """Return whether `repr(value)` is a literal. A subclass could define any other `repr`."""
    return type(value) in (str, int, bool, type(None)) or (type(value) is float and isfinite(value))
