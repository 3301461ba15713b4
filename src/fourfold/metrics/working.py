"""A formula with one result's numbers in it, as an explanation shows it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fourfold.arrays import Floats

MOST_TERMS = 6  # a longer sum is shown as its total


@dataclass(frozen=True)
class Working:
    """`arithmetic` has a {} for each of `numbers`. `terms` says what some of them are."""

    arithmetic: str
    numbers: list[float]
    terms: dict[str, float] = field(default_factory=dict)
    formula: str = ""  # if it is not the one that the metric declares

    @classmethod
    def of(cls, arithmetic: str, terms: Mapping[str, Any], formula: str = "") -> Working:
        """For arithmetic that uses each term once, in order."""
        numbers = {name: float(number) for name, number in terms.items()}
        return cls(arithmetic, list(numbers.values()), numbers, formula)


def sum_of_products(*factors: Floats) -> tuple[str, list[float]]:
    """The arithmetic of such a sum, and its numbers."""
    count = len(factors[0])
    if not 0 < count <= MOST_TERMS:
        return "{}", [float(np.prod(factors, axis=0).sum())]
    product = " * ".join("{}" for _ in factors)
    return f"({' + '.join([product] * count)})", np.column_stack(factors).ravel().tolist()
