"""`InputError` is the one error that users need to catch."""

from collections.abc import Mapping, Sequence
from typing import Any


class Placeholder(str):
    """In a suggested call, what only the user can fill in."""

    __repr__ = str.__str__


class InputError(ValueError):
    """The data or an option cannot be used as given. The message says what would settle it.

    `remedy` has the likeliest options to set, with None for one to leave out. From it, an entrance ends the
    message with a whole call.
    """

    call: str | None = None

    def __init__(self, message: str, remedy: Mapping[str, Any] | None = None) -> None:
        super().__init__(message)
        self.remedy = dict(remedy or {})

    @classmethod
    def of_all(cls, errors: Sequence[InputError]) -> InputError:
        """One refusal for several causes, so that a single new call settles them."""
        if len(errors) == 1:
            return errors[0]
        remedy = {option: value for error in errors for option, value in error.remedy.items()}
        is_settled = all(error.remedy for error in errors)
        return InputError(" Also: ".join(error.message for error in errors), remedy if is_settled else None)

    @property
    def message(self) -> str:
        """Without the call."""
        return str(self.args[0])

    def __str__(self) -> str:
        return self.message if self.call is None else f"{self.message} For example:\n    {self.call}"


class UnknownNameError(InputError, KeyError):
    """A mapping, such as of groups or of models, has nothing by this name."""

    __str__ = InputError.__str__
