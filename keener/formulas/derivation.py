"""From a question with symbols to its formula, which is then compared with the engine."""

import keyword
import random
import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

import sympy

from keener.exact.numbers.errors import InputError, located, quoted
from keener.exact.numbers.rationals import height
from keener.exact.numbers.reading import probability, rational
from keener.formulas.arms import Formulas, formulas_of
from keener.formulas.laws import expression_of, finite_law
from keener.formulas.polynomials import Expr
from keener.formulas.region import Region, is_linear
from keener.formulas.risk import least_risk
from keener.formulas.terms import term
from keener.model.experiment import Experiment
from keener.model.problem import ARMS, Problem
from keener.model.symbolic import Symbolic, at, symbols_in
from keener.quantities.catalogue import Case
from keener.results.goal import Goal
from keener.results.refine import answer
from keener.series.control.budget import Budget, checked
from keener.series.index.value import Epochs

_POINTS = 3  # at which a formula is compared with the engine
_DIGITS = 12
_TRIES = 60
_MAX_POINT_BITS = 200
_ANY_VALUE = {"c1": 1, "c2": 1, "discount": Fraction(1, 2)}  # for a symbol that needs no point


class Asked(NamedTuple):
    """A quantity of a problem. `given` has just the keys that it reads, and one arm is under A."""

    quantity: str
    given: dict[str, Any]

    @classmethod
    def of(cls, problem: Problem | Symbolic, quantity: str, arm: str, prior: object) -> "Asked":
        if (prior is None) == (quantity == "risk"):
            raise InputError("prior: the risk needs one, and no other formula takes one")
        given = {"discount": 1, "c1": 1, "c2": 1} | _arguments(problem)
        if quantity in ("threshold", "risk"):
            names, keys = dict(zip(ARMS, ARMS, strict=True)), ["c1", "c2", "discount"]
        elif quantity in ("index", *Epochs._fields) or re.fullmatch(r"term\[[1-9]\d*\]", quantity):
            names, keys = {"A": arm}, [] if quantity.startswith("term") else ["discount"]
        else:
            raise InputError(
                f"quantity: {quantity} has no formula; ask for index, threshold, risk, term[n] "
                f"or an epoch: {', '.join(Epochs._fields)}"
            )
        for name in names.values():
            if name not in given:
                raise InputError(f"{name}: this question needs arm {name}, and there is none")
        read = {key: given[name] for key, name in names.items()} | {key: given[key] for key in keys}
        if prior is not None:
            read |= Symbolic.of(Problem, {"prior": prior}).arguments
        return cls(quantity, read)

    def point(self, near: Mapping[Any, Any], known: set[Expr]) -> dict[Expr, Expr]:
        """A value for each symbol that is read. `near` may name any of the `known` ones."""
        names = {str(symbol): symbol for symbol in known}
        if len({name.lower() for name in names}) < len(known):
            raise InputError("two symbols differ only in letter case, or in sympy's assumptions")
        if reserved := next(filter(keyword.iskeyword, names), None):
            raise InputError(f"{reserved} is a word of Python, so sympy could not read the formula")
        values = {}
        if self.quantity != "risk":  # whose piece depends on all of them
            values = {self.given[key]: x for key, x in _ANY_VALUE.items() if self._is_free(key)}
        for name, value in near.items():
            if str(name) not in names:
                raise InputError(f"near: the problem has no symbol {quoted(name)}")
            values[names[str(name)]] = number = rational(value, f"near {name}")
            if height(number) > _MAX_POINT_BITS:
                raise InputError(
                    f"near {name}: has too many digits; any point of the region serves"
                )
        symbols = sorted(symbols_in(self.given), key=str)
        if missing := [str(symbol) for symbol in symbols if symbol not in values]:
            raise InputError(f"near: give a value for {', '.join(missing)}, to decide the signs")
        point = {symbol: sympy.Rational(values[symbol]) for symbol in symbols}
        if not _meets_assumptions(point):
            raise InputError("near: a value contradicts what sympy assumes of its symbol")
        return point

    def _is_free(self, key: str) -> bool:
        """Whether that setting is a symbol that stands nowhere else."""
        others = symbols_in([value for other, value in self.given.items() if other != key])
        return getattr(self.given.get(key), "is_Symbol", False) and self.given[key] not in others

    def case(self, point: Mapping[Expr, Expr]) -> Case:
        numbers = {}
        for key, value in self.given.items():
            with located(f"{key}: "):
                numbers[key] = at(value, point)
        options = (
            {"prior": probability(numbers.pop("prior"), "prior")} if "prior" in numbers else {}
        )
        return Case(Problem(**numbers), options)


