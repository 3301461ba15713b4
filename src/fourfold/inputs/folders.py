"""A folder of Parquet files, as Spark, pandas, DuckDB and Polars write one table."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from fourfold.errors import InputError
from fourfold.inputs.table import unreadable
from fourfold.wording import quote

_VERSIONED = {"_delta_log": "Delta Lake", ".hoodie": "Hudi"}
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def parquet_files(folder: str) -> list[str]:
    """Writers keep their own notes under names that start with a dot or an underscore."""
    files = []
    for parent, folders, names in os.walk(folder, onerror=_refuse, followlinks=True):
        for marker in _VERSIONED.keys() & folders:
            raise InputError(
                f"{quote(folder)} is a {_VERSIONED[marker]} table, whose files may hold deleted rows. "
                "Open it with Polars, DuckDB or Spark, and pass that frame."
            )
        folders[:] = [name for name in folders if "=" in name or not name.startswith((".", "_"))]
        files += [os.path.join(parent, name) for name in names if not name.startswith((".", "_"))]
    if not files or not all(map(_is_parquet, files)):
        raise InputError(
            f"{quote(folder)} is a folder, and not one of Parquet files alone. Name its files with a "
            "pattern, such as 'folder/*.csv'."
        )
    return sorted(files)


def _refuse(error: OSError) -> None:
    raise unreadable(error.filename, error)


def _is_parquet(path: str) -> bool:
    """Hive gives its files no extension."""
    return os.path.splitext(path)[1].lower() in (".parquet", ".parq", ".pq", "")


def partition_values(path: str) -> dict[str, str | int | None]:
    """The columns that the folders above a file stand for, as in site=A/year=2024/part-0.parquet."""
    values: dict[str, str | int | None] = {}
    for folder in Path(os.path.abspath(path)).parents:
        name, is_partition, written = map(unquote, folder.name.partition("="))
        if not (name and is_partition):
            break
        is_whole = re.fullmatch("0|-?[1-9][0-9]{0,17}", written)  # 007 is a code
        values.setdefault(name, None if written == _NO_VALUE else int(written) if is_whole else written)
    return values
