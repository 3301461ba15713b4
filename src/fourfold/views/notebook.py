"""Results as compact HTML for a notebook. Styles are inline, and suit a light or a dark theme."""

from collections.abc import Iterable
from html import escape

from fourfold.views.blocks import Block, Bullets, Paragraph, Table

_STYLES = {
    "bold": "font-weight:600",
    "dim": "opacity:.55",
    "green": "background:rgba(0,114,178,.2)",
    "red": "background:rgba(213,94,0,.2)",
}


def blocks_as_html(blocks: Iterable[Block]) -> str:
    """Tables sit side by side where there is room."""
    layout = "display:flex;flex-wrap:wrap;align-items:flex-start;gap:.6em 2.5em"
    content = "".join(map(_block, blocks))
    return f'<div class="fourfold mathjax_ignore tex2jax_ignore" style="{layout}">{content}</div>'


def _text(text: str) -> str:
    """MathJax takes what lies between two dollar signs in one piece of text for a formula."""
    return escape(text).replace("$", "<span>$</span>").replace("\n", "<br>")


def _block(block: Block) -> str:
    if isinstance(block, Paragraph):
        return f'<div style="width:100%;{_STYLES.get(block.style, "")}">{_text(block.text)}</div>'
    if isinstance(block, Bullets):
        items = "".join(f"<li>{_text(item)}</li>" for item in block.items)
        return (
            f'<div style="width:100%"><b>{_text(block.title)}</b><ul style="margin:.2em 0">{items}</ul></div>'
        )
    return f'<div style="max-width:100%;overflow-x:auto">{_table(block)}</div>'


def _table(table: Table) -> str:
    def line(tag: str, row: int, cells: list[str]) -> str:
        styles = (
            f"padding:.2em .6em;text-align:{'left' if column < table.text_columns else 'right'};"
            + _STYLES.get(table.styles.get((row, column), ""), "")
            for column in range(len(cells))
        )
        pairs = zip(styles, cells, strict=True)
        return (
            "<tr>"
            + "".join(f'<{tag} style="{style}">{_text(cell)}</{tag}>' for style, cell in pairs)
            + "</tr>"
        )

    names, over = table.text_columns, ""
    if table.over:
        span = f'colspan="{len(table.header) - names}" style="padding:.2em .6em;text-align:left"'
        over = f"<tr>{'<th></th>' * names}<th {span}>{_text(table.over)}</th></tr>"
    body = "".join(line("td", row, cells) for row, cells in enumerate(table.rows))
    return (
        '<table style="margin:0;border-collapse:collapse;table-layout:auto">'
        f"<thead>{over}{line('th', -1, table.header)}</thead><tbody>{body}</tbody></table>"
    )
