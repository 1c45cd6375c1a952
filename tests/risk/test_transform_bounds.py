"""Each error term of the risk from the transforms, made large enough to see."""

from fractions import Fraction

import numpy as np
import pytest
from flint import acb, arb, fmpz_poly
from support import simple
from test_transform import pair_of

from keener import Bernoulli, Interval
from keener.exact.numbers.balls import precision, total
from keener.series.control.budget import Budget
from keener.series.numerics.discs import Discs
from keener.series.numerics.fft import convolve
from keener.series.risk.common_lattice import CommonLattice
from keener.series.risk.transform import brackets
from keener.series.risk.transform.arrays import Bump, Coefficients, ExtremalWeights, summed
from keener.series.risk.transform.brackets import CosineSums, unit_atom
from keener.series.risk.transform.curve import least_cost
from keener.series.risk.transform.sizes import Mesh
from keener.series.risk.transform.spectrum import ArmMeasure, LogSpectrum

MESH = Mesh(60, 4096)
ALL = slice(0, MESH.size)
ONE = Fraction(1)


@pytest.fixture(autouse=True)
def _precise():
    with precision(160):
        yield


@pytest.mark.parametrize("leaves", [1, 4, 7, 10, 24])
def test_the_convolution_against_integers(leaves):
    length = 4096 * leaves
    real, imag, kernel = np.random.default_rng(leaves).integers(-(2**15), 2**15, (3, length))

    def exact(values):
        product = (fmpz_poly(values.tolist()) * fmpz_poly(kernel.tolist())).coeffs()
        linear = np.array([*map(int, product), *[0] * (2 * length - len(product))])
        return linear.reshape(2, -1).sum(axis=0)[-np.arange(length)]

    found, error = convolve(real + 1j * imag, kernel + 0j, Budget(60))
    assert 0 < np.abs(found - exact(real) - 1j * exact(imag)).max() < error < 1e-9 * length * 2**15


def test_a_sum_of_doubles():
    terms = np.random.default_rng(0).normal(size=320)
    exact = total(map(arb, terms.tolist()))
    assert summed(terms, np.zeros(320)).contains(exact)
    assert summed(terms + 1e-6, np.full(320, 1e-6)).contains(exact)


def test_the_extremal_weights():
    (low, high), errors = ExtremalWeights(MESH).at(ALL)
    a = arb(MESH.period) / (4 * MESH.size)
    for j in (0, 1, 2, 77, 2047, 2048, 2049, 4000, 4095):
        rest = 1 - arb(j) / MESH.size
        s, c = (arb(j) / MESH.size).sin_cos_pi()
        scale = (2 if j else 1) / (a.sinh() ** 2 + s * s) / MESH.size
        assert abs(low[j] - (rest * c * a.sinh() + a / arb.pi() * s * a.cosh()) * scale) < errors[j]
        assert (
            abs(high[j] - (rest * a.sinh() * a.cosh() + a / arb.pi() * s * c) * scale) < errors[j]
        )


def test_the_bump():
    weights, errors = Bump(MESH).at(ALL)
    size, alpha = MESH.size, (arb(2) / MESH.size).asinh()
    for j in (1, 500, 4095):
        exact = alpha.tanh() * (2 * alpha * (size - j)).sinh() / (size * alpha).sinh() ** 2
        assert abs(weights[j] - exact) < errors[j]
    angles = np.concatenate([np.linspace(0, 0.02, 100), np.linspace(0, np.pi, 100)])
    ratios = np.cos(np.outer(angles, np.arange(size))) @ weights
    ratios *= 1 + (size / 2 * np.sin(angles / 2)) ** 2
    assert 1 - 1e-6 < ratios.min() <= ratios.max() < 1.1


def test_samples_that_doubles_resolve_badly_are_redone():
    walk = Bernoulli(0.5, "0.50000001").law
    found = ArmMeasure(walk, ONE, MESH, Budget(60)).logarithms(ALL, True, Budget(60))
    values, errors = found.mid, found.rad
    for j in (0, 5, 300):
        t = 2 * arb.pi() * (j + 0.5) / MESH.period
        assert abs(-(1 - walk.transform(acb(0.5, t))).log() - values[j]) < errors[j] < 1e-13


