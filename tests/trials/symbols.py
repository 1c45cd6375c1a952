"""Formulas far from their point, and slopes and inverses against plain values of ξ*."""

import contextlib
from fractions import Fraction

import sympy

import keener
from keener.model.symbolic import at

from . import draws
from .trial import assert_overlap

SECONDS = 5  # for a formula, or for counting solutions
r, beta = sympy.symbols("r beta")


def symbols(trial):
    with contextlib.suppress(keener.InputError, keener.OutOfReach):
        trial.choice([formula, formula, slope, inverse])(trial)


def lattice_arm(rng):
    """Its likelihood ratios are r^up and r^−down, or it has scores with an irrational ratio."""
    up, down = rng.randint(1, 3), rng.randint(1, 3)
    if rng.random() < 0.3:
        return keener.Lattice({up: 1, 0: rng.randint(0, 1), -down: r}, normalize=True)
    theta2 = sympy.cancel((1 - r**-down) / (r**up - r**-down))
    return keener.Bernoulli(theta2 * r**up, theta2)


def formula(trial):
    arms = (trial.choice([lattice_arm(trial)] * 3 + [keener.Exponential(r, 1)]) for _ in "AB")
    problem = trial.noted(keener.Problem(*arms, discount=trial.choice([1, beta, "9/10"])))
    quantity = trial.choice(["index", "threshold", "up_weak", "down_strict", "term[4]"])
    near = trial.noted({r: Fraction(trial.randint(1, 40), 9)})
    found = trial.ask(keener.formula, problem, trial.noted(quantity), near=near, time_limit=SECONDS)
    for _ in range(5):
        gap = sympy.Rational(trial.randint(-9, 30), 10 ** trial.choice([1, 1, 3]))
        point = {r: 1 + gap, beta: sympy.Rational(trial.choice([0, 1, 50, 99, 100]), 100)}
        if all(condition.subs(point) for condition in found.conditions):
            (row,) = keener.table([at(problem, trial.noted(point))], quantity, digits=15).rows
            value = sympy.N(found.expression.subs(point), 20, maxn=1000)
            assert abs(value / sympy.Rational(row["lower"]) - 1) < 1e-14, (value, row)
            trial.count("formulas beside the engine")


def slope(trial):
    """Two enclosures of one slope must meet, and V falls with the discount, by at most 4."""
    problem = trial.noted(draws.problem(trial))
    against = trial.noted(trial.choice(["discount", "discount", "c1", "A.theta1"]))
    first, second = (trial.ask_digits(keener.slope, problem, "index", against) for _ in range(2))
    for side in first:
        assert_overlap(side, first[side], second[side])
        if against == "discount":
            assert_overlap("the range", first[side], keener.Interval(Fraction(-4), Fraction(0)))
    trial.count("slopes")


def inverse(trial):
    """A target between ξ* at two discounts has a solution between them."""
    problem = trial.noted(draws.problem(trial))
    low, high = trial.noted(sorted(Fraction(k, 100) for k in trial.sample(range(101), 2)))
    one, other = (trial.ask(keener.threshold, problem.replace(discount=x)) for x in (low, high))
    target = trial.noted(Fraction(one.mid + other.mid).limit_denominator(10**9) / 2)
    if one.upper < target < other.lower or other.upper < target < one.lower:
        found = trial.ask(keener.invert, problem, target, "discount", digits=2, time_limit=SECONDS)
        assert any(x.overlaps(keener.Interval(low, high)) for x in found), found
        trial.count("inverses")
