"""Walls and features from pictures."""

import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
lazy from PIL import Image, ImageOps, UnidentifiedImageError

from model.arrays import Bools, Floats
from model.files import Source, read_bytes
from model.tables import Doubt

# From rows and columns of a grid, whole at the centres of cells, to shares of a picture's height and width.
Locate = Callable[[Floats, Floats], tuple[Floats, Floats]]
MOST_BYTES = 50_000_000
MOST_PIXELS = 25_000_000
LEAST_CONTRAST = 48  # of 255. A picture with less is all of one shade.
MOST_SAMPLES = 1000  # along a cell


def is_picture(content: bytes) -> bool:
    """Whether it is in a format that Pillow reads, even if it is damaged or too large."""
    try:
        return _open(content) is not None
    except ValueError:
        return True


def read_image(source: Source) -> Any:
    """Any picture that Pillow reads, in 8 bits and the way up that it is shown. What is transparent is white."""
    image = _open(read_bytes(source, MOST_BYTES))
    if image is None:
        raise ValueError("This is not a picture.")
    try:
        image = ImageOps.exif_transpose(image)
        if image.mode.startswith(("I", "F")):  # more than 8 bits
            values = np.nan_to_num(np.asarray(image, np.float32))
            return Image.fromarray((255 * np.clip(values / (values.max() or 1), 0, 1)).astype(np.uint8))
        image = image.convert("RGBA")
    except OSError, SyntaxError, ValueError, EOFError:
        raise ValueError("The picture is damaged or cut short.") from None
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)


@dataclass(frozen=True, eq=False)
class Picture:
    """A picture in grey, from which to take a grid's walls or a feature."""

    shades: np.ndarray  # (height, width), from 0 for black to 255 for white

    @classmethod
    def read(cls, source: Source) -> Self:
        """From a path, a file's bytes or an open file."""
        image = read_image(source)
        shades = np.asarray(image.convert("L"))
        if np.ptp(shades) < LEAST_CONTRAST and np.ptp(opacity := np.asarray(image.getchannel("A"))):
            shades = 255 - opacity  # white lines on nothing
        return cls(shades)

    def walls(self, shape: tuple[int, int], locate: Locate, invert: bool | None) -> Bools:
        """(rows, columns): a cell is a wall if its centre is in one, or if a wall between centres would be lost.

        So no move crosses a wall, however thin, and walls grow no thicker than they must.
        """
        is_wall = self.wall_pixels(invert)
        rows, columns = np.indices(shape, float)
        walls = _look_up(is_wall, locate(rows, columns))
        offsets = np.linspace(0, 0.5, self._samples(locate) + 1)[1:] - 1e-6
        for axis in (0, 1):
            for direction in (1, -1):
                crosses = np.zeros(shape, bool)
                for offset in direction * offsets:
                    moved = (rows + offset, columns) if axis == 0 else (rows, columns + offset)
                    crosses |= _look_up(is_wall, locate(*moved))
                neighbours = np.roll(np.pad(walls, 1), -direction, axis)[1:-1, 1:-1]
                walls |= crosses & ~neighbours
        return walls

    def darkness(self, shape: tuple[int, int], locate: Locate) -> Floats:
        """(rows, columns): the mean over each cell, from 0 for white to 1 for black."""
        rows, columns = np.indices(shape, float)
        count = min(self._samples(locate), 32)
        offsets = (np.arange(count) + 0.5) / count - 0.5
        ink = 255 - self.shades
        total = np.zeros(shape)
        for down in offsets:
            total += _look_up(ink, locate(rows[..., None] + down, columns[..., None] + offsets)).mean(axis=-1)
        return total / count / 255

    def wall_pixels(self, invert: bool | None) -> Bools:
        """(height, width): the pixels nearer the darkest shade than the lightest or, with `invert`, the others."""
        darkest = int(self.shades.min())
        lightest = int(self.shades.max())
        has_contrast = lightest - darkest >= LEAST_CONTRAST
        threshold = (darkest + lightest) / 2 if has_contrast else 128
        is_dark = self.shades < threshold
        if invert is None:
            border = np.concatenate([is_dark[0], is_dark[-1], is_dark[:, 0], is_dark[:, -1]])
            # Up to two thirds of a maze are walls, but then so is its border.
            if is_dark.mean() > (2 / 3 if border.mean() >= 0.5 else 1 / 2):
                cause = f"{is_dark.mean():.0%} of the picture is dark, so its walls may be the light parts."
                choices = {"the walls are light": {"invert": True}, "the walls are dark": {"invert": False}}
                raise Doubt(cause, "invert", choices)
        return ~is_dark if invert else is_dark

    def _samples(self, locate: Locate) -> int:
        """How many pixels a cell spans, rounded up."""
        down, across = locate(np.array([0.0, 1.0]), np.array([0.0, 1.0]))
        height, width = self.shades.shape
        return int(np.clip(np.ceil(max(np.ptp(down) * height, np.ptp(across) * width)), 1, MOST_SAMPLES))


def _look_up(pixels: np.ndarray, shares: tuple[Floats, Floats]) -> np.ndarray:
    """The pixels at these shares of the picture's height and width, and 0 beyond it."""
    height, width = pixels.shape
    down, across = shares
    row = np.floor(down * height).astype(int)
    column = np.floor(across * width).astype(int)
    is_inside = (row >= 0) & (row < height) & (column >= 0) & (column < width)
    nearest = pixels[row.clip(0, height - 1), column.clip(0, width - 1)]
    return np.where(is_inside, nearest, pixels.dtype.type(0))


def _open(content: bytes) -> Any:
    """A Pillow image that is not yet decoded, or None if this is no picture."""
    too_large = ValueError(f"The picture has more than {MOST_PIXELS:,} pixels.")
    Image.init()
    formats = [name for name in Image.ID if name != "EPS"]  # which Pillow hands to Ghostscript to run
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(content), formats=formats)
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError, OSError, ValueError:
        if content.startswith((b"\x89PNG", b"\xff\xd8\xff")):
            raise ValueError("The picture is damaged or cut short.") from None
        return None
    if image.width * image.height > MOST_PIXELS:
        raise too_large
    return image
