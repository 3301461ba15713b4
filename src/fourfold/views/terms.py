"""What a report declares: its words and its metrics. Every layout reads them from here."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from fourfold.metrics.catalogue import Metric, find_with_average
from fourfold.results.estimate import Estimate
from fourfold.results.evaluation import Evaluation
from fourfold.views.numbers import bracketed, format_figures, request_text, title, visible
from fourfold.wording import ROW, Noun

OBSERVATION = Noun("observation", "observations")
RATE_TITLES = {
    "answer_rate": "Answered",
    "recall": "Recall",
    "fpr": "False positive rate",
    "detection_prevalence": "Selection rate",
}


@dataclass(frozen=True)
class Terms:
    """The defaults are the general report's. Metrics are named as in "f1[macro]"."""

    positive: Any = None

    # Words
    heading: str = "Evaluation"
    subject: Noun = Noun("classifier", "classifiers")
    case: Noun = ROW
    unit: str = ""  # what a cluster is, if the report knows
    category: Noun = Noun("class", "classes")
    actual: str = "Actual"  # the matrix's axes
    predicted: str = "Predicted"
    truth: str = "an actual class"  # what a row may lack
    answer: Noun = Noun("prediction", "predictions")
    abstentions: str = "Abstentions"
    right: str = "Right"
    wrong: str = "Wrong"
    mistakes: str = "mistakes"
    titles: Mapping[str, str] = field(default_factory=dict)
    percentages: Collection[str] = ()  # metrics that this field gives as percentages, though others do not

    # Metrics. Where none is declared, the result's usual ones are shown.
    leading: Sequence[str] = ()
    of_classes: Sequence[str] = ()
    of_groups: Sequence[str] = ()
    gaps: Sequence[str] = ()

    # Tables
    shows_matrix: bool = True
    has_truth: bool = True  # if not, no cell is a true or a false positive
    # If so, tables hold whole counts, and are laid out as in textbooks: answers in rows, positives first.
    is_for_publication: bool = False

    @classmethod
    def of(cls, result: Evaluation) -> Terms:
        """The general report's, in the words of the result's task."""
        task, noun = result.task, result.analysis.first.classes.noun
        return cls(
            result.positive,
            case=noun,
            titles=task.titles,
            of_classes=task.class_metrics,
            shows_matrix=result.has_matrix,
        )

    def estimates(self, result: Evaluation) -> list[Estimate]:
        """Those that the report leads with."""
        return [result[text] for text in self.leading] or result.headline()

    def tabulated(self, result: Evaluation) -> Evaluation:
        """The result whose matrix is shown."""
        return result.as_counted if self.is_for_publication else result

    def title(self, estimate: Estimate, label: Any = None, short: bool = False) -> str:
        """A table of one class gives that as its `label`."""
        own = self.titles.get(request_text(estimate, estimate.label))
        if own is None:
            return title(estimate, self.positive if label is None else label, short)
        own = _abbreviated(own) if short else own
        # A task's titles stand beside its averages, so one for a single class always names it.
        if estimate.label in (None, label) or (self.is_for_publication and estimate.label == self.positive):
            return own
        return f"{own}, {self.category.one} {visible(estimate.label)}"

    def column_title(self, text: str) -> str:
        """Over a column, where a title's abbreviation will do."""
        if own := self.titles.get(text):
            return _abbreviated(own)
        name, _, detail = text.removesuffix("]").partition("[")
        metric, average = find_with_average(name)
        usual = ", ".join(
            filter(None, [metric.title.partition(" (")[0], average, visible(detail.removeprefix("label="))])
        )
        return RATE_TITLES.get(text) or usual

    def as_shown(self, metric: Metric) -> Metric:
        return replace(metric, percent=True) if metric.name in self.percentages else metric

    def figures(self, estimate: Estimate) -> tuple[str, str]:
        """The value and the interval."""
        return format_figures(self.as_shown(estimate.metric), estimate.value, estimate.low, estimate.high)

    def with_interval(self, estimate: Estimate) -> str:
        return bracketed(*self.figures(estimate))

    def causes(self) -> dict[str, str]:
        """Why rows were left out."""
        return {
            "ignored": "a value that was to be ignored",
            "no truth": f"lacking {self.truth}",
            "no answer": f"lacking a {self.answer.one}",
        }


def _abbreviated(title: str) -> str:
    """As "PPV" for "Positive predictive value (PPV)"."""
    _, is_bracketed, abbreviation = title.removesuffix(")").rpartition(" (")
    return abbreviation if is_bracketed and abbreviation.isupper() else title
