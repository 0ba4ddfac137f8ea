"""What a search has found."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from attune._problem import Objective, Params

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Outcome:
    """A point with what was measured of it."""

    params: Params
    metrics: Mapping[str, float]
    values: Sequence[float] = ()
    """The value of each objective. There are none after a failure."""
    failure: str | None = None
    traceback: str | None = field(default=None, repr=False)

    @property
    def value(self) -> float:
        """That of the first objective, or NaN."""
        return self.values[0] if self.values else math.nan


@dataclass(frozen=True)
class Result:
    best: Outcome
    """With several objectives, the best in the first. With instances, its figures are means over the held-out ones."""
    front: Sequence[Outcome] = field(repr=False)
    """The points that no other beats in every objective. With one objective, that is the best alone."""
    trials: Sequence[Outcome] = field(repr=False)
    objectives: Sequence[Objective] = field(repr=False)
    hypervolume: float | None = None
    baseline: Outcome | None = field(default=None, repr=False)
    """With instances, the start as it did on the held-out ones."""
    interrupted: bool = False
    summary: str = field(default="", repr=False)
    """What attune run prints."""

    def records(self) -> list[dict[str, Any]]:
        """Return a row for each trial, as pandas.DataFrame takes them. Inactive parameters are left out."""
        return [self._record(number, trial) for number, trial in enumerate(self.trials, 1)]

    def _record(self, number: int, trial: Outcome) -> dict[str, Any]:
        values = {o.expression: value for o, value in zip(self.objectives, trial.values, strict=False)}
        row: dict[str, Any] = {"trial": number, **trial.metrics, **values}
        ending = {"failure": trial.failure, "traceback": trial.traceback}
        taken = {*row, *ending, *(o.expression for o in self.objectives)}
        return row | {f"param.{k}" if k in taken else k: v for k, v in trial.params.items()} | ending

    def plot(self, axes: "Axes | None" = None) -> "Axes":
        """Draw the trials with the best so far or, for several objectives, with the front in the first two."""
        from matplotlib import pyplot  # It takes long to import.

        axes = axes or pyplot.subplots(layout="constrained")[1]
        done = [(number, trial) for number, trial in enumerate(self.trials, 1) if trial.values]
        first = self.objectives[0]
        if len(self.objectives) > 1:
            axes.scatter([t.values[0] for _, t in done], [t.values[1] for _, t in done], 12, "0.7", label="trials")
            axes.scatter([p.values[0] for p in self.front], [p.values[1] for p in self.front], label="front")
            axes.set(xlabel=first.expression, ylabel=self.objectives[1].expression)
        else:
            best: list[float] = []
            for _, trial in done:
                best.append(min([*best[-1:], trial.value], key=first.cost))
            axes.scatter([number for number, _ in done], [t.value for _, t in done], 12, "0.7", label="trials")
            # A race's single runs are of different instances, so the least of them means nothing.
            if "instance" not in done[0][1].params or "instance" in self.best.params:
                axes.step([number for number, _ in done], best, where="post", label="best so far")
            axes.set(xlabel="trial", ylabel=first.expression)
        axes.legend()
        return axes
