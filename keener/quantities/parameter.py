"""One number of a problem, which a plot, a slope or an inverse varies while the rest stay fixed."""

from fractions import Fraction

from keener.exact.numbers.errors import InputError, located, quoted
from keener.model.containers import known_key, suggestion
from keener.model.experiment import Kind
from keener.model.problem import ARMS, SETTINGS, Problem

OTHER_STATE = {"theta1": "theta2", "theta2": "theta1"}


class Parameter:
    """The `key` of an `arm`, or with no arm a cost or the discount.

    Its value in the problem is its `own`. The `pivot` of θ1 is θ2, and the other way round.
    """

    def __init__(self, problem: Problem, written: str) -> None:
        kinds = dict.fromkeys(SETTINGS, Kind.NUMBER) | {
            f"{arm}.{key}": kind
            for arm in ARMS
            if getattr(problem, arm) is not None
            for key, kind in problem.arm(arm).keys.items()
            if kind in (Kind.NUMBER, Kind.WHOLE)
        }
        if (name := known_key(written, kinds)) is None:
            hint = suggestion(written, kinds)
            raise InputError(f"the problem has no single number {quoted(written)}{hint}")
        if problem.rewards and name != "discount":
            raise InputError(f"rewards: the costs follow from them; give c1 and c2 to vary {name}")
        self.problem = problem
        self.name = name
        self.arm, _, self.key = name.rpartition(".")
        self.own = self._value_of(self.key)
        self.pivot = self._value_of(OTHER_STATE.get(self.key, self.key))
        self.is_whole = kinds[name] is Kind.WHOLE

    def problem_at(self, value: Fraction) -> Problem:
        if not self.arm:
            return self.problem.replace(**{self.key: value})
        arm = self.problem.arm(self.arm)
        with located(f"{self.arm}."):
            changed = type(arm)(**arm.arguments() | {self.key: value})
        return self.problem.replace(**{self.arm: changed.with_own_discount(arm.own_discount)})

    def allows(self, value: Fraction) -> bool:
        try:
            self.problem_at(value)
        except InputError:
            return False
        return True

    def _value_of(self, key: str) -> Fraction:
        return Fraction(getattr(self.problem.arm(self.arm) if self.arm else self.problem, key))
