"""Claims of every form, over single problems and boxes, and their lemmas."""

import itertools
import json
import re
import shutil
import subprocess
from fractions import Fraction
from pathlib import Path

import pytest
from support import EVERYDAY, THREE, TIED

import keener
from keener import (
    Bernoulli,
    BernoulliRange,
    InputError,
    Interval,
    InvalidCertificate,
    Normal,
    NormalRange,
    Problem,
)
from keener.proofs import checker
from keener.proofs.claims import Claim
from keener.proofs.ranges import ProblemRange

WEAK = Problem(Bernoulli("3.0%", "3.1%"), Bernoulli("2.0%", "2.2%"))
WALK = Problem(Bernoulli("2/3", "1/3"))
DIP = ProblemRange(Bernoulli(0.7, 0.3), Bernoulli(0.3, 0.01), discount=(0, 1))  # to 0.4906
BOX = ProblemRange(
    BernoulliRange((0.69, 0.71), (0.39, 0.41)), NormalRange(1, 0, (1, 1.1)), (1, 1.1), 1, (0.9, 1)
)


def forged(certificate, **changes):
    changed = certificate | changes
    return changed | {"sha256": checker.digest(changed["problem"], changed["claim"])}


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (" Threshold ", "threshold"),
        ("5/8<threshold", "threshold > 5/8"),
        ("0.851 > threshold ≥ 85%", "17/20 <= threshold < 0.851"),
        ("index≤1e-3", "index <= 1e-3"),
        ("index_B >= index_A", "index_A <= index_B"),
    ],
)
def test_claims_are_read(written, read):
    assert str(Claim.of(written)) == read


@pytest.mark.parametrize(
    "written",
    ["0 < threshold > 1", "threshold < index_B", "1 < 2", "threshold <", "index < 1 + 1", 3],
)
def test_what_is_no_claim_is_refused(written):
    with pytest.raises(InputError, match="claim"):
        Claim.of(written)


@pytest.mark.parametrize(
    ("problem", "claim"),
    [
        (EVERYDAY, "threshold > 5/8"),
        (EVERYDAY, "0.63 < threshold <= 0.632"),
        (WEAK, "threshold > 1/2"),
        (WEAK, "index_A < index_B"),
        (WALK, "1/6 <= index <= 1/6"),
        (keener.feldman(Normal(1, 0), c2=2), "threshold <= 2/3"),
        (Problem(Normal(1, 1), keener.Poisson(2, 2)), "index_A >= index_B"),
        (Problem(keener.Gamma(2, 2, 3), keener.Geometric(0.3, 0.4)), "threshold >= 1"),
        (Problem(keener.Binomial(0.5, 0.5, 1000), discount=0.5), "index > 0.4"),
        (Problem(Normal(1, 0), discount=0), "index >= 1"),
        (DIP, "threshold > 0.47"),
        (ProblemRange(BernoulliRange((0.4, 0.6), 0.5)), "0 <= index < 0.1"),
        (ProblemRange(THREE, THREE.mirror(), c1=(1, 3)), "1/4 <= threshold <= 1/2"),
    ],
)
def test_true_claims_are_proved(problem, claim):
    certificate = json.loads(json.dumps(keener.certify(problem, claim)))
    assert (keener.verify(certificate), certificate["format"]) == (claim, 2)


@pytest.mark.parametrize(
    ("problem", "claim"),
    [
        (WEAK, "0.85 < threshold < 0.8505"),
        (WEAK, "index_A >= index_B"),
        (WALK, "index < 1/6"),
        (keener.feldman(THREE), "threshold < 1/2"),
        (keener.feldman(THREE), "index_A < index_B"),
        (DIP, "threshold > 0.495"),
        (BOX, "threshold < 0.68"),
    ],
)
def test_false_claims_are_called_false(problem, claim):
    with pytest.raises(InputError, match="it is false"):
        keener.certify(problem, claim)


def test_an_equality_beyond_the_checker_is_out_of_reach():
    one_sided = keener.Categorical(["1/2", "1/4", "1/4"], ["3/5", "2/5", 0])  # V = 1/4
    with pytest.raises(keener.TooHard, match=r"equality|too close"):
        keener.certify(Problem(one_sided), "index >= 1/4", time_limit=2)


@pytest.mark.parametrize(
    ("problem", "true", "false"),
    [
        (WEAK, "threshold > 0.8", {"threshold": {">=": "0.850629"}}),
        (WEAK, "index_A < index_B", {"index_A": {">=": "index_B"}}),
        (WALK, "index >= 1/6", {"index": {">": "1/6"}}),
        (WALK, "index >= 1/6", {"index": {">": "1", ">=": "0"}}),
        (keener.feldman(THREE), "threshold <= 1/2", {"threshold": {"<": "1/2"}}),
        (DIP, "threshold > 0.47", {"threshold": {">": "0.495"}}),
        (DIP, "threshold > 0.47", {"threshold": {"<": "0.53"}}),
    ],
)
def test_the_checker_refuses_false_claims(problem, true, false):
    with pytest.raises(InvalidCertificate):
        keener.verify(forged(keener.certify(problem, true), claim=false))


