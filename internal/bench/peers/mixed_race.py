"""Compare racing with running every instance, on the tasks of YAHPO Gym's scenarios.

    mixed_race.py SEEDS SCENARIO:ACCURACY...

Each search has the first 40 tasks, of which every fourth is held out. Without a race it gets the runs for 100 points.
"""

import statistics
import sys

import attune
from mixed_peers import attune_space
from mixed_problems import Surrogate

TASKS, POINTS = 40, 100


def compare(scenario: str, accuracy: str, seeds: int) -> None:
    surrogate = Surrogate(scenario)
    tasks = surrogate.tasks[:TASKS]
    training = [task for i, task in enumerate(tasks) if i % 4 != 3]
    runs = POINTS * len(training)

    def measure(params: attune.Params) -> float:
        return surrogate.measure(params, params["instance"])[accuracy]

    cells = []
    for race, budget in ((False, runs), (True, runs // 3)):
        problem = attune.Problem(measure, attune_space(surrogate.dimensions), maximize=True, instances=tasks, race=race)
        winners = [attune.tune(problem, budget=budget, seed=seed).best for seed in range(1, seeds + 1)]
        trained = [statistics.mean(measure(w.params | {"instance": task}) for task in training) for w in winners]
        cells.append(f"{budget} | {statistics.median(trained):.4g} | {statistics.median(w.value for w in winners):.4g}")
    print(f"| {scenario} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    for name in sys.argv[2:]:
        scenario, accuracy = name.split(":")
        compare(scenario, accuracy, int(sys.argv[1]))
