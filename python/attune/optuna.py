"""Any sampler of Optuna as a strategy."""

import math
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import TrialState, create_trial

from attune import Integer, Param, Permutation, Point, Real, Run, Trial, Value


def _distributions(param: Param) -> dict[str, BaseDistribution]:
    """Listed numbers go by their index, which keeps their order. Each item of a permutation has a key to sort by."""
    key = f"param {param.name}"
    match param.values:
        case Real(least, most, log):
            return {key: FloatDistribution(least, most, log=log)}
        case Integer(low, high, True, 1):
            return {key: IntDistribution(low, high, log=True)}
        case Permutation(items):
            return {f"{key} {item}": FloatDistribution(0, len(items)) for item in items}
        case values if isinstance(values, range | Integer) or all(type(value) in (int, float) for value in values):
            return {key: IntDistribution(0, len(values) - 1)}
    return {key: CategoricalDistribution(range(len(param.values)))}


def _decode(param: Param, values: dict[str, Any]) -> Value:
    key = f"param {param.name}"
    match param.values:
        case Real():
            return float(values[key])
        case Integer(_, _, True, 1):
            return int(values[key])
        case Permutation(items):
            return tuple(sorted(items, key=lambda item: values[f"{key} {item}"]))
    return param.values[int(values[key])]


def _encode(param: Param, value: Any) -> dict[str, Any]:
    key = f"param {param.name}"
    match param.values:
        case Real() | Integer(_, _, True, 1):
            return {key: value}
        case Permutation():
            return {f"{key} {item}": place + 0.5 for place, item in enumerate(value)}
    return {key: param.values.index(value)}


class _Code:
    """Points as Optuna's parameters. Each place of the sequence is one, and may be empty."""

    def __init__(self, run: Run, length: int) -> None:
        self.params = run.space.params
        self.phases = ("", *run.space.phases)
        self.places = [f"phase {i}" for i in range(length)]
        self.distributions = {key: d for p in self.params for key, d in _distributions(p).items()}
        self.distributions |= {place: CategoricalDistribution(self.phases) for place in self.places}

    def decode(self, values: dict[str, Any]) -> Point:
        params = {p.name: _decode(p, values) for p in self.params}
        return Point(params, tuple(str(values[place]) for place in self.places if values[place]))

    def encode(self, point: Point) -> dict[str, Any]:
        """Leave out the parameters that are inactive."""
        values: dict[str, Any] = {}
        for param in self.params:
            if param.name in point.params:
                values |= _encode(param, point.params[param.name])
        phases = [phase for phase in point.sequence if phase in self.phases] + [""] * len(self.places)
        return values | dict(zip(self.places, phases, strict=False))


def search(run: Run, sampler: optuna.samplers.BaseSampler) -> None:
    """Search until the run is over. Seed the sampler from run.random.

    A proposal that is invalid or old moves to a new point nearby, and the sampler learns of that one.
    """
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(sampler=sampler)
    starts = run.evaluate(*run.space.starts)
    active = len(starts[0].active().sequence) if starts else 0
    code = _Code(run, min(run.space.max_length, math.ceil(1.25 * active) or run.space.max_length))

    def add(trial: Trial) -> None:
        params = code.encode(trial.active())
        distributions = {key: code.distributions[key] for key in params}
        study.add_trial(create_trial(params=params, distributions=distributions, value=trial.cost))

    for start in starts:
        add(start)
    while True:
        asked = study.ask(code.distributions)
        wanted = code.decode(asked.params)
        near = run.complete(wanted)
        point = (run.new([near]) or run.new(run.neighbours(near, 20)) or run.draw())[0]
        (trial,) = run.evaluate(point)
        if point == wanted:
            study.tell(asked, trial.cost)
        else:
            study.tell(asked, state=TrialState.FAIL)
            add(trial)
