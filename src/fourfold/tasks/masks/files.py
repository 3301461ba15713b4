"""One mask from a file: PNG, TIFF or NumPy's .npy."""

from pathlib import Path
from typing import Any

import numpy as np

from fourfold.arrays import Array
from fourfold.errors import InputError
from fourfold.wording import quote

EXTENSIONS = (".png", ".tif", ".tiff", ".npy")
_WITH_ALPHA = ("LA", "PA")


def load_mask(path: Path) -> Array:
    """The pages of a TIFF file are the slices of a volume."""
    if path.suffix.lower() == ".npy":
        return load_array(path)
    from PIL import Image, ImageSequence, UnidentifiedImageError

    try:
        with Image.open(path, formats=("PNG", "TIFF", "JPEG")) as image:
            if image.format == "JPEG" or "jpeg" in image.info.get("compression", ""):
                raise InputError(
                    f"{quote(path)} is a JPEG, which blurs classes into each other. Save masks as PNG."
                )
            pages = [pixels_of(page, quote(path)) for page in ImageSequence.Iterator(image)]
    except InputError:
        raise
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        cause = (
            "it is no PNG or TIFF of up to 32 bits" if isinstance(error, UnidentifiedImageError) else error
        )
        raise InputError(
            f"{quote(path)} cannot be read: {getattr(cause, 'strerror', None) or cause}."
        ) from None
    if len({page.shape for page in pages}) > 1:
        raise InputError(f"The pages of {quote(path)} differ in size, so they are no volume.")
    return pages[0] if len(pages) == 1 else np.stack(pages)


def load_array(path: Path) -> Array:
    """It stays on the disk until it is read."""
    try:
        array: Array = np.lib.format.open_memmap(path, mode="r")
    except (OSError, ValueError) as error:
        raise InputError(
            f"{quote(path)} cannot be read: {getattr(error, 'strerror', None) or error}."
        ) from None
    return np.asarray(array)


def pixels_of(image: Any, name: str) -> Array:
    """Of a Pillow image. With a palette, they are its indices."""
    if image.mode in _WITH_ALPHA:
        image = image.getchannel(0)
    if len(image.getbands()) > 1:
        raise InputError(
            f"{name} is a colour image ({image.mode}), and nothing says which colour is which class. Save "
            "masks in grey or with a palette, so that each pixel holds its class's number."
        )
    return np.asarray(image).astype(np.uint8) if image.mode == "1" else np.asarray(image)
