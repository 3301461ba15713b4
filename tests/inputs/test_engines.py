"""Every engine gives the in-memory answer, and sends back only summaries."""

import io
import math
import time
from datetime import date
from itertools import count

import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from clusters import dask_cluster, spark_cluster

import fourfold as ff
from fourfold.summaries import engines
from tests.holders import cells
from tests.splits import CASES, assert_same, sample
from tests.summaries.test_bins import awkward_scores

ROWS = sample()
slow = pytest.mark.slow


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    with spark_cluster(tmp_path_factory.mktemp("spark")) as session:
        yield session


@pytest.fixture(scope="module")
def client():
    with dask_cluster() as client:
        yield client


@pytest.fixture(params=["polars", "duckdb", "dask", pytest.param("spark", marks=slow)])
def put(request, tmp_path):
    """Puts a Polars frame into an engine, by way of two Parquet files."""
    engine, numbers = request.param, count()

    def put(rows):
        folder = tmp_path / str(next(numbers))
        folder.mkdir()
        rows[::2].write_parquet(folder / "a.parquet")
        rows[1::2].write_parquet(folder / "b.parquet")
        if engine == "spark":
            return request.getfixturevalue("spark").read.parquet(str(folder))
        if engine == "dask":
            request.getfixturevalue("client")
            return dd.read_parquet(folder)
        read = pl.scan_parquet if engine == "polars" else duckdb.connect().read_parquet
        return read(str(folder / "*.parquet"))

    put.engine = engine
    return put


@pytest.fixture
def fetched(monkeypatch):
    """The number of rows that each query brings to the driver."""
    sizes, fetch = [], engines.fetch

    def counting(frame):
        columns = fetch(frame)
        sizes.append(len(next(iter(columns.values()))))
        return columns

    monkeypatch.setattr(engines, "fetch", counting)
    return sizes


@pytest.mark.parametrize("case", CASES)
def test_an_engine_gives_the_in_memory_answer(put, case):
    columns, options = CASES[case]
    assert_same(ff.evaluate(put(ROWS), **columns, **options), ff.evaluate(ROWS, **columns, **options))


def test_comparison(put):
    options = dict(actual="sick", score=["risk", "rounded"], threshold=0.7, count="times")
    found = ff.compare(put(ROWS), **options)
    assert_same(found, ff.compare(ROWS, **options))
    assert "'rounded' fixed" in str(found)


def test_the_input_rules_are_the_same(put):
    rows = pl.DataFrame(
        {
            "y_true": ["Yes", "yes ", "no", None, "NA", "no", "yes"],
            "y_pred": ["yes", None, "NO", "no", "no", "yes", "no"],
            "score": [0.9, math.nan, 0.1, 0.2, 0.3, None, 0.4],
            'it\'s "a.b" `*`': [date(2024, 1, 1), None, *[date(2024, 1, 2)] * 5],
            "large": pl.Series([2**31 - 1] * 7, dtype=pl.Int32),
        }
    )
    table, options = put(rows), dict(by=rows.columns[3], count="large", missing="wrong")
    assert_same(ff.evaluate(table, **options), ff.evaluate(rows, **options))
    with pytest.raises(ff.InputError, match=r"'score' has a missing score in 2 rows.*missing="):
        ff.evaluate(table, score="score")
    with pytest.raises(ff.InputError, match=r"no column 'guess'.*The columns are 'y_true', 'y_pred'"):
        ff.evaluate(table, predicted="guess")


def test_bad_amounts_and_empty_tables_are_refused(put):
    amounts = {"minus": -1.0, "half": 0.5, "void": None, "nan": math.nan, "huge": math.inf}
    rows = pl.DataFrame({"actual": [0, 1], "predicted": [0, 1], **{n: [1.0, v] for n, v in amounts.items()}})
    table = put(rows)
    for option, column, shown in (
        ("weight", "minus", "-1"),
        ("count", "half", "0.5"),
        ("weight", "void", "nothing"),
        ("weight", "nan", "(nan|nothing)"),
        ("count", "huge", "inf"),
    ):
        with pytest.raises(ff.InputError, match=f"'{column}' is the `{option}=` and has {shown}"):
            ff.evaluate(table, **{option: column})
    for column in dict(predicted="predicted"), dict(score="half"):
        with pytest.raises(ff.InputError, match="nothing to evaluate"):
            ff.evaluate(put(rows.clear()), **column)


