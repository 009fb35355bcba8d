import numpy as np

ALONG = np.linspace(-1.95, 1.95, 100)[:, None]


def peak(x):
    return np.sin(x) + 2 * np.exp(-30 * x**2)


def sample(curve, seed, count=250, inputs=1):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-2, 2, (count, inputs))
    return X, curve(X[:, -1]) + rng.normal(0, 0.2, count)
