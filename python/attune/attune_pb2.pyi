from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
KIND_BOOL: Kind
KIND_ORDER: Kind
KIND_PLAIN: Kind
KIND_REAL: Kind

class Answer(_message.Message):
    __slots__ = ["costs", "definition", "over", "points", "remaining", "runs", "statuses", "trials"]
    COSTS_FIELD_NUMBER: _ClassVar[int]
    DEFINITION_FIELD_NUMBER: _ClassVar[int]
    OVER_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    REMAINING_FIELD_NUMBER: _ClassVar[int]
    RUNS_FIELD_NUMBER: _ClassVar[int]
    STATUSES_FIELD_NUMBER: _ClassVar[int]
    TRIALS_FIELD_NUMBER: _ClassVar[int]
    costs: _containers.RepeatedScalarFieldContainer[float]
    definition: Space
    over: str
    points: _containers.RepeatedCompositeFieldContainer[Point]
    remaining: int
    runs: _containers.RepeatedCompositeFieldContainer[Run]
    statuses: _containers.RepeatedCompositeFieldContainer[Status]
    trials: _containers.RepeatedCompositeFieldContainer[Trial]
    def __init__(self, over: _Optional[str] = ..., remaining: _Optional[int] = ..., runs: _Optional[_Iterable[_Union[Run, _Mapping]]] = ..., trials: _Optional[_Iterable[_Union[Trial, _Mapping]]] = ..., costs: _Optional[_Iterable[float]] = ..., points: _Optional[_Iterable[_Union[Point, _Mapping]]] = ..., statuses: _Optional[_Iterable[_Union[Status, _Mapping]]] = ..., definition: _Optional[_Union[Space, _Mapping]] = ...) -> None: ...

class Block(_message.Message):
    __slots__ = ["label", "lines", "runs", "successors"]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    LINES_FIELD_NUMBER: _ClassVar[int]
    RUNS_FIELD_NUMBER: _ClassVar[int]
    SUCCESSORS_FIELD_NUMBER: _ClassVar[int]
    label: str
    lines: _containers.RepeatedScalarFieldContainer[str]
    runs: int
    successors: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, label: _Optional[str] = ..., lines: _Optional[_Iterable[str]] = ..., successors: _Optional[_Iterable[str]] = ..., runs: _Optional[int] = ...) -> None: ...

class Built(_message.Message):
    __slots__ = ["broken", "canonical", "code", "inferred", "metrics", "parts", "trace"]
    class MetricsEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    BROKEN_FIELD_NUMBER: _ClassVar[int]
    CANONICAL_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    INFERRED_FIELD_NUMBER: _ClassVar[int]
    METRICS_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    TRACE_FIELD_NUMBER: _ClassVar[int]
    broken: str
    canonical: bytes
    code: bytes
    inferred: Metrics
    metrics: _containers.ScalarMap[str, float]
    parts: _containers.RepeatedCompositeFieldContainer[Part]
    trace: bytes
    def __init__(self, trace: _Optional[bytes] = ..., parts: _Optional[_Iterable[_Union[Part, _Mapping]]] = ..., code: _Optional[bytes] = ..., canonical: _Optional[bytes] = ..., metrics: _Optional[_Mapping[str, float]] = ..., inferred: _Optional[_Union[Metrics, _Mapping]] = ..., broken: _Optional[str] = ...) -> None: ...

class Children(_message.Message):
    __slots__ = ["limit", "node", "skip"]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    NODE_FIELD_NUMBER: _ClassVar[int]
    SKIP_FIELD_NUMBER: _ClassVar[int]
    limit: int
    node: Point
    skip: int
    def __init__(self, node: _Optional[_Union[Point, _Mapping]] = ..., skip: _Optional[int] = ..., limit: _Optional[int] = ...) -> None: ...

class Choice(_message.Message):
    __slots__ = ["point", "target"]
    POINT_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    point: Point
    target: str
    def __init__(self, target: _Optional[str] = ..., point: _Optional[_Union[Point, _Mapping]] = ...) -> None: ...

class Choices(_message.Message):
    __slots__ = ["choices"]
    CHOICES_FIELD_NUMBER: _ClassVar[int]
    choices: _containers.RepeatedCompositeFieldContainer[Choice]
    def __init__(self, choices: _Optional[_Iterable[_Union[Choice, _Mapping]]] = ...) -> None: ...

