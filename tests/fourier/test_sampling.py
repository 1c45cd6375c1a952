"""Each bound of the sampler and of its functions on doubles, against balls."""

import math
import random
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest
from flint import acb, arb
from support import THREE, assert_agree, interval

from keener import Bernoulli, Categorical, Gamma, Geometric, Lattice, NegativeBinomial
from keener.exact.numbers.balls import ball, precision
from keener.exact.numbers.odds import Odds
from keener.series.arms.arm import ArmLaw
from keener.series.arms.composite import choice_of, product_of, smoothed
from keener.series.arms.family import family_arm, normal_arm
from keener.series.control.budget import Budget
from keener.series.control.method import Inapplicable
from keener.series.fourier import formula
from keener.series.fourier.sampler import MOST_INDEX, Sampler
from keener.series.index import METHODS
from keener.series.index.sandwich import periods
from keener.series.index.sandwich.spectrum import Frequencies, Spectrum
from keener.series.index.sandwich.ties import tie_mass
from keener.series.index.spitzer import Series
from keener.series.laws.law import StepLaw
from keener.series.numerics import doubles
from keener.series.numerics.discs import Discs

UNIT = doubles.UNIT
ONE = Fraction(1)


def poisson(a, b):
    first, second = (StepLaw.poisson(Fraction(mean)) for mean in (a, b))  # past the users' limits
    silence = Odds(exponent=Fraction(b) - Fraction(a))
    return family_arm(
        first, second, lambda k: Odds.product([silence, Odds.of(Fraction(a), Fraction(b), k)])
    )


def binomial(p, q, trials):
    p, q = Fraction(p), Fraction(q)
    first, second = (StepLaw.binomial(trials, chance) for chance in (p, q))
    return family_arm(first, second, lambda k: Odds.of_trials(p, q, k, trials - k))


def geometric(p, q):
    return Geometric(p, q).law


def gamma(ratio, shape):
    return Gamma(ratio, 1, shape).law


@dataclass(frozen=True)
class Opaque(ArmLaw):
    """A family of which the sampler knows only the transform."""

    inner: ArmLaw

    def mirror(self):
        return Opaque(self.inner.mirror())

    def transform(self, s):
        return self.inner.transform(s)

    def information(self):
        return self.inner.information()


ORDINARY = {
    "three outcomes": THREE.law,
    "weak": Bernoulli(0.03, 0.031).law,
    "many outcomes": Categorical(range(1, 31), range(40, 10, -1), normalize=True).law,
    "lattice": Lattice({-3: "1/3", 2: "2/3"}).law,
    "poisson": poisson(3, 1),
    "weak poisson": poisson(10**6, 1001000),
    "huge poisson": poisson(10**18, 10**18 + 10**9),
    "poisson with one step": poisson(0, 2),
    "listed binomial": binomial("0.3", "0.35", 12),
    "widest binomial": binomial("0.49", "0.52", 129),
    "weak binomial": binomial("0.03", "0.031", 10**4),
    "rare binomial": binomial("1e-18", "2e-18", 10**18),
    "huge binomial": binomial("0.9", "0.9000000003", 10**18),
    "binomial with one step": binomial(0, "1e-6", 10**6),
    "geometric": geometric("0.3", "0.6"),
    "rare geometric": geometric("1e-30", "2e-30"),
    "negative binomial": NegativeBinomial("0.031", "0.03", "2.5").law,
    "normal": normal_arm(Fraction(1, 100)),
    "gamma": gamma(2, "2.5"),
    "flat gamma": gamma("1e-9", "1e-3"),
    "smoothed": smoothed(poisson(3, 1), Fraction(1, 1000)),
    "product": product_of([(poisson(3, 1), 1), (gamma(2, 1), 1), (THREE.law, 1)]),
    "choice": choice_of([(gamma(2, 1), ONE / 3), (THREE.law, 2 * ONE / 3)]),
    "opaque": Opaque(poisson(3, 1)),
}
EXTREME = {
    "distant poisson": poisson(10**18, 9 * 10**17),
    "faint poisson": poisson("1e-400", "2e-400"),
    "vast poisson": poisson(10**400, 10**400 + 10**200),
    "distant normal": normal_arm(Fraction(10**400)),
    "faint normal": normal_arm(Fraction(1, 10**400)),
    "distant binomial": binomial("0.3", "0.4", 10**18),
    "vast binomial": binomial("1e-400", "2e-400", 10**400),
    "vast geometric": geometric("1e-400", "2e-400"),
    "sharp gamma": gamma("1.000001", 10**12),
    "vast gamma": gamma(1 + Fraction(1, 10**20), 10**40),
    "faint": Bernoulli(0.5, "0.5000000001").law,
    "singular": Bernoulli(1, 0).law,
    "smoothed opaque": smoothed(Opaque(THREE.law), Fraction(1, 10)),
}


