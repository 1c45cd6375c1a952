"""The estimated seconds for one sample of an arm's transform."""

from ..arms.arm import ArmLaw
from ..control.prices import Price


def seconds_in_doubles(arm: ArmLaw) -> float:
    """For β·φ alone, without its logarithm."""
    if arm.is_listed:
        return arm.transform_terms * Price.pair_in_doubles_step / 2
    if parts := arm.factors or arm.choices:
        return sum(seconds_in_doubles(part) for part, _ in parts) + Price.formula_sample
    return Price.formula_sample if arm.counts or arm.cgf() else seconds_in_balls(arm)


def equivalent_steps(arm: ArmLaw) -> float:
    """The steps of a finite arm whose samples in doubles take as long."""
    return 2 * seconds_in_doubles(arm) / Price.pair_in_doubles_step


def seconds_in_balls(arm: ArmLaw) -> float:
    """For one sample by itself, with its logarithm."""
    return Price.pair_in_balls / 2 + arm.transform_terms * Price.transform_term


def seconds_in_a_row_of_balls(arm: ArmLaw) -> float:
    """For one sample among its neighbours, with its logarithm."""
    if not arm.is_listed:
        return seconds_in_balls(arm)
    return (Price.pair_in_balls + arm.transform_terms * Price.pair_in_balls_step) / 2
