"""Several rules on one problem, side by side."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import Any

from keener.exact.numbers.decimals import nearest_double
from keener.exact.numbers.errors import InputError, optional_package
from keener.exact.numbers.interval import NONNEGATIVE, Interval
from keener.exact.numbers.rationals import text
from keener.exact.numbers.reading import Number, probability, whole
from keener.model.problem import Problem, in_own_names
from keener.quantities.risk import curve_question
from keener.quantities.rules import NAMES, OPTIMAL, THOMPSON, Rule, Rules, rules_of
from keener.results.enclosure import Enclosure
from keener.results.goal import MAX_DIGITS, Goal, to_decimals
from keener.results.latex import number_latex, table_latex
from keener.results.refine import OutOfReach, attempt
from keener.results.report import FORMAT, Report, html_table
from keener.series.arms.arm import NOT_MONOTONE
from keener.series.control.budget import Budget
from keener.series.control.scheduler import REQUIRED, Schedule
from keener.series.risk.threshold_rule import regret_of

COLUMNS = "risk", "regret", "f1", "f2"
LATEX_DECIMALS = 3

_QUICK_DIGITS = 8  # as many as a table has room for


class Comparison(Mapping[str, Report]):
    """A `Report` for each rule, as `comparison["thompson"]` or `comparison["threshold 0.4"]`.

    Each has `risk`, `regret`, `f1`, `f2`, and the one `bayes_risk` that all share.
    """

    def __init__(
        self, reports: Mapping[str, Report], inputs: Mapping[str, Any], digits: int = _QUICK_DIGITS
    ) -> None:
        self._reports = dict(reports)
        self.inputs = inputs
        self.digits = digits  # the most that it shows

    def __getitem__(self, rule: str) -> Report:
        return self._reports[rule]

    def __iter__(self) -> Iterator[str]:
        return iter(self._reports)

    def __len__(self) -> int:
        return len(self._reports)

    @property
    def notes(self) -> list[str]:
        """Those of the reports, each after the rules that it is about."""
        rules: dict[str, list[str]] = {}
        for rule, report in self.items():
            for note in report.notes:
                rules.setdefault(note, []).append(rule)
        return [f"{', '.join(about)}: {note}" for note, about in rules.items()]

    def to_text(self, show: Callable[[Enclosure], str] | None = None) -> str:
        """The table in aligned columns."""
        lines = [["rule", *COLUMNS], *self._rows(show)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)

    def to_latex(self, decimals: Number = LATEX_DECIMALS, label: str | None = None) -> str:
        """A table for a paper. A value is correctly rounded to `decimals`, or has bounds."""
        places = whole(decimals, "decimals", 0, MAX_DIGITS)

        def cell(value: Enclosure) -> str:
            rounded = to_decimals(value, places)
            return (
                f"${number_latex(value.show(self.digits) if rounded is None else f'{rounded:f}')}$"
            )

        rows = [["rule", "risk", "regret", "$f_1$", "$f_2$"], *self._rows(cell)]
        caption = (
            f"The risk and the regret of each rule from the prior ${self.inputs['prior']}$, with "
            r"its expected discounted wrong pulls under $\theta_1$ ($f_1$) and $\theta_2$ ($f_2$). "
            "Each value is proved to be correctly rounded, or has proved bounds."
        )
        return table_latex(list(map(list, zip(*rows, strict=True))), caption, label)

    def to_pandas(self) -> Any:
        """A DataFrame by rule. `risk` is a midpoint, and `risk_lower` and `risk_upper` are bounds.

        So it is with `regret`, `f1` and `f2`.
        """
        reports = self.values()
        data = {name: [nearest_double(row[name].mid) for row in reports] for name in COLUMNS}
        for name in COLUMNS:
            ends = [row[name].to_floats() for row in reports]
            data[f"{name}_lower"], data[f"{name}_upper"] = map(list, zip(*ends, strict=True))
        return (
            optional_package("pandas", "a DataFrame")
            .DataFrame(data, list(self))
            .rename_axis("rule")
        )

    def to_json(self) -> dict[str, Any]:
        """Plain data, as the command prints it."""
        rules = {rule: report.to_json(self.digits) for rule, report in self.items()}
        return {"rules": rules, "inputs": self.inputs, "digits": self.digits, "format": FORMAT}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Comparison":
        """The inverse of `to_json`."""
        if not isinstance(data, Mapping) or data.get("format") != FORMAT or "rules" not in data:
            raise InputError(f"expected a comparison of format {FORMAT}, as json.loads gives it")
        reports = {rule: Report.from_json(report) for rule, report in data["rules"].items()}
        return cls(reports, data["inputs"], data["digits"])

    def __reduce__(self) -> tuple[object, ...]:
        return Comparison.from_json, (self.to_json(),)

    def __repr__(self) -> str:
        return "\n".join([self.to_text(), *self.notes])

    def _repr_html_(self) -> str:
        return html_table(["rule", *COLUMNS], self._rows(), self.notes)

    def _rows(self, show: Callable[[Enclosure], str] | None = None) -> list[list[str]]:
        cell = show or (lambda value: value.show(self.digits))
        return [[rule, *(cell(report[name]) for name in COLUMNS)] for rule, report in self.items()]


def compare(
    problem: Problem,
    prior: Number,
    rules: Rules = NAMES,
    *,
    digits: Number | None = None,
    decimals: Number | None = None,
    time_limit: Number | None = None,
) -> Comparison:
    """Return a `Comparison` of the `risk`, `regret`, `f1` and `f2` of several rules at a prior.

    Each of the `rules` is "optimal", "myopic", "thompson" or a threshold. The digits asked for
    apply to the risks, and the time limit is for the whole table.

    >>> import keener
    >>> problem = keener.Problem(keener.Bernoulli("2/3", "1/3"), keener.Bernoulli(0.8, 0.2))
    >>> table = keener.compare(problem, 0.6, ["myopic", "thompson"])
    >>> f"{table['myopic'].regret:.4f}"
    '0.5333'
    """
    goal = Goal.of(digits, decimals, time_limit)
    comparison, shortfall = comparison_of(problem, prior, rules, goal)
    if shortfall:
        raise shortfall
    return comparison


def comparison_of(
    problem: Problem, prior: Number, given: Rules, goal: Goal
) -> tuple[Comparison, OutOfReach | None]:
    """The whole table, and the error for the first rule that falls short."""
    point = probability(prior, "prior")
    rules = rules_of(problem, given)
    if not rules:
        raise InputError("rules: name at least one")
    if any(problem.arm(name).law.is_bracketed for name in "AB"):
        raise InputError(NOT_MONOTONE)
    if not goal.binding:
        goal = goal._replace(digits=_QUICK_DIGITS, seconds=goal.seconds_for_each(len(rules)))
    reports, shortfall = _assess(problem, point, rules, goal)
    bayes_risk = _least_risk(reports)
    rows = {rule.label: _row(problem, rule, reports[rule], bayes_risk) for rule in rules}
    inputs = problem.to_dict() | {"prior": text(point)}
    return Comparison(rows, inputs, max(goal.target_digits, 6)), shortfall


def _assess(
    problem: Problem, prior: Fraction, rules: list[Rule], goal: Goal
) -> tuple[dict[Rule, Report], OutOfReach | None]:
    """Thompson sampling is quick, and goes first, so that the others get the time that it leaves.

    It has no Bayes risk of its own. Where it stands alone, the optimal rule is run for that.
    """
    pending = sorted(rules, key=lambda rule: rule.name != THOMPSON)
    if rules == [Rule(THOMPSON)]:
        pending.append(Rule(OPTIMAL))
    reports: dict[Rule, Report] = {}
    first_shortfall = None
    parts = {repr(rule): REQUIRED for rule in pending}
    schedule = Schedule(Budget(goal.seconds), **parts)
    for rule in pending:
        share = goal._replace(seconds=max(schedule.time_for(repr(rule)).left, 0))
        if rule not in rules:
            share = share.optional()
        question = curve_question(problem, [prior], rule, "risk" if rule.name == THOMPSON else None)
        (reports[rule],), shortfall = attempt(question, share)
        if shortfall and not first_shortfall:
            where = f"{rule.label}, in its share of the time"
            first_shortfall = OutOfReach(f"{where}: {shortfall}", reports[rule], "risk")
    return reports, first_shortfall


def _least_risk(reports: Mapping[Rule, Report]) -> Interval:
    least = NONNEGATIVE
    for rule, report in reports.items():
        least &= Interval(Fraction(0), report.risk.upper)
        least &= report.risk if rule.is_optimal else report.get("bayes_risk", NONNEGATIVE)
    return least


def _row(problem: Problem, rule: Rule, report: Report, bayes_risk: Interval) -> Report:
    if rule.is_optimal:
        risk = bayes_risk
        regret = Interval.of(0)
    else:
        risk = report.risk
        regret = regret_of(risk, bayes_risk) & report.get("regret", NONNEGATIVE)
    values = {"risk": risk, "regret": regret, "f1": report.f1, "f2": report.f2}
    meaning = [in_own_names(note, problem) for note in rule.notes]
    notes = [note for note in report.notes if note not in meaning]
    return Report(values | {"bayes_risk": bayes_risk}, report.inputs, report.work, notes)
