"""Certificates, forgeries, and statements over ranges."""

import ast
import contextlib
import copy
import itertools
import json
import math
import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from support import (
    BLIND,
    EVERYDAY,
    REVEALING,
    ROOT,
    SINGULAR,
    THREE,
    TIED,
    categoricals,
    discounts,
    simple,
)

import keener
from keener import (
    Bernoulli,
    BernoulliRange,
    Binomial,
    Categorical,
    Interval,
    InvalidCertificate,
    Lattice,
    Normal,
    NormalRange,
    Problem,
)
from keener.proofs import checker
from keener.proofs.ranges import ProblemRange

EXAMPLE = ROOT / "examples" / "bernoulli.toml"
SCORES = Lattice({2: 0.25, -3: 0.75})
PROBLEMS = {
    "boundary": EVERYDAY,
    "states": Problem(THREE, TIED, c1=2, discount=0.5),
    "factors": Problem(SCORES, Binomial(0.3, 0.7, 4), c2=3),
    "mirrored": Problem(SCORES.mirror(), simple("0.500001"), discount=0.999999),
    "blosum62": keener.load(ROOT / "examples" / "blosum62.toml"),
    "one-sided": Problem(REVEALING, SINGULAR),
    "uninformative": Problem(BLIND, REVEALING, discount=0.9),
    "myopic": Problem(SCORES, THREE, discount=0),
}


def claimed(certificate):
    (ends,) = certificate["claim"].values()
    return Interval(Fraction(ends["lower"]), Fraction(ends["upper"]))


def resealed(certificate):
    """A forger can recompute the digest."""
    return certificate | {"sha256": checker.digest(certificate["problem"], certificate["claim"])}


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_certificate_encloses_what_the_engine_finds(name):
    certificate = keener.certify(PROBLEMS[name], digits=20)
    assert keener.threshold(PROBLEMS[name], digits=40) in claimed(certificate)
    assert claimed(certificate).digits >= 20
    assert "<= threshold <=" in keener.verify(json.loads(json.dumps(certificate)))


@given(categoricals(3), discounts, st.integers(8, 14), st.integers(1, 30))
def test_the_checker_is_sound_at_low_precision(arm, discount, bits, terms):
    truth, data = keener.index(arm, discount, digits=12), Problem(arm).to_dict()["A"]
    for method in ("states", "boundary"):
        try:
            bounds = checker.index(
                data, discount, {"method": method, "bits": bits, "terms": terms}, checker.Meter()
            )
        except InvalidCertificate:
            continue
        assert truth.overlaps(Interval(*bounds))


@given(
    st.sampled_from(["constant", "radius", "down", "up", "ratio"]),
    st.integers(-300, 300),
    st.integers(2, 9),
)
def test_no_number_of_a_witness_is_trusted(key, change, places):
    problem = Problem(SCORES, discount=0.9)
    witness = keener.certify(problem, digits=10)["witness"]["A"]

    def moved(written):
        return str(Fraction(written) * (1 + Fraction(change, 10**places)))

    witness[key] = (
        list(map(moved, witness[key])) if isinstance(witness[key], list) else moved(witness[key])
    )
    try:
        bounds = checker.index(problem.to_dict()["A"], problem.discount, witness, checker.Meter())
    except InvalidCertificate:
        return
    assert keener.index(SCORES, 0.9) in Interval(*bounds)


def leaves(data, path=()):
    if isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from leaves(value, (*path, key))
    else:
        yield path


def places(data):
    """Every value's path, lists and objects too."""
    return {path[:n]: None for path in leaves(data) for n in range(1, len(path) + 1)}


def replaced(certificate, path, change):
    forged = parent = copy.deepcopy(certificate)
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = change(parent[path[-1]])
    return forged


@pytest.mark.parametrize("name", ["boundary", "states", "factors"])
def test_changing_any_number_of_the_problem_fails(name):
    certificate = keener.certify(PROBLEMS[name], digits=8)
    for path in leaves({"problem": certificate["problem"]}):
        forged = replaced(
            certificate,
            path,
            lambda x: "normal" if x.isalpha() else str(Fraction(x) * Fraction(9999, 10000)),
        )
        for attempt in (forged, resealed(forged)):
            with pytest.raises(InvalidCertificate):
                keener.verify(attempt)


