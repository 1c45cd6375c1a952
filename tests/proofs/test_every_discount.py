"""The checker's rules for two arms: Blackwell's order, the slope at 0, and scaled indices."""

import itertools
import json
import random
from fractions import Fraction

import pytest

import keener
from keener import (
    Bernoulli,
    BernoulliRange,
    Binomial,
    Categorical,
    InputError,
    InvalidCertificate,
    Normal,
    NormalRange,
    ProblemRange,
)
from keener.proofs import checker
from keener.proofs.boxes import box_as_checked
from keener.proofs.claims import Claim

BELOW = "index_A <= index_B"
WEAK = Bernoulli(0.031, 0.030)
LESS_WEAK = Bernoulli(0.032, 0.030)
EVEN = Bernoulli(0.5, 0.51)  # its index is above that of WEAK, but not by Blackwell's order
STRONG = Bernoulli(0.9, 0.1)
BLIND = Bernoulli(0.5, 0.5)

STATES = {"method": "states", "bits": 20}
BLACKWELL = {"rule": "blackwell", "smaller": "A"}
SLOPE = {"rule": "slope", "smaller": "A", "A": {"strongest": [STATES]}}
SCALED = {"rule": "scaled", "A": {"strongest": [STATES]}, "B": {"weakest": STATES}}


def box(a, b, discount=(0, 1), **costs):
    return ProblemRange(a, b, discount=discount, **costs)


def by_one_piece(piece, problem, claim=BELOW):
    """A certificate as a forger would write it."""
    claim = Claim.of(claim)
    data = box_as_checked(problem, claim.arms)
    return {
        "format": 2,
        "problem": data,
        "claim": claim.as_checked(),
        "witness": {"cuts": [], "pieces": [piece]},
        "sha256": checker.digest(data, claim.as_checked()),
    }


@pytest.mark.parametrize(
    ("problem", "claim", "first_rule"),
    [
        (box(WEAK, LESS_WEAK), BELOW, "blackwell"),
        (box(LESS_WEAK.mirror(), WEAK), "index_A >= index_B", "blackwell"),
        (box(WEAK, Binomial(0.031, 0.03, 2), c1=(1, 2)), "threshold >= 1/3", "blackwell"),
        (box(BernoulliRange((0.029, 0.031), 0.03), EVEN, (0, 0.9)), BELOW, "slope"),
        (box(NormalRange((-1, 1), 0), NormalRange(2, 0, (1, 2))), BELOW, "blackwell"),
        (box(BLIND, BernoulliRange((0.4, 0.6), 0.5)), BELOW, "blackwell"),
        (box(WEAK, EVEN), BELOW, "slope"),
        (box(EVEN, WEAK, c2=3), "threshold <= 3/4", "slope"),
        (box(Normal(1, 0), STRONG), BELOW, "slope"),
        (box(WEAK, LESS_WEAK, (0.1, 0.99)), "index_A < index_B", "scaled"),
        (box(WEAK, LESS_WEAK, (0, 0.9)), "0.499 < threshold < 0.51", "scaled"),
    ],
)
def test_true_claims_are_proved_in_few_pieces(problem, claim, first_rule):
    certificate = json.loads(json.dumps(keener.certify(problem, claim)))
    pieces = certificate["witness"]["pieces"]
    assert keener.verify(certificate) == claim
    assert pieces[0]["rule"] == first_rule
    assert len(pieces) < 60


@pytest.mark.parametrize(
    ("problem", "claim", "discount"),
    [
        (box(LESS_WEAK, WEAK), BELOW, "1"),
        (box(Bernoulli(0.7, 0.3), Bernoulli(0.3, 0.01)), BELOW, "0.5"),
        (box(WEAK, LESS_WEAK), "index_A < index_B", "0"),
        (box(WEAK, LESS_WEAK), "threshold > 1/2", "0"),
        (box(WEAK, LESS_WEAK, c1=(1, 2)), "threshold >= 1/2", "0"),
    ],
)
def test_a_false_claim_is_told_where_it_fails(problem, claim, discount):
    with pytest.raises(InputError, match=f"it is false.* with the discount {discount}$"):
        keener.certify(problem, claim)


