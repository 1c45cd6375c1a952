"""Judging the files of POMDP solvers."""

import itertools
import math
import pickle
import random
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import BLIND, EVERYDAY, REVEALING, ROOT

import keener
from keener import Concave, InputError, Interval, Line, Problem
from keener.checks.solvers import check_solver
from keener.checks.value_error import EnclosedTangent, ErrorSearch, bounded, with_secants
from keener.formats.pomdp.solutions import read_solution
from keener.series.control.budget import Budget

POMDP = ROOT / "examples/bernoulli.pomdp"
GRID = ROOT / "examples/grid.alpha"
MYOPIC = EVERYDAY.replace(discount=0, c2=3)  # its risk is min(ξ, 3 − 3ξ)
POLICY = """<?xml version="1.0" encoding="ISO-8859-1"?>
<Policy version="0.1" type="value" model="myopic.pomdp">
<AlphaVector vectorLength="2" numObsValue="1" numVectors="2">
<Vector action="0" obsValue="0">-1e-01 -3 </Vector>
<SparseVector action="1" obsValue="0"><Entry>0 -1</Entry></SparseVector>
</AlphaVector> </Policy>
"""


@pytest.fixture
def saved(tmp_path):
    def save(content, name="solution.alpha"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return save


def alpha(*vectors):
    return "".join(f"{action}\n{first} {second} \n\n" for action, first, second in vectors)


def envelope(lines):
    return Concave(tuple(lines)).least(Concave(()))


def test_the_grid_method_is_off(run):
    ran = run("check", GRID, "--problem", POMDP, "--atol", "0.01", "--json")
    assert (ran.status, ran.json["outcome"], ran.json["worst_prior"]) == (1, "outside", "1")
    assert ran.json["value_error"]["lower"].startswith("0.131194")
    assert ran.json["policy_threshold"]["lower"].startswith("0.571490233")
    assert run("check", GRID, "--problem", POMDP, "--atol", "0.14").status == 0


def test_a_policy_by_hand(saved):
    judged = check_solver(saved(POLICY), MYOPIC, "0.2", prior="0.76")
    assert judged and Fraction(1, 10) in judged.value_error and judged.value_error.digits >= 4
    assert judged.policy_threshold == Fraction(10, 13)
    assert Fraction(4, 100) in judged.regret and judged.regret.digits >= 4  # 0.76 − 3·0.24
    assert "0.76, as given" in repr(judged)


TRUNCATED = keener.horizon(EVERYDAY.replace(discount="1/5"), 10).risk
TAIL = Fraction(1, 5) ** 10 / Fraction(4, 5)  # TRUNCATED ≤ R ≤ TRUNCATED + TAIL


@settings(max_examples=12)
@given(st.integers(0, 999))
def test_the_error_against_backward_induction(seed):
    chance = random.Random(seed)
    scale = Fraction(chance.choice([0, 1, 30]), 10**4)
    solver = envelope(
        Line(*(cost + scale * chance.randint(-9, 3) for cost in line))
        for line in chance.sample(TRUNCATED.lines, 12)
    )
    corners = 0, 1, *solver.breakpoints, *TRUNCATED.breakpoints
    near = max(abs(solver(prior) - TRUNCATED(prior)) for prior in corners)
    truth = Interval(near - TAIL, near + TAIL)
    search = ErrorSearch(solver, EVERYDAY.replace(discount="1/5").bandit, Budget(20))
    assert search.error.overlaps(truth)
    search.refine(lambda error: error.width < 1e-6, Budget(20))
    assert search.error.overlaps(truth) and search.error.width < 1e-6
    assert abs(solver(search.worst_prior) - TRUNCATED(search.worst_prior)) > near - 2e-6


def parabola(prior, blur=0, slope=None):
    """A tangent of ξ(1 − ξ)."""
    prior = Fraction(prior)
    risk = Interval(prior * (1 - prior) - blur, prior * (1 - prior) + blur)
    return EnclosedTangent(prior, risk, Interval.of(1 - 2 * prior) if slope is None else slope)


@pytest.mark.parametrize(
    ("lines", "bound"), [([(0, 0)], "0.51"), ([(0, 2), (2, 0)], "1.01"), ([(1, 1)], "1.01")]
)
def test_a_stretch_is_bounded_by_chord_and_tangents(lines, bound):
    solver = envelope(Line(*map(Fraction, line)) for line in lines)
    ends = (parabola(prior, Fraction(1, 100)) for prior in (0, 1))
    assert bounded(solver, *ends).bound == Fraction(bound)


def test_secants_stand_in_for_unknown_slopes():
    tangents = [parabola(p, slope=Interval(-math.inf, math.inf)) for p in (0, "1/4", "1/2")]
    slope = with_secants(tangents, 1).slope
    assert (slope.lower, slope.upper) == (Fraction(1, 4), Fraction(3, 4))


@pytest.mark.parametrize(
    ("vectors", "note"),
    [
        ([(0, 0, -3)], "never changes from A"),
        ([(1, 0, -3), (0, -1, 0)], "wrong way round"),
        ([(1, 0, -3), (0, -0.5, -0.5), (1, -1, 0)], "more than once: 2 times"),
    ],
)
def test_a_rule_that_is_no_threshold(saved, vectors, note):
    judged = check_solver(saved(alpha(*vectors)), MYOPIC, 10)
    assert (judged.policy_threshold, judged.regret) == (None, None)
    assert note in judged.notes[0]
    assert not {"regret", "policy_threshold"} & judged.to_json().keys()


@pytest.mark.parametrize(
    ("swap_states", "swap_actions", "sign"), list(itertools.product((1, -1), repeat=3))
)
def test_order_and_sign_follow_the_problem_file(saved, swap_states, swap_actions, sign):
    states, actions = ["theta1", "theta2"][::swap_states], ["x", "y"][::swap_actions]
    problem = saved(
        f"discount: 0 values: cost states: {' '.join(states)} actions: {' '.join(actions)} "
        "observations: 1 start: theta1 T: * identity O: * uniform "
        "R: y : theta1 : * : * 1 R: x : theta2 : * : * 3",
        "p.pomdp",
    )
    vectors = [
        (actions.index("x"), *[0, 3 * sign][::swap_states]),
        (actions.index("y"), *[sign, 0][::swap_states]),
    ]
    judged = check_solver(saved(alpha(*vectors)), problem, "1e-9")
    assert judged and judged.policy_threshold == Fraction(3, 4)
    assert ("read as costs" in repr(judged)) == (sign > 0)
    assert "prior 1, the file's start" in repr(judged)


def test_without_a_discount(saved):
    solution = saved(alpha((0, 0, 0)))
    assert check_solver(solution, Problem(BLIND, BLIND), 1).value_error.lower == math.inf
    assert check_solver(solution, Problem(BLIND, EVERYDAY.B), 1).outcome == "outside"
    # B is pulled 4 times on average until it reveals θ1, so R(ξ) = 4ξ short of ξ = 1.
    error = check_solver(solution, Problem(BLIND, REVEALING), 1).value_error
    assert 4 in error and error.digits >= 4


def test_sarsop_is_judged_at_the_start_alone(saved):
    policy = saved(POLICY)
    judged = check_solver(policy, MYOPIC, "1e-9")
    assert judged and 0 in judged.start_error and Fraction(1, 10) in judged.value_error
    elsewhere = check_solver(policy, MYOPIC, "0.08", prior="0.9")
    assert elsewhere.outcome == "outside" and Fraction(9, 100) in elsewhere.start_error
    assert "SARSOP promises" in repr(elsewhere) and "--pulls" not in repr(elsewhere)
    assert not check_solver(saved(alpha((0, -0.1, -3), (1, -1, 0))), MYOPIC, "1e-9")


@pytest.mark.parametrize("discount", [1, "0.9"])
def test_a_solution_for_a_finite_horizon(run, saved, discount):
    weak = Problem(keener.Bernoulli(0.03, 0.031), keener.Bernoulli(0.02, 0.022), c2=3)
    problem = weak.replace(discount=discount)
    keener.export(problem, "p.pomdp", prior="1/4")
    stage, longer = keener.horizon(problem, 4), keener.horizon(problem, 5)
    solution = saved(
        alpha(
            *((0, -float(a), -float(b)) for a, b in stage.first_a.lines),
            *((1, -float(a), -float(b)) for a, b in stage.first_b.lines),
        )
    )
    words = "check", solution, "--problem", "p.pomdp", "--atol", "1e-12"
    right = run(*words, "--pulls", 4, "--json")
    assert (right.status, right.json["inputs"]["pulls"], "regret" in right.json) == (0, "4", False)
    wrong = check_solver(solution, "p.pomdp", "1e-12", pulls=5)
    gaps = [longer.risk(Fraction(k, 400)) - stage.risk(Fraction(k, 400)) for k in range(401)]
    assert wrong.outcome == "outside" and 1e-12 + max(gaps) * 1.01 > wrong.value_error
    assert wrong.value_error > max(gaps) - 1e-12 and abs(wrong.start_error - gaps[100]) < 1e-12
    endless = run(*words, "--time-limit", 1)
    assert endless.status == 1
    assert "horizon judged is infinite" in endless.out and "--pulls N" in endless.out


def test_a_stored_table_and_stored_judgements_open():
    stored = (ROOT / "tests/stored/judgements-0.2.0.pickle").read_bytes()
    table, values, solver = pickle.loads(stored)
    assert table.to_pandas().value.tolist() == [0.7476, 0.5604]
    assert "line 3: K = 1.16668564310118 is outside" in repr(values)
    assert (solver.outcome, solver.start_error) == ("outside", None)
    assert "value_error       0.1311" in repr(solver)


def test_undecided(run, saved):
    arms = "-A", "bernoulli 0.7 0.4", "-B", "bernoulli 0.2 0.6", "--discount", "0.9"
    run("export", *arms, "--output", "p.pomdp")
    solution = saved(alpha((0, 0, 0)))
    peak = check_solver(solution, "p.pomdp", 0).value_error.mid
    ran = run("check", solution, "--problem", "p.pomdp", "--atol", peak, "--time-limit", "1e-6")
    assert (ran.status, ran.out.splitlines()[0][-9:]) == (3, "undecided")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([GRID, "--atol", 1], "--problem: is needed"),
        ([GRID, "--problem", POMDP, "--atol", 1, "--pulls", 0], "pulls: "),
        ([ROOT / "examples/blastn-2.12.csv", "--rtol", 1, "--pulls", 2], "the column pulls"),
        ([GRID, "--problem", POMDP], "--atol: is needed"),
        ([GRID, "--problem", POMDP, "--atol", -1], "cannot be negative"),
        ([GRID, "--problem", POMDP, "--atol", 1, "--rtol", 1], "--rtol: is for a CSV"),
        ([ROOT / "examples/blastn-2.12.csv", "--atol", 1], "Missing option '--rtol'"),
    ],
)
def test_options(run, words, message):
    ran = run("check", *words)
    assert (ran.status, message in ran.err) == (2, True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n", "no vectors"),
        ("0\n-1 -2\n\n1\n", "line 4: the file ends"),
        ("0\n-1 -2 -3\n", "line 2: expected a value for each of 2 states"),
        ("2\n-1 -2\n", "line 1: expected the action 0 or 1"),
        ("0\n-1 nan\n", "line 2: expected a number"),
        (POLICY[:-12], "line 6: not valid XML"),
        (POLICY.replace("<Policy", '<!DOCTYPE Policy [<!ENTITY e "1">]><Policy'), "no DOCTYPE"),
        (POLICY.replace('numVectors="2"', 'numVectors="3"'), "line 3: numVectors is '3'"),
        (POLICY.replace('Length="2"', 'Length="3"'), "vectorLength = 2"),
        (POLICY.replace("<Entry>0", "<Entry>2"), "line 5: expected the state"),
        (POLICY.replace("Policy", "pomdpx"), "no element 'pomdpx'"),
    ],
)
def test_bad_solutions(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_solution(saved(content))


@pytest.mark.parametrize("content", [POLICY, alpha((0, -0.1, -3), (1, -1, 0))])
def test_damaged_solutions_are_read_or_refused(saved, content):
    chance = random.Random(2)
    refused = 0
    for _ in range(300):
        at = chance.randrange(len(content))
        damaged = (
            content[:at] + chance.choice('<>&"\n\0 e-9²') + content[at + chance.randint(0, 3) :]
        )
        try:
            read_solution(saved(damaged))
        except InputError:
            refused += 1
    assert 50 < refused < 300