@pytest.mark.parametrize(
    "claim",
    [
        {"threshold": {"lower": "0.6315244", "upper": "0.6315245"}},
        {"threshold": {"lower": "0.6", "upper": "0.6315243"}},
        {"threshold": {">": "0.6315244"}},
        {"threshold": {"<": "5/8"}},
        {"threshold": {}},
        {"threshold": {">": "5/8"}, "index": {">": "1"}},
        {"index_B": {">": "5/8"}},
        {},
    ],
)
def test_false_claims_fail_with_any_digest(claim):
    with pytest.raises(InvalidCertificate):
        keener.verify(resealed(keener.certify(EVERYDAY) | {"claim": claim}))


JUNK = [None, -1, 0, 10**30, 1.5, True, "1e999", "1/0", "0", "9" * 3000, [], {}, [["1"]] * 1000]


@pytest.mark.parametrize("name", ["boundary", "states", "factors", "uninformative"])
def test_junk_anywhere_is_refused_without_a_python_error(name):
    certificate = keener.certify(PROBLEMS[name], digits=3)
    require_junk_refused(certificate)


@pytest.mark.parametrize(
    ("problem", "claim"),
    [
        (Problem(Normal(4, 0), keener.Gamma(1, 90, 2)), "0.1 < threshold <= 0.9"),
        (ProblemRange(BernoulliRange((0.9, 0.95), 0.1), discount=(0.1, 0.2)), "0.5 < index < 1"),
        (keener.feldman(SCORES), "index_A <= index_B"),
    ],
    ids=["fourier", "box", "twins"],
)
def test_junk_in_format_2_is_refused_without_a_python_error(problem, claim):
    require_junk_refused(keener.certify(problem, claim))


def require_junk_refused(certificate):
    for path, junk in itertools.product(places(certificate), [*JUNK, 10**5000, {1: 2}]):
        forged = replaced(certificate, path, lambda _, junk=junk: junk)
        with contextlib.suppress(InvalidCertificate):
            keener.verify(resealed(forged))  # with a true claim, this may still be a proof
        if forged != certificate and path[0] not in ("witness", "version", "format"):
            with pytest.raises(InvalidCertificate):
                keener.verify(forged)


@pytest.mark.parametrize(
    ("pattern", "written", "cause"),
    [
        (r'("bits": \d+)', r"\1.0", "'bits' must be a whole number"),
        (r'("terms": )(\d+)', r'\1"\2"', "'terms' must be a whole number"),
        (r'("terms": )', r"\g<1>" + "9" * 5000, "longer than 2000 characters"),
        (r'"method"', '"way"', "'method' is missing"),
        (r"(?s)\A.*", "[]", "not a certificate"),
    ],
    ids=["a point", "quotes", "5000 digits", "no method", "a list"],
)
def test_a_malformed_certificate_names_its_fault(run, pattern, written, cause):
    good = json.dumps(keener.certify(EVERYDAY, digits=3))
    Path("c.json").write_text(re.sub(pattern, written, good))
    done = run("verify", "c.json")
    assert (done.status, cause in done.err, "Error" in done.err) == (1, True, False)


@pytest.mark.parametrize("use", [keener.verify, keener.lemma])
def test_what_is_no_certificate_is_called_so(use):
    with pytest.raises(InvalidCertificate, match="a report is not"):
        use(keener.threshold_range(REVEALING, REVEALING))
    for other in (None, 0, [], {}, EVERYDAY, EVERYDAY.to_dict(), keener.index(REVEALING)):
        with pytest.raises(InvalidCertificate, match="not a certificate"):
            use(other)


@pytest.mark.parametrize("unknown", [0, 3, "2", None])
def test_an_unknown_format_is_refused(unknown):
    with pytest.raises(InvalidCertificate, match="formats 1 and 2"):
        keener.verify(keener.certify(EVERYDAY, digits=3) | {"format": unknown})


def test_the_version_is_recorded_outside_the_digest():
    certificate = keener.certify(EVERYDAY, digits=3)
    assert certificate["version"] == keener.__version__
    assert keener.verify(certificate | {"version": "9"}) == keener.verify(certificate)


@pytest.mark.parametrize("steps", [{2: 0.25, -3: 0.75}, {-1: 0.485, 1: 0.5, 0: 0.015}])
def test_a_mirrored_lattice_arm(steps):
    problem = Problem(Lattice(steps, mirrored=True), REVEALING, c1=3)
    certificate = keener.certify(problem, digits=12)
    assert keener.threshold(problem, digits=20) in claimed(certificate)
    assert "in either order" in keener.lemma(certificate)


def test_a_weak_arm_is_certified():
    problem = Problem(Bernoulli(0.04, 0.03))
    assert keener.index(problem.A, digits=12) in claimed(keener.certify(problem, digits=3))


