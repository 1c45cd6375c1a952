"""Cassandra's format, read and written."""

import random
import re
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import EVERYDAY, ROOT, categoricals

import keener
from keener import Bernoulli, Binomial, Categorical, InputError, Lattice, Problem
from keener.formats.pomdp.reader import read_pomdp
from keener.formats.pomdp.writer import export, pomdp_text

PLAIN = (ROOT / "examples/bernoulli.pomdp").read_text(encoding="utf-8")
A_ROWS = "O: A\n0.7 0.3\n0.4 0.6"
COST_OF_B = "R: B : theta1 : * : * -1"


def edited(old, new):
    assert old in PLAIN
    return PLAIN.replace(old, new)


def test_the_example_is_the_everyday_problem():
    file = read_pomdp(PLAIN)
    assert file.problem.bandit == EVERYDAY.replace(discount="0.9").bandit
    assert file.problem.A.labels == ("success", "failure")
    assert (file.start, file.caveats) == (Fraction(1, 2), ())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("T: * identity", "T:A 1 0 0 1.0 T : 1 : 0 1 0 T:B:theta2:1 1"),
        ("T: * identity", "T: * uniform\nT: * : * : * 0\nT:*:0:0 1 T:*:1:1 1"),
        ("start: uniform\nT: * identity", "start: theta2 T: * identity T: * : theta2 reset"),
        (A_ROWS, "O: * identity O: A : * uniform O: A : 0 .7 3e-1 O:0:1:0 0.4 O:A:1:failure 0.6"),
        (A_ROWS, "O: A : * : * 0.3 # a comment: T\nO: A : 0 : 0 0.7\tO: A : theta2\n0.4\n\n0.6"),
        (COST_OF_B, "R: * : * : * : * 5 R: * : * : * 0 0 R: 1 : 0 : 0 - 1 -1.0"),
        (COST_OF_B, "R: B : theta1\n-1-1\n+7 7"),
        (COST_OF_B, "R: B : theta1 : * : success -5"),
        (COST_OF_B, f"{COST_OF_B} R: A : theta1 : theta1 3 -7"),
        ("discount: 0.9", "discount: 0.5 discount : +0.90"),
    ],
)
def test_spellings(old, new):
    assert read_pomdp(edited(old, new)).problem == read_pomdp(PLAIN).problem


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("", None),
        ("start: 0.25 0.75", Fraction(1, 4)),
        ("start: theta1", 1),
        ("start: 1", 0),
        ("start: 1 0", 1),
        ("start include: theta2 0", Fraction(1, 2)),
        ("start exclude: theta2", 1),
    ],
)
def test_starts(line, start):
    assert read_pomdp(edited("start: uniform", line)).start == start


@pytest.mark.parametrize(
    ("states", "actions", "theta1"),
    [("2", "2", 0), ("theta2 theta1", "x y", 1), ("u v", "b a", 1), ("u v", "a b", 0)],
)
def test_which_state_is_theta1(states, actions, theta1):
    file = read_pomdp(
        f"discount: 1 values: cost states: {states} actions: {actions} observations: 2 "
        "start: 0.1 0.9 T: * identity O: 0 0.7 0.3 0.4 0.6 O: 1 0.2 0.8 0.6 0.4 "
        "R: 1 : 0 : * : * 2 R: 0 : 1 : * : * 3"
    )
    a, b = Categorical([0.7, 0.3], [0.4, 0.6]), Categorical([0.2, 0.8], [0.6, 0.4])
    expected = Problem(b.mirror(), a.mirror(), 3, 2) if theta1 else Problem(a, b, 2, 3)
    assert (file.problem, file.layout.theta1, file.layout.arm_a) == (expected, theta1, theta1)
    assert file.start == Fraction(9 if theta1 else 1, 10)


def test_names_that_contradict_the_costs_are_pointed_out():
    file = read_pomdp(edited("R: B : theta1", "R: A : theta1").replace("A : theta2", "B : theta2"))
    assert file.problem.A.theta1[0] == Fraction(1, 5)
    assert "which here is named B" in file.caveats[0]


def test_rounded_rows_are_scaled_aloud(run):
    Path("p.POMDP").write_text(edited("0.7 0.3", "0.666666 0.333333"), encoding="utf-8")
    with pytest.warns(UserWarning, match="line 11: rounded"):
        assert keener.load("p.POMDP").A.theta1 == (Fraction(2, 3), Fraction(1, 3))
    ran = run("decide", "p.POMDP", "--prior", "0.5", "--history", "A:success")
    assert (ran.status, "line 11: rounded" in ran.err) == (0, True)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("T: * identity", "T: * uniform", "line 9: the state can change"),
        ("T: * identity", "T: * identity T: A : 0 : 1 1e-9", "the state can change"),
        ("T: * identity", "T: A identity", "T for the action 'B' in the state 'theta1' is missing"),
        ("theta1 theta2", "3", "line 5: keener's bandit has exactly 2 states"),
        ("A B\n", "A B listen\n", "exactly 2 actions"),
        ("success failure", "99999999999", "from 1 to 5,000 observations"),
        ("success failure", "up up", "same name"),
        ("success failure", "cost free", "not reserved"),
        ("0.7 0.3", "0.66 0.33", "line 11: O for .* sums to 0.99,"),
        ("0.7 0.3", "0,7 0,3", "line 11: expected a number"),
        ("0.7 0.3", "1.5 -0.5", "from 0 to 1"),
        ("0.7 0.3", "0.7", "line 10: O: has 3 numbers here, and needs 4"),
        ("0.7 0.3", "1e-99999999999 1", "exponent of three digits"),
        ("O: A", "O: C", "line 10: expected one of the actions"),
        ("O: A", "O: 2", "line 10: expected one of the actions"),
        ("O: A", "O A", "line 10: expected ':'"),
        ("values: reward", "", "'values:' is missing"),
        ("start: uniform", "start exclude: *", "start sums to 0"),
        (COST_OF_B, "", "both actions have the expected reward 0"),
        (COST_OF_B, "R: B 1 1 1 1", "from 2 to 4 indices"),
        ("R: A : theta2", "R: B : theta2", "'A' is right in both states"),
    ],
)
def test_refusals(old, new, message):
    with pytest.raises(InputError, match=message):
        read_pomdp(edited(old, new))


