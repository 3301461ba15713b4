"""Races on rows that come in batches, or that do not fit in memory."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from clusters import spark_cluster
from counting import FOURFOLD, MILLION, NAMES, labels
from harness import Command, Peer, Race
from scipy.special import expit
from sklearn import metrics

import fourfold as ff

_UPDATES = 4000  # enough for the accumulator to add up its parts, which is part of the cost


def batches():
    actual, predicted = (column.reshape(_UPDATES, 256) for column in labels(_UPDATES * 256, 10))

    def ours():
        total = ff.Accumulator()
        for truth, answers in zip(actual, predicted, strict=True):
            total.update(actual=truth, predicted=answers)
        return np.asarray(total.result().matrix)

    def theirs():
        return sum(map(metrics.confusion_matrix, actual, predicted, strict=True))

    yield Race(f"{_UPDATES:,} updates of 256 labels", ours, [Peer("scikit-learn", theirs, 25)])


def sums():
    actual, _ = labels(MILLION, 2)
    score = np.random.default_rng(0).random(MILLION)
    results = [
        ff.evaluate(actual=a, score=s)
        for a, s in zip(actual.reshape(1000, -1), score.reshape(1000, -1), strict=True)
    ]
    yield Race(
        "`sum` of 1,000 results with 1,000 scores each",
        lambda: sum(results).rows.read,
        [Peer("a tenth of them", lambda: 10 * sum(results[:100]).rows.read)],
    )


def wide():
    rng = np.random.default_rng(0)
    columns = dict(zip(("actual", "predicted"), labels(200, 2), strict=True))
    rows = pl.DataFrame(columns | {f"x{number}": rng.random(200).round(1) for number in range(2000)})
    with tempfile.TemporaryDirectory() as folder:
        rows.write_csv(text := Path(folder, "rows.csv"))
        rows.write_parquet(typed := Path(folder, "rows.parquet"))
        ours, theirs = (
            Command(
                FOURFOLD,
                "evaluate",
                path,
                "--format",
                "json",
                read=lambda output: json.loads(output)["rows"]["used"],
            )
            for path in (text, typed)
        )
        yield Race(
            "CSV of 2,000 columns by 200 rows, whole command",
            ours,
            [Peer("the same in Parquet", theirs)],
            250,
        )


def _repeated(rows, times, path):
    pl.concat([rows.lazy()] * times).sink_parquet(path)
    return path


def parquet():
    def cells(output):
        return [cell["count"] for cell in json.loads(output)["cells"]]

    bare = (
        "import sys, polars as pl;"
        "rows = pl.scan_parquet(sys.argv[1]);"
        "cells = rows.group_by('actual', 'predicted').len().collect(engine='streaming');"
        "print(cells.sort('actual', 'predicted')['len'].to_list())"
    )
    columns = (pl.Series(NAMES).gather(column) for column in labels(10 * MILLION, 10))
    rows = pl.DataFrame(dict(zip(("actual", "predicted"), columns, strict=True)))
    with tempfile.TemporaryDirectory() as folder:
        small, large = (_repeated(rows, times, Path(folder, f"{times}.parquet")) for times in (2, 20))
        yield Race(
            "200M rows of labels in Parquet, whole command",
            Command(FOURFOLD, "evaluate", large, "--format", "json", read=cells),
            [Peer("bare Polars group-by", Command(sys.executable, "-c", bare, large, read=json.loads))],
            most_megabytes=600,
        )
        yield Race(
            "The same, without the program's start",
            lambda: np.asarray(ff.evaluate(large).matrix),
            [Peer("a tenth of the rows", lambda: 10 * np.asarray(ff.evaluate(small).matrix), 1 / 11)],
        )


def many_scores():
    rng = np.random.default_rng(0)
    actual = rng.integers(2, size=50 * MILLION, dtype=np.int8)
    score = expit(rng.normal(1.6 * actual - 0.8))
    area = "import sys, fourfold; print(fourfold.evaluate(sys.argv[1])['roc_auc'].value)"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scores.parquet")
        pl.DataFrame({"actual": actual, "score": score}).write_parquet(path)
        exact = area.replace("argv[1]", "argv[1], max_scores=10**9")
        yield Race(
            "ROC AUC of 50M distinct scores in Parquet, in bins",
            Command(sys.executable, "-c", area, path, read=float),
            [
                Peer(
                    "the same, exactly",
                    Command(sys.executable, "-c", exact, path, read=float),
                    tolerance=1e-5,
                )
            ],
        )


def spark():
    from pyspark.ml.evaluation import MulticlassClassificationEvaluator

    names = {"f1": "f1", "precision": "weightedPrecision", "recall": "weightedRecall"}

    def ours():
        result = ff.evaluate(table)
        str(result)
        return [result["accuracy"].value, *(result.metric(name, average="weighted").value for name in names)]

    def theirs():
        asked = ["accuracy", *names.values()]
        return [MulticlassClassificationEvaluator(metricName=name).evaluate(table) for name in asked]

    actual, predicted = labels(10 * MILLION, 10)
    rows = pl.DataFrame({"label": actual, "prediction": predicted}).cast(pl.Float64)
    with tempfile.TemporaryDirectory() as folder, spark_cluster(Path(folder)) as session:
        table = session.read.parquet(str(_repeated(rows, 2, Path(folder, "rows.parquet"))))
        ours(), theirs()  # the executors start, and Java compiles what runs most
        yield Race("The report on 20M rows in Spark", ours, [Peer("MLlib, four metrics", theirs, 2)])


RACES = [batches, sums, wide, parquet, many_scores, spark]
