"""Reading users' files within a limit, and writing ours whole or not at all."""

import io
import os
import secrets
from pathlib import Path
from typing import BinaryIO, TextIO

lazy from bs4 import UnicodeDammit

Source = str | os.PathLike[str] | bytes | BinaryIO | TextIO  # a path, a file's content, or an open file
MOST_BYTES = 500_000_000


def read_bytes(source: Source, most: int = MOST_BYTES) -> bytes:
    """The file's content, or a ValueError if it has more than `most` bytes."""
    if isinstance(source, str | os.PathLike):
        with open(source, "rb") as file:
            check_size(os.fstat(file.fileno()).st_size, most, "The file")
            return read_bytes(file, most)
    content = source if isinstance(source, bytes) else source.read()
    check_size(len(content), most, "The file")
    return content.encode() if isinstance(content, str) else content


def check_size(size: int, most: int, what: str) -> None:
    """Raise a ValueError that begins with `what`, if `size` bytes are more than `most`."""
    if size > most:
        raise ValueError(f"{what} takes {size / 1e6:,.1f} MB, and the limit is {most / 1e6:,.0f} MB.")


def as_text(content: bytes) -> str:
    """All the text that `open_text` would give."""
    return open_text(content).read()


def open_text(content: bytes) -> io.TextIOWrapper[io.BytesIO]:
    """A stream of the text, without a byte-order mark, and with every line ending as "\\n"."""
    decoded = UnicodeDammit(content or b"\n", user_encodings=["utf-8", "windows-1252"])
    if decoded.unicode_markup is None or "\0" in decoded.unicode_markup:
        raise ValueError("This is not a text file.")
    return io.TextIOWrapper(io.BytesIO(decoded.markup), decoded.original_encoding or "utf-8", errors="replace")


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Write a hidden draft beside `path`, and then rename it, so that a failure leaves any earlier file intact."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {target.parent}.")
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}")
    try:
        with open(draft, "xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
