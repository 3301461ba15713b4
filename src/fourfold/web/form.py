"""The page's fields, and mistakes that belong beside one of them."""

import inspect
import math
import re
from collections.abc import Callable, Collection
from typing import Any

from starlette.datastructures import QueryParams

import fourfold
from fourfold.errors import InputError
from fourfold.options import DECLARED
from fourfold.options.declaration import CLASSES, COLUMNS, MEANING, READING, SAMPLING, STATISTICS
from fourfold.options.text import classes_or_codes
from fourfold.wording import quote

# What the page calls each field, by the Python option that it stands for.
LABELS = {name: option.title for name, option in DECLARED.items() if option.title} | {
    "tp": "True positives",
    "fp": "False positives",
    "fn": "False negatives",
    "tn": "True negatives",
    "show": "Columns to embed",
    "rows": "Each row is",
    "cost_fp": "Cost of a false alarm",
    "report": "Report",
    "sensitivity": "Sensitivity, %",
    "specificity": "Specificity, %",
    "positives": "Patients with the condition",
    "negatives": "Patients without it",
    "metric": "What is to be measured",
    "expect": "Expected value, %",
    "margin": "Margin, in points",
    "above": "Or a floor to exceed, %",
    "power": "Power, %",
    "flagged": "Flagged as positive",
    "tested": "Out of",
}
# How the page words the values that a message may tell the user to set.
CHOICES = {name: option.choices for name, option in DECLARED.items() if option.choices} | {
    "cluster": {"False": "Rows are unrelated"},
    "count": {"False": "One row each"},
}
REPORTS = {
    "": "General",
    "diagnostic": "Diagnostic accuracy",
    "agreement": "Agreement of two raters",
    "risk": "Validation of a risk model",
}
PLANNED = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
    "accuracy": "Accuracy",
    "roc_auc": "Area under the ROC curve",
}
_NEVER_UNDER_ONE_PERCENT = ("level", "power", "expect", "above")
_OPTION = re.compile(r'`([a-z_]+)=(?:"?([^`"]+)"?)?`')
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?", re.IGNORECASE)


def fields_of(entrance: Callable[..., Any], *sections: str) -> list[str]:
    """An entrance's options that have a field on the page, from these sections in turn."""
    taken = inspect.signature(entrance).parameters
    return [
        name
        for section in sections
        for name, option in DECLARED.items()
        if option.section == section and option.title and name in taken
    ]


# The options that each of the page's forms has.
FIELDS = {
    "counts": fields_of(fourfold.from_counts, STATISTICS),
    "rates": ["prevalence", "level"],
    "table": [*fields_of(fourfold.from_matrix, STATISTICS), "positive"],
    "printout": fields_of(fourfold.parse, STATISTICS, CLASSES, MEANING),
    "file": fields_of(fourfold.evaluate, STATISTICS, COLUMNS, CLASSES, MEANING, SAMPLING, READING),
}


class FieldError(InputError):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


def mistake(error: InputError) -> dict[str, str | None]:
    """The field that the message is about, if any, and the message with fields in place of options."""
    named = [option for option, _ in _OPTION.findall(error.message) if option in LABELS]

    def as_field(found: re.Match[str]) -> str:
        label = f"\u201c{LABELS.get(found[1], found[1])}\u201d"
        value = CHOICES.get(found[1], {}).get(found[2], found[2])
        return f"{label} to \u201c{value}\u201d" if value else label

    field = error.field if isinstance(error, FieldError) else next(iter(named), None)
    return {"field": field, "message": _OPTION.sub(as_field, error.message)}


class Form:
    """A blank field is one that is not set."""

    def __init__(self, fields: QueryParams) -> None:
        self.fields = fields

    def text(self, name: str) -> str | None:
        return self.fields.get(name, "").strip() or None

    def options(self, names: Collection[str]) -> dict[str, Any]:
        """Those of these options that are set, as Python takes them."""
        values = {name: self._option(name) for name in DECLARED if name in names}
        return {name: value for name, value in values.items() if value is not None}

    def _option(self, name: str) -> Any:
        """An option is typed as in the command, except for the few that have friendlier fields here."""
        if name in ("prevalence", "level"):
            return self.share(name)
        if name == "cost":
            return self._costs()
        text, from_text = self.text(name), DECLARED[name].from_text
        if (
            text is not None and name == "labels"
        ):  # one to a line, since a name may hold a comma; never a file
            return classes_or_codes([line.strip() for line in text.splitlines() if line.strip()])
        return text if text is None or from_text is None else from_text(name, text)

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
        if name in _NEVER_UNDER_ONE_PERCENT:
            return number
        raise FieldError(
            name, f"Is {text} a share or a percentage? Write {100 * number:.15g}% or {text}%, with the sign."
        )

    def printed_rate(self, name: str) -> str:
        """With its digits as they were typed, which say how it was rounded."""
        text = self.text(name)
        if text is None:
            raise FieldError(name, "Enter it as it was printed, such as 95.2%.")
        return f"{text}%" if not text.endswith("%") and self._number_in(name, text) > 1 else text

    def _costs(self) -> dict[str, float | None] | None:
        miss, alarm = self.number("cost"), self.number("cost_fp")
        if (miss is None) != (alarm is None):
            raise FieldError("cost" if miss is None else "cost_fp", "Enter both costs, or neither.")
        return None if miss is None else {"fn": miss, "fp": alarm}
