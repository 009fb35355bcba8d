"""The user's own picture of the place, which lies under their tracks or network."""

import io
from base64 import b64decode, b64encode
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from model.arrays import finite
lazy from model.irl.readers.pictures import read_image

LONGEST_SIDE = 1200  # pixels


@dataclass(frozen=True)
class Place:
    """A picture, and where its edges are."""

    jpeg: str  # in base 64
    extent: tuple[float, ...]  # left, right, bottom, top, in the states' coordinates

    @classmethod
    def read(cls, content: bytes, extent: ArrayLike) -> Self:
        """From an image file. The picture is made small, and loses what a camera wrote, such as where it stood."""
        image = read_image(content)
        image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        image.info.clear()
        saved = io.BytesIO()
        image.convert("RGB").save(saved, "JPEG", quality=80)
        return cls.of(b64encode(saved.getvalue()).decode(), extent)

    @classmethod
    def of(cls, jpeg: str, extent: ArrayLike) -> Self:
        """From base 64 and four edges, or a ValueError if either is malformed."""
        b64decode(jpeg, validate=True)
        edges = finite(extent, "extent")
        if edges.shape != (4,) or not np.all(edges[::2] < edges[1::2]):
            raise ValueError("A picture's edges are four numbers: left, right, bottom and top, with each pair rising.")
        return cls(jpeg, tuple(edges.tolist()))

    @property
    def rounded_extent(self) -> list[float]:
        """The edges with few digits, but still finer than a pixel."""
        left, right, _, _ = self.extent
        digits = 3 - int(np.floor(np.log10(right - left)))
        return np.round(self.extent, digits).tolist()

    @property
    def url(self) -> str:
        return f"data:image/jpeg;base64,{self.jpeg}"
