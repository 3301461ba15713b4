"""The one way from results to views. Views import results, so results know them only by this protocol."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, cast

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes


class ReportText(str):
    """A report, which shows itself as it reads in a console, and as tables in a notebook."""

    write_methods: Callable[[], str]
    _repr_html_: Callable[[], str]

    __repr__ = str.__str__

    @property
    def methods(self) -> str:
        """A paragraph for a paper."""
        return self.write_methods()

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)


class Views(Protocol):
    def text(self, subject: Any) -> str: ...

    def notebook_html(self, subject: Any) -> str: ...

    def document(self, result: Any) -> dict[str, Any]: ...

    def plan_document(self, plan: Any) -> dict[str, Any]: ...

    def report(self, result: Any, kind: str | None, metrics: Sequence[str]) -> ReportText: ...

    def frame(self, result: Any) -> pl.DataFrame: ...

    def plot(self, result: Any, kind: str | None, ax: Axes | None, options: Mapping[str, Any]) -> Axes: ...

    def save(
        self,
        result: Any,
        path: str | os.PathLike[str],
        report: str | None,
        show: Sequence[str],
        plot: str | None,
        options: Mapping[str, Any],
    ) -> None: ...


def views() -> Views:
    """They load on first use, so a program that only reads numbers never pays for them."""
    return cast(Views, import_module("fourfold.views.presenter"))
