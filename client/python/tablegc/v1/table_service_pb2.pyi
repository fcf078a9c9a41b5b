from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from tablegc.v1 import table_pb2 as _table_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

CONFIDENCE_HIGH: Confidence
CONFIDENCE_LOW: Confidence
CONFIDENCE_MEDIUM: Confidence
CONFIDENCE_UNSPECIFIED: Confidence
DESCRIPTOR: _descriptor.FileDescriptor
EVENT_ARCHIVED: Event
EVENT_ARCHIVE_WAIVED: Event
EVENT_CONFIGURATION_FORGOTTEN: Event
EVENT_DROPPED: Event
EVENT_DROPPED_BY_HAND: Event
EVENT_HELD: Event
EVENT_MOVED_ASIDE: Event
EVENT_QUARANTINED: Event
EVENT_RELEASED: Event
EVENT_RESTORED: Event
EVENT_SCHEMA_DROPPED: Event
EVENT_UNHELD: Event
EVENT_UNLEASED: Event
EVENT_UNSPECIFIED: Event
LOOK_ABANDONED: Look
LOOK_COPIES: Look
LOOK_DATED: Look
LOOK_EMPTY: Look
LOOK_LEFTOVERS: Look
LOOK_NUMBERED: Look
LOOK_PARTITIONS: Look
LOOK_SCHEMAS: Look
LOOK_UNSPECIFIED: Look
LOOK_UNUSED: Look
LOOK_VERSIONS: Look
LOOK_VIEWS: Look
LOOK_WRITTEN: Look
TABLE_ORDER_DUE_FIRST: TableOrder
TABLE_ORDER_LARGEST: TableOrder
TABLE_ORDER_OLDEST: TableOrder
TABLE_ORDER_UNSPECIFIED: TableOrder

class ExplainTableRequest(_message.Message):
    __slots__ = ["database", "table", "whole_schema"]
    DATABASE_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    WHOLE_SCHEMA_FIELD_NUMBER: _ClassVar[int]
    database: str
    table: str
    whole_schema: str
    def __init__(self, database: _Optional[str] = ..., table: _Optional[str] = ..., whole_schema: _Optional[str] = ...) -> None: ...

