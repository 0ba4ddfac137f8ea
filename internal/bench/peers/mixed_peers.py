"""Optuna, SMAC3 and attune on the problems of mixed_problems. Each search calls measure once for each trial."""

import logging
import math
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import optuna
from ConfigSpace import Categorical, ConfigurationSpace, Float, InCondition, Integer
from smac import HyperparameterOptimizationFacade, Scenario
from smac.runhistory import TrialValue

import attune
from mixed_problems import Dimension, Values

Measure = Callable[[Values], list[float]]

# SMAC's model takes no infinity. This is above every cost of the problem that has failures.
FAILED = 1e6
# SMAC would begin with a quarter of its budget at random. It gets that of the smallest budget.
SMAC_FIRST_TRIALS = 12


def suggest(trial: optuna.Trial, dimensions: list[Dimension]) -> Values:
    values: dict[str, Any] = {}
    for d in dimensions:
        if d.parent and values.get(d.parent) not in d.under:
            continue
        if d.choices:
            values[d.name] = trial.suggest_categorical(d.name, d.choices)
        elif isinstance(d.low, int):
            values[d.name] = trial.suggest_int(d.name, d.low, int(d.high), log=d.log)
        else:
            values[d.name] = trial.suggest_float(d.name, d.low, d.high, log=d.log)
    return values


def search_optuna(
    sampler: str, dimensions: list[Dimension], measure: Measure, objectives: int, seed: int, trials: int
) -> None:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore")
    samplers = {
        "tpe": optuna.samplers.TPESampler(seed=seed),
        "tpe-multivariate": optuna.samplers.TPESampler(seed=seed, multivariate=True, group=True),
        "nsga2": optuna.samplers.NSGAIISampler(seed=seed),
    }
    study = optuna.create_study(sampler=samplers[sampler], directions=["minimize"] * objectives)
    study.optimize(lambda trial: measure(suggest(trial, dimensions)), n_trials=trials)


def configuration_space(dimensions: list[Dimension], seed: int) -> Any:
    space = ConfigurationSpace(seed=seed)
    for d in dimensions:
        if d.choices:
            space.add(Categorical(d.name, d.choices))
        elif isinstance(d.low, int):
            space.add(Integer(d.name, (d.low, int(d.high)), log=d.log))
        else:
            space.add(Float(d.name, (d.low, d.high), log=d.log))
        if d.parent:
            space.add(InCondition(space[d.name], space[d.parent], list(d.under)))
    return space


def search_smac(dimensions: list[Dimension], measure: Measure, seed: int, trials: int) -> None:
    def cost(config: Any, seed: int = 0) -> float:
        (value,) = measure(dict(config))
        return value if math.isfinite(value) else FAILED

    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        space = configuration_space(dimensions, seed)
        scenario = Scenario(space, deterministic=True, n_trials=trials, seed=seed, output_directory=Path(folder))
        first = HyperparameterOptimizationFacade.get_initial_design(scenario, n_configs=SMAC_FIRST_TRIALS)
        smac = HyperparameterOptimizationFacade(scenario, cost, initial_design=first, logging_level=False)
        # Its own loop would write all its files after each trial.
        for _ in range(trials):
            asked = smac.ask()
            smac.tell(asked, TrialValue(cost(asked.config)), save=False)


def attune_space(dimensions: list[Dimension]) -> attune.SearchSpace:
    space: dict[str, Any] = {}
    for d in dimensions:
        if d.choices:
            space[d.name] = d.choices
        elif isinstance(d.low, int):
            space[d.name] = attune.Integer(d.low, int(d.high), d.log)
        else:
            space[d.name] = attune.Real(d.low, d.high, d.log)
        if d.parent:
            space[d.name] = attune.When(f"{d.parent} in {list(d.under)}", space[d.name])
    return space


def search_attune(
    strategy: str, dimensions: list[Dimension], measure: Measure, objectives: int, seed: int, trials: int
) -> None:
    names = [f"cost{i}" for i in range(objectives)]
    with attune.Tuner(attune_space(dimensions), minimize=names, strategy=strategy, seed=seed) as tuner:
        for _ in range(trials):
            params = tuner.ask()
            tuner.tell(params, measure(params))
