"""The Compare lab's results as files."""

from dashboard.irl.catalogue import METHODS, WORLDS
from dashboard.irl.compare.state import CompareState
from dashboard.irl.compare.sweep import COUNTS, RIVALS
from dashboard.saving import scripts, tables


def table(lab: CompareState) -> bytes:
    """A CSV with a line for each of the sweep's fits so far."""
    return tables.as_csv(lab.table.items())


def script(lab: CompareState) -> bytes:
    """Python that makes the three fits, scores them in the world on screen, and runs the sweep if there is one."""
    world = WORLDS[lab.world].code(lab.size, "seed")
    methods = ", ".join(f"{method!r}: {METHODS[method].code().call}" for method in RIVALS)
    lines = [
        f"\ndef build(seed):\n    return {world.call}\n\n",
        f"methods = {{{methods}}}",
        f"world = build({lab.seed})",
        f"demos = world.demos({lab.expert_paths}, seed={lab.seed})",
        f"fits = {{name: irl.fit(model, world.task, demos, seed={lab.seed}) for name, model in methods.items()}}",
        "for name, fit in fits.items():",
        f"    print(name, irl.transfer(fit, build({lab.shown_seed})))",
    ]
    if lab.sweep:
        arguments = f"{{{lab.world!r}: build}}, methods, {list(COUNTS)}, range({lab.sweep.n_seeds})"
        lines += [f"\ntable = irl.sweep({arguments})", "print(table)"]
    return scripts.script(f"{world.imports}from model import irl", lines)
