"""The labs for Bayesian Kernel Shaping, and what they share."""
