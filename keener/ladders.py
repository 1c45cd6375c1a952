"""Ladder variables: the expected epochs, the jumps at ξ*, and ladder heights on a lattice."""

import math
from fractions import Fraction

from flint import arb, fmpz_mat

from exact.balls import ball, precision
from exact.errors import InputError
from exact.lattice import MAX_SPAN, LatticeLaw
from exact.numbers import Number, probability, text, whole
from exact.ratios import exponent_vectors
from keener.bandit import Bandit
from keener.problem import Problem, arm_to_dict, experiment
from keener.refine import Goal, Question, answer
from keener.report import Report
from series.budget import Budget, OutOfTime
from series.chooser import sum_series
from series.enclosure import Work
from series.families import Experiment
from series.families.continuous import Continuous
from series.index import work_of
from series.interval import NONNEGATIVE, Interval
from series.methods.roots import Factorisation, roots_cost
from series.risk.chooser import evaluator
from series.risk.pair import SINGULAR, Pair
from series.risk.renewal import renewal_masses
from series.spitzer import Series

EPOCHS = "up_strict", "up_weak", "down_strict", "down_weak"
MAX_RENEWAL_ATOMS = 10_000

_AT_LEAST_ONE = Interval(Fraction(1), math.inf)


def ladder(
    arm: Experiment,
    discount: Number = 1,
    *,
    digits: Number | None = None,
    decimals: Number | None = None,
    time_limit: Number | None = None,
) -> Report:
    """The expected discounted times to Sₙ > 0 and Sₙ ≥ 0 under θ1, and to Sₙ < 0 and ≤ 0 under θ2.

    The index is 1/(up_strict·down_weak) = 1/(up_weak·down_strict).
    """
    return answer(ladder_question(arm, discount), Goal.of(digits, decimals, time_limit))


def ladder_heights(
    arm: Experiment,
    discount: Number = 1,
    count: Number = 10,
    *,
    digits: Number | None = None,
    time_limit: Number | None = None,
) -> Report:
    """For a lattice arm under θ1, in steps of `spacing`: the masses `up[j]` and `down[j]` of the
    strict ladder heights, and the first `count` of their renewal measures, `up_renewal[j]` and
    `down_renewal[j]`.
    """
    return answer(heights_question(arm, discount, count), Goal.of(digits, None, time_limit))


def jumps(
    problem: Problem, *, digits: Number | None = None, time_limit: Number | None = None
) -> Report:
    """`f1_jump` and `f2_jump`: how f1 and f2 change as the prior passes ξ*."""
    return answer(jumps_question(problem), Goal.of(digits, None, time_limit))


def ladder_question(arm: Experiment, discount: Number = 1) -> Question:
    arm, beta = experiment(arm, "arm"), probability(discount, "discount")

    def evaluate(bits: int, budget: Budget) -> Report:
        values, work = epochs(arm, beta, bits, budget, "epochs")
        return Report(values, {"A": arm_to_dict(arm), "discount": text(beta)}, [work])

    return Question(evaluate, EPOCHS)


def epochs(
    arm: Experiment, discount: Fraction, bits: int, budget: Budget, name: str
) -> tuple[dict[str, Interval], Work]:
    if arm.uninformative:
        pair = 1 / Interval.of(1 - discount), Interval.of(1)
        return dict(zip(EPOCHS, pair * 2, strict=True)), Work(name, "exact")
    sums = sum_series(Series(arm, discount, halves=True), bits + 1, budget)
    below, tie, above = sums.halves
    with precision(bits + 32):
        values = (Interval.exp(x) & _AT_LEAST_ONE for x in (below + tie, below, above + tie, above))
        return dict(zip(EPOCHS, values, strict=True)), work_of(name, sums)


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
            atom = (shares.jump & Interval(Fraction(0), shares.g1.upper)) / constant & _AT_LEAST_ONE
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


def heights_question(arm: Experiment, discount: Number, count: Number) -> Question:
    law, beta = experiment(arm, "arm").lattice, probability(discount, "discount")
    if law is None or not 0 < law.span <= MAX_SPAN:
        raise InputError(
            "ladder heights are listed only for lattice arms that have a finite step other than 0"
        )
    atoms, guard = whole(count, "count", 1, MAX_RENEWAL_ATOMS), Series(arm, beta).guard + law.span
    names = _names("up", 1, law.span - law.depth) + _names("down", 1, law.depth)
    names += _names("up_renewal", 0, atoms) + _names("down_renewal", 0, atoms)

    def evaluate(bits: int, budget: Budget) -> Report:
        with precision(bits + guard + atoms.bit_length()):
            values = [NONNEGATIVE] * len(names)
            try:
                if roots_cost(law, beta, bits + guard) > max(budget.left, 0.01):
                    raise OutOfTime
                up, down = _heights(law, beta)
                renewals = renewal_masses(up, atoms, budget) + renewal_masses(down, atoms, budget)
                values = [Interval.of(mass) & NONNEGATIVE for mass in up + down + renewals]
            except OutOfTime:
                budget.fall_short()
            spacing = {"spacing": Interval.of(law.ratio.ball().log())}
        inputs = {"A": arm_to_dict(arm), "discount": text(beta)}
        return Report(
            spacing | dict(zip(names, values, strict=True)), inputs, [Work("heights", "roots")]
        )

    return Question(evaluate, ("spacing", *names))


def _heights(law: LatticeLaw, discount: Fraction) -> tuple[list[arb], list[arb]]:
    if discount and 0 < law.depth < law.span:
        factorisation = Factorisation.of(law, discount)
        return factorisation.ascending_heights(), factorisation.descending_heights()
    masses = dict(law.masses)  # a walk that moves one way: its first move is its ladder height
    moves = {
        k: ball(discount * mass / (1 - discount * masses.get(0, 0))) for k, mass in masses.items()
    }
    return (
        [moves.get(k, arb(0)) for k in range(1, law.span - law.depth + 1)],
        [moves.get(-k, arb(0)) for k in range(1, law.depth + 1)],
    )


def _names(stem: str, first: int, count: int) -> list[str]:
    return [f"{stem}[{j}]" for j in range(first, first + count)]