def test_labels_take_one_query_that_brings_back_only_cells(put, fetched):
    assert ff.evaluate(put(ROWS), actual="species", predicted="guess").rows.used == 400
    assert fetched == ([] if put.engine == "polars" else [9])


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_an_engine_makes_the_same_bins(put, kind, fetched):
    scores = np.concatenate(
        [awkward_scores(kind)[::3], np.linspace(0.69, 0.71, 12_000, dtype=kind), [kind(0.7)]]
    )
    rows = pl.DataFrame({"actual": np.arange(len(scores) + 1) % 2, "score": [*scores, None]}, strict=False)
    rows = rows.with_columns(
        pl.col("score").cast(pl.Float32 if kind is np.float32 else pl.Float64), w=pl.lit(0.3)
    )
    options = dict(threshold=0.7, weight="w", missing="drop")
    result = ff.evaluate(put(rows), **options, max_scores=6000)
    bins = result.analysis.first.scores.bins
    assert max(fetched, default=0) <= 6000
    np.testing.assert_allclose(result.matrix, ff.evaluate(rows, **options).matrix)
    np.testing.assert_array_equal(
        np.unique(result.analysis.first.scores.block), np.unique(bins.floor(scores))
    )


@pytest.mark.parametrize("call", [ff.evaluate, ff.compare])
def test_several_score_columns_in_bins(put, call, fetched):
    rows = sample(20_000).with_columns(
        pl.when(pl.col("mass") > 0.01).then(pl.col("p_cat", "rival")).name.keep()
    )
    many = call is ff.evaluate
    options = (
        dict(actual="species", score="p_*")
        if many
        else dict(actual="sick", score=["rounded", "rival"], threshold=0.7)
    )
    binned = call(put(rows), **options, count="times", missing="drop", max_scores=15_000)
    exact = call(rows, **options, count="times", missing="drop")
    assert max(fetched, default=0) <= 15_000
    if not many:
        assert binned.changes() == exact.changes()
    for own, true in [(binned, exact)] if many else zip(binned.values(), exact.values(), strict=True):
        assert np.asarray(own.matrix).tolist() == np.asarray(true.matrix).tolist()
        for name, average in ("roc_auc", own.average_for("roc_auc")), ("brier", None):
            found = own.metric(name, average=average)
            assert abs(found.value - true.metric(name, average=average).value) <= found.error_bound + 1e-12


def test_items_of_lists(put):
    output = [[{"label": "a", "score": 0.75}, {"label": "b", "score": 0.25}], [], None]
    output += [[{"label": "b", "score": 0.5}]]
    rows = pl.DataFrame({"actual": list("aabb"), "output": output})
    if put.engine == "dask":
        table = dd.from_pandas(rows.to_pandas(use_pyarrow_extension_array=True))
        with pytest.raises(ff.InputError, match=r"in Dask\. Put the item in a column"):
            ff.evaluate(table, predicted="output.0.label")
        return
    table = put(rows)
    assert ff.evaluate(table, predicted="output.0.label", missing="wrong")["accuracy"].value == 0.5
    second = ff.evaluate(table, score="output.1.score", positive="b", labels=["a", "b"], missing="drop")
    assert (second.rows.used, second["brier"].value) == (1, 0.25**2)
    with pytest.raises(ff.InputError, match=r'`predicted="output\.0\.label"`'):
        ff.evaluate(table, predicted="output")
    with pytest.raises(ff.InputError, match=r"every class|each class's score in a column"):
        ff.evaluate(table, score="output")


@slow
def test_what_spark_prints(spark, capsys):
    def printed(rows, **options):
        spark.createDataFrame(rows, "label string, prediction string, text string").show(**options)
        return io.StringIO(capsys.readouterr().out)

    rows = [("猫", "猫", "x"), ("b", "猫", "two\nlines"), ("b", "b", "a|b" * 20), ("b", None, "")]
    for truncate in True, False:
        result = ff.evaluate(printed(rows, truncate=truncate), na="missing", missing="drop")
        assert cells(result) == {("猫", "猫"): 1, ("b", "猫"): 1, ("b", "b"): 1}
    with pytest.raises(ff.InputError, match=r"Line 25 .* only some of the rows"):
        ff.evaluate(printed(rows * 6))
    with pytest.raises(ff.InputError, match="looks shortened"):
        ff.evaluate(printed([("a", "the first of two long names, no. 1", "")]))


def test_duckdb_types():
    table = duckdb.sql(
        """SELECT a::ENUM('low', 'mid', 'high') AS actual, {'class': p} AS output, s::DECIMAL(2, 1) AS score,
                  [1] AS tags, s::VARCHAR AS words
           FROM (VALUES ('high', 'high', 0.7), ('low', 'mid', 0.1), ('mid', 'low', 0.6)) t(a, p, s)"""
    )
    assert ff.evaluate(table, predicted="output.class").labels == ["low", "mid", "high"]
    assert ff.evaluate(table, score="score", positive="high", threshold=0.7)["accuracy"].value == 1
    with pytest.raises(ff.InputError, match="'tags' holds lists"):
        ff.evaluate(table, predicted="tags")
    with pytest.raises(ff.InputError, match=r"'words' is the `score=`.*Cast it in DuckDB"):
        ff.evaluate(table, score="words")
    with pytest.raises(ff.InputError, match="stay in DuckDB"):
        ff.evaluate(table, predicted="output.class").examples()
    with pytest.raises(ff.InputError, match="stay in DuckDB"):
        ff.compare([table, table], id="words", predicted="output.class")


