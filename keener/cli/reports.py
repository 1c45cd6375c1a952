"""A report as the command prints it, and the problem as it was read, which every answer repeats."""

import math
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

import click

from keener.cli.output import print_json, say
from keener.exact.numbers import decimals
from keener.exact.numbers.locks import IMPORTING
from keener.exact.numbers.rationals import from_text
from keener.model.containers import each_of
from keener.model.experiment import OWN_DISCOUNT
from keener.model.families.laws import Arm
from keener.model.problem import ARMS, REWARDS, WALK, Problem, in_own_names
from keener.quantities import caption
from keener.results.enclosure import Enclosure
from keener.results.goal import Goal, to_decimals
from keener.results.report import Report
from keener.series.control.method import Work


def print_report(report: Report, goal: Goal, as_json: bool, closing: str, arm: str) -> None:
    if as_json:
        print_json(report_json(report, goal, goal.target_digits))
        return
    print_values(report, goal)
    lines = [*filter(None, [closing]), *report.notes, _certainty(report, goal)]
    if not goal.binding and report.needs is not None and report.needs < math.inf:
        lines.append("Ask for --digits to allow more time.")
    say("\n" + "\n".join(lines))
    for work in report.work:
        say(click.style(f"  {_work_text(work)}", dim=True))
    print_problem(report.inputs, arm)


def print_values(report: Report, goal: Goal) -> None:
    labels = {name: _label(name, report) for name in report}
    width = max(map(len, labels.values()))
    for position, (name, value) in enumerate(report.items()):
        shown = rounded_text(value, goal) or _shown(value, goal)
        say(f"{labels[name]:<{width}}  {click.style(shown, bold=position == 0)}")
        if value.exact and value.exact.rational is None:
            say(f"{'':<{width}}  = {value.exact}")


def _label(name: str, report: Report) -> str:
    if name == "index":
        discount = report.inputs["A"].get(OWN_DISCOUNT) or report.inputs["discount"]
        return "index W" if discount == "1" else "index V"
    if name in ("f1", "f2") and report.inputs.get(REWARDS):
        return in_own_names(caption(name), _with_rewards(report.inputs))
    return caption(name)


def _with_rewards(inputs: Mapping[str, Any]) -> Problem:
    keys = *ARMS, "discount", REWARDS
    return Problem.from_dict({key: inputs[key] for key in keys if key in inputs})


def report_json(report: Report, goal: Goal, digits: int) -> dict[str, Any]:
    data = report.to_json(digits)
    for name, value in report.items():
        if (rounded := rounded_text(value, goal)) is not None:
            data[name]["rounded"] = rounded
    return data


def _work_text(work: Work) -> str:
    parts = [f"{work.quantity}: {work.method}"]
    if work.terms:
        count = f"{work.terms:,}" if work.terms < 10**15 else f"about {Decimal(work.terms):.1e}"
        parts.append(f"{count} terms")
    if work.tail:
        parts.append(f"tail ≤ {work.tail}")
    return ", ".join(parts)


def _shown(value: Enclosure, goal: Goal) -> str:
    shown = value.show(max(goal.target_digits, 6))
    return shown if value.fraction is None else f"{value} = {shown}"


def rounded_text(value: Enclosure, goal: Goal) -> str | None:
    rounded = None if goal.decimals is None else to_decimals(value, goal.decimals)
    return None if rounded is None else f"{rounded:f}"


def rounding_note(values: Iterable[Enclosure], goal: Goal) -> str:
    texts = [rounded_text(value, goal) for value in values]
    which = "Correctly" if all(texts) else "Values with no range are correctly"
    has_tie = any(len(text.partition(".")[2]) > (goal.decimals or 0) for text in texts if text)
    ties = ", or to one more where a value is too near halfway to decide" if has_tie else ""
    return f"{which} rounded to {goal.decimals} decimals{ties}."


def _certainty(report: Report, goal: Goal) -> str:
    """What holds of every value, or else of the first."""
    first, *others = report.values()
    if rounded_text(first, goal):
        return rounding_note(report.values(), goal)
    if first.width == 0:
        return "The first value is exact." if any(value.width for value in others) else "Exact."
    if all(value.digits >= first.digits for value in others):
        return f"Certified digits: {first.digits}."
    return f"Certified digits: {first.digits}, of {_label(next(iter(report)), report)}."


_LONGEST_VALUE = 200  # characters of one input that are repeated
_LONGEST_LAW = 1000
_FRACTION = re.compile(r"-?\d+(/\d+)?")


def print_problem(inputs: Mapping[str, Any], arm: str = "A") -> None:
    """The inputs as they were read. A question about one arm has it under A, whichever it is."""
    say("\nThe problem, as it was read:")
    for name in ARMS:
        if name in inputs:
            say(f"  {arm if name == 'A' else name}: {_arm_text(inputs[name])}")
            if OWN_DISCOUNT in inputs[name]:
                say(f"     {_entries(inputs[name], [OWN_DISCOUNT])}")
    if inputs.get(REWARDS) and (rewards := _with_rewards(inputs).rewards):
        for line in rewards.described():
            say(f"  {_cut(line, _LONGEST_LAW)}")
    if WALK in inputs:
        for key in ("tail_at", "percentile"):
            if key in inputs[WALK]:
                say(f"  {_entries(inputs[WALK], [key])}")
        say(f"  walk: {_walk_text(inputs[WALK], arm)}")
    if settings := [key for key in inputs if key not in (*ARMS, REWARDS, WALK) and inputs[key]]:
        say(f"  {_entries(inputs, settings)}")


def _arm_text(arm: Mapping[str, Any]) -> str:
    if "laws" in arm:
        return _cut(Arm(arm["laws"]).written.described(), _LONGEST_LAW)
    keys = (key for key in arm if key not in ("family", OWN_DISCOUNT))
    return f"{arm['family']} with {_entries(arm, keys)}"


def _walk_text(walk: Mapping[str, Any], arm: str) -> str:
    if "state" in walk:
        return f"the log-likelihood ratio log dP/dQ of {arm}, under {walk['state']}"
    with IMPORTING:
        from keener.model.steps.parser import parsed
    steps = parsed(walk["steps"])
    mean = _cut(decimals.shortest(steps.mean))
    return f"{_cut(steps.written(named=True), _LONGEST_LAW)}, with mean step {mean}"


def _cut(written: str, longest: int = _LONGEST_VALUE) -> str:
    if len(written) > longest:
        return f"{written[:longest]}… ({len(written):,} characters)"
    return written


def _entries(table: Mapping[str, Any], keys: Iterable[str]) -> str:
    return ", ".join(f"{key} = {_cut(_value_text(key, table[key]))}" for key in keys)


def _value_text(key: str, value: Any) -> str:
    """A fraction is written as a decimal if it is one, unless it may be a label."""

    def item(part: Any) -> str:
        if isinstance(part, list | tuple):
            return ":".join(map(item, part))
        if key not in ("labels", "history") and _FRACTION.fullmatch(str(part)):
            return decimals.shortest(from_text(part))
        return str(part) if str(part).isprintable() else repr(part)

    items = value.items() if isinstance(value, Mapping) else each_of(value)
    return " ".join(map(item, items))