class ExplainTableResponse(_message.Message):
    __slots__ = ["rule_description", "table", "warnings"]
    RULE_DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    rule_description: str
    table: _table_pb2.Table
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, table: _Optional[_Union[_table_pb2.Table, _Mapping]] = ..., rule_description: _Optional[str] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class Family(_message.Message):
    __slots__ = ["age_evidence", "blocked_count", "blocker", "confidence", "date_format", "doubts", "evidence", "excludes", "glob", "has_trees", "idle_for", "idle_time", "largest", "last_read_time", "look", "managed", "members", "newest_time", "older_than", "oldest_time", "owner_roles", "preset", "read_count", "regexes", "schema", "schema_count", "schemas", "size_bytes", "size_estimated", "table_count", "view_count"]
    AGE_EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    BLOCKED_COUNT_FIELD_NUMBER: _ClassVar[int]
    BLOCKER_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    DATE_FORMAT_FIELD_NUMBER: _ClassVar[int]
    DOUBTS_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    EXCLUDES_FIELD_NUMBER: _ClassVar[int]
    GLOB_FIELD_NUMBER: _ClassVar[int]
    HAS_TREES_FIELD_NUMBER: _ClassVar[int]
    IDLE_FOR_FIELD_NUMBER: _ClassVar[int]
    IDLE_TIME_FIELD_NUMBER: _ClassVar[int]
    LARGEST_FIELD_NUMBER: _ClassVar[int]
    LAST_READ_TIME_FIELD_NUMBER: _ClassVar[int]
    LOOK_FIELD_NUMBER: _ClassVar[int]
    MANAGED_FIELD_NUMBER: _ClassVar[int]
    MEMBERS_FIELD_NUMBER: _ClassVar[int]
    NEWEST_TIME_FIELD_NUMBER: _ClassVar[int]
    OLDER_THAN_FIELD_NUMBER: _ClassVar[int]
    OLDEST_TIME_FIELD_NUMBER: _ClassVar[int]
    OWNER_ROLES_FIELD_NUMBER: _ClassVar[int]
    PRESET_FIELD_NUMBER: _ClassVar[int]
    READ_COUNT_FIELD_NUMBER: _ClassVar[int]
    REGEXES_FIELD_NUMBER: _ClassVar[int]
    SCHEMAS_FIELD_NUMBER: _ClassVar[int]
    SCHEMA_COUNT_FIELD_NUMBER: _ClassVar[int]
    SCHEMA_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    SIZE_ESTIMATED_FIELD_NUMBER: _ClassVar[int]
    TABLE_COUNT_FIELD_NUMBER: _ClassVar[int]
    VIEW_COUNT_FIELD_NUMBER: _ClassVar[int]
    age_evidence: _table_pb2.AgeEvidence
    blocked_count: int
    blocker: str
    confidence: Confidence
    date_format: str
    doubts: _containers.RepeatedScalarFieldContainer[str]
    evidence: str
    excludes: _containers.RepeatedScalarFieldContainer[str]
    glob: str
    has_trees: bool
    idle_for: _duration_pb2.Duration
    idle_time: _timestamp_pb2.Timestamp
    largest: str
    last_read_time: _timestamp_pb2.Timestamp
    look: Look
    managed: bool
    members: _containers.RepeatedCompositeFieldContainer[FamilyMember]
    newest_time: _timestamp_pb2.Timestamp
    older_than: _duration_pb2.Duration
    oldest_time: _timestamp_pb2.Timestamp
    owner_roles: _containers.RepeatedScalarFieldContainer[str]
    preset: str
    read_count: int
    regexes: _containers.RepeatedScalarFieldContainer[str]
    schema: str
    schema_count: int
    schemas: _containers.RepeatedScalarFieldContainer[str]
    size_bytes: int
    size_estimated: bool
    table_count: int
    view_count: int
    def __init__(self, schema: _Optional[str] = ..., glob: _Optional[str] = ..., table_count: _Optional[int] = ..., size_bytes: _Optional[int] = ..., oldest_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., newest_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., preset: _Optional[str] = ..., managed: bool = ..., look: _Optional[_Union[Look, str]] = ..., confidence: _Optional[_Union[Confidence, str]] = ..., schema_count: _Optional[int] = ..., size_estimated: bool = ..., age_evidence: _Optional[_Union[_table_pb2.AgeEvidence, str]] = ..., read_count: _Optional[int] = ..., last_read_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., owner_roles: _Optional[_Iterable[str]] = ..., blocked_count: _Optional[int] = ..., blocker: _Optional[str] = ..., regexes: _Optional[_Iterable[str]] = ..., date_format: _Optional[str] = ..., older_than: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., has_trees: bool = ..., members: _Optional[_Iterable[_Union[FamilyMember, _Mapping]]] = ..., schemas: _Optional[_Iterable[str]] = ..., excludes: _Optional[_Iterable[str]] = ..., idle_for: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., view_count: _Optional[int] = ..., idle_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., evidence: _Optional[str] = ..., doubts: _Optional[_Iterable[str]] = ..., largest: _Optional[str] = ...) -> None: ...

class FamilyMember(_message.Message):
    __slots__ = ["age_evidence", "age_time", "blocker", "doubts", "evidence", "idle_time", "kind", "last_read_time", "name", "owner_role", "read", "size_bytes", "size_estimated"]
    AGE_EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    AGE_TIME_FIELD_NUMBER: _ClassVar[int]
    BLOCKER_FIELD_NUMBER: _ClassVar[int]
    DOUBTS_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    IDLE_TIME_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    LAST_READ_TIME_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    OWNER_ROLE_FIELD_NUMBER: _ClassVar[int]
    READ_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    SIZE_ESTIMATED_FIELD_NUMBER: _ClassVar[int]
    age_evidence: _table_pb2.AgeEvidence
    age_time: _timestamp_pb2.Timestamp
    blocker: str
    doubts: _containers.RepeatedScalarFieldContainer[str]
    evidence: str
    idle_time: _timestamp_pb2.Timestamp
    kind: _table_pb2.Kind
    last_read_time: _timestamp_pb2.Timestamp
    name: str
    owner_role: str
    read: bool
    size_bytes: int
    size_estimated: bool
    def __init__(self, name: _Optional[str] = ..., kind: _Optional[_Union[_table_pb2.Kind, str]] = ..., size_bytes: _Optional[int] = ..., size_estimated: bool = ..., age_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., age_evidence: _Optional[_Union[_table_pb2.AgeEvidence, str]] = ..., read: bool = ..., last_read_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., owner_role: _Optional[str] = ..., blocker: _Optional[str] = ..., idle_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., evidence: _Optional[str] = ..., doubts: _Optional[_Iterable[str]] = ...) -> None: ...

