"""The `warpglass` command: `panel serve` on the installed dashboard."""

import sys
from pathlib import Path

from panel.command import main as panel


def main() -> None:
    """Serves on loopback. Options are passed on, and a later `--address` overrides this one."""
    sys.argv = ["panel", "serve", str(Path(__file__).parent), "--address", "localhost", *sys.argv[1:]]
    panel()
