"""The families of experiments, by the name that a problem file uses."""

from series.families.categorical import Bernoulli, Categorical
from series.families.continuous import Exponential, Gamma, Normal
from series.families.counting import Binomial, Geometric, Poisson
from series.families.experiment import Experiment
from series.families.lattice import Lattice

__all__ = ["FAMILIES", "Experiment"]

FAMILIES: dict[str, type[Experiment]] = {
    family.family: family
    for family in (
        Bernoulli,
        Binomial,
        Categorical,
        Exponential,
        Gamma,
        Geometric,
        Lattice,
        Normal,
        Poisson,
    )
}
