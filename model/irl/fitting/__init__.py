"""The one fit loop, and all that is read from its result: uncertainty, coefficients and the held-out check."""