def test_only_twins_pass_as_twins():
    good = keener.certify(keener.feldman(THREE), "threshold <= 1/2")
    arms = [THREE, TIED, Normal(2, 1), Normal(2, 1, 2), keener.Poisson(2, 1), Bernoulli(0.5, 0.5)]
    arms += [keener.Exponential(2, 1), keener.Gamma(2, 1, 2), keener.Binomial(0.2, 0.1, 2)]
    arms += [keener.Binomial(0.2, 0.1, 3), keener.Geometric(0.2, 0.1), Bernoulli(0.2, 0.1)]
    for a, b in [*itertools.combinations(arms, 2), (Normal(1, 1), Normal(1, 1))]:
        with pytest.raises(InvalidCertificate, match=r"not twins|no threshold"):
            keener.verify(forged(good, problem=Problem(a, b).to_dict()))


@pytest.mark.parametrize(
    "witness", [{"A": {"method": "none"}}, {"cuts": [], "pieces": [{"A": {}}]}]
)
@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        (7, "JSON object"),
        ({"-1": "5", "2": "-4"}, "negative"),
        ({"1": "1/2", "2": "1/2"}, "both signs"),
        ({"-1": "1/2", "1": "1/2"}, "no tilt"),
        ({"-1": "1/3", "-1.0": "1/3", "1": "1/3"}, "twice"),
    ],
)
def test_a_lattice_arm_is_read_even_where_no_bound_needs_it(steps, cause, witness):
    def certificate(steps):
        problem = {"A": {"family": "lattice", "steps": steps}, "c1": "1", "c2": "1"}
        unsigned = {"format": 2, "claim": {"index": {">=": "1"}}, "witness": witness}
        return forged(unsigned, problem=problem | {"discount": "0"})

    assert keener.verify(certificate({"-1000": "1/2", "1": "1/2"})) == "index >= 1"
    with pytest.raises(InvalidCertificate, match=cause):
        keener.verify(certificate(steps))


def test_the_exponentials_of_many_pieces_count_as_work(monkeypatch):
    arm = {"family": "bernoulli", "theta1": "0.9", "theta2": "0.1"}
    problem = {"A": arm, "c1": "1", "c2": "1", "discount": "0"}
    piece = {"A": {"weakest": {"method": "states", "bits": 1999}}}
    monkeypatch.setattr(checker, "MAX_WORK", 10**6)
    witness = {"cuts": ["0"] * 4, "pieces": [piece] * 5}
    with pytest.raises(InvalidCertificate, match="too much work"):
        checker.enclose(problem, "index", witness, checker.Meter())


def test_the_pieces_must_cover_the_discounts():
    good = keener.certify(DIP, "threshold > 0.47")
    cuts, pieces = good["witness"]["cuts"], good["witness"]["pieces"]
    for witness in [
        {"cuts": cuts, "pieces": pieces[:-1]},
        {"cuts": cuts[::-1], "pieces": pieces},
        {"cuts": [], "pieces": pieces[:1]},
    ]:
        with pytest.raises(InvalidCertificate):
            keener.verify(good | {"witness": witness})


@pytest.mark.parametrize(
    ("box", "family", "axes"),
    [
        (BernoulliRange((0.6, 0.8), (0.3, 0.4)), Bernoulli, ([0.6, 0.7, 0.8], [0.3, 0.4])),
        (BernoulliRange((0.1, 0.2), (0.5, 0.9)), Bernoulli, ([0.1, 0.2], [0.5, 0.9])),
        (BernoulliRange((0.3, 0.6), (0.5, 0.95)), Bernoulli, ([0.3, 0.5, 0.6], [0.5, 0.95])),
        (NormalRange((-1, 2), 0, (1, 3)), Normal, ([-1, 0, 2], [0], [1, 3])),
    ],
)
def test_a_certified_box_holds_its_points_and_little_more(box, family, axes):
    other = Bernoulli(0.8, 0.2)
    certificate = keener.certify(ProblemRange(box, other, (1, 2), (2, 3), (0.5, 0.6)))
    ends = certificate["claim"]["threshold"]
    proved = Interval(Fraction(ends["lower"]), Fraction(ends["upper"]))
    values = [
        keener.threshold(Problem(family(*point), other, c1, c2, beta), digits=6)
        for *point, c1, c2, beta in itertools.product(*axes, (1, 2), (2, 3), (0.5, 0.6))
    ]
    assert all(value in proved for value in values)
    assert proved.width < max(v.upper for v in values) - min(v.lower for v in values) + 0.02


