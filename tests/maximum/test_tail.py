"""P(M > x) and its percentiles: each method against the others, and against closed forms."""

import math
import random
from fractions import Fraction as F

import pytest
from flint import acb, arb

import keener
from keener.exact.numbers.balls import ball, precision
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.interval import Interval
from keener.series.arms.arm import step_under
from keener.series.control.budget import Budget, OutOfTime
from keener.series.control.method import Inapplicable, meeting_hypotheses
from keener.series.laws.law import StepLaw
from keener.series.laws.mixture import mixture
from keener.series.maximum.tail import Answers, percentiles, tail, trapezoid
from keener.series.maximum.tail.cramer import CramerResidue, far_line, line_integral
from keener.series.maximum.tail.erlang import ErlangFormula
from keener.series.maximum.tail.lattice import CircleMasses, ContourMasses, RootMasses
from keener.series.maximum.tail.lines import TrapezoidGrid, TwoLines
from keener.series.maximum.tail.maximum import TAIL_METHODS, FiniteMaximum
from keener.series.maximum.tail.phases import RisingPhases
from keener.series.maximum.tail.search import PercentileSearch
from keener.series.maximum.tail.trapezoid import TrapezoidCurve, TrapezoidSums


def gamma(shape, rate):
    return StepLaw.gamma(F(shape), F(rate))


def exp(rate):
    return gamma(1, rate)


def number(value):
    return StepLaw.constant(F(value))


def lattice(masses):
    return StepLaw.listed({F(step): F(mass) for step, mass in masses.items()})


def normal(mean):
    return StepLaw.normal(F(mean), F(1))


def ample():
    return Budget(60)


def above(law, x, bits=60):
    (value,), (work,), _ = tail(law, [F(x)], bits, ample())
    assert work.needs is None
    assert value.width <= value.lower / 2 ** (bits - 1)
    return value


def percentile(law, level, bits=60):
    (value,), *_ = percentiles(law, [F(level)], bits, ample())
    return value


def problem_of(law, nearest, farthest):
    return FiniteMaximum(law, ample()).problem(Interval(F(nearest), F(farthest)), 1)


def by_method(kind, law, points, bits):
    """The method's own enclosures, which must be about as narrow as it promises."""
    problem = problem_of(law, min(points), max(points))
    method = kind(problem)
    curve = method.run(bits, ample())
    with precision(method.working_bits(bits)):
        values = [curve.at(F(x)) for x in points]
        for x, value in zip(points, values, strict=True):
            assert value.rad() * (problem.root * ball(F(x))).exp() < arb(2) ** -bits
        return list(map(Interval.of, values))


def by_any_method(law, x):
    """Not cut to the simple bounds."""
    methods = meeting_hypotheses(TAIL_METHODS, problem_of(law, x, x))
    return by_method(type(min(methods, key=lambda method: method.cost(10))), law, [x], 10)[0]


def mm1_tail(load, x):
    with precision(300):
        return Interval.of(ball(F(load)) * ball((F(load) - 1) * F(x)).exp())


def overlap(first, second):
    return all(a.overlaps(b) for a, b in zip(first, second, strict=True))


def near(value, text):
    """Within one unit of the last digit of a decimal."""
    mantissa, _, exponent = text.partition("e")
    unit = F(10) ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
    return value in Interval(F(text) - unit, F(text) + unit)


SIMPLE = lattice({1: "1/3", -1: "2/3"})  # P(M > n) = 2^−(n + 1)
QUEUE = StepLaw.poisson(F(9)) - number(10)


@pytest.mark.parametrize(
    ("law", "tails", "median"),
    [
        (normal(0), [1, 1, 1], math.inf),
        (exp(1) - exp(2), [1, 1, 1], math.inf),
        (number(2), [1, 1, 1], math.inf),
        (-exp(1), [1, 0, 0], 0),
        (StepLaw(), [1, 0, 0], 0),
    ],
)
def test_a_maximum_that_is_zero_or_infinite(law, tails, median):
    assert tail(law, [F(-1), F(0), F(10**50)], 50, ample()).values == tails
    assert percentile(law, "1/2") == median