class PointMass:
    """A measure with one atom. Its samples are off by `noise`, on the half grid or the other."""

    def __init__(self, mesh, place, mass, noise=0.0, noisy_half=True):
        self.mesh, self.place, self.mass = mesh, place, mass
        self.noise = {noisy_half: noise, not noisy_half: 0.0}
        tilt = arb(63) / 128
        self.aliasing = 2 * mass * (tilt * place).cosh() / (tilt * mesh.period).expm1()

    def logarithms(self, part, half, budget):
        j = np.arange(part.start, part.stop)
        values = self.mass * np.exp(2j * np.pi * (j + half / 2) * self.place / self.mesh.period)
        errors = self.noise[half] * (j == 40 if half else np.ones(len(j)))
        return Discs(values + errors, errors + 1e-11 * self.mass)


@pytest.mark.parametrize(
    ("period", "place", "noise", "noisy_half"),
    [
        (24, 11.0, 0, True),
        (90, 0.003, 0, True),
        (90, -0.02, 0, True),
        (90, 2.0, 1e-3, True),
        (90, 2.0, 1e-3, False),
    ],
    ids=["period", "taper", "taper below", "half grid", "whole grid"],
)
def test_the_spectrum_of_one_atom(period, place, noise, noisy_half):
    """log Φ is χ at the atom, by Spitzer's identity."""
    mesh = Mesh(period, 4096)
    a, b = PointMass(mesh, 0, 0), PointMass(mesh, place, 1, noise, noisy_half)
    spectrum = LogSpectrum(a, b, mesh, Budget(60))
    t, f = 2 * np.pi * np.arange(200) / period, np.exp(-abs(place) / 2)
    chi = (place > 0) * (np.exp(1j * t * place) - f) + (0.5 + 1j * t) * f
    logarithms = spectrum.at(slice(0, 200))
    assert 0.01 < (np.abs(logarithms.mid - chi) / logarithms.rad).max() < 1
    exponentials = spectrum.exponentials(slice(0, 200))
    assert (np.abs(np.exp(chi) - exponentials.mid) < exponentials.rad).all()


def cosine_sum(weights, w):
    return total(x * (2 * w * j / MESH.period).cos_pi() for j, x in enumerate(weights.tolist()))


def test_cosine_sums_allow_for_their_rounding_and_their_inputs(monkeypatch):
    weights, _ = ExtremalWeights(MESH).at(ALL)
    exact = cosine_sum(weights[0], arb(0.375))

    def low(weight_error, spectrum_error, point):
        given = Coefficients(weights * (1 + weight_error), np.abs(weights).max(0) * weight_error)
        monkeypatch.setattr(brackets.ExtremalWeights, "at", lambda self, part: given)
        spectrum = Discs(np.full(MESH.size, 1 + spectrum_error + 0j), spectrum_error)
        return CosineSums(MESH, lambda part: spectrum, Budget(60)).at([point])[0].low

    assert low(0, 0, arb(0.375)).contains(exact)
    assert low(1e-6, 0, arb(0.375)).contains(exact)
    assert low(0, 1e-6, arb(0.375)).contains(exact)
    assert low(0, 0, arb(0.376, 0.002)).contains(exact)


def test_the_polynomials_bracket_f():
    points = [arb(k) / 997 for k in range(-40, 40)]
    sums = CosineSums(MESH, unit_atom, Budget(60)).at(points)
    for w, (low, high) in zip(points, sums, strict=True):
        periodised = ((MESH.period / 2 - abs(w)) / 2).cosh() / arb(MESH.period / 4).sinh()
        assert low.lower() < periodised < high.upper() < low + MESH.step / 3


@pytest.mark.parametrize(("power", "finite"), [(16, True), (-19, True), (40, False)])
def test_the_other_periods(power, finite):
    pair, y = pair_of(simple("2/3"), simple("2/3"), ONE), Fraction(2) ** power * Fraction(4, 3)
    truth = CommonLattice(pair).curve(60, Budget(60))(y).value / pair.indices[0]
    found = least_cost(pair, Mesh(24, 16384), Budget(60)).tangent(*[Interval.of(y)] * 2)
    assert truth in found.cost
    assert (found.cost.upper < 100) == finite