class Decision(_message.Message):
    __slots__ = ["parts", "phase"]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    PHASE_FIELD_NUMBER: _ClassVar[int]
    parts: _containers.RepeatedScalarFieldContainer[str]
    phase: str
    def __init__(self, phase: _Optional[str] = ..., parts: _Optional[_Iterable[str]] = ...) -> None: ...

class Description(_message.Message):
    __slots__ = ["check_nanoseconds", "checks", "estimates", "explanation", "files", "free", "has_image", "memory", "metrics", "more_metrics", "only_runs", "runs", "serial", "targets", "timed", "tools", "versions"]
    class VersionsEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    CHECKS_FIELD_NUMBER: _ClassVar[int]
    CHECK_NANOSECONDS_FIELD_NUMBER: _ClassVar[int]
    ESTIMATES_FIELD_NUMBER: _ClassVar[int]
    EXPLANATION_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    FREE_FIELD_NUMBER: _ClassVar[int]
    HAS_IMAGE_FIELD_NUMBER: _ClassVar[int]
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    METRICS_FIELD_NUMBER: _ClassVar[int]
    MORE_METRICS_FIELD_NUMBER: _ClassVar[int]
    ONLY_RUNS_FIELD_NUMBER: _ClassVar[int]
    RUNS_FIELD_NUMBER: _ClassVar[int]
    SERIAL_FIELD_NUMBER: _ClassVar[int]
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    TIMED_FIELD_NUMBER: _ClassVar[int]
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    check_nanoseconds: int
    checks: bool
    estimates: bool
    explanation: str
    files: _containers.RepeatedScalarFieldContainer[str]
    free: bool
    has_image: bool
    memory: int
    metrics: _containers.RepeatedScalarFieldContainer[str]
    more_metrics: bool
    only_runs: bool
    runs: bool
    serial: bool
    targets: _containers.RepeatedCompositeFieldContainer[Target]
    timed: _containers.RepeatedScalarFieldContainer[str]
    tools: str
    versions: _containers.ScalarMap[str, str]
    def __init__(self, targets: _Optional[_Iterable[_Union[Target, _Mapping]]] = ..., metrics: _Optional[_Iterable[str]] = ..., runs: bool = ..., tools: _Optional[str] = ..., more_metrics: bool = ..., timed: _Optional[_Iterable[str]] = ..., estimates: bool = ..., serial: bool = ..., free: bool = ..., explanation: _Optional[str] = ..., checks: bool = ..., files: _Optional[_Iterable[str]] = ..., versions: _Optional[_Mapping[str, str]] = ..., only_runs: bool = ..., has_image: bool = ..., check_nanoseconds: _Optional[int] = ..., memory: _Optional[int] = ...) -> None: ...

