"""The entrance for a published sensitivity and specificity."""

import math
from decimal import Decimal, DecimalException
from fractions import Fraction
from typing import Any, NamedTuple

from fourfold.analysis.frequencies import people_for
from fourfold.entrances.tables import four_counts, of_table
from fourfold.errors import InputError
from fourfold.options import Options
from fourfold.results.rates import PublishedRates
from fourfold.wording import quote, require_count, require_share

_NO_SIZES = (
    "The rates are taken as known, so there are no intervals. To get them, give the study's numbers of "
    "`positives=` and `negatives=`."
)


def from_rates(
    *,
    sensitivity: float | str,
    specificity: float | str,
    prevalence: Any = None,
    positives: int | None = None,
    negatives: int | None = None,
    labels: Any = None,
    positive: Any = None,
    cost: Any = None,
    level: float = Options.level,
    seed: int = Options.seed,
) -> PublishedRates:
    """Evaluate a test from its published sensitivity and specificity.

    The options that are not listed here are those of `from_counts`.

    Args:
        sensitivity: As it was printed: 0.952 or "95.2%". Only text keeps the last digit of "90.0%".
        specificity: The same.
        prevalence: The share of people who have the condition, for the predictive values.
        positives: How many in the study had the condition. With `negatives`, the study's table is rebuilt,
            which gives the intervals. Rates that no table has are refused.
        negatives: How many did not.
    """
    options = Options.among(locals())
    rates = Rate.read("sensitivity", sensitivity), Rate.read("specificity", specificity)
    if positives is None and negatives is None and prevalence is not None:
        return _at_prevalence(float(rates[0].share), float(rates[1].share), options)
    if positives is None or negatives is None:
        raise InputError(
            "Predictive values depend on how common the condition is. Give its `prevalence=`, or the study's "
            "numbers of both `positives=` and `negatives=`."
        )
    sizes = require_count("positives", positives, least=1), require_count("negatives", negatives, least=1)
    (tp, on_positives), (tn, on_negatives) = (
        rate.count_among(size, kind)
        for rate, size, kind in zip(rates, sizes, ("positives", "negatives"), strict=True)
    )
    table = four_counts({"tp": tp, "fn": sizes[0] - tp, "fp": sizes[1] - tn, "tn": tn})
    table.notes = [
        "The table was rebuilt from the rates and the groups' sizes.",
        *on_positives,
        *on_negatives,
    ]
    return PublishedRates(of_table(table, None, options).analysis)


def _at_prevalence(sensitivity: float, specificity: float, options: Options) -> PublishedRates:
    """The table that a round number of people would give."""
    prevalence = require_share("prevalence", options.prevalence)
    people = people_for(prevalence)
    ill, well = people * prevalence, people * (1 - prevalence)
    cells = {
        "tp": ill * sensitivity,
        "fn": ill * (1 - sensitivity),
        "fp": well * (1 - specificity),
        "tn": well * specificity,
    }
    table = four_counts({name: float(f"{cell:.14g}") for name, cell in cells.items()})
    table.notes = [f"The table is for {people:,} people."]
    return PublishedRates(of_table(table, None, options.replace(prevalence=None), _NO_SIZES).analysis)


class Rate(NamedTuple):
    """A rate as it was printed, and so rounded."""

    name: str
    share: Fraction
    decimals: int  # of the share

    @classmethod
    def read(cls, name: str, value: Any) -> Rate:
        text = str(value).strip()
        try:
            share = Decimal(text.removesuffix("%")).scaleb(-2 if text.endswith("%") else 0)
        except DecimalException:
            share = Decimal("NaN")
        if not share.is_finite() or not 0 <= share <= 1:
            raise InputError(f"`{name}=` must be from 0 to 1, as in 0.952 or 95.2%, not {quote(value)}.")
        # 0.9 stands for 90%, and digits past the ninth for a rate that was worked out and never rounded.
        decimals = min(max(-int(share.as_tuple().exponent), 2), 9)
        return cls(name, Fraction(round(share, 15)), decimals)

    def count_among(self, size: int, kind: str) -> tuple[int, list[str]]:
        """The nearest count that rounds to this rate, and a note if others do too."""
        slack, exact = Fraction(size, 2 * 10**self.decimals), self.share * size
        least, most = max(math.ceil(exact - slack), 0), min(math.floor(exact + slack), size)
        printed = f"a {self.name} of {self._percent(self.share)}"
        if least > most:
            near = " and ".join(
                f"{count:,} gives {self._percent(Fraction(count, size), 1)}" for count in (most, least)
            )
            raise InputError(
                f"No table has {printed} among {size:,} {kind}: {near}. Check `{self.name}=` and `{kind}=`; "
                "a paper may have left some patients out."
            )
        count = round(exact)
        if least == most:
            return count, []
        return count, [
            f"Several tables fit: any of {least:,} to {most:,} true {kind} among {size:,} round to "
            f"{printed}. The nearest, {count:,}, was taken."
        ]

    def _percent(self, share: Fraction, more_decimals: int = 0) -> str:
        return f"{float(share):.{self.decimals - 2 + more_decimals}%}"
