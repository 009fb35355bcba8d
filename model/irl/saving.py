"""Tasks and fits as JSON. docs/saving.md describes the format, which later versions must go on reading.

Every key is spelled out here, so that renaming a field elsewhere cannot change the format.
"""

import os
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from model import files
from model.arrays import finite
from model.formats import Content, Format, as_json
from model.irl.dgp import DGPIRL
from model.irl.dgp.function import DeepReward, Encoder
from model.irl.fitting.entering import by_row, wrapped
from model.irl.fitting.fit import Fit, Member
from model.irl.fitting.steps import Step
from model.irl.gpirl import GPIRL, Ruler, ShallowReward
from model.irl.level import Levelled
from model.irl.likelihood import AnyLikelihood, likelihood_of
from model.irl.maxent import LinearReward, MaxEnt
from model.irl.mdp import MDP, Demos, Task
from model.irl.rewards import Blocks, RewardModel, Scaler, Start, shape_of
from model.irl.trips.network import NetworkTask
from model.irl.trips.saving import describe_trips, rebuild_trips
from model.irl.trips.trips import Trips
from model.threads import single_threaded_blas

UNSAVABLE = "Only fits of DGPIRL, GPIRL and MaxEnt can be saved."
SAMPLED_NUMBERS = 10_000  # of an array, to estimate the length of its text
HARMLESS_ROWS = 1_000_000  # a file may claim this many (state, action) pairs without listing them


def _name_the_model(content: Content) -> Content:
    """Version 2 names the model, which can be told from the members. It also lets a member have a level."""
    by_kind = {member["kind"]: member for member in content["members"]}
    if "deep" in by_kind:
        model = {"name": "DGPIRL", **by_kind["deep"]["settings"]}
    elif "ridge" in by_kind:  # a ridge has its model's settings, but for the sparsity
        model = {"name": "DGPIRL", **by_kind["ridge"]["settings"], "sparsity": 1.0}
    elif "one layer" in by_kind:
        model = {"name": "GPIRL", "warp": any(by_kind["one layer"]["warped"]), "starts": 8, "inducing": 512}
    else:
        model = {"name": "MaxEnt", "prior": all(member["prior"] for member in content["members"])}
    return content | {"model": model}


FORMAT = Format("reward model", (_name_the_model,))


def save_fit(fit: Fit, path: str | os.PathLike[str]) -> None:
    """Write `fit` to `path` as JSON, with its model, task and demonstrations, and each member's last step.

    A fit that would be too large to load is refused, as is one of any model but DGPIRL, GPIRL and MaxEnt.
    """
    if isinstance(fit.task, NetworkTask):
        task: Content = {"features": fit.task.features}  # its edges are saved with the trips
    else:
        task = describe_task(fit.task)
        size = sum(_text_size(array) for array in (*task["transitions"].values(), task["features"]))
        subject = f"Saved with its {fit.task.mdp.transitions.nnz:,} transitions, this fit"
        files.check_size(size, FORMAT.most_bytes, subject)
    paths = {"trips": describe_trips(fit.demos)} if isinstance(fit.demos, Trips) else {"demos": fit.demos.paths}
    content = {
        "model": _describe_model(fit.model),
        "task": task,
        **paths,
        "members": [_describe_member(member) for member in fit.members],
    }
    files.write_atomically(path, FORMAT.encode(content))


def load_fit(source: files.Source) -> Fit:
    """The fit that `save_fit` wrote, in this release or an earlier one. Each history holds only its last step.

    `source` is a path, a file's content or an open file.
    """
    with FORMAT.decoded(source) as saved, single_threaded_blas():
        if not saved["members"]:
            raise ValueError("It has no members.")
        task, demos = _rebuild_problem(saved)
        likelihood = likelihood_of(task, demos)
        members = tuple(_rebuild_member(member, task, likelihood) for member in saved["members"])
        return Fit(members, task, demos, _rebuild_model(saved["model"]))


def _rebuild_problem(saved: Content) -> tuple[Task, Demos | Trips]:
    if "trips" not in saved:
        task = rebuild_task(saved["task"])
        return task, Demos(saved["demos"]).split_at_gaps(task.mdp)  # version 1 allowed gaps within a path
    trips = rebuild_trips(saved["trips"])
    if "transitions" in saved["task"]:
        return rebuild_task(saved["task"]), trips
    return NetworkTask(trips.graph, finite(saved["task"]["features"], "features")), trips


def _text_size(array: np.ndarray) -> int:
    """About how many bytes its numbers take as JSON, without writing them all."""
    sample = np.random.default_rng(0).choice(array.ravel(), min(array.size, SAMPLED_NUMBERS), replace=False)
    return len(as_json(sample)) * array.size // max(sample.size, 1)


def describe_task(task: Task) -> dict[str, Any]:
    """What `rebuild_task` needs, ready for `as_json`."""
    mdp = task.mdp
    entries = mdp.transitions.tocoo()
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
    """The task that `describe_task` described."""
    n_states = len(saved["features"])
    n_actions = saved["actions"]
    n_rows = n_states * n_actions
    entries = saved["transitions"]
    listed = len(entries["row"]) + len(saved["unavailable"]) + len(saved["terminal"]) * min(n_actions, 1000)
    if not 0 < n_rows <= max(listed, HARMLESS_ROWS):
        raise ValueError(f"{n_states} states with {n_actions} actions need more transitions than the file has.")
    matrix = sparse.csr_array((entries["chance"], (entries["row"], entries["next"])), (n_rows, n_states))
    available = ~np.isin(np.arange(n_rows), saved["unavailable"]).reshape(n_states, n_actions)
    terminal = np.isin(np.arange(n_states), saved["terminal"])
    mdp = MDP(matrix, saved["discount"], available, terminal)
    return Task(mdp, saved["features"], bool(saved["spatial"]))


