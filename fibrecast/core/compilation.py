"""From a traced rule to straight-line Python, which is many times faster on a few rows.

NumPy costs a microsecond for each operation however few the rows, and ONNX Runtime more for each
node. The source is generated in memory from the project's own rules: a model version contributes
only constants.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import starmap
from struct import Struct
from types import GeneratorType
from typing import Any

import numpy as np

from fibrecast.core.tracing import CONDITIONAL, Symbol, Trace

# From the outermost inwards, each conditional's node and which of its operands is being computed.
type Branch = tuple[tuple[int, int], ...]


def compile_function(rule: Callable[[Symbol], object]) -> Callable[[Any], Any]:
    """Return a function of one value that gives what `rule` does. It has no matrix call."""
    return _compile_trace(rule, "return")[0]


def compile_batch_function(
    rule: Callable[[Symbol], object],
) -> Callable[[Iterable[Any]], list[Any]]:
    """Return a function that applies `rule` to each of its values.

    Each row is a generator that pauses at every matrix call, so that all rows share that call.
    """
    start_row, trace = _compile_trace(rule, "yield")
    # Packing is three times as fast as `numpy.array` on tuples.
    calls = [
        (function, Struct(f"{input_count}d").pack, input_count)
        for function, input_count in trace.matrix_calls.values()
    ]

    def run_batch(values: Iterable[Any]) -> list[Any]:
        if not (rows := list(map(start_row, values))):
            return []
        results = list(map(next, rows))
        for function, pack, input_count in calls:
            data = b"".join(starmap(pack, results))
            outputs = function(np.ndarray((len(rows), input_count), float, data)).tolist()
            results = list(map(GeneratorType.send, rows, outputs, strict=True))
        return results

    return run_batch


def _compile_trace(rule: Callable[[Symbol], object], keyword: str) -> tuple[Any, Trace]:
    trace = Trace()
    result = trace.get_index(rule(trace.record("argument", dtype=object)))
    writer = _SourceWriter(trace, result)
    lines = [*writer.write_branch(()), f"{keyword} {writer.expressions[result]}"]
    source = "\n".join(["def run(argument):", *_indent(lines)])
    namespace: dict[str, Any] = {name: value for value, name in trace.global_names.items()}
    exec(compile(source, f"<traced {rule.__qualname__}>", "exec"), namespace)
    return namespace.pop("run"), trace  # Left in its globals, it would be a reference cycle.


class _SourceWriter:
    """A node is computed once, in the innermost branch that contains all its uses."""

    def __init__(self, trace: Trace, result: int) -> None:
        self._nodes = trace.nodes
        self.expressions: dict[int, str] = {}
        # Every row makes every matrix call, even if its result will not use the outputs.
        branches: dict[int, Branch] = dict.fromkeys([*trace.matrix_calls, result], ())
        self._variables = set(trace.matrix_calls)
        self._members = defaultdict[Branch, list[int]](list)
        for index in reversed(range(len(trace.nodes))):
            if (branch := branches.get(index)) is None:
                continue
            self._members[branch].append(index)
            template, operands = trace.nodes[index]
            for position, operand in enumerate(operands):
                use = (
                    (*branch, (index, position)) if position and template == CONDITIONAL else branch
                )
                if operand in branches:
                    self._variables.add(operand)
                    use = _find_common_branch(use, branches[operand])
                branches[operand] = use

    def write_branch(self, branch: Branch) -> list[str]:
        """Return the statements of `branch`. A node with one use becomes part of an expression."""
        lines: list[str] = []
        for index in reversed(self._members[branch]):
            (template, operands), name = self._nodes[index], f"value_{index}"
            true_lines = false_lines = []
            if template == CONDITIONAL:
                true_lines = self.write_branch((*branch, (index, 1)))
                false_lines = self.write_branch((*branch, (index, 2)))
            arguments = [self.expressions[operand] for operand in operands]
            if true_lines or false_lines:
                mask, if_true, if_false = arguments
                lines += f"if {mask}:", *_indent([*true_lines, f"{name} = {if_true}"])
                lines += "else:", *_indent([*false_lines, f"{name} = {if_false}"])
            elif operands and index in self._variables:
                lines.append(f"{name} = {template.format(*arguments)}")
            else:
                name = template.format(*arguments)
            self.expressions[index] = name
        return lines


def _find_common_branch(first: Branch, second: Branch) -> Branch:
    while second[: len(first)] != first:
        first = first[:-1]
    return first


def _indent(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]
