"""The index, the threshold and what is built on them, by every method and in two ways."""

import contextlib
import itertools

import keener
from keener.series.control.budget import Budget, OutOfTime
from keener.series.index.choosing import applicable
from keener.series.index.spitzer import Series

from . import draws
from .trial import BITS, TIME_LIMIT, assert_overlap


def problems(trial):
    problem = trial.noted(draws.problem(trial))
    compare_methods(trial, problem.A, problem.discount)
    compare_questions(trial, problem)


def compare_methods(trial, arm, discount):
    if arm.law.uninformative:
        return
    found = []
    for method in applicable(Series(arm.law, discount, halves=trial.random() < 0.4)):
        bits = trial.choice(BITS)
        with trial.within(TIME_LIMIT), contextlib.suppress(OutOfTime):
            if method.cost(bits) < TIME_LIMIT or method.name == "squeeze":
                found.append(method.run(bits, Budget(TIME_LIMIT)))
                trial.count(f"runs of {method.name} for the series")
    for first, second in itertools.combinations(found, 2):
        for a, b in zip((first.total, *first.halves), (second.total, *second.halves), strict=True):
            assert_overlap(f"{first.method} and {second.method}", a, b)


def compare_questions(trial, problem):
    """A value by two routes, such as for the problem and for its mirror image."""
    ask = trial.ask
    mirror = draws.mirrored(problem)
    prior = trial.noted(draws.probability(trial))
    noise = trial.noted(draws.scale(trial))
    arm = problem.A
    discount = problem.discount

    def threshold():
        return ask(keener.threshold, problem, exact=True), 1 - ask(keener.threshold, mirror)

    def index():
        return ask(keener.index, arm, discount), trial.ask_digits(
            keener.index, arm.mirror(), discount
        )

    def ladder():
        epochs = ask(keener.ladder, arm, discount)
        return 1 / (epochs.up_strict * epochs.down_weak), ask(keener.index, arm, discount)

    def constants():
        return ask(keener.constants, arm).kl_12, ask(keener.constants, arm.mirror()).kl_21

    def smooth():
        return [ask(keener.index, each, discount, smooth=noise) for each in (arm, arm.mirror())]

    def jumps():
        return ask(keener.jumps, problem).f1_jump, -ask(keener.jumps, mirror).f2_jump

    def decide():
        return ask(keener.decide, problem, prior).threshold, ask(keener.threshold, problem)

    routes = trial.choice([threshold, index, ladder, constants, smooth, jumps, decide])
    with contextlib.suppress(keener.InputError):
        assert_overlap(routes.__name__, *routes())
        trial.count(f"pairs of {routes.__name__}")
