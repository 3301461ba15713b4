"""Entities in sentences, from a tag for each token or from offsets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.analysis.predictions import Predictions
from fourfold.analysis.recipe import Recipe
from fourfold.arrays import Array
from fourfold.errors import InputError
from fourfold.inference.question import Method, Question
from fourfold.inputs.roles import CELL, DETAIL
from fourfold.inputs.source import Data, OpenRows
from fourfold.options import Options
from fourfold.tasks.spans.entities import DETAILS, IGNORED_ENTITIES, IGNORED_TOKENS, KINDS
from fourfold.tasks.spans.reading import read_spans
from fourfold.tasks.spans.tags import OUTSIDE, listed_types
from fourfold.tasks.units.matched import MatchedTask
from fourfold.tasks.units.predictions import UnitPredictions
from fourfold.wording import Noun, counted

ENTITY, TOKEN = Noun("entity", "entities"), Noun("token", "tokens")


@dataclass(eq=False, kw_only=True)
class SpanPredictions(UnitPredictions):
    def errors(self) -> dict[str, Array]:
        """For each of `KINDS`, the actual and the predicted entities."""
        if self.classes.nothing is None:
            raise InputError('With `match="token"` there are no entities, and so no boundaries to get wrong.')
        if self.is_collapsed:
            raise InputError("The kinds of error are those of the types before merging. Ask that result.")
        entries = self.all_entries
        rows, details = entries.filled(entries.rows), entries.codes[DETAIL]
        sides = (rows * (entries.codes[role] != self.classes.nothing) for role in CELL)
        actual, predicted = (np.bincount(details, each, len(DETAILS))[: len(KINDS)] for each in sides)
        return {"kind": np.array(KINDS), "actual": actual.astype(int), "predicted": predicted.astype(int)}


class SpanTask(MatchedTask):
    name = "spans"
    unit = "sentence"
    kind = SpanPredictions
    details = DETAILS
    fixed_on_reading = MatchedTask.fixed_on_reading | {"match"}
    takes = MatchedTask.takes | {"score", "match"}

    def noun(self, options: Options) -> Noun:
        return TOKEN if options.match == "token" else ENTITY

    def listed(self, options: Options) -> Sequence[Any] | None:
        return listed_types(options)

    def background(self, recipe: Recipe) -> Any:
        return OUTSIDE if recipe.options.match == "token" else super().background(recipe)

    def open(self, data: Data, options: Options) -> OpenRows:
        rows = read_spans(data, options)
        rows.noun = self.noun(options)
        return rows

    def has_nothing(self, options: Options) -> bool:
        return options.match != "token"

    def notes(self, predictions: Predictions, method: Method) -> list[str]:
        notes = []
        for detail, noun in (IGNORED_TOKENS, TOKEN), (IGNORED_ENTITIES, ENTITY):
            if ignored := self.count_of(detail, predictions):
                notes.append(f"{counted(ignored, f'{noun.one} was', f'{noun.many} were')} ignored.")
        return notes + super().notes(predictions, method)

    def leading_questions(self, predictions: Predictions) -> list[Question]:
        texts: Sequence[str] = self.headline
        if predictions.classes.nothing is None:  # without a background, the micro averages are accuracy too
            texts = ("accuracy", *(texts if predictions.classes.background else ["f1[macro]"]))
        return [predictions.questions.in_text(text)[0] for text in texts]
