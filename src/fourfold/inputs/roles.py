"""The part that a column plays."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

type Kind = Literal[
    "actual",
    "predicted",
    "score",
    "confidence",  # the probability of the predicted class, which is read and kept as a score is
    "count",
    "weight",
    "group",
    "cluster",
    "strata",
    "fold",
    "id",
    "unit",  # the numbered row, image or sentence that an entry is part of
    "detail",  # how an entity or a box was matched, or why it is not in the matrix
    "abstained",  # whether the answer is one of `abstain=`
    # These are worked out from the scores.
    "log_odds",  # of the probabilities that were made from logits, which rounding takes to 0 or 1
    "unscored",  # whether a score is missing
    "pattern",  # for score columns that are binned one by one, what only the whole row can tell
    "margin",  # and which of those columns an entry's score is from
]


class Role(NamedTuple):
    kind: Kind
    model: int | None = None  # in a comparison, whose predictions or scores it is
    column: int | None = None  # which of several, such as the scores of the classes or the columns of `by=`

    @property
    def name(self) -> str:
        """As in `predicted_1`, `group_0` or `score_1_c0`. Only the reader of saved files parses it."""
        name = self.kind if self.model is None else f"{self.kind}_{self.model}"
        if self.column is None:
            return name
        return f"{name}_{self.column}" if self.kind == "group" else f"{name}_c{self.column}"

    @property
    def option(self) -> str:
        """The option that sets it."""
        return "by" if self.kind == "group" else self.kind

    @property
    def holds_scores(self) -> bool:
        return self.kind in ("score", "confidence")

    @property
    def holds_numbers(self) -> bool:
        return self.kind in ("score", "confidence", "count", "weight")

    @property
    def holds_classes(self) -> bool:
        return self.kind in ("actual", "predicted")

    @property
    def is_from_binning(self) -> bool:
        """Whether it was added when score columns were binned one by one, and so was never read."""
        return self.kind in ("pattern", "margin")

    @property
    def whole(self) -> Role:
        """The role that all of its columns play together."""
        return Role(self.kind, self.model)


ACTUAL, PREDICTED, SCORE = Role("actual"), Role("predicted"), Role("score")
COUNT, WEIGHT = AMOUNTS = Role("count"), Role("weight")
GROUP, CLUSTER, ID, UNIT = Role("group"), Role("cluster"), Role("id"), Role("unit")
STRATA, FOLD, DETAIL = Role("strata"), Role("fold"), Role("detail")
CONFIDENCE, ABSTAINED = Role("confidence"), Role("abstained")
UNSCORED, MARGIN = Role("unscored"), Role("margin")
CELL = (ACTUAL, PREDICTED)
SAMPLING = (STRATA, CLUSTER)  # how the rows were drawn


def by_model(roles: Iterable[Role]) -> dict[Role, list[Role]]:
    """The score columns among these roles, under the role of each model's whole score."""
    columns: dict[Role, list[Role]] = {}
    for role in roles:
        if role.holds_scores:
            columns.setdefault(role.whole, []).append(role)
    return columns


def names_of(roles: Iterable[Role]) -> list[str]:
    return [role.name for role in roles]
