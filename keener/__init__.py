"""Certified intervals for Keener's two-armed bandit and for Spitzer series.

>>> import keener
>>> problem = keener.Problem(keener.Bernoulli(0.7, 0.4), keener.Bernoulli(0.2, 0.6))
>>> keener.threshold(problem, decimals=10).rounded(10)
Decimal('0.6315243046')
"""

from exact.errors import InputError
from keener.aliases import constants, feldman, power_one_test
from keener.cases.checks import check
from keener.cases.hard import hard_cases
from keener.cases.judgement import Judgement
from keener.cases.routines import assert_accurate, check_function
from keener.cases.sheet import grid
from keener.cases.tables import Table, table
from keener.decisions import Decision, decide
from keener.exact_terms import sum_law, terms, tilt
from keener.files import load
from keener.finite_horizon import horizon
from keener.heights import ladder_heights
from keener.ladders import ladder
from keener.plots import plot_convergence, plot_errors, plot_risk, plot_threshold
from keener.problem import Problem
from keener.proofs.certificates import TooHard, certify, verify
from keener.proofs.checker import Invalid as InvalidCertificate
from keener.proofs.lemma import lemma
from keener.proofs.ranges import BernoulliRange, NormalRange, threshold_range
from keener.refine import OutOfReach
from keener.report import Report
from keener.risks import risk, risk_curve
from keener.threshold_jumps import jumps
from keener.thresholds import index, smoothing_bound, solve, threshold
from series.enclosure import Enclosure
from series.families import Experiment
from series.families.categorical import Bernoulli, Categorical
from series.families.continuous import Exponential, Gamma, Normal
from series.families.counting import Binomial, Geometric, Poisson
from series.families.lattice import Lattice
from series.interval import Interval, Undecided

__version__ = "0.1.0"

__all__ = [
    "Bernoulli",
    "BernoulliRange",
    "Binomial",
    "Categorical",
    "Decision",
    "Enclosure",
    "Experiment",
    "Exponential",
    "Gamma",
    "Geometric",
    "InputError",
    "Interval",
    "InvalidCertificate",
    "Judgement",
    "Lattice",
    "Normal",
    "NormalRange",
    "OutOfReach",
    "Poisson",
    "Problem",
    "Report",
    "Table",
    "TooHard",
    "Undecided",
    "assert_accurate",
    "certify",
    "check",
    "check_function",
    "constants",
    "decide",
    "feldman",
    "grid",
    "hard_cases",
    "horizon",
    "index",
    "jumps",
    "ladder",
    "ladder_heights",
    "lemma",
    "load",
    "plot_convergence",
    "plot_errors",
    "plot_risk",
    "plot_threshold",
    "power_one_test",
    "risk",
    "risk_curve",
    "smoothing_bound",
    "solve",
    "sum_law",
    "table",
    "terms",
    "threshold",
    "threshold_range",
    "tilt",
    "verify",
]
