"""Trips: each path is bound for its own destination, and the reward says only what it costs to pass through.

This is goal-conditioned MaxEnt (Ziebart et al., 2008), or the recursive logit (Fosgerau et al., 2013).

S states are joined by E *edges*. Edges between the same two states make one *move*. A traveller's *position* is a state
and, if turns matter, the move that led there. *Links* join positions. With M[p, p′] = exp(reward of the link), and b
marking the destination, z = (I − M)⁻¹ b sums exp(reward) over all the ways there from each position, and

    log p(trip) = Σ reward(link) − log z(origin).

The sum is finite only if M's spectral radius is below 1. Otherwise the reward *diverges*: wandering for ever pays.
"""
