from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

ACTION_DROP: Action
ACTION_QUARANTINE: Action
ACTION_REPORT: Action
ACTION_UNSPECIFIED: Action
AGE_EVIDENCE_COMMIT_TIME: AgeEvidence
AGE_EVIDENCE_FILE_TIME: AgeEvidence
AGE_EVIDENCE_FIRST_SEEN: AgeEvidence
AGE_EVIDENCE_NAME: AgeEvidence
AGE_EVIDENCE_PARTITION_BOUND: AgeEvidence
AGE_EVIDENCE_UNSPECIFIED: AgeEvidence
DESCRIPTOR: _descriptor.FileDescriptor
KIND_FOREIGN_TABLE: Kind
KIND_MATERIALIZED_VIEW: Kind
KIND_OTHER: Kind
KIND_SCHEMA: Kind
KIND_TABLE: Kind
KIND_UNSPECIFIED: Kind
KIND_VIEW: Kind
REASON_AMONG_NEWEST: Reason
REASON_ATTACHED: Reason
REASON_AWAITS_NOTICE: Reason
REASON_BUSY_SESSION: Reason
REASON_CHANGED: Reason
REASON_DEPENDENT: Reason
REASON_EXCLUDED: Reason
REASON_EXTENSION: Reason
REASON_GONE: Reason
REASON_HELD: Reason
REASON_LEASED: Reason
REASON_LEASE_ENDED: Reason
REASON_LEASE_GRACE: Reason
REASON_LIVE_TABLE_BUSY: Reason
REASON_LOCKED: Reason
REASON_NAMED_IN_CODE: Reason
REASON_NOTICE_FAILED: Reason
REASON_NOT_ARCHIVED: Reason
REASON_NOT_IDLE: Reason
REASON_NOT_SELECTED: Reason
REASON_NO_EVIDENCE: Reason
REASON_NO_PRIVILEGE: Reason
REASON_NO_RULE: Reason
REASON_OVER_BUDGET: Reason
REASON_PARENT_KEPT: Reason
REASON_PARTITION_IN_USE: Reason
REASON_QUARANTINED: Reason
REASON_QUARANTINE_ENDED: Reason
REASON_REGISTERED: Reason
REASON_REGISTRY_IN_DOUBT: Reason
REASON_RENAMED: Reason
REASON_REPLICATED: Reason
REASON_REPORT_ONLY: Reason
REASON_RETURNING: Reason
REASON_RULE: Reason
REASON_SERVER_ERROR: Reason
REASON_TOO_LARGE: Reason
REASON_TOO_YOUNG: Reason
REASON_UNFINISHED: Reason
REASON_UNMANAGED: Reason
REASON_UNREADABLE_NAME: Reason
REASON_UNREGISTERED: Reason
REASON_UNSPECIFIED: Reason
REASON_UNSUPPORTED: Reason
REASON_USED_IN_QUARANTINE: Reason
REASON_WITHIN_BUDGET: Reason
REMEDY_KIND_ALLOW_REFERENCES: RemedyKind
REMEDY_KIND_APPROVE: RemedyKind
REMEDY_KIND_CHOOSE_GENERATION: RemedyKind
REMEDY_KIND_DATE_BY_NAME: RemedyKind
REMEDY_KIND_DROP_BY_HAND: RemedyKind
REMEDY_KIND_GIVE_CONFIGURATION: RemedyKind
REMEDY_KIND_GIVE_TOKEN: RemedyKind
REMEDY_KIND_LIST_FLAGGED: RemedyKind
REMEDY_KIND_LIST_MEMBERS: RemedyKind
REMEDY_KIND_NAME_STANDBY: RemedyKind
REMEDY_KIND_REGISTER_AGAIN: RemedyKind
REMEDY_KIND_REGISTER_ATTACHED: RemedyKind
REMEDY_KIND_RELEASE: RemedyKind
REMEDY_KIND_REMOVE_DEPENDENTS: RemedyKind
REMEDY_KIND_REMOVE_THROUGH_EXTENSION: RemedyKind
REMEDY_KIND_RENAME_BY_HAND: RemedyKind
REMEDY_KIND_RESTORE_AGAIN: RemedyKind
REMEDY_KIND_RESTORE_OR_RELEASE: RemedyKind
REMEDY_KIND_RESTORE_OR_REMOVE_REFERENCE: RemedyKind
REMEDY_KIND_RESTORE_ROWS_ONLY: RemedyKind
REMEDY_KIND_RESTORE_UNDER_NEW_NAME: RemedyKind
REMEDY_KIND_SET_ACTION: RemedyKind
REMEDY_KIND_TAKE_PARTITIONS: RemedyKind
REMEDY_KIND_TAKE_VIEWS: RemedyKind
REMEDY_KIND_UNPUBLISH: RemedyKind
REMEDY_KIND_UNSPECIFIED: RemedyKind
REMEDY_KIND_WAIT_FOR_MEMBER: RemedyKind
REMEDY_KIND_WAIT_FOR_NEXT_RUN: RemedyKind
REMEDY_KIND_WAIT_FOR_QUARANTINE: RemedyKind
REMEDY_KIND_WAIT_FOR_RANGE: RemedyKind
REMEDY_KIND_WAIT_FOR_SESSION: RemedyKind
REMEDY_KIND_WAIVE_ARCHIVE: RemedyKind
STAGE_DROPPING: Stage
STAGE_LEAVING: Stage
STAGE_QUARANTINED: Stage
STAGE_RETURNING: Stage
STAGE_UNSPECIFIED: Stage
TABLE_STATE_ARCHIVED: TableState
TABLE_STATE_BLOCKED: TableState
TABLE_STATE_DUE: TableState
TABLE_STATE_FLAGGED: TableState
TABLE_STATE_HELD: TableState
TABLE_STATE_KEPT: TableState
TABLE_STATE_LEASED: TableState
TABLE_STATE_QUARANTINED: TableState
TABLE_STATE_REPORTED: TableState
TABLE_STATE_UNSPECIFIED: TableState
TAKE_ALONG_PARTITIONS: TakeAlong
TAKE_ALONG_UNSPECIFIED: TakeAlong
TAKE_ALONG_VIEWS: TakeAlong