def test_a_tie_that_no_rule_passes_is_named():
    with pytest.raises(keener.TooHard, match="Start the discounts above 0"):
        keener.certify(box(BernoulliRange((0.5, 0.6), 0.5), Normal(3, 0), (0, 0.1)), BELOW)


def test_an_arm_with_its_own_discount_is_refused():
    with pytest.raises(InputError, match="discount"):
        box(WEAK.with_own_discount(0.5), LESS_WEAK)


def test_coq_refuses_every_discount(run):
    arms = "-A", "bernoulli 2/3 1/3", "-B", "bernoulli 4/5 1/5"
    done = run("certify", *arms, "--discount", "0..1", "--claim", BELOW, "--coq", "proof")
    assert (done.status, "not about a range" in done.err) == (2, True)


HALF = (0, 0.5)
TWO_SIDED = BernoulliRange((0.01, 0.55), 0.5)  # only its second strongest corner is strong
TWO_CORNERS = SLOPE | {"A": {"strongest": [STATES, STATES]}}
MEETING = BernoulliRange((0.05, 0.95), 0.1)


@pytest.mark.parametrize(
    ("piece", "problem", "claim", "cause"),
    [
        # With discounted masses the slope of B would be 0.6, and this would pass.
        (SLOPE, box(Bernoulli(0.7, 0.4), Bernoulli(0.6, 0.4), HALF), BELOW, "fails"),
        (SLOPE | {"slope": "1"}, box(STRONG, WEAK, HALF), BELOW, "fails"),
        (SLOPE | {"A": {}}, box(WEAK, STRONG, HALF), BELOW, "fails"),
        (SLOPE, box(WEAK, STRONG, (0.1, 0.5)), BELOW, "from 0"),
        (SLOPE, box(WEAK, STRONG), BELOW, "below 1"),
        (SCALED, box(WEAK, STRONG, (0.5, 1)), BELOW, "below 1"),
        # True at the high end, and false at the low one.
        (SCALED, box(WEAK, STRONG, (0.1, 0.5)), "threshold > 0.55", "does not follow"),
        (SCALED, box(STRONG, WEAK, (0.1, 0.5)), "threshold > 0.45", "does not follow"),
        # Nothing strict follows from a tie.
        (BLACKWELL, box(WEAK, LESS_WEAK), "index_A < index_B", "does not follow"),
        (BLACKWELL, box(WEAK, LESS_WEAK), "threshold > 1/2", "does not follow"),
        (SLOPE, box(WEAK, STRONG, HALF), "index_A < index_B", "does not follow"),
        (SCALED, box(BLIND, STRONG, HALF), "index_A < index_B", "does not follow"),
        # The order is the other one.
        (BLACKWELL, box(WEAK, LESS_WEAK), "index_A >= index_B", "does not follow"),
        (BLACKWELL, box(LESS_WEAK, WEAK), BELOW, "fails"),
        (BLACKWELL, box(Normal(-2, 0), Normal(3, 0, 2)), BELOW, "fails"),
        # Each strongest corner of A counts, and the weakest of B.
        (BLACKWELL, box(TWO_SIDED, Bernoulli(0.7, 0.3)), BELOW, "fails"),
        (TWO_CORNERS, box(TWO_SIDED, Bernoulli(0.7, 0.3), (0, 0.1)), BELOW, "fails"),
        (BLACKWELL, box(WEAK, MEETING), BELOW, "fails"),
        (SLOPE, box(WEAK, MEETING, HALF), BELOW, "fails"),
        (BLACKWELL, box(Normal(1, 0), NormalRange(2, 0, (1, 3))), BELOW, "fails"),
        # These arms list no two laws.
        (BLACKWELL, box(WEAK, keener.Geometric(0.9, 0.1)), BELOW, "does not serve"),
        (BLACKWELL, box(Normal(1, 0), STRONG), BELOW, "does not serve"),
        (SLOPE, box(WEAK, keener.Lattice({1: 0.1, -1: 0.9}), HALF), BELOW, "does not serve"),
        # The threshold must exist, and the costs are taken at their worst.
        (BLACKWELL, box(BLIND, MEETING), "threshold >= 1/2", "no threshold"),
        (BLACKWELL, box(WEAK, LESS_WEAK, c1=(1, 2)), "threshold >= 1/2", "does not follow"),
        (BLACKWELL, box(WEAK, LESS_WEAK, c2=(1, 2)), "threshold >= 2/3", "does not follow"),
        # A rule says nothing of one index.
        (SCALED, box(BLIND, STRONG, HALF), "index >= 1", "no single index"),
        (BLACKWELL, box(WEAK, LESS_WEAK), "index_B >= 1", "no single index"),
        (BLACKWELL | {"rule": ["slope"]}, box(WEAK, LESS_WEAK), BELOW, "'rule' must be"),
        (BLACKWELL | {"smaller": "c1"}, box(WEAK, LESS_WEAK), BELOW, "'smaller' must be"),
    ],
)
def test_forgeries_are_refused(piece, problem, claim, cause):
    with pytest.raises(InvalidCertificate, match=cause):
        keener.verify(by_one_piece(piece, problem, claim))