class Empty(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class Examination(_message.Message):
    __slots__ = ["against_baseline", "blocks", "blocks_run", "blocks_run_in_whole", "faults", "mended", "parts", "parts_as_machine_code", "unchecked"]
    class UncheckedEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    AGAINST_BASELINE_FIELD_NUMBER: _ClassVar[int]
    BLOCKS_FIELD_NUMBER: _ClassVar[int]
    BLOCKS_RUN_FIELD_NUMBER: _ClassVar[int]
    BLOCKS_RUN_IN_WHOLE_FIELD_NUMBER: _ClassVar[int]
    FAULTS_FIELD_NUMBER: _ClassVar[int]
    MENDED_FIELD_NUMBER: _ClassVar[int]
    PARTS_AS_MACHINE_CODE_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    UNCHECKED_FIELD_NUMBER: _ClassVar[int]
    against_baseline: bool
    blocks: int
    blocks_run: int
    blocks_run_in_whole: int
    faults: _containers.RepeatedCompositeFieldContainer[Fault]
    mended: Point
    parts: int
    parts_as_machine_code: int
    unchecked: _containers.ScalarMap[str, str]
    def __init__(self, parts: _Optional[int] = ..., parts_as_machine_code: _Optional[int] = ..., blocks: _Optional[int] = ..., blocks_run: _Optional[int] = ..., blocks_run_in_whole: _Optional[int] = ..., unchecked: _Optional[_Mapping[str, str]] = ..., faults: _Optional[_Iterable[_Union[Fault, _Mapping]]] = ..., against_baseline: bool = ..., mended: _Optional[_Union[Point, _Mapping]] = ...) -> None: ...

class Examined(_message.Message):
    __slots__ = ["examination"]
    EXAMINATION_FIELD_NUMBER: _ClassVar[int]
    examination: Examination
    def __init__(self, examination: _Optional[_Union[Examination, _Mapping]] = ...) -> None: ...

class Failure(_message.Message):
    __slots__ = ["cause", "command", "limit", "message", "output"]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    cause: str
    command: _containers.RepeatedScalarFieldContainer[str]
    limit: _containers.RepeatedScalarFieldContainer[str]
    message: str
    output: str
    def __init__(self, cause: _Optional[str] = ..., message: _Optional[str] = ..., command: _Optional[_Iterable[str]] = ..., output: _Optional[str] = ..., limit: _Optional[_Iterable[str]] = ...) -> None: ...

class Fault(_message.Message):
    __slots__ = ["files", "message", "part"]
    class FilesEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    FILES_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    PART_FIELD_NUMBER: _ClassVar[int]
    files: _containers.ScalarMap[str, bytes]
    message: str
    part: str
    def __init__(self, part: _Optional[str] = ..., message: _Optional[str] = ..., files: _Optional[_Mapping[str, bytes]] = ...) -> None: ...

class Files(_message.Message):
    __slots__ = ["command", "files"]
    class FilesEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    command: _containers.RepeatedScalarFieldContainer[str]
    files: _containers.ScalarMap[str, bytes]
    def __init__(self, files: _Optional[_Mapping[str, bytes]] = ..., command: _Optional[_Iterable[str]] = ...) -> None: ...

class Knowledge(_message.Message):
    __slots__ = ["all_kinds"]
    ALL_KINDS_FIELD_NUMBER: _ClassVar[int]
    all_kinds: bool
    def __init__(self, all_kinds: bool = ...) -> None: ...

class Level(_message.Message):
    __slots__ = ["end", "first", "name"]
    END_FIELD_NUMBER: _ClassVar[int]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    end: int
    first: int
    name: str
    def __init__(self, name: _Optional[str] = ..., first: _Optional[int] = ..., end: _Optional[int] = ...) -> None: ...

class LinkedImage(_message.Message):
    __slots__ = ["checked", "functions", "hash", "metrics", "name", "notes"]
    class FunctionsEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    CHECKED_FIELD_NUMBER: _ClassVar[int]
    FUNCTIONS_FIELD_NUMBER: _ClassVar[int]
    HASH_FIELD_NUMBER: _ClassVar[int]
    METRICS_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    checked: bool
    functions: _containers.ScalarMap[str, float]
    hash: bytes
    metrics: Metrics
    name: str
    notes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., metrics: _Optional[_Union[Metrics, _Mapping]] = ..., hash: _Optional[bytes] = ..., functions: _Optional[_Mapping[str, float]] = ..., checked: bool = ..., notes: _Optional[_Iterable[str]] = ...) -> None: ...

class Manifest(_message.Message):
    __slots__ = ["fronts", "joint", "knows"]
    FRONTS_FIELD_NUMBER: _ClassVar[int]
    JOINT_FIELD_NUMBER: _ClassVar[int]
    KNOWS_FIELD_NUMBER: _ClassVar[int]
    fronts: bool
    joint: bool
    knows: Knowledge
    def __init__(self, joint: bool = ..., knows: _Optional[_Union[Knowledge, _Mapping]] = ..., fronts: bool = ...) -> None: ...

class Metrics(_message.Message):
    __slots__ = ["values"]
    class ValuesEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: _containers.ScalarMap[str, float]
    def __init__(self, values: _Optional[_Mapping[str, float]] = ...) -> None: ...

class Mutation(_message.Message):
    __slots__ = ["point", "rate"]
    POINT_FIELD_NUMBER: _ClassVar[int]
    RATE_FIELD_NUMBER: _ClassVar[int]
    point: Point
    rate: float
    def __init__(self, point: _Optional[_Union[Point, _Mapping]] = ..., rate: _Optional[float] = ...) -> None: ...

class Names(_message.Message):
    __slots__ = ["names"]
    NAMES_FIELD_NUMBER: _ClassVar[int]
    names: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, names: _Optional[_Iterable[str]] = ...) -> None: ...

class Neighbours(_message.Message):
    __slots__ = ["level", "limit", "point"]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    POINT_FIELD_NUMBER: _ClassVar[int]
    level: str
    limit: int
    point: Point
    def __init__(self, point: _Optional[_Union[Point, _Mapping]] = ..., level: _Optional[str] = ..., limit: _Optional[int] = ...) -> None: ...

class Numbers(_message.Message):
    __slots__ = ["values"]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, values: _Optional[_Iterable[float]] = ...) -> None: ...

