"""One run of the attune program, whose evaluators and strategies live in this process.

attune starts a plugin as a program that says where it listens. Here that program is a
script which names a socket of this process, so that a closure or a notebook's class can serve.
"""

import re
import shlex
import signal
import sys
import traceback
from collections.abc import Callable, Container, Sequence
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass, field, replace
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import grpc

from attune import _binary
from attune import attune_pb2 as wire
from attune._problem import Problem
from attune._result import Outcome
from attune._serve import Methods, handshake, start_server, unary
from attune._space import Point, point_from_wire
from attune._strategy import strategy_methods
from attune._trial import Failure

# The user's own code is not held to a time.
NO_TIMEOUT = "8760h"
_POLL_SECONDS = 0.02


@dataclass
class _Call:
    problem: Problem
    point: Point
    outcomes: dict[Point, Outcome]
    answer: "Future[dict[str, float]]" = field(default_factory=Future)


class Session:
    """Functions are called in the thread that calls run, one at a time, so that Ctrl-C interrupts them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.interrupted = False
        self._servers: list[grpc.Server] = []
        self._calls: SimpleQueue[_Call] = SimpleQueue()
        self._waiting: list[_Call] = []

    def close(self) -> None:
        for call in list(self._waiting):
            call.answer.cancel()
        for server in self._servers:
            server.stop(None).wait()

    def _serve(self, program: str, service: str, methods: Methods) -> None:
        socket = str(self.folder / f"{len(self._servers)}.sock")
        self._servers.append(start_server(service, methods, socket))
        script = self.folder / program
        script.write_text(f'#!/bin/sh\necho {shlex.quote(handshake(socket))}\nread -r end <&"$ATTUNE_LIFELINE"\n')
        script.chmod(0o700)

    def free_name(self, wish: str, suffix: str = "", taken: Container[str] = ()) -> str:
        """Return a name for a new file in the folder, which reports then show."""
        name = re.sub(r"[^\w-]+", "_", wish).strip("_-")[:100] or "unnamed"
        while (self.folder / (name + suffix)).exists() or name.lower() in taken:
            name += "_"
        return name + suffix

    def add_strategy(self, name: str, search: Callable[..., object], fronts: bool) -> None:
        self._serve(name, "Strategy", strategy_methods(search, False, fronts))

    def add_problem(self, problem: Problem, outcomes: dict[Point, Outcome]) -> str:
        """Write the problem's file, and return its name. outcomes gets the first result of each point."""
        setups: list[wire.Setup] = []

        def open_(setup: wire.Setup) -> wire.Empty:
            setups.append(setup)
            return wire.Empty()

        def describe(_: wire.Empty) -> wire.Description:
            target = wire.Target(name=name_of(problem), space=setups[0].space)
            names = problem.metric_names()
            return wire.Description(targets=[target], metrics=names, more_metrics=True, runs=True, only_runs=True)

        def measure(request: wire.Request) -> wire.Metrics:
            call = _Call(problem, point_from_wire(request.point), outcomes)
            self._waiting.append(call)
            self._calls.put(call)
            try:
                return wire.Metrics(values=call.answer.result())
            except CancelledError:
                raise Failure("it was interrupted") from None
            finally:
                self._waiting.remove(call)

        methods = {
            "Knows": unary(wire.Empty, lambda _: wire.Knowledge(all_kinds=True)),
            "Open": unary(wire.Setup, open_),
            "Describe": unary(wire.Empty, describe),
            "Measure": unary(wire.Request, measure),
        }
        program = f"{len(self._servers)}.sh"
        self._serve(program, "Evaluator", methods)
        file = self.free_name(name_of(problem), ".toml")
        problem.write(self.folder / file, {"use": f"./{program}", "timeout": NO_TIMEOUT})
        return file

    def run(self, arguments: Sequence[str]) -> str:
        """Return what attune prints. After one Ctrl-C that is the result so far; a second one is raised."""
        with open(self.folder / "attune.out", "w+", encoding="utf-8") as output:
            process = _binary.start([*arguments, "--strategy-timeout", NO_TIMEOUT], self.folder, output.fileno())
            with process:
                try:
                    while process.poll() is None:
                        self._work(lambda: process.send_signal(signal.SIGINT))
                finally:
                    process.kill()
            if process.returncode != 0 and self.interrupted:
                raise KeyboardInterrupt
            if process.returncode != 0:
                raise _binary.Error(_binary.said(self.folder))
            output.seek(0)
            return output.read()

    def _work(self, interrupt: Callable[[], None]) -> None:
        try:
            self._answer(self._calls.get(timeout=_POLL_SECONDS))
        except Empty:
            pass
        except KeyboardInterrupt:
            if self.interrupted:
                raise
            self.interrupted = True
            interrupt()
            print("attune was interrupted, and returns what it has found so far.", file=sys.stderr)

    def _answer(self, call: _Call) -> None:
        outcome = call.outcomes.get(call.point)
        # attune measures a winner again. After Ctrl-C, nobody wants to wait for that.
        if outcome is None or not self.interrupted:
            outcome, failure = measure(call.problem, call.point)
            call.outcomes.setdefault(call.point, outcome)
        else:
            failure = Failure(outcome.failure) if outcome.failure else None
        if failure:
            call.answer.set_exception(failure)
        else:
            call.answer.set_result(dict(outcome.metrics))


def name_of(problem: Problem) -> str:
    return problem.name or str(getattr(problem.function, "__name__", "function")).strip("<>")


def measure(problem: Problem, point: Point) -> tuple[Outcome, Failure | None]:
    """Call the user's function. Any exception but Ctrl-C fails the trial."""
    if problem.function is None:
        raise TypeError("the problem has no function to call")
    params = problem.params_of(point)
    measurement: Any
    try:
        measurement = problem.function(dict(params))
    except Exception as error:
        # The first frame is this function's.
        below = error.__traceback__ and error.__traceback__.tb_next
        trace = "".join(traceback.format_exception(type(error), error, below))
        failure = error if isinstance(error, Failure) else Failure(f"{type(error).__name__}: {error}"[:1000])
        return Outcome(params, {}, (), failure.message, trace), replace(failure, output=failure.output or trace)
    try:
        return Outcome(params, problem.metrics_of(measurement)), None
    except Failure as failure:
        return Outcome(params, {}, (), failure.message), failure
