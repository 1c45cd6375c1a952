"""Rationals only: step laws, lattices, convolution and closed forms."""