def test_the_checker_takes_no_discount_for_one_arm():
    certificate = by_one_piece(BLACKWELL, box(WEAK, LESS_WEAK))
    assert keener.verify(certificate) == BELOW
    certificate["problem"]["A"]["own_discount"] = "0"
    certificate["sha256"] = checker.digest(certificate["problem"], certificate["claim"])
    with pytest.raises(InvalidCertificate, match="must have the keys"):
        keener.verify(certificate)


def test_what_a_rule_accepts_agrees_with_the_engine():
    draw = random.Random(1).choices

    def law():
        cuts = [0, *sorted(draw(range(7), k=2)), 6]  # masses of 0 are common
        return [Fraction(high - low, 6) for low, high in itertools.pairwise(cuts)]

    arms = [Categorical(law(), law()) for _ in range(10)]
    rough = {"method": "states", "bits": 10}
    pieces = [BLACKWELL, SLOPE | {"A": {"strongest": [rough]}}]
    accepted = []
    for (a, b), piece in itertools.product(itertools.permutations(arms, 2), pieces):
        try:
            keener.verify(by_one_piece(piece, box(a, b, HALF)))
        except InvalidCertificate:
            continue
        accepted.append(piece["rule"])
        for discount in (0.01, 0.5):
            below, above = (keener.index(arm, discount=discount, digits=8) for arm in (a, b))
            assert below.lower <= above.upper
    assert min(map(accepted.count, ["blackwell", "slope"])) >= 10


def test_a_lemma_argues_each_rule_that_it_uses():
    document = keener.lemma(keener.certify(box(EVEN, WEAK), "threshold <= 1/2"))
    assert document.count(r"\emph{Scaling.}") == document.count(r"\emph{The slope at $0$.}") == 1
    assert r"$V_B \le V_A$, since $V_B \le (1 - b)(1 + bs)$" in document
    assert "with $s = {0.01}$" in document
    assert "at most $c_2/(c_1 + c_2)$" in document
    assert r"\le U_A \le" in document
    assert "Blackwell" not in document
    document = keener.lemma(keener.certify(box(Normal(1, 0), Normal(0, 2)), BELOW))
    assert "at most as large for $A$ as for $B$" in document
    assert "@" not in document
    assert "strongest" not in document
    document = keener.lemma(by_one_piece(BLACKWELL, box(TWO_SIDED, Bernoulli(1, 0))))
    assert "holds for each strongest case of $A$ against the weakest of $B$" in document
