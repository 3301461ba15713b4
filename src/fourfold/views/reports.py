"""The report protocol: what each kind of result gives to the writers of the formats."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, Protocol

from fourfold.results.comparison import Comparison
from fourfold.results.estimate import Estimate, distinct
from fourfold.results.evaluation import Evaluation
from fourfold.results.multilabel import Multilabel
from fourfold.results.result import Result
from fourfold.results.tasks import UnitEvaluation
from fourfold.views import comparison_records, records
from fourfold.views.blocks import Block
from fourfold.views.comparison import comparison_blocks, shown_differences
from fourfold.views.contents import Contents
from fourfold.views.evaluation import evaluation_blocks, heading
from fourfold.views.methods import comparison_paragraph, methods_paragraph
from fourfold.views.multilabel import (
    multilabel_blocks,
    multilabel_document,
    multilabel_heading,
    pair_blocks,
    score_blocks,
)
from fourfold.views.studies import STUDIES, terms_of
from fourfold.views.studies.study import Study, flow_record, study_contents
from fourfold.views.tasks import findings, task_document, task_heading
from fourfold.views.view import View


class Report(Protocol):
    view: View

    @property
    def result(self) -> Result: ...

    def leading_model(self) -> Evaluation:
        """The only one, or the baseline. `--metric` and `--explain` are looked up in it."""

    def only_model(self) -> Evaluation | None:
        """None if there are several."""

    def blocks(self) -> list[Block]:
        """For text, Markdown, LaTeX and notebooks."""

    def document(self) -> dict[str, Any]:
        """For JSON. Long lists are iterators, so that they can be written without being held."""

    def rows(self) -> tuple[Sequence[str], Iterable[Sequence[Any]]]:
        """For CSV and frames: the fields, and a row for each estimate."""

    def methods(self) -> str:
        """A paragraph for a paper."""

    def page(self) -> str:
        """For HTML."""


@dataclass
class EvaluationReport:
    result: Evaluation
    view: View

    def leading_model(self) -> Evaluation:
        return self.result

    only_model = leading_model

    def blocks(self) -> list[Block]:
        return evaluation_blocks(self.result, self.view, self._contents())

    def document(self) -> dict[str, Any]:
        return records.document(self.result, self.view.extra)

    def rows(self) -> tuple[Sequence[str], Iterable[Sequence[Any]]]:
        return records.FIELDS, records.all_rows(self.result, self.view.extra)

    def methods(self) -> str:
        return methods_paragraph(self.result, self._estimates, self.view.terms)

    def page(self) -> str:
        from fourfold.views.html.evaluation import evaluation_page

        return evaluation_page(self.result, self.view, self._contents(), self.methods())

    @cached_property
    def _estimates(self) -> list[Estimate]:
        """Kept, since each holds its interval, which the tables and the methods both read."""
        return distinct([*self.view.terms.estimates(self.result), *self.view.extra])

    def _contents(self) -> Contents:
        verdict = self.result.verdict
        outcome = "plain" if verdict is None or verdict.matches else verdict.outcome
        conclusion = "" if verdict is None else str(verdict)
        notes, findings = self.result.notes, self._findings()
        return Contents(self._heading(), self._estimates, conclusion, outcome, notes, findings=findings)

    def _heading(self) -> str:
        return heading(self.result)

    def _findings(self) -> dict[str, list[Block]]:
        """What a task adds to the matrix and the metrics, under the titles that a page gives it."""
        return {}


class MultilabelReport(EvaluationReport):
    result: Multilabel

    def blocks(self) -> list[Block]:
        return multilabel_blocks(self.result, self.view)

    def document(self) -> dict[str, Any]:
        return multilabel_document(self.result, self.view.extra)

    def _heading(self) -> str:
        return multilabel_heading(self.result)

    def _findings(self) -> dict[str, list[Block]]:
        return {
            "The scores of each label": score_blocks(self.result, self.view),
            "Mistakes that come together": pair_blocks(self.result, self.view),
        }


class TaskReport(EvaluationReport):
    """Of masks, spans or boxes."""

    result: UnitEvaluation

    def document(self) -> dict[str, Any]:
        return task_document(self.result, self.view.extra)

    def _heading(self) -> str:
        return task_heading(self.result)

    def _findings(self) -> dict[str, list[Block]]:
        return findings(self.result, self.view)


@dataclass
class StudyReport(EvaluationReport):
    study: Study

    def document(self) -> dict[str, Any]:
        own = {
            "report": self.view.report,
            "flow": flow_record(self.result),
            **self.study.records(self.result, self.view.terms),
        }
        return records.document(self.result, self._estimates) | own | {"methods": self.methods()}

    def rows(self) -> tuple[Sequence[str], Iterable[Sequence[Any]]]:
        return records.FIELDS, records.all_rows(self.result, self._estimates)

    def methods(self) -> str:
        return f"{self.study.introduction(self.result, self.view.terms)} {super().methods()}"

    def _contents(self) -> Contents:
        return study_contents(self.study, self.result, self.view.terms, self._estimates)


@dataclass
class ComparisonReport:
    result: Comparison
    view: View

    def leading_model(self) -> Evaluation:
        return self.result[self.result.baseline]

    def only_model(self) -> None:
        return None

    def blocks(self) -> list[Block]:
        return comparison_blocks(self.result, self.view)

    def document(self) -> dict[str, Any]:
        return comparison_records.document(self.result, self.view.extra)

    def rows(self) -> tuple[Sequence[str], Iterable[Sequence[Any]]]:
        return comparison_records.FIELDS, comparison_records.all_rows(self.result, self.view.extra)

    def methods(self) -> str:
        return comparison_paragraph(
            self.result, chain(*shown_differences(self.result, self.view)), self.view.terms
        )

    def page(self) -> str:
        from fourfold.views.html.comparison import comparison_page

        return comparison_page(self.result, self.view)


_REPORTS: dict[type, Callable[[Any, View], Report]] = {
    Evaluation: EvaluationReport,
    Multilabel: MultilabelReport,
    UnitEvaluation: TaskReport,
    Comparison: ComparisonReport,
}


def report_of(result: Result, view: View | None = None) -> Report:
    """In the words of the study that the view names, or else in those of the result's task."""
    view = view or View()
    name = view.report or result.usual_report
    kind = next(kind for kind in type(result).__mro__ if kind in _REPORTS)
    report = _REPORTS[kind](result, view)
    report.view = replace(view, report=name, terms=terms_of(report.leading_model(), name))
    model = report.only_model()
    return StudyReport(model, report.view, STUDIES[name]) if model is not None and name in STUDIES else report
