"""Times every feature, through the library, the served page and JupyterLab: python -m benchmarks [FOLDER].

FOLDER holds the real data that `benchmarks.trips` scores.
"""

import subprocess
import sys

for part in ("peers", "scaling", "library", "trips", "page", "classroom"):
    print(f"\n# {part}", flush=True)
    arguments = sys.argv[1:] if part == "trips" else []
    subprocess.run([sys.executable, "-m", f"benchmarks.{part}", *arguments], check=True)
