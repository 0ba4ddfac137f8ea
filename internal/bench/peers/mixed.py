"""Run tuners on the problems of mixed_problems, and keep each run's costs and the tuner's own time.

    mixed.py FOLDER TUNER PROBLEM... [--seeds 30] [--trials 200]

A run that FOLDER has already is not repeated. mixed_report.py reads the folder.
"""

import argparse
import json
import time
from pathlib import Path

import mixed_peers
from mixed_problems import Problem, Values, load


def run(tuner: str, problem: Problem, objectives: int, seed: int, trials: int) -> dict[str, object]:
    costs = []
    measuring = 0.0

    def measure(values: Values) -> list[float]:
        nonlocal measuring
        began = time.perf_counter()
        costs.append(problem.costs(values))
        measuring += time.perf_counter() - began
        return costs[-1]

    began = time.perf_counter()
    if tuner == "smac":
        mixed_peers.search_smac(problem.dimensions, measure, seed, trials)
    elif tuner.startswith("attune-"):
        mixed_peers.search_attune(tuner.removeprefix("attune-"), problem.dimensions, measure, objectives, seed, trials)
    else:
        mixed_peers.search_optuna(tuner, problem.dimensions, measure, objectives, seed, trials)
    return {"costs": costs[:trials], "seconds": time.perf_counter() - began - measuring}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("tuner", help="smac, tpe, tpe-multivariate, nsga2, or attune-STRATEGY")
    parser.add_argument("problems", nargs="+")
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--trials", type=int, default=200)
    args = parser.parse_args()
    problems = {name: load(name) for name in args.problems}
    for seed in range(1, args.seeds + 1):
        for name, problem in problems.items():
            path = args.folder / name / args.tuner / f"{seed}.json"
            if not path.exists():
                objectives = max(1, name.count(":") - 1)
                result = run(args.tuner, problem, objectives, seed, args.trials)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(json.dumps(result))


if __name__ == "__main__":
    main()
