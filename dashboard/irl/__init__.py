"""The labs for inverse reinforcement learning, and what they share."""
