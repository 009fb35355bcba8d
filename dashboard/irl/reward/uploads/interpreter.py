"""From a file of any kind to an edit of the Reward lab."""

from functools import partial
from typing import Any

from dashboard.drafts import Draft, Interpreter
from dashboard.irl.own_network import OwnNetwork
from dashboard.irl.own_task import OwnTask
from dashboard.irl.reward.state import OWN, RewardState
from dashboard.irl.reward.uploads import kinds, maps, networks, pictures, rows
from dashboard.irl.reward.uploads.kinds import Own
from dashboard.state import Scene
from model.irl.readers import guess_roles, is_map, is_picture
from model.irl.readers.roles import NAMES


def interpreter_for(lab: RewardState) -> Interpreter:
    """An interpreter that reads steps, features and pictures in the world that is on screen now."""
    case = lab.case
    if isinstance(case, OwnNetwork):
        return partial(_interpret, lab, case, lab.scene)
    is_map_on_screen = case.grid is not None and case.task.spatial
    demos = None if case.is_empty else case.demos
    present = OwnTask.of(lab.grid if is_map_on_screen else case.task, demos, case.coordinates, case.feature_names)
    return partial(_interpret, lab, present, lab.scene if lab.world == OWN else {})


def _interpret(lab: RewardState, present: Own, brought: Scene, draft: Draft) -> None:
    """`present` is the world on screen. `brought` is the scene if that world is the user's own, and else is empty."""
    content = draft.file.content
    kind = draft.options.pop("kind", None)
    if is_picture(content):
        offered = ["map", "picture"] if brought else ["map"]
        has_paths = bool(brought) and not present.is_empty
        kind = kind or ("picture" if has_paths or "extent" in draft.options else "map")
    else:
        offered = kinds.offered_for_text(present)
        kind = kind or ("map" if is_map(content) else None)
    if kind not in (*offered, None):
        raise ValueError(f"With what is on screen, kind must be one of {', '.join(offered)}, not {kind!r}.")

    if kind == "map":
        kinds.offer(draft, kind, offered)
        maps.interpret(lab, draft)
    elif kind == "picture":
        kinds.offer(draft, kind, offered)
        pictures.interpret(lab, draft, present)
    else:
        _interpret_table(lab, present, brought, draft, kind, offered)


def _interpret_table(
    lab: RewardState, present: Own, brought: Scene, draft: Draft, kind: str | None, offered: list[str]
) -> None:
    table = draft.read_table()
    roles = guess_roles(table, **{role: draft.options[role] for role in NAMES if role in draft.options})
    kind = kind or kinds.likeliest(present, table, roles)
    kinds.offer(draft, kind, offered)
    changes: dict[str, Any]
    if kind == "links":
        changes = {"own": networks.links(draft, table)}
    else:
        changes = rows.changes_from(draft, table, kind, roles, present, lab.discount)

    # A new task would clear these, but these kinds of table only add to the place on screen.
    if kind in ("steps", "features", "places"):
        changes["place"] = brought.get("place")
        changes["own_trips"] = lab.has_trips
    if kind == "features":
        changes["fixes"] = brought.get("fixes")
    draft.summary += f" They are shown as {OWN}, and every drawing is kept."
    draft.apply = partial(lab.edit, {"world": OWN, **changes})
