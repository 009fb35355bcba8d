"""The parts that run in the browser: small JavaScript files beside their Python."""

from importlib.resources import files


def read(*names: str) -> str:
    """This folder's scripts or styles, joined. Panel takes them as text so that notebooks can embed them."""
    return "\n".join((files(__name__) / name).read_text(encoding="utf-8") for name in names)
