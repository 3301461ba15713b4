"""A folder of Parquet files is one table, and its partitions are columns."""

import duckdb
import polars as pl
import pytest

import fourfold as ff

ROWS = pl.DataFrame(
    {
        "site": ["São Paulo/Sul", "007", "7", None] * 6,
        "year": [2023, 2024, 2024] * 8,
        "actual": [0] * 12 + [1] * 12,
        "predicted": [0, 1, 1, 0, 1, 0] * 4,
    }
)
WRITERS = {
    "pandas": lambda path, by: ROWS.to_pandas().to_parquet(path, partition_cols=by),
    "polars": lambda path, by: ROWS.write_parquet(path, partition_by=by),
    "duckdb": lambda path, by: duckdb.from_arrow(ROWS.to_arrow()).write_parquet(str(path), partition_by=by),
}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("by", [["site", "year"], ["actual"]], ids=" ".join)
def test_a_partitioned_folder_gives_what_its_rows_do(tmp_path, writer, by):
    WRITERS[writer](folder := tmp_path / "rows", by)
    (folder / "_SUCCESS").touch()
    (folder / ".part-0.parquet.crc").write_bytes(b"crc")
    expected = ff.evaluate(ROWS, by=["site", "year"])
    for data in folder, folder / "**" / "*.parquet":
        result = ff.evaluate(data, by=["site", "year"])
        assert [(str(group), *rest) for (group, _), *rest in result.groups.cells()] == [
            (group, *rest) for (group, _), *rest in expected.groups.cells()
        ]
        assert result.examples()["year"].sort().equals(expected.examples()["year"].sort())


def test_a_folder_that_would_lose_or_repeat_rows_is_refused(tmp_path):
    ROWS.write_parquet(tmp_path / "part.parquet")
    assert ff.evaluate(tmp_path).rows.read == 24
    ROWS.write_csv(tmp_path / "more.csv")
    with pytest.raises(ff.InputError, match="pattern"):
        ff.evaluate(tmp_path)
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(ff.InputError, match="Delta Lake"):
        ff.evaluate(tmp_path)
