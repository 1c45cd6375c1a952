"""Formulas in symbols, against known ones and against plain sums far from their own point."""

import copy
import json
import pickle
import random
from fractions import Fraction

import pytest
import sympy
from sympy import Rational

import keener
from keener import Bernoulli, Binomial, Categorical, Exponential, Lattice, Normal, Problem, formula
from keener.formulas import arms
from keener.model.symbolic import at

p, q, r, a, d, beta, xi, c = sympy.symbols("p q r a d beta xi c")
SYMMETRIC = Bernoulli(p, 1 - p)
EPOCHS = "up_strict", "up_weak", "down_strict", "down_weak"


def two_steps(up, down):
    """Likelihood ratios r^up and r^−down."""
    theta2 = sympy.cancel((1 - r**-down) / (r**up - r**-down))
    return Bernoulli(theta2 * r**up, theta2)


def holds(found, point):
    return all(condition.subs(point) for condition in found.conditions)


def assert_agrees(found, point, truth, digits=25):
    assert holds(found, point) and truth.digits > digits
    value = Rational(sympy.N(found.expression.subs(point), digits + 5))
    assert abs(value - truth.mid) <= abs(truth.mid) / 10**digits


def test_the_symmetric_arm():
    found = formula(Problem(SYMMETRIC, discount=beta), "index", near={"p": 0.7})
    root = sympy.sqrt(1 - 4 * beta**2 * p * (1 - p))
    known = (1 - 4 * beta * p * (1 - p) + (2 * p - 1) * root) / (2 * p)
    assert sympy.expand(found.expression - known) == 0
    assert str(found).endswith("for 1/2 < p < 1, 0 <= beta <= 1")
    assert r"\sqrt" in found._repr_latex_() and r"0 \le \beta \le 1" in found._repr_latex_()
    assert sympy.sympify(found) == found.expression


ARMS = {
    "below a half": (SYMMETRIC, {p: "1/3"}, {p: "499/1000"}),
    "idle steps": (
        Categorical([p, 1 - p - q, q], [q, 1 - p - q, p]),
        {p: "1/2", q: "1/5"},
        {p: "31/1000", q: "3/100"},
    ),
    "+1/-2": (two_steps(1, 2), {r: 2}, {r: "1001/1000"}),
    "+3/-1": (two_steps(3, 1), {r: 2}, {r: 9}),
    "+2/-3": (two_steps(2, 3), {r: 2}, {r: "11/10"}),
    "r below 1": (two_steps(1, 2), {r: "1/2"}, {r: "1/9"}),
    "binomial": (Binomial(p, 1 - p, 2), {p: "2/3"}, {p: "9/10"}),
    "missing mass": (
        Categorical([2 * a, a, 1 - 3 * a, 0], [a, 2 * a, 0, 1 - 3 * a]),
        {a: "1/4"},
        {a: "1/7"},
    ),
    "missing on one side": (
        Categorical(
            [Rational(2, 3), Rational(1, 3), 0], [2 / (3 * r), r / 3, 1 - 2 / (3 * r) - r / 3]
        ),
        {r: "3/2"},
        {r: "9/8"},
    ),
    "scores": (Lattice({1: a, -2: 1 - a}), {a: "1/4"}, {a: "3/5"}),
    "scores that rise": (Lattice({3: a, 0: "1/5", -1: 0.8 - a}), {a: "1/2"}, {a: "1/4"}),
    "half scores": (Lattice({0.5: a, -0.5: 1}, normalize=True, mirrored=True), {a: 2}, {a: 7}),
    "one-sided": (
        Categorical([p / 2, p / 3, 1 - 5 * p / 6], ["3/5", "2/5", 0]),
        {p: "1/2"},
        {p: "9/10"},
    ),
    "labels": (
        Categorical({"x": p, "y": q, "z": 1 - p - q}, {"y": q, "x": 1 - q}),
        {p: "1/4", q: "1/4"},
        {p: "1/9", q: "1/2"},
    ),
    "exponential": (Exponential(1, r), {r: 2}, {r: "31/30"}),
    "exponential, falling": (Exponential(3 * r, 1), {r: 2}, {r: "1/2"}),
}


