"""Drawing enclosures so that a picture claims no more than they prove."""

import contextlib
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from keener.exact.numbers.errors import InputError, optional_package
from keener.exact.numbers.interval import Undecided
from keener.results.enclosure import Enclosure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BLUE, ORANGE, GREY = "#1f5fa8", "#d9730d", "#666666"
FURTHER_COLOURS = ORANGE, "#1b8a5a", "#a8327d", "#7a5c1e", "#2aa5c4", "#222222"
GUIDE: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 1}
LEAST, MOST = Fraction(1, 10**300), Fraction(10**300)  # that an axis can show

_LINE_WIDTH = 0.005  # as a share of an axis: a narrower enclosure is hidden under its line


def axes(ax: "Axes | None", xlabel: str, ylabel: str) -> "Axes":
    if ax is None:
        pyplot = optional_package("matplotlib.pyplot", "a picture")
        _, ax = pyplot.subplots(figsize=(6.4, 3.8), layout="constrained")
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def require_drawable(number: Fraction, what: str) -> None:
    if number and not LEAST < abs(number) < MOST:
        raise InputError(f"{what} is beyond what an axis can show")


def band(
    ax: "Axes",
    xs: Sequence[float],
    values: Sequence[Enclosure],
    colour: str,
    label: str | None = None,
    joined: bool = True,
    last_apart: bool = False,
) -> None:
    """The enclosures as a band, or as bars if not `joined`, with a line where they are narrow."""
    lower, upper = zip(*(value.to_floats() for value in values), strict=True)
    finite = [end for end in lower + upper if math.isfinite(end)]
    thin = _LINE_WIDTH * (max(lower) - min(lower)) if max(lower) < math.inf else 0.0
    middles = [
        (a + b) / 2 if b - a <= thin else math.nan for a, b in zip(lower, upper, strict=True)
    ]
    tops = [min(end, 2 * max(finite, default=1)) for end in upper]

    def draw(part: slice, joined: bool, label: str | None) -> None:
        if joined:
            ax.fill_between(
                xs[part], lower[part], tops[part], color=colour, alpha=0.25, linewidth=0
            )
        else:
            ax.vlines(xs[part], lower[part], tops[part], color=colour, alpha=0.4, linewidth=3)
        ax.plot(xs[part], middles[part], "-" if joined else ".", color=colour, label=label)

    draw(slice(-1 if last_apart else None), joined, label)
    if last_apart:
        draw(slice(-1, None), False, None)
    if math.inf in upper:
        unbounded = [x for x, end in zip(xs, upper, strict=True) if end == math.inf]
        ax.scatter(unbounded, [max(tops)] * len(unbounded), color=colour, marker="^", s=12)


def mark_threshold(ax: "Axes", threshold: Enclosure) -> None:
    """A line with correctly rounded digits, or else a strip between the ends."""
    for digits in (4, 3) if threshold.width <= _LINE_WIDTH else ():
        with contextlib.suppress(Undecided):
            ax.axvline(float(threshold.mid), label=f"ξ* ≈ {threshold:.{digits}g}", **GUIDE)
            return
    lower, upper = threshold.to_text(1)
    label = f"ξ* in [{lower}, {upper}]"
    ax.axvspan(*threshold.to_floats(), color=GREY, alpha=0.2, label=label)
