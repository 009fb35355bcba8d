"""Warpglass's numerics: `model.irl` (inverse reinforcement learning) and `model.bks` (kernel shaping)."""
