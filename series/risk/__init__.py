"""The expected pulls of a threshold rule; see docs/methods/risk.md."""
