"""The risk of a rule, named or given by its threshold, at one prior or at many."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from keener.exact.numbers.errors import InputError
from keener.exact.numbers.interval import NONNEGATIVE, Interval
from keener.exact.numbers.rationals import text
from keener.exact.numbers.reading import Number, probability
from keener.model.containers import each_of
from keener.model.experiment import Kind
from keener.model.problem import Problem, exchange_notes, in_own_names
from keener.quantities.declaration import PRIOR, Option, Options, Output, Quantity
from keener.quantities.rules import NAMES, THOMPSON, Rule, name_of, rule_of
from keener.results.goal import Goal
from keener.results.refine import Question, answer, answer_each
from keener.results.report import Report
from keener.series.arms.arm import NOT_MONOTONE
from keener.series.bandit import Bandit
from keener.series.control.budget import Budget
from keener.series.control.method import Work
from keener.series.risk.bracketed import least_risks
from keener.series.risk.pair import USUAL_BITS
from keener.series.risk.thompson.rule import ThompsonRule, thompson
from keener.series.risk.threshold_rule import Jump, Risk, ThresholdRule

ON_A_JUMP = "The prior lies exactly on a jump of f1 and f2. The values are those of B at a tie."
NEAR_A_JUMP = "The prior may lie on a jump of f1 and f2, which can widen their enclosures."
NO_THRESHOLD = "Both arms are uninformative: there is no ξ*, and every rule has infinite risk."

_NOTES = {Jump.ON: [ON_A_JUMP], Jump.MAYBE: [NEAR_A_JUMP], Jump.NOT_SEEN: []}


def risk(
    problem: Problem,
    prior: Number,
    threshold: Number | None = None,
    *,
    rule: str | None = None,
    digits: Number | None = None,
    decimals: Number | None = None,
    time_limit: Number | None = None,
) -> Report:
    """Return a `Report` of the `risk`, `f1` and `f2` of one rule, from a `prior`.

    The `rule` is "optimal", which is the default, "myopic" or "thompson". With a `threshold` in its
    place, the rule pulls A above that posterior. Any rule but the optimal one comes with `regret`
    and `bayes_risk`. The digits asked for apply to the risk, and the other values may have fewer.

    >>> import keener
    >>> problem = keener.Problem(keener.Bernoulli(0.7, 0.4), keener.Bernoulli(0.2, 0.6))
    >>> keener.risk(problem, 0.5, threshold=0.4, digits=8).regret.rounded(4)
    Decimal('0.8733')
    """
    question = RISK.question(problem, prior=prior, threshold=threshold, rule=rule)
    return answer(question, Goal.of(digits, decimals, time_limit))


def risk_curve(
    problem: Problem,
    priors: Iterable[Number],
    threshold: Number | None = None,
    *,
    rule: str | None = None,
    digits: Number | None = None,
    decimals: Number | None = None,
    time_limit: Number | None = None,
) -> list[Report]:
    """Return a list of what `risk` gives at each of the `priors`. They share most of the work.

    >>> import keener
    >>> problem = keener.Problem(keener.Bernoulli("2/3", "1/3"), keener.Bernoulli(0.8, 0.2))
    >>> [f"{report.risk:.3f}" for report in keener.risk_curve(problem, [0.3, 0.6])]
    ['1.517', '2.133']
    """
    points = [probability(prior, "prior") for prior in each_of(priors)]
    cut = None if threshold is None else probability(threshold, "threshold")
    question = curve_question(problem, points, rule_of(problem, rule, cut))
    goal = Goal.of(digits, decimals, time_limit)
    return answer_each(question.only("risk"), goal) if points else []


def curve_question(
    problem: Problem, priors: list[Fraction], rule: Rule, output: str | None = None
) -> Question:
    """A report for each prior. Told the one `output` that counts, it may leave others out."""
    question = _risk_question(problem, priors, rule, "risk" if output == "reward" else output)
    if (totals := problem.rewards and problem.rewards.best_totals) is None:
        lacking = {"reward": "needs rewards, and a discount below 1"}
        return question._replace(undefined={**question.undefined, **lacking})

    def with_reward(report: Report, prior: Fraction) -> Report:
        if "risk" not in report:
            return report
        reward = Interval.of(prior * totals[0] + (1 - prior) * totals[1]) - report["risk"]
        values = {"risk": report["risk"], "reward": reward, **report}
        return Report(values, report.inputs, report.work, report.notes)

    def evaluate(bits: int, budget: Budget) -> list[Report]:
        return list(map(with_reward, question.evaluate(bits, budget), priors))

    return question._replace(evaluate=evaluate, wanted=lambda: ("reward", *question.wanted()))


def _risk_question(
    problem: Problem, priors: list[Fraction], rule: Rule, output: str | None
) -> Question:
    inputs = problem.to_dict() | rule.inputs
    bandit = problem.bandit
    if bandit.a.is_bracketed or bandit.b.is_bracketed:
        return _bracketed_question(bandit, inputs, priors, rule, output)
    is_thompson = rule.name == THOMPSON and output != "bayes_risk"
    by_threshold = ThresholdRule(bandit, rule.threshold, output)
    by_sampling = ThompsonRule(bandit, regret_is_required=output == "regret")
    names = _names_shown(rule, output)

    def assess(bits: int, budget: Budget) -> tuple[list[Risk], list[Work]]:
        if names == ("regret",):  # that of the optimal rule is 0 by definition
            nothing = Risk(NONNEGATIVE, NONNEGATIVE, NONNEGATIVE, regret=Interval.of(0))
            return [nothing] * len(priors), [Work("regret", "exact")]
        if not is_thompson:
            return by_threshold.assess(priors, bits, budget)
        if "regret" in names:
            return by_sampling.assess(priors, bits, budget)
        return thompson(bandit, priors, bits, budget)

    def report(prior: Fraction, found: Risk, work: list[Work], bits: int) -> Report:
        endless = not bandit.has_threshold and 0 < prior < 1
        notes = rule.notes + ([NO_THRESHOLD] if endless else _NOTES[found.jump])
        is_wide = min(found.f1.digits, found.f2.digits) < int(min(bits, USUAL_BITS) * math.log10(2))
        if is_wide and by_threshold.obstacle:
            notes.append(f"f1 and f2 are wide: {by_threshold.obstacle}.")
        notes = [in_own_names(note, problem) for note in notes] + exchange_notes(problem)
        values = {name: getattr(found, name) for name in names}
        return Report(values, inputs | {"prior": text(prior)}, work, notes)

    def evaluate(bits: int, budget: Budget) -> list[Report]:
        risks, work = assess(bits, budget)
        return [
            report(prior, found, work, bits) for prior, found in zip(priors, risks, strict=True)
        ]

    def wanted() -> tuple[str, ...]:
        return ("f1", "f2") if is_thompson or by_threshold.sharp else ()

    undefined = {"regret": "needs a rule or a policy_threshold"}
    undefined = undefined if rule == Rule() else {}
    return Question(evaluate, ("risk",), wanted, undefined, obstacle=lambda: by_threshold.obstacle)


def _bracketed_question(
    bandit: Bandit, inputs: dict[str, Any], priors: list[Fraction], rule: Rule, output: str | None
) -> Question:
    name = output or "risk"
    if name != "bayes_risk" and not (name == "risk" and rule.is_optimal):
        raise InputError(NOT_MONOTONE)
    notes = ["f1 and f2 are left out: they need not fall as an arm gets more informative."]

    def evaluate(bits: int, budget: Budget) -> list[Report]:
        risks, work = least_risks(bandit, priors, bits, budget)
        pairs = zip(priors, risks, strict=True)
        return [Report({name: r}, inputs | {"prior": text(x)}, [work], notes) for x, r in pairs]

    return Question(evaluate, (name,))


def _names_shown(rule: Rule, output: str | None) -> tuple[str, ...]:
    own = "risk", "f1", "f2"
    if rule.is_optimal and output == "regret":
        return ("regret",)
    if rule.is_optimal and output != "bayes_risk":
        return *own, "threshold"
    if rule.name == THOMPSON and output in own:
        return own
    return *own, "regret", "bayes_risk"


def _ask(
    problem: Problem,
    prior: Fraction,
    threshold: Fraction | None = None,
    rule: str | None = None,
    output: str | None = None,
) -> Question:
    chosen = rule_of(problem, rule, threshold)
    return curve_question(problem, [probability(prior, "prior")], chosen, output)


def _can_jump(problem: Problem, options: Options, output: str) -> bool:
    """The least risk is continuous, and so is all of Thompson sampling."""
    rule = rule_of(problem, options.get("rule"), options.get("policy_threshold"))
    if rule.name == THOMPSON or output == "bayes_risk":
        return False
    return output in ("f1", "f2") or not rule.is_optimal


RISK = Quantity(
    "risk",
    "problem",
    _ask,
    outputs=(
        Output("risk", "the rule's expected discounted cost"),
        Output("f1", "its expected discounted pulls of B under θ1", "f1, pulls of B under θ1"),
        Output("f2", "those of A under θ2", "f2, pulls of A under θ2"),
        Output("regret", "its risk less that of the optimal rule"),
        Output("bayes_risk", "the risk of the optimal rule", "risk at ξ*"),
        Output("reward", "its expected discounted reward, with `rewards`"),
    ),
    options=(
        PRIOR,
        Option(
            "rule",
            "|".join(NAMES),
            "A rule by name.  [default: optimal]",
            Kind.WORD,
            column="rule",
            read=name_of,
        ),
        Option(
            "threshold",
            "T",
            "The rule pulls B when the posterior is ≤ T.  [default: ξ*]",
            column="policy_threshold",
        ),
    ),
    summary="The risk of the optimal rule, or of another.",
    tied=_can_jump,
    quick=lambda problem: all(problem.arm(name).law.lattice for name in "AB"),
    tailored=True,
)
