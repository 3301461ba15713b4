"""What a task declares. As it stands here, it is the plain one: rows that have one class each."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, ClassVar

from fourfold.analysis.notes import notes_on
from fourfold.analysis.pairing import Pairing
from fourfold.analysis.predictions import Predictions
from fourfold.analysis.prepare import prepare
from fourfold.analysis.recipe import Recipe
from fourfold.analysis.record import Analysis
from fourfold.errors import InputError
from fourfold.inference.question import Method, Question
from fourfold.inputs.request import Request
from fourfold.inputs.source import Data, OpenRows
from fourfold.metrics.catalogue import find_metric
from fourfold.options import DECLARED, SAVED, Options

_MOST_REFUSALS = 5
_WITH_POSITIVE = ("recall", "specificity", "precision", "npv", "f1", "accuracy", "balanced_accuracy", "mcc")
_WITHOUT_POSITIVE = ("accuracy", "balanced_accuracy", "precision", "f1", "mcc", "kappa")
_OF_SCORES = ("roc_auc", "average_precision", "brier")
_OF_SCORES_ALONE = ("roc_auc", "average_precision", "ks", "equal_error_rate", "top_k_accuracy")


class Task:
    """Another task sets the attributes and replaces `open`. The rest serves any task that has a matrix."""

    name: str | None = None
    unit = "cluster"  # what entries that share a `UNIT` or a `CLUSTER` make up; intervals resample these
    saves_order_of_units = True  # a sentence's number is its name, as a cluster's id is
    headline: tuple[str, ...] = ()  # the metrics that lead reports, such as "f1[macro]", if they are fixed
    titles: ClassVar[Mapping[str, str]] = {}  # what its field calls some metrics, such as "f1[macro]"
    class_metrics: tuple[str, ...] = ("recall", "precision", "f1")  # the columns of a table of classes
    takes = frozenset(DECLARED) - {"iou", "match"}  # the options that apply to it
    fixed_on_reading: frozenset[str] = frozenset()  # those that shape the summary, and so cannot be changed
    screens_batches = True  # whether the input rules can be tried on a batch's summary as it stands

    @property
    def is_plain(self) -> bool:
        """Whether it is this task itself, in which a row is a case with one class."""
        return self.name is None

    def check(self, options: Options) -> None:
        """Refuse options that are for other data."""
        if not self.takes.issuperset(vars(options)):
            foreign = [f"`{name}=`" for name in vars(options) if name not in self.takes]
            data = "rows that have one class each" if self.name is None else f'`task="{self.name}"`'
            raise InputError(f"These options do not apply to {data}: {', '.join(foreign)}.")

    def open(self, data: Data, options: Options) -> OpenRows:
        """The input as columns with roles."""
        return data.open(Request.of_one_model(options))

    def prepare(self, recipe: Recipe, rows: OpenRows | None) -> Analysis:
        """Run the input rules, and make the predictions."""
        return prepare(recipe, rows)

    def options_for_rules(self, recipe: Recipe) -> Options:
        """They differ from the user's where `open` has applied some already."""
        return recipe.options

    def pairing(self, first: Predictions, second: Predictions) -> Pairing:
        """Two models of a comparison."""
        return Pairing(first, second)

    def notes(self, predictions: Predictions, method: Method) -> list[str]:
        """What a reader should know about how the numbers came about."""
        return notes_on(predictions, method, self.unit_of(predictions))

    def unit_of(self, predictions: Predictions) -> str:
        """What the intervals take to be independent, if that is more than a row."""
        return self.unit

    def analyse(self, recipe: Recipe, rows: OpenRows | None = None) -> Analysis:
        """Everything that a result holds. With the `rows` still open, a refusal can point at one."""
        try:
            analysis = self.prepare(recipe, rows)
        except InputError as refusal:
            raise InputError.of_all([*self._refusals(refusal, recipe, rows)]) from None
        if recipe.collapses:
            analysis.recipe = replace(recipe, collapses=())
            for step in recipe.collapses:
                analysis = analysis.collapsed(**step)
        return analysis

    def _refusals(self, refusal: InputError, recipe: Recipe, rows: OpenRows | None) -> Iterator[InputError]:
        """This one, and those that its remedy would meet next. Only the rules run again, on the summary."""
        tried: list[dict[str, Any]] = []
        while refusal.remedy not in tried:
            yield refusal
            tried.append(refusal.remedy)
            if (
                not refusal.remedy
                or not refusal.remedy.keys() <= SAVED.keys()
                or len(tried) == _MOST_REFUSALS
            ):
                return
            try:
                recipe = replace(recipe, options=recipe.options.replace(**refusal.remedy))
                self.prepare(recipe, rows)
            except InputError as following:
                refusal = following
            if not refusal.remedy:  # which may come of the guess, and not of the data
                return

    def leading_questions(self, predictions: Predictions) -> list[Question]:
        """The headline, or else the usual metrics for this data, with the user's own objective first."""
        questions = predictions.questions
        if self.headline:
            return [questions.in_text(text)[0] for text in self.headline]
        names = ["cost", *(_WITHOUT_POSITIVE if predictions.classes.positive is None else _WITH_POSITIVE)]
        if predictions.abstained:
            names.insert(0, "answer_rate")
        if predictions.invalid_answers:
            names.append("invalid_rate")
        names += _OF_SCORES_ALONE if predictions.decision is None else _OF_SCORES
        if predictions.scores is not None and predictions.scores.role.kind == "confidence":
            names.append("calibration_error")
        applying = filter(questions.applies, map(find_metric, names))
        return [questions.one(metric, None, questions.average_for(metric), {}) for metric in applying]
