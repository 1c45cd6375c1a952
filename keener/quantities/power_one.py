"""Lorden's test of power one, which is the bandit whose arm B reveals the state."""

from fractions import Fraction

from keener.exact.numbers.errors import InputError
from keener.exact.numbers.interval import Interval
from keener.exact.numbers.reading import Number, positive
from keener.model.experiment import Experiment
from keener.model.families.categorical import Bernoulli
from keener.model.problem import Problem, one_armed
from keener.quantities.declaration import PRIOR, Option, Options, Output, Quantity
from keener.quantities.risk import RISK
from keener.results.goal import Goal
from keener.results.refine import Question, answer
from keener.results.report import Report
from keener.series.arms.arm import NOT_MONOTONE
from keener.series.control.budget import Budget

_RENAMED = {"boundary": "threshold", "false_alarm": "f1", "sample_size": "f2", "risk": "risk"}


def power_one_test(
    arm: Experiment,
    prior: Number,
    alarm_cost: Number,
    sample_cost: Number = 1,
    *,
    digits: Number | None = None,
    decimals: Number | None = None,
    time_limit: Number | None = None,
) -> Report:
    """Return a `Report` on Lorden's test, which samples one arm until it can reject θ1.

    Each observation costs `sample_cost` under θ2, and stopping costs `alarm_cost` under θ1. From
    the `prior`, the best test stops once the posterior of θ1 is at most `boundary`. `false_alarm`
    is the chance of that under θ1, and `sample_size` the expected number of observations under θ2.

    >>> import keener
    >>> coin = keener.Bernoulli("2/3", "1/3")
    >>> keener.power_one_test(coin, prior=0.5, alarm_cost=10).boundary.rounded(3)
    Decimal('0.375')
    """
    costs: Options = {"alarm_cost": alarm_cost, "sample_cost": sample_cost}
    question = POWER_ONE.question(one_armed(arm), prior=prior, **costs)
    return answer(question, Goal.of(digits, decimals, time_limit))


def _ask(
    problem: Problem, prior: Fraction, alarm_cost: Fraction, sample_cost: Fraction = Fraction(1)
) -> Question:
    if problem.discount < 1:
        raise InputError("discount: Lorden's test has none")
    if problem.rewards or problem.c1 != 1 or problem.c2 != 1:
        raise InputError("c1, c2: the costs of Lorden's test are alarm_cost and sample_cost")
    if problem.arm("A").law.is_bracketed:
        raise InputError(NOT_MONOTONE)
    costs = positive(alarm_cost, "alarm_cost"), positive(sample_cost, "sample_cost")
    of_risk = RISK.question(Problem(problem.arm("A"), Bernoulli(1, 0), *costs), prior=prior)

    def evaluate(bits: int, budget: Budget) -> list[Report]:
        (report,) = of_risk.evaluate(bits, budget)
        values: dict[str, Interval] = {ours: report[name] for ours, name in _RENAMED.items()}
        if prior == 0:
            values["false_alarm"] = Interval.of(1)
        return [Report(values, report.inputs, report.work, report.notes)]

    def wanted() -> tuple[str, ...]:
        return ("false_alarm", "sample_size") if of_risk.wanted() else ()

    return Question(evaluate, ("boundary", "risk"), wanted)


POWER_ONE = Quantity(
    "power_one_test",
    "arm",
    _ask,
    outputs=(
        Output("boundary", "the posterior at which Lorden's test stops"),
        Output("false_alarm", "the probability that it stops under θ1"),
        Output("sample_size", "its expected number of observations under θ2"),
    ),
    options=(
        PRIOR,
        Option("alarm_cost", "COST", "Of stopping under θ1.", required=True, column="alarm_cost"),
        Option("sample_cost", "COST", "Of an observation under θ2.", column="sample_cost"),
    ),
    tied=lambda problem, options, output: output != "boundary",
    quick=lambda problem: problem.arm("A").law.lattice is not None,
)
