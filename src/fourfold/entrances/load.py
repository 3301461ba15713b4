"""From saved files to a result."""

import os
from typing import Any

from fourfold.errors import InputError
from fourfold.results.building import result_of


def load(*paths: Any, **options: Any) -> Any:
    """Open a saved result. Several files, a list of them or a pattern are added up.

    Args:
        **options: Options of `evaluate` that replace the saved ones, such as `threshold=` or `level=`.

    Raises:
        InputError: A file is damaged or from a newer Fourfold, or the files cannot be added.
    """
    from fourfold.inputs.files import expand
    from fourfold.storage.loading import load_recipe

    listed = [path for each in paths for path in (each if isinstance(each, list | tuple) else [each])]
    if not listed or not all(isinstance(path, str | os.PathLike) for path in listed):
        raise InputError("Name the .fourfold files to load.")
    return result_of(load_recipe(expand(listed), options))
