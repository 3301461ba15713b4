"""What to show beyond the default report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from fourfold.results.checks import Check
from fourfold.results.estimate import Estimate
from fourfold.results.explanation import Explanation
from fourfold.views.terms import Terms


@dataclass(frozen=True)
class View:
    report: str | None = None  # the name of a study's report
    everything: bool = False
    extra: Sequence[Estimate] = ()  # estimates besides the headline, and the columns of the table of groups
    explained: Sequence[Explanation] = ()
    normalize: str | None = None
    curve: str | None = None  # in JSON and CSV, it takes the place of the metrics
    checks: Sequence[Check] = ()
    terms: Terms = field(default_factory=Terms)  # set by `report_of`
    width: int = 80
    show: Sequence[str] = ()  # in HTML, the user's columns to embed
    command: Sequence[str] = ()  # in HTML, the words of the command that was run
    plot: str | None = None  # the kind of figure, in a file that is one
    plot_options: Mapping[str, Any] = field(default_factory=dict)
