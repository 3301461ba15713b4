"""`fourfold evaluate`."""

from typing import Annotated

import typer

import fourfold
from fourfold.cli import options as o
from fourfold.cli.reading import result_from
from fourfold.cli.show import Display


def evaluate(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...",
            help="CSV, TSV, Parquet, Arrow, JSON or Excel; - is standard input. Or saved results.",
        ),
    ],
    actual: o.Actual = None,
    predicted: o.Predicted = None,
    score: o.Score = None,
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
    explain: o.Explain = None,
    normalize: o.Normalize = None,
    curve: o.Curve = None,
    checks: o.Checks = None,
    form: o.Format = "text",
    outputs: o.Outputs = None,
    show: o.Show = None,
    plots: o.Plots = None,
) -> None:
    """Evaluate the predictions in a file.

    ```
    fourfold evaluate predictions.csv
    fourfold evaluate study.xlsx --actual biopsy --predicted test --positive yes
    fourfold evaluate loans.csv --score risk --threshold cost --cost fn=50,fp=1
    fourfold evaluate 'runs/*.parquet' --metric 'f1[weighted]' -o result.json
    fourfold evaluate monday.fourfold tuesday.fourfold
    ```
    """
    display = Display(
        form,
        outputs or [],
        metrics or [],
        everything,
        normalize,
        checks or (),
        curve,
        explain or (),
        plots=plots or (),
        columns=show or (),
    )
    options = dict(
        actual=actual,
        predicted=predicted,
        score=score,
        by=by or None,
        cluster=cluster,
        positive=positive,
        count=count,
        weight=weight,
        missing=missing,
        case=case,
        na=na,
        sheet=sheet,
        encoding=encoding,
        seed=seed,
        max_scores=max_scores,
        **o.parsed(labels, threshold, cost, prevalence, level),
    )
    display.show(result_from(fourfold.evaluate, files, options, interval, resamples), files)
