"""The `warpglass` command: `panel serve` on the installed dashboard."""

import sys
from argparse import ArgumentParser
from pathlib import Path

from panel.command import main as panel


def main() -> None:
    """Serves on loopback, under both of its names. Options are passed on, and `--address` overrides ours."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--port", type=int, default=5006)
    port = parser.parse_known_args()[0].port
    origins = [f"--allow-websocket-origin={host}:{port}" for host in ("localhost", "127.0.0.1") if port]
    sys.argv = ["panel", "serve", str(Path(__file__).parent), "--address=localhost", *origins, *sys.argv[1:]]
    panel()