def checked(walk, discount, period, first, half, stride=5):
    """The largest bound of β·φ, and the largest share of a bound that an error takes."""
    sampler = Sampler(walk, discount, period)
    discs = sampler.at(first, 512, half)
    values, errors = np.broadcast_arrays(discs.mid, discs.rad)
    found = sampler.logarithms(first, 512, half)
    logarithms, log_errors = found.mid, found.rad
    assert np.isfinite(logarithms).all()
    assert (log_errors > 0).all()
    share = 0
    with precision(400 + 2 * sampler._lost_bits):
        for k in range(0, 512, stride):
            t = arb.pi() * ball(Fraction(2 * (first + k) + half) / period)
            truth = ball(discount) * walk.transform(acb(0.5, t))
            miss = abs(truth - complex(values[k]))
            assert miss <= float(errors[k])
            assert abs((1 - truth).log() + complex(logarithms[k])) <= float(log_errors[k])
            share = max(share, float(miss) / errors[k])
    return errors.max(), share


@pytest.mark.parametrize("name", ORDINARY)
def test_samples_are_within_bounds_that_are_not_vacuous(name):
    runs = [(60, -256, False), (60, 0, True), (Fraction(7, 3), 10**6, True), (61, -(2**38), False)]
    bounds, shares = zip(*(checked(ORDINARY[name], ONE, *run) for run in runs), strict=True)
    assert max(bounds[:2]) < 256 * UNIT
    assert bounds[2] < (1e-9 if name == "flat gamma" else 256 * UNIT)  # its phase is not reduced
    assert max(shares) > 0.002


@pytest.mark.parametrize("name", EXTREME)
def test_extreme_parameters_keep_their_bounds(name):
    for first, half in ((-250, False), (MOST_INDEX - 600, True)):
        bound, _ = checked(EXTREME[name], ONE, 60, first, half, stride=25)
        assert bound < 1e-7


@pytest.mark.parametrize("seed", range(40))
def test_random_parameters_keep_their_bounds(seed):
    rng = random.Random(seed)

    def scale(low, high):
        return Fraction(10 ** rng.uniform(low, high))

    size, p = scale(-2, 12), scale(-6, -0.01)
    trials = int(scale(2, 2.5) if seed % 2 else scale(0, 9))
    walks = [
        poisson(size, size + scale(-3, 0.5) * Fraction(float(size) ** 0.5)),
        binomial(p, p / (1 + scale(-3, 0) / int(1 + (trials * p) ** 0.5)), trials),
        geometric(p, p / (1 + scale(-6, 2))),
        NegativeBinomial(p, p / (1 + scale(-6, 0)), scale(-2, 6)).law,
        gamma(1 + scale(-3, 1) / int(1 + size**0.5), size),
        normal_arm(scale(-8, 2)),
    ]
    for walk in walks:
        discount = rng.choice([ONE, 1 - scale(-9, 0)])
        first = int(rng.choice([-1, 1]) * scale(0, 8))
        walk = rng.choice([walk, walk.mirror()])
        checked(walk, discount, scale(-4, 2), first, seed % 3 == 0, stride=23)


RNG = np.random.default_rng(7)
SMALL = 10 ** RNG.uniform(-30, 0, 200) * RNG.choice([-1, 1], 200)
ANGLES = np.concatenate([RNG.uniform(-3.149, 3.149, 400), SMALL])


@pytest.mark.parametrize(
    ("function", "truth", "points", "units"),
    [
        (doubles.exp, arb.exp, np.concatenate([RNG.uniform(-512, 512, 400), SMALL, [-512]]), 6),
        (doubles.versine, lambda x: 1 - x.cos(), ANGLES, 34),
        (doubles.sine_defect, lambda x: x - x.sin(), ANGLES, 20),
        (doubles.log1p, arb.log1p, np.concatenate([ANGLES / 4, 2 ** RNG.uniform(0, 159, 99)]), 96),
        (lambda y: doubles.arg(np.ones_like(y), y), arb.atan, np.append(ANGLES, 1 / SMALL), 20),
    ],
    ids=["exp", "versine", "sine defect", "log1p", "arg"],
)
def test_functions_on_doubles_are_relatively_accurate(function, truth, points, units):
    with precision(400):
        pairs = zip(points.tolist(), function(points).tolist(), strict=True)
        worst = max(float(abs(value / truth(arb(x)) - 1)) for x, value in pairs)
    assert units / 30 < worst / UNIT < units