class Options(_message.Message):
    __slots__ = ["values"]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: str
    def __init__(self, values: _Optional[str] = ...) -> None: ...

class Pair(_message.Message):
    __slots__ = ["first", "second"]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    SECOND_FIELD_NUMBER: _ClassVar[int]
    first: str
    second: str
    def __init__(self, first: _Optional[str] = ..., second: _Optional[str] = ...) -> None: ...

class Param(_message.Message):
    __slots__ = ["level", "log", "name", "permutation", "range", "real", "values", "when"]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    LOG_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PERMUTATION_FIELD_NUMBER: _ClassVar[int]
    RANGE_FIELD_NUMBER: _ClassVar[int]
    REAL_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    WHEN_FIELD_NUMBER: _ClassVar[int]
    level: str
    log: bool
    name: str
    permutation: _containers.RepeatedScalarFieldContainer[str]
    range: Range
    real: Real
    values: _containers.RepeatedCompositeFieldContainer[Value]
    when: str
    def __init__(self, name: _Optional[str] = ..., values: _Optional[_Iterable[_Union[Value, _Mapping]]] = ..., level: _Optional[str] = ..., range: _Optional[_Union[Range, _Mapping]] = ..., real: _Optional[_Union[Real, _Mapping]] = ..., permutation: _Optional[_Iterable[str]] = ..., log: bool = ..., when: _Optional[str] = ...) -> None: ...

class Part(_message.Message):
    __slots__ = ["metrics", "name", "trace"]
    class MetricsEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    METRICS_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    TRACE_FIELD_NUMBER: _ClassVar[int]
    metrics: _containers.ScalarMap[str, float]
    name: str
    trace: bytes
    def __init__(self, name: _Optional[str] = ..., trace: _Optional[bytes] = ..., metrics: _Optional[_Mapping[str, float]] = ...) -> None: ...

class PartCost(_message.Message):
    __slots__ = ["cost", "costs", "name", "trace"]
    COSTS_FIELD_NUMBER: _ClassVar[int]
    COST_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    TRACE_FIELD_NUMBER: _ClassVar[int]
    cost: float
    costs: _containers.RepeatedScalarFieldContainer[float]
    name: str
    trace: bytes
    def __init__(self, name: _Optional[str] = ..., trace: _Optional[bytes] = ..., cost: _Optional[float] = ..., costs: _Optional[_Iterable[float]] = ...) -> None: ...

class PartKind(_message.Message):
    __slots__ = ["name", "switches"]
    NAME_FIELD_NUMBER: _ClassVar[int]
    SWITCHES_FIELD_NUMBER: _ClassVar[int]
    name: str
    switches: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., switches: _Optional[_Iterable[str]] = ...) -> None: ...

class Phase(_message.Message):
    __slots__ = ["name", "part", "whole_only"]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PART_FIELD_NUMBER: _ClassVar[int]
    WHOLE_ONLY_FIELD_NUMBER: _ClassVar[int]
    name: str
    part: str
    whole_only: bool
    def __init__(self, name: _Optional[str] = ..., whole_only: bool = ..., part: _Optional[str] = ...) -> None: ...

class Point(_message.Message):
    __slots__ = ["params", "parts", "sequence"]
    class ParamsEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Value
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Value, _Mapping]] = ...) -> None: ...
    class PartsEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Sequence
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Sequence, _Mapping]] = ...) -> None: ...
    PARAMS_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    params: _containers.MessageMap[str, Value]
    parts: _containers.MessageMap[str, Sequence]
    sequence: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, sequence: _Optional[_Iterable[str]] = ..., parts: _Optional[_Mapping[str, Sequence]] = ..., params: _Optional[_Mapping[str, Value]] = ...) -> None: ...

class Points(_message.Message):
    __slots__ = ["points"]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    points: _containers.RepeatedCompositeFieldContainer[Point]
    def __init__(self, points: _Optional[_Iterable[_Union[Point, _Mapping]]] = ...) -> None: ...

