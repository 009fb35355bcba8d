"""The Planning lab's scenes in files, links and lessons."""

from dashboard.irl.drawing import blocks
from dashboard.irl.planning.state import Painting
from dashboard.saving.scenes import Codec, Saved
from dashboard.state import Scene
from model.formats import Content


def _describe(scene: Scene) -> Content:
    painting = scene["painting"]
    return {"rewards": [[*cell, amount] for cell, amount in painting.amounts.items()], "walls": painting.walls}


def _rebuild(saved: Saved, _present: Scene) -> Scene:
    amounts = {(row, column): float(amount) for row, column, amount in saved["rewards"]}
    return {"painting": Painting(amounts, frozenset(blocks(saved["walls"])))}


def _from_preset(preset: Saved) -> Content:
    return {"rewards": preset.get("rewards", []), "walls": preset.get("walls", [])}


CODEC = Codec(
    "planning", ("slip", "discount"), _describe, _rebuild, preset_keys=("rewards", "walls"), from_preset=_from_preset
)