@pytest.mark.parametrize("load", ["1/1000", "1/2", "0.9999"])
def test_the_mm1_queue(load):
    law = exp(1) - exp(load)
    points = [F(-1), F(0), F(1, 1000), F(7), F(30000)]
    (certain, *values), *_ = tail(law, points, 100, ample())
    assert certain == 1
    assert overlap(values, [mm1_tail(load, x) for x in points[1:]])
    assert min(value.digits for value in values) >= 29


@pytest.mark.parametrize(
    ("law", "x", "bits", "expected"),
    [
        (QUEUE, 200, 84, "6.0215e-19"),
        (gamma(50, 50) - gamma(2, "1.8"), 5, 44, "0.122157667532"),
        (gamma(2, 2) - gamma(2, "1.98"), 100, 90, "0.1335881130363456244268974"),
        (gamma(2, 2) - gamma(2, "1.9998"), 100, 60, "0.980072"),
        (lattice({2: "1/4", -3: "3/4"}), "20.9", 90, "1.244202287021166202588180e-6"),
        (number(1) - exp("0.99"), 100, 90, "0.1335338256199198134059205"),
        (normal("-1/2"), 2, 70, "0.07598661537222701348"),
        (gamma("1/2", "1/2") - gamma("1/2", "2/5"), 5, 9, "0.51"),
    ],
)
def test_known_values(law, x, bits, expected):
    assert near(above(law, x, bits), expected)


def test_gerbers_ruin_probability():
    law = StepLaw.hyperexp({F(3): F(1, 2), F(7): F(1, 2)}) - exp(3)
    with precision(200):
        assert above(law, 2, 120).overlaps((24 * arb(-2).exp() + arb(-12).exp()) / 35)


def test_far_points():
    assert F(1, 2**100_001) in above(SIMPLE, 100_000)
    assert F(1, 2**4) in above(SIMPLE.scaled(F(1, 10)), "0.3")
    (close, far), (work,), _ = tail(SIMPLE, [F(3), F(10**400)], 60, ample())
    assert close.digits >= 17
    assert far.upper < F(1, 10**50_000)
    assert work.needs == math.inf


def test_a_lattice_walk_at_a_high_load():
    law = lattice({1: "0.49999", -1: "0.50001"})
    with precision(200):
        assert above(law, 10**6).overlaps((arb(49999) / 50001) ** (10**6 + 1))


@pytest.mark.parametrize("rise", [1, 2, 7])
def test_leaps_agree_with_a_table_of_the_masses(rise, monkeypatch):
    law = lattice({rise: "1/2", -rise - 1: "1/2"})
    points = [*range(40), 300]
    leaps = by_method(RootMasses, law, points, 100)
    monkeypatch.setattr(RootMasses, "reach", lambda *_: 300)
    assert overlap(leaps, by_method(RootMasses, law, points, 100))


def test_a_nearly_periodic_walk_in_heavy_traffic_keeps_its_digits():
    law = lattice({10: "0.523809", -11: "0.476191"})
    here, below, beyond = (above(law, 10**8 + step) for step in (0, -10, 11))
    assert here.overlaps(below * F("0.523809") + beyond * F("0.476191"))


def test_a_nearly_periodic_walk_solves_lindleys_equation_far_out():
    law = lattice({100: "1/2", -101: "1/2"})
    points = [F(n + step) for n in (10, 300_000) for step in (0, -100, 101)]
    values, *_ = tail(law, points, 200, ample())
    for here, below, beyond in (values[:3], values[3:]):
        assert here.overlaps((below + beyond) / 2)
        assert here.digits >= 59
    assert percentile(law, "0.99") == 46465


