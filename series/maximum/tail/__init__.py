"""P(M > x) for the maximum M of any walk, and its percentiles; see docs/methods/tail.md."""

from .questions import Answers, percentiles, tail

__all__ = ["Answers", "percentiles", "tail"]
