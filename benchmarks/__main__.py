"""Times every feature, through the library, the served page and JupyterLab: python -m benchmarks."""

import subprocess
import sys

for part in ("peers", "scaling", "library", "trips", "page", "classroom"):
    print(f"\n# {part}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{part}"], check=True)
