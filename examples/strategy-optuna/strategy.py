#!/usr/bin/env python3
"""A sampler of optuna.samplers as a strategy. Options other than sampler go to its constructor."""

import optuna

import attune
import attune.optuna


def search(run: attune.Run, sampler: str = "TPESampler", **options: object) -> None:
    create = getattr(optuna.samplers, sampler)
    attune.optuna.search(run, create(seed=run.random.getrandbits(32), **options))


if __name__ == "__main__":
    attune.serve_strategy(search)