class Question(_message.Message):
    __slots__ = ["children", "complete", "cross", "definition", "draw", "estimate", "evaluate", "mutate", "neighbours", "run", "sample", "share", "status", "targets", "untried"]
    CHILDREN_FIELD_NUMBER: _ClassVar[int]
    COMPLETE_FIELD_NUMBER: _ClassVar[int]
    CROSS_FIELD_NUMBER: _ClassVar[int]
    DEFINITION_FIELD_NUMBER: _ClassVar[int]
    DRAW_FIELD_NUMBER: _ClassVar[int]
    ESTIMATE_FIELD_NUMBER: _ClassVar[int]
    EVALUATE_FIELD_NUMBER: _ClassVar[int]
    MUTATE_FIELD_NUMBER: _ClassVar[int]
    NEIGHBOURS_FIELD_NUMBER: _ClassVar[int]
    RUN_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_FIELD_NUMBER: _ClassVar[int]
    SHARE_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    UNTRIED_FIELD_NUMBER: _ClassVar[int]
    children: Children
    complete: Points
    cross: Points
    definition: Empty
    draw: int
    estimate: Points
    evaluate: Points
    mutate: Mutation
    neighbours: Neighbours
    run: Empty
    sample: int
    share: Share
    status: Points
    targets: _containers.RepeatedScalarFieldContainer[str]
    untried: int
    def __init__(self, targets: _Optional[_Iterable[str]] = ..., evaluate: _Optional[_Union[Points, _Mapping]] = ..., estimate: _Optional[_Union[Points, _Mapping]] = ..., run: _Optional[_Union[Empty, _Mapping]] = ..., definition: _Optional[_Union[Empty, _Mapping]] = ..., status: _Optional[_Union[Points, _Mapping]] = ..., sample: _Optional[int] = ..., draw: _Optional[int] = ..., untried: _Optional[int] = ..., children: _Optional[_Union[Children, _Mapping]] = ..., neighbours: _Optional[_Union[Neighbours, _Mapping]] = ..., mutate: _Optional[_Union[Mutation, _Mapping]] = ..., cross: _Optional[_Union[Points, _Mapping]] = ..., complete: _Optional[_Union[Points, _Mapping]] = ..., share: _Optional[_Union[Share, _Mapping]] = ...) -> None: ...

class Range(_message.Message):
    __slots__ = ["max", "min", "step"]
    MAX_FIELD_NUMBER: _ClassVar[int]
    MIN_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    max: int
    min: int
    step: int
    def __init__(self, min: _Optional[int] = ..., max: _Optional[int] = ..., step: _Optional[int] = ...) -> None: ...

class Real(_message.Message):
    __slots__ = ["max", "min"]
    MAX_FIELD_NUMBER: _ClassVar[int]
    MIN_FIELD_NUMBER: _ClassVar[int]
    max: float
    min: float
    def __init__(self, min: _Optional[float] = ..., max: _Optional[float] = ...) -> None: ...

class Rebuilt(_message.Message):
    __slots__ = ["metrics"]
    METRICS_FIELD_NUMBER: _ClassVar[int]
    metrics: _containers.RepeatedCompositeFieldContainer[Metrics]
    def __init__(self, metrics: _Optional[_Iterable[_Union[Metrics, _Mapping]]] = ...) -> None: ...

class Recording(_message.Message):
    __slots__ = ["build_seconds", "metrics", "repeats", "run_seconds"]
    class MetricsEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Numbers
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Numbers, _Mapping]] = ...) -> None: ...
    class RepeatsEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Repeats
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Repeats, _Mapping]] = ...) -> None: ...
    BUILD_SECONDS_FIELD_NUMBER: _ClassVar[int]
    METRICS_FIELD_NUMBER: _ClassVar[int]
    REPEATS_FIELD_NUMBER: _ClassVar[int]
    RUN_SECONDS_FIELD_NUMBER: _ClassVar[int]
    build_seconds: _containers.RepeatedScalarFieldContainer[float]
    metrics: _containers.MessageMap[str, Numbers]
    repeats: _containers.MessageMap[str, Repeats]
    run_seconds: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, metrics: _Optional[_Mapping[str, Numbers]] = ..., repeats: _Optional[_Mapping[str, Repeats]] = ..., build_seconds: _Optional[_Iterable[float]] = ..., run_seconds: _Optional[_Iterable[float]] = ...) -> None: ...

class Repeats(_message.Message):
    __slots__ = ["rows"]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    rows: _containers.RepeatedCompositeFieldContainer[Numbers]
    def __init__(self, rows: _Optional[_Iterable[_Union[Numbers, _Mapping]]] = ...) -> None: ...

class Request(_message.Message):
    __slots__ = ["baseline", "fresh", "point", "target", "timing"]
    BASELINE_FIELD_NUMBER: _ClassVar[int]
    FRESH_FIELD_NUMBER: _ClassVar[int]
    POINT_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    TIMING_FIELD_NUMBER: _ClassVar[int]
    baseline: bool
    fresh: bool
    point: Point
    target: str
    timing: bool
    def __init__(self, target: _Optional[str] = ..., point: _Optional[_Union[Point, _Mapping]] = ..., fresh: bool = ..., baseline: bool = ..., timing: bool = ...) -> None: ...

