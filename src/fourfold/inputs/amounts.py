"""The rules for `count=` and `weight=`, written so that arrays and query expressions both fit."""

from typing import Any

from fourfold.errors import InputError
from fourfold.inputs.roles import COUNT, Role
from fourfold.wording import quote

MOST_ROWS = 2.0**53  # past this, a float no longer holds every whole number
HEAVIEST = 1e100  # squares of weights, and products of their sums, must stay finite
LIGHTEST = 1 / HEAVIEST


def is_valid[Column: Any](role: Role, amount: Column) -> Column:
    """NaN fails one of the two comparisons in every engine, though not always the same one."""
    valid: Column
    if role == COUNT:
        valid = (amount >= 0) & (amount <= MOST_ROWS) & (amount % 1 == 0)
    else:
        valid = (amount >= 0) & (amount <= HEAVIEST)
    return valid


def sums[Column: Any](
    count: Column | None, weight: Column | None
) -> tuple[Column | None, Column | None, Column | None]:
    """What each entry adds to its cell: rows, weight and squared weight."""
    if weight is None:
        return count, None, None
    total = weight if count is None else weight * count
    return count, total, total * weight


def refusal(role: Role, title: str, value: object, place: str) -> InputError:
    found = "nothing" if value is None or value == "" else quote(value)
    rule = (
        "A count is a whole number of rows, 0 or more; other amounts go in `weight=`."
        if role == COUNT
        else f"A weight is a number from 0 to {HEAVIEST:g}."
    )
    if isinstance(value, str) and any(map(str.isdigit, value)) and ("," in value or "." in value):
        rule += " Write numbers without thousands separators, which could be taken for decimal marks."
    return InputError(f"{title} is the `{role.option}=` and has {found} in {place}. {rule}")
