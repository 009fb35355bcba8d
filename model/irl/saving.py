"""Tasks and fits as JSON. docs/saving.md describes the format, which later versions must go on reading."""

import os
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from scipy import sparse

from model import files
from model.arrays import finite
from model.formats import Format
from model.irl.ascent import Step
from model.irl.dgp import DGPIRL
from model.irl.dgp.function import DeepReward, Encoder
from model.irl.fitting import Fit, Member
from model.irl.gpirl import Ruler, ShallowReward
from model.irl.likelihood import Likelihood
from model.irl.maxent import LinearReward, MaxEnt
from model.irl.mdp import MDP, Demos, Task
from model.irl.rewards import Blocks, Scaler, Start
from model.threads import single_threaded_blas

FORMAT = Format("reward model")


def save_fit(fit: Fit, path: str | os.PathLike[str]) -> None:
    """With its task and demonstrations, and each member's last step."""
    content = {"task": describe_task(fit.task), "demos": fit.demos.paths, "members": list(map(_describe, fit.members))}
    files.write_atomically(path, FORMAT.encode(content))


def load_fit(source: files.Source) -> Fit:
    with FORMAT.decoded(source) as saved, single_threaded_blas():
        task, demos = rebuild_task(saved["task"]), Demos(saved["demos"])
        if not saved["members"]:
            raise ValueError("It has no members.")
        return Fit(tuple(_rebuild(member, task, demos) for member in saved["members"]), task, demos)


def describe_task(task: Task) -> dict[str, Any]:
    mdp, entries = task.mdp, task.mdp.transitions.tocoo()
    return {
        "discount": mdp.discount,
        "actions": mdp.n_actions,
        "transitions": {"row": entries.row, "next": entries.col, "chance": entries.data},
        "unavailable": np.flatnonzero(~mdp.available),
        "terminal": np.flatnonzero(mdp.terminal),
        "features": task.features,
        "spatial": task.spatial,
    }


def rebuild_task(saved: dict[str, Any]) -> Task:
    n_states, n_actions, entries = len(saved["features"]), saved["actions"], saved["transitions"]
    if (
        not 0
        < n_states * n_actions
        <= len(entries["row"]) + len(saved["unavailable"]) + len(saved["terminal"]) * min(n_actions, 1000)
    ):
        raise ValueError(f"{n_states} states with {n_actions} actions need more transitions than the file has.")
    matrix = sparse.csr_array((entries["chance"], (entries["row"], entries["next"])), (n_states * n_actions, n_states))
    available = ~np.isin(np.arange(n_states * n_actions), saved["unavailable"]).reshape(n_states, n_actions)
    mdp = MDP(matrix, saved["discount"], available, np.isin(np.arange(n_states), saved["terminal"]))
    return Task(mdp, saved["features"], bool(saved["spatial"]))


def _describe(member: Member) -> dict[str, Any]:
    start, last = member.start, member.history[-1]
    entry = {"kind": member.kind, "weight": member.weight, "stop_reason": member.stop_reason, "steps": last.index}
    if isinstance(start, DeepReward):
        encoder = {name: getattr(start.encoder, name) for name in ("enters", "graded", "inducing", "bare_ground")}
        entry |= {"settings": asdict(start.settings), "free": start.free, **encoder}
    elif isinstance(start, ShallowReward):
        entry |= {"warped": start.warped, "inducing": start.inputs[len(last.reward) :], **asdict(start.ruler)}
    elif type(start) is LinearReward:
        entry |= {"prior": start.has_prior}
    else:
        raise TypeError("Only fits of DGPIRL, GPIRL and MaxEnt can be saved.")
    return entry | {"parameters": dict(last.parameters)}


def _rebuild(saved: dict[str, Any], task: Task, demos: Demos) -> Member:
    parameters = {name: finite(block, name) for name, block in saved["parameters"].items()}
    start, likelihood = _start(saved, task, parameters), Likelihood(task.mdp, demos)
    step = Step.at(start, parameters, likelihood)[0]
    return Member(
        start.kind,
        float(saved["weight"]),
        (replace(step, index=int(saved["steps"])),),
        str(saved["stop_reason"]),
        start,
    )


def _start(saved: dict[str, Any], task: Task, parameters: Blocks) -> Start:
    if saved["kind"] == "linear":
        return MaxEnt(bool(saved["prior"])).start(task)
    inducing = finite(saved["inducing"], "inducing")
    if saved["kind"] == "one layer":
        ruler = Ruler(finite(saved["lowest"], "lowest"), finite(saved["unit"], "unit"))
        return ShallowReward(
            ruler, np.vstack([ruler(task.features), inducing]), np.array(saved["warped"], bool), parameters
        )
    ground = None if saved["bare_ground"] is None else finite(saved["bare_ground"], "bare_ground")
    encoder = Encoder(Scaler(task), np.array(saved["enters"], bool), np.array(saved["graded"], bool), inducing, ground)
    settings = DGPIRL(**saved["settings"])
    return DeepReward(settings, encoder, encoder(task.features), str(saved["kind"]), parameters, tuple(saved["free"]))
