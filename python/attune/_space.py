"""Points and spaces, and their forms on the wire."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import index

from attune import attune_pb2 as wire

Value = int | str

_NO_TEXT = -(2**63)


def _value_to_wire(value: Value) -> wire.Value:
    if isinstance(value, str):
        return wire.Value(name=value) if value else wire.Value(int=_NO_TEXT)
    return wire.Value(int=index(value))


def _value_from_wire(value: wire.Value) -> Value:
    return value.name or ("" if value.int == _NO_TEXT else value.int)


@dataclass(frozen=True)
class Point:
    """A candidate or, if it lacks parameters, a node of the tree. Point() is the root."""

    params: Mapping[str, Value] = field(default_factory=dict)
    sequence: Sequence[str] = ()
    parts: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def _key(self) -> object:
        parts = frozenset((name, tuple(phases)) for name, phases in self.parts.items() if phases)
        return frozenset(self.params.items()), tuple(self.sequence), parts

    def __hash__(self) -> int:
        return hash(self._key())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Point) and self._key() == other._key()


def point_to_wire(point: Point) -> wire.Point:
    return wire.Point(
        sequence=point.sequence,
        params={name: _value_to_wire(value) for name, value in point.params.items()},
        parts={name: wire.Sequence(phases=phases) for name, phases in point.parts.items()},
    )


def point_from_wire(point: wire.Point) -> Point:
    # A map's order on the wire differs from run to run, and must not reach a strategy.
    return Point(
        {name: _value_from_wire(point.params[name]) for name in sorted(point.params)},
        tuple(point.sequence),
        {name: tuple(point.parts[name].phases) for name in sorted(point.parts)},
    )


@dataclass(frozen=True)
class Param:
    """A choice among values: a list, or a range of any size."""

    name: str
    values: Sequence[Value]
    level: str = ""


def _param_to_wire(param: Param) -> wire.Param:
    if isinstance(values := param.values, range) and values.step > 0:
        span = wire.Range(min=values.start, max=values.stop - 1, step=values.step)
        return wire.Param(name=param.name, level=param.level, range=span)
    return wire.Param(name=param.name, level=param.level, values=map(_value_to_wire, values))


def _param_from_wire(param: wire.Param) -> Param:
    if param.HasField("range"):
        return Param(param.name, range(param.range.min, param.range.max + 1, param.range.step or 1), param.level)
    return Param(param.name, tuple(map(_value_from_wire, param.values)), param.level)


@dataclass(frozen=True)
class Level:
    """Parameters that are decided together. The level "sequence" has none."""

    name: str
    params: Sequence[Param]


@dataclass(frozen=True)
class Space:
    """Parameters, sequences of up to max_length phases, or both."""

    params: Sequence[Param] = ()
    constraints: Sequence[str] = ()
    constants: Mapping[str, float] = field(default_factory=dict)
    dependent: Sequence[Sequence[str]] = ()
    starts: Sequence[Point] = ()
    phases: Sequence[str] = ()
    max_length: int = 0
    independent: Sequence[tuple[str, str]] = ()
    """Pairs of phases whose order never matters."""


def space_to_wire(space: Space) -> wire.Space:
    return wire.Space(
        params=map(_param_to_wire, space.params),
        constraints=space.constraints,
        constants=space.constants,
        dependent=[wire.Names(names=names) for names in space.dependent],
        starts=map(point_to_wire, space.starts),
        phases=[wire.Phase(name=name) for name in space.phases],
        max_length=space.max_length,
        independent=[wire.Pair(first=first, second=second) for first, second in space.independent],
    )


def space_from_wire(space: wire.Space) -> Space:
    return Space(
        tuple(map(_param_from_wire, space.params)),
        tuple(space.constraints),
        dict(sorted(space.constants.items())),
        tuple(tuple(names.names) for names in space.dependent),
        tuple(map(point_from_wire, space.starts)),
        # A phase that is about one part is reached through the tree alone.
        tuple(phase.name for phase in space.phases if not phase.part),
        space.max_length,
        tuple((pair.first, pair.second) for pair in space.independent),
    )
