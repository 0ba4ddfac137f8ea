"""A strategy's view of a search. The host answers every question about the space."""

import inspect
import json
import math
import random
import threading
from collections.abc import Callable, Iterator, Sequence
from queue import SimpleQueue
from typing import Any, NoReturn

import grpc

from attune import attune_pb2 as wire
from attune._serve import Methods, abort, serve, unary
from attune._space import Level, Point, point_from_wire, point_to_wire, space_from_wire
from attune._trial import SettingError, Trial, trial_from_wire

_PAGE = 1000


class Over(BaseException):
    """The run is over. A strategy lets it pass, and `except Exception` does not catch it."""


def _points(*points: Point) -> wire.Points:
    return wire.Points(points=map(point_to_wire, points))


class Run:
    """One search. Every point that it returns is valid."""

    def __init__(self, ask: Callable[[wire.Question], wire.Answer], targets: Sequence[str]) -> None:
        self._exchange = ask
        self.targets = tuple(targets)
        run = self._ask(run=wire.Empty()).runs[0]
        self.space = space_from_wire(run.space)
        self.levels = tuple(Level(level.name, self.space.params[level.first : level.end]) for level in run.levels)
        self.start = point_from_wire(run.start)
        """The first of the space's starts or, without any, its middle."""
        self.group = run.group or None
        """The problem's group of the first target."""
        self.size = run.size
        """The number of points, or an upper bound."""
        self.baseline = None if math.isnan(run.baseline) else run.baseline
        """The baseline's cost."""
        self.objectives = run.objectives or 1
        """Their number. It is more than 1 only for a strategy that is served with fronts."""
        self.random = random.Random(run.seed << 64 | run.targets_seed)
        """The only source of chance that a strategy may use."""

    def _ask(self, **about: Any) -> wire.Answer:
        answer = self._exchange(wire.Question(targets=self.targets, **about))
        self.remaining = answer.remaining
        """The number of new points that the budget still allows."""
        if answer.over:
            raise Over(answer.over)
        return answer

    def _get(self, **about: Any) -> list[Point]:
        return [point_from_wire(point) for point in self._ask(**about).points]

    def evaluate(self, *points: Point) -> list[Trial]:
        """Return the trials of points, which are worked on at once. An old point is free."""
        proposed = _points(*points)
        return list(map(trial_from_wire, self._ask(evaluate=proposed).trials, proposed.points))

    def estimate(self, *nodes: Point) -> list[float] | None:
        """Return the best cost that the evaluator's model expects below each node, if it has one."""
        return list(self._ask(estimate=_points(*nodes)).costs) or None

    def sample(self, count: int = 1) -> list[Point]:
        """Return random points, tried or not."""
        return self._get(sample=count)

    def draw(self, count: int = 1) -> list[Point]:
        """Return random points that are neither tried nor pruned. If none is left, the run is over."""
        points = self._get(draw=count)
        if count > 0 and not points:
            raise Over("every point is tried or pruned")
        return points

    def untried(self, limit: int) -> list[Point]:
        """Return the first points, in the order of the tree, that are neither tried nor pruned."""
        return self._get(untried=limit)

    def children(self, node: Point) -> Iterator[Point]:
        """Yield each way to decide the node's next level or, after the parameters, to add a phase."""
        skip = 0
        while page := self._get(children=wire.Children(node=point_to_wire(node), skip=skip, limit=_PAGE)):
            yield from page
            skip += len(page)

    def complete(self, node: Point, like: Point | None = None) -> Point:
        """Return the valid point nearest to a node, which may break constraints. Open values come from like."""
        return self._get(complete=_points(node, like or self.start))[0]

    def neighbours(self, point: Point, limit: int = 100, level: Level | None = None) -> list[Point]:
        """Return points that are one move away, in random order."""
        name = level.name if level else ""
        return self._get(neighbours=wire.Neighbours(point=point_to_wire(point), limit=limit, level=name))

    def mutate(self, point: Point, rate: float) -> Point:
        """Change each parameter and each phase with the given probability."""
        return self._get(mutate=wire.Mutation(point=point_to_wire(point), rate=rate))[0]

    def cross(self, a: Point, b: Point) -> Point:
        """Take each parameter from either, and half of the sequence from each."""
        return self._get(cross=_points(a, b))[0]

    def valid(self, point: Point) -> bool:
        return not self._ask(status=_points(point)).statuses[0].invalid

    def pruned(self, node: Point) -> bool:
        """Say whether a node is at or past a limit that a trial has met."""
        return self._ask(status=_points(node)).statuses[0].pruned

    def new(self, points: Sequence[Point]) -> list[Point]:
        """Return those of the points that are valid, and neither tried nor pruned, each once."""
        statuses = self._ask(status=_points(*points)).statuses
        kept = (p for p, s in zip(points, statuses, strict=True) if not (s.invalid or s.tried or s.pruned))
        return list(dict.fromkeys(kept))

    def over(self, *targets: str) -> "Run":
        """Return the run over some targets of a joint search. Its cost is their mean, relative to their baselines."""
        return Run(self._exchange, targets)

    def share(self, point: Point, group: str | None = None) -> None:
        """Offer a point for all of this run's targets: as that of a group, or of everything."""
        self._ask(share=wire.Share(group=group or "", point=point_to_wire(point)))