@pytest.mark.parametrize(
    "law",
    [
        StepLaw.binomial(5, F(1, 3)) - lattice({1: "1/2", 4: "1/2"}),
        lattice({2: "1/4", -3: "3/4"}),
        lattice({2: "1/18", 1: "1/6", -1: "2/9", 0: "1/2", -3: "1/18"}),
        lattice({3: "1/78", 2: "4/78", -1: "48/78", 0: "25/78"}),
    ],
)
def test_the_roots_agree_with_the_circle(law):
    points = [0, 1, 7, 500]
    exact = by_method(CircleMasses, law, points, 50)
    for bits in (1, 50):
        assert overlap(by_method(RootMasses, law, points, bits), exact)


@pytest.mark.parametrize("rise", [StepLaw.binomial(4000, F(1, 3)), StepLaw.poisson(F(1300))])
def test_long_laws_are_not_expanded_for_their_roots(rise):
    with pytest.raises(Inapplicable):
        RootMasses(problem_of(rise - number(1400), 1, 1))


def test_a_rare_rise_keeps_its_digits():
    rare = F(1, 10**30)
    assert (rare / (1 - rare)) ** 3 in above(lattice({1: rare, -1: 1 - rare}), 2)
    with precision(200):
        assert above(exp(1) - number(1000), 5).overlaps(arb(-1005).exp())  # to 400 digits
    assert above(StepLaw.geometric(F(1, 2)) - number(100), 3).overlaps(
        Interval(F(1, 2**103), F(1, 2**103) * (1 + F(1, 2**90)))
    )


@pytest.mark.parametrize("seed", range(8))
def test_the_lattice_methods_agree(seed):
    draw = random.Random(seed)
    rise = draw.choice(
        [StepLaw.poisson(F(3, 2)), StepLaw.geometric(F(9, 10)), StepLaw.binomial(5, F(1, 3))]
    )
    law = rise - lattice({1: "1/2", draw.randint(3, 4): "1/2"})
    points = [1, draw.randint(2, 30), draw.choice([40, 500])]
    exact = by_method(CircleMasses, law, points, 50)
    for kind in (CircleMasses, ContourMasses):
        assert overlap(by_method(kind, law, points, draw.choice([1, 5, 20])), exact)


def test_a_geometric_rise_has_a_geometric_maximum():
    """The overshoot is geometric, so P(M > n) = C·z^n, where 1/z solves φ = 1: z² + z = 1."""
    law = StepLaw.geometric(F(1, 2)) - number(3)
    with precision(200):
        ratio = (arb(5).sqrt() - 1) / 2
        for n in (0, 4, 3000):
            assert above(law, n).overlaps((2 * ratio - 1) * ratio**n)


@pytest.mark.parametrize("seed", range(5))
def test_a_lattice_tail_solves_lindleys_equation(seed):
    """P(M > n) = E P(M > n − X)."""
    draw = random.Random(seed)
    masses = {draw.randint(1, 2): F(1, 5), 3: F(1, 10), 0: F(1, 5), -draw.randint(2, 7): F(1, 2)}
    points = range(-3, 20)
    values, *_ = tail(lattice(masses), list(map(F, points)), 50, ample())
    tails = dict(zip(points, values, strict=True))
    for n in range(12):
        assert tails[n].overlaps(sum(tails[n - step] * mass for step, mass in masses.items()))
        assert tails[n].digits >= 14


def test_the_walk_of_a_lattice_arm_counts_in_logarithms():
    """Its steps are ±log 2, with γ = 1."""
    law = step_under(keener.Bernoulli("2/3", "1/3").law, 2)
    assert F(1, 2) in above(law, "0.693")
    assert F(1, 4) in above(law, "0.694")
    assert near(percentile(law, "0.8"), "1.386294361119891")


