"""The commands that give one answer about a study, and no report: `plan` and `true-prevalence`."""

import inspect
import sys
from collections.abc import Collection
from typing import Annotated, Any, Literal

from typer import Argument, Option

import fourfold
from fourfold.cli.calculator import FN, FP, TN, TP, of_typed_counts
from fourfold.cli.command import command_for
from fourfold.cli.display import print_blocks
from fourfold.cli.files import result_of_files
from fourfold.errors import InputError
from fourfold.options import OF_INTERVALS
from fourfold.options.text import number, numbers
from fourfold.results.comparison import Comparison
from fourfold.results.evaluation import Evaluation
from fourfold.views.blocks import Block
from fourfold.views.plan import plan_blocks
from fourfold.views.records import json_pieces
from fourfold.views.true_prevalence import true_prevalence_blocks, true_prevalence_document

Form = Annotated[Literal["text", "json"], Option("--format", help="For standard output.")]


def _value(text: str) -> Any:
    return Option(metavar="VALUE", help=text)


@command_for(fourfold.evaluate)
def plan(
    name: Annotated[str, Argument(metavar="METRIC", help="Such as sensitivity, roc_auc or 'f1[macro]'.")],
    files: Annotated[
        list[str] | None,
        Argument(metavar="[PILOT]...", help="A pilot's rows, or a saved evaluation or comparison."),
    ] = None,
    expect: Annotated[
        str | None, _value("The metric's true value: 0.9. Or both rates: sensitivity=0.9,specificity=0.95.")
    ] = None,
    margin: Annotated[str | None, _value("Half the width that its interval is to have: 0.05 or 5%.")] = None,
    above: Annotated[str | None, _value("Instead, a floor for the interval's lower limit.")] = None,
    below: Annotated[str | None, _value("Or a ceiling for its upper limit.")] = None,
    power: Annotated[str | None, _value("The chance of clearing that: 0.8.")] = None,
    form: Form = "text",
    tp: Annotated[str | None, TP] = None,
    fp: Annotated[str | None, FP] = None,
    fn: Annotated[str | None, FN] = None,
    tn: Annotated[str | None, TN] = None,
    *,
    options: dict[str, Any],
) -> None:
    """Say how many rows a study needs, from expected rates or from a pilot.

    ```
    fourfold plan sensitivity --expect 90% --margin 5% --prevalence 10%
    fourfold plan specificity --expect 95% --above 90% --power 90% --prevalence 10%
    fourfold plan f1 pilot.csv --margin 0.02
    fourfold plan accuracy comparison.fourfold --expect 0.02
    ```
    """
    typed = {"margin": margin, "above": above, "below": below, "power": power}
    aims: dict[str, Any] = {aim: number(aim, text) for aim, text in typed.items() if text is not None}
    aims["expect"] = None if expect is None else numbers("expect", expect)
    pilot = _result(files, {"tp": tp, "fp": fp, "fn": fn, "tn": tn}, options)
    if pilot is None:
        if expect is None:
            raise InputError("Give the value that you `expect=`, or else a pilot's file or four counts.")
        _refuse_others(options, inspect.signature(fourfold.plan).parameters, "are for a pilot's file")
    found = fourfold.plan(name, **aims, **options) if pilot is None else pilot.plan(name, **aims)
    _show(form, plan_blocks(found), found.to_dict())


@command_for(fourfold.evaluate)
def true_prevalence(
    flagged: Annotated[str, Option(metavar="N", help="The unlabelled rows that were called positive.")],
    rows: Annotated[str, Option(metavar="N", help="All the unlabelled rows.")],
    files: Annotated[
        list[str] | None, Argument(metavar="[FILE]...", help="The labelled rows, or a saved result.")
    ] = None,
    form: Form = "text",
    tp: Annotated[str | None, TP] = None,
    fp: Annotated[str | None, FP] = None,
    fn: Annotated[str | None, FN] = None,
    tn: Annotated[str | None, TN] = None,
    *,
    options: dict[str, Any],
) -> None:
    """Correct the share flagged among unlabelled rows for the errors found in labelled ones.

    ```
    fourfold true-prevalence --flagged 412 --rows 5000 --tp 90 --fp 45 --fn 10 --tn 855
    fourfold true-prevalence --flagged 1480 --rows 2000 checked.csv --actual human --predicted judge
    ```
    """
    labelled = _result(files, {"tp": tp, "fp": fp, "fn": fn, "tn": tn}, options)
    if not isinstance(labelled, Evaluation):
        raise InputError(
            "The error rates come from one model's labelled rows. Give their file, or four counts."
        )
    counts: dict[str, Any] = {"flagged": number("flagged", flagged), "rows": number("rows", rows)}
    found = labelled.true_prevalence(**counts)
    _show(form, true_prevalence_blocks(found), true_prevalence_document(found))


def _result(
    files: list[str] | None, counts: dict[str, str | None], options: dict[str, Any]
) -> Evaluation | Comparison | None:
    """Of the files or of the four counts, whichever were given."""
    typed = {name: text for name, text in counts.items() if text is not None}
    if typed and (files or len(typed) < len(counts)):
        raise InputError("Give either a file, or all four of `tp=`, `fp=`, `fn=` and `tn=`.")
    if typed:
        _refuse_others(
            options, (*inspect.signature(fourfold.from_counts).parameters, *OF_INTERVALS), "are for a file"
        )
        return of_typed_counts(typed, options)
    result = result_of_files(fourfold.evaluate, files, options) if files else None
    assert isinstance(result, Evaluation | Comparison | None)
    return result


def _refuse_others(options: dict[str, Any], taken: Collection[str], cause: str) -> None:
    if others := [f"`{name}=`" for name in options if name not in taken]:
        raise InputError(f"These options {cause}: {', '.join(others)}.")


def _show(form: str, blocks: list[Block], document: dict[str, Any]) -> None:
    if form == "json":
        sys.stdout.writelines(json_pieces(document))
    else:
        print_blocks(blocks)
