"""Published problems with mixed and conditional spaces, in a form that every tuner can take.

YAHPO Gym's surrogates (Pfisterer and others, 2022) are read from a copy of its data,
in the folder that YAHPO_DATA names.
"""

import json
import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

Values = Mapping[str, Any]


@dataclass(frozen=True)
class Dimension:
    """A choice, or else a range. It is active only while its parent, if it has one, is among under."""

    name: str
    low: float = 0
    high: float = 0
    log: bool = False
    choices: tuple[str, ...] = ()
    parent: str = ""
    under: tuple[str, ...] = ()


@dataclass(frozen=True)
class Problem:
    """Parents come before their children. The costs are to be minimised, and are infinite for a failure."""

    dimensions: list[Dimension]
    costs: Callable[[Values], list[float]]


@dataclass(frozen=True)
class Scenario:
    """The order of a surrogate's inputs and outputs, and the inputs that are fixed at their highest fidelity."""

    numbers: str
    choices: str
    outputs: str
    fixed: Values


RBV2_OUTPUTS = "acc bac auc brier f1 logloss timetrain timepredict memory"
SCENARIOS = {
    "lcbench": Scenario(
        "epoch batch_size learning_rate momentum weight_decay num_layers max_units max_dropout",
        "OpenML_task_id",
        "time val_accuracy val_cross_entropy",
        {"epoch": 52},
    ),
    "rbv2_rpart": Scenario(
        "cp maxdepth minbucket minsplit trainsize repl",
        "task_id num.impute.selected.cpo",
        RBV2_OUTPUTS,
        {"trainsize": 1, "repl": 10},
    ),
    "rbv2_xgboost": Scenario(
        "nrounds eta gamma lambda alpha subsample max_depth min_child_weight colsample_bytree colsample_bylevel "
        "rate_drop skip_drop trainsize repl",
        "task_id booster num.impute.selected.cpo",
        RBV2_OUTPUTS,
        {"trainsize": 1, "repl": 10},
    ),
}


class Surrogate:
    """One scenario of YAHPO Gym, on all of its tasks."""

    def __init__(self, name: str) -> None:
        folder = Path(os.environ["YAHPO_DATA"]) / name
        self.scenario = SCENARIOS[name]
        self.task_key = self.scenario.choices.split()[0]
        self.encoding = json.loads((folder / "encoding.json").read_text())
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.model = onnxruntime.InferenceSession(folder / "model.onnx", options)
        space = json.loads((folder / "config_space.json").read_text())
        conditions = {c["child"]: c for c in space["conditions"]}
        self.dimensions = []
        for given in space["hyperparameters"]:
            if given["name"] == self.task_key:
                self.tasks = given["choices"]
            elif given["name"] not in self.scenario.fixed:
                self.dimensions.append(dimension_of(given, conditions.get(given["name"], {})))

    def measure(self, values: Values, task: str) -> dict[str, float]:
        inputs = {name.replace(".", "_"): value for name, value in {**values, **self.scenario.fixed}.items()}
        inputs[self.task_key] = task
        choices = [self.encoding[name][inputs[name.replace(".", "_")]] for name in self.scenario.choices.split()]
        numbers = [inputs.get(name.replace("lambda", "l2"), 0) for name in self.scenario.numbers.split()]
        feed = {"x_cat": np.array([choices], dtype=np.int32), "x_cont": np.array([numbers], dtype=np.float32)}
        return dict(zip(self.scenario.outputs.split(), self.model.run(None, feed)[0][0].tolist(), strict=False))


def dimension_of(given: Values, condition: Values) -> Dimension:
    name = given["name"].replace(".", "_").replace("lambda", "l2")
    under = tuple(condition.get("values", [condition.get("value")])) if condition else ()
    low, high = given.get("lower", 0), given.get("upper", 0)
    choices = tuple(given.get("choices", ()))
    return Dimension(name, low, high, given.get("log", False), choices, condition.get("parent", ""), under)


