"""Reports as Markdown."""

import re
from collections.abc import Iterable

from fourfold.views.blocks import Block, Bullets, Paragraph, Table

# Inline syntax, HTML, math, mentions, and what would turn an address into a link.
_SPECIAL = re.compile(r"[\\`*_\[\]<>|&$~@]|:(?=//)|(?<=www)\.")


def markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_block, blocks))


def model_card(blocks: Iterable[Block], methods: str) -> str:
    """A section to paste into a model card or a README."""
    return "\n\n".join(["## Evaluation", markdown(blocks), "### Methods", _escape(methods)])


def _escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _block(block: Block) -> str:
    if isinstance(block, Paragraph):
        return f"**{_escape(block.text)}**" if "bold" in block.style else _escape(block.text)
    if isinstance(block, Bullets):
        return "\n".join([f"**{block.title}**\n", *(f"- {_escape(item)}" for item in block.items)])
    return _table(block)


def _table(table: Table) -> str:
    header = [_escape(cell) for cell in table.header]
    if table.over:
        header[0] += f" \\\\ {table.over}"
    rules = ["---" if column < table.text_columns else "--:" for column in range(len(header))]
    rows = [header, rules, *([_escape(cell) for cell in row] for row in table.rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