class Revision(_message.Message):
    __slots__ = ["parts", "winner"]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    WINNER_FIELD_NUMBER: _ClassVar[int]
    parts: _containers.RepeatedScalarFieldContainer[str]
    winner: Point
    def __init__(self, winner: _Optional[_Union[Point, _Mapping]] = ..., parts: _Optional[_Iterable[str]] = ...) -> None: ...

class RpcStatus(_message.Message):
    __slots__ = ["code", "details", "message"]
    CODE_FIELD_NUMBER: _ClassVar[int]
    DETAILS_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    code: int
    details: _containers.RepeatedScalarFieldContainer[bytes]
    message: str
    def __init__(self, code: _Optional[int] = ..., message: _Optional[str] = ..., details: _Optional[_Iterable[bytes]] = ...) -> None: ...

class Run(_message.Message):
    __slots__ = ["baseline", "group", "levels", "objectives", "remaining", "seed", "size", "space", "space_id", "start", "targets", "targets_seed"]
    BASELINE_FIELD_NUMBER: _ClassVar[int]
    GROUP_FIELD_NUMBER: _ClassVar[int]
    LEVELS_FIELD_NUMBER: _ClassVar[int]
    OBJECTIVES_FIELD_NUMBER: _ClassVar[int]
    REMAINING_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    SPACE_FIELD_NUMBER: _ClassVar[int]
    SPACE_ID_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    TARGETS_SEED_FIELD_NUMBER: _ClassVar[int]
    baseline: float
    group: str
    levels: _containers.RepeatedCompositeFieldContainer[Level]
    objectives: int
    remaining: int
    seed: int
    size: float
    space: Space
    space_id: int
    start: Point
    targets: _containers.RepeatedScalarFieldContainer[str]
    targets_seed: int
    def __init__(self, targets: _Optional[_Iterable[str]] = ..., seed: _Optional[int] = ..., targets_seed: _Optional[int] = ..., baseline: _Optional[float] = ..., remaining: _Optional[int] = ..., space: _Optional[_Union[Space, _Mapping]] = ..., levels: _Optional[_Iterable[_Union[Level, _Mapping]]] = ..., start: _Optional[_Union[Point, _Mapping]] = ..., size: _Optional[float] = ..., space_id: _Optional[int] = ..., group: _Optional[str] = ..., objectives: _Optional[int] = ...) -> None: ...

class Sequence(_message.Message):
    __slots__ = ["phases"]
    PHASES_FIELD_NUMBER: _ClassVar[int]
    phases: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, phases: _Optional[_Iterable[str]] = ...) -> None: ...

class SettingError(_message.Message):
    __slots__ = ["key", "message"]
    KEY_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    key: str
    message: str
    def __init__(self, key: _Optional[str] = ..., message: _Optional[str] = ...) -> None: ...

class Setup(_message.Message):
    __slots__ = ["dir", "memory_bytes", "needs", "scratch", "settings", "space", "targets", "timeout_nanoseconds"]
    DIR_FIELD_NUMBER: _ClassVar[int]
    MEMORY_BYTES_FIELD_NUMBER: _ClassVar[int]
    NEEDS_FIELD_NUMBER: _ClassVar[int]
    SCRATCH_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    SPACE_FIELD_NUMBER: _ClassVar[int]
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_NANOSECONDS_FIELD_NUMBER: _ClassVar[int]
    dir: str
    memory_bytes: int
    needs: _containers.RepeatedScalarFieldContainer[str]
    scratch: str
    settings: str
    space: Space
    targets: _containers.RepeatedCompositeFieldContainer[TargetSetup]
    timeout_nanoseconds: int
    def __init__(self, dir: _Optional[str] = ..., settings: _Optional[str] = ..., timeout_nanoseconds: _Optional[int] = ..., memory_bytes: _Optional[int] = ..., scratch: _Optional[str] = ..., space: _Optional[_Union[Space, _Mapping]] = ..., needs: _Optional[_Iterable[str]] = ..., targets: _Optional[_Iterable[_Union[TargetSetup, _Mapping]]] = ...) -> None: ...

