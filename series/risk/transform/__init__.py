"""Any two arms, to about 10 digits, from their transforms; see docs/methods/transform.md."""

import math

from keener.exact.numbers.locks import IMPORTING

from ...control.budget import Budget
from ...control.method import Inapplicable
from ...control.prices import IMPORT_SECONDS, Price
from ...fourier.prices import seconds_in_balls, seconds_in_doubles
from ..pair import Curve, LeastCost, Pair, RiskMethod
from .sizes import Mesh, foreseen_balls, mesh_for

_SAMPLES = 2.5  # of each arm, for each frequency of the mesh
_WORKING_BITS = 160


class Transform(RiskMethod):
    name = "transform"
    sharp = lists_atoms = False
    library = "numpy"

    def __init__(self, pair: Pair) -> None:
        super().__init__(pair)
        if not all(index.lower > 0 for index in pair.indices):
            raise Inapplicable
        self.lost_bits = math.ceil(-math.log2(min(pair.gaps)))

    def mesh(self, bits: int) -> Mesh | None:
        """Its error is relative at every prior, so it needs none of the demand's guard."""
        pair = self.pair
        return mesh_for(bits - pair.queries.guard, pair.queries, pair.gaps, pair.may_meet)

    def cost(self, bits: int) -> float:
        if (mesh := self.mesh(bits)) is None:
            return math.inf
        setting_up = Price.transform_start + mesh.size * Price.transform_frequency
        for arm, gap in zip(self.pair.arms, self.pair.gaps, strict=True):
            setting_up += _SAMPLES * mesh.size * seconds_in_doubles(arm)
            setting_up += foreseen_balls(mesh, arm, gap) * seconds_in_balls(arm)
        return IMPORT_SECONDS["numpy"] + setting_up + self.cost_afterwards(bits)

    def cost_afterwards(self, bits: int) -> float:
        mesh = self.mesh(bits)
        tangents = self.pair.queries.number / 2  # one serves both ends of an interval
        return tangents * mesh.size * Price.transform_frequency_query if mesh else 0.0

    def working_bits(self, bits: int) -> int:
        return _WORKING_BITS + self.lost_bits

    def curve(self, bits: int, budget: Budget) -> LeastCost:
        with IMPORTING:
            from .curve import least_cost

        if (mesh := self.mesh(bits)) is None:
            return LeastCost()
        try:
            return least_cost(self.pair, mesh, budget)
        except ArithmeticError:
            return LeastCost()

    def reached(self, result: Curve | LeastCost, bits: int) -> int:
        return 0 if type(result) is LeastCost else bits