class HoldTablesRequest(_message.Message):
    __slots__ = ["database", "duration", "note", "request_id", "tables", "whole_schemas"]
    DATABASE_FIELD_NUMBER: _ClassVar[int]
    DURATION_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    WHOLE_SCHEMAS_FIELD_NUMBER: _ClassVar[int]
    database: str
    duration: _duration_pb2.Duration
    note: str
    request_id: str
    tables: _containers.RepeatedScalarFieldContainer[str]
    whole_schemas: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, database: _Optional[str] = ..., request_id: _Optional[str] = ..., tables: _Optional[_Iterable[str]] = ..., note: _Optional[str] = ..., whole_schemas: _Optional[_Iterable[str]] = ..., duration: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class HoldTablesResponse(_message.Message):
    __slots__ = ["incomplete", "notes", "other_counts", "table_count", "tables"]
    INCOMPLETE_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    OTHER_COUNTS_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    TABLE_COUNT_FIELD_NUMBER: _ClassVar[int]
    incomplete: bool
    notes: _containers.RepeatedScalarFieldContainer[str]
    other_counts: _containers.RepeatedCompositeFieldContainer[_table_pb2.KindCount]
    table_count: int
    tables: _containers.RepeatedCompositeFieldContainer[_table_pb2.Table]
    def __init__(self, tables: _Optional[_Iterable[_Union[_table_pb2.Table, _Mapping]]] = ..., notes: _Optional[_Iterable[str]] = ..., incomplete: bool = ..., table_count: _Optional[int] = ..., other_counts: _Optional[_Iterable[_Union[_table_pb2.KindCount, _Mapping]]] = ...) -> None: ...

class LedgerEntry(_message.Message):
    __slots__ = ["age_evidence", "age_time", "approved", "archive", "archive_bytes", "archive_sha256", "caller", "event", "id", "idle_time", "kind", "leased_by", "member_count", "members_only", "note", "owner_role", "reason", "root", "rule_description", "run_id", "size_bytes", "source", "table", "table_id", "time"]
    AGE_EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    AGE_TIME_FIELD_NUMBER: _ClassVar[int]
    APPROVED_FIELD_NUMBER: _ClassVar[int]
    ARCHIVE_BYTES_FIELD_NUMBER: _ClassVar[int]
    ARCHIVE_FIELD_NUMBER: _ClassVar[int]
    ARCHIVE_SHA256_FIELD_NUMBER: _ClassVar[int]
    CALLER_FIELD_NUMBER: _ClassVar[int]
    EVENT_FIELD_NUMBER: _ClassVar[int]
    IDLE_TIME_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    LEASED_BY_FIELD_NUMBER: _ClassVar[int]
    MEMBERS_ONLY_FIELD_NUMBER: _ClassVar[int]
    MEMBER_COUNT_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    OWNER_ROLE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    ROOT_FIELD_NUMBER: _ClassVar[int]
    RULE_DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    TABLE_ID_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    age_evidence: _table_pb2.AgeEvidence
    age_time: _timestamp_pb2.Timestamp
    approved: bool
    archive: str
    archive_bytes: int
    archive_sha256: str
    caller: str
    event: Event
    id: int
    idle_time: _timestamp_pb2.Timestamp
    kind: _table_pb2.Kind
    leased_by: str
    member_count: int
    members_only: bool
    note: str
    owner_role: str
    reason: _table_pb2.Reason
    root: str
    rule_description: str
    run_id: int
    size_bytes: int
    source: str
    table: str
    table_id: int
    time: _timestamp_pb2.Timestamp
    def __init__(self, id: _Optional[int] = ..., time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., event: _Optional[_Union[Event, str]] = ..., table: _Optional[str] = ..., table_id: _Optional[int] = ..., run_id: _Optional[int] = ..., caller: _Optional[str] = ..., reason: _Optional[_Union[_table_pb2.Reason, str]] = ..., source: _Optional[str] = ..., size_bytes: _Optional[int] = ..., member_count: _Optional[int] = ..., members_only: bool = ..., root: _Optional[str] = ..., kind: _Optional[_Union[_table_pb2.Kind, str]] = ..., archive: _Optional[str] = ..., archive_bytes: _Optional[int] = ..., archive_sha256: _Optional[str] = ..., rule_description: _Optional[str] = ..., age_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., age_evidence: _Optional[_Union[_table_pb2.AgeEvidence, str]] = ..., idle_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., leased_by: _Optional[str] = ..., approved: bool = ..., note: _Optional[str] = ..., owner_role: _Optional[str] = ...) -> None: ...

