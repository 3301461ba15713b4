"""Recognising other libraries' containers without importing those libraries."""

import sys
from typing import Any


def is_a(value: object, module: str, *types: str) -> bool:
    """`isinstance` for a library that may not be loaded, in which case the value cannot be from it."""
    library = sys.modules.get(module)
    return library is not None and isinstance(value, tuple(getattr(library, name) for name in types))


def from_tensor(value: Any) -> Any:
    """A PyTorch tensor as a NumPy array; anything else as it is."""
    if not (hasattr(value, "detach") and hasattr(value, "cpu")):
        return value
    tensor = value.detach().cpu()
    return (tensor.float() if "bfloat16" in str(tensor.dtype) else tensor).numpy()
