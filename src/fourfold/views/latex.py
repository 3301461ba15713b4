"""Reports as LaTeX tables, to `\\input` into a paper."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from fourfold.views.blocks import Block, Bullets, Paragraph, Table
from fourfold.views.checks import ALARM

_MOST_LINES = 42  # of one float, which cannot break across pages
_LINE_LENGTH = 90
_ESCAPES = str.maketrans(
    {
        **{mark: "\\" + mark for mark in "&%$#_{}"},
        # In braces, so that the line break or the rule before them does not take them as its own.
        **{mark: "{" + mark + "}" for mark in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "\n": " ",
    }
)


def latex(blocks: Sequence[Block]) -> str:
    """Any failed checks and the heading are the caption. What overfills a page goes on in another float."""
    failed = sum(1 for _ in takewhile(lambda block: getattr(block, "style", "") == ALARM, blocks))
    caption = " ".join(block.text for block in blocks[: failed + 1] if isinstance(block, Paragraph))
    rest = blocks[failed + 1 :]
    floats: list[list[str]] = [[]]
    used = 0
    for block in (piece for each in rest for piece in _pieces(each)):
        if used and used + _lines(block) > _MOST_LINES:
            floats, used = [*floats, []], 0
        floats[-1].append(_block(block))
        used += _lines(block)
    captions = [_escape(caption), *["Continued."] * (len(floats) - 1)]
    text = "\n\n".join(map(_float, captions, floats, strict=True))
    engine = "" if text.isascii() else ", and an engine and fonts for all its characters"
    return f"% Needs \\usepackage{{booktabs}}{engine}.\n{text}"


def _escape(text: str) -> str:
    text = re.sub(r"(?<!\w)'|'(?!\w)", r"\\textquotesingle{}", text.translate(_ESCAPES))
    return re.sub(r"([-,])(?=\1)", r"\1{}", text)  # two would be joined into one sign


def _number(text: str) -> str:
    """With a real minus sign, and a dash in a range."""
    return re.sub(r"(?<![\w-])-(?=\d)", "$-$", re.sub(r"(?<=\d)-(?=\d)", "--", _escape(text)))


def _pieces(block: Block) -> Iterator[Block]:
    if not isinstance(block, Table):
        yield block
        return
    step = _MOST_LINES - 4
    yield from (replace(block, rows=block.rows[at : at + step]) for at in range(0, len(block.rows), step))


def _lines(block: Block) -> int:
    if isinstance(block, Table):
        return len(block.rows) + 3
    texts = [block.text] if isinstance(block, Paragraph) else block.items
    return 1 + sum(1 + len(text) // _LINE_LENGTH for text in texts)


def _float(caption: str, parts: list[str]) -> str:
    body = "\n\n\\medskip\n".join(parts)
    start = [
        r"\begin{table}[htbp]",
        r"\centering\small\setlength{\tabcolsep}{3.5pt}",
        f"\\caption{{{caption}}}",
        r"\smallskip",
    ]
    return "\n".join([*start, body, r"\end{table}"])


def _block(block: Block) -> str:
    if isinstance(block, Table):
        return _table(block)
    if isinstance(block, Bullets):
        text = f"\\emph{{{_escape(block.title)}.}} {_escape(' '.join(block.items))}"
    else:
        text = _escape(block.text)
    return f"\\parbox{{\\linewidth}}{{\\footnotesize {text}}}"


def _table(table: Table) -> str:
    names, numbers = table.text_columns, len(table.header) - table.text_columns
    lines = [f"\\begin{{tabular}}{{{'l' * names}{'r' * numbers}}}", r"\toprule"]
    if table.over:
        lines.append(f"{'& ' * names}\\multicolumn{{{numbers}}}{{c}}{{{_escape(table.over)}}} \\\\")
        lines.append(f"\\cmidrule(l){{{names + 1}-{names + numbers}}}")
    lines += [" & ".join(map(_escape, table.header)) + r" \\", r"\midrule"]
    lines += [
        " & ".join([*map(_escape, row[:names]), *map(_number, row[names:])]) + r" \\" for row in table.rows
    ]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])
