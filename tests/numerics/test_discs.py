"""Each operation on discs holds Arb's value at points of its operands, and is not much wider."""

import numpy as np
import pytest
from flint import acb, arb

from keener.exact.numbers.balls import precision
from keener.series.numerics.discs import Discs

RNG = np.random.default_rng(11)
COUNT = 300


def points(least, most, angle=np.pi):
    """With sizes from 10^least to 10^most."""
    return 10 ** RNG.uniform(least, most, COUNT) * np.exp(1j * RNG.uniform(-angle, angle, COUNT))


def inside(discs, real=False):
    """A point of each disc, nearly on its edge."""
    directions = RNG.choice([-1.0, 1.0], COUNT) if real else points(0, 0)
    offsets = (0.999 * discs.rad * directions).tolist()
    return [acb(z) + acb(offset) for z, offset in zip(discs.mid.tolist(), offsets, strict=True)]


def assert_holds(discs, truths, widest):
    """`widest` bounds each radius, relative to the value."""
    for mid, rad, truth in zip(discs.mid.tolist(), discs.rad.tolist(), truths, strict=True):
        assert abs(truth - mid) <= rad <= widest * abs(truth) + 2.0**-690


def blurred(mid, blur):
    return Discs(mid, blur * np.abs(mid))


BLURS = pytest.mark.parametrize("blur", [0.0, 1e-9, 1e-3])


@BLURS
def test_sums_and_products(blur):
    first, second = (blurred(points(-20, 20, angle=1), blur) for _ in range(2))
    with precision(300):
        pairs = list(zip(inside(first), inside(second), strict=True))
        assert_holds(first + second, [a + b for a, b in pairs], 1e-15 + 3 * blur)
        assert_holds(first * second, [a * b for a, b in pairs], 1e-15 + 3 * blur)


@BLURS
@pytest.mark.parametrize(
    ("name", "mid", "widest"),
    [
        ("exp", points(-20, 2), 200),
        ("expm1", points(-1, 0.5), 200),
        ("log1p", points(-20, -0.1), 30),
        ("log1p", points(-1, 20, angle=1.5), 3),
    ],
    ids=["exp", "expm1", "log1p", "large log1p"],
)
def test_functions(name, mid, widest, blur):
    discs = blurred(mid, blur)
    with precision(300):
        truths = [getattr(z, name)() for z in inside(discs)]
        assert_holds(getattr(discs, name)(), truths, widest * (1e-14 + blur))


def test_a_logarithm_on_the_circle_where_its_real_part_cancels():
    discs = Discs(np.exp(1j * RNG.uniform(-1.4, 1.4, COUNT)) - 1, np.zeros(COUNT))
    with precision(300):
        found = discs.log1p()
        assert_holds(found, [z.log1p() for z in inside(discs)], 1e-14)


@BLURS
def test_the_defect_of_a_rotation(blur):
    discs = blurred(points(-20, 0.49, angle=0) * RNG.choice([-1, 1], COUNT), blur)
    with precision(300):
        turns = [angle * 1j for angle in inside(discs, real=True)]
        assert_holds(discs.rotation_defect(), [z.expm1() - z for z in turns], 1e-14 + 3 * blur)


def test_a_power():
    discs = blurred(points(-1, 1), 1e-9)
    with precision(300):
        assert_holds(discs**13, [z**13 for z in inside(discs)], 1e-7)


def test_a_constant_holds_its_ball():
    with precision(100):
        found = Discs.of(acb(arb(1) / 3, arb(2, 1e-20)))
        assert abs(acb(arb(1) / 3, 2) - complex(found.mid)) < found.rad < 1e-16
        with pytest.raises(ArithmeticError):
            Discs.of(arb(2) ** 401)


def test_underflow_is_paid_for():
    tiny = Discs(points(-170, -165), np.zeros(COUNT))
    far_left = Discs(points(3, 20, angle=1) * -1, np.zeros(COUNT))
    with precision(300):
        assert_holds(tiny * tiny, [z * z for z in inside(tiny)], 0)
        assert_holds(far_left.exp(), [z.exp() for z in inside(far_left)], 0)


@pytest.mark.parametrize(
    ("name", "mid", "rad"),
    [
        ("exp", 501, 0),
        ("exp", 0, 501),
        ("exp", np.nan, 0),
        ("log1p", -0.9, 0),
        ("log1p", 0, 0.5),
        ("log1p", 1e30, 0),
    ],
)
def test_what_the_bounds_do_not_cover_says_nothing(name, mid, rad):
    found = getattr(Discs(np.array([mid], dtype=complex), float(rad)), name)()
    assert not found.rad[0] < np.inf
    assert (found.in_unit_disc().mid[0], found.in_unit_disc().rad[0]) == (0, 1)
