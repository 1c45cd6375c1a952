"""Experiments whose Sₙ is a linear function of one count Kₙ; see docs/methods/counts.md."""
