"""A confusion matrix as a table, or its worst cells where it would not fit."""

from typing import NamedTuple

import numpy as np

from fourfold.labels.classes import Classes
from fourfold.results.matrix import Matrix
from fourfold.views.blocks import Block, Paragraph, Table, shorten
from fourfold.views.numbers import amount, percent, visible
from fourfold.views.terms import Terms
from fourfold.wording import quote

MOST_CLASSES = 12
_SHARE_OF = {"actual": "each actual class", "predicted": "each predicted class", "all": "all rows"}


class Layout(NamedTuple):
    """Which way round a matrix is shown, and the order of its classes."""

    has_answers_in_rows: bool
    order: list[int]

    @classmethod
    def of(cls, matrix: Matrix, terms: Terms) -> Layout:
        order = list(range(matrix.shape[0]))
        if not terms.is_for_publication:
            return cls(False, order)
        order.sort(key=lambda position: matrix.rows[position] != terms.positive)
        return cls(matrix.shape[0] == matrix.shape[1], order)

    def turned[Item](self, first: Item, second: Item) -> tuple[Item, Item]:
        """From what belongs to the actual and the predicted class, the rows' and the columns'; or back."""
        return (second, first) if self.has_answers_in_rows else (first, second)


def matrix_table(matrix: Matrix, width: int, terms: Terms, most: int = MOST_CLASSES) -> Table | None:
    """With totals. Long names are given once, in the rows, and numbered. None if even that is too wide."""
    size = matrix.shape[0]
    if size > most:
        return None
    layout = Layout.of(matrix, terms)
    columns = [*layout.order, *range(size, matrix.shape[1])]
    dense = np.asarray(matrix)[np.ix_(layout.order, columns)].transpose(layout.turned(0, 1))
    down, across = layout.turned("actual", "predicted")
    corner, over = layout.turned(terms.actual, terms.predicted)

    show = percent if matrix.normalized else amount
    names = [visible(matrix.columns[position]) for position in columns]
    body = [[name, *map(show, row)] for name, row in zip(names, dense.tolist(), strict=False)]
    header = [corner, *names]
    # Shares of one axis do not add up along the other.
    if matrix.normalized != down:
        body.append(["Total", *map(show, dense.sum(axis=0).tolist())])
    if matrix.normalized != across:
        header.append("Total")
        for row, total in zip(body, [*dense.sum(axis=1).tolist(), matrix.total], strict=False):
            row.append(show(total))
    styles = {
        (i, j + 1): "green" if i == j else "red" if value else "dim"
        for i, row in enumerate(dense.tolist())
        for j, value in enumerate(row)
    }
    if matrix.normalized:
        whole = (
            {down: "each row", across: "each column", "all": "all"} if terms.is_for_publication else _SHARE_OF
        )
        over += f", as a share of {whole[matrix.normalized]}"
    table = Table(header, body, over=over, styles=styles)
    if table.width() <= width:
        return table

    header[1 : size + 1] = [f"#{i}" for i in range(1, size + 1)]
    room = width - (table.width() - table.widths()[0]) - len(header[size]) - 1
    for i in range(size):
        body[i][0] = f"{header[i + 1]:<{len(header[size])}} {shorten(names[i], room)}"
    return table if room >= min(8, max(map(len, names))) else None


def confusions_table(matrix: Matrix, most: int, terms: Terms) -> Table:
    rows = [
        [visible(actual), visible(predicted), amount(count), percent(share)]
        for actual, predicted, count, share in matrix.confusions(most)
    ]
    answer = terms.predicted if terms.is_for_publication else "Mistaken for"
    return Table([terms.actual, answer, "Count", f"Of its {terms.category.one}"], rows, text_columns=2)


def matrix_blocks(matrix: Matrix, width: int) -> list[Block]:
    """A matrix on its own, with more room than a report gives it."""
    table = matrix_table(matrix, width, Terms(), most=30)
    if table is not None:
        return [table]
    return [
        Paragraph(f"A matrix of {matrix.extent}. Its largest errors:"),
        confusions_table(matrix, 10, Terms()),
    ]


def background_sentence(classes: Classes) -> str:
    """Empty unless the matrix is of entities or boxes."""
    if classes.nothing is None:
        return ""
    return (
        f"The row {quote(classes.labels[classes.nothing])} has the predicted {classes.noun.many} that match "
        "no actual one, and its column has the actual ones that were missed."
    )
