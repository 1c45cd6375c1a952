"""Outcomes as rewards. Every rule earns what knowing the state would earn, less its risk."""

from fractions import Fraction
from typing import NamedTuple, TypeAlias

from keener.exact.numbers import decimals
from keener.exact.numbers.errors import InputError, located
from keener.model.experiment import Experiment
from keener.series.bandit import Discounts

ByState: TypeAlias = tuple[Fraction, Fraction]


class Rewards(NamedTuple):
    """The costs that the arms' mean outcomes imply. The proof is in docs/methods/discounts.md."""

    means: dict[str, ByState]
    better: tuple[str, str]  # the arm to pull under θ1, and under θ2
    costs: ByState  # of a pull of the other arm
    best_totals: ByState | None  # of pulling the better arm for ever, under a discount

    @classmethod
    def of(cls, a: Experiment, b: Experiment, discounts: Discounts) -> "Rewards":
        if discounts.count(Fraction(1)) == 1:
            raise InputError(
                "rewards: one arm's discount is 1, so its total has no limit; discount both arms"
            )
        means = {"A": _means(a, "A"), "B": _means(b, "B")}
        # With no discount at all, the arms are compared pull for pull.
        shares = {name: 1 - beta or 1 for name, beta in zip(means, discounts, strict=True)}
        totals = {name: [mean / shares[name] for mean in means[name]] for name in means}
        leads = [x - y for x, y in zip(totals["A"], totals["B"], strict=True)]
        if leads[0] * leads[1] >= 0:
            raise InputError(
                f"rewards: {'A' if sum(leads) >= 0 else 'B'} earns at least as much as the other "
                f"arm in both states, so always pull it; for one pull, {_means_text(means)}"
            )
        first, second = ("A", "B") if leads[0] > 0 else ("B", "A")
        costs = shares[second] * abs(leads[0]), shares[first] * abs(leads[1])
        best_totals = None if min(discounts) == 1 else (totals[first][0], totals[second][1])
        return cls(means, (first, second), costs, best_totals)

    def described(self) -> list[str]:
        first, second = self.better
        c1, c2 = map(decimals.shortest, self.costs)
        return [
            f"the outcome is the reward: {_means_text(self.means)}",
            f"so pulling {second} under θ1 costs c1 = {c1}, and {first} under θ2 costs c2 = {c2}",
        ]


def _means(arm: Experiment, name: str) -> ByState:
    with located(f"rewards: the outcome of {name} must be a number; "):
        first, second = arm.means()
        if first is None or second is None:
            raise InputError(
                "it needs an exact rational mean in each state, or else give c1 and c2"
            )
    return first, second


def _means_text(means: dict[str, ByState]) -> str:
    return ", and ".join(
        f"{name} pays {decimals.shortest(first)} under θ1 and {decimals.shortest(second)} under θ2"
        for name, (first, second) in means.items()
    )