def _describe_model(model: RewardModel) -> Content:
    if isinstance(model, DGPIRL):
        return {"name": "DGPIRL", **_describe_settings(model)}
    if isinstance(model, GPIRL):
        return {"name": "GPIRL", "warp": model.warp, "starts": model.starts, "inducing": model.inducing}
    if isinstance(model, MaxEnt):
        return {"name": "MaxEnt", "prior": model.prior}
    raise TypeError(UNSAVABLE)


def _rebuild_model(saved: Content) -> RewardModel:
    if saved["name"] == "DGPIRL":
        return _rebuild_settings(saved)
    if saved["name"] == "GPIRL":
        return GPIRL(warp=bool(saved["warp"]), starts=saved["starts"], inducing=saved["inducing"])
    if saved["name"] == "MaxEnt":
        return MaxEnt(prior=bool(saved["prior"]))
    raise ValueError(f"There is no model called {saved['name']!r}.")


def _describe_settings(settings: DGPIRL) -> Content:
    return {
        "warp_sd": settings.warp_sd,
        "warp_length": settings.warp_length,
        "reward_sd": settings.reward_sd,
        "inducing": settings.inducing,
        "starts": settings.starts,
        "latent_dimensions": settings.latent_dimensions,
        "bound": settings.bound,
        "free": settings.free,
        "linear": settings.linear,
        "lattice": settings.lattice,
        "squash": settings.squash,
        "sparsity": settings.sparsity,
        "informed_starts": settings.informed_starts,
        "companions": settings.companions,
    }


def _rebuild_settings(saved: Content) -> DGPIRL:
    return DGPIRL(
        warp_sd=saved["warp_sd"],
        warp_length=saved["warp_length"],
        reward_sd=saved["reward_sd"],
        inducing=saved["inducing"],
        starts=saved["starts"],
        latent_dimensions=saved["latent_dimensions"],
        bound=saved["bound"],
        free=saved["free"],
        linear=saved["linear"],
        lattice=saved["lattice"],
        squash=saved["squash"],
        sparsity=saved["sparsity"],
        informed_starts=saved["informed_starts"],
        companions=saved["companions"],
    )


def _describe_member(member: Member) -> Content:
    last = member.history[-1]
    return {
        "kind": member.kind,
        "weight": member.weight,
        "stop_reason": member.stop_reason,
        "steps": last.index,
        **_describe_start(shape_of(member.start), n_states=last.reward.size),
        "parameters": dict(last.parameters),
    }


def _rebuild_member(saved: Content, task: Task, likelihood: AnyLikelihood) -> Member:
    parameters = {name: finite(block, name) for name, block in saved["parameters"].items()}
    start = wrapped(_rebuild_start(saved, by_row(task), parameters), task, likelihood)
    if isinstance(start, Levelled) and "level" not in parameters:  # version 1 had none
        start = start.shape
    step, _ = Step.at(start, parameters, likelihood)
    last = replace(step, index=int(saved["steps"]))
    return Member(
        kind=start.kind,
        weight=float(saved["weight"]),
        history=(last,),
        stop_reason=str(saved["stop_reason"]),
        start=start,
    )


def _describe_start(start: Start, n_states: int) -> Content:
    if isinstance(start, DeepReward):
        return {
            "settings": _describe_settings(start.settings),
            "free": start.free,
            "enters": start.encoder.enters,
            "graded": start.encoder.graded,
            "inducing": start.encoder.inducing,
            "bare_ground": start.encoder.bare_ground,
        }
    if isinstance(start, ShallowReward):
        return {
            "warped": start.warped,
            "inducing": start.inputs[n_states:],
            "lowest": start.ruler.lowest,
            "unit": start.ruler.unit,
        }
    if type(start) is LinearReward:
        return {"prior": start.has_prior}
    raise TypeError(UNSAVABLE)


def _rebuild_start(saved: Content, task: Task, parameters: Blocks) -> Start:
    if saved["kind"] == "linear":
        return MaxEnt(prior=bool(saved["prior"])).start(task)
    inducing = finite(saved["inducing"], "inducing")
    if saved["kind"] == "one layer":
        ruler = Ruler(lowest=finite(saved["lowest"], "lowest"), unit=finite(saved["unit"], "unit"))
        inputs = np.vstack([ruler(task.features), inducing])
        return ShallowReward(ruler=ruler, inputs=inputs, warped=np.array(saved["warped"], bool), origin=parameters)
    encoder = Encoder(
        scale=Scaler(task),
        enters=np.array(saved["enters"], bool),
        graded=np.array(saved["graded"], bool),
        inducing=inducing,
        bare_ground=None if saved["bare_ground"] is None else finite(saved["bare_ground"], "bare_ground"),
    )
    return DeepReward(
        settings=_rebuild_settings(saved["settings"]),
        encoder=encoder,
        inputs=encoder(task.features),
        kind=str(saved["kind"]),
        origin=parameters,
        free=tuple(saved["free"]),
    )
