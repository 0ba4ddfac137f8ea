"""Tuning a function, and comparing strategies on it."""

import copy
import csv
import inspect
import json
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from attune import _binary
from attune._problem import Measurement, Params, Problem, SearchSpace
from attune._result import Outcome, Result
from attune._session import Session
from attune._space import Point
from attune._strategy import Run


class Strategy(Protocol):
    """Each search gets a copy. If it has the attribute fronts = True, it reads the costs of several objectives."""

    def search(self, run: Run) -> object: ...


AnyStrategy = str | Strategy | type[Strategy] | Callable[[Run], object]
"""A built-in one's name with any options, as in "ga:population=8", or an object, a class or a function."""


def _add_strategy(session: Session, strategy: Any, name: str = "") -> str:
    """Return what the command line calls it."""
    if isinstance(strategy, str):
        return os.path.abspath(strategy) if "/" in strategy else strategy

    def search(run: Run) -> None:
        if inspect.isclass(strategy):
            strategy().search(run)
        elif hasattr(strategy, "search"):
            copy.deepcopy(strategy).search(run)
        else:
            strategy(run)

    built_in = [s["name"] for s in json.loads(_binary.output(["strategies", "--json"], session.folder))["strategies"]]
    name = session.free_name(name or str(getattr(strategy, "__name__", type(strategy).__name__)), taken=built_in)
    session.add_strategy(name, search, getattr(strategy, "fronts", False))
    return name


def point_from_json(point: Mapping[str, Any]) -> Point:
    params = {k: tuple(v) if isinstance(v, list) else v for k, v in point.get("params", {}).items()}
    return Point(params, tuple(point.get("sequence", ())))


def tune(
    function: Callable[[Params], Measurement] | Problem,
    space: SearchSpace | None = None,
    *,
    minimize: str | Sequence[str] = (),
    maximize: bool | str | Sequence[str] = (),
    constraints: str | Sequence[str] = (),
    start: Mapping[str, Any] | None = None,
    budget: int = 100,
    seconds: float | None = None,
    strategy: AnyStrategy = "auto",
    seed: int = 1,
) -> Result:
    """Search for the best point of a function over a space, or of a Problem, which has more settings.

    budget counts distinct points or, with instances, runs. The winner, or each point of a front, is then
    measured once more. An exception or a NaN fails only its trial. Ctrl-C returns the best so far.
    """
    if (
        isinstance(function, Problem) != (space is None)
        or space is None
        and (minimize or maximize or constraints or start)
    ):
        raise TypeError("give either a function with its space and objectives, or a Problem that has them")
    if isinstance(function, Problem):
        problem = function
    else:
        problem = Problem(function, space or {}, minimize, maximize, constraints=constraints, start=start)
    outcomes: dict[Point, Outcome] = {}
    with _binary.scratch_folder() as folder, closing(Session(folder)) as session:
        file = session.add_problem(problem, outcomes)
        arguments = ["run", file, "--json", "-j", "1", "--budget", str(budget), "--seed", str(seed)]
        arguments += ["--strategy", _add_strategy(session, strategy)]
        if seconds is not None:
            arguments += ["--time", f"{seconds:f}s"]
        (target,) = json.loads(session.run(arguments))["targets"]
        if "gave another objective" in _binary.said(folder):
            message = "the function is noisy: its best trial was in part luck, and the result is a new measurement"
            warnings.warn(message, stacklevel=2)
        rows = csv.DictReader(_binary.output(["trials", "1"], folder).splitlines(keepends=True))
        trials = [_scored(problem, outcome, row) for outcome, row in zip(outcomes.values(), rows, strict=False)]
        summary = _binary.output(["show", "1"], folder)
    return replace(_result(problem, target, trials), interrupted=session.interrupted, summary=summary)


def _scored(problem: Problem, outcome: Outcome, row: Mapping[str, str]) -> Outcome:
    """Add what attune made of a trial's metrics. With one evaluator, it records trials in the order of their calls."""
    if row["failure"]:
        return replace(outcome, failure=outcome.failure or row["message"])
    others = [row[f"objective.{o.expression}"] for o in problem.objectives()[1:]]
    return replace(outcome, values=tuple(map(float, [row["objective"], *others])))


def _result(problem: Problem, target: Mapping[str, Any], trials: Sequence[Outcome]) -> Result:
    def outcome(point: Mapping[str, Any], score: Mapping[str, Any]) -> Outcome:
        values = tuple(map(float, score.get("objectives") or [score["objective"]]))
        metrics = {name: float(value) for name, value in score["metrics"].items()}
        return Outcome(problem.params_of(point_from_json(point)), metrics, values)

    front = [outcome(p["point"], p) for p in target.get("front", ())] or [outcome(target["best"], target["best"])]
    baseline = target["baseline"] and replace(outcome({}, target["baseline"]), params=dict(problem.start or {}))
    return Result(front[0], front, trials, problem.objectives(), target.get("hypervolume"), baseline)


@dataclass(frozen=True)
class Comparison:
    """Print it to see the ranking."""

    verdict: str
    text: str = field(repr=False)
    document: Mapping[str, Any] = field(repr=False)
    """What attune compare --json prints."""

    def __str__(self) -> str:
        return self.text

    def ranking(self) -> list[dict[str, Any]]:
        """Return a row for each strategy on each problem, as pandas.DataFrame takes them."""
        return list(self.document["summary"])

    def records(self) -> list[dict[str, Any]]:
        """Return a row for each run, with its score and its curve."""
        return list(self.document["runs"])


def compare(
    *problems: "Problem | str | os.PathLike[str]",
    strategies: Sequence[AnyStrategy] | Mapping[str, AnyStrategy] = (),
    seeds: int = 20,
    budget: int = 100,
    out: "str | os.PathLike[str] | None" = None,
) -> Comparison:
    """Rank strategies on Problems, or on files that attune compare takes. out is a folder for figures and tables.

    The keys of a mapping name strategies of your own. Without any, the built-in ones are compared.
    """
    named = strategies.items() if isinstance(strategies, Mapping) else [("", s) for s in strategies]
    with _binary.scratch_folder() as folder, closing(Session(folder)) as session:
        arguments = ["compare", "--json", "--seeds", str(seeds), "--budget", str(budget)]
        arguments += [session.add_problem(p, {}) if isinstance(p, Problem) else os.path.abspath(p) for p in problems]
        for name, strategy in named:
            arguments += ["--strategies", _add_strategy(session, strategy, name)]
        if out is not None:
            arguments += ["--out", os.path.abspath(out)]
        document = json.loads(session.run(arguments))
        for strategy, fault in document.get("faults", {}).items():
            warnings.warn(f"{strategy} is left out: {fault}", stacklevel=2)
        return Comparison(document["verdict"], _binary.output(["show", "1"], folder), document)