def _check_options(search: Callable[..., object], options: dict[str, object]) -> dict[str, object]:
    parameters = list(inspect.signature(search).parameters.values())[1:]
    named = {p.name: p.default for p in parameters if p.kind != p.VAR_KEYWORD}
    for key, value in options.items():
        if key not in named and len(named) == len(parameters):
            raise SettingError(key, f"unknown key (valid: {', '.join(named) or 'none'})")
        kind = type(named.get(key))
        if kind in (bool, int, float, str) and type(value) is not kind and (kind, type(value)) != (float, int):
            raise SettingError(key, f"must be of the same type as {json.dumps(named[key])}, not {json.dumps(value)}")
    return options


def serve_strategy(search: Callable[..., object], *, joint: bool = False, fronts: bool = False) -> NoReturn:
    """Answer the host until it is done. Print nothing to standard output before this.

    search takes a Run, then its options as keyword arguments with defaults. It is called for each
    target and seed, in several threads at once, or with joint for all targets together. With fronts it
    reads the costs of several objectives itself, and otherwise it is given weighted sums of them.
    """
    serve("Strategy", strategy_methods(search, joint, fronts))


def strategy_methods(search: Callable[..., object], joint: bool, fronts: bool) -> Methods:
    options: dict[str, object] = {}

    def open_(request: wire.Options) -> wire.Manifest:
        options.update(_check_options(search, json.loads(request.values)))
        return wire.Manifest(joint=joint, fronts=fronts, knows=wire.Knowledge(all_kinds=True))

    def converse(answers: Iterator[wire.Answer], context: grpc.ServicerContext) -> Iterator[wire.Question]:
        # gRPC wants a generator, and a strategy wants to call; so the strategy gets a thread.
        questions: SimpleQueue[wire.Question | BaseException] = SimpleQueue()
        targets = [target for run in next(answers).runs for target in run.targets]

        def ask(question: wire.Question) -> wire.Answer:
            questions.put(question)
            try:
                return next(answers)
            except (StopIteration, grpc.RpcError):
                raise Over("the host has ended the search") from None

        def work() -> None:
            try:
                search(Run(ask, targets), **options)
                questions.put(Over())
            except BaseException as error:
                questions.put(error)

        threading.Thread(target=work, daemon=True).start()
        while isinstance(question := questions.get(), wire.Question):
            yield question
        if not isinstance(question, Over):
            abort(context, question)

    stream = grpc.stream_stream_rpc_method_handler(converse, wire.Answer.FromString, wire.Question.SerializeToString)
    return {"Open": unary(wire.Options, open_), "Search": stream}