class ListHistoryRequest(_message.Message):
    __slots__ = ["database", "marks", "max_age", "members", "name_glob", "owner_role", "page_size", "page_token", "rule", "run_id", "schema_glob", "table", "whole_schema"]
    DATABASE_FIELD_NUMBER: _ClassVar[int]
    MARKS_FIELD_NUMBER: _ClassVar[int]
    MAX_AGE_FIELD_NUMBER: _ClassVar[int]
    MEMBERS_FIELD_NUMBER: _ClassVar[int]
    NAME_GLOB_FIELD_NUMBER: _ClassVar[int]
    OWNER_ROLE_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    SCHEMA_GLOB_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    WHOLE_SCHEMA_FIELD_NUMBER: _ClassVar[int]
    database: str
    marks: bool
    max_age: _duration_pb2.Duration
    members: bool
    name_glob: str
    owner_role: str
    page_size: int
    page_token: str
    rule: str
    run_id: int
    schema_glob: str
    table: str
    whole_schema: str
    def __init__(self, database: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., table: _Optional[str] = ..., run_id: _Optional[int] = ..., max_age: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., members: bool = ..., whole_schema: _Optional[str] = ..., marks: bool = ..., schema_glob: _Optional[str] = ..., name_glob: _Optional[str] = ..., rule: _Optional[str] = ..., owner_role: _Optional[str] = ...) -> None: ...