@pytest.mark.parametrize("discount", [1, beta], ids=["plain", "discounted"])
@pytest.mark.parametrize("name", ARMS)
def test_the_index_and_the_epochs_hold_far_from_their_point(name, discount):
    arm, near, far = ARMS[name]
    point = {symbol: Rational(x) for symbol, x in far.items()} | {beta: Rational(99, 100)}
    in_numbers = at(arm, point), at(discount, point)
    truths = {"index": keener.index(*in_numbers), **keener.ladder(*in_numbers)}
    for quantity in ("index", *random.Random(name).sample(EPOCHS, 2)):
        found = formula(Problem(arm, discount=discount), quantity, near=near)
        assert_agrees(found, point, truths[quantity])


@pytest.mark.parametrize("end", [0, 1])
@pytest.mark.parametrize("steps", [(1, 1), (2, 1), (2, 3)])
def test_a_formula_in_the_discount_holds_at_both_ends(steps, end):
    arm, point = two_steps(*steps), {r: Rational(3), beta: end}
    truths = {"index": keener.index(at(arm, point), end), **keener.ladder(at(arm, point), end)}
    for quantity in ("index", "up_strict"):
        found = formula(Problem(arm, discount=beta), quantity, near={r: 2})
        assert_agrees(found, point, truths[quantity])


@pytest.mark.parametrize(("shift", "discount"), [(2, 1), ("1/170", 1), ("1/170", "999/1000")])
def test_a_normal_arm_captures_no_name(shift, discount):
    t = sympy.Symbol("t", positive=True)
    found = formula(Problem(Normal(t, 0), discount=beta), "index", near={t: 1})
    point = {t: Rational(shift), beta: Rational(discount)}
    assert_agrees(found, point, keener.index(Normal(shift, 0), discount), digits=18)
    assert "sin(t1)" in found.to_json()["formula"]


def test_a_root_can_be_differentiated_and_has_a_name_of_its_own():
    x = sympy.Symbol("x")
    found = formula(Problem(at(two_steps(1, 2), {r: 2}), discount=x), "index")
    assert str(found).startswith("x1\n  where x1 is the largest real root of x1**3 + ")
    step, arm = Fraction(1, 10**12), Bernoulli("6/7", "3/7")
    above, below = (keener.index(arm, Fraction(1, 2) + h).mid for h in (step, -step))
    slope = found.expression.diff(x).subs(x, Rational(1, 2)).evalf(25)
    assert abs(slope - (above - below) / (2 * step)) < 1e-15
    text = found.to_json()["formula"]
    read = sympy.sympify(text, locals={"LargestRoot": keener.LargestRoot})
    assert read.subs(x, 0.5) == pytest.approx(float(keener.index(arm, 0.5)), abs=1e-14)
    assert pickle.loads(pickle.dumps(found)) == found


def test_a_region_in_two_parts_keeps_the_whole_polynomial():
    u = (p - q) ** 2
    theta1 = ["1/8", "3/8", "1/32", (6 - u) / 8, (u - 5) / 8, "11/32", 0, 0]
    theta2 = ["1/16", "3/8", "1/16", (6 - u) / 4, 0, 0, (u - 5) / 4, "1/4"]
    found = formula(Categorical(theta1, theta2), "index", near={p: "7/3", q: 0})
    point = {p: Rational(-7, 3), q: 0}
    assert holds(found, point) and found.expression.subs(point) == Rational(65, 144)


def test_the_threshold_with_costs():
    problem = Problem(SYMMETRIC, Exponential(1, r), c1=c, c2=3, discount=beta)
    found = formula(problem, "threshold", near={p: 0.7, r: 2})
    point = {p: Rational(501, 1000), r: Rational(31, 30), c: 5, beta: Rational(999, 1000)}
    assert_agrees(found, point, keener.threshold(at(problem, point)))
    assert not holds(found, point | {beta: 1}) and not holds(found, point | {c: -1})
    assert formula(keener.feldman(SYMMETRIC, c1=c), "threshold", near={p: 0.7}).expression == 1 / (
        c + 1
    )


def test_two_uninformative_arms_have_no_threshold_without_a_discount():
    problem = Problem(Bernoulli(p, p), Normal(0, 0), discount=beta)
    assert (beta < 1) in formula(problem, "threshold", near={p: 0.5}).conditions


def test_feldmans_risk():
    found = formula(Problem(SYMMETRIC, SYMMETRIC), "risk", prior=xi, near={p: 0.7, xi: 0.45})
    assert sympy.cancel(found.expression - (1 - p + (2 * p - 1) * xi) / (2 * p - 1) ** 2) == 0
    point = {p: Rational(9, 10)}
    assert [holds(found, point | {xi: Rational(k, 100)}) for k in (9, 10, 50, 51)] == [0, 1, 1, 0]


