"""`fourfold compare`."""

from typing import Annotated

import typer

import fourfold
from fourfold.cli import options as o
from fourfold.cli.reading import result_from
from fourfold.cli.show import Display


def compare(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...", help="The rows, with a column for each model; or with --id, a file for each."
        ),
    ],
    actual: o.Actual = None,
    predicted: o.EachPredicted = None,
    score: o.EachScore = None,
    id: o.Id = None,
    count: o.Count = None,
    weight: o.Weight = None,
    by: o.By = None,
    cluster: o.Cluster = None,
    positive: o.Positive = None,
    labels: o.Labels = None,
    missing: o.Missing = None,
    case: o.Case = None,
    na: o.Na = None,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    threshold: o.Threshold = None,
    cost: o.Cost = None,
    prevalence: o.Prevalence = None,
    level: o.SavedLevel = None,
    interval: o.Interval = None,
    resamples: o.Resamples = None,
    seed: o.SavedSeed = None,
    max_scores: o.MaxScores = None,
    everything: o.Everything = False,
    metrics: o.Metrics = None,
    checks: o.Checks = None,
    form: o.Format = "text",
    outputs: o.Outputs = None,
    show: o.Show = None,
    plots: o.Plots = None,
) -> None:
    """Say whether other models are really better than the first.

    ```
    fourfold compare results.csv --predicted old --predicted new
    fourfold compare results.csv --score old_risk --score new_risk --cost fn=50,fp=1
    fourfold compare old.csv new.csv --id case --check 'recall.drop <= 0.02'
    ```
    """
    display = Display(
        form,
        outputs or [],
        metrics or [],
        everything,
        None,
        checks or (),
        plots=plots or (),
        columns=show or (),
    )
    options = dict(
        actual=actual,
        predicted=predicted or None,
        score=score or None,
        id=id,
        count=count,
        weight=weight,
        by=by or None,
        cluster=cluster,
        positive=positive,
        missing=missing,
        case=case,
        na=na,
        sheet=sheet,
        encoding=encoding,
        seed=seed,
        max_scores=max_scores,
        **o.parsed(labels, threshold, cost, prevalence, level),
    )
    display.show(result_from(fourfold.compare, files, options, interval, resamples), files)