def test_few_nodes_on_the_circle_still_enclose_the_masses(monkeypatch):
    problem = problem_of(SIMPLE, 1, 5)
    monkeypatch.setattr(CircleMasses, "nodes", lambda *_: 16)
    with precision(80):
        constant, *first = CircleMasses(problem).masses(3, 1, ample())
        assert constant.overlaps(-arb(2).log())
        assert all(mass.overlaps(arb(2) ** -j / j) for j, mass in enumerate(first, 1))
        assert constant.rad() < 0.05


@pytest.mark.parametrize("reach", [1, 6, 12])
def test_few_ladder_heights_still_enclose_the_tail(reach, monkeypatch):
    law = StepLaw.poisson(F(1)) - number(2)
    points = list(map(F, [reach, reach + 1, 20, 300]))
    exact = tail(law, points, 60, ample()).values
    monkeypatch.setattr(CircleMasses, "reach", lambda *_: reach)
    curve = CircleMasses(problem_of(law, 1, 300)).run(60, ample())
    with precision(150):
        values = [Interval.of(curve.at(n)) for n in points]
    assert overlap(values, exact)
    assert values[0].width < F(1, 3**reach)


@pytest.mark.parametrize("seed", range(8))
def test_the_phases_and_the_trapezoid_sums_agree(seed):
    draw = random.Random(seed)
    rise = draw.choice(
        [gamma(3, 3), exp(2) + gamma(2, 5), StepLaw.hyperexp({F(1): F(1, 3), F(4): F(2, 3)})]
    )
    fall = draw.choice([gamma("5/2", 1), StepLaw.uniform(F(1), F(3)), number(1) + gamma(2, 2)])
    points = [F(draw.randint(1, 9), 10), F(draw.randint(1, 6))]
    exact = by_method(RisingPhases, rise - fall, points, 50)
    for kind in (RisingPhases, TrapezoidSums):
        assert overlap(by_method(kind, rise - fall, points, draw.choice([1, 4, 9])), exact)


@pytest.mark.parametrize(
    ("load", "x", "bits"), [("0.9", "2.5", 10), ("1/2", "1/2", 4), ("0.7", 9, 1)]
)
def test_the_trapezoid_sums_agree_with_erlangs_formula(load, x, bits):
    law = number(1) - exp(load)
    points = [F(x), F(x) + 1]
    exact = by_method(ErlangFormula, law, points, 60)
    assert overlap(by_method(TrapezoidSums, law, points, bits), exact)


@pytest.mark.parametrize(
    "law",
    [
        lattice({1: "1/2", 3: "1/2"}) - exp("0.4"),
        lattice({0: "0.5", "1.25": "0.3", 4: "0.2"}) - exp("1/2"),
        StepLaw.poisson(F(1)).scaled(F(1, 2)) - exp("3/2"),
        StepLaw.binomial(4, F(3, 4)) + number("1/3") - exp("1/5"),
        mixture([(StepLaw.geometric(F(1, 2)), F(1, 3)), (number("1/2"), F(2, 3))]) - exp("0.7"),
    ],
)
def test_erlangs_formula_for_any_lattice_agrees_with_the_trapezoid_sums(law):
    points = [F(1, 3), F(3), F(4)]
    exact = by_method(ErlangFormula, law, points, 100)
    assert overlap(by_method(TrapezoidSums, law, points, 7), exact)
    assert overlap(by_method(ErlangFormula, law, points, 1), exact)


@pytest.mark.parametrize("rows", [2, 5, 9])
def test_few_rows_of_erlangs_formula_still_enclose_the_tail(rows, monkeypatch):
    law = StepLaw.geometric(F(1, 2)).scaled(F(1, 100)) - exp(1)
    exact = above(law, "1/2", 20)
    monkeypatch.setattr(ErlangFormula, "_most_rows", lambda *_: rows)
    with precision(100):
        found = ErlangFormula(problem_of(law, "1/2", "1/2")).run(30, ample()).at(F(1, 2))
    assert exact.overlaps(found)
    assert found.rad() < 2**-rows


