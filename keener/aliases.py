"""The series under its other names, and the special problems that have names of their own."""

from fractions import Fraction

from exact.balls import ball, precision
from exact.errors import InputError
from exact.numbers import Number
from keener.problem import Problem, arm_to_dict, experiment
from keener.refine import QUICK_TIME_LIMIT, Goal, Question, answer
from keener.report import Report
from keener.risks import risk_question
from series.budget import Budget
from series.constants import chernoff_information, kullback_leibler
from series.families import Experiment
from series.families.categorical import Bernoulli
from series.families.lattice import Lattice
from series.index import index
from series.interval import UNIT, Interval
from series.spitzer import Series

SCORE_CONSTANTS = "lambda", "H", "K"


def constants(
    arm: Experiment,
    *,
    digits: Number | None = None,
    decimals: Number | None = None,
    time_limit: Number | None = None,
) -> Report:
    """Siegmund's `overshoot` ν = W/KL(P‖Q), Lorden's `L` = W, `kl_12`, `kl_21` and `chernoff`.

    For a Lattice of negative mean, also Karlin and Altschul's `lambda`, `H` and `K`.
    """
    return answer(constants_question(arm), Goal.of(digits, decimals, time_limit))


def feldman(arm: Experiment, c1: Number = 1, c2: Number = 1, discount: Number = 1) -> Problem:
    """Feldman's problem: B is A with the two states exchanged, and so ξ* = c2/(c1 + c2)."""
    return Problem(arm, experiment(arm, "arm").mirror(), c1, c2, discount)


def power_one_test(
    arm: Experiment,
    prior: Number,
    alarm_cost: Number,
    sample_cost: Number = 1,
    *,
    digits: Number | None = None,
    time_limit: Number | None = None,
) -> Report:
    """Lorden's test: sample, at a cost under θ2 only, until the posterior of θ1 is ≤ `boundary`.

    Stopping rejects θ1. `false_alarm` is its probability under θ1, and `sample_size` the expected
    number of observations under θ2. This is the bandit whose arm B reveals the state.
    """
    question = risk_question(Problem(arm, Bernoulli(1, 0), alarm_cost, sample_cost), prior)
    names = {"boundary": "threshold", "false_alarm": "f1", "sample_size": "f2", "risk": "risk"}
    report = answer(
        question._replace(required=("threshold", "risk")), Goal.of(digits, None, time_limit)
    )
    values: dict[str, Interval] = {ours: report[theirs] for ours, theirs in names.items()}
    if report.inputs["prior"] == "0":
        values["false_alarm"] = Interval.of(1)
    return Report(values, report.inputs, report.work, report.notes)


def constants_question(arm: Experiment, chernoff: bool = True) -> Question:
    if experiment(arm, "arm").uninformative:
        raise InputError("the arm is uninformative, so it has no overshoot constant")
    guard = Series(arm, Fraction(1)).guard
    scores = arm if isinstance(arm, Lattice) and arm.lattice.state == 2 else None

    def evaluate(bits: int, budget: Budget) -> Report:
        whole, work = index(arm, Fraction(1), bits + 2, budget, "L")
        forward, backward = (kullback_leibler(x, bits + guard) for x in (arm, arm.mirror()))
        values = {"overshoot": whole / forward & UNIT}
        if scores:
            with precision(bits + guard):
                ratio = scores.lattice.ratio.ball()
                per_score = ratio.log() / ball(scores.unit)
                span_factor = ratio.log() / (1 - 1 / ratio)
                values["lambda"], values["H"] = Interval.of(per_score), forward
                values["K"] = whole * whole * Interval.of(span_factor) / forward
        values |= {"L": whole, "kl_12": forward, "kl_21": backward}
        if chernoff:
            quick = Budget(max(0.1, min(budget.left, QUICK_TIME_LIMIT)))
            values["chernoff"] = chernoff_information(arm, bits + guard, quick)
        return Report(values, {"A": arm_to_dict(arm)}, [work])

    return Question(evaluate, ("overshoot", *(SCORE_CONSTANTS if scores else ())))
