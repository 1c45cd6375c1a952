"""How many frequencies a run takes, and over what period. Nothing here enters a bound."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ...arms.arm import ArmLaw
from ...fourier.prices import seconds_in_balls
from ..pair import Queries

LEAST_PERIOD = 24  # the bound on the other periods of the risk needs it
SIZE_UNIT = 4096
_MOST_SIZE = 2**22  # at 128 bytes a frequency
SIZES = sorted(
    {min(r * 4**k * SIZE_UNIT, _MOST_SIZE) for r in (1, 2, 3, 5, 6, 7, 10) for k in range(6)}
)

_PART = 8192  # so many samples stay in the cache
_SECONDS_IN_BALLS = 0.03  # for each grid, and as much again for every 2^17 frequencies
_MOST_BITS = 64
_FAR = 16.0  # the |u| up to which a prior of a curve counts in full
_FARTHEST = 60.0  # beyond this |u|, rounding leaves no digit
_ROUNDING = 1e-12  # of the risk at u = 0, relatively
_WEAK_ROUNDING = 1e-23  # and this over 1 − βρ


class Mesh(NamedTuple):
    """The frequencies t = jδ for 0 ≤ j < m = `size`, where δ = 2π/P."""

    period: int
    size: int

    @property
    def step(self) -> float:
        """h = P/m, the least distance that they resolve."""
        return self.period / self.size

    @property
    def width(self) -> float:
        """The relative width of the least risk, where no heavy atom is close."""
        return self.step**2 / 16


def parts(count: int) -> Iterator[slice]:
    return (slice(first, min(first + _PART, count)) for first in range(0, count, _PART))


def mesh_for(bits: int, queries: Queries, gaps: list[float], meeting: bool) -> Mesh | None:
    """The least mesh that should give the risks a relative width of 2^−bits, if there is one."""
    goal = min(2.0 ** (1 - max(bits, 0)), 0.1) if bits < _MOST_BITS else 0.0
    from_rounding = _ROUNDING * _magnification(queries.nearest) + _WEAK_ROUNDING / min(gaps)
    for size in SIZES:
        mesh = Mesh(_period(size, queries, gaps), size)
        if from_rounding + _foreseen_width(mesh, queries, gaps, meeting) <= goal:
            return mesh
    return None


def _foreseen_width(mesh: Mesh, queries: Queries, gaps: list[float], meeting: bool) -> float:
    """As observed. One hopeless prior must not cost the others their digits."""
    step = mesh.step
    distance = max(queries.nearest, min(queries.farthest, _FAR))
    eta = sum(math.log1p(step / math.sqrt(8 * gap)) for gap in gaps)
    from_the_taper = eta * mesh.width * (_magnification(distance) - 0.9)
    from_the_slopes = step * min(queries.offset, 1)
    from_shared_atoms = 0.0
    if meeting:
        from_shared_atoms = atom_mass(gaps) * step / 16 * (step / max(queries.nearest, step)) ** 2
    return mesh.width + from_the_taper + from_the_slopes + from_shared_atoms


def _magnification(distance: float) -> float:
    """An error that is the same at all u, relative to the risk at this |u|."""
    half = min(distance / 2, 2 * _FARTHEST)
    return math.exp(half) / (1 + half)


def _period(size: int, queries: Queries, gaps: list[float]) -> int:
    """Long enough for the aliasing to be a small part of the width at the farthest prior."""
    masses = max(200.0, -16 * sum(map(math.log, gaps)))
    at_the_threshold = 2.04 * math.log(masses / Mesh(60, size).width)
    return max(LEAST_PERIOD, math.ceil(at_the_threshold + 2 * min(queries.farthest, _FARTHEST)))


def tolerance(mesh: Mesh) -> float:
    """A sample is redone in balls if its error is above this times about 1 + t."""
    return max(mesh.width / 500, 1e-14)


def most_balls(mesh: Mesh, arm: ArmLaw) -> int:
    """How many samples of one grid may be redone."""
    return int(_SECONDS_IN_BALLS * (1 + mesh.size / 2**17) / seconds_in_balls(arm))


def foreseen_balls(mesh: Mesh, arm: ArmLaw, gap: float) -> float:
    """Doubles give 1 − βφ ≈ 4t²·gap to within 3·10^−15. There are two grids."""
    last_poor = math.pow(7e-16 / (gap * tolerance(mesh)), 1 / 3)
    return 2 * min(last_poor * mesh.period / 6, most_balls(mesh, arm))


def atom_mass(gaps: list[float]) -> float:
    """About K, the mass of the atom at zero."""
    return min(1.0, 4 * math.sqrt(math.prod(gaps)))


def atom_reach(mesh: Mesh, gaps: list[float]) -> float:
    """The |u| up to which the atom at zero widens the results."""
    mass = atom_mass(gaps)
    return 8 * math.sqrt(mass * mesh.step) if 16 * mass > mesh.step else 0.0
