"""What the command prints: reports, progress and exit statuses."""

import contextlib
import json
import os
import sys
import time
from collections.abc import Iterator, Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any

import click

from exact.numbers import height, text
from keener.refine import Goal, OutOfReach, Question, answer
from keener.report import Report
from series.budget import observer
from series.enclosure import Enclosure
from series.interval import Undecided

DONE, FOUND_WRONG, BAD_INPUT, OUT_OF_REACH, INTERRUPTED = 0, 1, 2, 3, 130


def respond(
    question: Question, goal: Goal, as_json: bool, captions: Mapping[str, str], closing: str = ""
) -> int:
    """Print the answer, or the best that was reached, and return the exit status."""
    try:
        report, shortfall = answer(question, goal), None
    except OutOfReach as error:
        report, shortfall = error.report, error
    if as_json:
        print_json(report_json(report, goal))
    else:
        print_report(report, goal, captions, closing)
    if shortfall:
        say(f"keener: {shortfall}", err=True)
    return OUT_OF_REACH if shortfall else DONE


def report_json(report: Report, goal: Goal) -> dict[str, Any]:
    data = report.to_json(goal.target_digits)
    for name, value in report.items():
        if (rounded := _rounded(value, goal)) is not None:
            data[name]["rounded"] = rounded
    return data


def print_values(report: Report, goal: Goal, captions: Mapping[str, str]) -> None:
    labels = {name: captions.get(name, name) for name in report}
    width = max(map(len, labels.values()))
    for position, (name, value) in enumerate(report.items()):
        shown = _rounded(value, goal) or _shown(value, goal)
        say(f"{labels[name]:<{width}}  {click.style(shown, bold=position == 0)}")
        if value.exact and value.exact.rational is None:
            say(f"{'':<{width}}  = {value.exact}")


def print_report(
    report: Report, goal: Goal, captions: Mapping[str, str], closing: str = ""
) -> None:
    print_values(report, goal, captions)
    lines = [*filter(None, [closing]), *report.notes, _certainty(report, goal)]
    say("\n" + "\n".join(lines))
    for work in report.work:
        say(click.style(f"  {work}", dim=True))


def write_file(path: Path | None, content: str) -> None:
    """Replace the file in one step, so that a kill leaves the old one or the new one. Or print."""
    if path is None:
        say(content.removesuffix("\n"))
    elif path.exists() and not path.is_file():
        path.write_text(content, encoding="utf-8")
    else:
        draft = path.with_name(f".{path.name}.{os.getpid()}")
        draft.write_text(content, encoding="utf-8", newline="")
        draft.replace(path.resolve())


def print_json(data: object) -> None:
    say(json.dumps(data, indent=2))


def say(message: str, err: bool = False) -> None:
    """Print a line, over the progress line if there is one."""
    if sys.stderr.isatty():
        click.echo("\r\x1b[K", nl=False, err=True)
    click.echo(message, err=err)


@contextlib.contextmanager
def showing_progress() -> Iterator[None]:
    """On a terminal, keep one line that says what is running once it has taken a second."""
    start = time.monotonic()
    due = start + 1

    def show(activity: str) -> None:
        nonlocal due
        if (now := time.monotonic()) >= due:
            due = now + 0.2
            click.echo(
                f"\r\x1b[K{activity}, {now - start:.0f} s (Ctrl-C stops)", nl=False, err=True
            )

    token = observer.set(show if sys.stderr.isatty() else None)
    try:
        yield
    finally:
        observer.reset(token)
        if due > start + 1:
            click.echo("\r\x1b[K", nl=False, err=True)


def _shown(value: Enclosure, goal: Goal) -> str:
    shown = value.show(max(goal.target_digits, 6))
    if isinstance(point := value.point, Fraction) and "±" in shown and height(point) < 200:
        return f"{text(point)} = {shown}"
    return shown


def _rounded(value: Enclosure, goal: Goal) -> str | None:
    try:
        return None if goal.decimals is None else f"{value.rounded(goal.decimals):f}"
    except Undecided:
        return None


def _certainty(report: Report, goal: Goal) -> str:
    first = next(iter(report.values()))
    if _rounded(first, goal):
        return f"Correctly rounded to {goal.decimals} decimals."
    inexact = [value for value in report.values() if value.width]
    if first.width == 0:
        return "The first value is exact." if inexact else "Exact."
    return f"Certified digits: {first.digits}."