class Share(_message.Message):
    __slots__ = ["group", "point"]
    GROUP_FIELD_NUMBER: _ClassVar[int]
    POINT_FIELD_NUMBER: _ClassVar[int]
    group: str
    point: Point
    def __init__(self, group: _Optional[str] = ..., point: _Optional[_Union[Point, _Mapping]] = ...) -> None: ...

class Space(_message.Message):
    __slots__ = ["constants", "constraints", "decisions", "dependent", "enables", "has_parts", "impossible", "independent", "max_length", "params", "part_kinds", "phases", "revision", "rows", "starts"]
    class ConstantsEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    CONSTANTS_FIELD_NUMBER: _ClassVar[int]
    CONSTRAINTS_FIELD_NUMBER: _ClassVar[int]
    DECISIONS_FIELD_NUMBER: _ClassVar[int]
    DEPENDENT_FIELD_NUMBER: _ClassVar[int]
    ENABLES_FIELD_NUMBER: _ClassVar[int]
    HAS_PARTS_FIELD_NUMBER: _ClassVar[int]
    IMPOSSIBLE_FIELD_NUMBER: _ClassVar[int]
    INDEPENDENT_FIELD_NUMBER: _ClassVar[int]
    MAX_LENGTH_FIELD_NUMBER: _ClassVar[int]
    PARAMS_FIELD_NUMBER: _ClassVar[int]
    PART_KINDS_FIELD_NUMBER: _ClassVar[int]
    PHASES_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    STARTS_FIELD_NUMBER: _ClassVar[int]
    constants: _containers.ScalarMap[str, float]
    constraints: _containers.RepeatedScalarFieldContainer[str]
    decisions: _containers.RepeatedCompositeFieldContainer[Decision]
    dependent: _containers.RepeatedCompositeFieldContainer[Names]
    enables: _containers.RepeatedCompositeFieldContainer[Pair]
    has_parts: bool
    impossible: _containers.RepeatedScalarFieldContainer[str]
    independent: _containers.RepeatedCompositeFieldContainer[Pair]
    max_length: int
    params: _containers.RepeatedCompositeFieldContainer[Param]
    part_kinds: _containers.RepeatedCompositeFieldContainer[PartKind]
    phases: _containers.RepeatedCompositeFieldContainer[Phase]
    revision: Revision
    rows: _containers.RepeatedScalarFieldContainer[int]
    starts: _containers.RepeatedCompositeFieldContainer[Point]
    def __init__(self, phases: _Optional[_Iterable[_Union[Phase, _Mapping]]] = ..., max_length: _Optional[int] = ..., independent: _Optional[_Iterable[_Union[Pair, _Mapping]]] = ..., has_parts: bool = ..., params: _Optional[_Iterable[_Union[Param, _Mapping]]] = ..., starts: _Optional[_Iterable[_Union[Point, _Mapping]]] = ..., constraints: _Optional[_Iterable[str]] = ..., constants: _Optional[_Mapping[str, float]] = ..., dependent: _Optional[_Iterable[_Union[Names, _Mapping]]] = ..., rows: _Optional[_Iterable[int]] = ..., enables: _Optional[_Iterable[_Union[Pair, _Mapping]]] = ..., impossible: _Optional[_Iterable[str]] = ..., decisions: _Optional[_Iterable[_Union[Decision, _Mapping]]] = ..., revision: _Optional[_Union[Revision, _Mapping]] = ..., part_kinds: _Optional[_Iterable[_Union[PartKind, _Mapping]]] = ...) -> None: ...

class Status(_message.Message):
    __slots__ = ["invalid", "pruned", "tried"]
    INVALID_FIELD_NUMBER: _ClassVar[int]
    PRUNED_FIELD_NUMBER: _ClassVar[int]
    TRIED_FIELD_NUMBER: _ClassVar[int]
    invalid: str
    pruned: bool
    tried: bool
    def __init__(self, invalid: _Optional[str] = ..., tried: bool = ..., pruned: bool = ...) -> None: ...

class Step(_message.Message):
    __slots__ = ["blocks", "metrics", "phase"]
    class MetricsEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    BLOCKS_FIELD_NUMBER: _ClassVar[int]
    METRICS_FIELD_NUMBER: _ClassVar[int]
    PHASE_FIELD_NUMBER: _ClassVar[int]
    blocks: _containers.RepeatedCompositeFieldContainer[Block]
    metrics: _containers.ScalarMap[str, float]
    phase: str
    def __init__(self, phase: _Optional[str] = ..., blocks: _Optional[_Iterable[_Union[Block, _Mapping]]] = ..., metrics: _Optional[_Mapping[str, float]] = ...) -> None: ...

