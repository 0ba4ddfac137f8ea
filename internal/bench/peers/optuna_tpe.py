"""Search a measured table with Optuna's TPE, given its best chance.

Prints, as JSON, each seed's curve and the seconds that Optuna itself took.
The table's last column is the cost, and the others hold numbers.
"""

import argparse
import json
import math
import sys
import time
import warnings

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, IntDistribution


class Table:
    """Rows, with each value replaced by its rank, so that values are ordered."""

    def __init__(self, path: str) -> None:
        cells = np.genfromtxt(path, delimiter=",", skip_header=1, filling_values=math.inf)
        self.costs = cells[:, -1]
        self.ranks = np.column_stack([np.unique(c, return_inverse=True)[1] for c in cells[:, :-1].T])
        self.highest = self.ranks.max(axis=0)


def search(table: Table, seed: int, trials: int, multivariate: bool) -> dict[str, object]:
    """Run one study. Moving a proposal to the nearest untried row is free."""
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed, multivariate=multivariate))
    space: dict[str, BaseDistribution] = {
        f"p{i}": IntDistribution(0, int(high)) for i, high in enumerate(table.highest)
    }
    scale = 1 / np.maximum(table.highest, 1)
    # Distances start with a little noise to break ties, and a tried row is infinitely far.
    handicap = np.random.default_rng(seed).random(len(table.costs)) * 1e-9
    best, seconds = math.inf, 0.0
    curve: list[float | None] = []
    for _ in range(min(trials, len(table.costs))):
        start = time.perf_counter()
        trial = study.ask(space)
        seconds += time.perf_counter() - start

        wanted = np.array([trial.params[name] for name in space])
        row = int(np.argmin(np.abs(table.ranks - wanted) @ scale + handicap))
        handicap[row] = math.inf
        cost = float(table.costs[row])

        if (table.ranks[row] == wanted).all():
            study.tell(trial, cost)
        else:
            # TPE ignores a failed trial, and learns from the row that was really tried.
            study.tell(trial, state=optuna.trial.TrialState.FAIL)
            params = dict(zip(space, map(int, table.ranks[row]), strict=True))
            study.add_trial(optuna.trial.create_trial(params=params, distributions=space, value=cost))
        best = min(best, cost)
        curve.append(best if math.isfinite(best) else None)
    return {"curve": curve, "seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--multivariate", action=argparse.BooleanOptionalAction, default=False)
    args = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
    table = Table(args.table)
    json.dump([search(table, seed, args.trials, args.multivariate) for seed in range(1, args.seeds + 1)], sys.stdout)


if __name__ == "__main__":
    main()