def test_a_box_on_the_command_line(run):
    arms = "-A", "bernoulli 69%..71% 0.4", "-B", "normal 1 0 sd=1 .. 1.1"
    done = run("certify", *arms, "--discount", "0.9..1", "--claim", "threshold > 1/2")
    problem = json.loads(done.out)["problem"]
    assert problem["A"] == {"family": "bernoulli", "theta1": ["69/100", "71/100"], "theta2": "2/5"}
    assert (problem["B"]["sd"], problem["discount"]) == (["1", "11/10"], ["9/10", "1"])


@pytest.mark.parametrize(
    ("arm", "cause"),
    [
        ("poisson 1..2 3", "only bernoulli and normal"),
        ("bernoulli 0.6..0.5 0.1", "keener: A.theta1: write the low end first"),
        ("bernoulli 0.1..50% 0.9", "a range is written"),
        ("bernoulli 0...5 0.9", "a range is written"),
        ("bernoulli 0.5..1.5 0.1", "between 0 and 1"),
    ],
)
def test_bad_ranges_are_refused(run, arm, cause):
    done = run("certify", "-A", arm)
    assert (done.status, cause in done.err) == (2, True)


def test_the_digits_that_a_refusal_names_can_be_had():
    with pytest.raises(keener.TooHard, match="can reach about") as refusal:
        keener.certify(WEAK, digits=5, time_limit=1)
    (digits,) = re.findall(r"about (\d+) digits", str(refusal.value))
    assert keener.verify(keener.certify(WEAK, digits=digits, time_limit=2))


LEMMAS = {
    "long numbers": (EVERYDAY, None, 120),
    "states": (Problem(THREE, TIED, c1=2, discount=0.5), None, 12),
    "factors": (Problem(keener.Lattice({2: 0.25, -3: 0.75}), Normal(1, 1)), "index_A>index_B", 1),
    "counts": (Problem(keener.Binomial(0.3, 0.31, 500), keener.Geometric(0.3, 0.4)), None, 1),
    "waits": (Problem(keener.Exponential(1, 2), keener.Gamma(1, 2, 2.5)), None, 1),
    "poisson": (Problem(keener.Poisson(3, 4)), "index > 1e-2", 1),
    "twins": (keener.feldman(THREE), "threshold <= 1/2", 1),
    "box": (BOX, "0.5 < threshold < 0.72", 1),
    "blackwell": (ProblemRange(WEAK.A, WEAK.B, discount=(0, 1)), "threshold >= 1/2", 1),
    "rules": (ProblemRange(WEAK.A, Bernoulli(0.5, 0.51), discount=(0, 1)), "index_A<=index_B", 1),
}


@pytest.mark.parametrize("name", LEMMAS)
def test_a_lemma_compiles_within_its_margins(name, tmp_path):
    problem, claim, digits = LEMMAS[name]
    document = keener.lemma(keener.certify(problem, claim, digits=digits))
    assert f"version~{keener.__version__}" in document
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    (tmp_path / "lemma.tex").write_text(document, encoding="ascii")
    for _ in range(2):
        command = ["pdflatex", "-halt-on-error", "-draftmode", "lemma.tex"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    log = Path(tmp_path, "lemma.log").read_text(encoding="latin-1")
    assert not re.search("Overfull|undefined", log)


def test_a_lemma_argues_once_and_its_printed_bounds_give_the_claim():
    document = keener.lemma(keener.certify(WEAK, "threshold > 0.8504"))
    assert document.count("Poisson summation") == 1
    assert r"\xi^* > {0.8504}" in document
    (_, most_a), (least_b, _) = (
        map(Fraction, ends)
        for ends in re.findall(r"\{([\d.]+)\} \\le V_. \\le \{([\d.]+)", document)
    )
    assert least_b / (most_a + least_b) > Fraction("0.8504")


def test_digits_beside_an_inequality_are_said_to_have_no_effect(run):
    words = "certify", "-A", "bernoulli 0.7 0.4", "--digits", "5", "--claim"
    status, out, err = run(*words, "index > 0.1")
    assert status == 0 and "--digits has no effect" in err
    assert keener.verify(json.loads(out)) == "index > 0.1"
    assert run(*words, "index")[2] == ""


def test_a_negative_binomial_arm_is_refused_by_name(tmp_path):
    problem = Problem(keener.NegativeBinomial(0.03, 0.031, 2.5))
    with pytest.raises(keener.InputError, match="not negbin ones"):
        keener.certify(problem)
    with pytest.raises(keener.InputError, match="not negbin ones"):
        keener.write_coq(problem, tmp_path)
