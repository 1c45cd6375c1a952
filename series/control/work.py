"""The record of how a value was got."""

from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Work:
    """`tail` bounds the part of a series that was left out.

    If the bits asked for were out of reach, so that asking for more gains nothing, `needs` holds
    the estimated seconds for them, at the speed that was measured. It is infinite where no method
    gets there. A `stand_in` gave the bits when the time ruled out the method that comes first.
    """

    quantity: str
    method: str
    terms: int | None = None
    tail: str | None = None
    needs: float | None = field(default=None, compare=False, repr=False)
    stand_in: bool = field(default=False, compare=False, repr=False)

    def optional(self) -> "Work":
        """The record for a value whose missing digits are no reason to stop or to complain."""
        return replace(self, needs=None)
