"""What can be asked of one kind of data, and how the arguments of `metric` become a question."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from fourfold.errors import InputError
from fourfold.inference.question import Question
from fourfold.inference.scores import Scores
from fourfold.labels.classes import Classes
from fourfold.metrics.averages import AVERAGES
from fourfold.metrics.catalogue import CATALOGUE, Metric, find_metric
from fourfold.metrics.probabilities import top_k_accuracy
from fourfold.metrics.requests import parse_request
from fourfold.wording import listing, quote, require_choice


@dataclass(slots=True)
class Questions:
    classes: Classes
    has_answers: bool
    has_costs: bool
    scores: Scores | None
    may_abstain: bool = False
    averages: ClassVar[tuple[str, ...]] = AVERAGES

    def declared(self, name: str | Metric, options: Mapping[str, Any]) -> Metric:
        metric = name if isinstance(name, Metric) else find_metric(name)
        metric.check_options(options)
        self._refuse_if_for_other_data(metric)
        return metric

    def _refuse_if_for_other_data(self, metric: Metric) -> None:
        if metric.needs == "label_sets":
            raise InputError(f"{metric.name} is for rows that have several labels each. Use `ff.multilabel`.")

    def one(
        self, name: str | Metric, label: Any, average: str | None, options: Mapping[str, Any]
    ) -> Question:
        metric = self.declared(name, options)
        require_choice("average", average, self.averages)
        if average is not None and label is not None:
            raise InputError("Give either `label=` or `average=`, not both.")
        if average is not None and not metric.per_class:
            raise InputError(f"{metric.name} describes the whole matrix, so it has no average.")
        if average is None and label is None and options.get("pairs") == "ovo":
            average = "macro"
        position = None if label is None else self.classes.position(label, "`label=`")
        if metric.per_class and position is None and average is None:
            position = self.classes.positive
            if position is None:
                raise InputError(
                    f"{metric.name} has a value for each class, and no class is the positive one. Give "
                    f'`average="macro"`, or `label=` with one of {listing(self.classes.proper, joiner="or")}.'
                )
        return Question(metric, options, average, None if position is None else np.array([position]))

    def each_class(
        self, name: str | Metric, labels: Iterable[Any] | None, options: Mapping[str, Any]
    ) -> Question:
        metric, positions = self.declared(name, options), [*range(len(self.classes.labels))]
        if labels is not None:
            positions = [self.classes.position(each, "`labels=`") for each in labels]
        elif metric.needs_scores and self.scores is not None:
            positions = list(self.scores.columns)
        return Question(metric, options, None, np.array(positions, int))

    def in_text(self, text: str | Metric, /, **arguments: Any) -> tuple[Question, str | None]:
        """A request such as "f1[macro]", with any arguments beside it; and the interval that they name."""
        metric, options = parse_request(text, self.averages, arguments)
        interval, label, average = (options.pop(name, None) for name in ("interval", "label", "average"))
        return self.one(metric, label, average, options), interval

    def each_class_in_text(
        self, text: str | Metric, labels: Iterable[Any] | None, /, **arguments: Any
    ) -> tuple[Question, str | None]:
        """The same, for each class or each of these."""
        metric, options = parse_request(text, self.averages, arguments)
        interval, label = options.pop("interval", None), options.pop("label", None)
        if options.pop("average", None):
            raise InputError(f"An average has no value for each class. Ask for {quote(metric.name)} alone.")
        if label is not None and labels is not None:
            raise InputError("Name the classes either in brackets or in `labels=`, not both.")
        return self.each_class(metric, labels if label is None else [label], options), interval

    def all_in_text(self, text: str | Metric) -> list[tuple[Question, str | None]]:
        """As `in_text`, but a request that needs a class and names none stands for several questions."""
        metric, options = parse_request(text, self.averages)
        if self.average_for(metric) is None or options.keys() & {"label", "average"}:
            return [self.in_text(text)]
        interval = options.pop("interval", None)
        return self._without_a_class(metric, options, interval)

    def average_for(self, name: str | Metric) -> str | None:
        """What sums a metric up in one number: "macro" if it needs a class and none is positive."""
        return "macro" if self.classes.positive is None and self.declared(name, {}).per_class else None

    def metrics(self) -> list[Metric]:
        """Those that this kind of data can give."""
        return [metric for metric in CATALOGUE.values() if self.applies(metric)]

    def applies(self, metric: Metric) -> bool:
        if metric.needs == "abstentions":
            return self.may_abstain
        if not metric.needs_scores:
            return (
                self.has_answers
                and metric.needs != "label_sets"
                and (metric.needs != "costs" or self.has_costs)
            )
        if self.scores is None:
            return False
        if not self.scores.columns:
            return self.scores.serves(Question(metric, {}))
        if metric is top_k_accuracy:
            return len(self.scores.columns) > 2
        if metric.needs == "risks" and len(self.scores.columns) > 2:  # a regression each, so only on request
            return False
        return metric.needs == "ranking" or self.scores.not_probabilities is None

    def has_averages(self, metric: Metric) -> bool:
        has_one_score = metric.needs_scores and self.scores is not None and len(self.scores.columns) == 1
        return metric.per_class and not has_one_score

    def every(self) -> Iterator[Question]:
        """Every metric that applies, for each class and each average."""
        for metric in self.metrics():
            yield self.each_class(metric, None, {}) if metric.per_class else Question(metric, {})
            if self.has_averages(metric):
                yield from (Question(metric, {}, how) for how in self.averages)

    def is_usual(self, question: Question) -> bool:
        """Whether `every` asks this too."""
        metric = question.metric
        if not self.applies(metric) or any(
            metric.options[name] != value for name, value in question.options.items()
        ):
            return False
        return self.has_averages(metric) if question.average else metric.per_class or question.classes is None

    def _without_a_class(
        self, metric: Metric, options: dict[str, Any], interval: str | None
    ) -> list[tuple[Question, str | None]]:
        return [
            (self.each_class(metric, None, options), interval),
            (self.one(metric, None, "macro", options), None),
        ]
