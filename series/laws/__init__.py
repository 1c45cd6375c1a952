"""The laws of steps: sums of independent pieces."""
