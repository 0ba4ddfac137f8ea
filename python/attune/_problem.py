"""A tuning problem in Python's terms, and its translation into a problem file."""

import json
import math
import numbers
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import index
from pathlib import Path
from typing import Any

from attune._kinds import Integer, Permutation, Real, When
from attune._space import Point
from attune._trial import Failure

Params = dict[str, Any]
"""A value for each active parameter. With phases it has "sequence" too, and with instances "instance"."""

Measurement = float | Sequence[float] | Mapping[str, float]
"""One number, a number for each objective, or metrics by name."""

SearchSpace = Mapping[str, Sequence[Any] | When]
"""The values of each parameter: a list, a range, an Integer, a Real or a Permutation, or a When of one."""


@dataclass(frozen=True)
class Objective:
    expression: str
    maximize: bool

    def cost(self, value: float) -> float:
        return -value if self.maximize else value


def _listed(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _label(value: object) -> int | float | bool | str:
    """Return what stands for a listed value in attune, which knows only numbers, booleans and text."""
    if getattr(value, "ndim", None) == 0 and hasattr(value, "item"):
        value = value.item()  # It is one of NumPy's.
    if isinstance(value, bool | str):
        return value
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real) and math.isfinite(value):
        return float(value)
    return str(getattr(value, "__name__", value))


def _labels(values: Iterable[Any]) -> list[Any]:
    """Number the objects that have one name, as lambdas do."""
    labels: list[Any] = []
    for place, value in enumerate(values, 1):
        label = _label(value)
        labels.append(f"{label} {place}" if label in labels and not isinstance(value, str | numbers.Real) else label)
    return labels


