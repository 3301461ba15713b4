"""The page's fields, and mistakes that belong beside one of them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from typing import Any

from starlette.datastructures import QueryParams

from fourfold.errors import InputError
from fourfold.wording import quote

# By the Python option that each stands for.
LABELS = {
    "tp": "True positives",
    "fp": "False positives",
    "fn": "False negatives",
    "tn": "True negatives",
    "actual": "Actual class",
    "predicted": "Predicted class",
    "score": "Score",
    "positive": "Positive class",
    "threshold": "Threshold",
    "by": "Groups",
    "show": "Columns to embed",
    "rows": "Each row is",
    "labels": "Classes, in order",
    "prevalence": "Prevalence, %",
    "cost": "Cost of a miss",
    "cost_fp": "Cost of a false alarm",
    "level": "Confidence level, %",
    "count": "Count",
    "weight": "Weight",
    "cluster": "Cluster",
    "missing": "Rows without a prediction",
    "case": "Letter case",
    "na": "Text such as NA",
    "sheet": "Sheet",
    "encoding": "Text encoding",
}
_OPTION = re.compile(r'`([a-z_]+)=(?:"?([^`"]+)"?)?`')
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?", re.IGNORECASE)


class FieldError(InputError):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


def mistake(error: InputError) -> dict[str, str | None]:
    """The field that the message is about, if any, and the message with fields in place of options."""
    named = [option for option, _ in _OPTION.findall(str(error)) if option in LABELS]

    def as_field(found: re.Match[str]) -> str:
        label = f"\u201c{LABELS.get(found[1], found[1])}\u201d"
        return f"{label} to \u201c{found[2]}\u201d" if found[2] else label

    field = error.field if isinstance(error, FieldError) else next(iter(named), None)
    return {"field": field, "message": _OPTION.sub(as_field, str(error))}


class Form:
    """A blank field is one that is not set."""

    def __init__(self, fields: QueryParams) -> None:
        self.fields = fields

    def text(self, name: str) -> str | None:
        return self.fields.get(name, "").strip() or None

    def texts(self, names: Iterable[str]) -> dict[str, Any]:
        return {name: text for name in names if (text := self.text(name)) is not None}

    def number(self, name: str) -> float | None:
        text = self.text(name)
        return None if text is None else self._number_in(name, text)

    def _number_in(self, name: str, text: str) -> float:
        if not (_NUMBER.fullmatch(text) and math.isfinite(float(text))):
            raise FieldError(
                name, f"{quote(text)} is not a number. Write it as in 1200 or 0.5, with no commas."
            )
        return float(text)

    def count(self, name: str) -> float:
        number = self.number(name)
        if number is None or number < 0:
            raise FieldError(name, "Enter a count from 0 up.")
        return number

    def share(self, name: str) -> float | None:
        """The fields ask for a percentage, but 0.95 is as common a way to write 95%."""
        text = self.text(name)
        if text is None:
            return None
        number = self._number_in(name, text.removesuffix("%").strip())
        if not 0 < number < 100:
            raise FieldError(name, "Enter a percentage above 0 and below 100.")
        if number >= 1 or text.endswith("%"):
            return float(f"{number / 100:.15g}")
        if name == "level":  # nobody wants an interval that holds less than once in a hundred times
            return number
        raise FieldError(
            name, f"Is {text} a share or a percentage? Write {100 * number:.15g}% or {text}%, with the sign."
        )

    def threshold(self) -> float | str | None:
        """A number, or else a goal."""
        text = self.text("threshold")
        return float(text) if text is not None and _NUMBER.fullmatch(text) else text

    def labels(self) -> list[str] | None:
        """One to a line, since a name may hold a comma."""
        return [line.strip() for line in (self.text("labels") or "").splitlines() if line.strip()] or None

    def statistics(self) -> dict[str, Any]:
        """The options that every way in has."""
        miss, alarm = self.number("cost"), self.number("cost_fp")
        if (miss is None) != (alarm is None):
            raise FieldError("cost" if miss is None else "cost_fp", "Enter both costs, or neither.")
        options = {
            "positive": self.text("positive"),
            "prevalence": self.share("prevalence"),
            "cost": None if miss is None else {"fn": miss, "fp": alarm},
            "level": self.share("level"),
        }
        return {name: value for name, value in options.items() if value is not None}
