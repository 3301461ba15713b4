"""Names that reach into lists, such as `output.0.label`. Only what is asked for becomes a column."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from fourfold.errors import InputError
from fourfold.inputs.class_records import ClassRecords
from fourfold.inputs.names import Asked, plain_name
from fourfold.inputs.preview import Preview
from fourfold.inputs.roles import Role
from fourfold.inputs.shapes import Shape, Step, dotted, is_list, leaves, shape_of_values, values_at
from fourfold.inputs.vectors import not_single_labels
from fourfold.wording import quote

_POSITION = re.compile("[0-9]{1,9}")
_TEXT_KEYS = ("label", "content", "text")
_MOST_OFFERED = 10  # a longer list of plain values is probably an embedding


class Item(NamedTuple):
    """A value inside a column's cells."""

    name: str
    column: int
    steps: tuple[Step, ...]
    classes: ClassRecords | None = None  # if it stands for a column for each class, named as `output.cat`


def items_asked(names: Sequence[str], asked: Asked, shape_at: Callable[[int], Shape]) -> list[Item]:
    """What has to be added to these columns, so that the names that are asked for can be found."""
    items: dict[tuple[str, bool], Item] = {}
    known = set(names)
    for role, name in asked.items():
        is_whole_score = role.kind == "score" and role.column is None
        if name is None or (not is_whole_score and (name in known or "." not in name)):
            continue
        if found := _key_at_start(names, name.split(".")):
            column, rest = found
            for item in _items(Item(names[column], column, ()), shape_at(column), rest, role):
                if item.classes or item.name not in known:
                    items.setdefault((item.name, item.classes is None), item)
        if is_whole_score:
            _refuse_top_record(name, [*names, *(item.name for item in items.values())])
    return list(items.values())


def names_to_choose_from(names: Sequence[str], items: Sequence[Item], asked: Asked) -> list[str]:
    """Without each list of class records that a score names, so that it finds the classes' columns."""
    scores = {name for role, name in asked.items() if role.kind == "score"}
    replaced = {item.name for item in items if item.classes and item.name in scores}
    return ["" if name in replaced else name for name in names]


def holds_lists(role: Role, name: str, shape: Shape) -> InputError:
    """The refusal of a nested column, which ends with a name that would work."""
    refusal = not_single_labels(f"Column {quote(name)}")
    if not isinstance(shape, list):
        return refusal
    classes = ClassRecords.of(name, shape)
    paths = list(leaves(shape, into_lists=True))
    if isinstance(paths[0][-1], str):  # records, which are neither labels nor tags
        refusal = InputError(
            f"Column {quote(name)} holds lists or records, but each row needs a single value."
        )
    if classes and role.kind == "score":
        return InputError(f'{refusal} To read its records as the scores of classes, use `score="{name}"`.')
    keys = _TEXT_KEYS if classes is None else [classes.score_key if role.holds_numbers else classes.label_key]
    steps = next((path for key in keys for path in paths if path[-1] == key), paths[0])
    if role.kind == "score" and steps == (0,):
        steps = (1,)  # of two probabilities, the positive class's is usually the second
    is_plain_choice = isinstance(steps[-1], str) and role.model is role.column is None
    remedy = {role.option: dotted(name, *steps)} if is_plain_choice else None
    example = f'`{role.option}="{dotted(name, *steps)}"`'
    return InputError(f"{refusal} To take one item, give its position from 0, as in {example}.", remedy)


def with_first_items(preview: Preview) -> Preview:
    """Adds the fields of each list's first record, and each item of a short list of plain values."""
    added: dict[str, Sequence[Any]] = {}
    for at, name in enumerate(preview.columns):
        cells = values_at(preview.rows, [at])
        if isinstance(shape := shape_of_values(cells), list):
            paths = list(leaves(shape, into_lists=True))
            if paths == [(0,)]:
                longest = max(map(len, filter(is_list, cells)))
                paths = [(position,) for position in range(longest if longest <= _MOST_OFFERED else 0)]
            added |= {dotted(name, *steps): values_at(cells, steps) for steps in paths}
    if not added:
        return preview
    rows = [(*row, *items) for row, *items in zip(preview.rows, *added.values(), strict=True)]
    return preview._replace(columns=[*preview.columns, *added], rows=rows)


def _items(item: Item, shape: Shape, rest: list[str], role: Role) -> Iterator[Item]:
    """Follow the rest of a name. Where it goes astray, what is there lets the refusal suggest a name."""
    if isinstance(shape, list):
        classes = ClassRecords.of(item.name, shape) if role.kind == "score" else None
        if classes and not _starts_with_position(rest, shape, role):
            yield item._replace(classes=classes)
        elif rest and _POSITION.fullmatch(rest[0]):
            yield from _items(_inside(item, int(rest[0])), shape[0], rest[1:], role)
        elif rest and "*" not in dotted(*rest):
            yield from (_inside(item, *steps) for steps in leaves(shape, into_lists=True))
        else:
            yield item
    elif shape and (found := _key_at_start(list(shape), rest)):
        key = list(shape)[found[0]]
        yield from _items(_inside(item, key), shape[key], found[1], role)
    else:
        yield from (_inside(item, *steps) for steps in leaves(shape))


def _starts_with_position(rest: list[str], shape: list[Shape], role: Role) -> bool:
    """Among class records, `output.1.score` is the second record's score, but `output.1` is class 1's."""
    if not rest or not _POSITION.fullmatch(rest[0]):
        return False
    if isinstance(shape[0], dict):
        return _key_at_start(list(shape[0]), rest[1:]) is not None
    return rest[0] == "0" and (len(rest) > 1 or role.column is None)  # the list inside the wrapping one


def _inside(item: Item, *steps: Step) -> Item:
    return Item(dotted(item.name, *steps), item.column, item.steps + steps)


def _key_at_start(keys: Sequence[str], parts: list[str]) -> tuple[int, list[str]] | None:
    """The position of the longest key that a name starts with, and the name's other parts."""
    for length in range(len(parts), 0, -1):
        start = dotted(*parts[:length])
        if start in keys:
            return keys.index(start), parts[length:]
        if plain_name(start) in (plain := [*map(plain_name, keys)]):
            return plain.index(plain_name(start)), parts[length:]
    return None


def _refuse_top_record(name: str, names: Sequence[str]) -> None:
    """The fields of a lone {label, score} record would pass for two classes."""
    fields = [each.removeprefix(f"{name}.") for each in names if each.startswith(f"{name}.")]
    if len(fields) == 2 and (top := ClassRecords.of(name, dict.fromkeys(fields))):
        raise top.not_every_class("Each row has only one record.")
