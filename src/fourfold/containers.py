"""Recognising other libraries' containers without importing those libraries."""

import sys
from typing import Any


def is_a(value: object, module: str, *types: str) -> bool:
    """`isinstance` for a library that may not be loaded, in which case the value cannot be from it."""
    library = sys.modules.get(module)
    return library is not None and isinstance(value, tuple(getattr(library, name) for name in types))


def is_tensor(value: object) -> bool:
    return hasattr(value, "detach") and hasattr(value, "cpu")


def is_on_device(value: Any) -> bool:
    """Whether it is a tensor outside the processor's memory, as on a GPU."""
    return is_tensor(value) and not str(getattr(value, "device", "cpu")).startswith("cpu")


def from_tensor(value: Any) -> Any:
    """A PyTorch tensor as a NumPy array; anything else as it is."""
    if not is_tensor(value):
        return value
    tensor = value.detach().cpu()
    return (tensor.float() if "bfloat16" in str(tensor.dtype) else tensor).numpy()


def is_copied_to_numpy(value: Any) -> bool:
    """Whether `from_tensor` gives a copy: of a tensor on another device, or of a type that NumPy lacks."""
    return is_on_device(value) or (is_tensor(value) and "bfloat16" in str(value.dtype))


def copy_into(target: Any, source: Any) -> None:
    """From an array, or from a PyTorch tensor on any device, with no copy in between."""
    if is_copied_to_numpy(source):
        sys.modules["torch"].from_numpy(target).copy_(source.detach())
    else:
        target[...] = from_tensor(source)
