"""A confusion matrix as a table, or its worst cells where it would not fit."""

import numpy as np

from fourfold.labels.classes import Classes
from fourfold.results.matrix import Matrix
from fourfold.views.blocks import Block, Paragraph, Table, shorten
from fourfold.views.numbers import amount, percent, visible
from fourfold.wording import quote

MOST_CLASSES = 12
_SHARE_OF = {"actual": "each actual class", "predicted": "each predicted class", "all": "all rows"}


def matrix_table(matrix: Matrix, width: int, most: int = MOST_CLASSES) -> Table | None:
    """With totals. Long names are given once, in the rows, and numbered. None if even that is too wide."""
    if matrix.shape[0] > most:
        return None
    show = percent if matrix.normalized else amount
    dense = np.asarray(matrix).tolist()
    names = [visible(label) for label in matrix.columns]
    body = [[name, *map(show, row)] for name, row in zip(names, dense, strict=False)]
    header = ["Actual", *names]
    # Shares of one axis do not add up along the other.
    if matrix.normalized != "actual":
        body.append(["Total", *map(show, matrix.predicted_totals.tolist())])
    if matrix.normalized != "predicted":
        header.append("Total")
        for row, total in zip(body, [*matrix.actual_totals.tolist(), matrix.total], strict=False):
            row.append(show(total))
    styles = {
        (i, j + 1): "green" if i == j else "red" if value else "dim"
        for i, row in enumerate(dense)
        for j, value in enumerate(row)
    }
    over = f"Predicted, as a share of {_SHARE_OF[matrix.normalized]}" if matrix.normalized else "Predicted"
    table = Table(header, body, over=over, styles=styles)
    if table.width() <= width:
        return table

    size = matrix.shape[0]
    header[1 : size + 1] = [f"#{i}" for i in range(1, size + 1)]
    room = width - (table.width() - table.widths()[0]) - len(header[size]) - 1
    for i in range(size):
        body[i][0] = f"{header[i + 1]:<{len(header[size])}} {shorten(names[i], room)}"
    return table if room >= min(8, max(map(len, names))) else None


def confusions_table(matrix: Matrix, most: int) -> Table:
    rows = [
        [visible(actual), visible(predicted), amount(count), percent(share)]
        for actual, predicted, count, share in matrix.confusions(most)
    ]
    return Table(["Actual", "Mistaken for", "Count", "Of its class"], rows, text_columns=2)


def matrix_blocks(matrix: Matrix, width: int) -> list[Block]:
    """A matrix on its own, with more room than a report gives it."""
    table = matrix_table(matrix, width, most=30)
    if table is not None:
        return [table]
    return [Paragraph(f"A matrix of {matrix.extent}. Its largest errors:"), confusions_table(matrix, 10)]


def background_sentence(classes: Classes) -> str:
    """Empty unless the matrix is of entities or boxes."""
    if classes.nothing is None:
        return ""
    return (
        f"The row {quote(classes.labels[classes.nothing])} has the predicted {classes.noun.many} that match "
        "no actual one, and its column has the actual ones that were missed."
    )
