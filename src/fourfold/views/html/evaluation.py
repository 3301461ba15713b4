"""The page on one model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fourfold.results.evaluation import Evaluation
from fourfold.views.blocks import Block
from fourfold.views.evaluation import population_table
from fourfold.views.groups import group_blocks
from fourfold.views.html.document import page
from fourfold.views.html.matrix import MOST_CELLS, MatrixView
from fourfold.views.html.metrics import (
    MOST_CLASSES,
    Sheet,
    classes_sheet,
    further_metrics,
    main_metrics,
    undefined_notes,
)
from fourfold.views.html.pictures import Picture, pictures
from fourfold.views.html.reproduce import reproduction
from fourfold.views.html.rows import Embedded, cell_rows
from fourfold.views.html.slider import Slider, slider_of
from fourfold.views.methods import methods_paragraph
from fourfold.views.numbers import level_text, visible
from fourfold.views.view import View

MOST_GROUPS = 200


@dataclass
class ModelParts:
    """What templates/model.html shows. `id` tells apart the models of one page."""

    id: str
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
    mistakes: list[Block] = field(default_factory=list)  # besides those in the matrix
    label_scores: Sequence[Block] = ()  # of rows with several labels
    population: list[Block] = field(default_factory=list)  # the classes' sizes, from a stratified sample
    overview: list[Picture] = field(default_factory=list)
    curves: list[Picture] = field(default_factory=list)
    score_pictures: list[Picture] = field(default_factory=list)
    group_pictures: list[Picture] = field(default_factory=list)

    @classmethod
    def of(cls, result: Evaluation, view: View, id: str = "", among: int = 1) -> ModelParts:
        """Without figures or rows. A page's models share its room for cells, classes and groups."""
        return cls(
            id,
            len(result.traits.classes.proper),
            level_text(result.level),
            main_metrics(result, view),
            further_metrics(result, view) if among == 1 or view.everything else None,
            view.everything,
            MatrixView(result, view.normalize or "count", MOST_CELLS // among) if result.has_matrix else None,
            classes_sheet(result, MOST_CLASSES // among),
            slider_of(result),
            group_blocks(result.groups, MOST_GROUPS // among) if result.groups else [],
        )


def evaluation_page(
    result: Evaluation, view: View, facts: str, mistakes: list[Block], label_scores: Sequence[Block] = ()
) -> str:
    model = ModelParts.of(result, view)
    model.rows = cell_rows(result, model.matrix, view.show) if view.show else None
    model.mistakes, model.label_scores = mistakes, label_scores
    if result.traits.strata and result.has_matrix:
        model.population = [population_table(result)]
    if model.matrix and model.matrix.zooms:
        model.overview = pictures(result, ["matrix"])
    model.curves = pictures(result, ["roc", "pr"])
    model.score_pictures = pictures(
        result, ["scores", "calibration", "decision"] if model.slider else ["calibration"]
    )
    model.group_pictures = pictures(result, ["groups"])
    return page(
        "report.html",
        title=page_title("Evaluation", result.files),
        facts=facts,
        verdict=result.verdict,
        failed=[visible(check) for check in view.checks if not check],
        passed=[visible(check) for check in view.checks if check],
        notes=result.notes + undefined_notes(result, model.main.estimates),
        model=model,
        disclosure=model.rows and model.rows.disclosure,
        methods=methods_paragraph(result, model.main.estimates),
        reproduction=reproduction(result, view),
    )


def page_title(kind: str, files: tuple[str, ...]) -> str:
    return f"{kind} of {visible(Path(files[0]).name)}" if len(files) == 1 else f"Classifier {kind.lower()}"
