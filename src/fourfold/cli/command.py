"""Making a command from a function: its flags are derived from `Options` and from `Display`."""

import inspect
import shlex
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import fields
from typing import Annotated, Any, Literal

import typer

from fourfold.cli.display import Display
from fourfold.options import DECLARED, OF_INTERVALS, Option
from fourfold.results.result import Result

type Command = Callable[..., None]


def command_for(
    entrance: Callable[..., Any], *, also: Collection[str] = (), without: Collection[str] = ()
) -> Callable[[Command], Command]:
    """Give a command the options of an entrance, and `also` those, and all flags for output but `without`.

    Besides its own parameters, the function takes `options`, those that were given as Python takes them,
    and `display`. Without that parameter, it has no flags for output.
    """
    taken = {*inspect.signature(entrance).parameters, *also, *OF_INTERVALS}
    declared = {name: option.at(entrance.__name__) for name, option in DECLARED.items() if name in taken}

    def decorate(function: Command) -> Command:
        has_display = "display" in inspect.signature(function).parameters
        output = [field for field in fields(Display) if has_display and field.name not in without]

        def command(**typed: Any) -> None:
            shown = {field.name: typed.pop(field.name) for field in output}
            display = Display(**{name: value for name, value in shown.items() if value is not None})
            given = {name: typed.pop(name) for name in declared}
            options = {
                name: _read(name, declared[name], text)
                for name, text in given.items()
                if text not in (None, [])
            }
            function(**typed, options=options, **({"display": display} if has_display else {}))

        parameters = [
            *(
                each.replace(kind=inspect.Parameter.KEYWORD_ONLY)
                for name, each in inspect.signature(function).parameters.items()
                if name not in ("options", "display")
            ),
            *(_parameter(name, _flag(name, option), None) for name, option in declared.items()),
            *(_parameter(field.name, field.metadata["flag"], field.default or None) for field in output),
        ]
        command.__name__, command.__doc__ = function.__name__, function.__doc__
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return command

    return decorate


def result_of_call(entrance: Callable[..., Result], *data: Any, **options: Any) -> Result:
    """Every command takes the options for intervals, which in Python are set on the result."""
    intervals = {name: options.pop(name, None) for name in OF_INTERVALS}
    return entrance(*data, **options).with_intervals(**intervals)


def _parameter(name: str, annotation: Any, default: Any) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _flag(name: str, option: Option) -> Any:
    if option.is_switch:
        switch = typer.Option(f"--{name}/--no-{name}", help=option.help, rich_help_panel=option.section)
        return Annotated[bool | None, switch]
    kind: Any = list[str] if option.repeats else str
    if option.choices:
        kind = Literal[tuple(option.choices)]
    return Annotated[
        kind | None, typer.Option(metavar=option.metavar, help=option.help, rich_help_panel=option.section)
    ]


def _read(name: str, option: Option, text: Any) -> Any:
    return text if option.from_text is None else option.from_text(name, text)


def with_remedy(arguments: Sequence[str], remedy: Mapping[str, Any]) -> str | None:
    """The command that was typed, with these options in place of its own. None if it cannot take them."""
    if any(DECLARED[name].is_switch and isinstance(value, dict) for name, value in remedy.items()):
        return None
    kept, words = [], iter(arguments)
    for word in words:
        flag, is_joined, _ = word.partition("=")
        name = flag.removeprefix("--").removeprefix("no-").replace("-", "_")
        if not (flag.startswith("--") and name in remedy):
            kept.append(word)
        elif not (is_joined or DECLARED[name].is_switch):
            next(words, None)
    for name, value in remedy.items():
        repeats = DECLARED[name].names_column and isinstance(value, list)
        for each in value if repeats else [] if value is None else [value]:
            kept += DECLARED[name].words(name, each)
    return shlex.join(["fourfold", *kept])