@pytest.mark.parametrize("discount", [1, beta], ids=["plain", "discounted"])
@pytest.mark.parametrize("prior", ["1/100", "2/5", "3/4", "999/1000"])
def test_the_risk_on_each_side_of_the_threshold(prior, discount):
    problem = Problem(two_steps(2, 1), two_steps(1, 1), c2=2, discount=discount)
    near = {r: 2, xi: prior} | ({} if discount == 1 else {beta: "9/10"})
    found = formula(problem, "risk", prior=xi, near=near)
    point = {r: 2 + Rational(1, 999), xi: Rational(prior), beta: Rational(9001, 10000)}
    assert_agrees(found, point, keener.risk(at(problem, point), prior).risk)


@pytest.mark.parametrize("outcomes", [2, 3, 4])
def test_a_term_is_right_exactly_where_its_conditions_hold(outcomes):
    chance, symbols = random.Random(outcomes), sympy.symbols(f"w1:{outcomes}")
    arm = Categorical([*symbols, 10], [7, 11, 13, 17][:outcomes], normalize=True)
    near = dict(zip(symbols, [23, 19, 5], strict=False))
    found, inside = formula(arm, "term[4]", near=near), 0
    assert len(found.conditions) < 3 * outcomes**2 // 2
    for _ in range(40):
        point = {s: x * Rational(chance.randint(850, 1150), 1000) for s, x in near.items()}
        is_right = found.expression.subs(point) == keener.terms(at(arm, point), 4)[-1].term
        assert holds(found, point) == is_right
        inside += is_right
    assert inside


def test_the_terms_of_weak_arms_and_of_lattices():
    found = formula(Bernoulli(p, q), "term[100]", near={p: 0.031, q: 0.03})
    point = {p: Rational(32, 1000), q: Rational(3, 100)}
    assert found.expression.subs(point) == keener.terms(Bernoulli(0.032, 0.03), 100)[-1].term
    assert len(found.conditions) == 6
    assert formula(SYMMETRIC, "term[2]", near={p: 0.7}).expression.expand() == 2 - 2 * p


@pytest.mark.parametrize(
    ("problem", "quantity", "options", "cause"),
    [
        (Bernoulli(p, q), "index", {"near": {p: 0.7, q: 0.3}}, "not on a lattice"),
        (Bernoulli(p, q), "term[2]", {"near": {p: 0.7, q: 0.3}}, "can tie"),
        (Bernoulli(p, q), "term[5000]", {"near": {p: 0.7, q: 0.4}}, "too large"),
        (SYMMETRIC, "index", {}, "give a value for p"),
        (SYMMETRIC, "index", {"near": {p: 0.7, "P": 0.5}}, "no symbol 'P'"),
        (SYMMETRIC, "index", {"near": {p: 0.5}}, "one side"),
        (SYMMETRIC, "index", {"near": {p: 1}}, "one side"),
        (SYMMETRIC, "index", {"near": {p: "1e-99"}}, "too many digits"),
        (SYMMETRIC, "index", {"near": {p: 2}}, "between 0 and 1"),
        (SYMMETRIC, "index", {"near": {p: 0.7}, "prior": 0.5}, "prior"),
        (SYMMETRIC, "threshold", {"near": {p: 0.7}}, "needs arm B"),
        (SYMMETRIC, "f1", {"near": {p: 0.7}}, "no formula"),
        (Bernoulli(p, sympy.Symbol("P")), "index", {}, "letter case"),
        (Bernoulli(1 / (p - 1), p), "index", {"near": {p: 1}}, "divides by zero"),
        (Categorical([p, 0.5], [0.5, p]), "index", {"near": {p: 0.5}}, "always sum to 1"),
        (keener.Poisson(a, 1), "index", {"near": {a: 2}}, "poisson arm has no such formula"),
        (Normal(d, 0), "term[1]", {"near": {d: 2}}, "normal arm has no such formula"),
        (two_steps(4, 5), "index", {"near": {r: 2}}, "degree up to 35"),
        (Problem(SYMMETRIC, discount=1 / (1 + a)), "index", {"near": {p: 0.7, a: 1}}, "discount"),
        (Problem(SYMMETRIC, SYMMETRIC, rewards=True), "index", {"near": {p: 0.7}}, "rewards"),
        (Bernoulli("2/3", "1/3").with_own_discount(0.5), "index", {}, "own_discount"),
        (
            Problem(two_steps(1, 2), two_steps(1, 2)),
            "risk",
            {"near": {r: 2}, "prior": 0.5},
            "single steps",
        ),
    ],
)
def test_where_there_is_no_formula_it_says_why(problem, quantity, options, cause):
    with pytest.raises(keener.InputError, match=cause):
        formula(problem, quantity, **options)


