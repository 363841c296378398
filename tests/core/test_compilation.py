"""A compiled rule gives what the rule itself gives."""

import math
import operator
import random

import numpy as np
import pytest

from fibrecast.core import elementwise
from fibrecast.core.compilation import compile_batch_function, compile_function
from fibrecast.core.elementwise import call_on_matrix, call_on_row, is_set, negate, where
from fibrecast.core.tracing import Symbol

VALUES = [-2.5, -1.0, 0.0, 0.25, 1.0, 3.0, math.nan]
CONSTANTS = [0, 1, 0.0, 1.0, -1, -0.5, 2, np.float64(1.5), math.nan]
ARITHMETIC = [operator.add, operator.sub, operator.mul, elementwise.minimum, elementwise.maximum]
COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]


def to_number(argument):
    """Declare a traced argument to be a float."""
    if isinstance(argument, Symbol):
        return argument.trace.record("float({})", argument)
    return argument


def build_random_rule(seed):
    """Return a rule whose values are reused at random, inside and outside of branches."""

    def apply_rule(argument):
        generator = random.Random(seed)
        columns, masks = [to_number(argument)], [True, False]
        for _ in range(40):
            left, right = generator.choice(columns), generator.choice([*columns, *CONSTANTS])
            if generator.random() < 0.5:
                left, right = right, left
            mask = generator.choice(COMPARISONS)(left, right)
            mask = bool(mask) if isinstance(mask, np.bool_) else mask
            mask = generator.choice([operator.and_, operator.or_])(mask, generator.choice(masks))
            masks.append(generator.choice([mask, negate(mask)]))
            value = elementwise.tanh(generator.choice(ARITHMETIC)(left, right))
            other = elementwise.round_to(-abs(generator.choice(columns)) / 3, 2)
            columns.append(where(generator.choice(masks), value, other))
        return [*generator.sample(columns, 4), *generator.sample(masks, 2)]

    return apply_rule


@pytest.mark.parametrize("seed", range(100))
def test_random_rule_is_unchanged(seed):
    rule = build_random_rule(seed)
    compiled = compile_function(rule)
    for value in VALUES:
        np.testing.assert_array_equal(compiled(value), rule(value))


def test_untaken_branch_is_not_computed():
    def compute_log(argument):
        value = to_number(argument)
        return where(value > 0, elementwise.log(value), None)

    assert list(map(compile_function(compute_log), [1, -1])) == [0, None]


def test_branch_on_a_column_is_rejected():
    with pytest.raises(TypeError, match="cannot branch on a column"):
        compile_function(lambda argument: 1 if to_number(argument) > 0 else 2)


@pytest.mark.parametrize("text", ["{0} {", "')\nraise SystemExit #", "\\", "ρK ≥ 0.01", "\ud800"])
def test_text_stays_text(text):
    assert compile_function(lambda argument: {text: [text, argument]})(1) == {text: [text, 1]}


def test_missing_text_is_empty():
    assert list(map(compile_function(is_set), ["", "glass"])) == [False, True]


def test_each_call_on_a_row_returns_a_new_object():
    def build_lists(argument):
        return call_on_row(list, argument), call_on_row(list, argument)

    first, second = compile_function(build_lists)("ab")
    assert first == second == ["a", "b"]
    assert first is not second


def test_rows_share_each_matrix_call_even_if_one_ignores_it():
    row_counts = []

    def add_columns(matrix):
        row_counts.append(len(matrix))
        return matrix.sum(axis=1, keepdims=True)

    def apply_rule(argument):
        value = to_number(argument)
        (first,) = call_on_matrix(add_columns, (value, 1.0), 1, 1)
        (second,) = call_on_matrix(add_columns, (first, first, value), 1, 1)
        return where(value > 0, second, "skipped")

    assert compile_batch_function(apply_rule)([1, -1, 2]) == [5, "skipped", 8]
    assert row_counts == [3, 3]
