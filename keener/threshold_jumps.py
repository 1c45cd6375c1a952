"""The jumps of f1 and f2 at ξ*, on which the paper's proof turns."""

import math
from fractions import Fraction

from flint import fmpz_mat

from exact.errors import InputError
from exact.numbers import Number
from exact.ratios import exponent_vectors
from keener.bandit import Bandit
from keener.ladders import AT_LEAST_ONE, epochs
from keener.problem import Problem
from keener.refine import Goal, Question, answer
from keener.report import Report
from series.budget import Budget
from series.families.continuous import Continuous
from series.interval import Interval
from series.risk.chooser import evaluator
from series.risk.pair import SINGULAR, Pair


def jumps(
    problem: Problem, *, digits: Number | None = None, time_limit: Number | None = None
) -> Report:
    """`f1_jump` and `f2_jump`: how f1 and f2 change as the prior passes ξ*."""
    return answer(jumps_question(problem), Goal.of(digits, None, time_limit))


def jumps_question(problem: Problem) -> Question:
    """f1 drops by K·ν({0})/V_B and f2 rises by K·ν({0})/V_A, with K = 1/(T+w(A)·T−w(B))."""
    bandit = Bandit(problem)
    if bandit.exact_odds in (0, math.inf):
        raise InputError("ξ* is 0 or 1, since an arm is uninformative, so no prior passes it")
    pair = Pair(bandit.A, bandit.B, problem.discount)

    def evaluate(bits: int, budget: Budget) -> Report:
        first, work_a = epochs(bandit.A, problem.discount, bits + 3, budget.share(0.3), "epochs_A")
        second, work_b = epochs(bandit.B, problem.discount, bits + 3, budget.share(0.4), "epochs_B")
        constant, atom = 1 / (first["up_weak"] * second["down_weak"]), Interval.of(1)
        if _may_meet(pair):
            shares = evaluator(pair, bits + 3, budget).at(Fraction(1))
            atom = (shares.jump & Interval(Fraction(0), shares.g1.upper)) / constant & AT_LEAST_ONE
        values = {
            "f1_jump": -atom * second["up_strict"] / first["up_weak"],
            "f2_jump": atom * first["down_strict"] / second["down_weak"],
        }
        return Report(values, problem.to_dict(), [work_a, work_b])

    return Question(evaluate, ("f1_jump", "f2_jump"))


def _may_meet(pair: Pair) -> bool:
    """Whether a depth of A can equal a height of B. If not, ν({0}) = 1."""
    if any(walk is SINGULAR or isinstance(walk, Continuous) for walk in pair.walks):
        return False
    first, second = (walk.finite for walk in pair.walks)
    if first is None or second is None or len(first.atoms + second.atoms) > 100:
        return True
    vectors = [
        list(v) for v in exponent_vectors([atom.ratio for atom in first.atoms + second.atoms])
    ]
    parts = vectors[: len(first.atoms)], vectors[len(first.atoms) :]
    return fmpz_mat(vectors).rank() < sum(fmpz_mat(part).rank() for part in parts)
