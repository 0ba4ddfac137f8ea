"""Evaluators: a function that measures, or a class that also builds."""

import json
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from pathlib import Path
from typing import Any, NoReturn

from attune import attune_pb2 as wire
from attune._serve import serve, unary
from attune._space import Point, Space, point_from_wire, space_from_wire, space_to_wire
from attune._trial import HASH_SIZE, Metrics, SettingError


def _hash(content: bytes | str | None) -> bytes:
    if content is None:
        return b""
    return blake2b(content.encode() if isinstance(content, str) else content, digest_size=HASH_SIZE).digest()


@dataclass(frozen=True)
class Setup:
    """What the problem file says. The evaluator runs in that file's folder."""

    settings: Mapping[str, Any]
    """The [evaluator] table."""
    space: Space
    """[space] and the [[param]] tables."""
    scratch: Path
    """A folder that the run's evaluators share, and that is removed after it."""
    targets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The settings of each [[target]], by name. If there are any, describe exactly those."""


@dataclass(frozen=True)
class Target:
    name: str
    space: Space
    baseline: Metrics | None = None
    fingerprint: bytes | str = ""
    """All that can change a result, other than the point, the settings, the environment and files that are read."""
    runs_baseline: bool = False
    """The baseline's metrics come from build and measure, as a timed objective needs."""
    goal: Metrics | None = None
    """A search ends with the first trial that is as good as this."""


@dataclass(frozen=True)
class Description:
    targets: Sequence[Target]
    metrics: Sequence[str] | None = None
    """What an objective may use; None allows any."""
    timed: Sequence[str] = ()
    """The metrics that differ from run to run."""
    tools: str = ""
    serial: bool = False
    """Two evaluators would get in each other's way."""
    files: Sequence[str] = ()
    """What a worker on another machine needs copies of, beside the plugin and its inputs."""
    versions: Mapping[str, str] = field(default_factory=dict)
    """The tools that such a worker must have, by name. With none, it must come to the same fingerprints."""


@dataclass(frozen=True)
class Request:
    target: str
    point: Point
    baseline: bool
    """The baseline is wanted, and the point is empty."""
    fresh: bool
    """Nothing that is remembered from other requests may be used."""


@dataclass(frozen=True)
class Build:
    """Each field lets the cache save more. States and code may be given whole; they are hashed here."""

    metrics: Metrics = field(default_factory=dict)
    trace: Sequence[bytes | str] = ()
    """The state before the sequence, and after each phase: all that a later phase can see."""
    code: bytes | str | None = None
    canonical: bytes | str | None = None
    """The code up to differences that no measurement shows."""


class Evaluator(ABC):
    """Override what you have. Each process gets one call at a time. Raise Failure to fail a trial."""

    @abstractmethod
    def describe(self) -> Description: ...

    def build(self, request: Request) -> Build:
        return Build()

    def measure(self, request: Request) -> Metrics:
        """Run the code of a point that builds. Another process may have built it."""
        return {}

    def estimate(self, node: Request) -> Metrics:
        """Return the best metrics to be expected at or below a node of the tree."""
        raise NotImplementedError


def _describe(evaluator: Evaluator) -> wire.Description:
    d = evaluator.describe()
    targets = [
        wire.Target(
            name=t.name,
            space=space_to_wire(t.space),
            baseline=None if t.baseline is None else wire.Metrics(values=t.baseline),
            fingerprint=_hash(t.fingerprint),
            runs_baseline=t.runs_baseline,
            goal=None if t.goal is None else wire.Metrics(values=t.goal),
        )
        for t in d.targets
    ]
    return wire.Description(
        targets=targets,
        metrics=d.metrics,
        more_metrics=d.metrics is None,
        timed=d.timed,
        tools=d.tools,
        serial=d.serial,
        files=d.files,
        versions=d.versions,
        runs=type(evaluator).measure is not Evaluator.measure,
        only_runs=type(evaluator).build is Evaluator.build,
        estimates=type(evaluator).estimate is not Evaluator.estimate,
    )


def _request(r: wire.Request) -> Request:
    return Request(r.target, point_from_wire(r.point), r.baseline, r.fresh)


def serve_evaluator(create: Callable[[Setup], Evaluator]) -> NoReturn:
    """Answer the host until it is done. Print nothing to standard output before this."""
    opened: list[Evaluator] = []

    def open_(s: wire.Setup) -> wire.Empty:
        targets = {t.name: json.loads(t.settings) for t in s.targets}
        opened.append(create(Setup(json.loads(s.settings), space_from_wire(s.space), Path(s.scratch), targets)))
        return wire.Empty()

    def build(r: wire.Request) -> wire.Built:
        b = opened[0].build(_request(r))
        trace = b"".join(map(_hash, b.trace))
        return wire.Built(metrics=b.metrics, trace=trace, code=_hash(b.code), canonical=_hash(b.canonical))

    serve(
        "Evaluator",
        {
            "Knows": unary(wire.Empty, lambda _: wire.Knowledge(all_kinds=True)),
            "Open": unary(wire.Setup, open_),
            "Describe": unary(wire.Empty, lambda _: _describe(opened[0])),
            "Build": unary(wire.Request, build),
            "Measure": unary(wire.Request, lambda r: wire.Metrics(values=opened[0].measure(_request(r)))),
            "Estimate": unary(wire.Request, lambda r: wire.Metrics(values=opened[0].estimate(_request(r)))),
        },
    )


def serve_function(measure: Callable[[Setup, Point], Metrics | float]) -> NoReturn:
    """Serve an evaluator that only measures. One number is the metric "value".

    Its space is the problem file's, and the setting timed lists its noisy metrics.
    """

    class Function(Evaluator):
        def __init__(self, setup: Setup) -> None:
            self.setup = setup

        def describe(self) -> Description:
            timed = self.setup.settings.get("timed", [])
            if not isinstance(timed, list):
                raise SettingError("evaluator.timed", 'must be a list of metrics, such as ["ms"]')
            names = self.setup.targets or [Path(sys.argv[0]).name]
            return Description([Target(name, self.setup.space) for name in names], timed=timed)

        def measure(self, request: Request) -> Metrics:
            settings = self.setup.targets.get(request.target, self.setup.settings)
            result = measure(replace(self.setup, settings=settings), request.point)
            return result if isinstance(result, Mapping) else {"value": result}

    serve_evaluator(Function)
