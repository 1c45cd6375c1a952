"""The bandit in a POMDP file, or the reason why there is none."""

import itertools
from fractions import Fraction

from keener.exact.numbers.decimals import approximate
from keener.exact.numbers.errors import InputError, located, quoted
from keener.formats.files import Layout, ProblemFile
from keener.formats.pomdp.grammar import Pomdp, SparseRow
from keener.formats.pomdp.rounding import with_exact_values
from keener.model.families.categorical import Categorical
from keener.model.problem import Problem

SUM_TOLERANCE = Fraction(1, 100_000)  # pomdp-solve's

_ROUNDING_OF_A_DOUBLE = Fraction(1, 2**51)  # a sum that misses 1 by so little needs no word
_PAIRS = tuple(itertools.product((0, 1), repeat=2))  # of an action and a state
_THETA1_BY_NAMES = {("theta1", "theta2"): 0, ("theta2", "theta1"): 1}
_A_BY_NAMES = {("a", "b"): 0, ("b", "a"): 1}


def read_pomdp(content: str) -> ProblemFile:
    return _Reading(Pomdp(content)).file(content)


class _Reading:
    def __init__(self, pomdp: Pomdp) -> None:
        self.pomdp = pomdp
        self.rescaled: set[int] = set()  # the lines of rows that missed a sum of 1
        for pair in _PAIRS:
            self._require_standing(*pair)
        count = len(pomdp.observations)
        self.laws = {
            pair: self._law(pomdp.row("O", *pair), count, f"O for {self._named(*pair)}")
            for pair in _PAIRS
        }
        self.costs = {pair: self._cost(*pair) for pair in _PAIRS}

    def file(self, content: str) -> ProblemFile:
        layout = self._layout()
        theta1, theta2 = layout.theta1, 1 - layout.theta1
        a, b = layout.arm_a, 1 - layout.arm_a
        problem = Problem(
            self._arm(a, theta1),
            self._arm(b, theta1),
            c1=self.costs[b, theta1] - self.costs[a, theta1],
            c2=self.costs[a, theta2] - self.costs[b, theta2],
            discount=self.pomdp.discount,
        )
        start = self._law(self.pomdp.start, 2, "start")[theta1] if self.pomdp.start else None
        problem, caveats = with_exact_values(problem, content)
        if self.rescaled:
            lines = ", ".join(map(str, sorted(self.rescaled)))
            caveats.append(f"line {lines}: rounded probabilities were scaled to sum to exactly 1")
        if _A_BY_NAMES.get(_folded(layout.actions), a) != a:
            caveats.append(
                f"A is the arm that costs nothing under θ1, which here is named {layout.actions[a]}"
            )
        return ProblemFile(problem, layout, start, tuple(caveats))

    def _layout(self) -> Layout:
        """θ1 is the state so named, else that in which an action named A is right, else the first.

        A is the right action under θ1.
        """
        right = [self._right_action(state) for state in (0, 1)]
        states, actions = self.pomdp.states.names, self.pomdp.actions.names
        if right[0] == right[1]:
            raise InputError(
                f"the action {quoted(actions[right[0]])} is right in both states; "
                "in keener's bandit each state has its own"
            )
        named_a = _A_BY_NAMES.get(_folded(actions), right[0])
        theta1 = _THETA1_BY_NAMES.get(_folded(states), right.index(named_a))
        first, second = (-self.costs[right[state], state] for state in (theta1, 1 - theta1))
        return Layout(states, actions, theta1, right[theta1], self.pomdp.in_costs, (first, second))

    def _right_action(self, state: int) -> int:
        costs = [self.costs[action, state] for action in (0, 1)]
        if costs[0] == costs[1]:
            kind, sign = ("cost", 1) if self.pomdp.in_costs else ("reward", -1)
            raise InputError(
                f"R: in the state {quoted(self.pomdp.states.names[state])} both actions have the "
                f"expected {kind} {approximate(sign * costs[0], 8)}; "
                "in keener's bandit one is better"
            )
        return costs.index(min(costs))

    def _require_standing(self, action: int, state: int) -> None:
        row = self.pomdp.row("T", action, state)
        if self._law(row, 2, f"T for {self._named(action, state)}")[state] != 1:
            raise InputError(
                f"line {row.line}: the state can change after {self._named(action, state)}; "
                "in keener's bandit it never does"
            )

    def _law(self, row: SparseRow, count: int, name: str) -> list[Fraction]:
        if row.line is None:
            raise InputError(f"{name} is missing")
        masses = row.values(count)
        total = sum(masses, Fraction(0))
        if abs(total - 1) > SUM_TOLERANCE:
            raise InputError(
                f"line {row.line}: {name} sums to {approximate(total, 8)}, "
                f"and must be within {approximate(SUM_TOLERANCE, 8)} of 1"
            )
        if abs(total - 1) > count * _ROUNDING_OF_A_DOUBLE:
            self.rescaled.add(row.line)
        return [mass / total for mass in masses]

    def _cost(self, action: int, state: int) -> Fraction:
        """The expected immediate cost."""
        law = self.laws[action, state]
        values = self.pomdp.row("R", action, state, state).values(len(law))
        mean = sum((mass * value for mass, value in zip(law, values, strict=True)), Fraction(0))
        return mean if self.pomdp.in_costs else -mean

    def _arm(self, action: int, theta1: int) -> Categorical:
        observations = self.pomdp.observations
        labels = observations.names if observations.named else None
        with located(f"O for the action {quoted(self.pomdp.actions.names[action])}: "):
            return Categorical(self.laws[action, theta1], self.laws[action, 1 - theta1], labels)

    def _named(self, action: int, state: int) -> str:
        return (
            f"the action {quoted(self.pomdp.actions.names[action])} "
            f"in the state {quoted(self.pomdp.states.names[state])}"
        )


def _folded(names: tuple[str, ...]) -> tuple[str, str]:
    first, second = (
        name.lower().replace("θ", "theta").replace("_", "").replace("-", "") for name in names
    )
    return first, second
