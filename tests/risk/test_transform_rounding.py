"""The small roundings of the risk from the transforms, each with the larger errors taken away."""

from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from flint import acb, arb
from support import simple

from keener.exact.numbers.balls import precision, total
from keener.series.control.budget import Budget
from keener.series.fourier.sampler import Sampler
from keener.series.numerics.discs import Discs
from keener.series.risk.transform import spectrum
from keener.series.risk.transform.arrays import Bump
from keener.series.risk.transform.sizes import Mesh
from keener.series.risk.transform.spectrum import ArmMeasure

MESH = Mesh(60, 4096)
ALL = slice(0, MESH.size)
NO_ERRORS = np.zeros(MESH.size)


@pytest.fixture(autouse=True)
def _precise():
    with precision(160):
        yield


def doubles(seed, count=MESH.size):
    real, imag = np.random.default_rng(seed).normal(size=(2, count))
    return real + 1j * imag


def arm_with(values):
    """An arm whose samples are exactly these, on both grids."""
    return SimpleNamespace(
        aliasing=arb(0),
        logarithms=lambda part, half, budget: Discs(values[part], np.zeros(len(values))[part]),
    )


def balls(values):
    return [acb(value) for value in values.tolist()]


def assert_covers(values, errors, truths):
    """Every error is within its bound, and the bounds are not far too large."""
    shares = [
        abs(x - y) / e for x, y, e in zip(balls(values), truths, errors.tolist(), strict=True)
    ]
    assert all(share < 1 for share in shares)
    assert any(share > 0.02 for share in shares)


def test_taking_out_the_tie_mass(monkeypatch):
    samples = doubles(0)
    monkeypatch.setattr(Sampler, "logarithms", lambda *_: Discs(samples.copy(), NO_ERRORS.copy()))
    arm = ArmMeasure(simple("2/3").law, Fraction(1), MESH, Budget(60))
    found = arm.logarithms(ALL, False, Budget(60))
    assert_covers(found.mid, found.rad, [x - arm.removed for x in balls(samples)])


def test_the_quotients_that_are_convolved(monkeypatch):
    convolved = []

    def convolve(quotients, kernel, budget):
        convolved.append(quotients)
        return kernel, 0.0

    monkeypatch.setattr(spectrum, "convolve", convolve)
    count = 3 * MESH.size // 2
    a, b = doubles(0, count), doubles(1, count)
    spectrum.CauchySum(arm_with(a), arm_with(b), MESH, Budget(60))
    _, errors = spectrum._differences(arm_with(a), arm_with(b), slice(0, count), Budget(60))
    middles = [k + 0.5 for k in range(count)]
    zetas = [acb(0.5, 2 * arb.pi() * k / MESH.period) for k in middles]
    truths = [
        (y - x) * min(arb(count - k) / (MESH.size // 4), arb(1)) / zeta
        for x, y, k, zeta in zip(balls(a), balls(b), middles, zetas, strict=True)
    ]
    assert_covers(convolved[0][:count], errors / [float(abs(zeta)) for zeta in zetas], truths)


@pytest.mark.parametrize("doubt", [0, 1e-6], ids=["dividing by iπ", "the constant"])
def test_what_follows_an_exact_convolution(doubt, monkeypatch):
    sums = doubles(0)
    monkeypatch.setattr(spectrum, "convolve", lambda *_: (sums, 0.0))
    monkeypatch.setattr(spectrum, "summed", lambda *_: arb(15 + 15 * doubt, 30 * doubt))
    nothing = arm_with(np.zeros(2 * MESH.size, dtype=complex))
    found = spectrum.CauchySum(nothing, nothing, MESH, Budget(60)).at(ALL)
    assert_covers(
        found.mid, found.rad, [x.conjugate() / acb(0, arb.pi()) + 0.5 for x in balls(sums)]
    )


def test_the_points_z():
    found = spectrum._points(MESH, slice(1, MESH.size))
    truths = [acb(0.5, 2 * arb.pi() * j / MESH.period) for j in range(1, MESH.size)]
    assert_covers(found.mid, found.rad, truths)


def test_the_product_with_z(monkeypatch):
    sums = doubles(0)
    exact = SimpleNamespace(at=lambda part: Discs(sums[part], NO_ERRORS[part]))
    monkeypatch.setattr(spectrum, "CauchySum", lambda *_: exact)
    nothing = arm_with(np.zeros(MESH.size, dtype=complex))
    found = spectrum.LogSpectrum(nothing, nothing, MESH, Budget(60)).at(ALL)
    truths = [acb(0.5, 2 * arb.pi() * j / MESH.period) * x for j, x in enumerate(balls(sums))]
    assert_covers(found.mid, found.rad, truths)


def test_the_integral_of_the_bump_allows_for_its_samples():
    size, alpha = MESH.size, (arb(2) / MESH.size).asinh()
    growths = [(2 * alpha * (size - j)).sinh() for j in range(size)]
    at_zero = alpha.tanh() * (total(growths) - growths[0] / 2) / (size * alpha).sinh() ** 2
    unit_atom = Discs(np.full(size, 1 - 1e-3 + 0j), np.full(size, 1e-3))
    found = spectrum._integral(Bump(MESH), ALL, unit_atom)
    assert found.contains(at_zero)
    assert found.rad() < 1.1e-3


def test_a_spectrum_without_a_digit_is_refused():
    vague = Discs(np.full(MESH.size, -400 + 0j), np.full(MESH.size, 400.0))
    source = SimpleNamespace(at=lambda part: vague)
    with pytest.raises(ArithmeticError, match="no digit"):
        spectrum.LogSpectrum.exponentials(source, ALL)
