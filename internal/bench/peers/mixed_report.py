"""Print, as a table, how attune's runs in a folder of mixed.py compare with those of its peers.

mixed_report.py FOLDER PROBLEM...
"""

import json
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

BUDGETS = (50, 100, 200)
OURS = "attune-auto"
Array = NDArray[np.float64]


def read(folder: Path) -> tuple[Array, float]:
    """Return the costs by run, trial and objective, and the median milliseconds for a trial."""
    runs = [json.loads(path.read_text()) for path in sorted(folder.glob("*.json"))]
    milliseconds = [1000 * run["seconds"] / len(run["costs"]) for run in runs]
    return np.array([run["costs"] for run in runs]), float(np.median(milliseconds))


def report_one_objective(folder: Path) -> int:
    """Return at how many budgets attune's median is as good as every peer's."""
    runs = {tuner: read(folder / tuner) for tuner in (OURS, "tpe", "tpe-multivariate", "smac")}
    cells, wins = [], 0
    for budget in BUDGETS:
        median = {tuner: np.median(costs[:, :budget, 0].min(axis=1)) for tuner, (costs, _) in runs.items()}
        tpe = min(median["tpe"], median["tpe-multivariate"])
        won = median[OURS] <= min(tpe, median["smac"])
        wins += int(won)
        ours = f"**{median[OURS]:.5g}**" if won else f"{median[OURS]:.5g}"
        cells.append(f"{ours}, {tpe:.5g}, {median['smac']:.5g}")
    times = ", ".join(f"{milliseconds:.1f}" for _, milliseconds in runs.values())
    seeds = min(len(costs) for costs, _ in runs.values())
    print(f"| {folder.name} | {' | '.join(cells)} | {times} | {seeds} |")
    return wins


def hypervolume(costs: Array, reference: Array) -> float:
    volume, top = 0.0, reference[1]
    for x, y in sorted(map(tuple, costs)):
        if x < reference[0] and y < top:
            volume += (reference[0] - x) * (top - y)
            top = y
    return volume


def report_front(folder: Path) -> None:
    """The reference point is the median of each objective over NSGA-II's first generation, which is random."""
    ours, _ = read(folder / OURS)
    theirs, _ = read(folder / "nsga2")
    reference = np.median(theirs[:, :50].reshape(-1, 2), axis=0)

    def median_volume(runs: Array, trials: int) -> float:
        return float(np.median([hypervolume(run[:trials], reference) for run in runs]))

    goal = median_volume(theirs, theirs.shape[1])
    reached = next((n for n in range(1, ours.shape[1] + 1) if median_volume(ours, n) >= goal), None)
    print(f"| {folder.name} | {theirs.shape[1]} | {reached or 'not reached'} |")


def main() -> None:
    folders = [Path(sys.argv[1]) / name for name in sys.argv[2:]]
    if (folders[0] / "nsga2").exists():
        for folder in folders:
            report_front(folder)
        return
    wins = sum(report_one_objective(folder) for folder in folders)
    print(f"As good as every peer in {wins} of {len(folders) * len(BUDGETS)} cases.")


if __name__ == "__main__":
    main()