class Target(_message.Message):
    __slots__ = ["baseline", "examine_nanoseconds", "export_nanoseconds", "fingerprint", "goal", "name", "recipe", "recording", "rules", "runs_baseline", "space", "stand_ins", "weight"]
    class StandInsEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    BASELINE_FIELD_NUMBER: _ClassVar[int]
    EXAMINE_NANOSECONDS_FIELD_NUMBER: _ClassVar[int]
    EXPORT_NANOSECONDS_FIELD_NUMBER: _ClassVar[int]
    FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    GOAL_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    RECIPE_FIELD_NUMBER: _ClassVar[int]
    RECORDING_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    RUNS_BASELINE_FIELD_NUMBER: _ClassVar[int]
    SPACE_FIELD_NUMBER: _ClassVar[int]
    STAND_INS_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    baseline: Metrics
    examine_nanoseconds: int
    export_nanoseconds: int
    fingerprint: bytes
    goal: Metrics
    name: str
    recipe: bytes
    recording: Recording
    rules: bytes
    runs_baseline: bool
    space: Space
    stand_ins: _containers.ScalarMap[str, str]
    weight: float
    def __init__(self, name: _Optional[str] = ..., space: _Optional[_Union[Space, _Mapping]] = ..., baseline: _Optional[_Union[Metrics, _Mapping]] = ..., fingerprint: _Optional[bytes] = ..., runs_baseline: bool = ..., goal: _Optional[_Union[Metrics, _Mapping]] = ..., stand_ins: _Optional[_Mapping[str, str]] = ..., recipe: _Optional[bytes] = ..., rules: _Optional[bytes] = ..., export_nanoseconds: _Optional[int] = ..., examine_nanoseconds: _Optional[int] = ..., recording: _Optional[_Union[Recording, _Mapping]] = ..., weight: _Optional[float] = ...) -> None: ...

class TargetSetup(_message.Message):
    __slots__ = ["name", "settings"]
    NAME_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    name: str
    settings: str
    def __init__(self, name: _Optional[str] = ..., settings: _Optional[str] = ...) -> None: ...

class Trial(_message.Message):
    __slots__ = ["cost", "costs", "failure", "metrics", "parts", "point", "trace", "unguarded"]
    class MetricsEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    COSTS_FIELD_NUMBER: _ClassVar[int]
    COST_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    METRICS_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    POINT_FIELD_NUMBER: _ClassVar[int]
    TRACE_FIELD_NUMBER: _ClassVar[int]
    UNGUARDED_FIELD_NUMBER: _ClassVar[int]
    cost: float
    costs: _containers.RepeatedScalarFieldContainer[float]
    failure: Failure
    metrics: _containers.ScalarMap[str, float]
    parts: _containers.RepeatedCompositeFieldContainer[PartCost]
    point: Point
    trace: bytes
    unguarded: float
    def __init__(self, point: _Optional[_Union[Point, _Mapping]] = ..., cost: _Optional[float] = ..., metrics: _Optional[_Mapping[str, float]] = ..., failure: _Optional[_Union[Failure, _Mapping]] = ..., trace: _Optional[bytes] = ..., parts: _Optional[_Iterable[_Union[PartCost, _Mapping]]] = ..., unguarded: _Optional[float] = ..., costs: _Optional[_Iterable[float]] = ...) -> None: ...

class Value(_message.Message):
    __slots__ = ["int", "kind", "name"]
    INT_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    int: int
    kind: Kind
    name: str
    def __init__(self, int: _Optional[int] = ..., name: _Optional[str] = ..., kind: _Optional[_Union[Kind, str]] = ...) -> None: ...

class View(_message.Message):
    __slots__ = ["baseline", "name", "steps"]
    class BaselineEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    BASELINE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    baseline: _containers.ScalarMap[str, float]
    name: str
    steps: _containers.RepeatedCompositeFieldContainer[Step]
    def __init__(self, name: _Optional[str] = ..., steps: _Optional[_Iterable[_Union[Step, _Mapping]]] = ..., baseline: _Optional[_Mapping[str, float]] = ...) -> None: ...

class Views(_message.Message):
    __slots__ = ["views"]
    VIEWS_FIELD_NUMBER: _ClassVar[int]
    views: _containers.RepeatedCompositeFieldContainer[View]
    def __init__(self, views: _Optional[_Iterable[_Union[View, _Mapping]]] = ...) -> None: ...

class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
