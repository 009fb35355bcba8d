"""Scenes in an address's fragment, which a browser never sends in a request."""

import binascii
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import AbstractContextManager

from dashboard.saving import scenes
from dashboard.saving.migrations import link_2
from dashboard.saving.scenes import Codec
from dashboard.state import Scene
from model.formats import Content, Format

PREFIX = "#scene="
FORMAT = Format("link", migrations=(link_2,))
LONGEST_MADE = 8000  # characters. Mail breaks a longer link.
LONGEST_READ = 1_000_000
MOST_UNPACKED = 20_000_000  # bytes


def fragment(codec: Codec, scene: Scene) -> str:
    """The end of a link to the scene, from its `#`. It holds what is on screen, and no more."""
    described = scenes.describe(codec, codec.on_screen(scene))
    return PREFIX + pack(FORMAT.encode({"scenes": [described]}))


def decoded(link: str) -> AbstractContextManager[Content]:
    """What a link, or its fragment, holds: a list of "scenes"."""
    packed = link.strip().rpartition(PREFIX)[2]
    if len(packed) > LONGEST_READ:
        raise ValueError(f"The link has {len(packed):,} characters, and the limit is {LONGEST_READ:,}.")
    return FORMAT.decoded(unpack(packed, MOST_UNPACKED))


def pack(content: bytes) -> str:
    """Compress bytes into text that is safe in an address."""
    return urlsafe_b64encode(zlib.compress(content)).decode().rstrip("=")


def unpack(packed: str, most_bytes: int) -> bytes:
    """The inverse of `pack`. Raises a ValueError if the text is damaged, cut short, or unpacks to too much."""
    ends_mid_byte = len(packed) % 4 == 1 and packed.isascii()  # as a cut can leave it
    whole = packed[:-1] if ends_mid_byte else packed
    try:
        unpacker = zlib.decompressobj()
        content = unpacker.decompress(urlsafe_b64decode(whole + "==="), most_bytes + 1)
    except binascii.Error, zlib.error, ValueError:
        raise ValueError("The link is damaged. Ask for it again, or for the scene's file.") from None
    if len(content) > most_bytes:
        raise ValueError(f"Unpacked, the link is over the limit of {most_bytes // 10**6} MB.")
    if not unpacker.eof:
        raise ValueError("The link is cut short. Copy all of it, or ask for the scene's file.")
    return content
