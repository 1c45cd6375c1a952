"""One seeded trial: its random numbers, its folder, and its timed calls of keener."""

import contextlib
import io
import itertools
import math
import random
import signal

import keener
from keener.cli import main
from keener.series.control.budget import Budget, OutOfTime

TIME_LIMIT = 0.4
CHECKING_SECONDS = 25  # the checker's own limit
BITS = [1, 2, 4, 8, 20, 50]

_JUDGING = ("check", "verify")


class Overrun(BaseException):
    """Raised on SIGPROF, where a call is when its grace ends. No handler of keener's catches it."""


class Trial(random.Random):
    """`grace` is the processor time by which a call may pass its limit."""

    def __init__(self, name, number, folder, counts, grace):
        super().__init__(f"{name} {number}")
        self.number = number
        self.folder = folder
        self.counts = counts
        self.grace = grace
        self.inputs = []  # printed with a fault

    def noted(self, value):
        self.inputs.append(value)
        return value

    def count(self, name):
        self.counts[name] += 1

    def saved(self, name, content):
        (path := self.folder / name).write_text(content, encoding="utf-8")
        return str(path)

    @contextlib.contextmanager
    def within(self, seconds):
        if self.grace == math.inf:
            yield
            return
        signal.setitimer(signal.ITIMER_PROF, seconds + self.grace)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    def ask(self, function, *arguments, time_limit=TIME_LIMIT, **options):
        with self.within(time_limit):
            return function(*arguments, time_limit=time_limit, **options)

    def ask_digits(self, function, *arguments, **options):
        """For a few digits, where a missing error term shows, or for more than the time allows."""
        digits = self.choice([1, 1, 2, 3, 6, 60, 1000, 20_000])
        try:
            return self.ask(function, *arguments, digits=digits, **options)
        except keener.OutOfReach as error:
            return error.best if function in (keener.index, keener.threshold) else error.report

    def runs(self, methods, subject):
        """Each method that is quick enough, at a random precision: (method, bits, result)."""
        for method in methods:
            bits = self.choice(BITS)
            with self.within(TIME_LIMIT):
                try:
                    if not method.cost(bits) < TIME_LIMIT:
                        continue
                    result = method.run(bits, Budget(TIME_LIMIT))
                except OutOfTime:
                    continue
            self.count(f"runs of {method.name} for {subject}")
            yield method, bits, result

    def command(self, *words, seconds=TIME_LIMIT):
        """The exit status and the output. A refusal has its reason."""
        words = self.noted(list(map(str, words)))
        with (
            self.within(seconds),
            contextlib.redirect_stdout(io.StringIO()) as printed,
            contextlib.redirect_stderr(io.StringIO()) as said,
        ):
            status = main(words)
        output = printed.getvalue()
        message = said.getvalue()
        assert status in (0, 2, 3) or (status == 1 and words[0] in _JUDGING), message
        assert "internal error" not in output + message, output + message
        assert message or (output and status != 2), "nothing was said"
        return status, output


def assert_overlap(what, first, second):
    assert first.overlaps(second), f"{what}: {first!r} misses {second!r}"


def assert_all_overlap(found):
    """`found` has pairs of a source's name and its intervals by key. Common keys must agree."""
    for (one, first), (other, second) in itertools.combinations(found, 2):
        for key in first.keys() & second.keys():
            assert_overlap(f"{key} by {one} and by {other}", first[key], second[key])
