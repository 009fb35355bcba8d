"""Reading users' files within a limit, and writing ours whole or not at all."""

import json
import math
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import numpy as np

Source = str | os.PathLike[str] | bytes | BinaryIO | TextIO  # a path, a file's content, or an open file
MOST_BYTES = 500_000_000
VERSION = 1  # of every format of ours


def read_bytes(source: Source, most: int = MOST_BYTES) -> bytes:
    if isinstance(source, str | os.PathLike):
        with open(source, "rb") as file:
            check_size(os.fstat(file.fileno()).st_size, most, "The file")
            return read_bytes(file, most)
    content = source if isinstance(source, bytes) else source.read()
    check_size(len(content), most, "The file")
    return content.encode() if isinstance(content, str) else content


def check_size(size: int, most: int, what: str) -> None:
    if size > most:
        raise ValueError(f"{what} takes {size / 1e6:,.1f} MB, and the limit is {most / 1e6:,.0f} MB.")


def as_text(content: bytes) -> str:
    from bs4 import UnicodeDammit

    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup if content else ""
    if text is None or "\0" in text:
        raise ValueError("This is not a text file.")
    return text


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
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


def encode(kind: str, content: dict[str, Any]) -> bytes:
    """JSON, with a line for each entry."""
    entries = {"format": f"warpglass {kind}", "version": VERSION, **content}
    lines = (
        f" {json.dumps(name)}: {json.dumps(value, default=_plain, allow_nan=False)}" for name, value in entries.items()
    )
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


@contextmanager
def decoded(kind: str, source: Source, most: int = MOST_BYTES) -> Iterator[dict[str, Any]]:
    """What `encode` wrote. Whatever the block then trips over in it becomes a ValueError."""
    try:
        content = json.loads(read_bytes(source, most), parse_constant=_finite, parse_float=_finite)
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ValueError(f"This is no Warpglass {kind}, or it is cut short: it is not valid JSON ({error}).") from None
    found = content.get("format") if isinstance(content, dict) else None
    if found != f"warpglass {kind}":
        raise ValueError(f"This is no Warpglass {kind}" + (f": it says that it is a {found!r:.60}." if found else "."))
    if content.get("version") != VERSION:
        raise ValueError(
            f"This {kind} has format version {content.get('version')!r:.20}, and this Warpglass reads only "
            f"version {VERSION}. Upgrade Warpglass to open it."
        )
    try:
        yield content
    except KeyError as error:
        raise ValueError(f"This {kind} is damaged: it lacks {error}.") from None
    except (ValueError, TypeError, IndexError, AttributeError, OverflowError) as error:
        raise ValueError(f"This {kind} is damaged: {error!s:.300}") from None


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"It holds the number {text}, and every number must be finite.")
    return number


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else sorted(value)
