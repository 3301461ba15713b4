"""`normalize=` and `cmap=` of the matrix figure."""

import numpy as np
import pytest
from matplotlib import colormaps
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

import fourfold as ff

RESULT = ff.from_matrix([[6, 2, 0], [1, 3, 0], [1, 3, 4]], rows="actual")


def cell_texts(**options):
    ax = RESULT.plot("matrix", ax=Figure().subplots(), **options)
    return ax, [text for text in ax.texts if text.get_ha() == "center" and text.get_position()[1] > 0]


@pytest.mark.parametrize("by", ["actual", "predicted", "all"])
def test_cells_show_the_shares_of_the_normalized_matrix(by):
    _, texts = cell_texts(normalize=by)
    shares = np.asarray(RESULT.matrix.normalize(by)).ravel()
    assert [text.get_text() for text in texts] == [f"{share:.1%}" for share in shares]


def luminance(colour):
    values = np.array(to_rgb(colour))
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4) @ (
        0.2126,
        0.7152,
        0.0722,
    )


@pytest.mark.parametrize("cmap", ["Greens", "viridis", "gray", "jet", "tab10", colormaps["coolwarm"]])
def test_text_is_readable_on_any_colour_map(cmap):
    ax, texts = cell_texts(normalize="actual", cmap=cmap)
    shares = np.asarray(RESULT.matrix.normalize("actual")).ravel()
    fills = colormaps.get_cmap(cmap)(np.sqrt(shares))
    np.testing.assert_allclose(ax.collections[0].get_facecolor(), fills[shares > 0])
    np.testing.assert_allclose(ax.get_facecolor(), fills[shares == 0][0])
    for text, fill in zip(texts, fills, strict=True):
        dark, light = sorted([luminance(text.get_color()), luminance(fill)])
        assert (light + 0.05) / (dark + 0.05) > 4.4


def test_bad_options_name_what_would_work():
    with pytest.raises(ff.InputError, match="Did you mean 'Greens'"):
        cell_texts(cmap="greens")
    with pytest.raises(ff.InputError, match="'actual', 'predicted' or 'all'"):
        cell_texts(normalize="true")
