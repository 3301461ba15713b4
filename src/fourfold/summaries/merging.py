"""Adding summaries up as they come, in bounded memory."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from fourfold.errors import InputError
from fourfold.inputs.roles import MARGIN
from fourfold.options import Options
from fourfold.summaries.bins import LEVELS, Bins, most_entries
from fourfold.summaries.concatenation import concatenate
from fourfold.summaries.conversion import Conversion
from fourfold.summaries.deferred import DeferredScores
from fourfold.summaries.margins import MOST_COLUMNS, as_margins
from fourfold.summaries.summary import Summary
from fourfold.wording import listing

_OVERHEAD = 200  # what a part costs to keep, in scores
_WORTH_ADDING = 1 << 18
_BINNED_AT_A_TIME = 1 << 22


class TooManyScoresError(InputError):
    """Bins cannot bring these scores under the limit."""

    def __init__(self, limit: float, cause: str) -> None:
        super().__init__(
            f"There are more than {limit:,.0f} distinct scores, so they need bins, but {cause}. Raise "
            "`max_scores=` to keep them all in memory, or evaluate one score column at a time."
        )


@dataclass(slots=True)
class SummaryMerger:
    """The total depends on the rows alone, not on how they were split or ordered."""

    bins: Bins  # the finest that the scores may need
    limit: float = math.inf  # on exact scores
    parts: list[Summary] = field(default_factory=list)
    size: int = 0  # of all parts, as `size_of` counts
    _merged_size: int = 0  # of that, how much has been added up

    @classmethod
    def of(cls, options: Options, models: Sequence[str] | None, limit: float) -> SummaryMerger:
        conversion = Conversion.of(options, models)
        return cls(Bins(LEVELS[0], conversion.edge(options.threshold), conversion), limit)

    def add(self, part: Summary) -> None:
        """If the part is refused, nothing has changed."""
        if part.bins is not None and part.bins.conversion != self.bins.conversion:
            raise InputError(
                "These scores were put in bins, so `logits=` and `direction=` cannot be changed. Evaluate "
                "the rows again."
            )
        if part.bins is not None and part.bins.threshold != self.bins.threshold:
            threshold = -part.bins.threshold if part.bins.conversion.negated else part.bins.threshold
            raise InputError(
                f"These scores were put in bins for a threshold of {threshold:g}, so `threshold=` cannot be "
                "changed. Evaluate the rows again."
            )
        if self.parts:
            part = _conformed(part, self.parts[0])
            if not size_of(part):
                return
        if self.parts and not size_of(self.parts[0]):  # an empty part knows no order of categories
            self.parts = []
        size = self.size + size_of(part) + _OVERHEAD
        if size <= self._most_held(part) or (not self.parts and size_of(part) <= self.limit):
            self.parts.append(part)
            self.size = size
        else:
            self._keep(self._merged([*self.parts, part], compact=True))

    def total(self) -> Summary:
        if len(self.parts) > 1 or self.size > max(self._merged_size, self.limit):
            try:
                self._keep(self._merged(self.parts, compact=self.size > self.limit))
            except TooManyScoresError:  # but they were accepted, and are in memory already
                self._keep(replace(self, limit=math.inf)._merged(self.parts, compact=False))
        return self.parts[0]

    def drop_scores(self) -> None:
        self.parts = [part.without_scores() for part in self.parts]

    @property
    def rows(self) -> int:
        return sum(part.each_row_once().row_count for part in self.parts)

    def copy(self) -> SummaryMerger:
        return replace(self, parts=list(self.parts))

    def _most_held(self, part: Summary) -> float:
        """Adding up takes a sort, so it waits until there is a good deal that is new."""
        if not part.scores or self.limit == math.inf:
            return max(2 * self._merged_size, _WORTH_ADDING)
        if self.parts and self.parts[0].bins:
            return self._merged_size + min(self.limit, _BINNED_AT_A_TIME)
        return max(1.25 * self._merged_size, self.limit)

    def _keep(self, whole: Summary) -> None:
        self.parts = [whole]
        self.size = self._merged_size = size_of(whole)

    def _merged(self, parts: Sequence[Summary], *, compact: bool) -> Summary:
        if not parts[0].scores:
            return concatenate(parts)
        binned = [part for part in parts if part.bins]
        if len(binned) == len(parts):
            return self._binned(binned, None)
        exact = concatenate([part for part in parts if not part.bins])
        if isinstance(exact.scores, DeferredScores) and self.limit == math.inf:
            compact = False  # so many columns hardly ever repeat
        if not binned and compact and not _is_surely_over(exact, self.limit):
            exact = exact.compacted()
        return self._binned(binned, exact) if binned or size_of(exact) > self.limit else exact

    def _binned(self, binned: list[Summary], exact: Summary | None) -> Summary:
        """In the finest bins that there is room for. More rows never make room for finer ones."""
        if exact is not None:
            require_separable(exact.score_columns, exact.weight is not None, self.limit)
        bins = replace(
            self.bins, bits=min((part.bins.bits for part in binned if part.bins), default=LEVELS[0])
        )
        total: list[Summary] = []
        for piece in (*binned, *(() if exact is None else _pieces(exact))):
            whole = concatenate([*total, in_bins(piece, bins)]).compacted()
            while self.limit < math.inf and len(whole) > most_entries(
                bins.bits, self.limit, whole.score_columns
            ):
                bins = replace(bins, bits=coarser(bins.bits - 1, self.limit))
                whole = in_bins(whole, bins).compacted()
            total = [whole]
        return total[0]


def size_of(summary: Summary) -> int:
    """Its scores, or without any its entries."""
    if isinstance(summary.scores, DeferredScores):
        return len(summary) * summary.score_columns
    return sum(block.size for block in summary.scores.values()) if summary.scores else len(summary)


def coarser(bits: int, limit: float) -> int:
    """The finest level with at most so many bits."""
    if bits < LEVELS[-1]:
        raise TooManyScoresError(limit, "even coarse ones are too many for all classes, groups and clusters")
    return next(level for level in LEVELS if level <= bits)


def require_separable(columns: int, weighted: bool, limit: float) -> None:
    """Refuse score columns that cannot be binned one by one."""
    if columns > MOST_COLUMNS:
        raise TooManyScoresError(limit, f"those serve at most {MOST_COLUMNS} score columns")
    if columns > 1 and weighted:
        raise TooManyScoresError(limit, "those cannot keep a `weight=` for several score columns")


def in_bins(summary: Summary, bins: Bins) -> Summary:
    if summary.bins == bins:
        return summary
    if summary.bins is None:
        summary = replace(summary, scores=bins.conversion.for_bins(summary.scores))
    if summary.score_columns > 1 and MARGIN not in summary.codes:
        return as_margins(summary, bins)
    return replace(
        summary, scores={role: bins.floor(block) for role, block in summary.scores.items()}, bins=bins
    )


def _is_surely_over(summary: Summary, limit: float) -> bool:
    """Whether one column alone has too many distinct scores, which is far quicker to tell."""
    if size_of(summary) <= limit or summary.unscored() is not None:
        return False
    ordered = np.sort(next(iter(summary.scores.values()))[0])
    return bool(np.count_nonzero(ordered[1:] > ordered[:-1]) * summary.score_columns > limit)


def _pieces(summary: Summary) -> Iterator[Summary]:
    step = max(_BINNED_AT_A_TIME // summary.score_columns, 1)
    for start in range(0, len(summary), step):
        yield summary.take(np.arange(start, min(start + step, len(summary))))


def _conformed(part: Summary, first: Summary) -> Summary:
    """The part with its score columns in the first part's order. They bind by name."""
    if differing := set(part.roles_read) ^ set(first.roles_read):
        options = " and ".join(sorted({f"`{role.option}=`" for role in differing}))
        raise InputError(
            f"These rows cannot be added to the others, since they differ in having {options}. Give the "
            "same columns each time."
        )
    if part.score_classes == first.score_classes:
        return part
    scores, unit_scores = dict(part.scores), dict(part.unit_scores)
    for role, wanted in first.score_classes.items():
        names = part.score_classes[role]
        if sorted(names or ()) != sorted(wanted or ()):
            raise InputError(
                f"These rows have {_described(names)}, so they cannot be added to rows with "
                f"{_described(wanted)}."
            )
        if names and wanted and names != wanted and part.bins is None:
            blocks = unit_scores or scores
            blocks[role] = blocks[role][[names.index(name) for name in wanted]]
    return replace(part, scores=scores, unit_scores=unit_scores, score_classes=first.score_classes)


def _described(score_classes: list[str] | None) -> str:
    return "a single score" if score_classes is None else f"scores for {listing(score_classes, 20)}"
