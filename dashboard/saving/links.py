"""Scenes in an address's fragment, which a browser keeps over a reload and never sends in a request."""

import binascii
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import Any

from model.formats import Format

PREFIX, FORMAT = "#scene=", Format("link")
LONGEST_LINK, LONGEST_ADDRESS, MOST_UNPACKED = 8000, 1_000_000, 20_000_000  # mail breaks a longer link


def fragment(snapshots: list[dict[str, Any]]) -> str:
    return PREFIX + urlsafe_b64encode(zlib.compress(FORMAT.encode({"scenes": snapshots}))).decode().rstrip("=")


def content(fragment: str) -> bytes:
    """What `FORMAT.decoded` reads."""
    if len(fragment) > LONGEST_ADDRESS:
        raise ValueError(f"The link has {len(fragment):,} characters, and the limit is {LONGEST_ADDRESS:,}.")
    try:
        unpacker = zlib.decompressobj()
        unpacked = unpacker.decompress(urlsafe_b64decode(fragment.removeprefix(PREFIX) + "==="), MOST_UNPACKED + 1)
    except (binascii.Error, zlib.error, ValueError):
        raise ValueError("The link is damaged. Ask for it again, or for the scene's file.") from None
    if len(unpacked) > MOST_UNPACKED:
        raise ValueError(f"Unpacked, the link is over the limit of {MOST_UNPACKED // 10**6} MB.")
    if not unpacker.eof:
        raise ValueError("The link is cut short. Copy all of it, or ask for the scene's file.")
    return unpacked
