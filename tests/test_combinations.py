"""A law: any mix of options, containers, batches and saving gives the cells of a plain Polars group-by.

The sizes lie on both sides of each point at which the counting changes its route.
"""

import functools
import operator
from collections import Counter

import numpy as np
import polars as pl
import pytest

import fourfold as ff
from fourfold.inputs import coded, threads
from tests.splits import assert_same

ROWS = [
    9,
    300,
    *(edge + step for edge in (4096, 20_000, 1 << 16, coded.BLOCK) for step in (0, 2)),
]
CLASSES = [2, 2, 2, 3, 15, 17, 99, 101, 255, 258]
GROUPS = [(), (), (3,), (257,), (12, 12), (19, 17), (5, 7, 9)]


class Case:
    """Random rows and options, and what a group-by makes of them."""

    def __init__(self, seed, rows=None):
        self.rng = rng = np.random.default_rng(seed)
        rows = rows or ROWS[seed % len(ROWS)]
        size = min(self.pick(CLASSES), rows // 4)
        self.names = pl.Series(
            self.pick([range(size), range(-3, 7 * size - 3, 7), [f"c{n}" for n in range(size)]])
        )
        self.positive = self.names[1] if size == 2 else None
        self.options = {"positive": self.positive}
        self.roles = {"actual": "actual"}
        # The first rows are whole, so that every class occurs whatever is left out.
        self.is_spared = np.arange(rows) < size
        actual = np.where(self.is_spared, np.arange(rows), rng.integers(size, size=rows))
        self.table = pl.DataFrame({"actual": self.names[actual]})
        if size == 2 and rng.random() < 0.5:
            self.add("score", rng.random(rows).round(self.pick([1, 9])).astype(self.pick(["f4", "f8"])))
            self.options["threshold"] = self.pick([None, 0.3, 0.7])
        else:
            self.add_predictions(np.where(rng.random(rows) < 0.7, actual, rng.integers(size, size=rows)))
        self.add_gaps()
        self.add_design()
        self.add_meanings()

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def some_rows(self):
        return pl.Series((self.rng.random(len(self.table)) < 0.1) & ~self.is_spared)

    def add(self, role, values):
        self.roles[role] = role
        self.table = self.table.with_columns(pl.Series(role, values))

    def add_predictions(self, codes):
        self.add("predicted", self.names[codes])
        if self.rng.random() < 0.3:
            self.options["labels"] = self.names.to_list()[::-1]
        if (self.positive is not None or "labels" in self.options) and self.rng.random() < 0.5:
            stray = pl.lit("I cannot tell" if self.names.dtype == pl.String else 9999, self.names.dtype)
            self.table = self.table.with_columns(
                predicted=pl.when(self.some_rows()).then(stray).otherwise("predicted")
            )

    def add_gaps(self):
        if self.rng.random() < 0.5:
            self.options["missing"] = self.pick(["wrong", "drop"])
            self.table = self.table.with_columns(
                pl.when(~self.some_rows()).then(name) for name in self.table.columns
            )

    def add_design(self):
        rng, rows = self.rng, len(self.table)
        if rng.random() < 0.3:
            self.add("count", rng.integers(4, size=rows) + self.is_spared)
        if rng.random() < 0.4:
            self.add("weight", rng.integers(4, size=rows) / 4 + self.is_spared)
        if rng.random() < 0.3:
            self.add("cluster", rng.integers(self.pick([40, 300, 70_000]), size=rows))
        self.by = []
        for number, size in enumerate(self.pick(GROUPS)):
            values = pl.Series(self.pick([range(size), [f"g{n}" for n in range(size)]]))
            self.by.append(f"by{number}")
            self.table = self.table.with_columns(values[rng.integers(size, size=rows)].alias(self.by[-1]))
        if self.by:
            self.roles["by"] = self.by
        if "weight" in self.roles and rng.random() < 0.4:
            self.add("strata", rng.integers(self.pick([2, 30]), size=rows))
        elif "cluster" not in self.roles and rng.random() < 0.2:
            self.add("fold", np.arange(rows) % self.pick([2, 5]))

    def add_meanings(self):
        """Values that stand for no label, for no answer and for the first class."""
        as_text = self.names.dtype == pl.String
        self.ignored, self.declined, self.alias = (
            ("void", "unsure", "first") if as_text else (-100, 8888, 7777)
        )
        changes = {
            "ignore": ("actual", self.ignored),
            "abstain": ("predicted", self.declined),
            "answers": ("predicted", self.alias),
        }
        for option, (column, value) in changes.items():
            if column in self.roles and self.rng.random() < 0.3:
                self.options[option] = {value: self.names[0]} if option == "answers" else value
                changed = pl.when(self.some_rows()).then(pl.lit(value, self.names.dtype)).otherwise(column)
                self.table = self.table.with_columns(changed.alias(column))

    def expected(self):
        """The rows read, and by group and cell the rows used and their amount."""
        table, (first, *_) = self.table, self.names
        count = pl.col("count") if "count" in self.roles else pl.lit(1)
        table = table.with_columns(
            rows=count, amount=count * (pl.col("weight") if "weight" in self.roles else 1)
        )
        if "score" in self.roles:
            threshold = pl.lit(self.options["threshold"] or 0.5, table["score"].dtype)
            sides = {False: first, True: self.positive}
            table = table.with_columns(
                predicted=(pl.col("score") >= threshold).replace_strict(sides, default=None)
            )
        used = table.drop_nulls(
            ["actual", "predicted"] if self.options.get("missing") == "drop" else "actual"
        )
        used = used.filter(pl.col("actual") != self.ignored)
        used = used.with_columns(pl.col("predicted").replace(self.alias, first))
        cells = used.group_by(*self.by, "actual", "predicted").agg(pl.sum("rows", "amount"))
        return table["rows"].sum(), cells.rows()

    def column_of(self, actual, answer, classes):
        if answer in classes:
            return answer
        return "(other)" if self.positive is None else next(iter(classes - {actual}))

    def check(self, result):
        (read, cells), classes = self.expected(), set(self.names)
        matrix, of_groups, rows, invalid = Counter(), Counter(), Counter(), 0
        abstentions = np.zeros(2)
        for *group, actual, answer, used, amount in cells:
            group, cell = (
                group[0] if len(group) == 1 else tuple(group),
                (actual, self.column_of(actual, answer, classes)),
            )
            rows[group] += used
            if answer == self.declined:
                abstentions += np.array([used, amount])
                continue
            matrix[cell] += amount
            of_groups[group, *cell] += amount
            invalid += amount * (answer not in classes)
        # Weights are quarters, so their sums are exact.
        assert result.rows == (read, rows.total() - abstentions[0])
        assert result["answer_rate"].counts == (matrix.total(), matrix.total() + abstentions[1])
        assert {(actual, answer): n for actual, answer, n in result.matrix.cells()} == +matrix
        assert result["invalid_rate"].counts == (invalid, matrix.total())
        if self.by:
            assert {(group, a, p): n for group, a, p, n in result.groups.cells()} == +of_groups
            weighty = {
                group[0] if len(group) == 1 else tuple(group) for *group, _, _, _, amount in cells if amount
            }
            assert result.groups.rows == {group: rows[group] for group in weighty}

    def arguments(self, table, container, path):
        """The table in a container, as the arguments of `evaluate` or `update`."""
        if container in ("arrays", "lists"):
            columns = {
                name: column.to_list() if container == "lists" or column.has_nulls() else column.to_numpy()
                for name, column in table.to_dict().items()
            }
            if "score" in columns:  # a list would widen it
                columns["score"] = table["score"].to_numpy()
            by = {"by": [columns.pop(name) for name in self.by]} if self.by else {}
            return columns | by
        if container in ("csv", "parquet", "ndjson"):
            table = table.with_row_index()  # a line of nothing but commas would be no row
            getattr(table, f"write_{container}")(path := path.with_suffix(f".{container}"))
            return {"data": path, **self.roles}
        convert = {
            "polars": lambda: table,
            "lazy": table.lazy,
            "arrow": table.to_arrow,
            "pandas": lambda: table.to_pandas(use_pyarrow_extension_array=True),
            "duckdb": lambda: pytest.importorskip("duckdb").from_arrow(table.to_arrow()),
        }
        return {"data": convert[container](), **self.roles}

    def evaluated(self, folder, containers):
        """In one call, or in shares of the rows that are accumulated, added, or saved and loaded."""
        route, container = self.pick(["once", "batches", "sum", "shards"]), self.pick(containers)
        if route == "once":
            return ff.evaluate(**self.arguments(self.table, container, folder / "rows"), **self.options)
        share = self.rng.integers(3, size=len(self.table))
        share[:3] = range(3)
        accumulators = [ff.Accumulator(**self.options) for _ in range(1 if route == "batches" else 3)]
        for number in range(3):
            rows = self.table.filter(share == number)
            accumulators[number % len(accumulators)].update(
                **self.arguments(rows, container, folder / f"rows{number}")
            )
        if route != "shards":
            return functools.reduce(operator.add, accumulators).result()
        for number, accumulator in enumerate(accumulators):
            accumulator.save(folder / f"shard{number}.fourfold")
        return ff.load(folder / "shard*.fourfold")


CONTAINERS = ["arrays", "lists", "polars", "lazy", "arrow", "pandas", "duckdb", "csv", "parquet", "ndjson"]


@pytest.mark.parametrize("seed", range(144))
def test_every_row_lands_where_a_group_by_puts_it(seed, tmp_path):
    case = Case(seed)
    result = case.evaluated(tmp_path, CONTAINERS)
    case.check(result)
    result.save(tmp_path / "whole.fourfold")
    case.check(ff.load(tmp_path / "whole.fourfold"))


@pytest.mark.parametrize("seed", range(6))
def test_so_it_does_where_threads_share_the_counting(seed, tmp_path):
    case = Case(seed, threads._WORTH_A_THREAD + seed % 2)
    case.check(
        ff.evaluate(**case.arguments(case.table, case.pick(["arrays", "polars"]), tmp_path), **case.options)
    )


@pytest.mark.parametrize("seed", range(40))
def test_order_batches_and_saving_change_no_value_or_interval(seed, tmp_path):
    case = Case(seed, rows=20 + 400 * (seed % 2))
    if len(case.names) > 3:
        case = Case(seed, rows=15)
    case.roles.pop("by", None)
    if "score" in case.roles:
        case.options["threshold"] = case.pick([0.3, "f1", "youden"])
    case.table, case.by = case.table.drop(case.by), []
    expected = ff.evaluate(case.table, **case.roles, **case.options)
    case.table = case.table.sample(fraction=1, shuffle=True, seed=seed)
    case.evaluated(tmp_path, ["polars", "arrow", "parquet"]).save(tmp_path / "whole.fourfold")
    assert_same(ff.load(tmp_path / "whole.fourfold"), expected)