@pytest.mark.parametrize("number", [sympy.sqrt(p), p * sympy.pi, (1 + p + q + r) ** 99, p > 1])
def test_only_rational_functions_of_modest_degree_are_taken(number):
    with pytest.raises(keener.InputError, match="theta1"):
        Bernoulli(number, 0.5)


def test_a_wrong_formula_is_never_returned(monkeypatch):
    right_only_at_the_point = property(lambda self: self.stopping + (p - Rational(1, 2)) / 10**6)
    monkeypatch.setattr(arms.OneSided, "index", right_only_at_the_point)
    with pytest.raises(ArithmeticError, match="the engine"):
        formula(Bernoulli(p, 1), "index", near={p: 0.5})


def test_the_time_limit():
    with pytest.raises(keener.OutOfReach, match="time limit"):
        formula(Problem(two_steps(2, 3), discount=beta), "index", near={r: 2}, time_limit=1e-6)


@pytest.mark.parametrize(
    "ask",
    [
        lambda: keener.index(SYMMETRIC),
        lambda: keener.index(Bernoulli(0.7, 0.4), beta),
        lambda: keener.ladder(Bernoulli(0.7, 0.4), beta),
        lambda: keener.terms(SYMMETRIC, 3),
        lambda: keener.threshold(Problem(SYMMETRIC, Bernoulli(0.7, 0.4))),
        lambda: keener.risk(keener.feldman(Bernoulli(0.7, 0.4)), xi),
        lambda: keener.risk(keener.feldman(SYMMETRIC), 0.5),
        lambda: keener.decide(keener.feldman(SYMMETRIC), 0.5),
        lambda: keener.compare(keener.feldman(SYMMETRIC), 0.5),
        lambda: keener.certify(keener.feldman(SYMMETRIC)),
        lambda: keener.export(keener.feldman(SYMMETRIC), "unwritten.pomdp"),
        lambda: keener.walk(SYMMETRIC),
        lambda: Bernoulli(0.7, 0.4) & SYMMETRIC,
        lambda: SYMMETRIC.batch(2),
    ],
)
def test_functions_of_numbers_refuse_symbols(ask):
    with pytest.raises(keener.InputError, match="has symbols"):
        ask()


def test_a_problem_with_symbols_can_be_stored():
    problem = Problem(SYMMETRIC, Lattice({1: a, -1: 1 - a}), discount=beta)
    assert repr(pickle.loads(pickle.dumps(problem))).count("Bernoulli(theta1=p, theta2=1 - p)") == 1
    stored = pickle.dumps(formula(Problem(Exponential(1, 1.000001), discount=beta), "index"))
    assert b"formulas" not in stored and "exp(" in str(pickle.loads(stored))
    assert copy.deepcopy(SYMMETRIC) == SYMMETRIC


def test_the_command_reads_a_file_and_names_each_symbol(run, tmp_path):
    path = tmp_path / "p.toml"
    path.write_text('c1 = "c"\n[A]\nfamily = "bernoulli"\ntheta1 = "p"\ntheta2 = "1 - p"\n')
    words = "formula", "threshold", str(path), "-B", "bernoulli 4/5 20%", "--near", "p=0.7"
    assert "symbols: c near 1, p near 0.7" in run(*words).out
    found = json.loads(run(*words, "--json").out)
    value = sympy.sympify(found["formula"]).subs({p: Rational(2, 3), c: 1})
    assert value == keener.threshold(Problem(Bernoulli("2/3", "1/3"), Bernoulli(0.8, 0.2))).point
    assert found["conditions"] == ["0 < c", "1/2 < p", "p < 1"]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("1-2*d^2", 1 - 2 * d**2),
        ("-d**2/4", -(d**2) / 4),
        ("1/2*d", d / 2),
        ("(1-d)/(2e-1+d)^-2", (1 - d) * (Rational(1, 5) + d) ** 2),
        ("3%*d", 3 * d / 100),
        ("2*-d", -2 * d),
    ],
)
def test_expressions_mean_what_they_do_in_algebra(written, meant):
    from keener.formats.expressions import expression

    assert expression(written, ["d"]) == meant


