"""The families of experiments, by the name that a problem file uses."""

from keener.exact.numbers.locks import imported
from keener.model.experiment import Experiment

_HOMES = (
    "categorical:Bernoulli",
    "counts:Binomial",
    "categorical:Categorical",
    "continuous:Exponential",
    "continuous:Gamma",
    "counts:Geometric",
    "lattice:Lattice",
    "laws:Arm",
    "negbin:NegativeBinomial",
    "continuous:Normal",
    "counts:Poisson",
)

FAMILIES: dict[str, type[Experiment]] = {
    family.family: family for family in (imported(f"{__name__}.{home}") for home in _HOMES)
}
