"""The seconds that each operation takes. They order methods and choose sizes, and enter no bound.

A method's `cost` counts its operations and prices them here. To fit the prices to a machine:

    python benchmarks/fit_costs.py --write
"""

import math

IMPORT_SECONDS = {None: 0.0, "numpy": 0.08, "sympy": 0.3}


class Price:
    """Where operations are on balls, the price is for short ones, and `length` scales it."""

    # roots: a pair of roots in one sweep of the search; more sweeps for each bit of a coefficient
    root_pair = 5.1e-07
    root_pair_coefficient_bit = 8.8e-08
    # walk: a step of a walk with two outcomes, or with a window of counts
    two_outcome_step = 5e-07
    two_outcome_step_bit = 2.3e-10
    count_step = 1.9e-05
    count_step_value = 2.2e-07
    count_step_bit = 2.9e-08
    # chunks: applying one to the balls, and a step of its integers
    chunk = 1.7e-05
    chunk_step = 8e-07
    chunk_step_bit = 7.5e-11
    # blocks: fitting a ring, for each unit of K; a node, and a cone at it
    ring_piece = 0.0003
    cone_node = 1.5e-05
    cone = 5e-06
    # normal and gamma arms
    erfc_term = 1.1e-05
    erfc_term_bit = 1.5e-08
    zeta_term = 3.1e-05
    zeta_term_bit = 2.8e-08
    lambert_value = 1.3e-05
    # the contour: a node, a term of φ and a kernel at it, and a term of a subtracted power of φ
    contour_node = 3.6e-05
    contour_node_term = 4.6e-06
    contour_node_kernel = 2.7e-06
    subtracted_term = 3.4e-05
    # product: a point of the circle, and a value of the lattice in one of Newton's steps
    factor_node = 8e-08
    factor_value = 1e-06
    factor_value_bit = 8e-09
    # the tail from those factors: a bit of a coefficient in a product
    overshoot_bit = 2.2e-08
    # the tail on a lattice: a node of the circle, a kernel at a node, and a ladder height
    circle_node = 1.2e-05
    kernel_value = 1.5e-06
    ladder_height = 0.0002
    # the tail: a product in the exponential of the phases' matrix, or in Erlang's formula
    matrix_product = 4e-06
    erlang_product = 1.6e-07
    # a term of that formula, in its set-up
    erlang_term = 6e-06
    # the tail's trapezoid sums: two kinds of node, and a node's share in the sum for one point
    trapezoid_inner_node = 3.5e-05
    trapezoid_outer_node = 5e-05
    trapezoid_node_point = 3e-07
    # the part of those that goes on a term of a factor in the convolution
    convolution_term = 1e-05
    # types: a length of the walk, a type that is weighed or paired, and one that is scanned
    type_length = 4.1e-05
    type_weighed = 3.9e-07
    type_scanned = 1.2e-08
    # sandwich: the first small runs, and a pair of frequencies foreseen before them
    sandwich_start = 0.011
    sandwich_start_step = 0.00053
    foreseen_pair = 9.9e-09
    foreseen_pair_step = 1.3e-09
    # a round of the sandwich: a pair of frequencies in doubles, or in balls
    pair_in_doubles = 3.4e-08
    pair_in_doubles_step = 4.6e-10
    pair_in_balls = 9.7e-06
    pair_in_balls_step = 3.1e-07
    # a sample in doubles of a family with a formula
    formula_sample = 5e-08
    # direct: a term, and a state of the law of Sₙ in each of its three forms
    exact_term = 0.00013
    lattice_state = 5e-06
    line_state = 2e-07
    sparse_state = 4.5e-07
    sparse_state_step = 1.7e-07
    # a term of φ(s), for fourier and for a bisection of squeeze
    transform_term = 1.9e-06
    transform_term_bit = 2.7e-09
    bisection_term = 8.7e-06
    # the risk: an atom of a renewal measure, a node of the normal integrals, a linear solve
    renewal_atom = 1.8e-06
    renewal_atom_query = 4e-07
    renewal_atom_step = 1.5e-07
    renewal_atom_bit = 2.5e-09
    inner_node = 6.3e-07
    outer_node = 4.3e-05
    outer_node_query = 5.5e-06
    elimination = 2.3e-08
    # rows: a row, a weight of its kernel, a product, and an atom in the set-up and in a query
    row = 8e-06
    row_weight = 3e-05
    row_product = 1.5e-10
    row_atom = 1.3e-07
    row_atom_query = 3e-08
    # beside an exponential arm: an atom in a query, and a product in the table of its maximum
    row_atom_horner = 1.2e-07
    delay_product = 3e-07
    # the risk from the transforms: its tables, and a frequency in the set-up and in a query
    transform_start = 0.005
    transform_frequency = 8e-07
    transform_frequency_query = 6e-09
    # Thompson sampling: a node, a term of φ at it, and its share in the sum of one prior
    thompson_node = 3e-05
    thompson_node_bit = 1e-07
    thompson_node_term = 2.5e-06
    thompson_node_prior = 2e-06


def length(bits: int) -> float:
    """How many times as long a product of balls takes at `bits` as at a few."""
    return 1 + math.pow(bits / 1000, 1.55)


def size(count: int) -> float:
    """A count as a float, where a huge one is as bad as any larger."""
    return float(min(count, 10**30))