def test_a_count_too_long_for_erlangs_formula_keeps_the_simple_bounds():
    law = StepLaw.poisson(F(1)) - exp(1 - F(1, 10**23))
    (value,), *_ = tail(law, [F(10**22)], 100, Budget(0))
    assert near(value, "0.9048374180")


def test_a_steep_drift_is_not_taken_for_a_fine_lattice():
    found = tail(StepLaw.poisson(F(1)) - number(100), [F(3000)], 100, Budget(0))
    assert found.work[0].needs
    assert found.obstacle is None


def test_a_tail_out_of_reach_names_its_cause_and_not_the_time():
    with pytest.raises(keener.OutOfReach, match="out of reach: the density of the steps has"):
        keener.walk("gamma(1/2, 1/2) - gamma(1/2, 2/5)", above=1, digits=8, time_limit=0.3)


@pytest.mark.parametrize("error", ["inner_step", "inner_cut", "outer_step", "outer_cut"])
def test_each_error_of_the_trapezoid_sums_is_needed(error, monkeypatch):
    """On a grid where that error is the largest, the sums hold with it and miss without it."""
    law, x, gap, step, outer, inner = {
        "inner_step": (normal(-1), 3, 0.75, 1 / 4, 60, 100),
        "inner_cut": (number(1) - exp("1/2"), 8, 0.25, 1 / 16, 100, 200),
        "outer_step": (normal(-1), 1, 1 / 16, 1 / 8, 100, 200),
        "outer_cut": (normal(-1), 1, 0.25, 1 / 32, 100, 400),
    }[error]
    exact = above(law, x)

    def enclosure():
        with precision(100):
            lines = TwoLines(problem_of(law, x, x), arb(gap))
            curve = TrapezoidCurve(lines, TrapezoidGrid(arb(step), outer, inner), ample())
            return Interval.of(curve.at(F(x)))

    assert exact in enclosure()
    assert enclosure().width < 1
    monkeypatch.setattr(TwoLines, error, lambda *_: arb(0))
    assert not exact.overlaps(enclosure())


@pytest.mark.parametrize(
    "law",
    [
        number(1) - exp("0.9999"),
        number(1) - exp("1/5"),
        gamma(5, 5) - gamma(2, "1.9"),
        StepLaw.hyperexp({F(1): F(1, 2), F(2): F(1, 2)}) - number(1),
        normal("-1/2"),
    ],
)
def test_cramers_approximation_holds_at_near_points_and_is_sharp_at_far_ones(law):
    problem = problem_of(law, 0, 200)
    method = CramerResidue(problem, far_line(problem, ample()))
    curve = method.run(50, ample())
    with precision(method.working_bits(50)):
        for x in (F(1, 10), F(1), F(3), F(200)):
            assert by_any_method(law, x).overlaps(curve.at(x))
        assert curve.at(F(200)).rel_accuracy_bits() > 40


def test_a_line_past_further_zeros_is_refused():
    """For this walk they are at 2.56 ± 2.45i."""
    with precision(80):
        phi = normal("-1/20").transform()
        assert line_integral(phi, arb("2.25"), arb(2) ** -9, ample()).is_finite()
        for abscissa in (2.625, 3, 4):
            assert line_integral(phi, arb(abscissa), arb(2) ** -9, ample()) is None


def test_the_bound_on_a_line_holds_its_slowly_falling_end():
    """There |φ| is about v^−(1/40)/e."""
    with precision(400):
        phi = (gamma("1/40", 1) - number(1)).transform()
        line = [acb(63 / 64, arb(2) ** (k / 4)) for k in range(-40, 1000)]
        integral = sum(abs(phi(u) / (1 - phi(u)) / u) * u.imag for u in line) * arb(2).log() / 4
        assert integral < line_integral(phi, arb(63 / 64), arb(2) ** -12, ample()) < 5 * integral


