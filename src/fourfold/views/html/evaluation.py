"""The page on one model."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from fourfold.results.estimate import Estimate
from fourfold.results.evaluation import Evaluation
from fourfold.results.tasks import Boxes
from fourfold.views.blocks import Block
from fourfold.views.contents import Contents
from fourfold.views.evaluation import population_table, with_undefined
from fourfold.views.groups import group_blocks, group_metrics
from fourfold.views.html.document import page
from fourfold.views.html.matrix import MOST_CELLS, MatrixView
from fourfold.views.html.metrics import (
    MOST_CLASSES,
    Sheet,
    classes_sheet,
    further_metrics,
    metrics_sheet,
)
from fourfold.views.html.pictures import Picture, pictures
from fourfold.views.html.reproduce import reproduction
from fourfold.views.html.rows import Embedded, cell_rows
from fourfold.views.html.slider import Slider, slider_of
from fourfold.views.numbers import level_text, visible
from fourfold.views.terms import Terms
from fourfold.views.view import View

MOST_GROUPS = 200
_WIDTH = 1000  # characters; a page scrolls a wide table, where a terminal needs it split
_OF_A_CLASSIFIER = ("Evaluation", "Comparison")


@dataclass
class ModelParts:
    """What templates/model.html shows. `id` tells apart the models of one page."""

    id: str
    terms: Terms
    size: int
    level: str
    main: Sheet
    further: Sheet | None
    further_open: bool
    matrix: MatrixView | None
    classes: Sheet | None
    slider: Slider | None
    groups: list[Block]
    rows: Embedded | None = None
    findings: dict[str, list[Block]] = field(default_factory=dict)  # beside the matrix, by title
    population: list[Block] = field(default_factory=list)  # the classes' sizes, from a stratified sample
    overview: list[Picture] = field(default_factory=list)
    curves: list[Picture] = field(default_factory=list)
    score_pictures: list[Picture] = field(default_factory=list)
    group_pictures: list[Picture] = field(default_factory=list)

    @classmethod
    def of(
        cls, result: Evaluation, view: View, estimates: list[Estimate], id: str = "", among: int = 1
    ) -> ModelParts:
        """Without figures or rows. A page's models share its room for cells, classes and groups."""
        terms, mode = view.terms, view.normalize or "count"
        has_further = view.everything or (among == 1 and not terms.leading)
        return cls(
            id,
            terms,
            len(result.traits.classes.proper),
            level_text(result.level),
            metrics_sheet(result, estimates, terms),
            further_metrics(result, view) if has_further else None,
            view.everything,
            MatrixView(result, terms, mode, MOST_CELLS // among) if terms.shows_matrix else None,
            classes_sheet(result, terms, MOST_CLASSES // among),
            slider_of(result, terms) if terms.has_truth else None,
            group_blocks(result.groups, replace(view, width=_WIDTH), MOST_GROUPS // among)
            if result.groups
            else [],
        )


def evaluation_page(result: Evaluation, view: View, contents: Contents, methods: str) -> str:
    terms, model = view.terms, ModelParts.of(result, view, contents.estimates)
    model.rows = cell_rows(result, model.matrix, view.show) if view.show else None
    model.findings = contents.opening | contents.findings
    if result.traits.strata and result.has_matrix:
        model.population = [population_table(result, terms)]
    if terms.has_truth:  # the figures speak of actual classes
        _add_figures(model, result, view)
    return page(
        "report.html",
        title=page_title(terms.heading, result.files),
        contents=contents,
        failed=[visible(check) for check in view.checks if not check],
        passed=[visible(check) for check in view.checks if check],
        notes=with_undefined(contents.notes, contents.estimates, terms),
        model=model,
        disclosure=model.rows and model.rows.disclosure,
        methods=methods,
        reproduction=reproduction(result, view),
    )


def _add_figures(model: ModelParts, result: Evaluation, view: View) -> None:
    if model.matrix and model.matrix.zooms:
        model.overview = pictures(result, ["matrix"])
    model.curves = pictures(result, ["roc", "pr"])
    if isinstance(result, Boxes):
        model.curves = pictures(result, ["thresholds"]) + model.curves
    model.score_pictures = pictures(
        result, ["scores", "calibration", "decision"] if model.slider else ["calibration"]
    )
    if not view.terms.is_for_publication:
        metric = next(iter(group_metrics(result.groups, view)), None)
        model.group_pictures = pictures(result, ["groups"], metric=metric)


def page_title(kind: str, files: tuple[str, ...]) -> str:
    if len(files) == 1:
        return f"{kind} {'of' if kind in _OF_A_CLASSIFIER else 'in'} {visible(Path(files[0]).name)}"
    return f"Classifier {kind.lower()}" if kind in _OF_A_CLASSIFIER else kind