def solver_view(content):
    """The file without comments, held to the strict spelling that pomdp-solve reads."""
    bare = re.sub("#.*", "", content)
    assert all(re.fullmatch(r"[A-Za-z][\w-]*:?|[:*]|-?\d+\.\d+", w, re.ASCII) for w in bare.split())
    file = read_pomdp(bare)
    assert file.caveats == ()
    return file.problem


@given(categoricals(), categoricals(), st.fractions("1/99", 1, max_denominator=99))
def test_an_export_reads_back_exactly(a, b, number):
    problem = Problem(a, b, number, 7 / number, number)
    content = pomdp_text(problem)
    assert read_pomdp(content).problem == problem
    for seen, exact in zip(solver_view(content).A.theta1, a.theta1, strict=False):
        assert abs(seen - exact) < 1e-19


@pytest.mark.parametrize(
    "arm",
    [
        Bernoulli("3%", "3.1%"),
        Binomial(0.2, 0.6, 3),
        Lattice({1: "1/5", 0: "2/5", -1: "2/5"}),
        Lattice({"0.5": "4/5", "-0.5": "1/5", 3: 0}, mirrored=True),
        Categorical([0.1, 0.2, 0.3, 0.4], [0.4, 0.1, 0.2, 0.3], ["T", "é\nR: * #", "a b", "a_b"]),
    ],
)
def test_solvers_get_the_same_walk(arm):
    problem = Problem(arm, Categorical([0.5, 0.5], [0.1, 0.9], ["reset", "success"]))
    content = pomdp_text(problem)
    assert read_pomdp(content).problem == problem
    seen = solver_view(content)
    assert (seen.A.law.finite, seen.B.law) == (arm.law.finite, problem.B.law)


@pytest.mark.parametrize("mirrored", [False, True])
def test_scores_keep_their_masses(mirrored):
    arm = Lattice({1: "1/5", -1: "4/5"}, mirrored=mirrored)
    seen = solver_view(pomdp_text(Problem(arm, arm))).A
    low = seen.labels.index("o-1")
    assert (seen.theta1 if mirrored else seen.theta2)[low] == Fraction(4, 5)


def test_edited_numbers_count_and_not_the_comment():
    problem = Problem(Bernoulli("2/3", 0.4), Bernoulli("1/7", 0.6), discount="1/3")
    content = re.sub("discount: .*", "discount: 0.5", pomdp_text(problem))
    file = read_pomdp(content.replace("\n0.4 0.6", "\n0.3 0.7"))
    assert (file.problem.discount, file.problem.B) == (Fraction(1, 2), problem.B)
    assert file.problem.A.theta2[0] == Fraction(3, 10)
    assert [caveat[:6] for caveat in file.caveats] == ["line 2", "line 4"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"A": keener.Normal(0, 1)}, "A: .* infinitely many"),
        ({"B": None}, "needs arm B"),
        ({"A": Lattice({2: "1/4", -3: "3/4"})}, "irrational"),
        ({"A": Binomial(0.1, 0.2, 10**9)}, "at most 1,000 trials"),
        ({"A": Bernoulli("0.5", f"0.5{'0' * 20}1")}, "too close"),
        ({"discount": f"0.{'9' * 20}"}, "read it as 1"),
        ({"c2": "1e400"}, "c2: must lie between"),
    ],
)
def test_what_cannot_be_exported(change, message, tmp_path):
    with pytest.raises(InputError, match=message):
        export(EVERYDAY.replace(**change), tmp_path / "p.pomdp")
    assert not list(tmp_path.iterdir())


def test_the_export_command(run):
    arms = "-A", "bernoulli 0.7 0.4", "-B", "bernoulli 0.2 0.6"
    assert run("export", *arms, "--prior", "0.3", "--output", "p.pomdp").status == 0
    assert keener.load("p.pomdp") == EVERYDAY
    assert "start: 0.3 0.7\n" in Path("p.pomdp").read_text(encoding="utf-8")
    assert "would overwrite" in run("export", "p.pomdp", "--output", "p.pomdp").err
    assert "end the name in .pomdp" in run("export", *arms, "--output", "p.toml").err


def test_damaged_files_are_read_or_refused():
    chance = random.Random(1)
    words = re.split(r"(\s+)", pomdp_text(EVERYDAY.replace(c1="1/3")))
    spare = [*words, "-", "reset", "include", "1e999", "²", "[", "null", "\0", ""]
    refused = 0
    for _ in range(600):
        damaged = list(words)
        for _ in range(chance.randint(1, 3)):
            damaged[chance.randrange(len(words))] = chance.choice(spare)
        try:
            read_pomdp("".join(damaged))
        except InputError:
            refused += 1
    assert 100 < refused < 600
