"""The steps of a walk as users type them, and as they build them in Python."""

import copy
import pickle
import random
import re
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from keener import InputError, Steps
from keener.model.steps.steps import sum_of

QUEUE = "erlang(2, 2) - erlang(2, 1.98)"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("ERLANG( 2,2 )-Erlang (2 , 99/50)", QUEUE),
        ("\terlang(k=2, rate=2)\n−\u00a0erlang(rate=1.98; shape=2)", QUEUE),
        ("erlang(2, scale=1/2) – erlang(2, mean=100/99)", QUEUE),
        ("-exponential(2) + 1", "1 - exp(2)"),
        ("- -exp(mean=4) + -1", "exp(0.25) - 1"),
        ("2*exp(1) - exp(1)*2 + exp(1)/2", "2*exp(1) - 2*exp(1) + 0.5*exp(1)"),
        ("1/3*exp(1)", "1/3*exp(1)"),
        ("1 - 2 - 3*4/6/2", "-2"),
        ("-2×(exp(1) - [1 + exp(2)])/4", "0.5 - 0.5*exp(1) + 0.5*exp(2)"),
        ("0*uniform(0,1)+exp(1)-2", "exp(1) - 2"),
        ("normal(sigma=2, mu=-1e-3)", "normal(-0.001, 2)"),
        ("exp(1/(1 - 20%)) + uniform[-.5, 0x1p-1]", "exp(1.25) + uniform(-0.5, 0.5)"),
        ("lattice(2:1/4 -3:3/4)", "lattice(2:0.25 -3:0.75)"),
        ("lattice({+2: 25%, − 3: 0.75})", "lattice(2:0.25 -3:0.75)"),
        ("lattice(1/2:1/3-1:(1-1/3))", "lattice(0.5:1/3 -1:2/3)"),
        ("binomial(n=3, p=.5) - geometric(1/3)", "binomial(3, 0.5) - geometric(1/3)"),
    ],
)
def test_text_is_read_as_it_was_meant(typed, meant):
    assert str(Steps(typed)) == meant


