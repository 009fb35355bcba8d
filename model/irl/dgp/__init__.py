"""DGP-IRL: features -> a latent layer -> reward. Equation numbers are those of the paper's appendix.

    X  (S, F)  the states' features
    W  (M, F)  the first layer's inducing inputs
    V  (M, Q)  its outputs at W. Their posterior q(V) is normal, with means E and a covariance G for each column.
    D  (S, Q)  the latent layer: the first layer's outputs at X, whose noise has precision λ
    Z  (P, Q)  the second layer's inducing inputs
    f  (P,)    its outputs at Z
    r  (S,)    the reward: its outputs at D

K_AB is the kernel matrix between A and B. To *whiten* outputs is to multiply them by L⁻¹, where L Lᵀ is their prior
covariance, which makes that prior standard normal.
"""

from model.irl.dgp.settings import DGPIRL

__all__ = ["DGPIRL"]
