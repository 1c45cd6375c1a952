import math
from fractions import Fraction

import pytest
from support import ARMS, BLIND, REVEALING, assert_agree, simple

import keener
from keener import Binomial, Categorical, Lattice


@pytest.mark.parametrize(
    "arm", [*ARMS, simple("2/3"), REVEALING, Binomial(0.7, 0.3, 4)], ids=lambda arm: arm.family
)
@pytest.mark.parametrize("discount", [1, 0.8])
def test_the_index_is_one_over_a_product_of_epochs(arm, discount):
    epochs, index = keener.ladder(arm, discount, digits=15), keener.index(arm, discount, digits=15)
    assert_agree(1 / (epochs.up_strict * epochs.down_weak), index, Fraction(1, 10**14))
    assert_agree(1 / (epochs.up_weak * epochs.down_strict), index, Fraction(1, 10**14))


def test_epochs_against_the_stopped_walk():
    arm, discount = Categorical([2, 3, 1, 1], [1, 3, 3, 0], normalize=True), Fraction(1, 10)
    stopping = {
        "up_strict": (0, lambda ratio: ratio > 1),
        "up_weak": (0, lambda ratio: ratio >= 1),
        "down_strict": (1, lambda ratio: ratio < 1),
        "down_weak": (1, lambda ratio: ratio <= 1),
    }
    for name, (state, stops) in stopping.items():
        paths, total = [(Fraction(1), Fraction(1))], Fraction(0)
        for n in range(8):
            total += discount**n * sum(mass for _, mass in paths)
            paths = [
                (r * a.ratio, m * a[state])
                for r, m in paths
                for a in arm.law.finite.atoms
                if not stops(r * a.ratio)
            ]
        expected = keener.Interval(total, total + 2 * discount**8)
        assert_agree(keener.ladder(arm, discount)[name], expected, Fraction(1, 10**7))


def test_an_uninformative_arm_never_leaves_zero():
    assert list(keener.ladder(BLIND).values()) == [math.inf, 1, math.inf, 1]
    assert list(keener.ladder(BLIND, 0.9).values()) == [10, 1, 10, 1]


def test_many_outcomes_get_a_few_digits():
    arm = Categorical(range(1, 11), [7, 3, 11, 13, 17, 2, 5, 19, 23, 29], normalize=True)
    epochs = keener.ladder(arm, digits=4)
    assert_agree(
        1 / (epochs.up_strict * epochs.down_weak), keener.index(arm, digits=8), Fraction(1, 10**4)
    )


def test_ladder_heights_of_the_simple_walk():
    laws = keener.ladder_heights(simple("2/3"), count=4, digits=20)
    expected = {"up[1]": 1, "down[1]": "1/2", "up_renewal[3]": 1, "down_renewal[3]": "1/8"}
    for name, value in expected.items():
        assert_agree(laws[name], value, Fraction(1, 10**20))
    assert keener.ladder_heights(REVEALING, count=2)["up_renewal[1]"] == 0


def test_ladder_heights_obey_walds_identities():
    arm = Lattice({2: 0.25, -3: 0.75})
    laws, epochs = keener.ladder_heights(arm, digits=20), keener.ladder(arm, digits=20)
    mean_height = (laws["up[1]"] + 2 * laws["up[2]"]) * laws.spacing
    assert_agree(mean_height, keener.constants(arm).kl_12 * epochs.up_strict, Fraction(1, 10**18))
    assert_agree(
        1 - sum(laws[f"down[{j}]"] for j in (1, 2, 3)), 1 / epochs.up_weak, Fraction(1, 10**18)
    )
