"""The options of a call. Each is declared once, in `record.py`, and all else that lists them reads that."""

from fourfold.options.declaration import Option
from fourfold.options.record import DECLARED, SAVED, TOP, Options

__all__ = ["DECLARED", "SAVED", "TOP", "Option", "Options"]
