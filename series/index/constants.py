"""The index under its other names: Siegmund's ν, and Karlin and Altschul's λ, H and K."""

from keener.exact.numbers.balls import ball, precision
from keener.exact.numbers.interval import UNIT, Interval

from ..arms.listed import Scores


def overshoot(index: Interval, information: Interval) -> Interval:
    """ν = W/KL(P‖Q)."""
    return index / information & UNIT


def score_rate(scores: Scores, bits: int) -> Interval:
    """λ = log r for each unit of score."""
    with precision(bits):
        return Interval.of(scores.arm.law.spacing() / ball(scores.unit))


def karlin_altschul(scores: Scores, index: Interval, information: Interval, bits: int) -> Interval:
    """K = W²·log r/((1 − 1/r)·H), where H is the information of the scores."""
    with precision(bits):
        spacing = scores.arm.law.spacing()
        span_factor = Interval.of(spacing / -(-spacing).expm1())
    return index * index * span_factor / information