@pytest.mark.parametrize(
    ("typed", "mean", "variance"),
    [
        ("exp(4)", "1/4", "1/16"),
        ("erlang(3, 2)", "3/2", "3/4"),
        ("gamma(1/2, scale=4)", "2", "8"),
        ("hyperexp(1:1/4 2:3/4)", "5/8", "31/64"),
        ("normal(-1, 3)", "-1", "9"),
        ("uniform(1, 4)", "5/2", "3/4"),
        ("2*poisson(3)", "6", "12"),
        ("poisson(3) + poisson(3)", "6", "6"),
        ("binomial(8, 1/4)", "2", "3/2"),
        ("geometric(1/4)", "4", "12"),
        ("1 - lattice(2:1/4 -2:3/4)", "2", "3"),
    ],
)
def test_each_parameter_means_what_the_manual_says(typed, mean, variance):
    _, first, second = sum_of(Steps(typed)).law().cumulants(3)
    assert (first.point, second.point) == (Fraction(mean), Fraction(variance))


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        (" ", "is empty"),
        ("exp(1) - erlnag(2, 2)", "character 10, 'erlnag(2, 2)': there is no such law; did you"),
        ("__import__('os')", "there is no such law; the laws are exp,"),
        ("N(0, 4)", "there is no such law"),
        ("exp(1) -", "at the end: expected a number or a law"),
        ("1 - exp(1", "character 8, '(1': this bracket is never closed"),
        ("(exp(1)]", "expected ')'"),
        ("2 exp(1)", "character 3, 'exp(1)': expected +, -, * or /"),
        ("exp(1)**2", "expected a number or a law"),
        ("exp 1", "expected brackets, as in exp(rate)"),
        ("exp(1)*exp(1)", "multiplied only by a number"),
        ("1/exp(1)", "divides by a law"),
        ("exp(1)/(1-1)", "divides by zero"),
        ("exp(exp(1))", "cannot hold a law"),
        ("exp(0,9)", "too many values for exp(rate); decimals take a point"),
        ("exp(1) - 1,5", "decimals take a point"),
        ("lattice(1:0,5 -1:0,5)", "decimals take a point"),
        ("normal(0,5)x", "expected +"),
        ("normal(1)", "the sd is missing from normal(mean, sd)"),
        ("normal(0, variance=4)", "normal takes mean, sd"),
        ("normal(0, mean=1)", "mean is given twice"),
        ("normal(sd=1, 0)", "name the others too"),
        ("gamma(2, 1, scale=3)", "only one of rate, scale and mean"),
        ("exp(-1)", "exp's rate: must be positive"),
        ("exp(mean=0)", "exp's mean: must be positive"),
        ("erlang(1.5, 1)", "erlang's shape: must be a whole number"),
        ("uniform(2, 1)", "low must be less than its high"),
        ("geometric(0)", "must be positive"),
        ("lattice(1:1/2 -1:1/3)", "lattice's masses: "),
        ("lattice(1:1/2 1.0:1/2)", "appears twice"),
        ("lattice(1:1-0.3 -1:0.3)", "expected a colon"),
        ("(" * 5000 + "1", "at most 20 deep"),
        ("lattice(" + "{" * 5000, "at most 20 deep"),
        ("exp(1)+" * 101 + "1", "at most 100 pieces"),
        ("1e999*" * 20_000 + "1", "at most 1,000 digits"),
        ("1" * 150_000, "at most 10,000 digits"),
        ("1+" * 100_001, "at most 200,000 characters"),
        ("lattice(" + "1:1 " * 5001 + ")", "at most 5,000 pairs"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_text_is_refused_with_its_place_and_cause(typed, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Steps(typed)


def test_long_runs_of_signs_need_no_recursion():
    assert Steps("-" * 50_001 + "exp(1)") == -Steps.exp(1)


def random_steps(rng, depth):
    """Text, and the same law by Python's arithmetic."""
    number = Fraction(rng.randint(1, 30), rng.choice([1, 3, 10]))
    if depth == 0:
        return rng.choice(
            [
                (f"({number})", Steps(number)),
                (f"Exp( {number} )", Steps.exp(number)),
                (f"normal(-{number},sd={number})", Steps.normal(-number, number)),
                (f"lattice({number}:1/3 -1:2/3)", Steps.lattice({number: 1 / 3, -1: 2 / 3})),
            ]
        )
    (a, x), (b, y) = random_steps(rng, depth - 1), random_steps(rng, rng.randrange(depth))
    return rng.choice(
        [
            (f"{a} + {b}", x + y),
            (f"{a}−({b})", x - y),
            (f"-{number}*({a})", -number * x),
            (f"[{a}]/({number})", x / number),
        ]
    )


def test_text_and_arithmetic_agree_and_read_back():
    rng = random.Random(1)
    for _ in range(200):
        typed, built = random_steps(rng, 4)
        assert Steps(typed) == built == Steps(str(built))
        assert Steps(sum_of(built).written(named=True)) == built


def test_damaged_text_is_refused_or_reads_back():
    rng, outcomes = random.Random(2), []
    for _ in range(2000):
        letters = list(random_steps(rng, 1)[0])
        for _ in range(rng.randint(1, 2)):
            place = rng.randrange(len(letters))
            letters[place : place + rng.randint(0, 1)] = rng.choice("()[]{}+-*/,;:=.%e019x ²İ٣\0")
        try:
            steps = Steps("".join(letters))
        except InputError:
            outcomes.append(False)
            continue
        assert Steps(str(steps)) == steps
        outcomes.append(True)
    assert 100 < sum(outcomes) < 1900


def test_pieces_combine_with_numbers_on_either_side():
    x = Steps.exp(0.9)
    assert str(1 - x) == str(np.float64(1) - x) == str(-(x - 1)) == "1 - exp(0.9)"
    assert np.int64(2) * x == x * "2" == x / 0.5 != x + x == sum([x, x])
    assert x + {1: 0.5, -1: 0.5} == Steps("exp(0.9) + lattice(1:1/2 -1:1/2)")
    for wrong in (lambda: x * x, lambda: x / 0, lambda: x + None, lambda: x + [1]):  # noqa: RUF005
        with pytest.raises(InputError):
            wrong()


def test_steps_pickle_through_their_public_name():
    steps = Steps.hyperexp({3: 0.5, 7: 0.5}) - Steps.gamma(0.5, 1 / 3) + Steps.binomial(2, 0.1)
    assert pickle.loads(pickle.dumps(steps)) == copy.deepcopy(steps) == steps
    assert b"keener." not in pickle.dumps(steps)


@pytest.mark.parametrize(
    "law",
    [
        stats.expon(2, 3),
        stats.erlang(3, scale=1 / 1.98),
        stats.gamma(a=0.5, loc=-1, scale=4),
        stats.chi2(3, 1, 2),
        stats.norm(-1, 3),
        stats.uniform(2, 3),
        stats.poisson(2.5, -3),
        stats.bernoulli(0.3, loc=-1),
        stats.binom(5, 0.3, 2),
        stats.geom(0.25, loc=-1),
    ],
    ids=lambda law: law.dist.name,
)
def test_a_frozen_law_keeps_its_moments(law):
    _, mean, variance = sum_of(Steps(law)).law().cumulants(3)
    assert (float(mean.point), float(variance.point)) == pytest.approx(law.stats("mv"), rel=1e-12)
    assert law - Steps.exp(1) == Steps(law) - stats.expon()


def test_any_other_law_is_refused_by_name():
    class norm_gen(stats.rv_continuous):
        def _pdf(self, x):
            return 1.0

    for law, name in [
        (stats.gumbel_r(), "gumbel_r"),
        (stats.norm, "'norm' is not a frozen"),
        (norm_gen(a=0, b=1, name="norm")(), "not of a kind"),
        (stats.expon(scale=-1), "scale: must be positive"),
        (stats.norm([0, 1]), "loc: expected a number"),
    ]:
        with pytest.raises(InputError, match=name):
            Steps(law)
