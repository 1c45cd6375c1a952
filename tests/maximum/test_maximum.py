"""Ladder heights and the maximum of any walk, against independent methods."""

import math
import random
from fractions import Fraction

import pytest
from flint import arb
from step_laws import (
    atoms,
    constant,
    exp,
    gamma,
    normal,
    poisson,
    random_law,
    random_service,
    uniform,
)
from support import assert_near, interval, sums

from keener import Exponential, Interval, Lattice, Normal
from keener.exact.numbers.balls import precision
from keener.series.arms.arm import step_under
from keener.series.control.budget import Budget
from keener.series.factor.wiener_hopf import FactorContour, FactorRoots
from keener.series.index.heights import heights
from keener.series.laws.law import StepLaw
from keener.series.maximum.values import KEYS, maximum_and_heights

HALF = Fraction(1, 2)
ORDERS = range(1, 5)
MIXTURE = StepLaw.hyperexp({Fraction(1): HALF, Fraction(2): HALF})


def values(law, bits=40, wanted=KEYS):
    return maximum_and_heights(law, bits, Budget(60), wanted).values


def assert_holds(found, truth, bits):
    """Each value overlaps the truth, and has about the bits asked for."""
    for key, value in truth.items():
        value = interval(value)
        assert found[key].overlaps(value), key
        assert found[key].width <= value.upper * Fraction(2) ** (10 - bits), key


@pytest.fixture(params=["contour", "roots"])
def lattice_method(request, monkeypatch):
    """Rules the other one out."""
    other = FactorRoots if request.param == "contour" else FactorContour
    monkeypatch.setattr(other, "cost", lambda self, bits: math.inf)


def moments(law):
    return [term.point * math.factorial(k) for k, term in enumerate(law.taylor(6))]


@pytest.mark.parametrize("seed", range(24))
def test_poisson_arrivals_against_pollaczek_and_khinchine(seed):
    rng = random.Random(seed)
    service = random_service(rng)
    load = Fraction(rng.choice(["0.01", "0.5", "0.9", "0.9999", "1"]))
    bits = rng.choice([1, 6, 30])
    m = moments(service)
    rate = load / m[1]
    truth = {f"up_moment_{k}": rate * m[k + 1] / (k + 1) for k in ORDERS}
    truth |= {f"down_moment_{k}": math.factorial(k) / rate**k for k in ORDERS}
    if load < 1:
        mean = rate * m[2] / (2 * (1 - load))
        variance = mean**2 + rate * m[3] / (3 * (1 - load))
        truth |= {"max_zero": 1 - load, "max_mean": mean, "max_variance": variance}
    assert_holds(values(service - exp(rate), bits), truth | {"down_rho": 1 / rate}, bits)


@pytest.mark.parametrize("seed", range(12))
def test_exponential_service_has_an_exponential_tail(seed):
    """P(M > x) = σ·e^(−μ(1 − σ)x), where σ = E e^(−μ(1 − σ)·gap)."""
    rng = random.Random(seed)
    gap = random_service(rng)
    rate = Fraction(rng.choice(["1.001", "1.5", "3"])) / moments(gap)[1]
    bits = rng.choice([1, 30])
    law = exp(rate) - gap
    root = values(law, 150, ["lundberg"])["lundberg"]
    chance = 1 - root / rate
    with precision(200):
        assert interval((-gap).transform().real(root.ball())).overlaps(chance)
    truth = {"cramer": chance, "max_zero": 1 - chance, "max_mean": chance / root}
    truth |= {f"up_moment_{k}": chance * math.factorial(k) / rate**k for k in ORDERS}
    assert root.digits > 40
    assert_holds(values(law, bits), truth, bits)