def test_the_md1_queue_in_heavy_traffic():
    """Far out the tail is C·e^(−γx), where λ(e^γ − 1) = γ and C = (1 − λ)/(λe^γ − 1)."""
    law = number(1) - exp("0.9999")
    (close, far), (work,), _ = tail(law, [F(1, 2), F(10**6)], 84, ample())
    with precision(300):
        load = arb("0.9999")
        root = -(-load * (-load).exp()).lambertw(-1) - load
        constant = (1 - load) / (load * root.exp() - 1)
        assert close.overlaps(1 - (1 - load) * (load / 2).exp())
        assert far.overlaps(constant * (-root * 10**6).exp())
        assert (found := percentile(law, "0.99", 84)).overlaps((100 * constant).log() / root)
    assert min(close.digits, far.digits, found.digits) >= 25
    assert work.needs is None


def test_the_normal_walk_in_heavy_traffic():
    """Siegmund's correction: P(M > x) is e^(−γ(x + ρ)), up to a multiple of γ³."""
    found = percentile(normal("-0.00005"), "0.99", 84)
    assert found.digits >= 25
    assert float(found.mid) == pytest.approx(10**4 * math.log(100) - 0.5825971579, abs=1e-8)


@pytest.mark.parametrize(
    "law",
    [gamma(21, 21) - number(2), gamma("3/2", 1) - number(2), exp(1) + number(1) - exp("1/3")],
)
def test_other_rises_are_not_taken_for_phases(law):
    with pytest.raises(Inapplicable):
        RisingPhases(problem_of(law, 1, 1))


def test_twenty_phases():
    law = gamma(20, 20) - gamma(3, 2)
    assert overlap(by_method(RisingPhases, law, [2], 40), by_method(TrapezoidSums, law, [2], 16))


def test_the_walk_of_an_exponential_arm():
    """Its steps are log 2 less an exponential variable, and γ = 1."""
    law = step_under(keener.Exponential(2, 1).law, 2)
    assert overlap([above(law, 3)], by_method(TrapezoidSums, law, [3], 10))


@pytest.mark.parametrize(
    "law",
    [
        normal("-1/20"),
        gamma("1/2", 1) - gamma(4, 7),
        gamma(3, 3) - number("1.05"),
        StepLaw.hyperexp({F(1): F(1, 2), F(3): F(1, 2)}) - exp("1.4"),
        StepLaw.poisson(F("1.9")) - number(2),
        StepLaw.geometric(F("0.52")) - number(2),
        number(1) - exp("0.95"),
    ],
)
def test_the_simple_bounds_hold_and_are_close_at_a_high_load(law):
    simple = FiniteMaximum(law, ample()).simple_tail(F(30))
    found = by_any_method(law, F(30))
    assert found.overlaps(simple)
    assert simple.lower > 0.65 * simple.upper


def test_with_no_time_the_simple_bounds_remain():
    law = StepLaw.uniform(F(0), F("1.8")) - StepLaw.uniform(F(0), F(2))
    (value,), (work,), _ = tail(law, [F(1)], 200, Budget(0))
    assert F("0.6251456") in value
    assert value in Interval(F(1, 3), F(3, 4))
    assert work.needs is not None
    (median,), (work,), _ = percentiles(law, [F(1, 2)], 200, Budget(0))
    assert median.overlaps(percentile(law, "1/2", 8))
    assert median.width < 2
    assert work.needs is not None


@pytest.mark.parametrize("load", ["0.6", "0.9999"])
def test_the_percentiles_of_the_mm1_queue(load):
    levels = [F("0.401"), F("0.99"), 1 - F(1, 10**40)]
    values, (work,), _ = percentiles(exp(1) - exp(load), levels, 100, ample())
    with precision(200):
        exact = [ball(F(load) / (1 - level)).log() / ball(1 - F(load)) for level in levels]
        assert overlap(values, exact)
    assert min(value.digits for value in values) >= 29
    assert work.needs is None


