"""The calls that a job makes."""

import datetime
import os
import uuid
from collections.abc import Callable, Iterator
from typing import Literal

from google.protobuf.message import Message

from tablegc import collecting
from tablegc.connection import Connection, File, Response, open_channel, to_proto
from tablegc.errors import LeaseLost, RestoreIncomplete
from tablegc.lease import Lease
from tablegc.names import Names, as_list, split_into_calls
from tablegc.v1 import collector_service_pb2 as collector_api
from tablegc.v1 import table_pb2
from tablegc.v1 import table_service_pb2 as table_api
from tablegc.v1.run_pb2 import Plan, Run
from tablegc.v1.table_pb2 import Table

State = Literal["kept", "leased", "held", "reported", "due", "blocked", "quarantined", "flagged"]

_PAGE_SIZE = 1000


def _setting(name: str) -> str | None:
    return os.environ.get("TABLEGC_" + name) or None


def _limit(name: str, names: Names | None) -> list[str]:
    """Returns the names that limit a run, or an empty list if `names` is None.

    Raises ValueError if the caller gave an empty list. Such a list may come from a failed look-up,
    and the service would take it to mean that everything is to be collected.
    """
    listed = [] if names is None else as_list(names)
    if names is not None and not listed:
        raise ValueError(f"{name} is empty. To set no limit, leave it out")
    return listed


