from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from tablegc.v1 import run_pb2 as _run_pb2
from tablegc.v1 import table_pb2 as _table_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DATABASE_STATE_READY: DatabaseState
DATABASE_STATE_REFUSED: DatabaseState
DATABASE_STATE_STANDBY: DatabaseState
DATABASE_STATE_UNAVAILABLE: DatabaseState
DATABASE_STATE_UNSPECIFIED: DatabaseState
DESCRIPTOR: _descriptor.FileDescriptor
SEVERITY_ERROR: Severity
SEVERITY_OK: Severity
SEVERITY_UNSPECIFIED: Severity
SEVERITY_WARNING: Severity

class CancelRunRequest(_message.Message):
    __slots__ = ["database", "run_id"]
    DATABASE_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    database: str
    run_id: int
    def __init__(self, database: _Optional[str] = ..., run_id: _Optional[int] = ...) -> None: ...

class CancelRunResponse(_message.Message):
    __slots__ = ["run"]
    RUN_FIELD_NUMBER: _ClassVar[int]
    run: _run_pb2.Run
    def __init__(self, run: _Optional[_Union[_run_pb2.Run, _Mapping]] = ...) -> None: ...

class Coefficient(_message.Message):
    __slots__ = ["name", "unit", "value"]
    NAME_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    name: str
    unit: str
    value: float
    def __init__(self, name: _Optional[str] = ..., value: _Optional[float] = ..., unit: _Optional[str] = ...) -> None: ...

class CreatePlanRequest(_message.Message):
    __slots__ = ["database", "quarantine", "rules", "schema_globs", "thorough"]
    DATABASE_FIELD_NUMBER: _ClassVar[int]
    QUARANTINE_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    SCHEMA_GLOBS_FIELD_NUMBER: _ClassVar[int]
    THOROUGH_FIELD_NUMBER: _ClassVar[int]
    database: str
    quarantine: QuarantineByHand
    rules: _containers.RepeatedScalarFieldContainer[str]
    schema_globs: _containers.RepeatedScalarFieldContainer[str]
    thorough: bool
    def __init__(self, database: _Optional[str] = ..., thorough: bool = ..., quarantine: _Optional[_Union[QuarantineByHand, _Mapping]] = ..., rules: _Optional[_Iterable[str]] = ..., schema_globs: _Optional[_Iterable[str]] = ...) -> None: ...

class CreatePlanResponse(_message.Message):
    __slots__ = ["plan", "staying"]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    STAYING_FIELD_NUMBER: _ClassVar[int]
    plan: _run_pb2.Plan
    staying: _containers.RepeatedCompositeFieldContainer[_table_pb2.Table]
    def __init__(self, plan: _Optional[_Union[_run_pb2.Plan, _Mapping]] = ..., staying: _Optional[_Iterable[_Union[_table_pb2.Table, _Mapping]]] = ...) -> None: ...

