"""HoloViews objects from the library's results. Put them side by side with +, overlay them with *, and `save` them."""

from dashboard.charts.curves import bandwidths, curve
from dashboard.charts.rewards import heatmap, latent, paths, policy, regret, reward, uncertainty
from dashboard.charts.styling import save

__all__ = ["bandwidths", "curve", "heatmap", "latent", "paths", "policy", "regret", "reward", "save", "uncertainty"]
