"""The options of a call. Each is declared once, in `record.py`, and all else that lists them reads that."""

from fourfold.options.checks import FIND
from fourfold.options.declaration import Option
from fourfold.options.record import DECLARED, OF_INTERVALS, SAVED, TOP, Options

__all__ = ["DECLARED", "FIND", "OF_INTERVALS", "SAVED", "TOP", "Option", "Options"]
