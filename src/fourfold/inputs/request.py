"""From the column options of a call to roles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from fourfold.errors import InputError
from fourfold.inputs.advice import axes_of
from fourfold.inputs.names import wildcard
from fourfold.inputs.roles import (
    ACTUAL,
    CLUSTER,
    CONFIDENCE,
    COUNT,
    FOLD,
    PREDICTED,
    SCORE,
    STRATA,
    WEIGHT,
    Role,
)
from fourfold.inputs.rows import as_frame, from_columns, is_name
from fourfold.inputs.vectors import Block
from fourfold.options import Options
from fourfold.wording import counted


@dataclass(slots=True)
class Request:
    """`given` maps each role to a column, to a column's name, or to None to look for a usual name."""

    given: dict[Role, Any]
    classes: dict[Role, list[str]] = field(default_factory=dict)  # of the scores that have a column for each
    denied: tuple[str, ...] = ()  # the options that are False, to say that no column plays their part

    @classmethod
    def of_one_model(cls, options: Options) -> Request:
        """Predictions and scores are looked for only when neither is named."""
        request = cls({ACTUAL: options.actual})
        if options.confidence is not None:
            refuse_score_and_confidence(options.score)
            refuse_threshold(options)
            request.given |= {PREDICTED: options.predicted, CONFIDENCE: options.confidence}
            return request.add_shared(options)
        if options.predicted is not None:
            refuse_threshold(options)
        if options.predicted is not None or (options.score is None and options.threshold is None):
            request.given[PREDICTED] = options.predicted
        if options.score is not None:
            request.add_score(SCORE, options.score, options.column_labels)
        elif options.predicted is None:
            request.given[SCORE] = None
        return request.add_shared(options)

    @property
    def seeks_both(self) -> bool:
        """Whether both the predictions and a score are looked for under their usual names."""
        return self.given.get(PREDICTED, "") is None and self.given.get(SCORE, "") is None

    def without_score(self) -> Request:
        given = {role: column for role, column in self.given.items() if role != SCORE}
        return Request(given, denied=self.denied)

    def add_shared(self, options: Options) -> Request:
        """Add the columns that say how much a row counts and where it belongs, whichever model answers."""
        for role in COUNT, WEIGHT, CLUSTER, STRATA, FOLD:
            if (column := getattr(options, role.option)) is False:
                self.denied += (role.option,)
            elif column is not None:
                self.given[role] = column
        if options.by is not None:
            for number, column in enumerate(self._several(options.by)):
                self.given[Role("group", column=number)] = column
        return self

    def add_score(self, role: Role, score: Any, labels: Sequence[Any] | None) -> None:
        """Add one score for each row, or one for each row and class."""
        frame = None if is_name(score) or isinstance(score, Block) else as_frame(score)
        if isinstance(score, list | tuple) and score and all(isinstance(name, str) for name in score):
            frame = (list(score), score.__getitem__) if self._names_columns else None
        if frame is not None and (len(frame[0]) > 1 or isinstance(score, Mapping)):
            names, column_at = frame
            self.classes[role] = names
            self.given |= {role._replace(column=number): column_at(number) for number in range(len(names))}
        elif (block := score if isinstance(score, Block) else Block.of(score)) is not None:
            width = block.values.shape[1]
            if labels is None or len(labels) != width:
                if axes_of(self.given[ACTUAL]) > 1:  # then its refusal, which names another task, comes first
                    from_columns({ACTUAL: self.given[ACTUAL], role: block}, {})
                raise InputError(
                    f"`score=` has {width:,} columns, so `labels=` must name "
                    f"{counted(width, 'class', 'classes')} in their order, as a model's classes_ does. If "
                    f"they are numbered from 0, that is `labels=range({width})`; an Accumulator takes it "
                    "when it is made. Or pass the positive class's column alone."
                )
            self.given[role], self.classes[role] = block, [*map(str, labels)]
        else:
            self.given[role] = score if frame is None else frame[1](0)

    def score_classes(self, role: Role, columns: Mapping[Role, str]) -> list[str] | None:
        """What a score's columns call their classes; None for a single score."""
        if role in self.classes:
            return self.classes[role]
        matched = [name for each, name in columns.items() if each.column is not None and each.whole == role]
        return [wildcard(self.given[role], name) or name for name in matched] or None

    @property
    def _names_columns(self) -> bool:
        return self.given[ACTUAL] is None or is_name(self.given[ACTUAL])

    def _several(self, by: Any) -> list[Any]:
        """A list is several columns if the others go by name, or if its items are columns themselves."""
        frame = None if is_name(by) else as_frame(by)
        if frame is not None:
            return [frame[1](position) for position in range(len(frame[0]))]
        if not isinstance(by, list | tuple) or not by:
            return [by]
        are_names = (
            self._names_columns and all(isinstance(name, str) for name in by) and len(set(by)) == len(by)
        )
        are_columns = isinstance(by[0], list) or len(getattr(by[0], "shape", ())) == 1
        return list(by) if are_names or are_columns else [by]


def refuse_threshold(options: Options) -> None:
    """For a call in which every model has its predictions already."""
    if options.threshold is not None:
        raise InputError(
            "`threshold=` makes predictions from `score=`, so it does not go with `predicted=`. "
            "Leave one out."
        )


def refuse_score_and_confidence(score: Any) -> None:
    """For a model that has a confidence."""
    if score is not None:
        raise InputError("A model has either a `score=` or a `confidence=`. Leave one out.")
