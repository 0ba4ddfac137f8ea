"""A search whose loop is the caller's."""

import json
import subprocess
import weakref
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

from attune import _binary
from attune._problem import Measurement, Params, Problem, SearchSpace
from attune._result import Outcome, Result
from attune._trial import Failure
from attune._tune import point_from_json


class Tuner:
    """Ask for a point, measure it however you like, and tell the result. The arguments are those of tune.

    A strategy proposes a batch at a time. If you ask for more before you have told all of that, you get
    random points, from which it does not learn. For eight at once, give it the strategy "auto:batch=8".
    """

    def __init__(
        self,
        space: SearchSpace,
        *,
        minimize: str | Sequence[str] = (),
        maximize: bool | str | Sequence[str] = (),
        constraints: str | Sequence[str] = (),
        start: Mapping[str, Any] | None = None,
        strategy: str = "auto",
        seed: int = 1,
    ) -> None:
        self._problem = Problem(None, space, minimize, maximize, constraints=constraints, start=start)
        self._asked: list[tuple[Params, Mapping[str, Any]]] = []
        self._trials: list[Outcome] = []
        self._unread = 1  # The first reply says that the problem is accepted.
        resources = ExitStack()
        self._finalizer = weakref.finalize(self, resources.close)
        self._folder = resources.enter_context(_binary.scratch_folder())
        self._problem.write(self._folder / "problem.toml", {"use": "none"})
        arguments = ["ask", "problem.toml", "--strategy", strategy, "--seed", str(seed)]
        self._process = resources.enter_context(_binary.start(arguments, self._folder, subprocess.PIPE))
        resources.callback(self._process.kill)
        self._receive()

    def close(self) -> None:
        """End the search. Its result stays."""
        self._finalizer()

    def __enter__(self) -> "Tuner":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _receive(self) -> Mapping[str, Any]:
        """Return the reply to the last request. Ctrl-C may have left earlier ones unread."""
        line = ""
        while self._unread > 0 and self._process.stdout:
            line = self._process.stdout.readline()
            self._unread -= 1
        if not line:
            self._process.wait()
            raise _binary.Error(_binary.said(self._folder))
        reply: Mapping[str, Any] = json.loads(line)
        if "error" in reply:
            raise _binary.Error(reply["error"])
        return reply

    def _exchange(self, request: Mapping[str, Any]) -> Mapping[str, Any]:
        if not self._finalizer.alive:
            raise _binary.Error("the tuner is closed")
        print(json.dumps(request), file=self._process.stdin, flush=True)
        self._unread += 1
        return self._receive()

    def ask(self) -> Params:
        """Return a new point. Raise Exhausted once there is none."""
        point = self._exchange({}).get("point")
        if point is None:
            raise Exhausted("every point has been asked for, or the strategy has no more to try")
        params = self._problem.params_of(point_from_json(point))
        self._asked.append((params, point))
        return dict(params)

    def tell(self, params: Params, measurement: Measurement | None) -> None:
        """Give the result of a point that was asked for. None or NaN says that its trial failed."""
        labels = {name: self._problem.to_attune(name, value) for name, value in params.items()}
        place = next((i for i, (_, point) in enumerate(self._asked) if point.get("params", {}) == labels), None)
        if place is None:
            raise ValueError(f"{params} was not asked for, or has been told already")
        own_params, point = self._asked[place]
        outcome = self._outcome(own_params, measurement)
        costs = [o.cost(value) for o, value in zip(self._problem.objectives(), outcome.values, strict=False)]
        del self._asked[place]
        self._trials.append(outcome)
        self._exchange({"point": point, "costs": costs})

    def _outcome(self, params: Params, measurement: Measurement | None) -> Outcome:
        if measurement is None:
            return Outcome(params, {}, (), "it failed")
        try:
            metrics = self._problem.metrics_of(measurement)
        except Failure as failure:
            if failure.cause != "objective":
                raise ValueError(failure.message) from None
            return Outcome(params, {}, (), failure.message)
        names = [objective.expression for objective in self._problem.objectives()]
        if missing := [name for name in names if name not in metrics]:
            raise ValueError(f"the measurement has no metric {missing[0]!r}; it has {', '.join(metrics) or 'none'}")
        return Outcome(params, metrics, tuple(metrics[name] for name in names))

    def result(self) -> Result:
        """Return what has been found so far."""
        objectives = self._problem.objectives()

        def costs(trial: Outcome) -> list[float]:
            return [o.cost(value) for o, value in zip(objectives, trial.values, strict=True)]

        front: list[Outcome] = []
        for trial in sorted((t for t in self._trials if t.values), key=costs):
            if not any(all(a <= b for a, b in zip(costs(p), costs(trial), strict=True)) for p in front):
                front.append(trial)
        if not front:
            raise _binary.Error("no trial has succeeded yet")
        return Result(front[0], front, list(self._trials), objectives)


class Exhausted(_binary.Error):
    """There is no point left to ask for."""