@pytest.mark.parametrize("seed", range(10))
def test_lattice_arms_against_their_roots(seed, monkeypatch):
    monkeypatch.setattr(FactorRoots, "cost", lambda self, bits: math.inf)
    rng = random.Random(seed)
    masses = {k: rng.randint(1, 9) for k in (-4, -1, 0, rng.randint(1, 3))}
    walk = Lattice(masses, normalize=True).law
    bits = rng.choice([1, 8, 40])
    listed, _ = heights(walk, walk.lattice, Fraction(1), 1, 120, Budget(60))
    truth = {}
    for side, chances in (("up", listed.up), ("down", listed.down)):
        for k in ORDERS:
            moment = sum(chance * j**k for j, chance in enumerate(chances, 1))
            truth[f"{side}_moment_{k}"] = math.prod([listed.spacing] * k, start=moment)
    assert_holds(values(step_under(walk, 1), bits), truth | {"lundberg": 1}, bits)


@pytest.mark.parametrize(
    "law",
    [
        atoms({3: "2/5", -2: "3/5"}),
        atoms({5: "1e-30", -7: 1 - Fraction("1e-30")}),
        atoms({3: "1/4", 1: "1/4", -3: HALF}),
        atoms({2: "1/2", -2: "0.499999", -3: "0.000001"}),
        StepLaw.binomial(6, HALF) - StepLaw.binomial(3, Fraction(1, 3)).scaled(Fraction(2)),
        atoms({-2: "1/16", -1: "9/16", 0: "5/16", 1: "1/16"}) + atoms({2: HALF, -1: HALF}),
        atoms({-3: "1/20", -2: "13/40", -1: "9/40", 1: "2/5"}),  # −1/4 is a double zero
        step_under(Lattice({2: "1/7", -1: "6/7"}).law, 1),
    ],
)
@pytest.mark.parametrize("bits", [1, 60])
def test_the_zeros_against_the_contour(law, bits, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(FactorRoots, "cost", lambda self, bits: math.inf)
        truth = values(law, 70)
    monkeypatch.setattr(FactorContour, "cost", lambda self, bits: math.inf)
    assert_holds(values(law, bits), {k: v for k, v in truth.items() if v.upper < math.inf}, bits)


@pytest.mark.parametrize("method", ["blocks", "product", "roots"])
def test_a_nearly_periodic_lattice(method, monkeypatch):
    if method != "blocks":
        monkeypatch.setattr(StepLaw, "as_count", lambda self: None)
    if method != "product":
        monkeypatch.setattr("keener.series.factor.product.is_wide", lambda law: False)
    found = maximum_and_heights(atoms({100: HALF, -101: HALF}), 90, Budget(60))
    assert found.work[0].method == method
    assert_near(found.values["max_mean"], "10052.1502982")
    assert min(value.digits for value in found.values.values()) >= 25


@pytest.mark.parametrize("state", [1, 2])
def test_a_wide_arm_has_a_walk(state):
    """It rises by one span at a time, and under θ2 with the chance 1/r."""
    walk = Lattice({1: "0.3", -1: "0.69999999999", -4001: "1e-11"}).law
    found = values(step_under(walk, state), 4, ["lundberg", "up_moment_1"])
    with precision(100):
        spacing = walk.lattice.spacing()
        height = spacing if state == 1 else spacing * (-spacing).exp()
    assert 1 in found["lundberg"]
    assert found["up_moment_1"].overlaps(interval(height))


@pytest.mark.parametrize("shift", ["0.0001", "0.3", "2"])
@pytest.mark.parametrize("bits", [1, 50])
def test_normal_arms_against_zeta(shift, bits):
    arm = Normal(shift, 0)
    total = sums(arm, "zeta", 120).total
    with precision(150):
        truth = {"max_zero": (-total / 2).exp(), "cramer": (-total).exp() / arm.law.information()}
    assert_holds(values(step_under(arm.law, 2), bits), truth | {"lundberg": 1}, bits)


def test_an_exponential_arm_against_lambert():
    arm = Exponential(1, 2)
    with precision(150):
        cramer = (-sums(arm, "lambert", 120).total).exp() / arm.law.information()
    assert_holds(values(step_under(arm.law, 2), 60), {"cramer": cramer}, 60)


def test_siegmunds_constant():
    with precision(150):
        rho = -arb(0.5).zeta() / (2 * arb.pi()).sqrt()
    assert_holds(values(normal(0, 1), 90), {"up_rho": rho, "down_rho": rho}, 90)


@pytest.mark.parametrize(
    ("law", "variance"), [(uniform(-1, 1), Fraction(1, 3)), (exp(1) - exp(1), 2)]
)
@pytest.mark.parametrize("bits", [1, 40])
def test_a_symmetric_density_has_the_mean_height_sigma_over_root_two(law, variance, bits):
    with precision(150):
        mean = Interval.of(variance / 2).ball().sqrt()
    assert_holds(values(law, bits), {"up_moment_1": mean, "down_moment_1": mean}, bits)


@pytest.mark.parametrize(
    ("up", "moves"), [("1/2", 1), ("0.49999", 1), ("1e-20", 1), ("1/2", "1e-9"), ("1/3", "1e-9")]
)
def test_the_simple_walk_in_units_of_three(up, moves, lattice_method):
    up, moves = Fraction(up), Fraction(moves)
    law = atoms({3: up * moves, 0: 1 - moves, -3: (1 - up) * moves})
    odds = up / (1 - up)
    truth = {f"up_moment_{k}": odds * 3**k for k in ORDERS} | {"down_rho": Fraction(3, 2)}
    truth |= {f"down_moment_{k}": 3**k for k in ORDERS}
    if odds < 1:
        truth |= {"max_zero": 1 - odds, "max_mean": 3 * odds / (1 - odds), "cramer": odds}
    assert_holds(values(law), truth, 40)


@pytest.mark.parametrize("law", [uniform(-2, 1), uniform(0, "0.9") - uniform(0, 1)])
def test_subtracting_powers_changes_nothing(law, monkeypatch):
    subtracted = values(law, 30)
    monkeypatch.setattr("keener.series.factor.powers._PRODUCTS_PER_BIT", 0)
    plain = values(law, 4)
    assert plain["cramer"].width < 0.1
    assert subtracted["cramer"].digits >= 7
    assert all(subtracted[key].overlaps(plain[key]) for key in plain)


def test_a_positive_drift_is_the_mirror_image():
    down = values(exp(2) - exp(1))
    found = maximum_and_heights(exp(1) - exp(2), 40, Budget(60))
    assert found.values["max_mean"] == math.inf
    assert found.values["max_zero"] == 0
    assert found.undefined.keys() == {"max_variance", "down_rho"}
    for up_key, down_key in [("up_rho", "down_rho"), ("down_moment_3", "up_moment_3")]:
        assert found.values[up_key] == down[down_key]
    assert found.values["cramer"] == down["cramer"]


def test_walks_that_move_one_way_are_exact():
    falling = values(-StepLaw.binomial(2, HALF))
    assert (falling["max_zero"], falling["max_mean"], falling["up_moment_2"]) == (1, 0, 0)
    assert (falling["down_moment_1"], falling["down_moment_2"]) == (Fraction(4, 3), 2)
    assert values(StepLaw.binomial(2, Fraction(3, 4)))["up_moment_1"] == Fraction(8, 5)
    rising = values(exp(2))
    assert (rising["max_mean"], rising["up_rho"], rising["down_moment_1"]) == (math.inf, HALF, 0)
    assert_near(values(poisson(1))["up_moment_1"], "1.581976706869")
    standing = maximum_and_heights(StepLaw(), 40, Budget(60))
    assert standing.undefined.keys() == {"up_rho", "down_rho", "lundberg", "cramer"}
    assert {key for key, value in standing.values.items() if value != 0} == {"max_zero"}


@pytest.mark.parametrize(
    ("law", "key", "printed"),
    [
        (gamma("1/100", 1) - constant(100), "max_mean", "0." + "0" * 47 + "384229"),
        (gamma("1/1000", 1) - exp(1), "max_zero", "0.9990000000"),
        (exp(1).scaled(Fraction(0)) + normal(-1, 1), "max_zero", "0.8005431"),
        (normal(0, 1).scaled(Fraction(0)) - constant(1), "down_moment_4", "1.0000000000"),
        (uniform(0, 1).scaled(Fraction(0)) + exp(1) - constant(2), "max_zero", "0.796812130"),
        (StepLaw.binomial(2, HALF) + uniform(0, 1) - constant(2), "max_zero", "0.634167566674"),
        (uniform(-1, "1e-9"), "max_mean", "0.0000000000000000005000000"),
    ],
)
def test_awkward_laws_get_all_their_digits(law, key, printed):
    found = values(law, 50)
    assert_near(found[key], printed)
    assert min(value.digits for value in found.values()) >= 12


def test_cramers_constant_next_to_a_pole():
    """For exp(1) − d it is the root σ of σ = e^(−d(1 − σ))."""
    with precision(100):
        nearly = interval(arb(-1000).exp())
    assert values(exp(1) - constant(1000))["cramer"] / nearly in Interval.of(arb(1, 1e-9))


@pytest.mark.parametrize(
    ("rise", "tail"),
    [
        (MIXTURE, lambda: arb(-1000).exp() / 2),
        (StepLaw.geometric(HALF), lambda: arb(2) ** -1000),
        # With a double pole, φ = (1 − s)^−2·e^(−1000s)/2 near γ, and C = (1 − γ)/2.
        (MIXTURE + exp(1), lambda: (arb(-1000).exp() / 2).sqrt() / 2),
    ],
)
def test_cramers_constant_next_to_other_poles(rise, tail):
    """At a simple pole, Ce^(−γx) is nearly the chance that the first step passes x."""
    with precision(100):
        nearly = interval(tail())
    found = values(rise - constant(1000), 40, ["cramer"])["cramer"]
    assert found / nearly in Interval.of(arb(1, 1e-9))


@pytest.mark.parametrize(
    ("law", "mean", "cause"),
    [
        (atoms({"1.0000001": HALF, -2: "0.4999999999", -3: "1e-10"}), "1.618034", "divisor"),
        (atoms({1: HALF, -2: HALF}) + normal(0, "1e-12"), "1.618034", "smooth them too little"),
        (poisson(HALF) + exp(4) - constant(1), "0.867909", "smooth them too little"),
    ],
)
def test_a_law_out_of_reach_is_enclosed_and_says_why(law, mean, cause):
    found = maximum_and_heights(law, 400, Budget(0.5))
    assert Interval.of(mean) in found.values["max_mean"] + Interval.of(arb(0, 1e-6))
    assert found.values["max_mean"].upper < 2.26
    assert found.work[0].needs > 0.5
    assert cause in found.obstacle


@pytest.mark.parametrize("seed", range(16))
def test_the_bounds_that_need_no_time_hold(seed):
    law = random_law(random.Random(seed))
    crude = maximum_and_heights(law, 10_000, Budget(-1)).values
    found = maximum_and_heights(law, 3, Budget(0.3)).values
    assert all(crude[key].overlaps(found[key]) for key in found)


def test_the_cumulants_alone_need_no_more_than_the_line():
    found = values(atoms({"1.000001": HALF, -2: "0.4999999999", -3: "1e-10"}), 6, ["max_mean"])
    assert found.keys() == {"max_mean"}
    assert Interval.of("1.618") in found["max_mean"]
    assert found["max_mean"].width < 0.2


def test_a_chance_too_small_to_write_ends_at_once():
    found = maximum_and_heights(normal(-1000, 1), 100, Budget(60))
    assert found.values["max_mean"] in Interval(Fraction(0), Fraction(1, 10**60_000))
    assert_holds(found.values, {"down_moment_2": 10**6 + 1, "cramer": Fraction(1, 2 * 10**6)}, 100)
    assert found.work[0].needs == math.inf
    assert "too small" in found.obstacle


def test_a_path_without_a_corner_stays_straight(monkeypatch):
    """It is the M/D/1 queue, where P(M = 0) is 1 less the load."""
    with monkeypatch.context() as patch:
        patch.setattr("keener.series.factor.path.Path._on_line", lambda *_: arb("nan"))
        contour = FactorContour(constant(1) - exp(HALF), Budget(9), order=0)
    assert not contour.path.lean
    found = contour.run(4, Budget(60)).upper[0]
    assert found.contains(arb(2).log())
    assert found.rad() < 1 / 16
