"""What comes of a point."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from attune import attune_pb2 as wire
from attune._space import Point, point_from_wire

Metrics = Mapping[str, float]

HASH_SIZE = 16


@dataclass
class Failure(Exception):
    """The fault of one point. An evaluator raises it to fail a trial; any other exception ends the run."""

    message: str
    cause: str = "run"
    command: Sequence[str] = ()
    """Reproduces the failure."""
    output: str = ""
    limit: Sequence[str] = ()
    """The parameters that are too large together. Points that are no lower in any of them are pruned."""


@dataclass
class SettingError(Exception):
    """A mistake in a problem file or an option, by its key, such as "evaluator.source"."""

    key: str
    message: str


@dataclass(frozen=True)
class Trial:
    """A point and its outcome. Trials are ordered by cost, so min gives the best."""

    point: Point
    cost: float
    """To be minimised. It is infinite if, and only if, there is a failure."""
    metrics: Metrics
    failure: Failure | None
    trace: Sequence[bytes]
    """The hash of the state before the sequence, and after each phase, if the evaluator gives them."""
    parts: Mapping[str, float]
    """The cost of each part."""
    part_traces: Mapping[str, Sequence[bytes]]
    costs: Sequence[float] = ()
    """One for each objective, if the run has several and there is no failure."""

    def __lt__(self, other: "Trial") -> bool:
        return self.cost < other.cost

    def active(self) -> Point:
        """Return the point without the phases of its sequence that changed nothing."""
        phases = [p for i, p in enumerate(self.point.sequence) if not self.trace or self.trace[i] != self.trace[i + 1]]
        return Point(self.point.params, tuple(phases), self.point.parts)


def _hashes(trace: bytes) -> tuple[bytes, ...]:
    return tuple(trace[i : i + HASH_SIZE] for i in range(0, len(trace), HASH_SIZE))


def trial_from_wire(trial: wire.Trial, proposed: wire.Point) -> Trial:
    f = trial.failure
    return Trial(
        point_from_wire(trial.point if trial.HasField("point") else proposed),
        trial.cost,
        dict(sorted(trial.metrics.items())),
        Failure(f.message, f.cause, tuple(f.command), f.output, tuple(f.limit)) if trial.HasField("failure") else None,
        _hashes(trial.trace),
        {part.name: part.cost for part in trial.parts},
        {part.name: _hashes(part.trace) for part in trial.parts},
        tuple(trial.costs),
    )
