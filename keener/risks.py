"""The risk of the optimal rule, or of another threshold, at one prior or at many."""

from collections.abc import Iterable

from exact.numbers import Number, probability, text
from keener.problem import Problem
from keener.refine import Goal, Question, answer
from keener.report import Report
from keener.rules import Rule
from series.budget import Budget


def risk(
    problem: Problem,
    prior: Number,
    threshold: Number | None = None,
    *,
    digits: Number | None = None,
    decimals: Number | None = None,
    time_limit: Number | None = None,
) -> Report:
    """The `risk`, `f1` and `f2` of the optimal rule, or with `regret` of another `threshold`.

    The digits bind the risk. f1 and f2 get them too where a method reaches them.
    """
    return answer(risk_question(problem, prior, threshold), Goal.of(digits, decimals, time_limit))


def risk_curve(
    problem: Problem,
    priors: Iterable[Number],
    threshold: Number | None = None,
    *,
    digits: Number | None = None,
    time_limit: Number | None = None,
) -> list[Report]:
    """`risk` at each prior, from one set-up."""
    return curve_within(problem, priors, threshold, Goal.of(digits, None, time_limit))


def curve_within(
    problem: Problem, priors: Iterable[Number], threshold: Number | None, goal: Goal
) -> list[Report]:
    rule, points = Rule(problem, threshold), [probability(prior, "prior") for prior in priors]
    if not points:
        return []

    def evaluate(bits: int, budget: Budget) -> Report:
        reports = rule.reports(points, bits, budget)
        values = {
            f"{name}[{i}]": report[name] for i, report in enumerate(reports) for name in report
        }
        notes = [f"{i}:{note}" for i, report in enumerate(reports) for note in report.notes]
        return Report(values, rule.inputs, reports[0].work, notes)

    question = Question(evaluate, tuple(f"risk[{i}]" for i in range(len(points))))
    whole = answer(question, goal)
    names = [name.removesuffix("[0]") for name in whole if name.endswith("[0]")]
    return [
        Report(
            {name: whole[f"{name}[{i}]"] for name in names},
            rule.inputs | {"prior": text(prior)},
            whole.work,
            [note.partition(":")[2] for note in whole.notes if note.startswith(f"{i}:")],
        )
        for i, prior in enumerate(points)
    ]


def risk_question(problem: Problem, prior: Number, threshold: Number | None = None) -> Question:
    rule, point = Rule(problem, threshold), probability(prior, "prior")
    return Question(
        lambda bits, budget: rule.reports([point], bits, budget)[0],
        required=("risk",),
        wanted=lambda: ("f1", "f2") if rule.sharp else (),
    )
