"""Users' text in a figure: never taken for mathematics, never too long, and in a font that has it."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from matplotlib import font_manager, rcParams
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from rich.cells import cell_len, set_cell_size

from fourfold.spelling import shared_start
from fourfold.views.blocks import shorten
from fourfold.views.numbers import visible

LONGEST_NAME = 32


def names(labels: Iterable[Any], width: int = LONGEST_NAME) -> list[str]:
    """Those that would look alike once shortened keep the part where they differ, or else get a number."""
    whole = [*map(visible, labels)]
    alike: dict[str, list[str]] = {}
    for text in whole:
        alike.setdefault(shorten(text, width), []).append(text)
    shown = {text: short for short, texts in alike.items() for text in texts}
    for texts in (texts for texts in alike.values() if len(set(texts)) > 1):
        shared = len(shared_start(texts))
        start = max(texts[0].rfind(" ", 0, max(shared - 1, 0)) + 1, shared - width // 3)
        for text in texts:
            kept = f"{text[: width // 4]}...{text[start:]}"
            shown[text] = kept if cell_len(kept) <= width else set_cell_size(kept, width - 3).rstrip() + "..."
    uses = Counter(shown[text] for text in whole)
    return [
        shown[text] + (f" #{number}" if uses[shown[text]] > 1 else "") for number, text in enumerate(whole, 1)
    ]


def name(label: Any) -> str:
    return names([label])[0]


def literal(*texts: str) -> dict[str, Any]:
    """The properties with which Matplotlib shows these texts as they are."""
    families = [*rcParams["font.family"]]
    if not all(text.isascii() for text in texts):
        families += _fallbacks(font_manager.findfont(FontProperties()), frozenset("".join(texts)))[0]
    return dict(parse_math=False, usetex=False, fontfamily=families)


def undrawable(text: str) -> list[str]:
    """The characters that no installed font has."""
    return sorted(_fallbacks(font_manager.findfont(FontProperties()), frozenset(text))[1])


def widest(texts: list[str], size: float) -> float:
    """In points."""
    font = FontProperties(family=literal(*texts)["fontfamily"], size=size)
    return max(text_to_path.get_text_width_height_descent(text, font, False)[0] for text in texts)


@lru_cache(maxsize=64)
def _fallbacks(usual: str, characters: frozenset[str]) -> tuple[list[str], frozenset[str]]:
    """Installed families that have the characters which the usual font lacks, and what none of them has."""
    lacking = _not_in(usual, characters)
    found: list[str] = []
    upright = [
        font
        for font in font_manager.fontManager.ttflist
        if font.style == "normal" and font.weight in (400, "normal") and "Last Resort" not in font.name
    ]
    for font in sorted(upright, key=lambda font: ("Sans" not in font.name, "Mono" in font.name, font.name)):
        if not lacking:
            break
        try:
            still = _not_in(font.fname, lacking)
        except OSError, RuntimeError:  # Matplotlib's list outlives fonts that have been removed
            continue
        if still != lacking:
            lacking, found = still, [*found, font.name]
    return found, lacking


def _not_in(path: str, characters: frozenset[str]) -> frozenset[str]:
    font = font_manager.get_font(path)
    return frozenset(each for each in characters if not font.get_char_index(ord(each)))
