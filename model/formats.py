"""Our own file formats: JSON that names its format and version. Each format reads all its earlier versions."""

import json
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from model import files

Content = dict[str, Any]
Migration = Callable[[Content], Content]


@dataclass(frozen=True)
class Format:
    """To change what a format holds, append a migration, and add a file of the new version to tests/fixtures."""

    kind: str
    migrations: tuple[Migration, ...] = ()  # the first turns version 1 into version 2, and so on
    most_bytes: int = files.MOST_BYTES

    @property
    def version(self) -> int:
        """The version that is written, which is the newest."""
        return 1 + len(self.migrations)

    def encode(self, content: Content) -> bytes:
        """JSON, with a line for each entry. What `decoded` would find too large is refused here."""
        entries = {"format": f"warpglass {self.kind}", "version": self.version, **content}
        lines = (f" {json.dumps(name)}: {as_json(value)}" for name, value in entries.items())
        encoded = ("{\n" + ",\n".join(lines) + "\n}\n").encode()
        files.check_size(len(encoded), self.most_bytes, f"Saved, this {self.kind}")
        return encoded

    @contextmanager
    def decoded(self, source: files.Source) -> Iterator[Content]:
        """A file's content, brought up to the present version. Errors in the `with` block are as in `blaming`."""
        content = self._parse(files.read_bytes(source, self.most_bytes))
        version = content.get("version")
        if type(version) is not int or not 1 <= version <= self.version:
            raise ValueError(
                f"This {self.kind} has format version {version!r:.20}, and this Warpglass reads up to "
                f"version {self.version}. Upgrade Warpglass to open it."
            )
        with self.blaming():
            for migrate in self.migrations[version - 1 :]:
                content = migrate(content)
            yield content

    @contextmanager
    def blaming(self) -> Iterator[None]:
        """Within this `with` block, an error that bad content could cause becomes a ValueError that blames the file."""
        try:
            yield
        except KeyError as error:
            raise ValueError(f"This {self.kind} is damaged: it lacks {error}.") from None
        except (ValueError, TypeError, IndexError, AttributeError, OverflowError) as error:
            raise ValueError(f"This {self.kind} is damaged: {error!s:.300}") from None

    def _parse(self, text: bytes) -> Content:
        refusal = f"This is no Warpglass {self.kind}"
        try:
            content = json.loads(text, parse_constant=_finite, parse_float=_finite)
        except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
            raise ValueError(f"{refusal}, or it is cut short: it is not valid JSON ({error}).") from None
        found = content.get("format") if isinstance(content, dict) else None
        if found != f"warpglass {self.kind}":
            raise ValueError(f"{refusal}: it says that it is a {found!r:.60}." if found else f"{refusal}.")
        return content


def as_json(value: Any) -> str:
    """Arrays become lists, and sets become sorted lists."""
    return json.dumps(value, default=_plain, allow_nan=False)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"It holds the number {text}, and every number must be finite.")
    return number


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else sorted(value)
