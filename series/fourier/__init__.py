"""β·φ(1/2 + it) on a grid of frequencies, with proved errors; see docs/methods/sampling.md.

`sampler` loads numpy. `prices` does not, so that a method can be priced before it is chosen.
"""
