"""Standard output for results, and standard error for everything else."""

import io
import os
import re
import shutil
import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress

from fourfold.inputs.progress import watcher
from fourfold.options import DECLARED
from fourfold.views.numbers import visible
from fourfold.views.terminal import Line
from fourfold.wording import counted, quote

_PATIENCE = 0.7  # seconds before a wait is worth a word
_PYTHON_OPTION = re.compile(r'`([a-z_]+)=(?:"([\w.+>=]+)"|(True|False))?`')


def as_flags(message: str) -> str:
    """Options as the command line spells them."""

    def flag(found: re.Match[str]) -> str:
        name, word, truth = found.groups()
        if truth and name in DECLARED:
            return " ".join(DECLARED[name].words(name, truth == "True"))
        return f"--{name.replace('_', '-')} {word or ''}".rstrip()

    return _PYTHON_OPTION.sub(flag, message)


def complain(message: str, command: str | None = None) -> None:
    """The command that would work gets a line of its own, to be copied."""
    example = "" if command is None else f" For example:\n    {visible(command)}"
    with suppress(OSError):  # the exit status must still say what happened
        print(f"fourfold: {visible(as_flags(message))}{example}", file=sys.stderr)


def discard_output() -> None:
    """What could not be written must not be tried again as Python exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def redirect_as_utf8() -> None:
    """Output that goes to a file or a pipe is data. Windows would write it in the local code page."""
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)


def end_tidily() -> None:
    """A request to stop unwinds the program as Ctrl-C does, so that no temporary file stays behind."""
    for name in "SIGTERM", "SIGHUP":
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda received, _: sys.exit(128 + received))


def width() -> int:
    """A pipe gets the same text whatever window it was run in."""
    return max(60, min(shutil.get_terminal_size().columns, 120)) if sys.stdout.isatty() else 80


def wants_styles() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def print_styled(lines: Iterable[Line]) -> None:
    from rich.console import Console
    from rich.text import Text

    Console(highlight=False).print(Text("\n").join(Text.assemble(*line) for line in lines), soft_wrap=True)


def let_ctrl_c_end_reads() -> None:
    """Importing Polars makes a read resume after Ctrl-C, so that a pipe would wait forever."""
    import polars  # noqa: F401

    if sys.platform != "win32":
        signal.siginterrupt(signal.SIGINT, True)


def reading(files: Sequence[str]) -> AbstractContextManager[None]:
    let_ctrl_c_end_reads()
    if not files:
        return progress("Reading")
    return progress(f"Reading {quote(files[0]) if len(files) == 1 else counted(len(files), 'file')}")


@contextmanager
def progress(activity: str) -> Iterator[None]:
    """On a terminal, once the work has taken a while: a spinner, how far it is, and the time so far."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    display = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    line = display.add_task(visible(activity), total=None)
    with ExitStack() as shown, watcher.set(lambda text: display.update(line, description=text)):
        timer = threading.Timer(_PATIENCE, shown.enter_context, [display])
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
