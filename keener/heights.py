"""The ladder heights of a lattice arm, and their renewal measures."""

from fractions import Fraction

from flint import arb

from exact.balls import ball, precision
from exact.errors import InputError
from exact.lattice import MAX_SPAN, LatticeLaw
from exact.numbers import Number, probability, text, whole
from keener.problem import arm_to_dict, experiment
from keener.refine import Goal, Question, answer
from keener.report import Report
from series.budget import Budget, OutOfTime
from series.enclosure import Work
from series.families import Experiment
from series.interval import NONNEGATIVE, Interval
from series.methods.roots import Factorisation, roots_cost
from series.risk.renewal import renewal_masses
from series.spitzer import Series

MAX_RENEWAL_ATOMS = 10_000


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


def heights_question(arm: Experiment, discount: Number, count: Number) -> Question:
    law, beta = experiment(arm, "arm").lattice, probability(discount, "discount")
    if law is None or not 0 < law.span <= MAX_SPAN:
        raise InputError(
            "ladder heights are listed only for lattice arms that have a finite step other than 0"
        )
    atoms, guard = (
        whole(count, "the number of renewal masses", 1, MAX_RENEWAL_ATOMS),
        Series(arm, beta).guard + law.span,
    )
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
