"""The commands, and how the program starts and ends."""

import sys
from typing import Annotated

import typer

import fourfold
from fourfold.cli import console
from fourfold.cli.calculator import counts, matrix, rates
from fourfold.cli.command import with_remedy
from fourfold.cli.display import with_explain_completed
from fourfold.cli.explain import explain
from fourfold.cli.files import compare, evaluate, multilabel
from fourfold.cli.serve import serve
from fourfold.cli.studies import plan, true_prevalence
from fourfold.cli.tasks import boxes, masks, spans
from fourfold.errors import InputError
from fourfold.wording import quote

BAD_INPUT = 2

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"fourfold {fourfold.__version__}")
        raise typer.Exit


@app.callback()
def root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """How good is a classifier, how sure can you be, and where does it go wrong?"""


for command in (
    *(evaluate, compare, counts, rates, matrix, multilabel, masks, spans, boxes),
    *(plan, true_prevalence, explain, serve),
):
    app.command()(command)


def run() -> None:
    console.end_tidily()
    try:
        try:
            app(with_explain_completed(sys.argv[1:]), prog_name="fourfold")
        finally:
            sys.stdout.flush()
    except InputError as error:
        console.complain(error.message, with_remedy(sys.argv[1:], error.remedy) if error.remedy else None)
    except MemoryError:
        console.complain("There is not enough memory for this input.")
    except OSError as error:
        if not error.filename:
            console.discard_output()
        if isinstance(error, BrokenPipeError):
            sys.exit(0)
        name = quote(error.filename) if error.filename else "The output"
        console.complain(f"{name} cannot be written: {error.strerror}.")
    sys.exit(BAD_INPUT)
