"""What the timings share."""

import time

import numpy as np

SEEDS = range(2000, 2020)  # no choice was made on these


def milliseconds(*jobs, repeats=7):
    """Each job's best time. They take turns, so that a slow spell of the machine hits them all."""
    times = np.empty((repeats, len(jobs)))
    for repeat, number in np.ndindex(times.shape):
        began = time.perf_counter()
        jobs[number]()
        times[repeat, number] = 1000 * (time.perf_counter() - began)
    return times.min(0)
