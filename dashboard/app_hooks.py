"""What `panel serve dashboard` runs once."""

from dashboard.labs.reward_state import RewardState


def on_server_loaded(_server: object) -> None:
    RewardState()  # its fit loads or compiles the solver in the background, ahead of the first visitor