def test_a_percentile_within_the_atom_is_exactly_zero():
    assert percentile(exp(1) - exp("1/2"), "1/2") == 0  # a tie
    assert percentile(SIMPLE, "1/2") == 0  # a tie
    assert percentile(normal("-1/2"), "0.529") == 0  # P(M = 0) = 0.52932…
    assert percentile(normal("-1/2"), "0.53", 20).lower > 0


def test_percentiles_on_a_lattice():
    levels = [F("0.51"), F("0.99"), F(7, 8) + F(1, 10**20), F(7, 8) - F(1, 10**20)]
    values, (work,), _ = percentiles(SIMPLE.scaled(F(1, 10)), levels, 50, ample())
    assert values == [F(1, 10), F(6, 10), F(3, 10), F(2, 10)]
    assert work.needs is None
    (tie,), (work,), _ = percentiles(SIMPLE, [F(7, 8)], 50, ample())
    assert (tie.lower, tie.upper, work.needs) == (2, 3, math.inf)


@pytest.mark.parametrize("law", [normal("-1/2"), number(1) - exp("0.9"), gamma(3, 3) - number(2)])
def test_the_tail_crosses_the_level_inside_a_percentile(law):
    found = percentile(law, "0.95", 30)
    assert found.digits >= 8
    before, after = tail(law, [found.lower, found.upper], 60, ample()).values
    assert before > F(1, 20) > after


def test_no_box_of_the_picture_ends_above_its_lower_bound(monkeypatch):
    from matplotlib import pyplot

    def wide_tail(law, points, *_):
        return Answers([Interval(F(0), F(1, 10)) for _ in points], [])

    monkeypatch.setattr("keener.plots.tail.tail", wide_tail)
    ax = keener.plot_tail("exp(1) - 4")
    (boxes,) = ax.collections[0].get_paths()
    assert boxes.vertices[:, 1].min() <= ax.get_ylim()[0]
    pyplot.close(ax.figure)


def test_the_search_takes_few_evaluations():
    points = []

    def curve(x):
        points.append(x)
        return (mm1_tail("1/2", x) + mm1_tail("1/4", x)) * Interval(F(1), 1 + F(1, 2**200))

    found = PercentileSearch(curve, F(1, 10), Interval(F(0), F(9))).among_reals(
        arb(0.5), 190, Budget(60)
    )
    assert found.digits >= 55
    assert len(points) <= 15


@pytest.mark.parametrize("evaluations", [0, 3, 12, 100])
def test_a_search_on_a_lattice_stops_with_its_time(evaluations, monkeypatch):
    points = []
    monkeypatch.setattr(Budget, "left", property(lambda _: evaluations - len(points)))

    def curve(n):
        points.append(n)
        return Interval.of(1 / (n + 1))

    found = PercentileSearch(curve, F(2, 601), Interval(F(0), F(1000))).among_whole_numbers(ample())
    assert 300 in found
    assert found.width <= 1000 // 2**evaluations
    assert len(points) <= evaluations


def test_a_slow_product_of_the_trapezoid_sums_is_not_repeated(monkeypatch):
    """Each real product takes two of the five seconds, on a clock of our own."""
    products = []
    monkeypatch.setattr("time.thread_time", lambda: 2 * len(products))
    monkeypatch.setattr(trapezoid, "convolve", lambda *factors: products.append(factors))
    with pytest.raises(OutOfTime):
        trapezoid._complex_convolution([acb(1, 1)] * 3, [acb(1, 2)] * 5, Budget(5))
    assert len(products) == 2


@pytest.mark.parametrize("level", [0, 1, 95])
def test_a_level_lies_between_zero_and_one(level):
    with pytest.raises(InputError, match="between 0 and 1"):
        percentile(SIMPLE, level)
