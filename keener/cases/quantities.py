"""The quantities that a table can hold or a check can judge, by column name."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from exact.errors import InputError, quoted
from keener.aliases import SCORE_CONSTANTS, constants_question
from keener.ladders import EPOCHS, ladder_question
from keener.problem import Problem, known_key, suggestion
from keener.refine import Question
from keener.risks import risk_question
from keener.thresholds import index_question, threshold_question
from series.chooser import applicable, cheapest
from series.families.lattice import Lattice
from series.spitzer import Series

DOUBLE_BITS = 72  # enough, nearly always, to round to a double and to count ulps
_CHEAP_SECONDS = 1.0
_RISKS = "risk", "f1", "f2", "regret"


@dataclass(frozen=True)
class Case:
    problem: Problem
    prior: Fraction | None = None
    policy_threshold: Fraction | None = None

    def question(self, quantity: str) -> Question:
        return QUANTITIES[quantity](self, quantity)._replace(required=(quantity,), wanted=tuple)

    def doubles_are_cheap(self, quantity: str) -> bool:
        """By cost estimates alone, so that the answer is the same on every machine."""
        problem = self.problem
        one_arm = QUANTITIES[quantity] not in (_threshold, _risk)
        arms = [
            problem.arm(name)
            for name in (("B" if quantity == "index_B" else "A") if one_arm else "AB")
        ]
        if quantity in _RISKS:
            return all(arm.lattice for arm in arms)
        discount = Fraction(1) if QUANTITIES[quantity] is _constant else problem.discount
        series = (Series(a, discount, quantity in EPOCHS) for a in arms if not a.uninformative)
        return all(cheapest(applicable(s), DOUBLE_BITS).seconds < _CHEAP_SECONDS for s in series)


def quantity_named(name: object) -> str:
    if (quantity := known_key(name, QUANTITIES)) is None:
        raise InputError(f"quantity: {quoted(name)} is unknown{suggestion(name, QUANTITIES)}")
    return quantity


def _threshold(case: Case, quantity: str) -> Question:
    return threshold_question(case.problem)


def _index(case: Case, quantity: str) -> Question:
    arm = case.problem.arm("B" if quantity == "index_B" else "A")
    return index_question(arm, case.problem.discount, name=quantity)


def _epoch(case: Case, quantity: str) -> Question:
    return ladder_question(case.problem.arm("A"), case.problem.discount)


def _constant(case: Case, quantity: str) -> Question:
    arm = case.problem.arm("A")
    if quantity in SCORE_CONSTANTS and not (isinstance(arm, Lattice) and arm.lattice.state == 2):
        raise InputError(f"{quantity}: is defined only for a lattice law with negative mean")
    return constants_question(arm, chernoff=quantity == "chernoff")


def _risk(case: Case, quantity: str) -> Question:
    if case.prior is None:
        raise InputError(f"prior: is needed for {quantity}")
    if quantity == "regret" and case.policy_threshold is None:
        raise InputError("policy_threshold: is needed for regret")
    return risk_question(case.problem, case.prior, case.policy_threshold)


QUANTITIES: dict[str, Callable[[Case, str], Question]] = {
    **dict.fromkeys(("threshold", "odds"), _threshold),
    **dict.fromkeys(("index", "index_A", "index_B"), _index),
    **dict.fromkeys(EPOCHS, _epoch),
    **dict.fromkeys(("overshoot", *SCORE_CONSTANTS, "L", "kl_12", "kl_21", "chernoff"), _constant),
    **dict.fromkeys(_RISKS, _risk),
}
