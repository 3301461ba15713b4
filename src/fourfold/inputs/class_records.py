"""Lists with a {label, score} record for each class, as Hugging Face's pipelines return them.

They are sorted by score, so a class has another position in each row, and only its label finds it.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from fourfold.errors import InputError
from fourfold.inputs.names import plain_name
from fourfold.inputs.shapes import Shape, dotted, is_list
from fourfold.wording import listing, quote

_LABEL_KEYS = ("label", "class", "classname", "name")
_SCORE_KEYS = ("score", "probability", "prob", "confidence")


@dataclass
class ClassRecords:
    name: str | None  # of their column; None if the lists were passed themselves
    label_key: str
    score_key: str
    depth: int  # the number of lists around a record
    labels: list[str] = field(default_factory=list)  # sorted; those of the first list that was checked

    @classmethod
    def of(cls, name: str | None, shape: Shape) -> ClassRecords | None:
        """None for any other shape."""
        depth = 0
        while isinstance(shape, list):
            shape, depth = shape[0], depth + 1
        keys = {plain_name(key): key for key, inner in (shape or {}).items() if inner is None}
        label, score = ([keys[key] for key in usual if key in keys] for usual in (_LABEL_KEYS, _SCORE_KEYS))
        return cls(name, label[0], score[0], depth) if label and score and depth <= 2 else None

    def read(self, cells: Sequence[Any], place: Callable[[int], str]) -> dict[str, list[Any]]:
        """Each class's scores, from Python values. A row without records has none."""
        rows = []
        for row, cell in enumerate(cells):
            records = cell if is_list(cell) else [cell]
            if self.depth == 2:
                records = chain.from_iterable(each if is_list(each) else [each] for each in records)
            records = [record for record in records if isinstance(record, dict)]
            labels = [None if (label := each.get(self.label_key)) is None else str(label) for each in records]
            scores = {label: each.get(self.score_key) for label, each in zip(labels, records, strict=True)}
            if labels and (len(labels) != len(self.labels) or not all(map(scores.__contains__, self.labels))):
                self.check(labels, place(row))
            rows.append(scores)
        return {label: [scores.get(label) for scores in rows] for label in self.labels}

    def check(self, labels: Collection[str | None], place: str) -> None:
        """Each row must have the labels of the first, once each."""
        distinct = sorted({label for label in labels if label is not None})
        if len(distinct) < len(labels):
            raise InputError(
                f"{self.title} needs one record for each class, but in {place} a {quote(self.label_key)} "
                f"is repeated or missing: {listing(labels)}."
            )
        if differing := self.labels and sorted(set(self.labels) ^ set(distinct)):
            has = "has a" if differing[0] in distinct else "has no"
            raise self.not_every_class(
                f"Unlike the rows above it, {place} {has} record for {quote(differing[0])}."
            )
        if len(distinct) == 1:
            raise self.not_every_class(f"The list in {place} has only one.")
        self.labels = distinct

    def not_every_class(self, sign: str) -> InputError:
        remedy = "pass the top labels as `predicted=` and their scores as `confidence=`"
        if self.name is not None:
            top = dotted(self.name, *[0] * self.depth)
            remedy = f'use `predicted="{top}.{self.label_key}"` with `confidence="{top}.{self.score_key}"`'
        return InputError(
            f"{self.title} does not have a score for every class. {sign} Have the model return all classes "
            f"(top_k=None in a pipeline), or {remedy}."
        )

    @property
    def title(self) -> str:
        return "`score=`" if self.name is None else f"Column {quote(self.name)}"
