"""The checker's method `fourier`, against the engine, and its discs against Arb."""

import math
import random
from fractions import Fraction

import pytest
from flint import acb, arb, fmpq

import keener
from keener import Interval, InvalidCertificate
from keener.exact.numbers.balls import precision
from keener.proofs import checker
from keener.proofs.checker import Disc, Meter, Plane
from keener.proofs.witnesses import PLANS, CheckedArm, as_checked


def random_arm(rng, family):
    step = Fraction(rng.randint(1, 9), 10 ** rng.choice([0, 1, 2]))
    p = Fraction(rng.randint(1, 99), rng.choice([100, 10_000]))
    q = rng.choice([p / (1 + step), p / (1 + step), Fraction(1)])
    x = Fraction(rng.randint(1, 99), rng.choice([1, 10, 100]))
    counts = [rng.randint(1, 5) for _ in range(3)]  # small ones make ties, and a 0 reveals
    arm = {
        "bernoulli": lambda: keener.Bernoulli(p, q),
        "binomial": lambda: keener.Binomial(p, q, rng.choice([2, 57, 1000])),
        "categorical": lambda: keener.Categorical(
            counts, [counts[0] + 6, counts[2], rng.choice([0, counts[1]])], normalize=True
        ),
        "lattice": lambda: keener.Lattice({-3: counts[0], 0: counts[1], 2: 8}, normalize=True),
        "geometric": lambda: keener.Geometric(p, q),
        "poisson": lambda: keener.Poisson(x, rng.choice([x * (1 + step), x * (1 + step), 0])),
        "normal": lambda: keener.Normal(x, x + step, sd=rng.choice([1, "0.7"])),
        "exponential": lambda: keener.Exponential(x, x * (1 + step)),
        "gamma": lambda: keener.Gamma(x, x * (1 + step), Fraction(rng.randint(1, 60), 7)),
    }[family]()
    return arm.mirror() if rng.random() < 0.5 else arm


def found(arm, discount, digits):
    return PLANS[-1](CheckedArm.of(as_checked(arm), discount), digits).build()


def bounds(arm, discount, witness):
    return Interval(*checker.index(as_checked(arm), discount, witness, Meter()))


@pytest.mark.parametrize("family", checker.KEYS)
def test_every_witness_encloses_the_engines_index(family):
    rng = random.Random(family)
    for discount in map(Fraction, ["1", "1", "0.99", "0.5"]):
        arm = random_arm(rng, family)
        truth = keener.index(arm, discount, digits=7)
        witness = found(arm, discount, 2)
        close = bounds(arm, discount, witness)
        assert truth.overlaps(close)
        assert close.width <= close.lower / 100
        for k, grids in [(1, 1), (1, 12), (3, 2), (9, 5)]:
            counts = [-(-k >> grid) + rng.choice([0, 1, 5]) for grid in range(grids)]
            assert truth.overlaps(bounds(arm, discount, witness | {"k": k, "counts": counts}))


@pytest.mark.parametrize(
    ("k", "counts"), [(1, [30] * 14), (12, [12])], ids=["the aliases", "the tail"]
)
def test_each_error_is_needed_where_the_other_is_small(k, counts):
    arm = keener.Normal(2, 0)
    witness = {"method": "fourier", "bits": 80, "k": k, "counts": counts}
    assert keener.index(arm, digits=10) in bounds(arm, Fraction(1), witness)


def test_the_logarithms_cover_a_loose_tilt():
    plane = Plane(1 << 64, Meter())
    ratio = Fraction("1.9"), Fraction("2.01")  # it is 2
    _, (log_p, _) = checker.lattice_logs({"-1": "2/3", "1": "1/3"}, ratio, plane)
    low, high = log_p.real_part()
    assert low < math.log(2 / 3) < high


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"k": 9, "counts": [8]}, "convex"),
        ({"counts": []}, "counts"),
        ({"k": 0}, "'k'"),
        ({"bits": 16}, "too few bits"),
        ({"counts": [10**5]}, "too much work"),
    ],
)
def test_a_damaged_witness_is_refused(change, cause, monkeypatch):
    arm = keener.Bernoulli("3.0%", "3.1%")
    witness = found(arm, Fraction(1), 1) | change
    monkeypatch.setattr(checker, "MAX_WORK", 10**5)
    with pytest.raises(InvalidCertificate, match=cause):
        bounds(arm, Fraction(1), witness)


def test_a_divergent_series_is_refused():
    witness = {"method": "fourier", "bits": 200, "k": 1, "counts": [1]}
    with pytest.raises(InvalidCertificate, match="diverges"):
        bounds(keener.Normal(1, 1), Fraction(1), witness)


@pytest.mark.parametrize("terms", [1, 5])
def test_discs_hold_the_images_of_their_rims(terms):
    rng = random.Random(terms)
    plane = Plane(1 << 32, Meter())
    plane.terms = terms

    def draw():
        x, y = (rng.randint(-plane.one, plane.one) * 4 >> rng.choice([0, 11, 25]) for _ in "xy")
        disc = Disc(x + rng.choice([0, plane.one]), y, rng.choice([0, 0, 1000]), plane)
        rim = acb(disc.x, disc.y) + disc.radius * acb(0, rng.uniform(0, 7)).exp() * arb("0.9999")
        return disc, rim / plane.one

    checked = 0
    with precision(200):
        for _ in range(300):
            (z, u), (w, v) = draw(), draw()
            factor = Fraction(rng.randint(-99, 99), rng.randint(1, 9))
            for method, arguments, value in [
                (z.__mul__, [w], u * v),
                (z.__sub__, [w], u - v),
                (z.times, [factor], u * fmpq(*factor.as_integer_ratio())),
                (z.power, [5], u**5),
                (z.exp, [], u.exp()),
                (z.log, [], u.log()),
                (z.square_root, [], u.sqrt()),
            ]:
                try:
                    disc = method(*arguments)
                except InvalidCertificate:
                    continue
                assert abs(value * plane.one - acb(disc.x, disc.y)) <= disc.radius
                checked += 1
    assert checked > 1500


def test_the_constants_of_the_proof():
    with precision(200):
        low, high = (fmpq(*end.as_integer_ratio()) for end in checker.PI)
        assert low < arb.pi() < high
        assert 2 * (1 + 2 * arb(2).zeta() + arb(3).zeta()) < 11
        assert (arb.pi() / 2).exp() > 4
