"""Trains a small neural network with NumPy, which spends much of its time in small matrix multiplies."""

import sys
import time

import numpy as np

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 20000
rng = np.random.default_rng(1)
inputs = rng.normal(size=(50, 35))
wanted = np.sin(inputs @ rng.normal(size=(35, 9)) / 6)
first = rng.normal(size=(35, 60)) / 6
second = rng.normal(size=(60, 9)) / 8

start = time.perf_counter()
for _ in range(steps):
    hidden = np.maximum(inputs @ first, 0)
    error = (hidden @ second - wanted) * 1e-4
    back = (error @ second.T) * (hidden > 0)
    second -= hidden.T @ error
    first -= inputs.T @ back
print(f"loss {np.square(np.maximum(inputs @ first, 0) @ second - wanted).mean():.6e}")
print(f"{time.perf_counter() - start:.3f} s", file=sys.stderr)
