"""Step laws: their algebra, their transforms, and the bounds that a path rests on."""

import pickle
import random
from fractions import Fraction

import pytest
from flint import acb, arb
from step_laws import atoms, constant, exp, gamma, normal, poisson, random_law, uniform
from support import ARMS, REVEALING, assert_agree

from keener import Binomial, Gamma, InputError, Lattice
from keener.exact.numbers.balls import ball, precision, total
from keener.series.arms.arm import step_under
from keener.series.control.budget import Budget
from keener.series.factor.lundberg import _slope_by_gap, disc, lundberg, saddle
from keener.series.factor.path import Path, PathEnd
from keener.series.laws.law import StepLaw

HALF = Fraction(1, 2)
SCORES = Lattice({2: "1/4", -3: "3/4"})


def test_like_pieces_merge_and_zero_drops_a_piece():
    assert exp(2) + gamma(3, 2) == gamma(4, 2)
    assert normal(1, 9) - normal(1, 16) == normal(0, 25)
    assert poisson(1) + poisson(2) == poisson(3)
    assert StepLaw.binomial(2, HALF) + StepLaw.binomial(3, HALF) == StepLaw.binomial(5, HALF)
    assert uniform(0, 1).scaled(Fraction(0)) + exp(1) == exp(1)
    assert constant(1) - constant(1) == StepLaw()
    assert len((exp(1) - exp(1)).pieces) == 2


@pytest.mark.parametrize(
    ("law", "drift", "rises", "falls", "span"),
    [
        (StepLaw(), 0, False, False, None),
        (constant("-3/2"), -1, False, True, Fraction(3, 2)),
        (atoms({1: HALF, -1: HALF}), 0, True, True, 1),
        (atoms({"1.5": HALF, "-2.5": HALF}) + constant("0.5"), 0, True, True, 2),
        (StepLaw.geometric(HALF) - constant(1), 1, True, False, 1),
        (poisson(1).scaled(Fraction(2, 3)) - constant(1), -1, True, True, Fraction(1, 3)),
        (uniform(0, 1) - constant(1), -1, False, True, None),
        (exp(1) - constant(1 + Fraction(1, 10**99)), -1, True, True, None),
        (step_under(Gamma(2, 1, 1).law, 1) - constant("0.6932"), -1, False, True, None),
        (step_under(Gamma(2, 1, 1).law, 1) - constant("0.6931"), -1, True, True, None),
        (step_under(Gamma(1, 1 + Fraction(1, 10**40), 1).law, 1), 1, True, True, None),
    ],
)
def test_signs_and_spans_are_exact(law, drift, rises, falls, span):
    assert (law.drift, law.rises, law.falls, law.span) == (drift, rises, falls, span)
    assert pickle.loads(pickle.dumps(law)) == law


@pytest.mark.parametrize("arm", [*ARMS, Gamma(3, 2, "5/2"), Binomial(0.4, 0.9, 3)], ids=repr)
@pytest.mark.parametrize("state", [1, 2])
def test_an_arms_step_has_the_arms_transform(arm, state):
    law = step_under(arm.law, state)
    with precision(100):
        s = acb(0.25, 3)
        found = law.transform()((s - 2 + state) * law.unit().ball())
        assert abs(found - arm.law.transform(s)) < 1e-20


def test_an_arm_that_reveals_has_no_step_law():
    with pytest.raises(InputError, match="reveals"):
        step_under(REVEALING.law, 2)


@pytest.mark.parametrize("seed", range(30))
def test_the_transform_its_slope_and_its_series_agree(seed):
    law = random_law(random.Random(seed))
    with precision(200):
        s = arb(2) ** -20
        phi = law.transform()
        terms = [term.ball() for term in law.taylor(8)]
        value = total(term * s**k for k, term in enumerate(terms))
        derivative = total(k * term * s ** (k - 1) for k, term in enumerate(terms))
        assert abs(phi.real(s) - value) < 1e-35
        assert abs(phi.slope(acb(s)) - derivative / value) < 1e-28


