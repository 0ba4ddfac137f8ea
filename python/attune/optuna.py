"""Any sampler of Optuna as a strategy."""

import math

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution
from optuna.trial import TrialState, create_trial

from attune import Param, Point, Run, Trial


def _distribution(param: Param) -> BaseDistribution:
    """Numbers go by their index, which keeps their order."""
    if isinstance(param.values, range) or all(isinstance(value, int) for value in param.values):
        return IntDistribution(0, len(param.values) - 1)
    return CategoricalDistribution(range(len(param.values)))


class _Code:
    """Points as Optuna's parameters. Each place of the sequence is one, and may be empty."""

    def __init__(self, run: Run, length: int) -> None:
        self.params = run.space.params
        self.phases = ("", *run.space.phases)
        self.places = [f"phase {i}" for i in range(length)]
        self.distributions = {f"param {p.name}": _distribution(p) for p in self.params}
        self.distributions |= {place: CategoricalDistribution(self.phases) for place in self.places}

    def decode(self, values: dict[str, int | str]) -> Point:
        params = {p.name: p.values[int(values[f"param {p.name}"])] for p in self.params}
        return Point(params, tuple(str(values[place]) for place in self.places if values[place]))

    def encode(self, point: Point) -> dict[str, int | str]:
        values: dict[str, int | str] = {f"param {p.name}": p.values.index(point.params[p.name]) for p in self.params}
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
        study.add_trial(create_trial(params=params, distributions=code.distributions, value=trial.cost))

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
