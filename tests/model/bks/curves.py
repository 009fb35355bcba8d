import numpy as np

ALONG = np.linspace(-1.95, 1.95, 100)[:, None]


def peak(x):
    return np.sin(x) + 2 * np.exp(-30 * x**2)


def sample(curve, seed, count=250, inputs=1):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-2, 2, (count, inputs))
    return X, curve(X[:, -1]) + rng.normal(0, 0.2, count)


def wave(x):
    return np.exp(np.sin(2 * x))


NOISES = {  # each draws y about its mean
    "lognormal": lambda rng, mean: mean * rng.lognormal(-0.32, 0.8, len(mean)),
    "rain": lambda rng, mean: (rng.random(len(mean)) < 0.4) * rng.exponential(mean / 0.4),
    "counts": lambda rng, mean: rng.poisson(rng.exponential(mean)) * 1.0,
    "delays": lambda rng, mean: mean + rng.exponential(1, len(mean)) - 1,
    "head starts": lambda rng, mean: mean - rng.exponential(1, len(mean)) + 1,
}


def skewed(kind, seed, count=1000):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-2, 2, (count, 1))
    return X, NOISES[kind](rng, wave(X[:, 0]))
