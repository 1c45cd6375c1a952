"""Every public name. `keener` loads them when the first is used."""

from keener.checks.check import check
from keener.checks.hard import hard_cases
from keener.checks.judgement import Accuracy, Judgement
from keener.checks.routines import assert_accurate, check_function
from keener.checks.solvers import SolverJudgement, check_solver
from keener.checks.verdicts import Verdict
from keener.exact.laws.horizon import Concave, Horizon, Line
from keener.exact.numbers.algebraic import Algebraic
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.interval import Interval, Undecided
from keener.formats.files import load
from keener.formats.matrices import matrix_arm
from keener.formats.objects import grid
from keener.formats.pomdp.writer import export
from keener.formulas.result import Formula, formula
from keener.model.experiment import Experiment
from keener.model.families.categorical import Bernoulli, Categorical
from keener.model.families.continuous import Exponential, Gamma, Normal
from keener.model.families.counts import Binomial, Geometric, Poisson
from keener.model.families.lattice import Lattice
from keener.model.families.laws import Arm, mix
from keener.model.families.negbin import NegativeBinomial
from keener.model.problem import Problem, feldman
from keener.model.steps.steps import Steps
from keener.plots import plot_convergence, plot_errors, plot_risk, plot_tail, plot_threshold
from keener.proofs.certificates import TooHard, certify, verify
from keener.proofs.checker import Invalid as InvalidCertificate
from keener.proofs.coq.proof import write_coq
from keener.proofs.lemma import lemma
from keener.proofs.ranges import BernoulliRange, NormalRange, ProblemRange, threshold_range
from keener.quantities.comparison import Comparison, compare
from keener.quantities.constants import constants
from keener.quantities.decision import Decision, decide
from keener.quantities.epochs import ladder
from keener.quantities.heights import ladder_heights
from keener.quantities.horizon import horizon
from keener.quantities.index import index, smoothing_bound
from keener.quantities.inverse import invert
from keener.quantities.jumps import jumps
from keener.quantities.power_one import power_one_test
from keener.quantities.risk import risk, risk_curve
from keener.quantities.slopes import slope
from keener.quantities.terms import State, Term, sum_law, terms, tilt
from keener.quantities.threshold import solve, threshold
from keener.quantities.walks import walk
from keener.results.enclosure import Enclosure
from keener.results.refine import OutOfReach
from keener.results.report import Report
from keener.series.control.method import Work
from keener.tables.table import Table, table
from keener.version import __version__

__all__ = [
    "Accuracy",
    "Algebraic",
    "Arm",
    "Bernoulli",
    "BernoulliRange",
    "Binomial",
    "Categorical",
    "Comparison",
    "Concave",
    "Decision",
    "Enclosure",
    "Experiment",
    "Exponential",
    "Formula",
    "Gamma",
    "Geometric",
    "Horizon",
    "InputError",
    "Interval",
    "InvalidCertificate",
    "Judgement",
    "Lattice",
    "Line",
    "NegativeBinomial",
    "Normal",
    "NormalRange",
    "OutOfReach",
    "Poisson",
    "Problem",
    "ProblemRange",
    "Report",
    "SolverJudgement",
    "State",
    "Steps",
    "Table",
    "Term",
    "TooHard",
    "Undecided",
    "Verdict",
    "Work",
    "__version__",
    "assert_accurate",
    "certify",
    "check",
    "check_function",
    "check_solver",
    "compare",
    "constants",
    "decide",
    "export",
    "feldman",
    "formula",
    "grid",
    "hard_cases",
    "horizon",
    "index",
    "invert",
    "jumps",
    "ladder",
    "ladder_heights",
    "lemma",
    "load",
    "matrix_arm",
    "mix",
    "plot_convergence",
    "plot_errors",
    "plot_risk",
    "plot_tail",
    "plot_threshold",
    "power_one_test",
    "risk",
    "risk_curve",
    "slope",
    "smoothing_bound",
    "solve",
    "sum_law",
    "table",
    "terms",
    "threshold",
    "threshold_range",
    "tilt",
    "verify",
    "walk",
    "write_coq",
]

# Tracebacks and pickles name a class by its module, and only `keener` is public.
for _name in __all__:
    if isinstance(_value := globals()[_name], type):
        _value.__module__ = "keener"
        _value.__qualname__ = _name