def yahpo(scenario: str, task: str, *outputs: str) -> Problem:
    surrogate = Surrogate(scenario)

    def costs(values: Values) -> list[float]:
        measured = surrogate.measure(values, task)
        return [-measured[name] if "acc" in name else measured[name] for name in outputs]

    return Problem(surrogate.dimensions, costs)


def choice(name: str, count: int, parent: str = "", under: str = "") -> Dimension:
    return Dimension(name, choices=tuple(f"c{i}" for i in range(count)), parent=parent, under=(under,))


def jenatton() -> Problem:
    """The small tree of Jenatton and others, 2017."""
    dimensions = [choice("x1", 2), choice("x2", 2, "x1", "c0"), choice("x3", 2, "x1", "c1")]
    leaves = {"x4": ("x2", "c0"), "x5": ("x2", "c1"), "x6": ("x3", "c0"), "x7": ("x3", "c1")}
    dimensions += [Dimension(name, -1.0, 1.0, parent=parent, under=(side,)) for name, (parent, side) in leaves.items()]
    dimensions += [Dimension(f"r{8 + i}", 0.0, 1.0, parent="x1", under=(f"c{i}",)) for i in range(2)]

    def costs(v: Values) -> list[float]:
        leaf = sum(v[name] ** 2 + 0.1 * (i + 1) for i, name in enumerate(leaves) if name in v)
        return [leaf + v.get("r8", 0) + v.get("r9", 0)]

    return Problem(dimensions, costs)


def func3c() -> Problem:
    """Func-3C of Ru and others, 2020."""

    def costs(v: Values) -> list[float]:
        x, y = 2 * v["x"], 2 * v["y"]
        rosenbrock = (100 * (y - x * x) ** 2 + (x - 1) ** 2) / 300
        camel = ((4 - 2.1 * x * x + x**4 / 3) * x * x + x * y + (4 * y * y - 4) * y * y) / 10
        beale = ((1.5 - x + x * y) ** 2 + (2.25 - x + x * y * y) ** 2 + (2.625 - x + x * y**3) ** 2) / 50
        terms = {
            "a": [rosenbrock, camel, beale],
            "b": [rosenbrock, camel, beale, beale, beale],
            "c": [5 * camel, 2 * rosenbrock, 2 * beale, 3 * beale],
        }
        return [sum(options[int(v[name][1:])] for name, options in terms.items())]

    reals = [Dimension("x", -1.0, 1.0), Dimension("y", -1.0, 1.0)]
    return Problem([choice("a", 3), choice("b", 5), choice("c", 4), *reals], costs)


def ackley5c() -> Problem:
    """Ackley-5C of Ru and others, 2020."""

    def costs(v: Values) -> list[float]:
        z = np.array([v["x"], *(int(v[name][1:]) / 8 - 1 for name in "abcde")])
        bowl = 20 * np.exp(-0.2 * np.sqrt(np.mean(z * z)))
        return [float(20 + math.e - bowl - np.exp(np.mean(np.cos(2 * np.pi * z))))]

    return Problem([*(choice(name, 17) for name in "abcde"), Dimension("x", -1.0, 1.0)], costs)


def vessel() -> Problem:
    """The pressure vessel of Sandgren, 1990. A design that breaks a rule is a trial that fails."""

    def costs(v: Values) -> list[float]:
        shell, head, r, length = v["shell"] / 16, v["head"] / 16, v["radius"], v["length"]
        volume = math.pi * r * r * (length + 4 * r / 3)
        if shell < 0.0193 * r or head < 0.00954 * r or volume < 1_296_000:
            return [math.inf]
        return [0.6224 * shell * r * length + 1.7781 * head * r * r + shell * shell * (3.1661 * length + 19.84 * r)]

    sizes = [Dimension("radius", 10.0, 200.0), Dimension("length", 10.0, 200.0)]
    return Problem([Dimension("shell", 1, 99), Dimension("head", 1, 99), *sizes], costs)


def load(name: str) -> Problem:
    """Take a function's name, or SCENARIO:TASK:OUTPUT:OUTPUT."""
    functions = {f.__name__: f for f in (jenatton, func3c, ackley5c, vessel)}
    return functions[name]() if name in functions else yahpo(*name.split(":"))