def _meets_assumptions(point: Mapping[Expr, Expr]) -> bool:
    """They count among the conditions, since sympy drops a condition that they imply."""
    return all(sympy.check_assumptions(x, symbol) is not False for symbol, x in point.items())


def _arguments(problem: Problem | Symbolic) -> dict[str, Any]:
    if isinstance(problem, Symbolic):
        given = problem.arguments
    else:
        given = {"A": problem.A, "B": problem.B, **problem.settings()}
    in_numbers = (arm for arm in given.values() if isinstance(arm, Experiment))
    if given.get("rewards") or any(arm.own_discount is not None for arm in in_numbers):
        raise InputError("a formula takes costs and one discount, not rewards or own_discount")
    return {key: value for key, value in given.items() if value is not None}


def derived(asked: Asked, near: Mapping[Expr, Expr], budget: Budget) -> tuple[Expr, list[Any]]:
    """The expression, and the conditions under which it holds."""
    with located("near: at that point, " if near else ""):
        asked.case(near)
    region = Region(near, budget)
    expression = _simplified(_expression(asked, region))
    conditions = region.conditions
    for _, point in zip(range(_POINTS), _points(region, conditions), strict=False):
        _compare(expression, asked, point, budget)
    return expression, conditions


def _expression(asked: Asked, region: Region) -> Expr:
    if asked.quantity.startswith("term"):
        return term(finite_law(asked.given["A"], region), int(asked.quantity[5:-1]), region)
    numbers = {key: expression_of(x) for key, x in asked.given.items() if key not in ARMS}
    discount = numbers.pop("discount")
    if not is_linear(discount):
        raise InputError("discount: give it a symbol of its own, and substitute in the result")
    region.require(sympy.Le(0, discount), discount <= 1)
    arms = [_formulas(asked, name, discount, region) for name in ARMS if name in asked.given]
    if asked.quantity == "index":
        return arms[0].index
    if all(arm.is_uninformative for arm in arms):
        region.require_a_discount(discount)
    if asked.quantity in Epochs._fields:
        return region.tidy(arms[0].halves.epochs()[asked.quantity])
    c1, c2 = numbers["c1"], numbers["c2"]
    for cost in (c1, c2):
        region.sign(cost)
    if asked.quantity == "threshold":
        if arms[0].index == 0:
            return sympy.S.One
        odds = c2 * arms[1].index / (c1 * arms[0].index)
        top, bottom = sympy.fraction(region.tidy(odds))
        return top / (top + bottom)
    prior = numbers["prior"]
    if region.sign(prior) * region.sign(1 - prior) == 0:
        return sympy.S.Zero
    return least_risk(arms[0], arms[1], (c1, c2), prior, region)


def _simplified(expression: Expr) -> Expr:
    """A number with one radical in it as a + b·√c."""
    radicands = {power.base for power in expression.atoms(sympy.Pow) if not power.exp.is_Integer}
    if expression.atoms(sympy.Symbol, sympy.Function) or len(radicands) != 1:
        return expression
    return sympy.expand(sympy.radsimp(sympy.together(expression)))


def _formulas(asked: Asked, name: str, discount: Expr, region: Region) -> Formulas:
    with located(f"{name}: " if "B" in asked.given else ""):
        return formulas_of(asked.given[name], discount, region)


def _points(region: Region, conditions: list[Any]) -> Iterator[dict[Expr, Expr]]:
    """The region's own point, and then others of it. They come nearer with each miss."""
    yield region.near
    chance = random.Random(0)
    spread = sympy.Rational(1, 200)
    for _ in checked(range(_TRIES if region.near else 0), region.budget):
        point = {s: x + spread * chance.randint(-97, 97) for s, x in region.near.items()}
        if _meets_assumptions(point) and all(condition.xreplace(point) for condition in conditions):
            yield point
        else:
            spread /= 2


def _compare(expression: Expr, asked: Asked, point: Mapping[Expr, Expr], budget: Budget) -> None:
    budget.check()
    goal = Goal(_DIGITS, None, budget.left, binding=True)
    truth = answer(asked.case(point).question(asked.quantity), goal)[asked.quantity]
    number = expression.xreplace(point)
    integrals = {x: x.evalf(_DIGITS + 3) for x in number.atoms(sympy.Integral)}  # once is enough
    value = sympy.Rational(number.xreplace(integrals).evalf(_DIGITS + 3, maxn=10_000))
    if abs(value - truth.mid) * 10 ** (_DIGITS - 2) > abs(truth.mid):
        raise ArithmeticError(
            f"the formula gives {float(value)} at {point}, and the engine {truth}"
        )
