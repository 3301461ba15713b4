"""What is known about one option."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from fourfold.options.text import typed
from fourfold.wording import require_choice

# The headings in --help. Options under the first three say where the rows are, so no result keeps them.
COLUMNS, SAMPLING, READING = "Columns", "How the rows were sampled", "Reading the file"
CLASSES, MEANING, STATISTICS = "Classes", "What the data means", "Statistics"


@dataclass(frozen=True)
class Option:
    section: str
    help: str  # for the command
    default: Any = None
    is_switch: bool = False  # whether it is True or False, and so a flag without a value
    choices: Mapping[str, str] = field(default_factory=dict)  # each value, with its wording on the page
    check: Callable[[Any], Any] | None = None  # refuses a bad value, and returns a good one as it is kept
    from_text: Callable[[str, str], Any] | None = None  # takes the option's name and what was typed
    metavar: str | None = None
    repeats: bool = False  # whether the command takes it several times
    title: str = ""  # on the local page, which has no field for an option without one
    hint: str = ""  # under that field
    agrees: Callable[[Any, Any], bool] = operator.eq  # whether results with these two values can be added
    of_sum: Callable[[Any, Any], Any] = lambda first, second: first  # the value that their sum then has
    variants: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by entrance, what differs there

    @property
    def names_column(self) -> bool:
        return self.section in (COLUMNS, SAMPLING)

    @property
    def is_saved(self) -> bool:
        return not self.names_column and self.section != READING

    @cached_property
    def is_checked(self) -> bool:
        return bool(self.check or self.choices)

    def at(self, entrance: str | None) -> Option:
        """The declaration as it holds for one entrance, such as "compare"."""
        if entrance is None or entrance not in self.variants:
            return self
        return replace(self, **self.variants[entrance])

    def words(self, name: str, value: Any) -> list[str]:
        """How a command gives it this value."""
        name = name.replace("_", "-")
        if self.is_switch:
            return [f"--{name}" if value else f"--no-{name}"]
        text = typed(value)
        return [f"--{name}={text}"] if text.startswith("-") else [f"--{name}", text]

    def checked(self, name: str, value: Any) -> Any:
        if self.check is not None:
            return self.check(value)
        require_choice(name, value, tuple(self.choices))
        return value
