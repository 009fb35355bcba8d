"""DGP-IRL: features -> a latent layer D -> reward. Equation numbers are those of the paper's appendix."""

from model.irl.dgp.settings import DGPIRL

__all__ = ["DGPIRL"]
