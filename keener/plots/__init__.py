"""Pictures, by the extra `plot`. Each function draws on `ax`, or on new axes, and returns them."""

from keener.plots.accuracy import plot_convergence, plot_errors
from keener.plots.risk import plot_risk
from keener.plots.tail import plot_tail
from keener.plots.threshold import plot_threshold

__all__ = ["plot_convergence", "plot_errors", "plot_risk", "plot_tail", "plot_threshold"]