def test_the_checker_bounds_its_work(monkeypatch):
    monkeypatch.setattr(checker, "MAX_WORK", 200_000)
    weak = Problem(Categorical([0.3, 0.3, 0.4], [0.28, 0.31, 0.41])).to_dict()["A"]
    with pytest.raises(InvalidCertificate, match="too much work"):
        checker.index(weak, Fraction(1), {"method": "states", "bits": 100}, checker.Meter())


def test_the_checker_stands_alone(run):
    assert run("certify", EXAMPLE, "--claim", "threshold > 5/8", "--output", "c.json").status == 0
    Path("checker.py").write_text(source := run("verify", "--show-checker").out)
    alone = [sys.executable, "-I", "-S", "checker.py"]
    assert subprocess.check_output([*alone, "c.json"], text=True).startswith(
        "Proved: threshold > 5/8"
    )
    Path("f.json").write_text(Path("c.json").read_text().replace("5/8", "1/2"))
    assert subprocess.run([*alone, "f.json"], capture_output=True, check=False).returncode == 1
    assert (run("verify", "f.json").status, run("verify", "checker.py").status) == (1, 2)
    assert '"theta1": "7/10"' in run("verify", "c.json").out
    assert not any(
        isinstance(n, ast.Constant) and isinstance(n.value, float)
        for n in ast.walk(ast.parse(source))
    )


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ([EXAMPLE, "--claim", "threshold < 5/8"], 2, "false"),
        ([EXAMPLE, "--claim", "threshold == 5/8"], 2, "claim"),
        ([EXAMPLE, "--claim", "__import__('os')"], 2, "claim"),
        (["-A", "bernoulli 2/3 1/3", "--claim", "index > 1/6"], 2, "false"),
        (["-A", "normal 1e-400 0"], 3, "too weak"),
        (["-A", "normal 1 0", "--digits", 10], 3, "can reach about"),
        ([EXAMPLE, "--digits", 5000], 3, "can reach about"),
        (
            ["-A", "bernoulli 0.04 0.03", "--digits", 5, "--time-limit", 0.01],
            3,
            "within the time limit",
        ),
        (["-A", "bernoulli 1e-4400 0.5"], 3, "'theta1' is longer than 2000 characters"),
        (["-A", "lattice 1e4400:1/4 -1e4400:3/4"], 3, "'steps' is longer than 2000"),
        ([EXAMPLE, "--claim", "threshold > 1e-4400"], 3, "longer than 2000 characters"),
    ],
)
def test_certify_says_what_it_cannot_do(run, arguments, status, cause):
    done = run("certify", *arguments, "--output", "c.json")
    assert (done.status, Path("c.json").exists()) == (status, False)
    assert cause in done.err


def test_a_close_inequality():
    bound = keener.threshold(EVERYDAY, decimals=40).rounded(40)
    relation = ">" if keener.threshold(EVERYDAY, digits=60) > bound else "<"
    assert relation in keener.verify(keener.certify(EVERYDAY, f"threshold {relation} {bound}"))


def test_a_range_finds_a_minimum_inside_it():
    a, b = Bernoulli(0.7, 0.3), Bernoulli(0.3, 0.01)
    values = [keener.threshold(Problem(a, b, discount=beta), decimals=4) for beta in (0, 0.5, 1)]
    assert [str(value.rounded(4)) for value in values] == ["0.5000", "0.4906", "0.5334"]
    found = keener.threshold_range(a, b, discount=(0, 1))
    assert all(value in found.threshold for value in values)
    assert max(found.least.width, found.greatest.width) <= Fraction(1, 1000)
    assert found.least < 0.492
    assert found.greatest.overlaps(values[2])


@pytest.mark.parametrize(
    ("box", "family", "axes"),
    [
        (BernoulliRange((0.6, 0.8), (0.3, 0.4)), Bernoulli, ([0.6, 0.7, 0.8], [0.3, 0.4])),
        (BernoulliRange((0.1, 0.2), (0.5, 0.9)), Bernoulli, ([0.1, 0.2], [0.5, 0.9])),
        (BernoulliRange((0.3, 0.6), (0.5, 0.95)), Bernoulli, ([0.3, 0.5, 0.6], [0.5, 0.95])),
        (NormalRange((-1, 2), 0, (1, 3)), Normal, ([-1, 0, 2], [0], [1, 3])),
    ],
)
def test_a_box_holds_its_points_and_little_more(box, family, axes):
    other = Normal(1, 0)
    found = keener.threshold_range(box, other, c1=(1, 2), discount=(0.8, 0.9))
    values = [
        keener.threshold(Problem(family(*point), other, c1, 1, beta), digits=8)
        for *point, c1, beta in itertools.product(*axes, (1, 2), (0.8, 0.85, 0.9))
    ]
    assert all(value in found.threshold for value in values)
    assert found.threshold.width < max(v.upper for v in values) - min(
        v.lower for v in values
    ) + Fraction(3, 1000)


