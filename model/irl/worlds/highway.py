"""A three-lane ring road (after Levine, Popović and Koltun, 2011): drive fast, but not near the police.

On the board, a column is a place along the road. The rows are the three lanes at each speed, fastest first.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from model.arrays import Bools, Floats, Ints, whole
from model.irl.mdp import Task
from model.irl.metrics import occupancy, optimal_policy
from model.irl.worlds.grid import Cell, Grid, as_cells, slippery
from model.irl.worlds.world import World

LANES = 3
SPEEDS = 4  # speed v covers v cells a step, so 0 keeps pace with the traffic
ACTIONS = ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1))  # changes of (lane, speed)
VEHICLES = 40 / 64  # per cell of road
POLICE = 6 / 64  # per cell of road
SPEED_REWARDS = (-10.0, 0.0, 10.0, 30.0)
FINE = -50.0  # the reward for speeding near the police
LIMIT = 1  # the highest speed that is not fined
POLICE_RANGE = 2  # cells


class Drive(NamedTuple):
    """A way to reach a state while following a drawn line."""

    cost: float  # it grows with each step, and with that step's distance from the line
    steps: list[tuple[int, int]]  # (state, action)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Highway(World):
    """The world that `highway` builds. Its scores also say how often an agent speeds."""

    destinations: Ints  # (S, A): where each action leads if it does not slip

    action_names = ("hold", "left", "right", "slower", "faster")
    arrows = ACTIONS
    bands = tuple(f"speed {speed}" for speed in reversed(range(SPEEDS)))

    def speeding(self, reward: ArrayLike) -> float:
        """The discounted share of time spent over the limit near police, acting optimally from speed 0."""
        mdp = self.task.mdp
        slowest = self.task.features[:, 0] == 0
        visits = occupancy(mdp, optimal_policy(mdp, reward), start=slowest / slowest.sum())
        return float(visits @ (self.reward == FINE))

    def scores(self, reward: ArrayLike) -> dict[str, float]:
        return super().scores(reward) | {"speeding": self.speeding(reward)}

    def trace(self, cells: Sequence[Cell]) -> ArrayLike:
        """The drive that stays closest to a line drawn from left to right, until it ends or traffic blocks it."""
        line = np.array(as_cells(cells))
        board = self.grid.cells
        first = line[0, 1]
        last = line[-1, 1]
        if last <= first:
            raise ValueError("Traffic moves to the right, so draw from left to right.")
        gap = ((board[:, None] - line) ** 2).sum(2).min(1)  # each state's squared distance from the line
        drives = {self.grid.state(cells[0]): Drive(cost=0, steps=[])}
        frontier = list(drives)
        for state in frontier:  # shortest paths by relaxation; the list grows as states improve
            drive = drives[state]
            for action, reached in enumerate(self.destinations[state]):
                cost = drive.cost + 1 + gap[reached]
                is_onward = board[state, 1] <= board[reached, 1] <= last
                if is_onward and (reached not in drives or cost < drives[reached].cost):
                    drives[reached] = Drive(cost, [*drive.steps, (state, action)])
                    frontier.append(reached)
        end = min(drives, key=lambda state: drives[state].cost + 4 * ((board[state] - line[-1]) ** 2).sum())
        return [*drives[end].steps, (end, 0)]


def highway(length: int = 64, seed: int = 0, slip: float = 0.3) -> Highway:
    """A ring road. The reward is -10, 0, 10 or 30 by speed, but -50 at the top two within two cells of the police.

    The features are the speed, the lane, and the distances ahead and behind to each sort of vehicle: in the same
    lane, to the left, to the right and in any.

    Parameters
    ----------
    length : Cells along the road, 12 or more. Each has 12 states: three lanes at four speeds.
    seed : For the traffic.
    slip : The chance that another action happens instead of the chosen one.
    """
    length = whole(length, "length", 12)
    vehicles = _traffic(length, np.random.default_rng([whole(seed, "seed", 0), 3]))
    band, lane, place = np.indices((SPEEDS, LANES, length)).reshape(3, -1)
    speed = SPEEDS - 1 - band
    features: dict[str, np.ndarray] = {"speed": speed, "lane": lane}
    for sort, where in vehicles.items():
        for way, direction in (("ahead", 1), ("behind", -1)):
            distance = _distances(where, direction)
            for side, shift in (("same lane", 0), ("left", -1), ("right", 1)):
                features[f"{sort} {way}, {side}"] = distance[(lane + shift).clip(0, LANES - 1), place]
            features[f"{sort} {way}"] = distance.min(0)[place]
    watched = np.minimum(features["police ahead"], features["police behind"]) <= POLICE_RANGE
    reward = np.where(watched & (speed > LIMIT), FINE, np.take(SPEED_REWARDS, speed))
    destinations = _destinations(vehicles["civilian"] | vehicles["police"], speed, lane, place)
    task = Task(slippery(destinations, slip, 0.9), np.column_stack(list(features.values())))
    objects = {sort: np.tile(vehicles[sort], (SPEEDS, 1)) for sort in ("civilian", "police")}
    grid = Grid(SPEEDS * LANES, length)
    return Highway(task, reward, tuple(features), grid, objects, demo_length=32, destinations=destinations)


def _traffic(length: int, rng: np.random.Generator) -> dict[str, Bools]:
    """Where each sort of vehicle is, as (lane, place). They come singly or in twos, so the road is never blocked."""
    count = int(VEHICLES * length)
    convoys = (rng.permutation(2 * (length - count)) < count).reshape(-1, 2).sum(1)  # 0 to 2 before each gap
    places = np.flatnonzero(np.concatenate([[1] * size + [0] for size in convoys]))
    lanes = rng.integers(LANES, size=count)
    police = rng.permutation(count) < round(POLICE * length)
    car = rng.random(count) < 0.5
    vehicles = {}
    for sort, chosen in {"civilian": ~police, "police": police, "car": car, "motorcycle": ~car}.items():
        vehicles[sort] = np.zeros((LANES, length), bool)
        vehicles[sort][lanes[chosen], places[chosen]] = True
    return vehicles


def _distances(vehicles: Bools, direction: int) -> Floats:
    """From each (lane, place) to the next vehicle in that lane, or the road's length if there is none."""
    length = vehicles.shape[1]
    apart = direction * (np.arange(length) - np.arange(length)[:, None]) % length
    return np.where(vehicles[:, None, :], apart, length).min(2)


def _destinations(occupied: Bools, speed: Ints, lane: Ints, place: Ints) -> Ints:
    """A lane change needs an empty cell alongside, and a vehicle ahead forces the speed down."""
    length = occupied.shape[1]
    steer, throttle = np.array(ACTIONS).T
    place = place[:, None]
    wanted = (lane[:, None] + steer).clip(0, LANES - 1)
    lane = np.where(occupied[wanted, place], lane[:, None], wanted)
    room = _distances(occupied, 1)[lane, (place + 1) % length].astype(int)
    speed = np.minimum((speed[:, None] + throttle).clip(0, SPEEDS - 1), room)
    row = (SPEEDS - 1 - speed) * LANES + lane
    column = (place + speed) % length
    return row * length + column
