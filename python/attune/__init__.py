"""Tune Python functions with attune, and write its strategies and evaluators.

docs/python.md in its checkout is the manual of the former, and docs/plugins.md that of the latter.
"""

from attune._binary import Error
from attune._evaluator import Build, Description, Evaluator, Request, Setup, Target, serve_evaluator, serve_function
from attune._kinds import Integer, Permutation, Real, When
from attune._problem import Measurement, Params, Problem, SearchSpace
from attune._result import Outcome, Result
from attune._space import Level, Param, Point, Space, Value
from attune._strategy import Over, Run, serve_strategy
from attune._trial import Failure, Metrics, SettingError, Trial
from attune._tune import Comparison, Strategy, compare, tune
from attune._tuner import Exhausted, Tuner

__all__ = [
    "Build",
    "Comparison",
    "Description",
    "Error",
    "Evaluator",
    "Exhausted",
    "Failure",
    "Integer",
    "Level",
    "Measurement",
    "Metrics",
    "Outcome",
    "Over",
    "Param",
    "Params",
    "Permutation",
    "Point",
    "Problem",
    "Real",
    "Request",
    "Result",
    "Run",
    "SearchSpace",
    "SettingError",
    "Setup",
    "Space",
    "Strategy",
    "Target",
    "Trial",
    "Tuner",
    "Value",
    "When",
    "compare",
    "serve_evaluator",
    "serve_function",
    "serve_strategy",
    "tune",
]