def test_dask_keeps_the_order_of_categories_and_takes_any_column_name(client):
    grades = pd.Categorical(["mid", "low", "high", None], ["low", "mid", "high"], ordered=True)
    rows = pd.DataFrame({0: grades, 1: grades[[0, 0, 2, 1]]})
    found = ff.evaluate(dd.from_pandas(rows, 2), actual=0, predicted=1)
    assert_same(found, ff.evaluate(rows, actual=0, predicted=1))


def _slowly(part):
    time.sleep(0.15)
    return part


def test_losing_a_dask_worker_loses_no_row():
    from concurrent.futures import ThreadPoolExecutor

    columns = dict(actual="species", predicted="guess")
    rows = ROWS.select(columns.values()).to_pandas()
    with dask_cluster() as client, ThreadPoolExecutor(1) as background:
        table = dd.from_pandas(rows, 20)
        running = background.submit(ff.evaluate, table.map_partitions(_slowly, meta=table._meta), **columns)
        nanny = client.cluster.workers[0]
        while not client.has_what().get(nanny.worker_address):  # until it holds counts that no other does
            assert not running.done()
            time.sleep(0.01)
        victim = nanny.worker_address
        nanny.process.process._process.kill()
        assert not running.done()
        assert_same(running.result(120), ff.evaluate(ROWS, **columns))
        assert victim not in client.nthreads()


@slow
def test_spark_counts_on_two_executors_and_reads_what_mllib_writes(spark):
    from pyspark.ml.functions import array_to_vector
    from pyspark.sql import functions as f

    assert spark.sparkContext._jsc.sc().getExecutorMemoryStatus().size() == 3  # with the driver
    table = spark.range(90).select(
        (f.col("id") % 3).cast("double").alias("label"),
        (f.col("id") % 2).cast("double").alias("prediction"),
        array_to_vector(f.array(f.lit(0.5), f.lit(0.5))).alias("probability"),
    )
    result = ff.evaluate(table)
    assert np.asarray(result.matrix).tolist() == [[15, 15, 0]] * 3
    assert "Put each number in a column of its own" in result.notes[0]


@pytest.mark.parametrize("setting", ["column", "default"])
def test_a_collation_in_duckdb_merges_no_classes(setting):
    database = duckdb.connect()
    kind = "VARCHAR COLLATE NOCASE.NOACCENT" if setting == "column" else "VARCHAR"
    database.sql(f"CREATE TABLE t (actual {kind}, predicted {kind}, site {kind})")
    database.sql("INSERT INTO t VALUES ('US', 'us', 'é'), ('us', 'US', 'e'), ('us', 'us', 'E')")
    if setting == "default":
        database.sql("SET default_collation = 'nocase'")
    result = ff.evaluate(database.table("t"), by="site", case="keep")
    assert (result["accuracy"].counts, len(result.groups)) == ((1, 3), 3)


@slow
def test_a_collation_in_spark_merges_no_classes(spark):
    rows = spark.sql(
        "SELECT a COLLATE UTF8_LCASE AS actual, p COLLATE UTF8_LCASE AS predicted "
        "FROM VALUES ('US', 'us'), ('us', 'US'), ('us', 'us') AS t(a, p)"
    )
    assert ff.evaluate(rows, case="keep")["accuracy"].counts == (1, 3)


@pytest.mark.parametrize(
    "options",
    [
        dict(actual="sick", score="logit", direction="lower", threshold=0.2),
        dict(actual="sick", score="logit", logits=True, missing="drop"),
        dict(actual="species", score="z_*", logits=True, missing="drop"),
    ],
    ids=["lower", "sigmoid", "softmax"],
)
def test_an_engine_converts_scores_before_it_puts_them_in_bins(put, options):
    rows = sample(3000).with_columns(pl.col("^p_.*$").log().mul(3).name.replace("p_", "z_"))
    if "missing" in options:
        first = pl.int_range(pl.len())
        extreme = pl.when(first == 0).then(None).when(first == 1).then(-math.inf).when(first == 2).then(900)
        rows = rows.with_columns(extreme.otherwise(name).alias(name) for name in ("logit", "z_ant"))
    limit = 8500 if options["actual"] == "species" else 2800
    found, expected = ff.evaluate(put(rows), max_scores=limit, **options), ff.evaluate(rows, **options)
    assert (found.traits.is_binned, cells(found)) == (True, cells(expected))
    area = dict(name="roc_auc", average=found.average_for("roc_auc"))
    assert found.metric(**area).value == pytest.approx(expected.metric(**area).value, abs=1e-3)
