"""A formula with the region on which it holds."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from keener.exact.numbers.errors import InputError, quoted
from keener.exact.numbers.locks import imported
from keener.exact.numbers.rationals import text
from keener.exact.numbers.reading import Number
from keener.exact.numbers.symbolic import expression_text
from keener.model.experiment import Experiment
from keener.model.problem import ARMS, Problem, as_problem
from keener.model.symbolic import Symbolic, symbols_in
from keener.quantities.catalogue import output_named
from keener.results.goal import DEFAULT_TIME_LIMIT, seconds
from keener.results.refine import OutOfReach
from keener.series.control.budget import Budget, OutOfTime


@dataclass(frozen=True, repr=False)
class Formula:
    """A sympy `expression` that equals the `quantity` wherever all the `conditions` hold.

    `near` has the value of each symbol at the point where the signs were decided.
    """

    quantity: str
    expression: Any
    conditions: list[Any]
    near: dict[str, Fraction]

    def to_json(self) -> dict[str, Any]:
        """The `formula` and its `conditions` as text that sympy reads."""
        formula, *conditions = map(expression_text, self._without_dummies())
        near = {name: text(value) for name, value in self.near.items()}
        return {
            "quantity": self.quantity,
            "formula": formula,
            "conditions": conditions,
            "near": near,
        }

    def __repr__(self) -> str:
        formula, roots, region = self._written(expression_text)
        lines = [f"  where {x} is the largest real root of {polynomial}" for x, polynomial in roots]
        return "\n".join([formula, *lines, *([f"  for {region}"] if region else [])])

    def _repr_latex_(self) -> str:
        formula, roots, region = self._written(imported("sympy:latex"))
        lines = [rf"{x} \text{{ is the largest real root of }} {poly}" for x, poly in roots]
        lines += [r"\text{for } " + region.replace("<=", r"\le")] if region else []
        return r"$$\begin{gathered}" + r" \\ ".join([formula, *lines]) + r"\end{gathered}$$"

    def _sympy_(self) -> Any:
        return self.expression

    def _written(self, write: Callable[[Any], str]) -> tuple[str, list[tuple[str, str]], str]:
        """The expression, each root in it by name with its polynomial, and the conditions."""
        whole = self._without_dummies()
        roots = whole.atoms(imported("keener.formulas.roots:LargestRoot"))
        in_order = reversed(list(imported("sympy:ordered")(roots)))  # each before those inside it
        names = dict(zip(in_order, _unused_symbols(whole, "x"), strict=False))
        polynomials = []
        for root, x in names.items():
            terms = " + ".join(write(term.xreplace(names)) for term in root.terms(x))
            polynomials.append((write(x), terms.replace("+ -", "- ")))
        expression, *conditions = whole.xreplace(names)
        return write(expression), polynomials, _chained(conditions, write)

    def _without_dummies(self) -> Any:
        """The expression and the conditions, with a name for each variable of integration."""
        sympy = imported("sympy")
        whole = sympy.Tuple(self.expression, *self.conditions)
        bound = whole.atoms(sympy.Dummy) - whole.free_symbols
        return whole.xreplace(dict.fromkeys(bound, next(_unused_symbols(whole, "t"))))


def _chained(conditions: list[Any], write: Callable[[Any], str]) -> str:
    """0 < p and p < 1 become 0 < p < 1."""
    written, last = "", None
    for condition in conditions:
        if condition.lts != last or not condition.lts.free_symbols:
            written += f", {write(condition.lts)}"
        last = condition.gts
        written += f" {'<=' if '=' in condition.rel_op else '<'} {write(last)}"
    return written.removeprefix(", ")


def _unused_symbols(expression: Any, letter: str) -> Iterator[Any]:
    taken = set(map(str, expression.free_symbols))
    names = (f"{letter}{number or ''}" for number in itertools.count())
    return (imported("sympy:Symbol")(name) for name in names if name not in taken)


def formula(
    problem: Problem | Experiment,
    quantity: str,
    *,
    prior: Any = None,
    near: Mapping[Any, Number] | None = None,
    arm: str = "A",
    time_limit: Number | None = None,
) -> Formula:
    """Derive a formula for a problem or an arm whose numbers may be sympy expressions.

    `quantity` is "index", "threshold", "risk" (at a `prior`), "term[n]", or an epoch such as
    "up_weak". `near` gives each symbol the value at which signs are decided; a symbol for the
    discount or a cost needs none, except in the risk. Returns a `Formula`, or raises InputError
    with the reason why there is none.

    >>> import keener, sympy
    >>> p = sympy.Symbol("p")
    >>> keener.formula(keener.Bernoulli(p, 1 - p), "index", near={p: 0.7})
    (2*p - 1)**2/p
      for 1/2 < p < 1
    """
    derivation = imported("keener.formulas.derivation")
    budget = Budget(limit := seconds(time_limit, DEFAULT_TIME_LIMIT))
    if arm not in ARMS:
        raise InputError(f"arm: must be A or B, not {quoted(arm)}")
    maker = problem.maker if isinstance(problem, Symbolic) else type(problem)
    if issubclass(maker, Experiment):
        problem = Problem(problem)  # type: ignore[arg-type]
    stated = problem if isinstance(problem, Symbolic) else as_problem(problem)
    name = output_named(quantity)
    if name in ("index_A", "index_B"):
        name, arm = name.split("_")
    asked = derivation.Asked.of(stated, name, arm, prior)
    point = asked.point(near or {}, symbols_in([stated, prior]))
    try:
        expression, conditions = derivation.derived(asked, point, budget)
    except OutOfTime:
        raise OutOfReach(f"the time limit of {limit:g} s was too short for this formula") from None
    values = {str(symbol): Fraction(x.p, x.q) for symbol, x in point.items()}
    return Formula(name, expression, conditions, values)
