"""From the files on a command line to a result."""

import os
from collections.abc import Callable
from typing import Any

import fourfold
from fourfold.cli import console
from fourfold.inputs.source import is_saved
from fourfold.results.saved import load_comparisons
from fourfold.views.output import Result


def result_from(
    entrance: Callable[..., Result],
    files: list[str],
    options: dict[str, Any],
    interval: str | None,
    resamples: int | None,
) -> Result:
    """An option that is None was not given. Saved results are added up, and keep their own in its place."""
    with console.reading(files):
        if not all(map(is_saved, files)):
            return entrance(files, **_given(options)).with_intervals(interval, resamples)
        from fourfold.inputs.files import expand

        paths = expand(files)
        load = load_comparisons if entrance is fourfold.compare else fourfold.load
        loaded: Result = load(paths, **_given(options | {"interval": interval, "resamples": resamples}))
        loaded.provenance.files = tuple(map(os.path.realpath, paths))  # so that no output replaces one
        return loaded


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