@pytest.mark.parametrize("outside", [1e300, -math.inf, math.nan])
@pytest.mark.parametrize(
    "function", [doubles.exp, doubles.rotation, doubles.versine, doubles.sine_defect, doubles.log1p]
)
def test_functions_on_doubles_refuse_what_their_bounds_do_not_cover(function, outside):
    with pytest.raises(ArithmeticError, match="outside the range"):
        function(np.array([0.5, outside]))


def assert_row_covers(factor, start, truth):
    discs = factor.rows(np.array([start]))
    values, errors = (a.ravel().tolist() for a in np.broadcast_arrays(discs.mid, discs.rad))
    for value, error, j in zip(values, errors, range(start, start + 512, 2), strict=True):
        assert abs(truth(j) - value) <= error < 1


def wave(turns):
    return acb(2 * turns).exp_pi_i()


def assert_poisson_covers(mean, turn, start):
    factor = formula.CentredCount(mean, None, doubles.Angles(turn))
    assert_row_covers(
        factor, start, lambda j: (mean * (wave(j * turn) - 1)).exp() * wave(-j * turn * mean)
    )


def assert_geometric_covers(odds, turn, start):
    factor = formula.NegativeBinomialFactor(arb(-1), -odds, doubles.Angles(turn))
    assert_row_covers(factor, start, lambda j: 1 / (1 - odds * (wave(j * turn) - 1)))


def test_factors_are_accurate_far_down_their_flanks():
    with precision(300):
        turn, p, mean = arb(2).sqrt() / 10**5, arb(1) / 3, arb(10**5) / 3
        assert_poisson_covers(mean, turn, 200)
        assert_geometric_covers(arb(10**4), turn, 0)
        assert_row_covers(
            formula.CentredCount(mean, (p, 1 - p), doubles.Angles(turn)),
            300,
            lambda j: (1 - p + p * wave(j * turn)) ** 10**5 * wave(-j * turn * mean),
        )


def test_a_reduced_angle_pays_for_its_rounding():
    with precision(200):
        turn = arb(2).sqrt() / 10**4
        discs = formula._angle_discs(doubles.Angles(turn), np.arange(1, 200))
        for j, (value, error) in enumerate(
            zip(discs.mid.tolist(), discs.rad.tolist(), strict=True), 1
        ):
            assert abs(2 * arb.pi() * j * turn - value.real) < error < 1e-15


def test_a_count_pays_for_the_error_of_its_windings(monkeypatch):
    honest = doubles.Phases.at
    monkeypatch.setattr(doubles.Phases, "at", lambda *a: honest(*a) * (1 + 4 * UNIT))
    monkeypatch.setattr(Discs, "exp", lambda self: Discs(0 * self.mid + 1, 0.0))
    with precision(200):
        mean = arb(2).sqrt()
        factor = formula.CentredCount(mean, None, doubles.Angles(arb(1) / 7))
        assert_row_covers(factor, 0, lambda j: acb(-2 * round(j / 7) * mean).exp_pi_i())


def test_steep_factors_pay_for_the_slack_of_an_angle_that_winds():
    with precision(400):
        turn = arb(1) / 7 + arb(2) ** -121  # doubles miss the second part
        assert_poisson_covers(arb(2) ** 130, turn, 7 * 10**11)
        assert_geometric_covers(arb(2) ** 60, turn, 7 * 10**11)


def test_a_sample_that_doubles_cannot_resolve_is_redone_in_balls():
    sampler = Sampler(EXTREME["faint"], ONE, 60)
    assert sampler.logarithms(0, 256).rad[0] == math.inf
    assert sampler.logarithm_ball(0).rad() < 1e-20
    assert float(sampler.logarithm_ball(0).real) == pytest.approx(-math.log(5e-21))


@pytest.mark.parametrize("name", ["lattice", "listed binomial", "gamma"])
def test_rows_of_balls_are_the_single_balls(name):
    sampler = Sampler(ORDINARY[name], Fraction(9, 10), 60)
    for j, found in zip(range(-20, 12), sampler.balls(-20, 32), strict=True):
        assert abs(found - sampler.ball(j)) < 1e-30


def summed(walk, method, bits, discount=ONE, halves=False):
    return METHODS[method](Series(walk, discount, halves)).run(bits, Budget(60))