class Advice(_message.Message):
    __slots__ = ["cause", "remedies"]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    REMEDIES_FIELD_NUMBER: _ClassVar[int]
    cause: str
    remedies: _containers.RepeatedCompositeFieldContainer[Remedy]
    def __init__(self, cause: _Optional[str] = ..., remedies: _Optional[_Iterable[_Union[Remedy, _Mapping]]] = ...) -> None: ...

class Hold(_message.Message):
    __slots__ = ["caller", "create_time", "end_time", "note", "run_id"]
    CALLER_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    caller: str
    create_time: _timestamp_pb2.Timestamp
    end_time: _timestamp_pb2.Timestamp
    note: str
    run_id: int
    def __init__(self, note: _Optional[str] = ..., caller: _Optional[str] = ..., create_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., run_id: _Optional[int] = ..., end_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class KindCount(_message.Message):
    __slots__ = ["count", "kind"]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    count: int
    kind: Kind
    def __init__(self, kind: _Optional[_Union[Kind, str]] = ..., count: _Optional[int] = ...) -> None: ...

class Lease(_message.Message):
    __slots__ = ["action", "caller", "end_time", "owner", "take_along", "taken_by", "ttl"]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    CALLER_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    TAKEN_BY_FIELD_NUMBER: _ClassVar[int]
    TAKE_ALONG_FIELD_NUMBER: _ClassVar[int]
    TTL_FIELD_NUMBER: _ClassVar[int]
    action: Action
    caller: str
    end_time: _timestamp_pb2.Timestamp
    owner: str
    take_along: _containers.RepeatedScalarFieldContainer[TakeAlong]
    taken_by: str
    ttl: _duration_pb2.Duration
    def __init__(self, owner: _Optional[str] = ..., end_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., ttl: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., action: _Optional[_Union[Action, str]] = ..., caller: _Optional[str] = ..., take_along: _Optional[_Iterable[_Union[TakeAlong, str]]] = ..., taken_by: _Optional[str] = ...) -> None: ...

class Quarantine(_message.Message):
    __slots__ = ["archive_to", "archived", "keep_for", "original_name", "run_id", "stage", "start_time"]
    ARCHIVED_FIELD_NUMBER: _ClassVar[int]
    ARCHIVE_TO_FIELD_NUMBER: _ClassVar[int]
    KEEP_FOR_FIELD_NUMBER: _ClassVar[int]
    ORIGINAL_NAME_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    START_TIME_FIELD_NUMBER: _ClassVar[int]
    archive_to: str
    archived: bool
    keep_for: _duration_pb2.Duration
    original_name: str
    run_id: int
    stage: Stage
    start_time: _timestamp_pb2.Timestamp
    def __init__(self, original_name: _Optional[str] = ..., run_id: _Optional[int] = ..., start_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., keep_for: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., stage: _Optional[_Union[Stage, str]] = ..., archived: bool = ..., archive_to: _Optional[str] = ...) -> None: ...

class Remedy(_message.Message):
    __slots__ = ["kind", "rule", "run_id", "table", "table_id", "whole_schema"]
    KIND_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    TABLE_ID_FIELD_NUMBER: _ClassVar[int]
    WHOLE_SCHEMA_FIELD_NUMBER: _ClassVar[int]
    kind: RemedyKind
    rule: str
    run_id: int
    table: str
    table_id: int
    whole_schema: str
    def __init__(self, kind: _Optional[_Union[RemedyKind, str]] = ..., table: _Optional[str] = ..., whole_schema: _Optional[str] = ..., table_id: _Optional[int] = ..., rule: _Optional[str] = ..., run_id: _Optional[int] = ...) -> None: ...

class Table(_message.Message):
    __slots__ = ["action", "advice", "age_evidence", "age_time", "due_time", "explanation", "hold", "id", "kind", "lease", "lost_member_count", "member_count", "name", "owner_role", "quarantine", "reason", "root", "rule", "size_bytes", "state", "use"]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    ADVICE_FIELD_NUMBER: _ClassVar[int]
    AGE_EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    AGE_TIME_FIELD_NUMBER: _ClassVar[int]
    DUE_TIME_FIELD_NUMBER: _ClassVar[int]
    EXPLANATION_FIELD_NUMBER: _ClassVar[int]
    HOLD_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    LEASE_FIELD_NUMBER: _ClassVar[int]
    LOST_MEMBER_COUNT_FIELD_NUMBER: _ClassVar[int]
    MEMBER_COUNT_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    OWNER_ROLE_FIELD_NUMBER: _ClassVar[int]
    QUARANTINE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    ROOT_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    USE_FIELD_NUMBER: _ClassVar[int]
    action: Action
    advice: Advice
    age_evidence: AgeEvidence
    age_time: _timestamp_pb2.Timestamp
    due_time: _timestamp_pb2.Timestamp
    explanation: str
    hold: Hold
    id: int
    kind: Kind
    lease: Lease
    lost_member_count: int
    member_count: int
    name: str
    owner_role: str
    quarantine: Quarantine
    reason: Reason
    root: str
    rule: str
    size_bytes: int
    state: TableState
    use: Use
    def __init__(self, name: _Optional[str] = ..., id: _Optional[int] = ..., owner_role: _Optional[str] = ..., state: _Optional[_Union[TableState, str]] = ..., reason: _Optional[_Union[Reason, str]] = ..., explanation: _Optional[str] = ..., rule: _Optional[str] = ..., action: _Optional[_Union[Action, str]] = ..., due_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., age_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., age_evidence: _Optional[_Union[AgeEvidence, str]] = ..., size_bytes: _Optional[int] = ..., lease: _Optional[_Union[Lease, _Mapping]] = ..., hold: _Optional[_Union[Hold, _Mapping]] = ..., quarantine: _Optional[_Union[Quarantine, _Mapping]] = ..., member_count: _Optional[int] = ..., root: _Optional[str] = ..., lost_member_count: _Optional[int] = ..., kind: _Optional[_Union[Kind, str]] = ..., use: _Optional[_Union[Use, _Mapping]] = ..., advice: _Optional[_Union[Advice, _Mapping]] = ...) -> None: ...

class TableCount(_message.Message):
    __slots__ = ["count", "kind", "reason", "size_bytes", "state", "tree_count"]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    TREE_COUNT_FIELD_NUMBER: _ClassVar[int]
    count: int
    kind: Kind
    reason: Reason
    size_bytes: int
    state: TableState
    tree_count: int
    def __init__(self, state: _Optional[_Union[TableState, str]] = ..., reason: _Optional[_Union[Reason, str]] = ..., count: _Optional[int] = ..., size_bytes: _Optional[int] = ..., tree_count: _Optional[int] = ..., kind: _Optional[_Union[Kind, str]] = ...) -> None: ...

class Use(_message.Message):
    __slots__ = ["count_start_time", "last_use_time", "read_count", "read_row_count", "write_count"]
    COUNT_START_TIME_FIELD_NUMBER: _ClassVar[int]
    LAST_USE_TIME_FIELD_NUMBER: _ClassVar[int]
    READ_COUNT_FIELD_NUMBER: _ClassVar[int]
    READ_ROW_COUNT_FIELD_NUMBER: _ClassVar[int]
    WRITE_COUNT_FIELD_NUMBER: _ClassVar[int]
    count_start_time: _timestamp_pb2.Timestamp
    last_use_time: _timestamp_pb2.Timestamp
    read_count: int
    read_row_count: int
    write_count: int
    def __init__(self, read_count: _Optional[int] = ..., write_count: _Optional[int] = ..., last_use_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., count_start_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., read_row_count: _Optional[int] = ...) -> None: ...

class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class TakeAlong(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Stage(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class TableState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Reason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Action(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class AgeEvidence(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class RemedyKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
