"""The default method: a Gaussian process whose length scales come from kernel shaping."""