def _toml(value: object) -> str:
    """Write a value on one line. TOML spells all but tables as JSON does."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


@dataclass(frozen=True)
class Problem:
    """A function to tune. It takes Params, and returns a Measurement.

    minimize and maximize name metrics, or are expressions over them. If the function returns one number, leave
    them out, or set maximize to True. If it returns several, they are those to minimize, then those to maximize.
    """

    function: Callable[[Params], Measurement] | None
    space: SearchSpace
    minimize: str | Sequence[str] = ()
    maximize: bool | str | Sequence[str] = ()
    require: str = ""
    """A condition over the metrics. A trial that does not meet it fails."""
    constraints: str | Sequence[str] = ()
    """Conditions over the parameters, such as "a * b <= 64"."""
    start: Mapping[str, Any] | None = None
    """The first point. With instances, the gain is reported against it."""
    phases: Sequence[str] = ()
    max_length: int = 0
    instances: Sequence[Any] = ()
    held_out: Sequence[Any] | None = None
    """The instances that only judge the winner. By default they are every fourth."""
    race: bool = True
    name: str = ""

    def objectives(self) -> list[Objective]:
        maximize = ["value"] if self.maximize is True else _listed(self.maximize or ())
        listed = [Objective(name, False) for name in _listed(self.minimize)]
        return listed + [Objective(name, True) for name in maximize] or [Objective("value", False)]

    def _values(self, name: str) -> Sequence[Any]:
        if name == "instance" and len(self.instances) > 0:
            return [*self.instances, *self._only_held_out()]
        given = self.space[name]
        return given.values if isinstance(given, When) else given

    def _only_held_out(self) -> list[Any]:
        listed = _labels(self.instances)
        return [i for i in (() if self.held_out is None else self.held_out) if _label(i) not in listed]

    def to_attune(self, name: str, value: Any) -> Any:
        match self._values(name) if name in self.space or name == "instance" else range(0):
            case Permutation():
                return [str(_label(item)) for item in value]
            case Real() | Integer() | range():
                return _label(value)
            case values:
                same = (label for own, label in zip(values, _labels(values), strict=True) if own is value)
                return next(same, _label(value))

    def metric_names(self) -> list[str]:
        """Return the objectives that are names, such as val-loss, and no expressions, such as a - b."""
        return [o.expression for o in self.objectives() if not re.search(r" [-/] |[*+(?<>]|^-", o.expression)]

    def params_of(self, point: Point) -> Params:
        """Return a point with the user's own objects, in the order of the space."""
        names = [name for name in dict.fromkeys([*self.space, "instance"]) if name in point.params]
        params = {name: self._from_attune(name, point.params[name]) for name in names}
        return params | {"sequence": tuple(point.sequence)} if self.phases else params

    def _from_attune(self, name: str, value: Any) -> Any:
        match self._values(name):
            case Permutation(items):
                by_label = {str(_label(item)): item for item in items}
                return tuple(by_label[label] for label in value)
            case Real() | Integer() | range():
                return value
            case values:
                labels = [(type(label), label) for label in _labels(values)]
                return list(values)[labels.index((type(value), value))]

    def metrics_of(self, measurement: Any) -> dict[str, float]:
        """Raise Failure for what is no Measurement."""
        names = [objective.expression for objective in self.objectives()]
        try:
            if isinstance(measurement, Mapping):
                metrics = {
                    str(k): float(v) for k, v in measurement.items() if isinstance(v, numbers.Real) or k in names
                }
            elif isinstance(measurement, Iterable) and getattr(measurement, "ndim", 1) > 0:
                metrics = dict(zip(names, map(float, measurement), strict=True))
            else:
                metrics = dict(zip(names, [float(measurement)], strict=True))
        except (TypeError, ValueError):
            wanted = f"a number for each of {', '.join(names)}, or a dict of metrics"
            raise Failure(f"the function returned {measurement!r:.80}; it must return {wanted}", "output") from None
        for name in names:
            if not math.isfinite(metrics.get(name, 0)):
                raise Failure(f"{name} is {metrics[name]}", "objective")
        # JSON has no place for the others, and an expression that needs one fails without it.
        return {name: value for name, value in metrics.items() if math.isfinite(value)}

    def write(self, path: Path, evaluator: Mapping[str, str]) -> None:
        objectives = self.objectives()
        space: dict[str, Any] = {"constraints": _listed(self.constraints)}
        document: dict[str, Any] = {
            "evaluator": evaluator,
            "objective": {
                "minimize": [o.expression for o in objectives if not o.maximize],
                "maximize": [o.expression for o in objectives if o.maximize],
                "require": self.require,
            },
            "space": space,
            "param": [self._param_table(name) for name in self.space],
        }
        if self.start:
            space["starts"] = [{name: self.to_attune(name, value) for name, value in self.start.items()}]
        if self.phases:
            space |= {"phases": list(self.phases), "max_length": self.max_length or len(self.phases)}
        if len(self.instances) > 0:
            document["instances"] = {"names": _labels(self.instances), "race": self.race}
            if self.held_out is not None:
                document["instances"]["held_out"] = [self.to_attune("instance", i) for i in self.held_out]
        path.write_text("".join(f"{key} = {_toml(table)}\n" for key, table in document.items()), encoding="utf-8")

    def _param_table(self, name: str) -> dict[str, Any]:
        given = self.space[name]
        table: dict[str, Any] = {"name": name, "when": given.condition if isinstance(given, When) else ""}
        match self._values(name):
            case Real(least, most, log):
                return table | {"min": float(least), "max": float(most), "scale": "log" if log else "linear"}
            case Integer(low, high, log, step):
                return table | {
                    "min": index(low),
                    "max": index(high),
                    "step": step,
                    "scale": "log" if log else "linear",
                }
            case range() as span if span:
                ends = sorted([span[0], span[-1]])
                return table | {"min": ends[0], "max": ends[1], "step": abs(span.step)}
            case Permutation(items):
                return table | {"permutation": [str(_label(item)) for item in items]}
            case values if isinstance(values, str | set) or not isinstance(values, Iterable):
                raise TypeError(f"the values of {name} must be a list, a range, an Integer, a Real or a Permutation")
            case values:
                return table | {"values": _labels(values)}