class Client:
    """Calls a tablegc service. It connects on the first call, and is thread-safe.

    The address, the token and the TLS files default to the environment variables that the
    `tablegc` command reads. `database` is needed only if the service has several. A call is tried
    again for `patience` while the service is away, and one attempt may take `timeout`.

    Tables are named as in SQL, with their schema. A failed call raises Error.
    """

    def __init__(
        self,
        address: str | None = None,
        *,
        database: str = "",
        token: str | None = None,
        token_file: File | None = None,
        tls: bool = False,
        ca: File | None = None,
        certificate: File | None = None,
        key: File | None = None,
        server_name: str | None = None,
        patience: datetime.timedelta = datetime.timedelta(minutes=2),
        timeout: datetime.timedelta = datetime.timedelta(minutes=10),
    ) -> None:
        self.database = database
        if token is None and token_file is None:
            token, token_file = _setting("TOKEN"), _setting("TOKEN_FILE")
        channel = open_channel(
            address or _setting("SERVER") or "127.0.0.1:7450",
            tls,
            ca or _setting("CA"),
            certificate or _setting("CERTIFICATE"),
            key or _setting("KEY"),
            server_name,
        )
        self._connection = Connection(
            channel, token, token_file, patience.total_seconds(), timeout.total_seconds()
        )

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def call(self, request: Message, response: type[Response]) -> Response:
        """Makes any call of the API but WatchRun, with the client's credentials and retries."""
        own = type(request)()
        own.CopyFrom(request)
        if getattr(own, "database", None) == "":
            setattr(own, "database", self.database)
        return self._connection.call(own, response)

    def lease(
        self,
        tables: Names = (),
        *,
        ttl: datetime.timedelta,
        schemas: Names = (),
        owner: str | None = None,
        keep_for: datetime.timedelta | None = None,
        take_along: tuple[Literal["partitions", "views"], ...] = (),
        take_over: bool = False,
        on_lost: Callable[[LeaseLost], object] | None = None,
    ) -> Lease:
        """Leases tables, and whole `schemas`, for the length of a `with` block.

        `owner` names the job, and is random by default. Give each running job a name of its own.
        With `keep_for`, the tables are quarantined for that long instead of being dropped.
        A table that another job has leased is an error, unless `take_over` is true.
        `on_lost` is called at most once, on the lease's thread.
        """
        terms = table_api.RegisterTablesRequest(
            database=self.database,
            owner=owner or uuid.uuid4().hex,
            ttl=to_proto(ttl),
            refuse_takeover=not take_over,
            take_along=["TAKE_ALONG_" + more.upper() for more in as_list(take_along)],
        )
        if ttl <= datetime.timedelta(0):
            raise ValueError("the ttl must be positive")
        if keep_for is not None:
            terms.action = table_pb2.ACTION_QUARANTINE
            terms.keep_for.CopyFrom(to_proto(keep_for))
        lease = Lease(self._connection, terms, ttl, on_lost)
        try:
            lease.add(tables, schemas=schemas)
        except BaseException:
            lease.abandon()
            raise
        return lease

    def plan(self, *, rules: Names | None = None, schemas: Names | None = None) -> Plan:
        """Returns what collect() would do, and changes nothing."""
        return collecting.plan(self._connection, self._plan_request(rules, schemas, thorough=False))

    def collect(
        self,
        *,
        rules: Names | None = None,
        schemas: Names | None = None,
        max_tables: int | None = None,
        max_time: datetime.timedelta | None = None,
        approve: bool = False,
        on_progress: collecting.Progress | None = None,
    ) -> Run:
        """Collects what is due, and returns the finished run.

        `rules` and the globs in `schemas` limit what it collects. If another run is active, this
        one waits for it. If a restart of the service interrupts the run, another run finishes the
        work, and the result's counts cover both. Raises RunFailed unless the run succeeds, or is
        stopped by a limit, a window or a pause. `remaining_count` says how many tables are still
        due.
        """
        if max_tables is not None and max_tables < 1:
            raise ValueError("max_tables must be at least 1")
        what = self._plan_request(rules, schemas, thorough=bool(max_tables or max_time))
        return collecting.collect(
            self._connection, what, approve, max_tables, max_time, on_progress
        )

    def hold(
        self,
        tables: Names = (),
        *,
        schemas: Names = (),
        note: str = "",
        duration: datetime.timedelta | None = None,
    ) -> list[str]:
        """Keeps tables, whatever their leases and the rules say. Returns the service's notes.

        With `duration`, the holds expire after that long.
        """
        notes: list[str] = []
        for some_tables, some_schemas in self._parts(tables, schemas):
            request = table_api.HoldTablesRequest(
                tables=some_tables, whole_schemas=some_schemas, note=note
            )
            if duration is not None:
                request.duration.FromTimedelta(duration)
            notes += self.call(request, table_api.HoldTablesResponse).notes
        return notes

    def unhold(self, tables: Names = (), *, schemas: Names = ()) -> list[str]:
        """Lifts holds. Returns the service's notes."""
        notes: list[str] = []
        for some_tables, some_schemas in self._parts(tables, schemas):
            request = table_api.UnholdTablesRequest(tables=some_tables, whole_schemas=some_schemas)
            notes += self.call(request, table_api.UnholdTablesResponse).notes
        return notes

    def restore(
        self,
        table: str | None = None,
        *,
        schema: str | None = None,
        run_id: int | None = None,
        new_name: str = "",
        rows_only: bool = False,
    ) -> table_api.RestoreTablesResponse:
        """Brings back a table, a whole schema or all that a run has taken, and holds it.

        Raises RestoreIncomplete if only a part has come back.
        """
        if [table, schema, run_id].count(None) != 2:
            raise ValueError("give one of table, schema and run_id")
        request = table_api.RestoreTablesRequest(
            table=table, whole_schema=schema, run_id=run_id, new_name=new_name, rows_only=rows_only
        )
        response = self.call(request, table_api.RestoreTablesResponse)
        if response.incomplete or response.failures:
            raise RestoreIncomplete(" ".join([*response.failures, *response.notes]), response)
        return response

    def why(self, table: str = "", *, schema: str = "") -> Table:
        """Returns the verdict on a table or a whole schema, with its `explanation`."""
        request = table_api.ExplainTableRequest(table=table, whole_schema=schema)
        return self.call(request, table_api.ExplainTableResponse).table

    def tables(
        self,
        *states: State,
        schema: str = "",
        match: str = "",
        rule: str = "",
        lease_owner: str = "",
    ) -> Iterator[Table]:
        """Yields the managed tables that pass the filters. `schema` and `match` are globs."""
        request = table_api.ListTablesRequest(
            states=["TABLE_STATE_" + state.upper() for state in states],
            schema_glob=schema,
            name_glob=match,
            rule=rule,
            lease_owner=lease_owner,
            page_size=_PAGE_SIZE,
        )
        for page in self._pages(request, table_api.ListTablesResponse):
            yield from page.tables

    def history(
        self, table: str = "", *, run_id: int = 0, since: datetime.timedelta | None = None
    ) -> Iterator[table_api.LedgerEntry]:
        """Yields the entries of the ledger, newest first."""
        request = table_api.ListHistoryRequest(
            table=table,
            run_id=run_id,
            max_age=None if since is None else to_proto(since),
            marks=True,
            page_size=_PAGE_SIZE,
        )
        for page in self._pages(request, table_api.ListHistoryResponse):
            yield from page.entries

    def runs(self) -> Iterator[Run]:
        """Yields the runs, newest first."""
        request = collector_api.ListRunsRequest(page_size=_PAGE_SIZE)
        for page in self._pages(request, collector_api.ListRunsResponse):
            yield from page.runs

    def status(self) -> collector_api.GetStatusResponse:
        return self.call(collector_api.GetStatusRequest(), collector_api.GetStatusResponse)

    def _plan_request(
        self, rules: Names | None, schemas: Names | None, thorough: bool
    ) -> collector_api.CreatePlanRequest:
        return collector_api.CreatePlanRequest(
            database=self.database,
            rules=_limit("rules", rules),
            schema_globs=_limit("schemas", schemas),
            thorough=thorough,
        )

    @staticmethod
    def _parts(tables: Names, schemas: Names) -> list[tuple[list[str], list[str]]]:
        parts = list(split_into_calls(tables, schemas))
        if not parts:  # Success would let the caller believe that something has been held.
            raise ValueError("no table and no schema is named")
        return parts

    def _pages(self, request: Message, response: type[Response]) -> Iterator[Response]:
        while True:
            page = self.call(request, response)
            yield page
            if not (token := getattr(page, "next_page_token")):
                return
            setattr(request, "page_token", token)