@pytest.mark.parametrize(
    "written",
    [
        *("2d+1", "1/2d", "d^2^3", "d%", "d^d", "(d", "sqrt(d)", "e*d", "pi", "1/(d-d)"),
        *("d.real", "__import__('os')", "((9^99)^99)^99"),
    ],
)
def test_other_text_is_refused(run, written):
    done = run("formula", "index", "-A", f"normal {written} 0", "--near", "d=1")
    assert done.status == 2 and "cannot read" in done.err


@pytest.mark.parametrize(
    "steps", [{1: "1/4", -2: "3/4"}, {2: "1/4", -3: "3/4"}, {3: "1/2", 0: "1/4", -1: "1/4"}]
)
@pytest.mark.parametrize("discount", [1, "999/1000"])
def test_a_lattice_with_an_irrational_ratio_has_its_closed_form(steps, discount):
    arm = Lattice(steps)
    found = keener.index(arm, discount, exact=True, method="direct", time_limit=0.3)
    lower, upper = found.exact.narrowed(100)
    assert found.lower <= upper and lower <= found.upper
    number = formula(Problem(arm, discount=discount), "index").expression
    assert abs(number.evalf(35) - lower) < 1e-28
    if (steps, discount) == ({1: "1/4", -2: "3/4"}, 1):
        assert number == found.exact.to_sympy() == 17 * sympy.sqrt(21) / 24 - Rational(21, 8)


@pytest.mark.parametrize("prior", ["0.9999", "0.0001"])
def test_the_risk_far_from_the_threshold_with_an_irrational_ratio(prior):
    found = formula(keener.feldman(Lattice({2: a, -1: 1 - a})), "risk", prior=prior, near={a: 0.2})
    truth = keener.risk(keener.feldman(Lattice({2: 0.2, -1: 0.8})), prior, digits=30)["risk"]
    assert_agrees(found, {a: Rational(1, 5)}, truth)


@pytest.mark.parametrize("other", [SYMMETRIC, Exponential(p, 1)])
def test_an_uninformative_arm_without_a_discount_settles_the_threshold(other):
    idle = Bernoulli(0.5, 0.5)
    assert formula(Problem(idle, other), "threshold", near={p: 0.7}).expression == 1
    assert formula(Problem(other, idle), "threshold", near={p: 0.7}).expression == 0


def test_assumptions_count_as_conditions():
    x = sympy.Symbol("x", nonnegative=True)
    found = formula(Problem(Exponential(2, 1), discount=1 - x), "index", near={x: 0.5})
    assert not holds(found, {x: 0})
    x = sympy.Symbol("x", positive=True)
    assert formula(Bernoulli(x, 1 - x), "index", near={x: 0.001}).conditions == [x < Rational(1, 2)]
    with pytest.raises(keener.InputError, match="assumes"):
        formula(Normal(x, 0), "index", near={x: -1})


def test_exponential_rates_that_are_very_close():
    point = {a: 1 + Rational(1, 10**9), beta: Rational(1, 2)}
    found = formula(Problem(Exponential(a, 1), discount=beta), "index", near=point)
    arm = Exponential(point[a], 1)
    assert_agrees(found, point, keener.index(arm, "1/2", digits=30))
    truth = keener.slope(Problem(arm, discount="1/2"), "index", "discount", digits=30).left
    assert abs(found.expression.diff(beta).subs(point).evalf(35) - truth.mid) < 1e-25
    assert found.expression.doit().has(sympy.exp)
    assert found == formula(Problem(keener.Gamma(a, 1, "1.0"), discount=beta), "index", near=point)


@pytest.mark.parametrize("discount", [0, Rational(1, 2)])
@pytest.mark.parametrize(
    ("arm", "near"),
    [(two_steps(2, 3), {r: 1}), (Lattice({2: a, -3: 1 - a}), {a: Rational(3, 5)})],
)
def test_a_root_among_others_that_are_very_close(arm, near, discount):
    point = {x: value + Rational(1, 10**12) for x, value in near.items()} | {beta: discount}
    found = formula(Problem(arm, discount=beta), "index", near=point)
    truth = keener.index(at(arm, point), discount, digits=30)
    assert abs(found.expression.xreplace(point).evalf(35) - truth.mid) < 1e-28


def test_a_root_that_newtons_method_misses_stays_unevaluated():
    assert not keener.LargestRoot(-9, 16, 26).evalf().is_Number  # (x + 1)((x − 5)² + 1)
    assert not keener.LargestRoot(0, 1).evalf().is_Number