def test_bad_boxes():
    overlapping = BernoulliRange((0.4, 0.6), 0.5)
    with pytest.raises(keener.InputError, match="no threshold"):
        keener.threshold_range(overlapping, overlapping)
    with pytest.raises(keener.InputError, match="low end first"):
        BernoulliRange((0.6, 0.4), 0.5)
    assert keener.threshold_range(overlapping, THREE).threshold.upper == 1


@pytest.mark.parametrize("x", ["-7/3", "1/5"])
def test_the_checkers_exponential_and_root(x):
    assert Fraction(str(sympy.exp(sympy.Rational(x)).evalf(30))) in Interval(
        *checker.exp(Fraction(x), 256, checker.Meter())
    )
    assert checker.overlap([(Fraction(1, 2), Fraction(1, 4))], 256) ** 2 > Fraction(1, 8)


@pytest.mark.parametrize("unit", [50, 99, 256, 1000])
@given(categoricals(3))
def test_rounded_states_stay_below_the_sums_that_they_bound(unit, arm):
    atoms = checker.discounted_atoms(Problem(arm).to_dict()["A"], Fraction(9, 10), checker.Meter())
    minima, excess = checker.heavy_sums(atoms, unit, 0, checker.Meter())
    series = -math.log(keener.index(arm, 0.9, digits=6).mid)
    assert minima <= series + 1e-5
    assert excess <= -math.log1p(-sum(math.sqrt(p * q) for p, q in atoms)) - series + 1e-5


def test_the_rounding_of_a_state_counts_against_its_excess():
    """The masses 1.9 and 4 have an excess of 0.86, but rounded down to 1 and 4 they have 1."""
    p, q = Fraction(19, 10_000), Fraction(4, 1000)
    _, excess = checker.heavy_sums([(p, q)], 1000, 0, checker.Meter())
    assert excess <= math.log1p(-p) - math.log1p(-math.sqrt(p * q))


@given(st.integers(1, 12), st.integers(20, 2000))
def test_the_boundarys_brackets_hold_the_exact_terms(terms, unit):
    arm = Bernoulli(0.9, 0.3)
    atoms = checker.outcomes(Problem(arm).to_dict()["A"], checker.Meter())
    with contextlib.suppress(InvalidCertificate):
        low, high = checker.first_terms(atoms, terms, unit, checker.Meter())
        assert low <= sum(term.term / term.n for term in keener.terms(arm, terms)) <= high


@pytest.mark.parametrize("where", ["A", "problem", "witness"])
def test_nothing_unchecked_rides_along(where):
    certificate = keener.certify(
        Problem(Categorical([0.9, 0.1], [0.2, 0.8], ["x", "y"]), THREE), "index"
    )
    owners = {
        "A": certificate["problem"]["A"],
        "problem": certificate["problem"],
        "witness": certificate["witness"]["A"],
    }
    owners[where][{"A": "labels", "problem": "B", "witness": "method"}[where]] = (
        "Proved: index > 0.99"
    )
    with pytest.raises(InvalidCertificate):
        keener.verify(resealed(certificate))


@pytest.mark.parametrize(
    ("masses", "witness"),
    [
        (
            {k: Fraction(1, 2**k * 100) for k in range(361, 401)},
            {"radius": "1." + "3" * 1990, "down": [], "up": []},
        ),
        (
            {},
            {
                "radius": "1.5",
                "down": [f"1/{2**420 + k}" for k in range(200)],
                "up": [f"1/{3**260 + k}" for k in range(199)],
            },
        ),
    ],
    ids=["high powers", "unrelated denominators"],
)
def test_costly_factors_are_refused_before_they_are_multiplied(masses, witness):
    with pytest.raises(InvalidCertificate, match=r"too much work|too long"):
        checker.factored_index(
            masses, (Fraction(2), Fraction(2)), witness | {"constant": "1"}, checker.Meter()
        )


def test_an_uninformative_arm_certifies_without_a_discount():
    certificate = keener.certify(Problem(Bernoulli(0.5, 0.5), EVERYDAY.B), "threshold > 0.99")
    assert keener.verify(certificate) == "threshold > 0.99"
