"""Points and spaces, and their forms on the wire."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import index

from attune import attune_pb2 as wire
from attune._kinds import Integer, Permutation, Real

Value = int | float | bool | str | tuple[str, ...]
"""A tuple is an order of a permutation's items."""

_NO_TEXT = -(2**63)


def _value_to_wire(value: Value) -> wire.Value:
    if isinstance(value, bool):
        return wire.Value(name=str(value).lower(), kind=wire.KIND_BOOL)
    if isinstance(value, float):
        return wire.Value(name=repr(float(value)), kind=wire.KIND_REAL)
    if isinstance(value, tuple | list):
        return wire.Value(name=",".join(value), kind=wire.KIND_ORDER)
    if isinstance(value, str):
        return wire.Value(name=value) if value else wire.Value(int=_NO_TEXT)
    return wire.Value(int=index(value))


def _value_from_wire(value: wire.Value) -> Value:
    if value.kind == wire.KIND_BOOL:
        return value.name == "true"
    if value.kind == wire.KIND_REAL:
        return float(value.name)
    if value.kind == wire.KIND_ORDER:
        return tuple(value.name.split(","))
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
    """A choice among values: a list, a range of any size, an Integer, a Real or a Permutation."""

    name: str
    values: Sequence[Value]
    level: str = ""
    when: str = ""
    """A condition over other parameters. A point in which it does not hold lacks this one."""


def _param_to_wire(param: Param) -> wire.Param:
    out = wire.Param(name=param.name, level=param.level, when=param.when)
    match param.values:
        case range() as span if span.step > 0:
            out.range.CopyFrom(wire.Range(min=span.start, max=span.stop - 1, step=span.step))
        case Integer(low, high, log, step):
            out.range.CopyFrom(wire.Range(min=low, max=high, step=step))
            out.log = log
        case Real(least, most, log):
            out.real.CopyFrom(wire.Real(min=least, max=most))
            out.log = log
        case Permutation(items):
            out.permutation.extend(items)
        case values:
            out.values.extend(map(_value_to_wire, values))
    return out


def _param_from_wire(param: wire.Param) -> Param:
    values: Sequence[Value] = tuple(map(_value_from_wire, param.values))
    if param.HasField("real"):
        values = Real(param.real.min, param.real.max, param.log)
    elif param.permutation:
        values = Permutation(tuple(param.permutation))
    elif param.log:
        values = Integer(param.range.min, param.range.max, True, param.range.step or 1)
    elif param.HasField("range"):
        values = range(param.range.min, param.range.max + 1, param.range.step or 1)
    return Param(param.name, values, param.level, param.when)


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