@pytest.mark.parametrize(
    ("walk", "method"),
    [
        (poisson(50, 55), "blocks"),
        (binomial("0.03", "0.033", 10**4), "blocks"),
        (binomial("0.495", "0.505", 10**4), "walk"),
        (binomial("0.495", "0.505", 10**4 + 1), "walk"),
        (normal_arm(Fraction(1, 100)), "zeta"),
        (gamma(2, "2.5"), "contour"),
        (ORDINARY["smoothed"], "fourier"),
    ],
    ids=["poisson", "binomial", "tied", "tied at even times", "normal", "gamma", "smoothed"],
)
@pytest.mark.parametrize("discount", [ONE, Fraction(9, 10)], ids=str)
def test_the_sandwich_serves_every_family(walk, method, discount):
    found, truth = (summed(walk, name, 32, discount) for name in ("sandwich", method))
    assert_agree(found.total, truth.total, Fraction(1, 2**30))
    if method != "fourier":
        found, truth = (summed(walk, name, 12, discount, True) for name in ("sandwich", method))
        for mine, theirs in zip(found.halves, truth.halves, strict=True):
            assert_agree(mine, theirs, Fraction(1, 2**9))


def test_the_ties_of_a_binomial_walk_are_those_of_its_outcomes():
    walk = binomial(Fraction(1, 7), Fraction(4, 7), 5)  # its ratios are 2 and 1/4
    truth = interval(summed(walk, "roots", 40, halves=True).halves.tie)
    with precision(128):
        found = interval(tie_mass(walk, ONE, 40, Budget(60)).least)
    assert 0 < truth.upper - Fraction(1, 10**9) < found.lower <= truth.upper


def test_a_family_with_only_a_transform_gets_its_index_and_keeps_its_ties():
    walk = Bernoulli("1/3", "2/3").law
    truth = summed(walk, "roots", 40, halves=True)
    assert METHODS["sandwich"](Series(Opaque(walk), ONE)).cost(20) < 20
    with precision(128):
        spectrum = Spectrum(Opaque(walk), ONE, arb(0))
        found = periods.bracket(spectrum, periods.Integral(Fraction(64), 1, 16, 4), Budget(60))
        assert_agree(found.value, truth.total, Fraction(1, 20))
        assert tie_mass(Opaque(walk), ONE, 40, Budget(60)) == (0, True)


def test_large_counts_get_ten_digits():
    """With a mean of 10^18 the walk is normal, but for a skewness of 10^−9."""
    found = summed(ORDINARY["huge poisson"], "sandwich", 36)
    normal = summed(normal_arm(ONE), "erfc", 40)
    assert interval(found.total).width < 1e-10
    assert abs(found.total - normal.total) < 1e-8


def test_the_sandwich_declines_a_walk_whose_aliasing_its_balls_cannot_bound():
    with pytest.raises(Inapplicable):
        summed(gamma(1 + Fraction(1, 10**40), 10**80), "sandwich", 20)
    found = summed(gamma(1 + Fraction(1, 10**17), 10**34), "sandwich", 20)
    assert abs(found.total - summed(normal_arm(ONE), "erfc", 40).total) < 1e-5


def test_underflow_costs_the_functions_on_doubles_next_to_nothing():
    points = 2.0 ** np.arange(-1074, -300, 9) * 1.3
    far = 2.0**159
    cases = [
        (doubles.versine(points), lambda x: 2 * (x / 2).sin() ** 2, 34),
        (doubles.sine_defect(points), lambda x: x - x.sin(), 20),
        (doubles.log1p(points), arb.log1p, 96),
        (doubles.arg(np.full_like(points, far), points), lambda y: (y / far).atan(), 20),
    ]
    with precision(2400):
        for values, function, units in cases:
            for x, value in zip(points.tolist(), values.tolist(), strict=True):
                truth = function(arb(x))
                assert abs(truth - value) < units * UNIT * truth + arb(2) ** -1060


def test_the_sandwich_keeps_a_bound_on_samples_that_are_not_resolved(monkeypatch):
    monkeypatch.setattr(formula, "_WIDEST", math.inf)
    with precision(256):
        spectrum = Spectrum(EXTREME["vast gamma"], ONE, arb(0))
        grid = Frequencies(Fraction(64), 256)
        (block,) = spectrum.blocks(grid, 0, Budget(60))
        exact = [near for near, _ in spectrum.head(grid, 256, Budget(60))]
        doubles = block.g[0].ravel().tolist()
        worst = max(float(abs(a - b)) for a, b in zip(exact, doubles, strict=True))
        assert 0.01 < worst < block.error < 100
