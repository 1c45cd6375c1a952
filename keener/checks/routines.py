"""Judging a Python routine, in a notebook or in someone else's test suite."""

import contextlib
import inspect
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from fractions import Fraction
from typing import Any

from flint import arb

from keener.checks.check import check
from keener.checks.judgement import Judgement
from keener.exact.numbers import decimals
from keener.exact.numbers.decimals import nearest_double
from keener.exact.numbers.errors import InputError, located
from keener.exact.numbers.interval import Interval
from keener.exact.numbers.rationals import text
from keener.exact.numbers.reading import Number, exact_value, rational
from keener.formats.cells import Cells, Inputs, case_of, inputs_of, is_walk, kind_of, values_of
from keener.formats.rows import Row, Sheet
from keener.formats.sheet import Cases, ambiguous_column_fault, fault_of, sheet_of
from keener.formats.values import mapped
from keener.model.experiment import Kind
from keener.model.problem import SETTINGS
from keener.model.steps.stated import percentile_of
from keener.model.steps.steps import Steps
from keener.quantities.catalogue import output_named
from keener.results.refine import OutOfReach

_EXPRESSION_DIGITS = 1000  # of a sympy expression that is not a plain number


def check_function(
    function: Callable[..., Any],
    cases: Cases,
    quantity: str,
    rtol: Number,
    *,
    atol: Number = 0,
    inputs: Inputs = "double",
    time_limit: Number | None = None,
    executor: Executor | None = None,
) -> Judgement:
    """Return a `Judgement` of the values that `function` gives for the `quantity` of each case.

    It is called with the columns that it names as keywords, with `A_theta1` for `A.theta1`. They
    come as doubles, or with inputs="exact" as Fractions. A walk comes as `Steps`, and a percentile
    as a probability. Its result is read exactly, and may be a number of mpmath, sympy or Arb. An
    exception counts as a nan, but a function that cannot take the columns is an InputError. The
    tolerance is that of `check`.

    >>> import keener
    >>> cases = keener.grid(family="bernoulli", theta1=[0.6, 0.9], theta2=[0, 0.1])
    >>> keener.check_function(lambda theta1, theta2: theta1 - theta2, cases, "index", 1e-9).counts
    Counter({'within': 2, 'outside': 2})
    """
    name = output_named(quantity)
    signature = _signature(function)
    rows = []
    errors = {}
    for row in sheet_of(cases, (), inputs).rows:
        with located(f"case {row.line}: "):
            _refuse_bad_case(row, name)
            arguments = _arguments(signature, row.cells, inputs)
        try:
            value = _value_text(function(**arguments))
        except Exception as error:
            value = "nan"
            errors[row.line] = f"raised {error!r}"
        rows.append(Row(row.line, inputs_of(row.cells) | {name: value}))
    judgement = check(
        Sheet([name], rows), rtol, atol=atol, time_limit=time_limit, executor=executor
    )
    verdicts = [v._replace(message=errors.get(v.line, v.message)) for v in judgement.verdicts]
    return replace(judgement, verdicts=verdicts)


def assert_accurate(
    function: Callable[..., Any],
    cases: Cases,
    quantity: str,
    rtol: Number,
    *,
    atol: Number = 0,
    inputs: Inputs = "double",
    time_limit: Number | None = None,
    executor: Executor | None = None,
) -> Judgement:
    """Raise AssertionError unless every value of `function` is proved within the tolerance.

    It takes the arguments of `check_function`, and returns its `Judgement`.

    >>> import keener
    >>> cases = keener.grid(family="bernoulli", theta1=[0.6, 0.9], theta2=0)
    >>> bool(keener.assert_accurate(lambda theta1: theta1, cases, "index", rtol=1e-15))
    True
    """
    __tracebackhide__ = True
    judgement = check_function(
        function,
        cases,
        quantity,
        rtol,
        atol=atol,
        inputs=inputs,
        time_limit=time_limit,
        executor=executor,
    )
    if not judgement:
        raise AssertionError(judgement)
    return judgement


def _refuse_bad_case(row: Row, name: str) -> None:
    if fault := fault_of(row, name) or ambiguous_column_fault(row, name, ()):
        raise InputError(fault)
    case = case_of(row.cells)
    with contextlib.suppress(OutOfReach):  # its verdict will be undecided
        case.question(name)


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    try:
        return inspect.signature(getattr(function, "pyfunc", function))  # inside numpy.vectorize
    except (TypeError, ValueError):
        raise InputError(
            "function: expected one with named parameters, as in lambda theta1, theta2: …"
        ) from None


def _arguments(signature: inspect.Signature, cells: Cells, inputs: Inputs) -> dict[str, Any]:
    """A setting that the case leaves at its default is passed only if the function names it."""
    parameters = signature.parameters
    takes_all = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    unstated = [key for key in SETTINGS if key in parameters and not cells.get(key)]
    problem = case_of(cells).problem
    defaults = {key: decimals.shortest(getattr(problem, key)) for key in unstated}
    offered = {
        column.replace(".", "_"): _argument(value, column, cells, inputs)
        for column, value in values_of(cells | defaults).items()
    }
    arguments = {key: value for key, value in offered.items() if takes_all or key in parameters}
    try:
        signature.bind(**arguments)
    except TypeError as error:
        raise InputError(
            f"function: cannot be called with the keywords {', '.join(offered)}: {error}"
        ) from None
    return arguments


def _argument(value: Any, column: str, cells: Cells, inputs: Inputs) -> Any:
    """Floats, or Fractions for exact inputs. Counts and whole scores are ints."""

    def number(written: str) -> float | Fraction:
        exact = (percentile_of if column == "percentile" else rational)(written, column)
        return float(exact) if inputs == "double" else exact

    def whole_if_so(written: str) -> float | Fraction:
        exact = rational(written, column)
        return int(exact) if exact.denominator == 1 else number(written)

    kind = kind_of(column, cells)
    if is_walk(column, cells):
        return Steps(value)
    if kind is Kind.WHOLE:
        return whole_if_so(value)
    if kind is Kind.STEPS:
        return {whole_if_so(score): number(mass) for score, mass in value.items()}
    return mapped(value, number) if kind.is_numeric else value


def _value_text(value: Any) -> str:
    """A routine's result, exactly. A ball or an interval stands for its midpoint."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, arb):
        value = value.mid()
    elif isinstance(value, Interval):
        value = value.mid
    elif hasattr(value, "evalf") and not (value.is_Rational or value.is_Float):
        value = value.evalf(_EXPRESSION_DIGITS)
    try:
        number = exact_value(value, "result")
    except InputError:  # an infinity, a nan, or a type that offers nothing but its float
        return float(value).hex()
    double = nearest_double(number)
    return double.hex() if double == number else text(number)