@pytest.mark.parametrize("seed", range(12))
def test_each_polar_form_gives_the_slope_at_the_root(seed):
    rng = random.Random(seed)
    mixture = StepLaw.hyperexp({Fraction(1): HALF / 2, Fraction(3): HALF / 2, Fraction(4): HALF})
    geometric = StepLaw.geometric(Fraction(rng.randint(5, 9), 10)).scaled(HALF)
    rises = rng.choices([mixture, geometric, gamma("3/2", 1), exp(2)], k=3)
    law = sum(rises, -exp("1/6"))
    forms = [form for piece in law.pieces if (form := piece.polar_form())]
    assert forms
    with precision(150):
        root = acb(lundberg(law, saddle(law, Budget(60)), Budget(60)))
        for form in forms:
            assert abs(_slope_by_gap(law, form.name, root) - law.transform().slope(root)) < 1e-30


def test_a_wide_ball_holds_the_transform_at_its_edge():
    with precision(100):
        phi = (poisson(1000) - constant(1001)).transform()
        wide = phi.enclose(acb(0, arb(0.01, 0.001)))
        assert wide.contains(phi(acb(0, 0.0109)))
        assert wide.rad() < 0.1


def test_a_high_power_of_a_wide_ball_holds_its_edge():
    with precision(100):
        phi = StepLaw.binomial(1000, HALF).transform()
        wide = phi(acb(0, arb(1, 0.1)))
        assert wide.contains(phi(acb(0, 0.91)))
        assert wide.rad() < 1e-6


@pytest.mark.parametrize("seed", range(30))
def test_the_majorant_holds_on_the_path(seed):
    law = random_law(random.Random(seed))
    law = -law if law.drift > 0 else law
    path = Path(law, saddle(law, Budget(9)) if law.drift else disc(law, Budget(9)))
    with precision(100):
        for multiple in (1, 1.3, 2, 7, 50):
            height = path.corner * multiple
            s = acb(path.c + ball(path.lean) * (height - path.corner), height)
            assert not abs(law.transform()(s)) > path._majorant(height)


@pytest.mark.parametrize(
    ("law", "subtracted"),
    [
        (exp(2) - exp(1), 0),
        (constant(1) - gamma(HALF, "1/4"), 0),
        (exp(1) - uniform(1, 2), 0),
        (normal(-1, 1), 0),
        (uniform(-2, 1), 2),
    ],
)
@pytest.mark.parametrize("order", [0, 2])
def test_the_rest_of_a_path_bounds_its_continuation(law, subtracted, order):
    path = Path(law, saddle(law, Budget(9)))
    early = PathEnd(2 * path.corner, subtracted)
    late = path.choose_end({order: 16}, subtracted)

    def kernels(s):
        return [(path.nearest / s) ** order / s]

    with precision(100):
        (short,), (long,) = (path.integrals(kernels, 40, Budget(9), end) for end in (early, late))
        assert (short + path.beyond(early, order)).contains(long)
        assert not short.overlaps(long) or late.height < early.height


def test_lundbergs_exponent_where_bisection_hits_it():
    law = StepLaw.hyperexp({Fraction(3): HALF, Fraction(7): HALF}) - exp(3)
    with precision(300):
        assert_agree(lundberg(law, saddle(law, Budget(9)), Budget(9)), 1, 1e-80)


@pytest.mark.parametrize(
    ("law", "root"),
    [
        (normal("-1e400", 1), 2 * 10**400),
        (atoms({1: "1/3", -(10**400): "2/3"}), "1.09861228866810969139524523692"),  # log 3
        (uniform("-1e40", 1), "96.67475603368003637"),  # e^γ = (10⁴⁰ + 1)·γ
    ],
    ids=["normal", "lattice", "uniform"],
)
def test_lundbergs_exponent_where_the_pieces_cancel(law, root):
    with precision(600):
        found = lundberg(law, saddle(law, Budget(9)), Budget(9))
        assert found.rel_accuracy_bits() > 400
        assert abs(found / ball(Fraction(root)) - 1) < 1e-14


@pytest.mark.parametrize("shape", [10**40, 10**400], ids=["1e40", "1e400"])
def test_a_disc_has_the_bits_for_a_huge_shape(shape):
    law = gamma(shape, 3) - constant(Fraction(shape, 3))
    start = disc(law, Budget(9))
    with precision(start.guard + 30):
        assert law.transform()(acb(0, start.radius) / 3).rel_accuracy_bits() > 25
