"""Random pairs of laws, arms that are made of them, and walks with mixtures."""

import contextlib
from fractions import Fraction

import keener
from keener.model.steps.parser import parsed
from keener.series.arms.bracket import BracketedArm
from keener.series.control.budget import Budget
from keener.series.index.value import index

from .trial import TIME_LIMIT, assert_overlap

SHAPES = {
    "exp": "+", "gamma": "++", "normal": "r+", "laplace": "r+", "beta": "++", "invgauss": "++",
    "lognormal": "r+", "weibull": "++", "logistic": "r+", "cauchy": "r+", "t": "+r+",
}  # fmt: skip
COUNTS = {"bernoulli": "p", "binomial": "np", "poisson": "+", "geometric": "p", "negbin": "+p"}
WITH_TRANSFORMS = ["exp", "gamma", "normal", "laplace", *COUNTS]


def laws(trial):
    if trial.random() < 0.25:
        walk_of_a_mixture(trial)
        return
    text = trial.noted(arm(trial))
    with contextlib.suppress(keener.InputError):
        first = keener.Arm(text)
        found = trial.ask(keener.index, first, trial.choice([1, 1, Fraction(9, 10)]))
        assert 0 <= found.lower <= found.upper <= 1
        plain = trial.ask(keener.index, first)
        assert_overlap("mirror", plain, trial.ask(keener.index, first.mirror()))
        if text.count(" vs ") == 1 and text.startswith(tuple(SHAPES | COUNTS)):
            sides = (parsed(side).outcome_law() for side in text.split(" vs "))
            bracket = index(BracketedArm(*sides), Fraction(1), 6, Budget(TIME_LIMIT))
            assert_overlap("bracket", plain, bracket.value)
        trial.ask(keener.risk, keener.Problem(first, keener.Bernoulli(0.2, 0.6)), 0.4)
        trial.ask(keener.ladder, first)
        trial.ask(keener.walk, first, state=2)
        trial.count("pairs of laws")


def walk_of_a_mixture(trial):
    """By Wald's identity, |EX| = P(M = 0)·E|H| for the descending height, if there are no ties."""
    choices = [law(trial, trial.choice(WITH_TRANSFORMS)) for _ in range(2)]
    choices[0] = trial.choice([choices[0], choices[0], "0", "1"])
    service = f"mix({choices[0]}: 1/4, {choices[1]}: 3/4)"
    mean = parsed(service).mean
    steps = trial.noted(f"{service} - {mean} - exp({number(trial, '+')})")
    found = trial.ask(keener.walk, steps)
    assert_overlap(
        "Wald", found.max_zero * found.down_moment_1, keener.Interval.of(-parsed(steps).mean)
    )
    trial.ask(keener.walk, steps, above=1)
    trial.count("mixtures")


def number(rng, kind):
    size = Fraction(rng.randint(1, 30), 10) * Fraction(10) ** rng.choice([0, 0, 0, 0, -2, 2, -9, 9])
    chance = Fraction(rng.randint(1, 10), 10) / rng.choice([1, 1, 30])
    return {"+": size, "r": size * rng.choice([-1, 0, 1]), "p": chance, "n": rng.randint(1, 300)}[
        kind
    ]


def law(rng, name):
    return f"{name}({', '.join(str(number(rng, kind)) for kind in (SHAPES | COUNTS)[name])})"


def pair(rng):
    names = rng.choice([SHAPES, SHAPES, COUNTS])
    name = rng.choice(list(names))
    first, second = law(rng, name), law(rng, rng.choice([name, name, *rng.sample(list(names), 1)]))
    if rng.random() < 0.3:  # a weak pair
        second = first.replace(")", f"*{rng.choice(['0.97', '0.9999', '1'])})")
    if rng.random() < 0.15:
        first = f"mix({first}: 1/3, {second}: 2/3)"
    form = rng.choice(["{}", "{}", "{}", "min({}, 2)", "1 - 2*{}"])
    return f"{form.format(first)} vs {form.format(second)}"


def arm(rng):
    return rng.choice(
        [
            *[lambda: pair(rng)] * 4,
            lambda: f"({pair(rng)}) and ({pair(rng)})",
            lambda: f"batch({pair(rng)}, {rng.choice([2, 7, 10**6])})",
            lambda: f"mix({pair(rng)}: 1/2, {pair(rng)}: 1/4, nothing: 1/4)",
        ]
    )()
