"""Ladder epochs and heights, and the constants made of them."""