class ListHistoryResponse(_message.Message):
    __slots__ = ["entries", "next_page_token"]
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    entries: _containers.RepeatedCompositeFieldContainer[LedgerEntry]
    next_page_token: str
    def __init__(self, entries: _Optional[_Iterable[_Union[LedgerEntry, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ListTablesRequest(_message.Message):
    __slots__ = ["all_kinds", "archived", "database", "due_within", "lease_owner", "members", "name_glob", "order", "owner_role", "page_size", "page_token", "plan_id", "rule", "run_id", "schema_glob", "states", "with_reported"]
    ALL_KINDS_FIELD_NUMBER: _ClassVar[int]
    ARCHIVED_FIELD_NUMBER: _ClassVar[int]
    DATABASE_FIELD_NUMBER: _ClassVar[int]
    DUE_WITHIN_FIELD_NUMBER: _ClassVar[int]
    LEASE_OWNER_FIELD_NUMBER: _ClassVar[int]
    MEMBERS_FIELD_NUMBER: _ClassVar[int]
    NAME_GLOB_FIELD_NUMBER: _ClassVar[int]
    ORDER_FIELD_NUMBER: _ClassVar[int]
    OWNER_ROLE_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    PLAN_ID_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    SCHEMA_GLOB_FIELD_NUMBER: _ClassVar[int]
    STATES_FIELD_NUMBER: _ClassVar[int]
    WITH_REPORTED_FIELD_NUMBER: _ClassVar[int]
    all_kinds: bool
    archived: bool
    database: str
    due_within: _duration_pb2.Duration
    lease_owner: str
    members: bool
    name_glob: str
    order: TableOrder
    owner_role: str
    page_size: int
    page_token: str
    plan_id: str
    rule: str
    run_id: int
    schema_glob: str
    states: _containers.RepeatedScalarFieldContainer[_table_pb2.TableState]
    with_reported: bool
    def __init__(self, database: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., plan_id: _Optional[str] = ..., states: _Optional[_Iterable[_Union[_table_pb2.TableState, str]]] = ..., schema_glob: _Optional[str] = ..., name_glob: _Optional[str] = ..., rule: _Optional[str] = ..., lease_owner: _Optional[str] = ..., order: _Optional[_Union[TableOrder, str]] = ..., members: bool = ..., owner_role: _Optional[str] = ..., run_id: _Optional[int] = ..., due_within: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., with_reported: bool = ..., all_kinds: bool = ..., archived: bool = ...) -> None: ...

class ListTablesResponse(_message.Message):
    __slots__ = ["next_page_token", "tables", "total_size"]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    TOTAL_SIZE_FIELD_NUMBER: _ClassVar[int]
    next_page_token: str
    tables: _containers.RepeatedCompositeFieldContainer[_table_pb2.Table]
    total_size: int
    def __init__(self, tables: _Optional[_Iterable[_Union[_table_pb2.Table, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., total_size: _Optional[int] = ...) -> None: ...

class RegisterTablesRequest(_message.Message):
    __slots__ = ["action", "database", "keep_for", "owner", "refuse_takeover", "request_id", "tables", "take_along", "ttl", "whole_schemas"]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    DATABASE_FIELD_NUMBER: _ClassVar[int]
    KEEP_FOR_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    REFUSE_TAKEOVER_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    TAKE_ALONG_FIELD_NUMBER: _ClassVar[int]
    TTL_FIELD_NUMBER: _ClassVar[int]
    WHOLE_SCHEMAS_FIELD_NUMBER: _ClassVar[int]
    action: _table_pb2.Action
    database: str
    keep_for: _duration_pb2.Duration
    owner: str
    refuse_takeover: bool
    request_id: str
    tables: _containers.RepeatedScalarFieldContainer[str]
    take_along: _containers.RepeatedScalarFieldContainer[_table_pb2.TakeAlong]
    ttl: _duration_pb2.Duration
    whole_schemas: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, database: _Optional[str] = ..., request_id: _Optional[str] = ..., tables: _Optional[_Iterable[str]] = ..., ttl: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., owner: _Optional[str] = ..., action: _Optional[_Union[_table_pb2.Action, str]] = ..., keep_for: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., take_along: _Optional[_Iterable[_Union[_table_pb2.TakeAlong, str]]] = ..., whole_schemas: _Optional[_Iterable[str]] = ..., refuse_takeover: bool = ...) -> None: ...

class RegisterTablesResponse(_message.Message):
    __slots__ = ["other_counts", "table_count", "tables"]
    OTHER_COUNTS_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    TABLE_COUNT_FIELD_NUMBER: _ClassVar[int]
    other_counts: _containers.RepeatedCompositeFieldContainer[_table_pb2.KindCount]
    table_count: int
    tables: _containers.RepeatedCompositeFieldContainer[_table_pb2.Table]
    def __init__(self, tables: _Optional[_Iterable[_Union[_table_pb2.Table, _Mapping]]] = ..., table_count: _Optional[int] = ..., other_counts: _Optional[_Iterable[_Union[_table_pb2.KindCount, _Mapping]]] = ...) -> None: ...

class ReleaseLeasesRequest(_message.Message):
    __slots__ = ["database", "keep_flags", "owner", "request_id", "tables", "whole_schemas"]
    DATABASE_FIELD_NUMBER: _ClassVar[int]
    KEEP_FLAGS_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    WHOLE_SCHEMAS_FIELD_NUMBER: _ClassVar[int]
    database: str
    keep_flags: bool
    owner: str
    request_id: str
    tables: _containers.RepeatedScalarFieldContainer[str]
    whole_schemas: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, database: _Optional[str] = ..., request_id: _Optional[str] = ..., tables: _Optional[_Iterable[str]] = ..., owner: _Optional[str] = ..., whole_schemas: _Optional[_Iterable[str]] = ..., keep_flags: bool = ...) -> None: ...

class ReleaseLeasesResponse(_message.Message):
    __slots__ = ["other_counts", "table_count", "tables"]
    OTHER_COUNTS_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    TABLE_COUNT_FIELD_NUMBER: _ClassVar[int]
    other_counts: _containers.RepeatedCompositeFieldContainer[_table_pb2.KindCount]
    table_count: int
    tables: _containers.RepeatedCompositeFieldContainer[_table_pb2.Table]
    def __init__(self, tables: _Optional[_Iterable[_Union[_table_pb2.Table, _Mapping]]] = ..., table_count: _Optional[int] = ..., other_counts: _Optional[_Iterable[_Union[_table_pb2.KindCount, _Mapping]]] = ...) -> None: ...

class RenewLeasesRequest(_message.Message):
    __slots__ = ["database", "owner", "tables", "ttl", "whole_schemas"]
    DATABASE_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    TTL_FIELD_NUMBER: _ClassVar[int]
    WHOLE_SCHEMAS_FIELD_NUMBER: _ClassVar[int]
    database: str
    owner: str
    tables: _containers.RepeatedScalarFieldContainer[str]
    ttl: _duration_pb2.Duration
    whole_schemas: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, database: _Optional[str] = ..., tables: _Optional[_Iterable[str]] = ..., owner: _Optional[str] = ..., ttl: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., whole_schemas: _Optional[_Iterable[str]] = ...) -> None: ...

class RenewLeasesResponse(_message.Message):
    __slots__ = ["end_time", "other_counts", "table_count", "tables"]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    OTHER_COUNTS_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    TABLE_COUNT_FIELD_NUMBER: _ClassVar[int]
    end_time: _timestamp_pb2.Timestamp
    other_counts: _containers.RepeatedCompositeFieldContainer[_table_pb2.KindCount]
    table_count: int
    tables: _containers.RepeatedCompositeFieldContainer[_table_pb2.Table]
    def __init__(self, tables: _Optional[_Iterable[_Union[_table_pb2.Table, _Mapping]]] = ..., table_count: _Optional[int] = ..., end_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., other_counts: _Optional[_Iterable[_Union[_table_pb2.KindCount, _Mapping]]] = ...) -> None: ...

class RestoreTablesRequest(_message.Message):
    __slots__ = ["archived_units", "database", "new_name", "quarantined_units", "request_id", "rows_only", "run_id", "table", "table_id", "whole_schema"]
    ARCHIVED_UNITS_FIELD_NUMBER: _ClassVar[int]
    DATABASE_FIELD_NUMBER: _ClassVar[int]
    NEW_NAME_FIELD_NUMBER: _ClassVar[int]
    QUARANTINED_UNITS_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    ROWS_ONLY_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    TABLE_ID_FIELD_NUMBER: _ClassVar[int]
    WHOLE_SCHEMA_FIELD_NUMBER: _ClassVar[int]
    archived_units: _containers.RepeatedScalarFieldContainer[str]
    database: str
    new_name: str
    quarantined_units: _containers.RepeatedScalarFieldContainer[str]
    request_id: str
    rows_only: bool
    run_id: int
    table: str
    table_id: int
    whole_schema: str
    def __init__(self, database: _Optional[str] = ..., request_id: _Optional[str] = ..., table: _Optional[str] = ..., table_id: _Optional[int] = ..., run_id: _Optional[int] = ..., whole_schema: _Optional[str] = ..., new_name: _Optional[str] = ..., archived_units: _Optional[_Iterable[str]] = ..., quarantined_units: _Optional[_Iterable[str]] = ..., rows_only: bool = ...) -> None: ...

class RestoreTablesResponse(_message.Message):
    __slots__ = ["failures", "incomplete", "notes", "other_counts", "remedies", "table_count", "tables"]
    FAILURES_FIELD_NUMBER: _ClassVar[int]
    INCOMPLETE_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    OTHER_COUNTS_FIELD_NUMBER: _ClassVar[int]
    REMEDIES_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    TABLE_COUNT_FIELD_NUMBER: _ClassVar[int]
    failures: _containers.RepeatedScalarFieldContainer[str]
    incomplete: bool
    notes: _containers.RepeatedScalarFieldContainer[str]
    other_counts: _containers.RepeatedCompositeFieldContainer[_table_pb2.KindCount]
    remedies: _containers.RepeatedCompositeFieldContainer[_table_pb2.Remedy]
    table_count: int
    tables: _containers.RepeatedCompositeFieldContainer[_table_pb2.Table]
    def __init__(self, tables: _Optional[_Iterable[_Union[_table_pb2.Table, _Mapping]]] = ..., table_count: _Optional[int] = ..., notes: _Optional[_Iterable[str]] = ..., incomplete: bool = ..., other_counts: _Optional[_Iterable[_Union[_table_pb2.KindCount, _Mapping]]] = ..., failures: _Optional[_Iterable[str]] = ..., remedies: _Optional[_Iterable[_Union[_table_pb2.Remedy, _Mapping]]] = ...) -> None: ...

class Share(_message.Message):
    __slots__ = ["size_bytes", "table_count"]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    TABLE_COUNT_FIELD_NUMBER: _ClassVar[int]
    size_bytes: int
    table_count: int
    def __init__(self, table_count: _Optional[int] = ..., size_bytes: _Optional[int] = ...) -> None: ...

class SuggestRulesRequest(_message.Message):
    __slots__ = ["database", "members"]
    DATABASE_FIELD_NUMBER: _ClassVar[int]
    MEMBERS_FIELD_NUMBER: _ClassVar[int]
    database: str
    members: bool
    def __init__(self, database: _Optional[str] = ..., members: bool = ...) -> None: ...

class SuggestRulesResponse(_message.Message):
    __slots__ = ["all", "count_start_time", "database", "families", "family_count", "high", "low", "medium", "notes", "quarantined", "rules_yaml", "size_bytes", "size_estimated", "sweep", "table_count", "time", "unseen_standby", "watching_helps"]
    ALL_FIELD_NUMBER: _ClassVar[int]
    COUNT_START_TIME_FIELD_NUMBER: _ClassVar[int]
    DATABASE_FIELD_NUMBER: _ClassVar[int]
    FAMILIES_FIELD_NUMBER: _ClassVar[int]
    FAMILY_COUNT_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    LOW_FIELD_NUMBER: _ClassVar[int]
    MEDIUM_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    QUARANTINED_FIELD_NUMBER: _ClassVar[int]
    RULES_YAML_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    SIZE_ESTIMATED_FIELD_NUMBER: _ClassVar[int]
    SWEEP_FIELD_NUMBER: _ClassVar[int]
    TABLE_COUNT_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    UNSEEN_STANDBY_FIELD_NUMBER: _ClassVar[int]
    WATCHING_HELPS_FIELD_NUMBER: _ClassVar[int]
    all: Share
    count_start_time: _timestamp_pb2.Timestamp
    database: str
    families: _containers.RepeatedCompositeFieldContainer[Family]
    family_count: int
    high: Share
    low: Share
    medium: Share
    notes: _containers.RepeatedScalarFieldContainer[str]
    quarantined: Share
    rules_yaml: str
    size_bytes: int
    size_estimated: bool
    sweep: SuggestedSweep
    table_count: int
    time: _timestamp_pb2.Timestamp
    unseen_standby: str
    watching_helps: bool
    def __init__(self, families: _Optional[_Iterable[_Union[Family, _Mapping]]] = ..., rules_yaml: _Optional[str] = ..., family_count: _Optional[int] = ..., table_count: _Optional[int] = ..., size_bytes: _Optional[int] = ..., size_estimated: bool = ..., time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., database: _Optional[str] = ..., all: _Optional[_Union[Share, _Mapping]] = ..., high: _Optional[_Union[Share, _Mapping]] = ..., medium: _Optional[_Union[Share, _Mapping]] = ..., low: _Optional[_Union[Share, _Mapping]] = ..., quarantined: _Optional[_Union[Share, _Mapping]] = ..., count_start_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., notes: _Optional[_Iterable[str]] = ..., unseen_standby: _Optional[str] = ..., watching_helps: bool = ..., sweep: _Optional[_Union[SuggestedSweep, _Mapping]] = ...) -> None: ...

class SuggestedSweep(_message.Message):
    __slots__ = ["has_materialized_views", "partial", "signpost", "tables", "whole_schemas"]
    HAS_MATERIALIZED_VIEWS_FIELD_NUMBER: _ClassVar[int]
    PARTIAL_FIELD_NUMBER: _ClassVar[int]
    SIGNPOST_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    WHOLE_SCHEMAS_FIELD_NUMBER: _ClassVar[int]
    has_materialized_views: bool
    partial: bool
    signpost: bool
    tables: _containers.RepeatedScalarFieldContainer[str]
    whole_schemas: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, tables: _Optional[_Iterable[str]] = ..., whole_schemas: _Optional[_Iterable[str]] = ..., has_materialized_views: bool = ..., partial: bool = ..., signpost: bool = ...) -> None: ...

class UnholdTablesRequest(_message.Message):
    __slots__ = ["database", "request_id", "tables", "whole_schemas"]
    DATABASE_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    WHOLE_SCHEMAS_FIELD_NUMBER: _ClassVar[int]
    database: str
    request_id: str
    tables: _containers.RepeatedScalarFieldContainer[str]
    whole_schemas: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, database: _Optional[str] = ..., request_id: _Optional[str] = ..., tables: _Optional[_Iterable[str]] = ..., whole_schemas: _Optional[_Iterable[str]] = ...) -> None: ...

class UnholdTablesResponse(_message.Message):
    __slots__ = ["notes", "other_counts", "table_count", "tables"]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    OTHER_COUNTS_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    TABLE_COUNT_FIELD_NUMBER: _ClassVar[int]
    notes: _containers.RepeatedScalarFieldContainer[str]
    other_counts: _containers.RepeatedCompositeFieldContainer[_table_pb2.KindCount]
    table_count: int
    tables: _containers.RepeatedCompositeFieldContainer[_table_pb2.Table]
    def __init__(self, tables: _Optional[_Iterable[_Union[_table_pb2.Table, _Mapping]]] = ..., notes: _Optional[_Iterable[str]] = ..., table_count: _Optional[int] = ..., other_counts: _Optional[_Iterable[_Union[_table_pb2.KindCount, _Mapping]]] = ...) -> None: ...

class UnregisterTablesRequest(_message.Message):
    __slots__ = ["database", "keep_from_owner", "owner", "request_id", "tables", "whole_schemas"]
    DATABASE_FIELD_NUMBER: _ClassVar[int]
    KEEP_FROM_OWNER_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    WHOLE_SCHEMAS_FIELD_NUMBER: _ClassVar[int]
    database: str
    keep_from_owner: str
    owner: str
    request_id: str
    tables: _containers.RepeatedScalarFieldContainer[str]
    whole_schemas: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, database: _Optional[str] = ..., request_id: _Optional[str] = ..., tables: _Optional[_Iterable[str]] = ..., owner: _Optional[str] = ..., whole_schemas: _Optional[_Iterable[str]] = ..., keep_from_owner: _Optional[str] = ...) -> None: ...

class UnregisterTablesResponse(_message.Message):
    __slots__ = ["other_counts", "table_count", "tables"]
    OTHER_COUNTS_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    TABLE_COUNT_FIELD_NUMBER: _ClassVar[int]
    other_counts: _containers.RepeatedCompositeFieldContainer[_table_pb2.KindCount]
    table_count: int
    tables: _containers.RepeatedCompositeFieldContainer[_table_pb2.Table]
    def __init__(self, tables: _Optional[_Iterable[_Union[_table_pb2.Table, _Mapping]]] = ..., table_count: _Optional[int] = ..., other_counts: _Optional[_Iterable[_Union[_table_pb2.KindCount, _Mapping]]] = ...) -> None: ...

class WaiveArchivesRequest(_message.Message):
    __slots__ = ["database", "note", "request_id", "tables", "whole_schemas"]
    DATABASE_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    WHOLE_SCHEMAS_FIELD_NUMBER: _ClassVar[int]
    database: str
    note: str
    request_id: str
    tables: _containers.RepeatedScalarFieldContainer[str]
    whole_schemas: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, database: _Optional[str] = ..., request_id: _Optional[str] = ..., tables: _Optional[_Iterable[str]] = ..., whole_schemas: _Optional[_Iterable[str]] = ..., note: _Optional[str] = ...) -> None: ...

class WaiveArchivesResponse(_message.Message):
    __slots__ = ["other_counts", "table_count", "tables"]
    OTHER_COUNTS_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    TABLE_COUNT_FIELD_NUMBER: _ClassVar[int]
    other_counts: _containers.RepeatedCompositeFieldContainer[_table_pb2.KindCount]
    table_count: int
    tables: _containers.RepeatedCompositeFieldContainer[_table_pb2.Table]
    def __init__(self, tables: _Optional[_Iterable[_Union[_table_pb2.Table, _Mapping]]] = ..., table_count: _Optional[int] = ..., other_counts: _Optional[_Iterable[_Union[_table_pb2.KindCount, _Mapping]]] = ...) -> None: ...

class TableOrder(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Look(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Confidence(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Event(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
