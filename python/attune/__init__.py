"""Strategies and evaluators for attune. docs/plugins.md in its checkout is the tutorial."""

from attune._evaluator import Build, Description, Evaluator, Request, Setup, Target, serve_evaluator, serve_function
from attune._space import Level, Param, Point, Space, Value
from attune._strategy import Over, Run, serve_strategy
from attune._trial import Failure, Metrics, SettingError, Trial

__all__ = [
    "Build",
    "Description",
    "Evaluator",
    "Failure",
    "Level",
    "Metrics",
    "Over",
    "Param",
    "Point",
    "Request",
    "Run",
    "SettingError",
    "Setup",
    "Space",
    "Target",
    "Trial",
    "Value",
    "serve_evaluator",
    "serve_function",
    "serve_strategy",
]
