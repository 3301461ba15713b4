"""Natural frequencies: a test's results among a round number of people (Gigerenzer and Hoffrage 1995)."""

from typing import NamedTuple

from fourfold.metrics.outcomes import Outcomes

_FEWEST_PEOPLE, _FEWEST_OF_A_KIND = 1000, 10


def people_for(prevalence: float) -> int:
    """1,000, or the power of ten among which at least ten have the condition, and ten do not."""
    people, rarer = _FEWEST_PEOPLE, min(prevalence, 1 - prevalence)
    while 0 < rarer * people < _FEWEST_OF_A_KIND - 1e-6:
        people *= 10
    return people


class Frequencies(NamedTuple):
    """Whole numbers that add up to `people`."""

    people: int
    tp: int
    fn: int
    fp: int
    tn: int

    @classmethod
    def of(cls, c: Outcomes, positive: int) -> Frequencies:
        tp, fn, fp, tn = (float(each[positive] / c.total[positive]) for each in (c.tp, c.fn, c.fp, c.tn))
        people = people_for(tp + fn)
        ill = _nearest(people * (tp + fn))
        found = _nearest(ill * tp / (tp + fn)) if ill else 0
        alarms = _nearest((people - ill) * fp / (fp + tn)) if people - ill else 0
        return cls(people, found, ill - found, alarms, people - ill - alarms)


def _nearest(number: float) -> int:
    """Halves go up, whatever the rounding error."""
    return int(number + 0.5 + 1e-9)
