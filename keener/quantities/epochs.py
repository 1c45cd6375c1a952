"""The four expected ladder epochs."""

from keener.exact.numbers.reading import Number
from keener.model.experiment import Experiment, Kind
from keener.model.problem import Problem, arm_inputs, one_armed
from keener.quantities.declaration import (
    OF_A_PLAYER,
    OF_A_TEST,
    Option,
    Output,
    Quantity,
    sums_quickly,
)
from keener.quantities.heights import HEIGHTS
from keener.results.goal import Goal
from keener.results.refine import Question, answer
from keener.results.report import Report
from keener.series.control.budget import Budget
from keener.series.index.value import Epochs, epochs


def ladder(
    arm: Experiment,
    discount: Number = 1,
    *,
    digits: Number | None = None,
    decimals: Number | None = None,
    time_limit: Number | None = None,
) -> Report:
    """Return a `Report` of the four expected ladder epochs of one arm.

    `up_strict` and `up_weak` are the times to Sₙ > 0 and Sₙ ≥ 0 under θ1. `down_strict` and
    `down_weak` are those to Sₙ < 0 and Sₙ ≤ 0 under θ2. Under a `discount` β, a time of n steps
    counts as 1 + β + … + βⁿ⁻¹. The keywords for precision are those of `threshold`.

    >>> import keener
    >>> coin = keener.Bernoulli("2/3", "1/3")
    >>> keener.ladder(coin).up_strict.rounded(6)
    Decimal('3.000000')
    """
    question = LADDER.question(one_armed(arm, discount))
    return answer(question, Goal.of(digits, decimals, time_limit))


def _ask(problem: Problem, heights: Number | None = None) -> Question:
    if heights is not None:
        return HEIGHTS.question(problem, count=heights)

    def evaluate(bits: int, budget: Budget) -> list[Report]:
        values, work = epochs(
            problem.arm("A").law, problem.discount_of("A"), bits, budget, "epochs"
        )
        return [Report(values._asdict(), arm_inputs(problem), [work])]

    return Question(evaluate, Epochs._fields)


def _epoch(name: str, event: str) -> Output:
    return Output(name, f"the expected discounted time to {event}", f"time to {event}")


LADDER = Quantity(
    "ladder",
    "arm",
    _ask,
    outputs=(
        _epoch("up_strict", "Sₙ > 0 under θ1"),
        _epoch("up_weak", "Sₙ ≥ 0 under θ1"),
        _epoch("down_strict", "Sₙ < 0 under θ2"),
        _epoch("down_weak", "Sₙ ≤ 0 under θ2"),
    ),
    options=(
        Option(
            "heights",
            "N",
            "For a lattice arm, list ladder heights and N renewal masses instead.",
            Kind.WHOLE,
        ),
    ),
    summary="The expected ladder epochs of one arm.",
    ignores=(*OF_A_PLAYER, *OF_A_TEST),
    tied=lambda problem, options, output: problem.arm("A").law.may_tie,
    quick=lambda problem: sums_quickly(problem.arm("A").law, problem.discount_of("A"), halves=True),
)
