"""Making a command from a function: its flags are derived from `Options` and from `Display`."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import fields
from typing import Annotated, Any, Literal

import typer

from fourfold.cli.display import Display
from fourfold.options import DECLARED, OF_INTERVALS, Option

type Command = Callable[..., None]


def command_for(
    entrance: Callable[..., Any], *, also: Collection[str] = (), without: Collection[str] = ()
) -> Callable[[Command], Command]:
    """Give a command the options of an entrance, and `also` those, and all flags for output but `without`.

    Besides its own parameters, the function takes `options`, those that were given as Python takes them,
    and `display`.
    """
    taken = {*inspect.signature(entrance).parameters, *also, *OF_INTERVALS}
    declared = {name: option.at(entrance.__name__) for name, option in DECLARED.items() if name in taken}
    output = [field for field in fields(Display) if field.name not in without]

    def decorate(function: Command) -> Command:
        def command(**typed: Any) -> None:
            shown = {field.name: typed.pop(field.name) for field in output}
            display = Display(**{name: value for name, value in shown.items() if value is not None})
            given = {name: typed.pop(name) for name in declared}
            options = {
                name: _read(name, declared[name], text)
                for name, text in given.items()
                if text not in (None, [])
            }
            function(**typed, options=options, display=display)

        parameters = [
            *(
                each
                for name, each in inspect.signature(function).parameters.items()
                if name not in ("options", "display")
            ),
            *(_parameter(name, _flag(option), None) for name, option in declared.items()),
            *(_parameter(field.name, field.metadata["flag"], field.default or None) for field in output),
        ]
        command.__name__, command.__doc__ = function.__name__, function.__doc__
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return command

    return decorate


def _parameter(name: str, annotation: Any, default: Any) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _flag(option: Option) -> Any:
    kind: Any = list[str] if option.repeats else str
    if option.choices:
        kind = Literal[tuple(option.choices)]
    return Annotated[
        kind | None, typer.Option(metavar=option.metavar, help=option.help, rich_help_panel=option.section)
    ]


def _read(name: str, option: Option, text: Any) -> Any:
    return text if option.from_text is None else option.from_text(name, text)