class CurvePoint(_message.Message):
    __slots__ = ["batch_size", "table_duration"]
    BATCH_SIZE_FIELD_NUMBER: _ClassVar[int]
    TABLE_DURATION_FIELD_NUMBER: _ClassVar[int]
    batch_size: int
    table_duration: _duration_pb2.Duration
    def __init__(self, batch_size: _Optional[int] = ..., table_duration: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class DatabaseStatus(_message.Message):
    __slots__ = ["counts", "message", "name", "other_counts", "paused", "server_version", "state", "survey_time"]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    OTHER_COUNTS_FIELD_NUMBER: _ClassVar[int]
    PAUSED_FIELD_NUMBER: _ClassVar[int]
    SERVER_VERSION_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    SURVEY_TIME_FIELD_NUMBER: _ClassVar[int]
    counts: _containers.RepeatedCompositeFieldContainer[_table_pb2.TableCount]
    message: str
    name: str
    other_counts: _containers.RepeatedCompositeFieldContainer[_table_pb2.TableCount]
    paused: bool
    server_version: str
    state: DatabaseState
    survey_time: _timestamp_pb2.Timestamp
    def __init__(self, name: _Optional[str] = ..., state: _Optional[_Union[DatabaseState, str]] = ..., message: _Optional[str] = ..., server_version: _Optional[str] = ..., paused: bool = ..., survey_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., counts: _Optional[_Iterable[_Union[_table_pb2.TableCount, _Mapping]]] = ..., other_counts: _Optional[_Iterable[_Union[_table_pb2.TableCount, _Mapping]]] = ...) -> None: ...

class DiagnoseRequest(_message.Message):
    __slots__ = ["database"]
    DATABASE_FIELD_NUMBER: _ClassVar[int]
    database: str
    def __init__(self, database: _Optional[str] = ...) -> None: ...

class DiagnoseResponse(_message.Message):
    __slots__ = ["findings"]
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    findings: _containers.RepeatedCompositeFieldContainer[Finding]
    def __init__(self, findings: _Optional[_Iterable[_Union[Finding, _Mapping]]] = ...) -> None: ...

class Finding(_message.Message):
    __slots__ = ["check", "fix", "message", "severity"]
    CHECK_FIELD_NUMBER: _ClassVar[int]
    FIX_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    SEVERITY_FIELD_NUMBER: _ClassVar[int]
    check: str
    fix: str
    message: str
    severity: Severity
    def __init__(self, check: _Optional[str] = ..., severity: _Optional[_Union[Severity, str]] = ..., message: _Optional[str] = ..., fix: _Optional[str] = ...) -> None: ...

class ForgetConfigurationRequest(_message.Message):
    __slots__ = ["database", "name"]
    DATABASE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    database: str
    name: str
    def __init__(self, database: _Optional[str] = ..., name: _Optional[str] = ...) -> None: ...

class ForgetConfigurationResponse(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class GetModelRequest(_message.Message):
    __slots__ = ["database"]
    DATABASE_FIELD_NUMBER: _ClassVar[int]
    database: str
    def __init__(self, database: _Optional[str] = ...) -> None: ...

class GetModelResponse(_message.Message):
    __slots__ = ["advice", "calibrated", "checks_duration", "chosen_batch_size", "chosen_connections", "chosen_limit", "coefficients", "connections_reason", "curve", "limits", "locked_duration", "relay", "sample_count", "shared_buffers_bytes", "table_shape", "tail_duration"]
    ADVICE_FIELD_NUMBER: _ClassVar[int]
    CALIBRATED_FIELD_NUMBER: _ClassVar[int]
    CHECKS_DURATION_FIELD_NUMBER: _ClassVar[int]
    CHOSEN_BATCH_SIZE_FIELD_NUMBER: _ClassVar[int]
    CHOSEN_CONNECTIONS_FIELD_NUMBER: _ClassVar[int]
    CHOSEN_LIMIT_FIELD_NUMBER: _ClassVar[int]
    COEFFICIENTS_FIELD_NUMBER: _ClassVar[int]
    CONNECTIONS_REASON_FIELD_NUMBER: _ClassVar[int]
    CURVE_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    LOCKED_DURATION_FIELD_NUMBER: _ClassVar[int]
    RELAY_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_COUNT_FIELD_NUMBER: _ClassVar[int]
    SHARED_BUFFERS_BYTES_FIELD_NUMBER: _ClassVar[int]
    TABLE_SHAPE_FIELD_NUMBER: _ClassVar[int]
    TAIL_DURATION_FIELD_NUMBER: _ClassVar[int]
    advice: str
    calibrated: bool
    checks_duration: _duration_pb2.Duration
    chosen_batch_size: int
    chosen_connections: int
    chosen_limit: _run_pb2.BatchLimit
    coefficients: _containers.RepeatedCompositeFieldContainer[Coefficient]
    connections_reason: str
    curve: _containers.RepeatedCompositeFieldContainer[CurvePoint]
    limits: _containers.RepeatedCompositeFieldContainer[LimitPoint]
    locked_duration: _duration_pb2.Duration
    relay: _containers.RepeatedCompositeFieldContainer[RelayPoint]
    sample_count: int
    shared_buffers_bytes: int
    table_shape: str
    tail_duration: _duration_pb2.Duration
    def __init__(self, calibrated: bool = ..., sample_count: _Optional[int] = ..., shared_buffers_bytes: _Optional[int] = ..., coefficients: _Optional[_Iterable[_Union[Coefficient, _Mapping]]] = ..., table_shape: _Optional[str] = ..., curve: _Optional[_Iterable[_Union[CurvePoint, _Mapping]]] = ..., chosen_batch_size: _Optional[int] = ..., chosen_limit: _Optional[_Union[_run_pb2.BatchLimit, str]] = ..., limits: _Optional[_Iterable[_Union[LimitPoint, _Mapping]]] = ..., advice: _Optional[str] = ..., checks_duration: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., locked_duration: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., tail_duration: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., chosen_connections: _Optional[int] = ..., connections_reason: _Optional[str] = ..., relay: _Optional[_Iterable[_Union[RelayPoint, _Mapping]]] = ...) -> None: ...

class GetRunRequest(_message.Message):
    __slots__ = ["database", "run_id"]
    DATABASE_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    database: str
    run_id: int
    def __init__(self, database: _Optional[str] = ..., run_id: _Optional[int] = ...) -> None: ...

class GetRunResponse(_message.Message):
    __slots__ = ["run"]
    RUN_FIELD_NUMBER: _ClassVar[int]
    run: _run_pb2.Run
    def __init__(self, run: _Optional[_Union[_run_pb2.Run, _Mapping]] = ...) -> None: ...

class GetStatusRequest(_message.Message):
    __slots__ = ["database", "names_only"]
    DATABASE_FIELD_NUMBER: _ClassVar[int]
    NAMES_ONLY_FIELD_NUMBER: _ClassVar[int]
    database: str
    names_only: bool
    def __init__(self, database: _Optional[str] = ..., names_only: bool = ...) -> None: ...

class GetStatusResponse(_message.Message):
    __slots__ = ["active_run", "active_runs", "databases", "embedded", "version", "warnings"]
    ACTIVE_RUNS_FIELD_NUMBER: _ClassVar[int]
    ACTIVE_RUN_FIELD_NUMBER: _ClassVar[int]
    DATABASES_FIELD_NUMBER: _ClassVar[int]
    EMBEDDED_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    active_run: _run_pb2.Run
    active_runs: _containers.RepeatedCompositeFieldContainer[_run_pb2.Run]
    databases: _containers.RepeatedCompositeFieldContainer[DatabaseStatus]
    embedded: bool
    version: str
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, version: _Optional[str] = ..., embedded: bool = ..., databases: _Optional[_Iterable[_Union[DatabaseStatus, _Mapping]]] = ..., active_run: _Optional[_Union[_run_pb2.Run, _Mapping]] = ..., warnings: _Optional[_Iterable[str]] = ..., active_runs: _Optional[_Iterable[_Union[_run_pb2.Run, _Mapping]]] = ...) -> None: ...

class LimitPoint(_message.Message):
    __slots__ = ["batch_size", "limit"]
    BATCH_SIZE_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    batch_size: int
    limit: _run_pb2.BatchLimit
    def __init__(self, limit: _Optional[_Union[_run_pb2.BatchLimit, str]] = ..., batch_size: _Optional[int] = ...) -> None: ...

class ListRunsRequest(_message.Message):
    __slots__ = ["database", "page_size", "page_token"]
    DATABASE_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    database: str
    page_size: int
    page_token: str
    def __init__(self, database: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListRunsResponse(_message.Message):
    __slots__ = ["next_page_token", "runs"]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    RUNS_FIELD_NUMBER: _ClassVar[int]
    next_page_token: str
    runs: _containers.RepeatedCompositeFieldContainer[_run_pb2.Run]
    def __init__(self, runs: _Optional[_Iterable[_Union[_run_pb2.Run, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class PauseRequest(_message.Message):
    __slots__ = ["database", "note"]
    DATABASE_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    database: str
    note: str
    def __init__(self, database: _Optional[str] = ..., note: _Optional[str] = ...) -> None: ...

class PauseResponse(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class QuarantineByHand(_message.Message):
    __slots__ = ["keep_for", "note", "signpost", "tables", "take_along", "whole_schemas"]
    KEEP_FOR_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    SIGNPOST_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    TAKE_ALONG_FIELD_NUMBER: _ClassVar[int]
    WHOLE_SCHEMAS_FIELD_NUMBER: _ClassVar[int]
    keep_for: _duration_pb2.Duration
    note: str
    signpost: bool
    tables: _containers.RepeatedScalarFieldContainer[str]
    take_along: _containers.RepeatedScalarFieldContainer[_table_pb2.TakeAlong]
    whole_schemas: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, tables: _Optional[_Iterable[str]] = ..., whole_schemas: _Optional[_Iterable[str]] = ..., keep_for: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., take_along: _Optional[_Iterable[_Union[_table_pb2.TakeAlong, str]]] = ..., note: _Optional[str] = ..., signpost: bool = ...) -> None: ...

class RelayPoint(_message.Message):
    __slots__ = ["connections", "table_duration"]
    CONNECTIONS_FIELD_NUMBER: _ClassVar[int]
    TABLE_DURATION_FIELD_NUMBER: _ClassVar[int]
    connections: int
    table_duration: _duration_pb2.Duration
    def __init__(self, connections: _Optional[int] = ..., table_duration: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class ResumeRequest(_message.Message):
    __slots__ = ["database"]
    DATABASE_FIELD_NUMBER: _ClassVar[int]
    database: str
    def __init__(self, database: _Optional[str] = ...) -> None: ...

class ResumeResponse(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class StartRunRequest(_message.Message):
    __slots__ = ["approve", "database", "max_duration", "max_tables", "plan_id", "request_id", "stop_after_bytes"]
    APPROVE_FIELD_NUMBER: _ClassVar[int]
    DATABASE_FIELD_NUMBER: _ClassVar[int]
    MAX_DURATION_FIELD_NUMBER: _ClassVar[int]
    MAX_TABLES_FIELD_NUMBER: _ClassVar[int]
    PLAN_ID_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    STOP_AFTER_BYTES_FIELD_NUMBER: _ClassVar[int]
    approve: bool
    database: str
    max_duration: _duration_pb2.Duration
    max_tables: int
    plan_id: str
    request_id: str
    stop_after_bytes: int
    def __init__(self, database: _Optional[str] = ..., request_id: _Optional[str] = ..., plan_id: _Optional[str] = ..., approve: bool = ..., max_tables: _Optional[int] = ..., max_duration: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., stop_after_bytes: _Optional[int] = ...) -> None: ...

class StartRunResponse(_message.Message):
    __slots__ = ["run"]
    RUN_FIELD_NUMBER: _ClassVar[int]
    run: _run_pb2.Run
    def __init__(self, run: _Optional[_Union[_run_pb2.Run, _Mapping]] = ...) -> None: ...

class WatchRunRequest(_message.Message):
    __slots__ = ["database", "run_id"]
    DATABASE_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    database: str
    run_id: int
    def __init__(self, database: _Optional[str] = ..., run_id: _Optional[int] = ...) -> None: ...

class WatchRunResponse(_message.Message):
    __slots__ = ["run"]
    RUN_FIELD_NUMBER: _ClassVar[int]
    run: _run_pb2.Run
    def __init__(self, run: _Optional[_Union[_run_pb2.Run, _Mapping]] = ...) -> None: ...

class DatabaseState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Severity(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
