"""The estimated seconds for one sample of a walk's transform."""

from ..arms.arm import ArmLaw
from ..arms.continuous import GammaWalk, NormalWalk
from ..arms.counts import BinomialWalk, GeometricWalk, PoissonWalk
from ..arms.listed import AtomicArm
from ..arms.smoothed import SmoothedArm
from ..control.prices import Price


def seconds_in_doubles(arm: ArmLaw) -> float:
    """For β·φ alone, without its logarithm."""
    match arm:
        case AtomicArm():
            return arm.transform_terms * Price.pair_in_doubles_step / 2
        case SmoothedArm():
            return seconds_in_doubles(arm.plain) + Price.formula_sample
        case BinomialWalk() | GeometricWalk() | PoissonWalk() | NormalWalk() | GammaWalk():
            return Price.formula_sample
    return seconds_in_balls(arm)


def equivalent_steps(arm: ArmLaw) -> float:
    """The steps of a finite walk whose samples in doubles take as long."""
    return 2 * seconds_in_doubles(arm) / Price.pair_in_doubles_step


def seconds_in_balls(arm: ArmLaw) -> float:
    """For one sample by itself, with its logarithm."""
    return Price.pair_in_balls / 2 + arm.transform_terms * Price.transform_term


def seconds_in_a_row_of_balls(arm: ArmLaw) -> float:
    """For one sample among its neighbours, with its logarithm."""
    if not isinstance(arm, AtomicArm):
        return seconds_in_balls(arm)
    return (Price.pair_in_balls + arm.transform_terms * Price.pair_in_balls_step) / 2
